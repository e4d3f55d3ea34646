// An editor for pfa code.
import {
  acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, type CompletionContext, completionKeymap, type CompletionResult,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, type KeyBinding, keymap, placeholder, type ViewUpdate } from "@codemirror/view";
import type { Engine } from "./engine";
import type { Failure } from "./protocol";
import { highlighting } from "./syntax";

// Each can be typed as a backslash and its name, as in LaTeX.
export const SIGNS: Record<string, string> = { epsilon: "ε", Sigma: "Σ", cup: "∪", cap: "∩", otimes: "⊗", emptyset: "∅" };

// Tab completes while the list is open, and otherwise leaves the editor. Enter never does, since a state may be called `star`.
const completionKeys = [...completionKeymap.filter(({ key }) => key !== "Enter"), { key: "Tab", run: acceptCompletion }];

export interface EditorSettings {
  engine: Engine;
  code: string;
  label: string;
  keys: KeyBinding[];
  hint: string;
  onUpdate: (update: ViewUpdate) => void;
}

async function complete(engine: Engine, context: CompletionContext): Promise<CompletionResult | null> {
  const sign = context.matchBefore(/\\[a-zA-Z]*/);
  const signs = Object.entries(SIGNS).filter(([name]) => sign && sign.text !== "\\" && `\\${name}`.startsWith(sign.text));
  if (sign && signs.length > 0) return { from: sign.from, options: signs.map(([name, apply]) => ({ label: `\\${name}`, detail: apply, apply })) };
  if (engine.isEvaluating && !context.explicit || !(context.explicit || context.matchBefore(/[\p{L}_]{3}|[\p{L}_]\./u))) return null;
  const { typed = "", words = [] } = await engine.ask({ complete: context.state.sliceDoc(0, context.pos) });
  return { from: context.pos - typed.length, options: words.map((label) => ({ label })), validFor: /^[\p{L}\d_]*$/u };
}

export function createEditor(settings: EditorSettings): EditorView {
  return new EditorView({
    doc: settings.code,
    extensions: [
      autocompletion({ override: [(context) => complete(settings.engine, context)], icons: false, defaultKeymap: false }),
      keymap.of([...completionKeys, ...settings.keys, { key: "Enter", run: insertNewlineKeepIndent }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      highlighting, history(), bracketMatching(), closeBrackets(), placeholder(settings.hint), EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": settings.label }),
      EditorView.updateListener.of(settings.onUpdate),
    ],
  });
}

// Columns count code points, and the editor UTF-16.
function offsetOf(view: EditorView, lineNumber: number, column: number): number {
  const line = view.state.doc.line(Math.min(lineNumber, view.state.doc.lines));
  return line.from + [...line.text].slice(0, column - 1).join("").length;
}

export function underline(view: EditorView, error?: Failure): void {
  if (!error?.line || !error.column) return view.dispatch(setDiagnostics(view.state, []));
  const from = offsetOf(view, error.line, error.column);
  const to = offsetOf(view, error.end_line ?? error.line, error.end_column ?? error.column);
  const message = error.message + (error.hint ? `\n${error.hint}` : "");
  view.dispatch(setDiagnostics(view.state, [{ from, to: Math.max(from, to), severity: "error", message }]));
}

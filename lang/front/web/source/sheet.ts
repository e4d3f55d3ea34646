// The cells of the open script, and the prompt below them.
import type { EditorView, KeyBinding, ViewUpdate } from "@codemirror/view";
import { createEditor, underline } from "./editor";
import type { Engine } from "./engine";
import { button, byId, element, say } from "./markup";
import { Outputs } from "./outputs";

export interface Listener {
  changed(): void;
  moved(view: EditorView): void;
  // With the code, if it was run on its own.
  ran(code?: string): void;
}

interface Cell {
  editor: EditorView;
  outputs: Outputs;
  view: HTMLElement;
}

const key = (key: string, action: (view: EditorView) => unknown): KeyBinding => ({ key, run: (view) => action(view) !== false });

export class Sheet {
  private cells: Cell[] = [];
  private runs = 0;
  private isRunningAll = false;
  private readonly entered: string[] = [];
  private recalled = 0;
  private readonly prompt: EditorView;
  // The editor that last had the cursor.
  active: EditorView;

  constructor(private readonly engine: Engine, private readonly listener: Listener) {
    this.active = this.prompt = this.editor("", "The prompt", "A quick question; Enter asks it", [
      key("Enter", () => void this.enter()),
      key("ArrowUp", () => this.recall(-1)),
      key("ArrowDown", () => this.recall(1)),
    ]);
    byId("prompt").append(this.prompt.dom);
  }

  get sources(): string[] {
    return this.cells.map((cell) => cell.editor.state.doc.toString());
  }

  open(sources: string[]): void {
    for (const cell of this.cells.splice(0)) cell.editor.destroy();
    byId("cells").replaceChildren();
    byId("answers").replaceChildren();
    for (const source of sources.length > 0 ? sources : [""]) this.insert(this.cells.length, source);
    this.active = this.cells[0].editor;
  }

  async append(source: string): Promise<void> {
    if (this.sources.at(-1) === "") this.cells.pop()?.view.remove();
    const cell = this.insert(this.cells.length, source);
    this.listener.changed();
    cell.editor.focus();
    if (source !== "") await this.run(cell);
    cell.view.scrollIntoView({ block: "nearest" });
  }

  async runAll(): Promise<void> {
    for (const cell of this.cells) cell.outputs.clear();
    this.isRunningAll = true;
    for (const cell of [...this.cells]) {
      if (await this.run(cell)) continue;
      cell.view.scrollIntoView({ block: "nearest" });
      break;
    }
    this.isRunningAll = false;
  }

  private editor(code: string, label: string, hint: string, keys: KeyBinding[]): EditorView {
    const onUpdate = ({ view, docChanged, selectionSet, focusChanged }: ViewUpdate): void => {
      if (docChanged && view !== this.prompt) this.listener.changed();
      if (view.hasFocus && (docChanged || selectionSet || focusChanged)) this.listener.moved((this.active = view));
    };
    return createEditor({ engine: this.engine, code, label, hint, keys, onUpdate });
  }

  private insert(position: number, source: string): Cell {
    const after = (): number => this.cells.indexOf(cell) + 1;
    const addBelow = (): void => this.insert(after(), "").editor.focus();
    const goTo = (step: number, view: EditorView): unknown =>
      view.state.selection.main.head === (step < 0 ? 0 : view.state.doc.length) && this.cells[after() - 1 + step]?.editor.focus();
    const editor = this.editor(source, "A cell of code", "Type here; Shift-Enter runs it", [
      key("Shift-Enter", () => [this.run(cell), after() < this.cells.length ? this.cells[after()].editor.focus() : addBelow()]),
      key("Mod-Enter", () => this.run(cell)),
      key("ArrowUp", (view) => goTo(-1, view)),
      key("ArrowDown", (view) => goTo(1, view)),
    ]);
    const outputs = new Outputs();
    const view = element("section", { className: "cell" },
      button("▶", () => this.run(cell), "Run this cell"), editor.dom,
      element("div", { className: "tools" }, button("+", addBelow, "Add a cell below"), button("×", () => this.remove(cell), "Delete this cell")),
      outputs.view);
    const cell: Cell = { editor, outputs, view };
    byId("cells").insertBefore(view, this.cells[position]?.view ?? null);
    this.cells.splice(position, 0, cell);
    return cell;
  }

  private remove(cell: Cell): void {
    const position = this.cells.indexOf(cell);
    const source = cell.editor.state.doc.toString();
    this.cells.splice(position, 1);
    cell.view.remove();
    (this.cells[position] ?? this.cells.at(-1) ?? this.insert(0, "")).editor.focus();
    this.listener.changed();
    say("The cell is deleted. ");
    byId("status").append(button("Undo", () => {
      this.insert(Math.min(position, this.cells.length), source).editor.focus();
      this.listener.changed();
      say("");
    }));
  }

  private async evaluate(code: string, outputs: Outputs, editor?: EditorView): Promise<boolean> {
    const source = `<run ${++this.runs}>`;
    const answer = await this.engine.ask({ evaluate: code, source, stream: true }, (more) => outputs.add(more));
    outputs.finish(answer);
    if (editor) underline(editor, answer.error?.source === source && editor.state.doc.toString() === code ? answer.error : undefined);
    this.listener.ran(this.isRunningAll ? undefined : code);
    return answer.ok;
  }

  private async run({ editor, outputs, view }: Cell): Promise<boolean> {
    if (view.ariaBusy === "true") return false;
    outputs.clear();
    view.ariaBusy = "true";
    return this.evaluate(editor.state.doc.toString(), outputs, editor).finally(() => (view.ariaBusy = "false"));
  }

  private setPrompt(code: string): void {
    this.prompt.dispatch({ changes: { from: 0, to: this.prompt.state.doc.length, insert: code }, selection: { anchor: code.length } });
  }

  private recall(step: number): boolean {
    const shown = this.entered[this.recalled] ?? "";
    if (this.prompt.state.doc.toString() !== shown || this.recalled + step < 0 || this.recalled + step > this.entered.length) return false;
    this.setPrompt(this.entered[(this.recalled += step)] ?? "");
    return true;
  }

  private async enter(): Promise<void> {
    const code = this.prompt.state.doc.toString();
    if (code.trim() === "") return;
    this.setPrompt("");
    if ((await this.engine.ask({ finished: code })).finished === false) return this.setPrompt(`${code}\n${this.prompt.state.doc}`);
    this.recalled = this.entered.push(code);
    const outputs = new Outputs();
    byId("answers").append(element("pre", { className: "asked" }, code), outputs.view);
    await this.evaluate(code, outputs);
    byId("prompt").scrollIntoView({ block: "nearest" });
  }
}

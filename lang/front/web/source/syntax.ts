// As much of the language's spelling as an editor needs. The words come from the program.
import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const NAME = /[\p{L}_][\p{L}\p{N}\p{M}_]*'*/u;
const TOKEN = new RegExp(String.raw`#.*|"""[^]*?(?:"{3,}|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|\d\w*'*|${NAME.source}|\n|\S`, "gu");
const STARTS_WITH_NAME = new RegExp("^" + NAME.source, "u");

function styleOfName(name: string, rest: string): string | null {
  if (VOCABULARY.literals.includes(name) && /^\s*\{/.test(rest)) return "typeName";
  if (VOCABULARY.keywords.includes(name)) return "keyword";
  if (VOCABULARY.constants.includes(name)) return "number";
  if (rest.startsWith("(")) return VOCABULARY.builtins.includes(name) ? "macroName" : null;
  return VOCABULARY.declarations.includes(name) && /^( +[\p{L}\d"*]| *(;|$))/u.test(rest) ? "keyword" : null;
}

function token(stream: StringStream, state: { isRaw: boolean }): string | null {
  if (state.isRaw || stream.match('"""')) {
    state.isRaw = !stream.match(/.*?"{3,}/);
    if (state.isRaw) stream.skipToEnd();
    return "string";
  }
  if (stream.match(/#.*/)) return "comment";
  if (stream.match(/"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/)) return "string";
  if (stream.match(/(?:\d*\.)?\d+(?:[eE][-+]?\d+)?/)) return "number";
  if (stream.match(STARTS_WITH_NAME)) return styleOfName(stream.current(), stream.string.slice(stream.pos));
  stream.next();
  return null;
}

export const highlighting = [
  StreamLanguage.define({
    token,
    startState: () => ({ isRaw: false }),
    languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
  }),
  syntaxHighlighting(HighlightStyle.define((["comment", "string", "number", "keyword", "typeName", "macroName"] as const)
    .map((name) => ({ tag: tags[name], class: name })))),
];

// Each token with the number of brackets around it; a bracket is outside itself.
function* scan(code: string): Generator<{ text: string; start: number; depth: number }> {
  let depth = 0;
  for (const found of code.matchAll(TOKEN)) {
    if (/^[)\]}]/.test(found[0])) depth = Math.max(0, depth - 1);
    yield { text: found[0], start: found.index, depth };
    if (/^[([{]/.test(found[0])) depth++;
  }
}

// A script is cut at the blank lines between its statements.
export function cellsOf(script: string): string[] {
  const code = script.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const cuts = [0];
  let before = "";
  let lastCode = "";
  for (const { text, start, depth } of scan(code)) {
    const goesOn = /^(?:[-+*/,=:&|]|and|or)$/.test(lastCode) || (text === "\n" && /^\s*else\b/.test(code.slice(start, start + 80)));
    if (text === "\n" && before === "\n" && depth === 0 && !goesOn) cuts.push(start);
    before = text;
    if (text !== "\n" && text[0] !== "#") lastCode = text;
  }
  return cuts.map((start, i) => code.slice(start, cuts[i + 1]).replace(/^\n+|\s+$/g, "")).filter((cell) => cell !== "");
}

// The automaton literal that the position is in, or with no position the first.
export function literalAt(code: string, position?: number): string | undefined {
  let open: { start: number; depth: number } | undefined;
  let before = { text: "", start: 0 };
  for (const token of scan(code)) {
    if (!open && token.text === "{" && VOCABULARY.literals.includes(before.text)) open = { start: before.start, depth: token.depth };
    else if (open && token.depth === open.depth) {
      if (position === undefined || (open.start <= position && position <= token.start + 1)) return code.slice(open.start, token.start + 1);
      open = undefined;
    }
    before = token;
  }
  return open && (position ?? Infinity) >= open.start ? code.slice(open.start) + "\n}" : undefined;
}

// The name that the position touches, and the function whose call is open there.
export function namesAt(code: string, position: number): { touched?: string; called?: string } {
  const calls: (string | undefined)[] = [];
  let touched: string | undefined;
  let before: string | undefined;
  for (const { text, start, depth } of scan(code)) {
    const name = STARTS_WITH_NAME.test(text) ? text : undefined;
    if (start > position || (start === position && !name)) break;
    calls.length = depth;
    if (/^[([{]/.test(text)) calls.push(text === "(" ? before : undefined);
    if (position <= start + text.length) touched = name;
    before = name;
  }
  return { touched, called: calls.findLast((name) => name !== undefined) };
}

// What a run shows below its code.
import type { Answer } from "./engine";
import { button, cleaned, copy, download, element } from "./markup";
import type { Output } from "./protocol";

function withTools(shown: Element, name: string, contents: string, latex?: string): HTMLElement {
  const tools = element("div", { className: "tools" }, button("Download", () => download(name, contents), `Download as ${name}`));
  if (latex) tools.append(button("Copy LaTeX", () => copy(latex, "The LaTeX")));
  return element("figure", {}, element("div", { className: "wide", tabIndex: 0 }, shown), tools);
}

// Graphviz calls state 0 "s0". A reader of the screen gets the states' names and the arrows between them.
export function picture(svg: string): Element {
  const shown = cleaned(svg);
  const groups = [...shown.querySelectorAll("g > g")].map((group) => ({
    id: group.querySelector(":scope > title")?.textContent ?? "",
    label: [...group.querySelectorAll("text")].map((text) => text.textContent?.trim()).join(", "),
    group,
  }));
  const names = new Map(groups.filter(({ id }) => /^s\d+$/.test(id)).map(({ id, label }) => [id, label.split(", ")[0]]));
  const arrows = groups.filter(({ id }) => id.includes("->")).map(({ id, label }) => {
    const [from, to] = id.split("->").map((end) => names.get(end));
    return (from === undefined ? `start ${to}` : `${from} to ${to}`) + (label ? ` on ${label}` : "");
  });
  const title = shown.querySelector(":scope > title")?.textContent;
  for (const { id, group } of groups) group.setAttribute("data-id", id);
  for (const each of shown.querySelectorAll("title")) each.remove();
  shown.setAttribute("role", "img");
  shown.setAttribute("aria-label", title ?? `An automaton with the states ${[...names.values()].join(", ")}: ${arrows.join("; ")}`);
  return shown;
}

export function pictureWithTools(svg: string, latex?: string): HTMLElement {
  return withTools(picture(svg), "picture.svg", new XMLSerializer().serializeToString(cleaned(svg)), latex);
}

function commaSeparated(table: Element): string {
  const quoted = (cell: Element): string => `"${(cell.textContent ?? "").replace(/^[=+@]|^-(?![\d.])/, "'$&").replaceAll('"', '""')}"`;
  return [...table.querySelectorAll("tr")].map((row) => [...row.children].map(quoted).join(",") + "\n").join("");
}

function render(output: Output): HTMLElement {
  const text = output.shown ?? output.text ?? "";
  if (output.svg) return pictureWithTools(output.svg, output.latex);
  if (!output.html) return element("pre", { className: output.kind }, output.message ? `${output.kind}: ${output.message}` : text);
  const shown = cleaned(output.html);
  return shown.localName === "table" ? withTools(shown, "table.csv", commaSeparated(shown), output.latex)
    : withTools(shown, "working.txt", text, output.latex);
}

export class Outputs {
  readonly view = element("div", { className: "outputs", ariaLive: "polite" });
  private readonly progress = element("pre", { className: "note" });

  clear(): void {
    this.view.replaceChildren();
  }

  add(outputs: Output[]): void {
    for (const output of outputs) {
      const last = this.view.lastElementChild;
      this.progress.remove();
      if (output.kind === "progress") this.view.append(Object.assign(this.progress, { textContent: output.text }));
      else if (output.kind === "print" && last?.className === "print") last.append(output.text ?? "");
      else this.view.append(render(output));
    }
  }

  finish({ error, saved = {}, outputs }: Answer): void {
    this.add(outputs);
    this.progress.remove();
    for (const [name, contents] of Object.entries(saved))
      this.view.append(element("p", { className: "saved" }, button(`⤓ ${name}`, () => download(name, contents), `Download ${name}`)));
    const complaint = error?.kind === "interrupt" ? error.message : error?.text.replace(/^<run \d+>:\d+:\d+: /, "");
    if (complaint) this.view.append(element("pre", { className: "error", role: "alert" }, complaint));
  }
}

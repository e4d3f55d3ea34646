// The picture that follows the text, and stepping through a word in it.
import type { Engine } from "./engine";
import { byId, element } from "./markup";
import { picture, pictureWithTools } from "./outputs";
import STEPPING from "./stepping.pfa";

// The states, the symbols, the forward table as text, the verdict, the picture, and those of the best path.
type Steps = [string[], string[], string[][], string, string, [string, string] | null];

interface Handle {
  handle: number;
  type: string;
}

const DRAWING = "values(draw(A, show: false)) + [str([A]), if parameters(A) < 5000 { str(A) }]";

// While its sums or choices are still wrong, a literal can be drawn as one of a kind with fewer rules.
function lenient(literal: string): string {
  return literal.replace(/^pfa/, "wfa").replace(/^dfa/, "nfa").replace(/^(?:hmm|chain)\s*\{/, "$& unnormalized;");
}

export class LivePicture {
  private subject?: string;
  private isStale = false;
  private isWorking = false;
  private steps?: Steps;
  private readonly word = byId<HTMLInputElement>("word");
  private readonly position = byId<HTMLInputElement>("position");
  private readonly showsPath = byId<HTMLInputElement>("best-path");

  constructor(private readonly engine: Engine) {
    this.word.oninput = this.showsPath.onchange = () => this.refresh();
    this.position.oninput = () => this.showStep();
    for (const [id, step] of [["back", -1], ["forward", 1]] as const)
      byId(id).onclick = () => {
        this.position.stepUp(step);
        this.showStep();
      };
  }

  // The subject is a literal, or the name of a variable that holds an automaton.
  follow(subject: string | undefined): void {
    if (subject === undefined || subject === this.subject) return;
    this.subject = subject;
    this.refresh();
  }

  clear(): void {
    this.subject = this.steps = undefined;
    byId("drawing").replaceChildren(element("p", { className: "quiet" }, "Put the cursor in an automaton, or on its name."));
    for (const id of ["complaint", "verdict", "as-text"]) byId(id).textContent = "";
    byId("stepper").hidden = true;
  }

  async followIfMachine(name: string): Promise<void> {
    const { value } = await this.engine.ask({ value: `type(${name})` });
    if (value === "model" || value === "acceptor" || value === "transducer") this.follow(name);
  }

  // However fast one types, one request is under way at most.
  refresh(subject = this.subject): void {
    this.subject = subject;
    this.isStale = true;
    if (this.isWorking) return;
    this.isWorking = true;
    void (async () => {
      while (this.isStale) {
        this.isStale = false;
        if (this.subject !== undefined) await this.redraw(this.subject);
      }
      this.isWorking = false;
    })();
  }

  // A weight may be any code, so it runs with a time limit and cannot save a file.
  private async build(subject: string): Promise<{ machine?: Handle; complaint?: string }> {
    const { value, error } = await this.engine.ask({ value: `values(run(fn() { ${subject}\n}, timeout: 1))` });
    const [isOk, machine, , message, warnings] = (Array.isArray(value) ? value : []) as [boolean, Handle, string, string, string[]];
    return isOk && typeof machine?.handle === "number" ? { machine, complaint: warnings[0] }
      : { complaint: String(message ?? error?.message ?? "").replace(/^<value>:\d+:\d+: /, "") };
  }

  private async redraw(subject: string): Promise<void> {
    const strict = await this.build(subject);
    const machine = strict.machine ?? (lenient(subject) === subject ? undefined : (await this.build(lenient(subject))).machine);
    byId("complaint").textContent = strict.complaint ?? "";
    byId("drawing").classList.toggle("stale", !machine);
    if (!machine) return;
    const A = { handle: machine.handle };
    const drawn = await this.engine.ask({ value: DRAWING, with: { A } });
    const stepped = this.word.value === "" ? undefined
      : await this.engine.ask({ value: STEPPING, with: { A, text: this.word.value, with_path: this.showsPath.checked } });
    await this.engine.ask({ value: "nil", release: [machine.handle] });
    if (this.subject === undefined) return;
    if (!Array.isArray(drawn.value)) return void (byId("complaint").textContent = drawn.error?.message ?? "");
    const [svg, tikz, summary, text] = drawn.value as string[];
    byId("drawing").replaceChildren(pictureWithTools(String(svg), tikz));
    byId("as-text").textContent = text ?? summary;
    const wasAtEnd = this.position.value === this.position.max;
    this.steps = stepped?.ok ? (stepped.value as Steps) : undefined;
    this.position.max = String(this.steps?.[1].length ?? 0);
    if (wasAtEnd) this.position.value = this.position.max;
    byId("stepper").hidden = !this.steps;
    byId("verdict").textContent = stepped?.error?.message ?? "";
    this.showStep();
  }

  private showStep(): void {
    if (!this.steps) return;
    const [states, symbols, rows, verdict, svg, best] = this.steps;
    const read = this.position.valueAsNumber;
    const shown = picture(best?.[0] ?? svg);
    byId("drawing").querySelector(".wide")?.replaceChildren(shown);
    rows[read].forEach((weight, state) => {
      const group = shown.querySelector<SVGGElement>(`[data-id="s${state}"]`);
      if (group && weight !== "") light(group, weight === "✓" ? "" : weight);
    });
    const cells = (tag: "th" | "td", texts: string[]): HTMLElement[] =>
      texts.map((text, t) => element(tag, { className: t === read ? "now" : "" }, t <= read || tag === "th" ? text : ""));
    byId("trellis").replaceChildren(element("table", {}, element("tr", {}, element("td"), ...cells("th", ["start", ...symbols])),
      ...states.map((name, state) => element("tr", {}, element("th", {}, name), ...cells("td", rows.map((row) => row[state]))))));
    byId("trellis").querySelector("th.now")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    byId("best-trellis").replaceChildren(...(best ? [pictureWithTools(best[1])] : []));
    byId("verdict").textContent = read === symbols.length ? verdict : `${read} of ${symbols.length} symbols are read.`;
  }
}

function light(group: SVGGElement, weight: string): void {
  const { x, y, width, height } = group.getBBox();
  const label = document.createElementNS("http://www.w3.org/2000/svg", "text");
  for (const [name, value] of Object.entries({ x: x + width / 2, y: y + height + 12, class: "weight" })) label.setAttribute(name, String(value));
  label.textContent = weight;
  group.classList.add("lit");
  group.append(label);
}

// Starts the page, and joins its parts.
import type { EditorView } from "@codemirror/view";
import { SIGNS } from "./editor";
import { Engine } from "./engine";
import FIRST_SCRIPT from "./first.pfa";
import { type Library, Reader } from "./library";
import { LivePicture } from "./live";
import { button, byId, copy, download, element, say } from "./markup";
import { Sheet } from "./sheet";
import * as storage from "./storage";
import { cellsOf, literalAt, namesAt } from "./syntax";

// Stop would flicker at every key if it showed the short requests of the editor.
const BUSY_MILLISECONDS = 150;
const MAX_FILE_BYTES = 50_000_000;

const WORDS_ON_SAVING = {
  copied: "Another tab has changed this script, so this one goes on with a copy. Both are under Scripts.",
  "without files": "The script is kept, but the browser has no room for its files. Drop them again after a reload.",
  lost: "The browser does not let this page keep your work. Download it before you leave.",
};

class Page {
  private script = storage.newScript("", []);
  private readonly sheet: Sheet;
  private readonly live: LivePicture;
  private helped?: string;
  private isUnsaved = false;

  constructor(private readonly engine: Engine, private readonly library: Library) {
    this.live = new LivePicture(engine);
    this.sheet = new Sheet(engine, { changed: () => this.save(), moved: (view) => this.followCursor(view), 
      ran: (code) => this.live.refresh(code === undefined ? undefined : literalAt(code)) });
    new Reader(library, { openExample: (path) => this.openExample(path), tryCode: (code) => this.tryCode(code) });
    this.wireRunning();
    this.wireFiles();
    this.wireView();
  }

  async begin(): Promise<void> {
    const last = storage.lastScript();
    this.open(last ?? storage.newScript("first steps", cellsOf(FIRST_SCRIPT)));
    addEventListener("hashchange", () => void this.openLink());
    if (!(await this.openLink()) && !last) await this.sheet.runAll();
  }

  // What was open is in storage already, since every change is saved at once.
  private open(script: storage.Script): boolean {
    if (this.isUnsaved && !confirm("This browser could not keep the open script. Leave it without downloading it?")) return false;
    [this.script, this.isUnsaved] = [script, false];
    storage.markOpen(script);
    byId<HTMLInputElement>("name").value = script.name;
    this.restart();
    this.sheet.open(script.cells);
    this.live.clear();
    this.live.follow(literalAt(script.cells.join("\n")));
    this.listScripts();
    return true;
  }

  private restart(): void {
    const files = Object.entries(this.script.files).map(([name, contents]) => [name, storage.fromBase64(contents)] as const);
    this.engine.restart(this.script.folder, Object.fromEntries(files));
  }

  private save(): void {
    this.script.cells = this.sheet.sources;
    const outcome = storage.store(this.script);
    this.isUnsaved = outcome === "lost";
    if (outcome === "copied") byId<HTMLInputElement>("name").value = this.script.name;
    if (outcome !== "saved") say(WORDS_ON_SAVING[outcome]);
  }

  private get text(): string {
    return this.sheet.sources.filter((source) => source !== "").join("\n\n") + "\n";
  }

  private async openLink(): Promise<boolean> {
    const shared = await storage.readFragment(location.hash).catch(() => say("This link is damaged, or was cut short."));
    if (!shared) return false;
    const isExample = Object.keys(this.library.files).some((path) => path.startsWith("/examples/") && folderOf(path) === shared.folder);
    if (!this.open(storage.newScript(shared.name, cellsOf(shared.text), isExample ? shared.folder ?? undefined : undefined))) return false;
    this.save();
    // Otherwise a reload would open it afresh, in front of the work on it.
    if (!this.isUnsaved) history.replaceState(null, "", location.href.split("#")[0]);
    say("The link is open as a script of its own. Run all runs it.");
    return true;
  }

  private openExample(path: string): void {
    const name = path.slice(folderOf(path).length + 1, -".pfa".length);
    if (this.open(storage.newScript(name, cellsOf(this.library.files[path]), folderOf(path)))) void this.sheet.runAll();
  }

  private tryCode(code: string): void {
    void this.sheet.append(code);
    this.live.follow(literalAt(code));
  }

  private followCursor(view: EditorView): void {
    const [code, position] = [view.state.doc.toString(), view.state.selection.main.head];
    const literal = literalAt(code, position);
    const { touched, called } = namesAt(code, position);
    const name = [touched, called].find((name) => VOCABULARY.builtins.includes(name ?? ""));
    if (literal) this.live.follow(literal);
    else if (touched && !this.engine.isEvaluating) void this.live.followIfMachine(touched);
    void this.showHelp(literal ? "literals" : name);
  }

  private async showHelp(name?: string): Promise<void> {
    if (name === undefined || name === this.helped) return;
    this.helped = name;
    const { text = "" } = await this.engine.ask({ help: name });
    byId("help").textContent = text;
    byId("signature").textContent = name === "literals" ? "" : text.split("\n\n")[0].replace(/\n\s*/, " — ").replace(/\s+/g, " ");
  }

  private wireRunning(): void {
    let timer = 0;
    const stop = byId<HTMLButtonElement>("stop");
    this.engine.onBusy = (isBusy) => {
      if (isBusy) {
        timer ||= window.setTimeout(() => (stop.disabled = false), BUSY_MILLISECONDS);
      } else {
        clearTimeout(timer);
        [stop.disabled, timer] = [true, 0];
      }
    };
    stop.onclick = () => this.engine.stop();
    byId("run-all").onclick = () => {
      this.restart();
      void this.sheet.runAll();
    };
    byId("add-cell").onclick = () => void this.sheet.append("");
    byId("palette").append(...Object.entries(SIGNS).map(([name, sign]) => button(sign, () => {
      this.sheet.active.dispatch(this.sheet.active.state.replaceSelection(sign));
      this.sheet.active.focus();
    }, `Type ${sign}, which \\${name} and Tab also do`)));
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !stop.disabled) this.engine.stop();
      if (event.key !== "F1") return;
      event.preventDefault();
      showPanel("help");
    });
  }

  private async takeFiles(files: File[]): Promise<void> {
    for (const file of files) {
      if (file.size > MAX_FILE_BYTES) return say(`${file.name} has more than 50 MB, which is too much for a page.`);
      const contents = new Uint8Array(await file.arrayBuffer());
      if (files.length === 1 && file.name.toLowerCase().endsWith(".pfa")) {
        const text = storage.tried(() => new TextDecoder("utf-8", { fatal: true }).decode(contents));
        if (text === undefined) return say(`${file.name} is not UTF-8. Save it again in that encoding.`);
        if (!this.open(storage.newScript(file.name.slice(0, -4), cellsOf(text)))) return;
      } else {
        this.engine.addFile(file.name, contents);
        this.script.files[file.name] = storage.toBase64(contents);
        const name = /^\p{L}[\p{L}\d_]*/u.exec(file.name)?.[0].replace(/^./u, (first) => first.toUpperCase()) ?? "Data";
        if (!file.name.endsWith(".pfa")) await this.sheet.append(`${name} = load("${file.name.replace(/["\\]/g, "\\$&")}")\n${name}`);
        void this.live.followIfMachine(name);
      }
      this.save();
    }
  }

  private wireFiles(): void {
    const chooser = byId<HTMLInputElement>("chooser");
    byId("open").onclick = () => chooser.click();
    chooser.onchange = () => void this.takeFiles([...(chooser.files ?? [])]).then(() => (chooser.value = ""));
    addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      event.stopPropagation();
      void this.takeFiles([...event.dataTransfer.files]);
    }, { capture: true });
    addEventListener("beforeunload", (event) => this.isUnsaved && event.preventDefault());
    byId("new").onclick = () => this.open(storage.newScript("untitled", [])) && this.sheet.active.focus();
    byId("download").onclick = () => download(`${this.script.name}.pfa`, this.text);
    byId("share").onclick = async () => copy(location.href.split("#")[0] + await storage.fragmentFor(this.text, this.script), "The link");
    byId<HTMLInputElement>("name").oninput = (event) => {
      this.script.name = (event.target as HTMLInputElement).value;
      this.save();
    };
  }

  private listScripts(): void {
    byId("stored").replaceChildren(...storage.storedScripts().map((script) => element("li", {},
      button(script.name || "untitled", () => this.open(storage.storedScripts().find(({ id }) => id === script.id) ?? script)),
      element("small", {}, new Date(script.saved).toLocaleString()),
      button("×", () => confirm(`Delete ${script.name} for good?`) && [storage.forget(script), this.listScripts()], `Delete ${script.name}`))));
  }

  private wireView(): void {
    for (const tab of document.querySelectorAll<HTMLElement>("[data-panel]"))
      tab.onclick = () => [this.listScripts(), showPanel(tab.dataset.panel ?? "")];
    const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
    for (const [setting, usual] of [["dark", isDark], ["large", false]] as const) {
      const set = (isOn: boolean): void => void (byId(setting).ariaPressed = String(document.documentElement.classList.toggle(setting, isOn)));
      set((storage.tried(() => localStorage.getItem(`pfa ${setting}`)) ?? String(usual)) === "true");
      byId(setting).onclick = () => {
        set(byId(setting).ariaPressed !== "true");
        storage.tried(() => localStorage.setItem(`pfa ${setting}`, byId(setting).ariaPressed ?? ""));
      };
    }
  }
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

function showPanel(name: string): void {
  for (const tab of document.querySelectorAll<HTMLElement>("[data-panel]")) {
    tab.ariaPressed = String(tab.dataset.panel === name);
    byId(tab.dataset.panel ?? "").hidden = tab.dataset.panel !== name;
  }
}

async function start(): Promise<void> {
  const part = (id: string): Response => new Response(storage.unpacked(byId(id).textContent ?? "", "gzip"));
  const [wasm, worker, library] = await Promise.all([
    part("packed-wasm").arrayBuffer().then((bytes) => WebAssembly.compile(bytes)),
    part("packed-worker").text().then((code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }))),
    part("packed-library").json() as Promise<Library>,
  ]);
  say("");
  await new Page(new Engine({ wasm, worker, library: library.files }), library).begin();
}

start().catch((error: unknown) => say(`pfa cannot start in this browser, which may be too old: ${error}`));

// The tutorial, the lessons, the examples and the manual, which bundle.mjs takes from the project's own files.
import { button, byId, element } from "./markup";

export interface Library {
  pages: Record<string, { title: string; html: string }>;
  files: Record<string, string>;
}

interface Actions {
  openExample(path: string): void;
  tryCode(code: string): void;
}

const GROUPS: [string, RegExp][] = [
  ["Lessons, with exercises that check themselves", /^\/examples\/lessons\/\d\w*\.pfa$/],
  ["From the textbooks", /^\/examples\/textbook\/\w+\.pfa$/],
  ["Other examples", /^\/examples\/(?:\w+|week\/(?:handout|grade))\.pfa$/],
];

function list(title: string, items: HTMLElement[]): HTMLElement[] {
  return [element("h2", {}, title), element("ul", { className: "links" }, ...items.map((item) => element("li", {}, item)))];
}

// As a repository's pages name their headings.
function anchorOf(heading: Element): string {
  return (heading.textContent ?? "").toLowerCase().replace(/[^\p{L}\d _-]/gu, "").replaceAll(" ", "-");
}

export class Reader {
  private readonly view = byId("learn");

  constructor(private readonly library: Library, private readonly actions: Actions) {
    this.showContents();
  }

  private showContents(): void {
    const pages = Object.entries(this.library.pages).map(([name, { title }]) => button(title, () => this.showPage(name)));
    const examples = GROUPS.flatMap(([title, pattern]) => list(title, Object.keys(this.library.files).filter((path) => pattern.test(path))
      .map((path) => button(path.replace(/^\/examples\/(?:lessons\/|textbook\/)?|\.pfa$/g, "").replace(/[_/]/g, " "), () => this.actions.openExample(path)))));
    this.view.replaceChildren(...list("Start here", pages.slice(0, 1)), ...examples, ...list("The manual", pages.slice(1)));
  }

  // The markup is our own, from the time of the build.
  private showPage(name: string, anchor?: string): void {
    const page = element("article", { innerHTML: this.library.pages[name].html });
    for (const block of page.querySelectorAll("pre > code")) {
      const text = (block.textContent ?? "").trimEnd();
      // Of a transcript, just what was typed.
      const code = block.className === "language-pfa" ? text : text.match(/(?<=^(?:pfa|\.\.\.)> ).*/gm)?.join("\n");
      if (code) block.parentElement?.after(button("▶ Try it", () => this.actions.tryCode(code), "Add this to the script, and run it"));
    }
    for (const link of page.querySelectorAll("a")) this.redirect(link, name);
    const back = button("← Contents", () => this.showContents());
    this.view.replaceChildren(back, page);
    back.focus();
    [...page.querySelectorAll("h2, h3, h4")].find((heading) => anchorOf(heading) === anchor)?.scrollIntoView();
  }

  private redirect(link: HTMLAnchorElement, here: string): void {
    const [target, anchor] = (link.getAttribute("href") ?? "").split("#");
    const example = target.replace(/^\.\./, "");
    const follow = (target || here) in this.library.pages ? () => this.showPage(target || here, anchor)
      : example in this.library.files && example.endsWith(".pfa") ? () => this.actions.openExample(example)
      : example.startsWith("/examples") ? () => this.showContents() : undefined;
    if (!follow) return link.replaceWith(...link.childNodes);
    link.onclick = (event) => {
      event.preventDefault();
      follow();
    };
  }
}

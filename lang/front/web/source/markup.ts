// Making elements. Whatever comes from a script, a file or a link goes in as text, or through `cleaned`.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]> = {}, ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text: string, action: () => unknown, label = text): HTMLButtonElement {
  return element("button", { type: "button", onclick: action, title: label, ariaLabel: label }, text);
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

const TAGS = new Set("svg g title text tspan path polygon polyline ellipse rect div p pre table thead tbody tr th td".split(" "));
const ATTRIBUTES = new Set(("viewBox width height transform x y cx cy rx ry d points fill stroke stroke-width stroke-dasharray "
  + "stroke-linejoin font-size font-family font-weight text-anchor colspan").split(" "));

// A script can define its own `draw`, so even our pictures are cut down to shapes and text.
export function cleaned(markup: string): Element {
  const { body } = new DOMParser().parseFromString(markup, "text/html");
  for (const each of body.querySelectorAll("*")) {
    const isLeft = each.getAttribute("style")?.includes("text-align:left");
    if (!TAGS.has(each.localName)) each.remove();
    for (const { name, value } of [...each.attributes]) if (!ATTRIBUTES.has(name) || value.includes("url")) each.removeAttribute(name);
    if (isLeft) each.setAttribute("class", "left");
  }
  return body.firstElementChild ?? element("div");
}

export function download(name: string, contents: BlobPart): void {
  const address = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function say(message: string): void {
  byId("status").textContent = message;
}

// The clipboard is closed to a page that comes over plain HTTP from another machine.
export async function copy(text: string, what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    say(`${what} is on the clipboard.`);
  } catch {
    const field = byId<HTMLTextAreaElement>("to-copy");
    field.value = text;
    byId<HTMLDialogElement>("copying").showModal();
    field.select();
  }
}

// Scripts in the browser's storage, and in a link.

const PREFIX = "pfa script ";
const MAX_LINK_BYTES = 2_000_000;

export interface Script {
  id: string;
  name: string;
  // Where it runs, so that a lesson finds the files beside it.
  folder: string;
  cells: string[];
  // Those that were dropped on it, in Base64.
  files: Record<string, string>;
  saved: number;
}

export function newScript(name: string, cells: string[], folder = "/home/work"): Script {
  return { id: Math.random().toString(36).slice(2), name, folder, cells, files: {}, saved: 0 };
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

// Storage may be full, or forbidden.
export function tried<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function stored(id: string): Script | undefined {
  return tried(() => JSON.parse(localStorage.getItem(PREFIX + id) ?? "") as Script);
}

// The newest first.
export function storedScripts(): Script[] {
  const ids = tried(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
  return ids.flatMap((key) => stored(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.saved - a.saved);
}

export function forget(script: Script): void {
  localStorage.removeItem(PREFIX + script.id);
}

// The one that this tab had open, or else the newest.
export function lastScript(): Script | undefined {
  return stored(tried(() => sessionStorage.getItem("pfa open")) ?? "") ?? storedScripts()[0];
}

export function markOpen(script: Script): void {
  tried(() => sessionStorage.setItem("pfa open", script.id));
}

// If another tab has saved the script since this one did, this one goes on with a copy.
export function store(script: Script): "saved" | "copied" | "without files" | "lost" {
  const isCopy = (stored(script.id)?.saved ?? script.saved) !== script.saved;
  if (isCopy) Object.assign(script, { id: newScript("", []).id, name: `${script.name} (copy)` });
  markOpen(script);
  const saved = Math.max(Date.now(), script.saved + 1);
  for (const files of [script.files, {}]) {
    if (!tried(() => [localStorage.setItem(PREFIX + script.id, JSON.stringify({ ...script, saved, files }))])) continue;
    script.saved = saved;
    return files !== script.files ? "without files" : isCopy ? "copied" : "saved";
  }
  return "lost";
}

export function unpacked(base64: string, format: CompressionFormat): ReadableStream<Uint8Array> {
  return new Blob([fromBase64(base64)]).stream().pipeThrough(new DecompressionStream(format));
}

export async function fragmentFor(text: string, script: Script): Promise<string> {
  const packed = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const code = toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return "#" + new URLSearchParams({ name: script.name, folder: script.folder, code });
}

// It throws if the link was cut short.
export async function readFragment(fragment: string): Promise<{ name: string; folder: string | null; text: string } | undefined> {
  const members = new URLSearchParams(fragment.slice(1));
  const code = members.get("code");
  if (code === null) return undefined;
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      if ((size += chunk.length) > MAX_LINK_BYTES) throw new Error("too long");
      next.enqueue(chunk);
    },
  });
  const text = await new Response(unpacked(code.replaceAll("-", "+").replaceAll("_", "/"), "deflate").pipeThrough(limit)).text();
  return { name: members.get("name")?.slice(0, 80) ?? "shared", folder: members.get("folder"), text };
}

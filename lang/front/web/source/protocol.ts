// The lines of `pfa --json`, as docs/notebooks.md has them, and the messages that carry them to and from the Worker.

export type Request =
  | { evaluate: string; source: string; stream: true }
  | { value: string; with?: Record<string, unknown>; release?: number[] }
  | { complete: string }
  | { help: string }
  | { finished: string };

export interface Output {
  kind: "print" | "value" | "picture" | "warning" | "note" | "progress";
  text?: string;
  shown?: string;
  message?: string;
  html?: string;
  latex?: string;
  svg?: string;
}

export interface Failure {
  kind: string;
  message: string;
  hint?: string;
  text: string;
  source?: string;
  line?: number;
  column?: number;
  end_line?: number;
  end_column?: number;
}

export interface Reply {
  ok: boolean;
  outputs: Output[];
  error?: Failure;
  value?: unknown;
  text?: string;
  typed?: string;
  words?: string[];
  finished?: boolean;
  exit?: number;
}

export type Files = Record<string, Uint8Array<ArrayBuffer>>;

// A request, with the folder that it runs in and the files that have been dropped there since the last one.
export interface Job {
  request: Request;
  folder: string;
  files: Files;
  // The page revokes this to say Stop, where the Worker cannot take a message while it works.
  token?: string;
}

export type ToWorker = { wasm: WebAssembly.Module; library: Record<string, string> } | Job | "stop";

export type FromWorker = { outputs: Output[] } | { reply: Reply; saved: Files } | { crash: string };

export function failure(kind: string, message: string, hint?: string): Reply {
  return { ok: false, outputs: [], error: { kind, message, hint, text: `error: ${message}` + (hint ? `\n  hint: ${hint}` : "") } };
}

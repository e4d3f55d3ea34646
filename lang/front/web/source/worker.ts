// Answers the page's requests, one at a time.
import { type Machine, startMachine } from "./machine";
import { failure, type Files, type FromWorker, type Job, type Output, type Reply, type ToWorker } from "./protocol";

// What one request may put on the page.
const MAX_CHARACTERS = 4_000_000;
const MAX_OUTPUTS = 20_000;

// With JavaScript Promise Integration, WebAssembly can wait while the Worker takes its messages.
const { Suspending, promising } = WebAssembly as unknown as {
  Suspending?: new (wait: () => Promise<number>) => unknown;
  promising?: (run: unknown) => (address: number) => Promise<void>;
};

let machine: Promise<Machine>;
let run = startRun();

interface Run {
  outputs: Output[];
  characters: number;
  count: number;
  isStopped: boolean;
  token?: string;
  reply?: Reply;
}

function startRun(): Run {
  return { outputs: [], characters: 0, count: 0, isStopped: false };
}

function send(message: FromWorker): void {
  postMessage(message);
}

function isFlooded(): boolean {
  return run.characters > MAX_CHARACTERS || run.count > MAX_OUTPUTS;
}

function isAlive(token: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", token, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

function flush(): void {
  if (run.outputs.length > 0) send({ outputs: run.outputs.splice(0) });
}

function shouldStop(): number {
  flush();
  return Number(run.isStopped || isFlooded() || (run.token !== undefined && !isAlive(run.token)));
}

async function waitAndShouldStop(): Promise<number> {
  await new Promise((resume) => setTimeout(resume));
  return shouldStop();
}

function takeLine(line: string): void {
  const message = JSON.parse(line) as Reply | Output;
  if ("ok" in message) {
    run.reply = message;
    return;
  }
  run.characters += line.length;
  run.count++;
  if (!isFlooded()) run.outputs.push(message);
}

function writeFiles({ glue }: Machine, files: Record<string, Uint8Array | string>): void {
  for (const [path, contents] of Object.entries(files)) {
    glue.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    glue.FS.writeFile(path, contents);
  }
}

async function start(wasm: WebAssembly.Module, library: Record<string, string>): Promise<Machine> {
  const started = await startMachine(wasm, Suspending ? new Suspending(waitAndShouldStop) : shouldStop, { stdin: () => null });
  const { FS } = started.glue;
  const decoder = new TextDecoder();
  let pending = "";
  FS.registerDevice(FS.makedev(90, 0), {
    write(_, heap, start, length) {
      const lines = decoder.decode(heap.subarray(start, start + length), { stream: true }).split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop() ?? "";
      lines.forEach(takeLine);
      return length;
    },
  });
  FS.mkdev("/dev/page", FS.makedev(90, 0));
  writeFiles(started, library);
  if (!started.glue._web_start(FS.open("/dev/page", "w").fd)) throw new Error("out of memory");
  return started;
}

// A file is saved by putting a new one in its place, so its number tells whether it has been.
function fileNumbers({ glue }: Machine, folder: string): Map<string, number> {
  const entries = glue.FS.readdir(folder).map((name) => [name, glue.FS.stat(`${folder}/${name}`)] as const);
  return new Map(entries.filter(([, status]) => !glue.FS.isDir(status.mode)).map(([name, status]) => [name, status.ino]));
}

async function answer(started: Machine, job: Job): Promise<void> {
  const { glue, exports } = started;
  glue.FS.mkdirTree(job.folder);
  glue.FS.chdir(job.folder);
  writeFiles(started, Object.fromEntries(Object.entries(job.files).map(([name, bytes]) => [`${job.folder}/${name}`, bytes])));
  const before = fileNumbers(started, job.folder);
  // A page that is opened from a file may not share its tokens with the Worker.
  if (!Suspending && job.token && isAlive(job.token)) run.token = job.token;

  const line = new TextEncoder().encode(JSON.stringify(job.request) + "\0");
  const address = glue._malloc(line.length);
  if (address === 0) throw new Error("out of memory");
  glue.HEAPU8.set(line, address);
  await (promising ? promising(exports.web_answer) : (exports.web_answer as (address: number) => void))(address);
  glue._free(address);

  const saved: Files = {};
  for (const [name, number] of fileNumbers(started, job.folder))
    if (before.get(name) !== number) saved[name] = glue.FS.readFile(name);
  flush();
  const flooded = failure("limit", "this printed more than a page can show", "save(…) can put it in a file");
  send({ reply: isFlooded() || !run.reply ? flooded : run.reply, saved });
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (data === "stop") {
    run.isStopped = true;
  } else if ("wasm" in data) {
    machine = start(data.wasm, data.library);
  } else {
    run = startRun();
    machine.then((started) => answer(started, data)).catch((error: unknown) => send({ crash: String(error) }));
  }
};

// The page's side of the Worker: a queue of requests, Stop, and getting the variables back if the Worker must end.
import { failure, type Files, type FromWorker, type Job, type Output, type Reply, type Request, type ToWorker } from "./protocol";

// A Worker that has not answered Stop by then is ended.
const PATIENCE_MILLISECONDS = 800;

export interface Parts {
  wasm: WebAssembly.Module;
  worker: string;
  library: Record<string, string>;
}

export interface Answer extends Reply {
  saved?: Files;
}

interface Task {
  job: Job;
  show?: (outputs: Output[]) => void;
  finish: (answer: Answer) => void;
}

const STOPPED = failure("interrupt", "stopped; your variables are kept");

export class Engine {
  private worker!: Worker;
  private waiting: Task[] = [];
  private current?: Task;
  private deadline?: number;
  // All that has changed the variables. Random numbers are seeded, so running it again gives them back.
  private history: Job[] = [];
  private files: Files = {};
  private folder = "";
  onBusy: (isBusy: boolean) => void = () => {};

  constructor(private readonly parts: Parts) {}

  // Forgets the variables.
  restart(folder: string, files: Files): void {
    for (const task of [this.current, ...this.waiting.splice(0)]) task?.finish(failure("interrupt", "stopped"));
    [this.folder, this.files, this.history] = [folder, { ...files }, []];
    this.startWorker();
  }

  addFile(name: string, contents: Uint8Array<ArrayBuffer>): void {
    this.files[name] = contents;
  }

  ask(request: Request, show?: (outputs: Output[]) => void): Promise<Answer> {
    const job = { request, folder: this.folder, files: this.files };
    this.files = {};
    return new Promise((finish) => {
      this.waiting.push({ job, show, finish });
      this.advance();
    });
  }

  get isBusy(): boolean {
    return this.current !== undefined;
  }

  // The editor's own questions would have to wait for that.
  get isEvaluating(): boolean {
    return this.current !== undefined && "evaluate" in this.current.job.request;
  }

  stop(): void {
    for (const task of this.waiting.splice(0)) {
      Object.assign(this.files, task.job.files);
      task.finish(STOPPED);
    }
    if (!this.current || this.deadline !== undefined) return;
    this.send("stop");
    URL.revokeObjectURL(this.current.job.token ?? "");
    this.deadline = window.setTimeout(() => this.recover(STOPPED), PATIENCE_MILLISECONDS);
  }

  private send(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private startWorker(): void {
    this.worker?.terminate();
    this.endTask();
    this.worker = new Worker(this.parts.worker);
    this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    this.send({ wasm: this.parts.wasm, library: this.parts.library });
    this.advance();
  }

  private advance(): void {
    if (this.current) return;
    this.current = this.waiting.shift();
    this.onBusy(this.isBusy);
    if (!this.current) return;
    this.current.job.token = URL.createObjectURL(new Blob());
    this.send(this.current.job);
  }

  private endTask(): void {
    clearTimeout(this.deadline);
    URL.revokeObjectURL(this.current?.job.token ?? "");
    this.current = this.deadline = undefined;
  }

  private remember(job: Job, ranToItsEnd: boolean): void {
    if (ranToItsEnd && "evaluate" in job.request) this.history.push(job);
    else if (Object.keys(job.files).length > 0) this.history.push({ ...job, request: { finished: "" } });
  }

  private receive(message: FromWorker): void {
    const task = this.current;
    if (!task) return;
    if ("outputs" in message) return task.show?.(message.outputs);
    if ("crash" in message) {
      const isDeep = /stack|recursion/i.test(message.crash);
      return this.recover(isDeep ? failure("limit", "this nests too deeply for the browser's stack")
        : failure("error", `pfa had to start again: ${message.crash}`));
    }
    const { reply, saved } = message;
    const kind = reply.error?.kind;
    this.remember(task.job, kind !== "interrupt" && kind !== "limit");
    this.endTask();
    task.finish(kind === "interrupt" ? { ...STOPPED, saved } : { ...reply, saved });
    if (reply.exit === undefined) return this.advance();
    this.history = [];
    this.startWorker();
  }

  private recover(reply: Reply): void {
    const task = this.current;
    if (task) this.remember(task.job, false);
    const repeats = this.history.splice(0).map((job) => ({ job, finish: () => {} }));
    this.waiting = [...repeats, ...this.waiting];
    task?.finish(reply);
    this.startWorker();
  }
}

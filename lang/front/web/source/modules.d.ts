// What bundle.mjs supplies.

declare const VOCABULARY: Record<"keywords" | "constants" | "literals" | "declarations" | "builtins", string[]>;

declare module "*.pfa" {
  const text: string;
  export default text;
}

// Emscripten's side of pfa.wasm, as far as we use it.
declare module "pfa-glue" {
  export interface FileSystem {
    filesystems: { NODEFS: unknown };
    chdir(path: string): void;
    cwd(): string;
    isDir(mode: number): boolean;
    makedev(major: number, minor: number): number;
    mkdev(path: string, device: number): void;
    mkdirTree(path: string): void;
    mount(type: unknown, options: { root: string }, path: string): void;
    open(path: string, flags: string): { fd: number };
    readdir(path: string): string[];
    readFile(path: string): Uint8Array<ArrayBuffer>;
    registerDevice(device: number, operations: {
      write(stream: unknown, heap: Int8Array, start: number, length: number): number;
    }): void;
    stat(path: string): { mode: number; ino: number };
    writeFile(path: string, contents: Uint8Array | string): void;
  }

  export interface Glue {
    FS: FileSystem;
    HEAPU8: Uint8Array;
    callMain(words: string[]): void;
    _malloc(size: number): number;
    _free(address: number): void;
    _web_start(descriptor: number): number;
  }

  export default function create(settings: object): Promise<Glue>;
}

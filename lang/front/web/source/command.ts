// Runs the page's WebAssembly as the command `pfa`, so that the tests and the benchmark can hold it to the native one.
import { readdirSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { startMachine } from "./machine";

async function main(): Promise<void> {
  const wasm = await WebAssembly.compile(readFileSync(join(__dirname, "pfa.wasm")));
  const { glue } = await startMachine(wasm, () => 0, {
    preRun: (module: { ENV: Record<string, string> }) => Object.assign(module.ENV, { NO_COLOR: "1", HOME: process.env.HOME ?? "/" }),
    print: (line: string) => writeSync(1, line + "\n"),
    printErr: (line: string) => writeSync(2, line + "\n"),
    quit: (status: number, cause: unknown) => {
      if (cause instanceof RangeError) writeSync(2, `pfa: ${cause.message}\n`);
      process.exit(status);
    },
  });
  for (const name of readdirSync("/").filter((name) => !["dev", "proc"].includes(name))) {
    if (!statSync("/" + name, { throwIfNoEntry: false })?.isDirectory()) continue;
    glue.FS.mkdirTree("/" + name);
    glue.FS.mount(glue.FS.filesystems.NODEFS, { root: "/" + name }, "/" + name);
  }
  glue.FS.chdir(process.cwd());
  glue.callMain(process.argv.slice(2));
}

void main();

// Starts pfa.wasm, and gives it what host.c imports.
import { instance } from "@viz-js/viz";
import create, { type Glue } from "pfa-glue";

export interface Machine {
  glue: Glue;
  exports: WebAssembly.Exports;
}

// `shouldStop` is a function, or one that WebAssembly may wait for.
export async function startMachine(wasm: WebAssembly.Module, shouldStop: unknown, settings: object = {}): Promise<Machine> {
  const graphviz = await instance();
  let exports: WebAssembly.Exports = {};
  let drawing = new Uint8Array();

  const text = (start: number, length: number): string => new TextDecoder().decode(glue.HEAPU8.subarray(start, start + length));
  const host = {
    should_stop: shouldStop,
    draw(format: number, source: number, length: number): number {
      const result = graphviz.render(text(source, length), { format: text(format, glue.HEAPU8.indexOf(0, format) - format) });
      drawing = new TextEncoder().encode(result.output ?? result.errors.map((error) => error.message).join("; ") + ".");
      return result.status === "success" ? drawing.length : -drawing.length;
    },
    take_drawing: (room: number): void => glue.HEAPU8.set(drawing, room),
  };

  const glue: Glue = await create({
    ...settings,
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void): object {
      void WebAssembly.instantiate(wasm, { ...imports, host: host as WebAssembly.ModuleImports }).then((made) => {
        exports = made.exports;
        receive(made);
      });
      return {};
    },
  });
  return { glue, exports };
}

// bundle.mjs TOP: in build/web, makes index.html out of pfa.wasm, the TypeScript, the manual and the examples; and
// command.cjs, which runs the same WebAssembly from a shell.
import { build } from "esbuild";
import { marked } from "marked";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const top = process.argv[2];
const WORD_LIST = "/usr/share/dict/american-english";
const read = (path) => readFileSync(path, "utf8");
const packed = (bytes) => gzipSync(bytes, { level: 9 }).toString("base64");

function filesUnder(folder) {
  return readdirSync(join(top, folder)).sort().flatMap((name) =>
    statSync(join(top, folder, name)).isDirectory() ? filesUnder(`${folder}/${name}`) : [`${folder}/${name}`]);
}

async function bundled(entry, options = {}) {
  const result = await build({
    entryPoints: [`source/${entry}`], bundle: true, minify: true, write: false, target: "es2022", legalComments: "none",
    alias: { "pfa-glue": "./pfa.cjs" }, external: ["fs", "path", "crypto"], loader: { ".pfa": "text" }, logLevel: "error",
    ...options,
  });
  return result.outputFiles[0].text;
}

// What the licences of the parts ask to go with them.
function notices() {
  const installed = Object.entries(JSON.parse(read("package-lock.json")).packages).filter(([path, it]) => path && !it.dev);
  const debian = ["libgmp-dev", "libflint-dev", "libgsl-dev", "libutf8proc-dev", "libexpat1-dev", "zlib1g-dev", "graphviz", "wamerican"];
  return [["pfa", join(top, "COPYING")], ...installed.map(([path]) => [path.replace("node_modules/", ""), `${path}/LICENSE`]),
    ...debian.map((name) => [name, `/usr/share/doc/${name}/copyright`])]
    .map(([name, path]) => `## ${name}\n\n` + (existsSync(path) ? "~~~~\n" + read(path) + "\n~~~~" : "See its own package.")).join("\n\n");
}

function manualPage(markdown) {
  const picture = (_, name) => `](data:image/svg+xml;base64,${readFileSync(join(top, "docs", name)).toString("base64")})`;
  // The page needs no picture of itself.
  const text = markdown.replace(/\]\((\w+\.svg)\)/g, picture).replace(/^!\[.*\]\(page\.png\)$/m, "");
  return { title: markdown.match(/^# (.*)/m)[1], html: marked.parse(text) };
}

// In the order of the README's table.
const pageNames = [...new Set(read(join(top, "README.md")).split("## Manual")[1].match(/(?<=docs\/)[\w-]+\.md/g))];
const vocabulary = JSON.parse(execFileSync("../pfa", ["--json"], { input: '{"vocabulary": ""}' })).value.map;
const library = {
  pages: Object.fromEntries([...pageNames.map((name) => [name, manualPage(read(join(top, "docs", name)))]),
    ["licences.md", manualPage("# Licences\n\n" + notices())]]),
  files: Object.fromEntries([...filesUnder("examples").map((path) => ["/" + path, read(join(top, path))]),
    ...(existsSync(WORD_LIST) ? [[WORD_LIST, read(WORD_LIST)]] : [])]),
};

const script = (await bundled("page.ts", { define: { VOCABULARY: JSON.stringify(Object.fromEntries(vocabulary)) } }))
  .replace(/<\/script/gi, "<\\/script");
const parts = {
  HASH: createHash("sha256").update(script).digest("base64"),
  STYLE: read("source/page.css"),
  WASM: packed(readFileSync("pfa.wasm")),
  WORKER: packed(await bundled("worker.ts")),
  LIBRARY: packed(JSON.stringify(library)),
  SCRIPT: script,
};
// The page recovers from an overflow of the browser's stack. A command cannot, so it has a deep one.
writeFileSync("command.cjs", "#!/usr/bin/env -S node --stack-size=6000\n" + await bundled("command.ts", { platform: "node" }), { mode: 0o755 });
writeFileSync("index.html", read("source/page.html").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]));

// Drives the real page in a browser, over HTTP and from its file, as a student would.
// page.mjs PAGE [BROWSER [FOLDER]]: BROWSER is chromium or firefox-esr, and FOLDER gets screenshots of every view.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

const [file, program = "chromium", screenshots] = [resolve(process.argv[2]), ...process.argv.slice(3)];
const puppeteer = createRequire(file)("puppeteer-core");
const scratch = mkdtempSync(join(tmpdir(), "pfa-page-"));
const isFirefox = program.startsWith("firefox");

class Student {
  constructor(page, address) {
    Object.assign(this, { page, address, faults: [] });
    page.on("pageerror", (error) => this.faults.push(String(error)));
  }

  async open(fragment = "") {
    await this.page.setViewport({ width: 1200, height: 760 });
    await this.page.goto(this.address + fragment);
    await this.page.waitForSelector(".cell");
    return this;
  }

  text(selector) {
    return this.page.$$eval(selector, (all) => all.map((each) => each.textContent).join("\n"));
  }

  async sees(selector, part) {
    const has = (selector, part) => [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(part));
    await this.page.waitForFunction(has, { timeout: 60_000, polling: 50 }, selector, part)
      .catch(async () => assert.fail(`${selector} lacks ${part}, and has: ${(await this.text(selector)).slice(-400)}`));
  }

  press(label) {
    return this.page.$$eval("button", (all, label) => all.find((each) => each.offsetParent && each.textContent.includes(label)).click(), label);
  }

  async chord(modifier, key) {
    await this.page.keyboard.down(modifier);
    await this.page.keyboard.press(key);
    await this.page.keyboard.up(modifier);
  }

  // As a paste, so that no bracket closes itself.
  async put(selector, code) {
    await this.page.focus(`${selector} .cm-content`);
    await this.page.$eval(`${selector} .cm-content`, (_, code) => document.execCommand("insertText", false, code), code);
    await this.sees(`${selector} .cm-content`, code.split("\n").at(-1));
  }

  async ask(code, answer) {
    const before = await this.page.$$eval(".asked", (all) => all.length);
    await this.put("#prompt", code);
    await this.page.keyboard.press("Enter");
    await this.page.waitForFunction((before) => document.querySelectorAll(".asked").length > before, {}, before);
    if (answer !== undefined) await this.sees("#answers .outputs:last-child", answer);
  }

  async runCell(code) {
    await this.press("+ Cell");
    await this.put(".cell:last-child", code);
    await this.chord("Control", "Enter");
  }

  // What the next download or copy holds, without leaving the page.
  async taken(label) {
    await this.page.evaluate(() => {
      window.taken = new Promise((take) => {
        navigator.clipboard.writeText = async (text) => take(text);
        HTMLAnchorElement.prototype.click = function () { take(fetch(this.href).then((got) => got.text())); };
      });
    });
    await this.press(label);
    return this.page.evaluate(() => window.taken);
  }

  async look(name) {
    if (screenshots) await this.page.screenshot({ path: join(screenshots, `${name}.png`) });
  }
}

const everywhere = {
  async "the first screen has answers and a picture"(student) {
    await student.sees(".outputs", "0.1875");
    await student.sees("#drawing svg", "q2");
    assert.match(await student.page.$eval("#drawing svg", (svg) => svg.ariaLabel), /q0 to q1 on a : 0\.5/);
    await student.sees(".outputs figure", "0.08");
    await student.look("first");
    await student.ask('prob(A, "aaa") * 1000', "72");
  },

  async "Stop ends a loop and a solve, and keeps the variables"(student) {
    await student.ask("x = random(10^9);  y = x", undefined);
    for (const work of ["while true { }", 'mass(0.9 * random_pfa(700, "ab", exact: true, density: 1) & regex("(aa|b)*"))']) {
      await student.ask(work);
      await student.page.waitForSelector("#stop:enabled");
      await student.press("Stop");
      await student.sees("#answers .outputs:last-child", "stopped");
      await student.ask("[x == y, prob(A, \"a\")]", "[true, 0.2]");
    }
  },

  async "work survives a reload"(student) {
    await student.runCell("kept = 41 + 1;  kept");
    await student.sees(".cell:last-child .outputs", "42");
    await student.page.reload();
    await student.sees(".cell", "kept = 41 + 1");
  },
};

const overHttp = {
  async "the picture follows the text, and stays while it is wrong"(student) {
    await student.press("New");
    await student.put(".cell", "B = dfa { start p;  p -a-> q;  final q }");
    await student.page.keyboard.press("ArrowLeft");
    await student.sees("#drawing svg", "q");
    await student.page.keyboard.type("; q -b-");
    await student.page.waitForSelector("#drawing.stale svg");
    await student.page.keyboard.type("> third ");
    await student.sees("#drawing:not(.stale) svg", "third");
  },

  async "a word is stepped through"(student) {
    await student.sees("#drawing svg", "q2");
    await student.page.type("#word", "aaa");
    await student.sees("#verdict", "0.072");
    await student.press("◀");
    await student.sees("#drawing .lit .weight", "0.3");
    await student.page.click("#best-path");
    await student.page.waitForSelector("#best-trellis svg");
    await student.look("stepping");
    await student.runCell("T = fst { start p;  p -a:b-> p;  final p }");
    await student.sees("#drawing svg", "a:b");
    await student.page.$eval("#position", (range) => range.dispatchEvent(new Event("input", { value: (range.value = 3) })));
    await student.sees("#verdict", "bbb");
    await student.look("transducer");
  },

  async "an error is underlined, with its hint"(student) {
    await student.runCell('"ʃ😀";  porb(A, "a")');
    await student.sees(".error", "did you mean prob");
    assert.equal(await student.text(".cm-lintRange-error"), "porb");
    await student.look("error");
  },

  async "completion, help and signs"(student) {
    await student.press("New");
    await student.page.keyboard.type("surpr");
    await student.sees(".cm-tooltip-autocomplete", "surprisal");
    await student.look("completion");
    await student.page.waitForFunction((since) => Date.now() > since + 200, {}, Date.now());
    await student.page.keyboard.press("Tab");
    await student.sees("#signature", "surprisal(M, w");
    await student.page.keyboard.press("F1");
    await student.press("ε");
    await student.sees(".cell", "surprisalε");
    await student.look("help");
  },

  async "tables, charts and trellises can be taken away"(student) {
    await student.press("New");
    await student.runCell('H = hmm { start p;  p -> p : 1/2;  p -> q : 1/2;  q -> q;  p emits a;  q emits a : 1/3, b : 2/3 }\nforward(H, "ab")');
    await student.sees(".outputs table", "1/3");
    assert.match(await student.taken("Copy LaTeX"), /\\frac\{1\}\{3\}/);
    await student.runCell('plot([1, 2, 3], [1, 4, 9], title: "squares");  draw(H, word: "aab", trellis: true)');
    await student.sees(".outputs svg", "squares");
    await student.page.waitForFunction(() => document.querySelectorAll(".outputs svg").length === 2);
    await student.look("figures");
    await student.ask('save(H, "h.json");  handout([H, explain prob(H, "ab")], "h.html")', "h.html");
    assert.equal(JSON.parse(await student.taken("h.json")).kind, "hmm");
    assert.match(await student.taken("h.html"), /<svg/);
  },

  async "a file is loaded, also after a reload"(student) {
    writeFileSync(join(scratch, "words.txt"), "\uFEFFab\r\nabb\r\n");
    await (await student.page.$("#chooser")).uploadFile(join(scratch, "words.txt"));
    await student.sees(".cell:last-child .outputs", "abb");
    await student.page.reload();
    await student.page.waitForSelector(".cell");
    await student.ask('len(load("words.txt"))', "2");
  },

  async "a link opens beside the work, and a second tab overwrites nothing"(student, another) {
    await student.runCell('mine = "ʃ & #"');
    const link = await student.taken("Share");
    const second = await another();
    await second.runCell("theirs = 2");
    await student.runCell("later = 3");
    await student.sees("#status", "Another tab");
    await second.open(link.slice(link.indexOf("#")));
    await second.sees("#status", "The link is open");
    await second.sees(".cell", 'mine = "ʃ & #"');
    await second.press("Scripts");
    await second.look("scripts");
    const kept = await second.page.evaluate(() => Object.values({ ...localStorage }).join());
    for (const part of ["theirs = 2", "later = 3"]) assert.ok(kept.includes(part), part);
  },

  async "text stays text"(student) {
    const markup = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";
    await student.runCell(`s = "${markup}";  print(s);  table([{x: s}]);  draw(automaton([s], [[s, s, s]]));  plot([1], title: s);  error(s)`);
    await student.sees(".error", markup);
    await student.sees(".outputs table", markup);
    assert.deepEqual(await student.page.evaluate(() => [window.ran ?? null, document.querySelectorAll("main img[src], main script").length]), [null, 0]);
  },

  async "runaway recursion, output and memory are errors"(student) {
    await student.ask("fn depth(n) { if n == 0 { 0 } else { 1 + depth(n - 1) } };  depth(1000) * 7", "7000");
    await student.ask("depth(10^6)", "too deep");
    await student.ask("fn nested(n) { [[nested(n + 1) for _ in [1]] for _ in [1]] };  nested(0)", "too deep");
    await student.ask("while true { print(1) }", "more than a page can show");
    await student.ask("xs = [1];  while true { xs += xs }", "memory");
    await student.ask("depth(3) * 111", "333");
  },

  async "the lessons and the manual open with a click"(student) {
    await student.press("Learn");
    await student.look("learn");
    await student.press("2 forward");
    await student.page.waitForFunction(() => document.querySelectorAll(".outputs *").length > 5 && !document.querySelector("[aria-busy=true]"));
    assert.equal(await student.text(".error"), "");
    await student.look("lesson");
    await student.page.click("#learn .links button");
    await student.press("Try it");
    await student.sees(".cell:last-child .outputs", "1/3");
    await student.look("tutorial");
  },

  async "it fits a phone, a projector and the dark"(student) {
    await student.sees(".outputs figure", "0.08");
    await student.press("Dark");
    await student.press("Large");
    await student.look("dark-large");
    await student.press("Dark");
    await student.press("Large");
    await student.page.setViewport({ width: 400, height: 800 });
    await student.look("narrow");
    assert.ok(await student.page.evaluate(() => document.documentElement.scrollWidth <= 400));
  },
};

const contents = readFileSync(file);
const server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(contents));
await new Promise((started) => server.listen(0, "127.0.0.1", started));
const browser = await puppeteer.launch({
  browser: isFirefox ? "firefox" : "chrome",
  executablePath: execFileSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).trim(),
  // Chromium's sandbox does not start for root, as in a container.
  args: process.getuid() === 0 && !isFirefox ? ["--no-sandbox"] : [],
});

let [passed, failed] = [0, 0];
async function check(name, action) {
  try {
    await action();
    passed++;
  } catch (error) {
    console.log(`FAIL ${name}: ${error.message}`);
    failed++;
  }
}

await check("the page is under 4 MB gzipped", () => assert.ok(gzipSync(contents).length < 4_000_000));
for (const [address, tests] of [[`http://127.0.0.1:${server.address().port}/`, { ...everywhere, ...overHttp }], [pathToFileURL(file).href, everywhere]]) {
  for (const [name, test] of Object.entries(tests)) {
    const profile = await browser.createBrowserContext();
    const another = async () => new Student(await profile.newPage(), address).open();
    await check(`${name} (${address.slice(0, 4)})`, async () => {
      const student = await another();
      await test(student, another);
      assert.deepEqual(student.faults, []);
    });
    await profile.close();
  }
}
await browser.close();
server.close();
rmSync(scratch, { recursive: true });
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;

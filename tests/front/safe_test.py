#!/usr/bin/env python3
"""--safe and run() write no file and start no program, by any route and from any front end."""
import json
import os
import subprocess
import sys

from checks import PATIENCE, PROGRAM, run_tests
from terminal import Terminal

MODEL = 'A = pfa { start s; s -a-> s : 1/3; final s : 2/3 }; D = sample(["a", "aa"])'
REFUSED = [
    *(f'save(A, "a.{ending}")' for ending in "pfa json att pfa.gz dot tex svg png pdf".split()),
    *(f'save(D, "a.{ending}")' for ending in ("csv", "tsv", "txt")),
    'save(learn(D, ngram(2)), "a.arpa")', 'save(support(A), "a.jff")', 'save("", "old")',
    'save("", "/dev/null")', 'save(A, "-", format: "att", symbols: "a.syms")', 'save(A, "-", format: "svg")',
    "draw(A)", 'draw(A, "a.dot")', 'draw(A, format: "png")', "plot([1, 2])", 'plot({a: 1}, path: "a.txt")',
    'plot({a: 1}, path: "a.svg")', 'import "writer.pfa"', 'error(run("writer.pfa").error)',
    'run("writer.pfa").vars.write()', 'run(fn() { 1 }); save("", "after")',
    'handout(["a"], "a.html")', 'handout(["a"], "a.pdf")', 'draw(A, "t.svg", word: "a", trellis: true)',
    'sort([1, 2], by: fn(x) { save("", "by") })', 'explain save("", "explained")']
ALLOWED = ["latex(A)", 'save(A, "-")', 'draw(A, format: "dot")', 'draw(A, format: "tikz")', "plot({a: 1})",
           "table([{machine: A}])"]


def furnish(folder):
    """Gives an environment whose every place to write is the folder, and whose programs leave a trace."""
    (folder / "old").write_text("old")
    (folder / "writer.pfa").write_text('fn write() { save("", "written") }\nwrite()')
    for name in ("dot", "gnuplot", "xdg-open"):
        (folder / name).write_text(f'#!/bin/sh\n: > "{folder}/started-{name}"\n')
        (folder / name).chmod(0o755)
    return {"PATH": str(folder), "HOME": str(folder), "TMPDIR": str(folder), "DISPLAY": "none"}


def snapshot(folder):
    """The folder's own time tells of a file that was made and removed again."""
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.iterdir()]}


def check_routes(folder, said_to, passes_over_pictures=False):
    """`said_to` runs code, and gives any error."""
    for path in [folder, *folder.iterdir()]:
        os.utime(path, ns=(0, 0))
    before = snapshot(folder)
    for code in REFUSED:
        is_picture = code.startswith(("draw", "plot", "handout"))
        assert ("in safe mode" in said_to(code)) != (is_picture and passes_over_pictures), code
    for code in ALLOWED:
        assert "error" not in said_to(code), code
    assert snapshot(folder) == before


def pfa(folder, environment, *words, given=""):
    return subprocess.run([PROGRAM, *words], input=given, cwd=folder, env={**os.environ, **environment},
                          capture_output=True, encoding="utf-8", timeout=PATIENCE, check=False)


def test_a_script(folder):
    environment = furnish(folder)
    check_routes(folder, lambda code: pfa(folder, environment, "--safe", "-e", f"{MODEL}; {code}").stderr)


def test_the_prompt(folder):
    with Terminal(folder, "--safe", **furnish(folder)) as terminal:
        terminal.enter(MODEL)
        check_routes(folder, terminal.enter)
    assert not (folder / ".pfa_history").exists()


def test_json(folder):
    environment = furnish(folder)

    def said_to(code):
        request = json.dumps({"evaluate": f"{MODEL}; {code}"})
        reply = json.loads(pfa(folder, environment, "--safe", "--json", given=request).stdout)
        return "" if reply["ok"] else reply["error"]["text"]

    check_routes(folder, said_to)


def test_a_run_at_the_prompt(folder):
    routes = folder / "routes"
    routes.mkdir()
    codes = REFUSED + ALLOWED
    for number, code in enumerate(codes):
        (routes / f"{number}.pfa").write_text(f"{MODEL}; {code}".replace('import "', 'import "../'))
    with Terminal(folder, PFA_HISTORY="", **furnish(folder)) as terminal:
        check_routes(folder, lambda code: terminal.enter(f'run("routes/{codes.index(code)}.pfa").error'),
                     passes_over_pictures=True)
        terminal.enter('draw(dfa { start p }, "a.svg")')
    assert (folder / "started-dot").exists() and (folder / "a.svg").exists()


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

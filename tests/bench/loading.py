#!/usr/bin/env python3
"""loading.py: CPU time and peak memory to load a million words or arcs in each format, beside a peer."""
import os
import random
import string
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = os.path.abspath(os.environ.get("PFA", Path(__file__).resolve().parents[2] / "build" / "pfa"))
COUNT = 10**6
LETTERS = string.ascii_lowercase
PYTHON_READERS = {
    "words": "rows = [list(line.strip()) for line in open(sys.argv[1])]",
    "csv": "import csv; rows = list(csv.reader(open(sys.argv[1])))",
    "json": "import json; json.load(open(sys.argv[1]))",
    "jff": "from xml.etree import ElementTree; ElementTree.parse(sys.argv[1])",
}


def write_inputs() -> None:
    """A line at a time, since a child's peak memory starts from this process's."""
    rng = random.Random(1)
    with open("w.words", "w") as words, open("w.csv", "w") as table, open("w.pautomac", "w") as counted:
        table.write("word,count,label\n")
        counted.write(f"{COUNT} {len(LETTERS)}\n")
        for _ in range(COUNT):
            word = "".join(rng.choices(LETTERS, k=rng.randint(3, 13)))
            words.write(word + "\n")
            table.write(f"{word},{rng.randint(1, 999)},{rng.choice(['good', 'bad'])}\n")
            counted.write(" ".join(map(str, [len(word), *map(LETTERS.index, word)])) + "\n")
    with open("m.att", "w") as arcs:
        for arc in range(COUNT):
            label = LETTERS[arc % 10]
            target = rng.randrange(COUNT // 10)
            arcs.write(f"{arc // 10}\t{target}\t{label}\t{label}\t{5 * rng.random():.8f}\n")
        arcs.write("0\t0.5\n")
    subprocess.run([PROGRAM, "-e", 'M = load("m.att"); save(M, "m.json"); save(M, "m.pfa")\n'
                    'save(M, "copy.att"); save(support(M), "m.jff"); save(load("w.csv"), "w.json")'],
                   check=True)


def measure(command: list[str]) -> str:
    _, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, command[0], command), 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return f"{usage.ru_utime + usage.ru_stime:5.2f} s {usage.ru_maxrss / 1024:5.0f} MB"


def measure_peer(name: str) -> str:
    extension = name.split(".")[1]
    if extension == "att":
        tables = ["--isymbols=copy.syms", "--osymbols=copy.syms"]
        return measure(["fstcompile", *tables, name, "m.fst"]) + "  fstcompile"
    if extension not in PYTHON_READERS:
        return ""
    return measure([sys.executable, "-c", "import sys; " + PYTHON_READERS[extension], name]) + "  Python"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs()
        for name in ("w.words", "w.csv", "w.pautomac", "w.json", "m.att", "m.json", "m.pfa", "m.jff"):
            ours = measure([PROGRAM, "-e", "x = load(args[0])", name])
            print(f"{name:11}{os.path.getsize(name) / 2**20:4.0f} MB   pfa {ours}   {measure_peer(name)}")


if __name__ == "__main__":
    main()

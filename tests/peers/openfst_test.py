#!/usr/bin/env python3
"""Holds operations on random acceptors, and sums over random PFAs, to OpenFst's command-line tools."""
import itertools
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

PROGRAM = os.path.abspath(os.environ.get("PFA", Path(__file__).resolve().parents[2] / "build" / "pfa"))
SYMBOLS = "abc"
LABELS = {"": 0, **{symbol: index + 1 for index, symbol in enumerate(SYMBOLS)}}
ACCEPTOR_CASES = 6
SUM_CASES = 4
SKIPPED = 77
NOT_EQUIVALENT = 2

# State 0 starts. An arc is (source, symbol, target, weight), and "" is ε. Finals map to weights.
Machine = namedtuple("Machine", "arcs finals")


def random_acceptor(rng):
    count = rng.randint(2, 9)
    labels = list(SYMBOLS * 3) + [""]
    arcs = {(rng.randrange(state), rng.choice(labels), state, 1) for state in range(1, count)}
    arcs |= {(rng.randrange(count), rng.choice(labels), rng.randrange(count), 1)
             for _ in range(2 * count)}
    return Machine(sorted(arcs), {state: 1 for state in rng.sample(range(count), 1 + count // 4)})


def random_weighted(rng):
    """Each row sums to less than 1, so that the mass is neither 1 nor infinite."""
    count = rng.randint(2, 7)
    arcs = [(state, symbol, target, rng.randint(1, 13) / 100)
            for state in range(count) for symbol in SYMBOLS for target in rng.sample(range(count), 2)]
    return Machine(arcs, {state: rng.randint(1, 20) / 100 for state in range(count)})


def literal(machine, keyword):
    def weight(number):
        return f" : {number}" if keyword == "wfa" else ""

    lines = [f"alphabet {', '.join(SYMBOLS)}", "start 0"]
    lines += [f"{p} -{symbol or 'eps'}-> {q}{weight(w)}" for p, symbol, q, w in machine.arcs]
    lines += [f"final {state}{weight(w)}" for state, w in machine.finals.items()]
    return f"{keyword} {{ {'; '.join(lines)} }}"


def evaluate(keyword, a, b, expressions):
    script = [f"A = {literal(a, keyword)}", f"B = {literal(b, keyword)}",
              "fn parts(L) { [initial(L), arcs(L), final(L)] }", *expressions]
    output = subprocess.run([PROGRAM, "-e", "\n".join(script)], check=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.splitlines()]


def machine_from_parts(starts, arcs, finals):
    numbers = {}

    def number(name):
        return numbers.setdefault(name, len(numbers) + 1)

    entries = [(0, "", number(state), 1) for state in starts]
    moves = [(number(p), symbol or "", number(q), 1) for p, symbol, q in arcs]
    return Machine(entries + moves, {number(state): 1 for state in finals})


class OpenFst:
    """Runs the tools on files in a folder. Each call gives the path of its result."""

    def __init__(self, folder):
        self.paths = (os.path.join(folder, str(number)) for number in itertools.count())

    def run(self, tool, *arguments):
        path = next(self.paths)
        subprocess.run([tool, *arguments, path], check=True)
        return path

    def compile(self, machine, arc_type="standard"):
        lines = [f"{p} {q} {LABELS[symbol]} {-math.log(w)!r}" for p, symbol, q, w in machine.arcs]
        lines += [f"{state} {-math.log(w)!r}" for state, w in machine.finals.items()]
        source = next(self.paths)
        Path(source).write_text("".join(line + "\n" for line in lines))
        return self.run("fstcompile", "--acceptor", f"--arc_type={arc_type}", source)

    def dfa(self, path):
        return self.run("fstdeterminize", self.run("fstrmepsilon", path))

    def sorted(self, path):
        return self.run("fstarcsort", path)

    @staticmethod
    def equivalent(a, b):
        status = subprocess.run(["fstequivalent", a, b], stderr=subprocess.DEVNULL).returncode
        if status not in (0, NOT_EQUIVALENT):
            raise RuntimeError(f"fstequivalent ended with status {status}")
        return status == 0

    @staticmethod
    def size(path):
        report = subprocess.check_output(["fstinfo", path], text=True)
        facts = dict(line.rsplit(None, 1) for line in report.splitlines())
        return [int(facts["# of states"]), int(facts["# of arcs"])]

    @staticmethod
    def mass(path):
        """The tools keep the start as state 0, and print nine digits."""
        distances = subprocess.check_output(["fstshortestdistance", "--reverse", "--delta=1e-14", path])
        return math.exp(-float(distances.split()[1]))


def acceptor_checks(peer, rng):
    a, b = random_acceptor(rng), random_acceptor(rng)
    left, right = peer.compile(a), peer.compile(b)
    left_dfa, right_dfa = peer.dfa(left), peer.sorted(peer.dfa(right))
    minimal = peer.run("fstminimize", left_dfa)
    shared = peer.dfa(peer.run("fstintersect", left, right_dfa))
    expected = {
        "determinize(A)": left_dfa,
        "minimize(A)": minimal,
        "determinize(A & B)": shared,
        "determinize(A - B)": peer.dfa(peer.run("fstdifference", left, right_dfa)),
        "star(concat(A, B))": peer.dfa(peer.run("fstclosure", peer.run("fstconcat", left, right))),
    }
    facts = {
        "[len(states(minimize(A))), len(arcs(minimize(A)))]": peer.size(minimal),
        "A == B": peer.equivalent(left_dfa, right_dfa),
        "A <= B": peer.equivalent(left_dfa, shared),
        "A == (A | (A & B))": peer.equivalent(left_dfa, peer.dfa(peer.run("fstunion", left, shared))),
    }
    answers = evaluate("nfa", a, b, [f"parts({expression})" for expression in expected] + list(facts))
    for (expression, path), parts in zip(expected.items(), answers):
        yield expression, peer.equivalent(peer.dfa(peer.compile(machine_from_parts(*parts))), path)
    for (expression, fact), answer in zip(facts.items(), answers[len(expected):]):
        yield expression, answer == fact


def sum_checks(peer, rng):
    a, b = random_weighted(rng), random_weighted(rng)
    left, right = peer.compile(a, "log64"), peer.compile(b, "log64")
    mass, inner = peer.mass(left), peer.mass(peer.run("fstintersect", left, peer.sorted(right)))
    expected = {"float(mass(A))": mass, "mass(float(A))": mass,
                "float(inner(A, B))": inner, "inner(float(A), float(B))": inner}
    for (expression, value), answer in zip(expected.items(), evaluate("wfa", a, b, expected)):
        yield expression, math.isclose(answer, value, rel_tol=1e-7)


def tally(*groups, workplace=str):
    """Runs each group of checks for its number of seeds, each in a new folder, and gives the exit status."""
    passed = failed = 0
    for checks, cases in groups:
        for seed in range(cases):
            with tempfile.TemporaryDirectory() as folder:
                for name, agrees in checks(workplace(folder), random.Random(seed)):
                    passed, failed = passed + agrees, failed + (not agrees)
                    if not agrees:
                        print(f"seed {seed}: {name} differs from the peer's")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


def main():
    if shutil.which("fstcompile") is None:
        print("skipped: OpenFst's tools (libfst-tools) are not installed")
        return SKIPPED
    return tally((acceptor_checks, ACCEPTOR_CASES), (sum_checks, SUM_CASES), workplace=OpenFst)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Holds random compositions to OpenFst in the log semiring, and random rewrite rules to foma."""
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

from openfst_test import PROGRAM, SKIPPED, OpenFst, tally

COMPOSITIONS = 8
RULES = 150


def ask(script, folder):
    output = subprocess.run([PROGRAM, "--quiet", "-"], input=script, cwd=folder, check=True, encoding="utf-8",
                            stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.splitlines()]


def random_transducer(rng):
    """OpenFst text, with many ε on both sides. Each row sums to less than 1, so every sum converges."""
    count = rng.randint(1, 4)
    labels = ["<eps>", "a", "b"]
    lines = [f"{p} {rng.randrange(count)} {rng.choice(labels)} {rng.choice(labels)} {rng.uniform(1.9, 3)!r}"
             for p in range(count) for _ in range(5)]
    return "\n".join(lines + [f"{p} {rng.uniform(1.5, 3)!r}" for p in range(count)]) + "\n"


def composition_checks(folder, rng):
    peer = OpenFst(folder)
    Path(folder, "symbols").write_text("<eps> 0\na 1\nb 2\n")
    tables = [f"--{side}symbols={folder}/symbols" for side in "io"]

    def compiled(name, text):
        Path(folder, name).write_text(text)
        return peer.sorted(peer.run("fstcompile", "--arc_type=log64", *tables, f"{folder}/{name}"))

    def path(word):
        return compiled("word.att",
                        "".join(f"{i} {i + 1} {a} {a}\n" for i, a in enumerate(word)) + f"{len(word)}\n")

    def weight(transducer, x, y):
        lattice = peer.run("fstcompose", peer.run("fstcompose", path(x), transducer), path(y))
        return peer.mass(lattice) if peer.size(lattice)[0] else 0

    both = peer.sorted(peer.run("fstcompose",
                                *(compiled(name, random_transducer(rng)) for name in ("T.att", "U.att"))))
    pairs = [["".join(rng.choices("ab", k=rng.randint(0, 2))) for _ in range(2)] for _ in range(3)]
    ours, = ask('C = compose(load("T.att", side: "both"), load("U.att", side: "both"));  save(C, "C.att")\n'
                f'[mass(project(C, "input"))] + [prob(apply(C, x), y) for x, y in {json.dumps(pairs)}]',
                folder)
    saved = peer.run("fstcompile", "--arc_type=log64", *(f"--{side}symbols={folder}/C.syms" for side in "io"),
                     f"{folder}/C.att")
    yield "the mass", math.isclose(ours[0], peer.mass(both), rel_tol=1e-6)
    yield "the saved file", math.isclose(peer.mass(saved), peer.mass(both), rel_tol=1e-6)
    for (x, y), found in zip(pairs, ours[1:]):
        yield f"the weight of {x}:{y}", math.isclose(found, weight(both, x, y), rel_tol=1e-6)


# Each as we write it, and as foma does.
FROM = [("a", "a"), ("b", "b"), ("ab", "a b"), ("aa", "a a"), ("[ab]", "[a|b]"), ("a+", "a+"),
        ("a|bc", "[a|b c]"),
        ("ab?", "a (b)"), ("aba", "a b a"), ("", "[..]")]
TO = [("c", "c"), ("", "0"), ("ba", "b a"), ("a|c", "[a|c]"), ("abc", "a b c"), ("x", "x")]
CONTEXTS = [("", ""), ("", ""), ("a", "a"), ("#", ".#."), ("bc", "b c"), ("[bc]", "[b|c]"),
            ("a|#", "[a|.#.]"),
            ("[^a]", "[b|c]"), (".", "[a|b|c]"), ("ab*a", "a b* a")]


def rule_checks(folder, rng):
    rules = [[rng.choice(parts) for parts in (FROM, TO, CONTEXTS, CONTEXTS)] for _ in range(RULES)]
    rules = [rule for rule in rules if rule[0][0] or rule[1][0]]
    commands, script = [], ['Short = regex("[abc]{0,5}")']
    for number, (source, target, left, right) in enumerate(rules):
        context = f" || {left[1]} _ {right[1]}" if left[1] or right[1] else ""
        commands += [f"regex [a|b|c]* .o. [{source[1]} -> {target[1]}{context}];", f"write att {number}.att",
                     "clear stack"]
        script.append(f'Ours = rewrite("{source[0]}", "{target[0]}", left: "{left[0]}", '
                      f'right: "{right[0]}", alphabet: "abc")\n'
                      f'apply(Ours, words(Short)) == apply(load("{number}.att", side: "both"), words(Short))')
    Path(folder, "rules").write_text("\n".join(commands) + "\n")
    subprocess.run(["foma", "-q", "-f", "rules"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for rule, agrees in zip(rules, ask("\n".join(script), folder), strict=True):
        yield "the rule {} -> {} / {} _ {}".format(*(part[0] for part in rule)), agrees


def main():
    if shutil.which("fstcompile") is None or shutil.which("foma") is None:
        print("skipped: OpenFst's tools (libfst-tools) and foma are not both installed")
        return SKIPPED
    return tally((composition_checks, COMPOSITIONS), (rule_checks, 1))


if __name__ == "__main__":
    sys.exit(main())

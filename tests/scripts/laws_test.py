#!/usr/bin/env python3
"""Seeded comparisons with Python's fractions and format(), and literals that must read back as they were."""
import math
import operator
import random
import subprocess
import sys
from fractions import Fraction

from expectations import PROGRAM, summarise

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
             "//": operator.floordiv, "%": operator.mod, "<": operator.lt, "<=": operator.le,
             "==": operator.eq}
EDGES = [0, 1, 2, 7, 2**31, 2**32, 2**53 + 1, 2**61, 2**62, 2**63 - 1, 2**63, 2**64, 10**30]
AWKWARD = ["start", "final", "emits", "float", "alphabet", "eps", "ε", "λ", "*", "a b", "a,b", "->", "#",
           "\\\"", "\\\\", "q'", "'", "00", "0", "1.5", "-1", "if", "dfa", "{", "t͡ʃ", "\\n",
           "\\u{200b}", " ", "∪", "q₁", "中"]


def run(code):
    result = subprocess.run([PROGRAM], input=code, capture_output=True, encoding="utf-8", check=False)
    return result.stdout if result.returncode == 0 else result.stderr


def first_difference(cases):
    printed = run("".join(f"print({code})\n" for code, _ in cases)).split("\n")
    for (code, expected), line in zip(cases, printed):
        if line != expected:
            return f"{code}: expected {expected}, got {line}"
    return None if len(printed) == len(cases) + 1 else "some lines are missing"


def some_fraction(rng):
    numerator = rng.choice([-1, 1]) * (rng.choice(EDGES) + rng.choice([-1, 0, 0, 1]))
    return Fraction(numerator, rng.choice([1, 1, rng.choice(EDGES[1:])]))


def arithmetic_cases(rng):
    for _ in range(4000):
        a, b, sign = some_fraction(rng), some_fraction(rng), rng.choice(list(OPERATORS))
        if b == 0 and sign in ("/", "//", "%"):
            continue
        result = OPERATORS[sign](a, b)
        code = f"({a}) {sign} ({b})"
        yield (code, str(result).lower()) if isinstance(result, bool) else (f"fraction({code})", str(result))
        yield f"floor({a}), round({a}), fraction(round({a}, 3))", f"{math.floor(a)} {round(a)} {round(a, 3)}"


def float_cases(rng):
    for _ in range(2000):
        a, b = (rng.uniform(-10, 10) * 10.0**rng.randint(-5, 5) for _ in range(2))
        sign = rng.choice(["+", "-", "*", "/", "//", "%"])
        yield f"float({a!r}) {sign} float({b!r})", f"{OPERATORS[sign](a, b) + 0:.12g}"


def format_cases(rng):
    parts = (["", "<", "*^", "0>"], ["", "+"], ["", "14"], ["", ","], ["", ".0", ".2", ".9"], "feg")
    for _ in range(3000):
        number = rng.uniform(-10, 10) * 10.0**rng.randint(-8, 8)
        number = rng.choice([number, number, 0.5, 2.5, 0.125, 9.9999999, 1000.0, 0.0])
        field = "{:" + "".join(map(rng.choice, parts)) + "}"
        yield f'format("{field}", float({number!r}))', field.format(number)


def distribution(rng, count):
    weights = [rng.randint(1, 5) for _ in range(count)]
    return [Fraction(weight, sum(weights)) for weight in weights]


def some_literal(rng, family):
    states, symbols = ([f'"{name}"' for name in rng.sample(AWKWARD, rng.randint(1, 4))] for _ in range(2))

    def weighted(names):
        return ", ".join(f"{name} : {weight}" for name, weight in zip(names, distribution(rng, len(names))))

    lines = [f"alphabet {', '.join(symbols)}", f"start {rng.choice(states)}"]
    for state in states:
        targets = rng.sample(states, rng.randint(1, len(states)))
        if family in ("hmm", "hmmt"):
            lines += [f"{state} -> {target} : {weight}"
                      + (f" emits {weighted(symbols)}" if family == "hmmt" else "")
                      for target, weight in zip(targets, distribution(rng, len(targets)))]
            lines += [f"{state} emits {weighted(symbols)}"] * (family == "hmm")
            continue
        arcs = [f"{state} -{symbol}-> {rng.choice(targets)}"
                for symbol in rng.sample(symbols, rng.randint(0, len(symbols)))]
        arcs += [f"final {state}"] + [f"{state} -> {targets[0]}"] * (family == "nfa")
        scale = rng.choice([-3, Fraction(1, 10**40)]) if family == "wfa" else 1
        lines += [arc if family in ("dfa", "nfa") else f"{arc} : {scale * weight}"
                  for arc, weight in zip(arcs, distribution(rng, len(arcs)))]
    return family + " {\n" + "\n".join(lines) + "\n}"


def check_round_trips(rng):
    """The parts of a machine are the same after it has been printed and read again."""
    machines = [some_literal(rng, family) for family in ["dfa", "nfa", "pfa", "wfa", "hmm", "hmmt"] * 30]
    machines += [f"{some_literal(rng, 'pfa')} * {some_literal(rng, 'dfa')}" for _ in range(10)]
    machines += [f"float({machine})" for machine in machines]
    printed = run("".join(f'print({machine}, "\\u{{1}}", sep: "")\n' for machine in machines))
    texts = printed.split("\x01\n")[:-1]
    if len(texts) != len(machines):
        return "the machines could not be printed"
    parts = ("fn parts(M) { [[kind(A), is_exact(A), states(A), alphabet(A), initial(A), arcs(A), final(A)]"
             " for A in factors(M)] }\n")
    answers = run(parts + "".join(f"parts({a}) == parts({b})\n" for a, b in zip(machines, texts)))
    return None if answers == "true\n" * len(machines) else answers.replace("true\n", "")[:1000]


def main():
    faults = {cases.__name__: first_difference(list(cases(random.Random(1))))
              for cases in (arithmetic_cases, float_cases, format_cases)}
    return summarise({**faults, "round trips": check_round_trips(random.Random(1))})


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Redoes the arithmetic of workings on random models: in each line, every side that is all numbers agrees."""
import math
import re
import subprocess
import sys
from fractions import Fraction

from expectations import PROGRAM, summarise

MODELS = """
A = random_pfa(3, "ab", exact: true, density: 1);  B = random_pfa(2, "ab", exact: true, deterministic: true)
H = random_hmm(2, "ab", exact: true);  D = generate(B, 60);  w = generate(A, length: 3)[0]
"""
QUESTIONS = [
    "prob(A, w)", "prefix_prob(A, w)", "backward(A, w)", "viterbi(A, w)", "prob(H, w)", "backward(H, w)",
    "viterbi(H, w)", "prob(hmmt(H), w)", "hmm(pfa(H))", "A & B", "B * B", "l2sq(B, B * B)",
    "learn(D, sl(2), smoothing: 1/2)", "learn(D, alergia())", "learn(D, baum_welch(init: A, iterations: 1))",
    "learn(D, baum_welch(init: H, iterations: 1))", "posterior(A, w)", "posterior(H, w)",
    "joint(H, w, viterbi(H, w).path)", "learn(D, supervised(D, smoothing: 1/2))", "hitting_time(H, 0)",
]
NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d+)?(?:/\d+)?"


def explain(question, seed, options="exact: true"):
    code = f"{MODELS}explain({question}, {options})"
    return subprocess.run([PROGRAM, "--quiet", "--seed", str(seed), "-e", code],
                          capture_output=True, text=True, check=True).stdout


def value_of(side, unknowns):
    """None unless the side is all numbers, once the unknowns are put in."""
    for name, value in unknowns.items():
        side = side.replace(name, f"({value})")
    side = re.sub(r"\|(.*)\|", r"abs(\1)", side.replace("·", "*").replace("−", "-"))
    if not re.fullmatch(rf"(?:{NUMBER}|max|abs|[-+*/(), ])+", side):
        return None
    return eval(re.sub(NUMBER, r'Fraction("\g<0>")', side), {"Fraction": Fraction})


def first_fault(working, expected_checks):
    solution = working.partition("Its solution:")[2]
    unknowns = dict(re.findall(r"^  ([hmπ]\(.*\)) = (\S+)$", solution, re.MULTILINE))
    if working.count("Its solution:") > 1:
        unknowns = {}
    checks = 0
    for line in working.partition("Result:")[0].splitlines():
        if total := re.search(r"sum to Z = (\S+):", line):
            unknowns["Z"] = total[1]
        if " = " not in line:
            continue
        equation = re.split(" [≤>] ", re.split(" weighs |: ", line)[-1])[0]
        values = [value_of(side, unknowns) for side in equation.strip().split(" = ")]
        values = [value for value in values if value is not None]
        checks += len(values) > 1
        exact = "Baum-Welch" not in working and "Hoeffding" not in working
        if not all(value == values[0] or not exact and math.isclose(value, values[0], rel_tol=3e-5)
                   for value in values):
            return f"wrong: {line}"
    return None if checks >= expected_checks else f"only {checks} lines could be checked:\n{working}"


def says(question, *parts, options="all: false"):
    working = explain(question, 1, options)
    if any("  " in part for part in parts):
        working = re.sub("  +", "  ", working)
    return next((f"no {part!r} in:\n{working}" for part in parts if part not in working), None)


def rounding_fault(question, seed):
    """A side after = is exact, and one after ≈ is near."""
    exact, rounded = (explain(question, seed, f"exact: {flag}").splitlines() for flag in ["true", "false"])
    marks = 0
    for whole, shown in zip(exact, rounded):
        signs = re.findall(" [=≈] ", shown)
        for sign, truth, side in zip(signs, whole.split(" = ")[1:], re.split(" [=≈] ", shown)[1:]):
            truth, side = value_of(truth, {}), value_of(side, {})
            marks += sign == " ≈ "
            if truth != side and not ("≈" in sign and math.isclose(truth, side, rel_tol=3e-5)):
                return f"wrong: {shown}"
    return None if marks else "nothing was rounded"


def construction_faults():
    ends = "nfa { start p;  p -a,b-> p;  p -a-> q;  q -> r;  final r }"
    twins = "dfa { start p;  p -a-> q;  q -a-> r;  r -a-> q;  final q }"
    walk = "chain { a -> a : 1/2;  a -> b : 1/6;  a -> c : 1/3;  b -> b;  c -> c }"
    diary = 'H, repeat("ab", 30)'
    return {
        "Thompson": says('regex("a*|b")', "a* goes from 1 to 4", "a*|b goes from 0 to 7",
                         "an NFA with 8 states"),
        "elimination": says(f"to_regex({twins})", "Remove r:", "q → q on aa", "the arc between them is"),
        "closure": says(f"remove_epsilon({ends})", "E(q) = {q, r}", "q is final, since r is."),
        "dead state": says('determinize(nfa { start p;  p -a-> q;  p -a-> r;  final q }, complete: true)',
                           "the dead state ∅"),
        "table filling": says(f"minimize({twins})", "  q  ε\n  r  =  ε\n", "Result: a DFA with 2 states"),
        "complement": says(f"~{twins}", "exchange the final states", "→*p"),
        "union": says(f"{twins} | {ends}", "side by side", "Result: an NFA with 6 states"),
        "concatenation": says(f"concat({twins}, {ends})",
                              "of the first, {q}, to the starts of the second, {p}"),
        "star": says(f"star({twins})", "back from the old final states, {q}"),
        "unequal": says(f'{twins} == regex("a|aaa")', "So aaaaa is a counterexample", "Result: false"),
        "included": says(f"{twins} <= {ends}", "the inclusion holds", "Result: true"),
        "rpni": says('learn(sample(["a", "aaa"], negative: ["", "aa"]), rpni())',
                     "the positive a and the negative ε", "The red ones are {ε, a}"),
        "absorption": says(f"absorption({walk})", "N·R", "a  1/3  2/3"),
        "stationary": first_fault(explain("stationary(H)", 1), 3),
        "all of it": says(f"viterbi({diary})", "δ₆₀(0) =", options="all: true"),
        "not all": says(f"viterbi({diary})", "explain(…, all: true)"),
        "rounding": rounding_fault("posterior(H, w + w)", 1) or rounding_fault("prob(A, w + w + w)", 2),
    }


def main():
    faults = construction_faults()
    for question in QUESTIONS:
        found = (first_fault(explain(question, seed), 1) for seed in range(1, 6))
        faults[question] = next(filter(None, found), None)
    faults["a linear system"] = first_fault(explain("mass(0.5 * A)", 1), 4)
    chain = "pfa { start p;  p -a-> q;  q -b-> r : 1/2;  q -a-> p : 1/2;  final r }"
    faults["no arc"] = says(f'prob({chain}, "abb")', "at symbol 3", "in {r}, with no arc for b")
    faults["no stop"] = says(f'prob({chain}, "a")', "ends in {q}")
    faults["cut"] = says(f'prob({chain}, repeat("a", 99) + "b")', "53 more steps are left out", "P = ")
    faults["subsets"] = says("determinize(nfa { start 0;  0 -a-> 0;  0 -a-> 1;  final 1 })",
                             "{0, 1}, final: a → {0, 1}")
    faults["blocks"] = says("minimize(dfa { start p; p -a-> q; p -b-> r; q -a-> s; r -a-> s; final s })",
                            "Split {q, r} from {p}: on a, only the first part leads into {s}.")
    faults["fit"] = says('learn(["abb", "bbb"], sp(2))', "b  0  0.6  0.4", "0.333333")
    return summarise(faults)


if __name__ == "__main__":
    sys.exit(main())

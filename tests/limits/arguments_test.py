#!/usr/bin/env python3
"""arguments_test.py [--all] [NAME...]: wrong and extreme operands give a value or a clear error.

Each built-in of `pfa --reference` gets a call that works, and then every value of extremes.py in each
position of it. Where two parameters take machines or samples, pairs of those are tried. Operators, whose NAME
is "operators", get every pair of types. A plain run makes a seeded fifth of these calls, and interrupts any
that is slow. With --all it makes them all, and waits for each that does not ask for a vast amount of work.
"""
import random
import re
import subprocess
import sys
from itertools import combinations, product

from extremes import LARGE_NUMBERS, MACHINES, MAPS, PRELUDE, SAMPLES, TYPICAL, VALUES
from server import PROGRAM, Broken, Server, summarise

# An argument that works, by the start of what its parameter takes.
USUAL = {"a model": "M", "an acceptor": "L", "a word": '"ab"', "a sample": "D", "a string": '"ab"',
         "a whole number": "2", "a number": "2", "a list": "[1, 2]", "a map": "{a: 1}", "a table": "T",
         "a function": "fn() { 1 }", "true or false": "true", "an alphabet": '"ab"', "any value": "[1]",
         "a transducer": "Channel", '"input"': '"input"'}

# The arguments for which that will not do.
SPECIAL = {
    "all": {"xs": "[true]"},
    "any": {"xs": "[true]"},
    "auc": {"is_positive": "[true, false]"},
    "automaton": {"start": "{p: 1}", "arcs": '[["p", "a", "p", 0.5]]', "final": "{p: 0.5}"},
    "baum_welch": {"states": "2", "iterations": "3", "restarts": "1"},
    "chain": {"transitions": "[[0, 1], [1, 0]]"},
    "column": {"name": '"voice"'},
    "compare": {"learners": "[ngram(1)]", "folds": "2"},
    "contains": {"text": '"ab"', "part": '"a"'},
    "constraints": {"M": "fitted"},
    "determinize": {"L": "K"},
    "draw": {"path": '"picture.dot"'},
    "emissions": {"H": "H"},
    "featural": {"C": "sl(2)"},
    "format": {"pattern": '"{:.3f}"', "values": "1"},
    "frequencies": {"C": "L"},
    "gibbs": {"iterations": "3", "restarts": "1"},
    "grade": {"folder": '"."', "timeout": "0.01"},
    "handout": {"path": '"page.html"'},
    "hitting_time": {"C": "H", "targets": "states(H)"},
    "hmm": {"start": "[1, 0]", "transitions": "[[0, 1], [1, 0]]", "emissions": "[[0, 1], [1, 0]]"},
    "hmmt": {"M": "H"},
    "homomorphism": {"images": '{a: "b"}'},
    "lstar": {"f": "L"},
    "natural_class": {"description": '"+voice"'},
    "rewrite": {"from": '"a"', "to": '"b"'},
    "joint": {"path": 'viterbi(M, "ab").path'},
    "learn": {"C": "sl(2)"},
    "load": {"path": '"words.txt"'},
    "matrix": {"symbol": '"a"'},
    "mean_coemission": {"M": "fitted"},
    "mle": {"C": "sl(2)"},
    "number": {"text": '"1"'},
    "pautomac_score": {"test": '["a", "b"]', "solution": "[0.5, 0.5]"},
    "precedence": {"M": "fitted"},
    "report": {"M": "fitted"},
    "run": {"path": '"script.pfa"'},
    "save": {"x": "M", "path": '"saved.json"'},
    "table": {"rows": "[{a: 1}]"},
    "untag": {"D": '["a/b"]'},
    "where": {"label": '"-"'},
    "words": {"max_length": "3"},
} | {name: {parameter: "H"} for name, parameter in [
    ("absorption", "C"), ("communicating_classes", "C"), ("stationary", "M"), ("visits", "M")]}
ALWAYS_FAILS = {"error", "vars"}  # One variable is too deep to show.

# A learner or a class shows what it makes of its arguments only when it is used.
LEARNERS = {"mle", "sl", "sp", "pt", "tsl", "slp", "featural", "baum_welch", "gibbs", "ngram", "alergia",
            "mdi", "clark_thollard", "prefix_tree", "rpni", "edsm", "spectral", "markov", "gated"}

# These ask for an amount of work, so with a large number only an interrupt need end them.
AMOUNTS = {"iterations", "restarts", "effort", "passes", "length", "max_length", "n", "k"}

BINARY = ["+", "-", "*", "/", "//", "%", "^", "|", "&", "==", "<", ">=", "in"]
INDEXED = ["x[y]", "x[y:]", "x[:y]", "x[y, y]", "x[0, y]", "x[y] = x", 'x[y, "voice"] = x', "x += y",
           "x[0] += y", "x[0, y] = x", "{y: x for _ in [1]}", "cached(fn(a, b) { a })(x, b: y)"]
UNARY = ["-x", "+x", "~x", "not x", "x and x", "x.a", "x.a = 1", "x()", "a, b = x", "[y for y in x]",
         "import x", "x", "explain x", "wfa { start p : x;  p -a-> p : x;  final p : x }",
         "hmm { start p;  p emits a : x }"]


def read_builtins():
    """For each name, a map from parameter to (what it takes, whether it must be given, whether by name)."""
    reference = subprocess.check_output([PROGRAM, "--reference"], encoding="utf-8")
    builtins = {}
    for entry in reference.split("\n#### ")[1:]:
        name, signature = re.search(r"^`(\w+)\((.*)\)`$", entry, re.MULTILINE).groups()
        takes = dict(re.findall(r"^- `(\w+)`: (.*)$", entry, re.MULTILINE))
        builtins[name] = {parameter: (takes.get(parameter, "any value"), ":" not in rest)
                          for parameter, rest in re.findall(r"(?:^|, )(\w+)([^,]*)", signature)}
    return builtins


def write_call(name, parameters, changes):
    usual = {parameter: next(value for start, value in USUAL.items() if takes.startswith(start))
             for parameter, (takes, is_needed) in parameters.items() if is_needed}
    arguments = usual | SPECIAL.get(name, {}) | changes
    call = "{}({})".format(name, ", ".join(value if parameter in usual else f"{parameter}: {value}"
                                           for parameter, value in arguments.items()))
    return f"whole(learn(D, {call}))" if name in LEARNERS else f"whole({call})"


def structured_values(takes):
    return ((MACHINES if re.search("model|acceptor|transducer", takes) else [])
            + (SAMPLES + MAPS[1:8] if "sample" in takes else []))


def calls_of(name, parameters):
    """Each is the code, and whether it may take long."""
    for parameter, value in product(parameters, VALUES):
        is_vast = parameter in AMOUNTS and value in LARGE_NUMBERS
        yield write_call(name, parameters, {parameter: value}), is_vast
    for first, second in combinations(parameters, 2):
        for a, b in product(*(structured_values(parameters[one][0]) for one in (first, second))):
            yield write_call(name, parameters, {first: a, second: b}), False
    if name in LEARNERS:
        for sample in SAMPLES + MAPS:
            yield write_call(name, parameters, {}).replace("(D, ", f"({sample}, ", 1), False


def operations():
    for form, x in product(UNARY, VALUES):
        yield f"x = {x};  {form}", False
    for form, x, y in product([f"whole(x {operator} y)" for operator in BINARY] + INDEXED, TYPICAL, TYPICAL):
        yield f"x = {x};  y = {y};  {form}", False
    for operator, x, y in product(["+", "-", "*", "|", "&", "==", "<"], MACHINES, MACHINES):
        yield f"whole({x} {operator} {y})", False


def fault_in(reply):
    error = reply.get("error")
    texts = [output.get("text", "") for output in reply["outputs"]] + ([error["text"]] if error else [])
    if found := next((text for text in texts if re.search(r"\bnan\b|\(null\)", text[:5000])), None):
        return f"it says {found[:200]}"
    if error and error["kind"] != "interrupt" and not (error["message"] and "line" in error):
        return f"the error lacks a cause or a place: {error}"
    return None


def try_call(server, code, is_patient):
    try:
        return fault_in(server.evaluate(code, interrupt_after=None if is_patient else 0.1))
    except Broken as broken:
        return str(broken)


def main():
    builtins = read_builtins()
    tries_all = "--all" in sys.argv
    count, faults = 0, {}
    with Server("--threads", "1", "--max-memory", "40M", "--max-states", "20000", prelude=PRELUDE) as server:
        for name in [word for word in sys.argv[1:] if word != "--all"] or [*builtins, "operators"]:
            if name != "operators":
                usual = write_call(name, builtins[name], {})
                if server.evaluate(usual)["ok"] == (name in ALWAYS_FAILS):
                    faults[usual] = "this call should work, or the others prove little: see SPECIAL"
            calls = list(operations() if name == "operators" else calls_of(name, builtins[name]))
            count += 1  # A function is one test, however many calls it takes.
            for code, is_vast in calls if tries_all else random.Random(name).sample(calls, len(calls) // 5):
                if fault := try_call(server, code, tries_all and not is_vast):
                    faults[code] = fault
    return summarise(count, faults)


if __name__ == "__main__":
    sys.exit(main())

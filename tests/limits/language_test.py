#!/usr/bin/env python3
"""The limits of the language: past one comes an error that try() catches, and the session goes on.

Work that is to be stopped would take many minutes, so a missing check shows as a hang, not as a near miss.
"""
import resource
import sys
from pathlib import Path

from server import PROGRAM, Broken, Server, summarise

IS_SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()

PRELUDE = r"""
kept = [1, {a: "é"}]
fn nest(n) { x = [];  for i in range(n) { x = [x] };  x }
fn nest_maps(n) { x = {};  for i in range(n) { x = {next: x} };  x }
fn tree(leaf) { for i in range(60) { leaf = [leaf, leaf] };  leaf }
fn at_the_bottom(f) { r = try(fn() { at_the_bottom(f) });  if r.ok { r.value } else { f() } }
"""

MEMORY, DIGITS, RECURSION = "out of memory", "million digits", "recursion is too deep"

# Code, and a part of its error.
TOO_DEEP = [
    ("fn f() { 1 + f() };  f()", RECURSION),
    ("fn f(x: f()) { x };  f()", RECURSION),
    ("fn f(x) { max([x], by: f) };  f(1)", RECURSION),
    ("fn f() { explain f() };  f()", RECURSION),
    ("fn f() { " + "-(" * 900 + "f()" + ")" * 900 + " };  f()", RECURSION),
    ("fn f() { f()" + " + 1" * 3900 + " };  f()", RECURSION),
    ("fn f() { [f() " + "for x in [1] " * 3000 + "] };  f()", RECURSION),
    ("str(nest(10^5))", "too deep to show"),
    ("nest(10^5) == nest(10^5)", "too deep to compare"),
    ("nest_maps(10^5) == nest_maps(10^5)", "too deep to compare"),
    ("sort([nest(10^5), nest(10^5)])", "too deep to compare"),
    ("float(nest(10^5))", "too deep to convert"),
    ("save(nest(10^5), \"deep.json\")", "deep"),
    ("latex(nest(10^5))", "deep"),
    ("import \"circle.pfa\"", "importing it would never end"),
    ("files(repeat(\"*/\", 10^5))", "more than 4095 characters"),
]
TOO_LARGE = [
    ("2^2^2^2^2^2", DIGITS),
    ("(1/3)^(10^400)", DIGITS),
    ("x = 3;  while true { x *= x }", DIGITS),
    ("number(\"1e-99999999999\")", DIGITS),
    ("s = \"é\";  while true { s += s }", MEMORY),
    ("xs = [1];  while true { xs = xs + xs }", MEMORY),
    ("w = word([\"a\"]);  while true { w += w }", MEMORY),
    ("D = sample([\"a\"]);  while true { D += D }", MEMORY),
    ("m = {};  while true { m[len(m)] = 10^30 + len(m) }", MEMORY),
    ("range(10^12)", MEMORY),
    ("range(10^30)", "too long to count"),
    ("repeat(\"ab\", 2^63 - 1)", MEMORY),
    ("repeat([1, 2], 2^62)", MEMORY),
    ("str(tree(1))", MEMORY),
    ("float(tree(1))", MEMORY),
    ("join(range(10^5), repeat(\"a\", 10^6))", MEMORY),
    ("format(repeat(\"{0:1000000}\", 10^6), 1)", MEMORY),
    ("format(\"{:1000001}\", 1)", "more than 1000000"),
    ("files(repeat(\"{a,b}\", 60))", "more than 10000 choices"),
]

MANY = [f"x{i}" for i in range(30000)]

# Code, and its value.
WITHIN_LIMITS = [
    ("fn f(n) { if n == 0 { 0 } else { 1 + f(n - 1) } };  f(19000)", "19000"),
    ("at_the_bottom(fn() { 1" + " + 1" * 3900 + " })", "3901"),
    ("at_the_bottom(fn() { [len(str(nest(4999))), nest_maps(4999) == float(nest_maps(4999))] })",
     "[10000, true]"),
    ("len(" + "[" * 990 + "]" * 990 + ")", "1"),
    ("len(nest(10^5))", "1"),
    ("len(str(10^999999))", "1000000"),
    ("fn f() { " + ";".join(f"{name} = 1" for name in MANY) + ";  fn() { sum([" + ",".join(MANY) + "]) } }\n"
     "f()()", "30000"),
    ("fn f(" + ",".join(f"{name}: 1" for name in MANY) + ") { x29999 };  f(x29999: 2)", "2"),
    ("for i in range(10^15) { if i == 3 { break } };  i", "3"),
    ("files(repeat(\"*/\", 2000))", "[]"),
]

LONG_DATA = """
text = repeat("a", 10^7);  other = text + "b";  texts = repeat([text], 10^6);  others = repeat([other], 10^6)
number = 3^500000 / 7^300000;  numbers = repeat([number, number + 1], 10^6)
"""
ENDLESS = [
    "while true { }", "for i in range(10^15) { }", "[1 for i in range(10^15) if false]",
    "fn f(n) { if n > 0 { f(n - 1);  f(n - 1) } };  f(99)", "while true { try(fn() { while true { } }) }",
    "tree(1) == tree(1)", "tree(1) < tree(1)", "text + \"c\" in others",
    "texts == repeat([text + \"\"], 10^6)",
    "sort(texts + others)", "max(others + texts)", "sum(numbers)", "sort(numbers)",
    "format(repeat(\"{0:.0}\", 10^6), text)", "join(numbers)", "sample(texts)", "table(repeat([wide], 10^6))",
    "automaton(start: [0], arcs: repeat([[text, \"a\", other]], 10^6))",
]


def check_error(server, code, part):
    error = server.evaluate(code).get("error", {})
    if part not in error.get("message", "") or "line" not in error:
        return f"the error is {str(error)[:300]}"
    return check_value(server, f"\"{part}\" in try(fn() {{ {code} }}).error", "true")


def check_value(server, code, text):
    reply = server.evaluate(code)
    is_right = reply["ok"] and reply["outputs"][-1]["text"] == text
    return None if is_right else f"the reply is {str(reply)[:300]}"


def check_size(server, code, part):
    """In a function, so that what it has built is dropped."""
    return check_error(server, f"fn grow() {{ {code} }};  grow()", part)


def check_stop(server, code, _):
    reply = server.evaluate(code, interrupt_after=0.1)
    if reply.get("error", {}).get("kind") != "interrupt":
        return f"the reply is {str(reply)[:300]}"
    return check_value(server, f"\"time limit\" in run(fn() {{ {code} }}, timeout: 0.05).error", "true")


def check_full_memory(server, code, _):
    """Several times, since each may use up what little room the last one left."""
    server.evaluate("hoard = []")
    for _ in range(8):
        if MEMORY not in server.evaluate(code).get("error", {}).get("message", ""):
            return "the memory does not run out"
    return check_value(server, "hoard = nil;  len(range(10^5))", "100000")


def try_cases(server, check, cases):
    for code, expected in cases:
        try:
            fault = check(server, code, expected) or check_value(server, "kept", '[1, {a: "é"}]')
        except Broken as broken:
            fault = str(broken)
        yield f"{server.options} {server.limits} {code}", fault


def try_depths(stack):
    with Server(prelude=PRELUDE, limits={resource.RLIMIT_STACK: stack} if stack else {}) as server:
        Path(server.folder.name, "circle.pfa").write_text('import "other.pfa"')
        Path(server.folder.name, "other.pfa").write_text('import "./circle.pfa"')
        yield from try_cases(server, check_error, TOO_DEEP)
        yield from try_cases(server, check_value, WITHIN_LIMITS)


def try_all():
    yield from try_depths(None)
    yield from try_depths(128 << 10)
    with Server("--max-memory", "20M", prelude=PRELUDE) as server:
        yield from try_cases(server, check_size, TOO_LARGE)
        yield from try_cases(server, check_full_memory, [("while true { hoard = [hoard] }", None)])
    if not IS_SANITIZED:  # It reserves terabytes of addresses.
        with Server(prelude=PRELUDE, limits={resource.RLIMIT_AS: 150 << 20}) as server:
            yield from try_cases(server, check_size, TOO_LARGE[:9])
            yield from try_cases(server, check_error, TOO_DEEP[:6])
    with Server(prelude=PRELUDE + LONG_DATA + "wide = {};  wide[text] = 1") as server:
        yield from try_cases(server, check_stop, [(code, None) for code in ENDLESS])


def main():
    results = list(try_all())
    return summarise(len(results), {name: fault for name, fault in results if fault})


if __name__ == "__main__":
    sys.exit(main())

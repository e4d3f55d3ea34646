#!/usr/bin/env python3
"""Each wrong program exits with 1, points at the right text, and names the cause and the way out."""
import re
import subprocess
import sys

from expectations import PROGRAM, summarise

# The place of an error is marked «so». After each program come texts that the message and its hint must have.
SLIPS = [
    ("f(k «=» 3)", "f(k: 3)"),
    ("{k «=» 3}", "{k: 3}"),
    ("if x «=» 3 { }", "write =="),
    ("0 < x «<» 1", "do not chain"),
    ("print(«“»a”)", "U+201C", "curly quote"),
    ("3 «−» 1", "U+2212", "retype it as -"),
    ("x «≤» 1", "write <="),
    ("1 +«\u200b» 1", "invisible character U+200B"),
    ("a &«&» b", "write and"),
    ("a |«|» b", "write or"),
    ("«!»a", "write not"),
    ("2 *«*» 3", "write ^"),
    ("x«++»", "x += 1"),
    ("def «f»(x):", "fn name(x)"),
    ("f = lambda «x»: x", "fn(x)"),
    ("if a { 1 }\nelif «b» { 2 }", "else if"),
    ("if a«:»\n  1", "braces"),
    ("1 «if» a else 2", "if c { a } else { b }"),
    ("sum(x «for» x in xs)", "square brackets"),
    ("let «x» = 1", "no declaration"),
    ("print «\"a\"»", "print(x)"),
    ("«//» comment", "starts with #"),
    ("2«x»", "write *"),
    ("xs[:«:»-1]", "for a step"),
    ("for «in» in xs { }", "reserved word"),
    ("xs = «[»1,\n2", "never closed"),
    ("f(1, 2\n«x» = 3", "the ( of line 1 is still open"),
    ("(1«]»", "the ( of line 1 is still open"),
    ("x = «\"abc»\ny = 1", "not closed on its line"),
    ("«\"\"\"»abc", "never closed"),
    ("\"a«\\d»\"", "\"\"\"...\"\"\", which is raw"),
    ("\"«\\u»{d800}\"", "names no character"),
    ("1 «+»", "ends in the middle"),
    ("f(k: 1, «2»)", "named arguments last"),
    ("fn f(a, «a») { }", "two parameters"),
    ("«f(x)» = 1", "fn name(x)"),
    ("print(1)\n«break»", "outside any loop"),
    ("for x in [] { fn() { «continue» } }", "outside any loop"),
    ("«return 1»", "outside any function"),
]

LITERALS = [
    ("dfa { start p;  p -a«>» q }", "p -a-> q"),
    ("pfa { start p;  p -a-> q «0.5» }", "follows a colon"),
    ("pfa { start«:» p }", "write start q0"),
    ("pfa { «initial» p }", "did you mean start?"),
    ("dfa { start p;  p -«+»-> q }", "in quotes"),
    ("dfa { start p;  final p «q» }", "commas"),
    ("A = pda «{» start p }", "starts with dfa, nfa"),
    ("if w in dfa { start «p» } { }", "parentheses"),
    ("dfa { start p\n p -a-> q\n «p -a-> r» }", "to q and to r", "line 2"),
    ("nfa { start p\n p -a-> q\n «p -a-> q» }", "twice", "line 2"),
    ("dfa { start p;  «p -> q» }", "ε-transition", "an nfa may"),
    ("wfa { start p;  «p» -a-> p;  p -ε-> p }", "ε-cycles", "diverges"),
    ("pfa { alphabet «ε» }", "ε-transition", "\"ε\""),
    ("nfa { start p;  p -«\"<end>\"»-> p }", "names stopping"),
    ("dfa { start p;  final p : «1» }", "no weights"),
    ("wfa { start p : «\"a\"» }", "finite number"),
    ("wfa { start p : «inf» }", "finite number"),
    ("wfa { start p : «weight» }", "weight has no value"),
    ("pfa { start p;  p -a-> «q» }", "sum to 0", "q is not final"),
    ("pfa { start «p» : 0.5;  final p }", "start probabilities sum to 0.5"),
    ("«pfa» { p -a-> p }", "no start state"),
    ("hmm { start p;  p -> p;  «p» emits a : 0.5 }", "emissions of p sum to 0.5"),
    ("hmm { start p;  p emits a;  «p» -> p : 0.5 }", "leaving p sum to 0.5"),
    ("hmm { start p;  p -> p : 0.5;  «p -> p» : 0.5 }", "transition is given twice"),
    ("hmm { start «p»;  final p }", "`silent`"),
    ("hmm { start p;  «p» -> p : 0.9;  p emits a }", "normalize(H, local: true)"),
    ("hmm { start p;  «p -a-> p» }", "p emits a"),
    ("hmmt { start p;  «p emits a» }", "on its transitions"),
]

RUNNING = [
    ("total = 1;  «totl»", "did you mean total?"),
    ("fn f(count) { «cuont» };  f(1)", "did you mean count?", "called from -e:1:25"),
    ("«lenn»([1])", "did you mean len?"),
    ("«True»", "did you mean true?"),
    ("«None»", "write nil"),
    ("«x» <- 3", "write ="),
    ("import «tools»", "\"tools.pfa\""),
    ("sort([1], «revers»: true)", "did you mean reverse?"),
    ("sort([1], «xs»: [2])", "twice"),
    ("len(1, «2»)", "takes 1 argument, not 2", "len(x)"),
    ("fn f(a, b: 1) { a };  «f(b: 2)»", "needs its argument a", "f(a, b: 1)"),
    ("«repeat(\"a\")»", "needs its argument times"),
    ("repeat(\"a\", «-1»)", "0 or more, not -1"),
    ("sample([\"a\"], «split: \"words\"»)", "\"chars\""),
    ("sample(«[1, 2]»)", "word([...])"),
    ("«sample([\"ab\"], alphabet: \"a\")»", "\"ab\" has the symbol \"b\""),
    ("x = 1 + mean(«[]»)", "no mean of no items"),
    ("x = 1 + «mean([true])»", "sum adds numbers"),
    ("close(1, «y: [2]»)", "close's y must be a number, not a list", "close(x, y, tolerance: 1e-9)"),
    ("close(1, 2, «tolerence»: 1)", "did you mean tolerance?"),
    ("«replace(\"a\", \"b\")»", "replace needs its argument new: a string"),
    ("all(«[true, 1]»)", "item 1 is a number, not true or false"),
    ("choice(«3»)", "a number has no length"),
    ("compare([\"a\", \"b\"], [sl(2)], «folds: 0»)", "1 or more"),
    ("learn([\"a\"], «alergia»)", "write alergia(...)"),
    ("learn([\"a\"], «fn(D) { alergia() }»)", "must give a model or an acceptor, not a learner"),
    ("learn([\"a\"], fn(D) { support(D) }, «seed: 1»)", "does not apply to a function"),
    ("compare([\"a\", \"b\"], [fn(D) { «1 / 0» }], folds: 2)", "division by zero"),
    ("«_refuse»(1, \"no\")", "there is no function called _refuse"),
    ("fn f(M is «modle») { }", "no type called modle", "did you mean model?"),
    ("fn f(x is «matrix») { }", "the types are boolean, number"),
    ("fn f(x is«)» { }", "fn f(k is count)"),
    ("print(x «is» nil)", "write =="),
    ("«fn f(a..., b...) { }»", "only one parameter"),
    ("fn f(M is model) { };  f(«dfa { start p }»)", "f's M must be a model, not an acceptor", "w in L"),
    ("fn f(xs... is number) { };  f(«xs»: 1)", "without a name"),
    ("fn f(k is count: -1) { };  «f()»", "0 or more, not -1"),
    ("fn f(D is sample) { };  f(«[1]»)", "a list of words holds a number"),
    ("fn f(side is \"left\" or \"right\") { };  f(«\"rigth\"»)", "did you mean \"right\"?"),
    ("{«a + 1»: 2}", "a key is a name", "m[k] = v"),
    ("{(«a»): 2}", "a key is a name"),
    ("{«[x]»: 1 for x in [1]}", "a map's key must be a string or a whole number"),
    ("T = table([{a: 1}]);  «T[0, \"b\"]» += 1", "no column \"b\""),
    ("T = table([{a: 1}]);  «T[1, \"b\"]» = 1", "no index 1"),
    ("xs = [1];  «xs»(0)", "square brackets"),
    ("if «[]» { }", "len(x) > 0"),
    ("true and «1»", "true or false"),
    ("for i in «3» { }", "range(n)"),
    ("for «k, v» in {a: 1} { }", "items(m)"),
    ("«a, b» = [1, 2, 3]", "2 names for 3 values"),
    ("«[1][1]»", "no index 1", "start at 0"),
    ("«[1][1/2]»", "whole number"),
    ("xs = [];  «xs[0]» = 1", "xs += [x]"),
    ("xs = [];  «xs.append»(1)", "xs += [x]"),
    ("m = {count: 1};  «m.cont» += 1", "did you mean \"count\"?"),
    ("{a: 1, «a»: 2}", "twice"),
    ("«table([{p: 1}])[\"p\"]»", "column(T, name)"),
    ("«\"n = \" + 1»", "str(x)"),
    ("«\"ab\" * 3»", "repeat("),
    ("«sort([1, \"a\"])»", "cannot be put in order"),
    ("«format(\"{} {}\", 1)»", "more fields"),
    ("«format(\"%d\", 1)»", "0 fields for 1 value"),
    ("«format(\"{x}\", 1)»", "{x} cannot be read"),
    ("«assert(1 > 2, message: [1])»", "assertion failed: [1]"),
    ("help(«\"lerning\"»)", "did you mean learning?"),
    ("automaton(start: [0], «arcs: [[0, \"a\"]]»)", "[from, symbol, to]"),
    ("hmm([1], «[[1, 0]]», [[1]])", "row 0 of the transitions"),
    ("«explain 1 + 1»", "no working"),
]

LESSON = """A = pfa {
  start q0
  q0 -a-> q1
  q1 -a-> q1 : 0.5

  final q1 : 0.4
}"""
LESSON_ERROR = """-e:4:3: error: the probabilities leaving q1 sum to 0.9, not 1
    4 |   q1 -a-> q1 : 0.5
      |   ^~
  hint: 0.1 is missing; q1 stops with 0.4 (line 6)
"""


def run(code):
    return subprocess.run([PROGRAM, "-e", code], capture_output=True, encoding="utf-8", check=False)


def check(marked, *wanted):
    before, place, _ = re.split("[«»]", marked)
    result = run(re.sub("[«»]", "", marked))
    lines = result.stderr.split("\n")
    start = "-e:{}:{}: error: ".format(before.count("\n") + 1, len(before.split("\n")[-1]) + 1)
    is_placed = lines[0].startswith(start) and lines[2].count("~") == len(place) - 1
    if result.returncode != 1 or result.stdout or not is_placed:
        return f"expected only an error at {start}, as wide as {place}\n{result.stdout}{result.stderr}"
    missing = [text for text in wanted if text not in "\n".join(lines[:1] + lines[3:])]
    return f"it lacks {missing}\n{result.stderr}" if missing else None


def check_exactly(code, expected):
    messages = run(code).stderr
    return None if expected in messages else f"expected\n{expected}\ngot\n{messages}"


def main():
    faults = {case[0]: check(*case) for case in SLIPS + LITERALS + RUNNING}
    faults["the whole form"] = check_exactly(LESSON, LESSON_ERROR)
    faults["wide characters"] = check_exactly("\t\"中\" + zz", "|  \"中\" + zz\n      |         ^~\n")
    faults["deep brackets"] = check_exactly("(" * 5000, "nest more than 1000 deep")
    faults["a long chain"] = check_exactly("1" + "+1" * 5000, "more than 4000 operations deep")
    faults["a long prefix"] = check_exactly("-" * 100000 + "1", "more than 4000 operations deep")
    return summarise(faults)


if __name__ == "__main__":
    sys.exit(main())

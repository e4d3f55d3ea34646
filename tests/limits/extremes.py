"""Values of every type, and the extremes of each, as code. PRELUDE makes those that have names."""

PRELUDE = r"""
M = pfa { start p;  p -a-> p : 1/4;  p -b-> q : 1/2;  q -a-> p : 1/3;  final p : 1/4, q : 2/3 }
N = pfa { start p;  p -a-> p : 1/4;  p -a,b-> q : 1/4;  q -b-> p : 1/2;  final p : 1/4, q : 1/2 }
L = dfa { start p;  p -a-> p;  p -b-> q;  q -a,b-> p;  final * }
K = nfa { start p, q;  p -a-> p;  p -a-> q;  q -> p;  p -> q;  q -b-> q;  final q }
H = hmm { start s;  s -> s : 0.6;  s -> t : 0.4;  t -> s;  s emits a : 0.9, b : 0.1;  t emits b }
D = sample(["ab", "a", "ba", "aab", "", "b", "ab"], negative: ["bb"])
T = table({a: {voice: "+", nasal: "-"}, b: {voice: "-", nasal: "-"}})
Channel = fst { start p;  p -a,b-> p : 1/2;  p -a:b,b:eps-> p : 1/4;  p -eps:a-> p : 1/8;  final p }
Relation = fst { start p;  p -a:eps-> q;  q -> p;  q -eps:b-> q;  final q }
no_dfa = dfa { }
no_wfa = wfa { }
no_final = dfa { start p;  p -a-> p }
only_empty = pfa { start p;  final p }
endless = pfa { start p;  p -a-> p : 1/2;  p -b-> q : 1/2;  q -a-> p }
trapped = pfa { start p;  p -a-> q : 1/2;  q -b-> q;  final p : 1/2 }
negative = wfa { start p : -1, q : 2;  p -a-> q : -1/2;  q -b-> p : 1/3;  final p, q : -1/4 }
cancelling = M - M
divergent = wfa { start p;  p -a,b-> p : 2;  final p }
critical = wfa { start p;  p -a-> p : 1;  final p }
tiny = wfa { start p;  p -a-> p : 10^-400;  p -b-> p : 1/2;  final p : 10^-400 }
vast = wfa { start p : 10^400;  p -a-> q : 10^400;  q -b-> q : 1/2;  final q }
vast_float = wfa { float;  start p : 1e300;  p -a-> q : 1e300;  q -b-> p : 1e-320;  final q : 1e300 }
lingering = pfa { float;  start p;  p -a-> p : 1 - 1e-15;  final p : 1e-15 }
spaced = pfa { start "a b";  "a b" -" ","ts","\"",0-> "a b" : 1/5;  final "a b" : 1/5 }
floats, float_hmm, joint = [float(N), float(H), hmmt(H)]
product, factored_dfa = [M * N, L * L]
endless_product = endless * endless
fitted = learn(D, sp(2))
bigram = learn(D, ngram(2))
gated_product = learn(D, gated(order: 2, units: 1, members: 1))
long_text = repeat("ab", 50000)
long_list = range(20000)
deep = []
for i in range(6000) { deep = [deep] }
deep_brackets = repeat("({[/", 20000)
working = explain prob(M, "ab")
save("ab\nb\n", "words.txt")
save("x = 1", "script.pfa", format: "text")
fn whole(x) { if type(x) == "model" and parameters(x) < 200 { str(x) } else { x } }
"""

SMALL_NUMBERS = ["0", "1", "2", "-1", "0.5", "float(0.5)", "float(1)", "-inf", "inf", "float(1e-320)"]
LARGE_NUMBERS = ["2^31", "2^32", "2^32 + 1", "2^63 - 1", "2^63", "-2^63", "10^400", "-10^400", "10^-400",
                 "float(1e308)"]
TEXTS = ['""', '" "', '"a"', '"a b"', '"<end>"', '"%s%n{\\n\\u{301}"', "long_text", "deep_brackets",
         "word([])", 'word(["ts", "a"])']
LISTS = ["[]", "[[]]", "[nil]", '[""]', '["a", "a"]', '["ab", 1]', "[0, 0]", "[0.5, 0.5]", "[-1, inf]",
         "[10^400, 10^-400]", "[true, false]", "[[1, 0], [0, 1]]", "[M, L]", "[{}]", "long_list", "deep"]
MAPS = ["{}", '{"": 1}', "{a: 0}", "{a: -1}", "{a: inf}", "{a: 10^400, b: 10^-400}", "{a: 2^62, b: 2^62}",
        "{a: float(1e308), b: float(1e308)}", "{a: 0.5, b: 0.25}", "{a: nil}", "{a: []}", "{a: {}}"]
SAMPLES = ["D", "sample([])", 'sample([""])', 'sample([], alphabet: "ab")', 'sample([], negative: ["a"])',
           'sample(["a"], negative: ["a"])', 'sample(["ts z"])']
TABLES = ["T", "table([])", "table([{}])", "T[0:0]", "table([{a: inf, b: 10^400}, {a: -1}])"]
MACHINES = ["M", "N", "L", "K", "H", "no_dfa", "no_wfa", "no_final", "only_empty", "endless", "trapped",
            "negative", "cancelling", "divergent", "critical", "tiny", "vast", "vast_float", "lingering",
            "spaced", "floats", "float_hmm", "joint", "product", "factored_dfa", "endless_product", "fitted",
            "bigram", "gated_product", "Channel", "Relation"]
OTHERS = ["nil", "true", "false", "len", "fn() { 1 }", "fn(x) { x }", "fn(x) { nil }", "sl(2)",
          "sl(2) * sp(2)", "alergia()", "working"]
VALUES = SMALL_NUMBERS + LARGE_NUMBERS + TEXTS + LISTS + MAPS + SAMPLES + TABLES + MACHINES + OTHERS

# One or two of each type, for what is tried in every pair.
TYPICAL = ["nil", "true", "0", "-1", "0.5", "float(0.5)", "inf", "2^63 - 1", "-2^63", "10^400", '""', '"a"',
           "word([])", 'word(["ts", "a"])', "[]", '["a", 1]', "{}", "{a: 1}", "sample([])", "D", "table([])",
           "T", "len", "sl(2)", "alergia()", "working", "M", "L", "H"]

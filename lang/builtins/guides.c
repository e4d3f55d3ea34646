#include "lang/builtins/guides.h"

// Lines stay within a terminal of 80 columns.
const Guide guides[] = {
    {"start", "a first automaton, and what to ask of it",
     "Type a probabilistic automaton. In each state, the arcs and the stopping\n"
     "weight sum to 1.\n\n"
     "  A = pfa {\n"
     "    start q0\n"
     "    q0 -a-> q1 : 0.5;  q0 -b-> q2 : 0.5\n"
     "    q1 -a-> q1 : 0.6;  q2 -b-> q2 : 0.8\n"
     "    final q1 : 0.4, q2 : 0.2\n"
     "  }\n\n"
     "Then ask about it.\n\n"
     "  prob(A, \"aaa\")               # the chance of a word, exactly\n"
     "  explain prob(A, \"aaa\")       # the steps behind that number\n"
     "  mass(A & regex(\"(aa)*\"))     # the chance of a whole language\n"
     "  D = generate(A, 1000)        # a sample\n"
     "  M = learn(D, sl(2))          # a model learned from it\n"
     "  l2(A, M)                     # how far that is from the truth\n"},
    {"prompt", "editing, history, Tab and Ctrl-C",
     "An unfinished statement goes on in the next line, and is one entry of the\n"
     "history. A value is shown unless it is nil.\n\n"
     "  Tab       completes names, arguments, map keys, and file names in strings\n"
     "  ans       the last value that was shown\n"
     "  ?name     help on a function or topic\n"
     "  Ctrl-C    drops the line or stops the computation; every variable survives\n"
     "  Ctrl-D    leaves, as do quit and exit\n"},
    {"literals", "how to write a dfa, nfa, pfa, wfa, hmm or hmmt",
     "  L = dfa { start e;  e -a-> o;  o -a-> e;  final e }\n"
     "  N = nfa { start 0;  0 -a,b-> 0;  0 -a-> 1;  1 -> 2;  final 2 }\n"
     "  P = pfa { start s;  s -a,\"t s\"-> s : 1/4;  final s : 1/2 }\n"
     "  H = hmm { start p;  p -> p;  p emits a : 0.4, b : 0.6 }\n"
     "  T = hmmt { start p;  p -> p : 1 emits a : 0.4, b : 0.6 }\n\n"
     "In an nfa, 1 -> 2 is an empty move. Other lines are `final *`, `states p, q`,\n"
     "`alphabet a, b` and `float`. States and symbols are names, whole numbers or\n"
     "strings; a weight is any expression, and 1 if left out. The keyword is checked:\n"
     "a pfa's rows must sum to 1, while a wfa takes any weights.\n"},
    {"operators", "combining automata",
     "  A & B     intersection; for models, the weights of a word multiply\n"
     "  A * B     the co-emission product, rescaled at each step and kept as factors\n"
     "  L | K     union of acceptors\n"
     "  A + B     sum of models; 0.3*A + 0.7*B is a mixture\n"
     "  A - B     difference\n"
     "  ~L        complement, within L's alphabet\n"
     "  A == B    the same language or distribution\n"
     "  L <= K    inclusion\n"
     "  w in A    whether a word is accepted\n"},
    {"workings", "seeing the steps, and pictures",
     "Put explain before a question to see the steps of its answer.\n\n"
     "  A = pfa { start p;  p -a-> p : 1/2;  p -a-> q : 1/2;  final q }\n"
     "  explain prob(A, \"aa\")                # also forward, backward and viterbi\n"
     "  explain prob(A, \"\")                  # why a word gets 0\n"
     "  explain mass(A)                      # also inner and l2\n"
     "  explain determinize(support(A))      # also minimize, in, & and *\n"
     "  print(latex(explain prob(A, \"a\")))   # the same for a handout\n\n"
     "It also follows the conversions pfa, hmm and hmmt, and learn with a class,\n"
     "baum_welch or alergia.\n\n"
     "draw(A) shows an automaton, draw(A, word: \"aa\") a word's best path in it, and\n"
     "plot(lengths(A, 10)) a chart. With path: \"name.svg\" either goes to a file.\n"},
    {"data", "getting from a file of words to a model",
     "load(\"words.txt\") reads a word a line, and CSV too. A list serves as well.\n\n"
     "  D = sample([\"ab\", \"abb\", \"aab\", \"b\", \"ab\", \"abbb\", \"bb\", \"aabb\", \"ab\", \"b\"])\n"
     "  Train, Test = holdout(D)       # keep some words back\n"
     "  M = learn(Train, ngram(2))     # learn(Train) alone picks the method itself\n"
     "  perplexity(M, Test)            # lower is better\n"
     "  top(M, 3)                      # its likeliest words\n"
     "  compare(D, {bigram: ngram(2), merged: alergia()})\n\n"
     "save(M, \"model.json\") keeps a model, and load brings it back.\n"
     "help(\"learning\") lists the learners.\n"},
    {"numbers", "exact numbers and floats",
     "A number is exact or a float. All that you type is exact: 0.4 is 2/5, and\n"
     "0.1 + 0.2 == 0.3. A float comes from log, sqrt, exp, float(x) and the iterative\n"
     "learners, and makes a float of what it touches.\n\n"
     "  2/6                 # 1/3\n"
     "  fraction(0.125)     # \"1/8\"\n"
     "  float(1/3)          # 0.333333333333\n"
     "  7 // 2;  7 % 2;  2^100\n\n"
     "A model is exact or float as a whole; float(M) is faster on long words. There\n"
     "is no NaN: 0/0 is an error, and log(0) is -inf.\n"},
    {"syntax", "variables, lists, maps, loops and functions",
     "  x = 1/3;  x += 1;  a, b = b, a       # a newline or ; ends a statement\n"
     "  xs = [1, 2, 3];  xs += [4]           # xs[0], xs[-1], xs[1:3]\n"
     "  ys = [x^2 for x in xs if x > 1]\n"
     "  m = {a: 1, \"t s\": 2}                 # m.a, m[\"t s\"], \"a\" in m\n"
     "  if x > 0 { print(x) } else { 0 }     # if is an expression; and, or, not\n"
     "  for k, v in items(m) { print(k) }    # also while, break, continue\n"
     "  fn power(x, n: 2) { x^n }            # power(3), power(3, n: 4)\n"
     "  sort(xs, by: fn(x) { -x })           # a function without a name\n"
     "  # import \"tools.pfa\" runs another file\n\n"
     "Values never change: after ys = xs, setting ys[0] leaves xs as it was.\n"
     "Assignment in a function is local.\n"},
    {"lessons", "the tutorial, exercises, notebooks and grading",
     "These are in the source of pfa, and in share/doc/pfa of the place where it is\n"
     "installed, such as /usr/local.\n\n"
     "  docs/tutorial.md     a first hour at the prompt\n"
     "  examples/lessons/    eight lessons whose exercises check themselves, from\n"
     "                       acceptors to learning. Copy the folder, read one, and\n"
     "                       run pfa FILE.\n"
     "  docs/notebooks.md    Jupyter, handouts, and grading with run\n"},
    {0},
};

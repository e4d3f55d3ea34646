#!/usr/bin/env python3
"""bench.py [JOB...]: runs each job in pfa and in its peer, checks that they agree, and prints the ratios.

Each side's best of several runs counts. $PEER_PYTHON is a Python with hmmlearn, scipy and scikit-learn.
A peer that is missing is reported as skipped.
"""
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Callable, Iterator

import problems

HERE = Path(__file__).resolve().parent
PROGRAM = os.path.abspath(os.environ.get("PFA", HERE.parents[1] / "build" / "pfa"))
PEER_PYTHON = os.environ.get("PEER_PYTHON", "")

# Runs go on until there are this many, or they have taken this long.
MAX_RUNS = 7
SECONDS_FOR_RUNS = 6

# In seconds, for OpenFst, which iterates to a tolerance.
PATIENCE = 90


@dataclass
class Result:
    seconds: float
    answer: float | None  # None if the peer was stopped.
    megabytes: float


Side = Callable[[], Result]


@dataclass
class Row:
    job: str
    ours: Side
    peer_name: str = ""
    peer: Side | None = None
    tolerance: float = 1e-9


def run(command: list[str], threads: int = 1) -> tuple[float, str, float]:
    """Seconds, output and peak megabytes. GNU time measures the last, which here would count our own."""
    environment = dict(os.environ, OMP_NUM_THREADS=str(threads), OPENBLAS_NUM_THREADS=str(threads))
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f %M", *command], capture_output=True, text=True,
                          env=environment)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return seconds, done.stdout, int(done.stderr.split()[-1]) / 1024


def self_timed(command: list[str], threads: int = 1) -> Side:
    """For a command that prints its own seconds and its answer."""
    def side() -> Result:
        _, output, megabytes = run(command, threads)
        seconds, answer = map(float, output.split())
        return Result(seconds, answer, megabytes)
    return side


def whole_process(command: list[str], answer_pattern: str = r"(\S+)\s*$") -> Side | None:
    def side() -> Result:
        seconds, output, megabytes = run(command)
        return Result(seconds, float(re.findall(answer_pattern, output)[-1]), megabytes)
    return side if shutil.which(command[0]) else None


def pfa(setup: str, work: str, answer: str = "result", threads: int = 1, program: str = PROGRAM) -> Side:
    code = f"{setup}\nbegun = clock()\nresult = {work}\nprint(clock() - begun, {answer})"
    return self_timed([program, "--quiet", "--threads", str(threads), "-e", code], threads)


def pfa_process(code: str) -> Side:
    return whole_process([PROGRAM, "--quiet", "-e", code]) or sys.exit(f"{PROGRAM} is not built")


def python_peer(*arguments: str, threads: int = 1) -> Side | None:
    command = [PEER_PYTHON, str(HERE / "peers.py"), *arguments]
    return self_timed(command, threads) if shutil.which(PEER_PYTHON) else None


def hmm_problems() -> Iterator[tuple[str, str, str, str]]:
    for states in (16, 64):
        for count, length, title in ((20000, 25, "20,000 words"), (1, 10**6, "one word of a million")):
            model, words = problems.dense_hmm(states), problems.random_words(count, length)
            yield f"{states} states, {title}", f'H = load("{model}"); D = load("{words}")', model, words


def forward() -> Iterator[Row]:
    for title, setup, model, words in hmm_problems():
        peer = python_peer("forward", model, words)
        yield Row(f"forward, {title}", pfa(setup, "loglik(H, D)"), "hmmlearn", peer)
        if "words" in title:
            yield Row("the same on two threads", pfa(setup, "loglik(H, D)", threads=2), "hmmlearn", peer)


def baum_welch() -> Iterator[Row]:
    for title, setup, model, words in hmm_problems():
        ours = pfa(setup, "learn(D, baum_welch(init: H, iterations: 1))", 'transitions(result)[0, "0"]')
        peer = python_peer("baum_welch", model, words)
        yield Row(f"a Baum-Welch step, {title}", ours, "hmmlearn", peer)


def openfst_inner(left: str, right: str) -> Side | None:
    compile_ = "fstcompile --acceptor --arc_type=log64"
    pipeline = (f"{compile_} {left}.att | fstarcsort > a.fst; {compile_} {right}.att | "
                f"fstintersect a.fst - | timeout {PATIENCE} fstshortestdistance --reverse --delta=1e-12 | "
                "sed -n 1p")

    def side() -> Result:
        seconds, output, megabytes = run(["sh", "-c", pipeline])
        return Result(seconds, math.exp(-float(output.split()[-1])) if output else None, megabytes)
    return side if shutil.which("fstcompile") else None


def inner() -> Iterator[Row]:
    for states, skewed in ((300, False), (300, True), (2000, False)):
        left, right = (problems.cyclic_pfa(seed, states, skewed) for seed in (1, 2))
        title = f"`inner`, {states:,} states" + (", slow to stop" if skewed else "")
        ours = pfa(f'A = load("{left}.json"); B = load("{right}.json")', "inner(A, B)")
        yield Row(title, ours, "scipy", python_peer("inner", f"{left}.json", f"{right}.json"))
        if states == 300:
            yield Row("the same", ours, "OpenFst", openfst_inner(left, right), tolerance=1e-6)


def fit() -> Iterator[Row]:
    words = problems.lower_case_words()
    ours = pfa(f'D = load("{words}")', "learn(D, sl(2) * sp(2))", "log(perplexity(result, D))", threads=2)
    yield Row("`sl(2) * sp(2)` on English", ours, "scikit-learn", python_peer("fit", words, threads=2), 2e-3)


def acceptors() -> Iterator[Row]:
    words = problems.WORD_LIST
    for title, ours, theirs in (
            ("minimal DFA of `[ab]*a[ab]{18}`", 'regex("[ab]*a[ab]{18}")', "regex [a|b]* a [a|b]^18;"),
            ("minimal DFA of the word list", f'support(load("{words}"))', f"read text {words}")):
        counted = whole_process([PROGRAM, "-e", f"minimize({ours})"], r"(\d+) states")
        assert counted
        yield Row(title, counted, "foma", whole_process(["foma", "-e", theirs, "-s"], r"(\d+) states"))


def composition() -> Iterator[Row]:
    """Both read the same two files, and trim and count the result."""
    if not shutil.which("fstcompile"):
        return
    names = [problems.random_transducer(seed, states) for seed, states in ((1, 2000), (2, 200))]
    for name in names:
        run(["sh", "-c", f"fstcompile --arc_type=log {name} | fstarcsort > {name}.fst"])
    loads = ";  ".join(f'{variable} = load("{name}", side: "both")' for variable, name in zip("TU", names))

    def theirs() -> Result:
        seconds, _, megabytes = run(["fstcompose", *(f"{name}.fst" for name in names), "both.fst"])
        return Result(seconds, float(re.findall(r"# of states +(\d+)", run(["fstinfo", "both.fst"])[1])[0]),
                      megabytes)
    yield Row("`compose`, 2,000 states with 200", pfa(loads, "compose(T, U)", "len(states(result))"),
              "OpenFst", theirs)


def rules() -> Iterator[Row]:
    words = problems.lower_case_words()
    cascade = problems.CASCADE
    ours = ", ".join(f'rewrite("{source}", "{target}", left: "{left}", right: "{right}", alphabet: L)'
                     for source, target, left, right in cascade)
    script = f'L = minimize(support(load("{words}")))\nfor R in [{ours}] {{ L = minimize(apply(R, L)) }}\nL'
    theirs = " .o. ".join(problems.in_foma(*rule) for rule in cascade)
    commands = ["foma", "-e", f"read text {words}", "-e", "define L", "-e", f"regex [L .o. {theirs}].l;",
                "-s"]
    counted = whole_process([PROGRAM, "--quiet", "-e", script], r"(\d+) states")
    assert counted
    yield Row("20 rewrite rules on the word list", counted, "foma", whole_process(commands, r"(\d+) states"))
    setup = (f'M = minimize(float(learn(load("{words}"), prefix_tree())))\n'
             "T = edits(M, substitute: 0.02, insert: 0.01, delete: 0.01)")
    yield Row("correcting a word of 7 letters against it",
              pfa(setup, 'top(decode(M, T, "speling"), 1)', "result.spelling"))


def language_models() -> Iterator[Row]:
    """IRSTLM's Kneser-Ney refuses this text, so it has the simpler Witten-Bell. Learning is checked by the
    count of 5-grams, and scoring on our file."""
    text = problems.sentences(3 * 10**6)
    tools = Path("/usr/lib/irstlm/bin")
    lines = [f"<s> {line} </s>\n" for line in Path(text).read_text().splitlines()]
    Path("marked.txt").write_text("".join(lines))
    Path("test.txt").write_text("".join(lines[:5000]))

    def learned(command: list[str], arpa: str) -> Side | None:
        def side() -> Result:
            seconds, _, megabytes = run(command)
            with open(arpa, encoding="utf-8") as file:
                return Result(seconds, float(re.findall(r"ngram +5= *(\d+)", file.read(300))[0]), megabytes)
        return side if shutil.which(command[0]) else None
    ours = learned([PROGRAM, "--quiet", "-e", f'save(learn(load("{text}"), ngram(5)), "ours.arpa")'],
                   "ours.arpa")
    assert ours
    theirs = learned([str(tools / "tlm"), "-tr=marked.txt", "-n=5", "-lm=wb", "-ps=no", "-o=theirs.arpa"],
                     "theirs.arpa")
    yield Row("learning and saving a 5-gram model of 3 million words", ours, "IRSTLM", theirs, tolerance=0.1)
    scored = whole_process([str(tools / "compile-lm"), "ours.arpa", "--eval=test.txt"], r"PP=(\S+)")
    yield Row("loading it, and scoring 100,000 words",
              pfa_process('perplexity(load("ours.arpa"), load("test.txt"))'),
              "IRSTLM", scored, tolerance=1e-3)
    yield Row("generating 1,000 sentences from it",
              pfa('M = load("ours.arpa")', "generate(M, 1000)", "len(result)"))


def research() -> Iterator[Row]:
    setup = f'H = load("{problems.dense_hmm(16)}"); w = load("{problems.random_words(1, 10**6)}")[0]'
    yield Row("`surprisal`, 16 states, one word of a million", pfa(setup, "surprisal(H, w)", "-sum(result)"),
              "`logprob`", pfa(setup, "logprob(H, w)"))
    yield Row("`lstar`, 500 states, with a teacher",
              pfa('L = random_dfa(500, "ab", minimal: true)',
                  'lstar(fn(w) { w in L }, "ab", equivalence: fn(H) { counterexample(H, L) })',
                  "len(states(result))"))
    package = HERE.parents[1] / "lang" / "front" / "python"
    start = f"import sys, time; sys.path.insert(0, '{package}'); import pfa; pfa.abs(1)\n"
    for title, before, work in (("1,000 calls", "", "sum(pfa.abs(i) for i in range(1000))"),
                                ("a million floats in", "xs = [i / 7 for i in range(10**6)]", "pfa.len(xs)"),
                                ("a million floats out",
                                 "pfa.evaluate('xs = [random() for _ in range(10^6)]')",
                                 "len(pfa.evaluate('xs'))")):
        code = (f"{start}{before}\nbegun = time.perf_counter(); result = {work}\n"
                "print(time.perf_counter() - begun, result)")
        yield Row(f"from Python, {title}", self_timed([sys.executable, "-B", "-c", code]))


def browser() -> Iterator[Row]:
    """The page's WebAssembly under Node.js, once `./quickstart web` has built it."""
    page = Path(os.environ.get("PFA_PAGE", Path(PROGRAM).parent / "web")) / "command.cjs"
    hmm = f'H = load("{problems.dense_hmm(16)}"); D = load("{problems.random_words(20000, 25)}")'
    for title, setup, work, answer in (
            ("forward, 16 states", hmm, "loglik(H, D)", "result"),
            ("a Baum-Welch step, 16 states", hmm, "learn(D, baum_welch(init: H, iterations: 1))",
             "report(result).loglik"),
            ("an exact `mass`, 150 states", 'M = random_pfa(150, "ab", exact: true) & regex("(aa|b)*")',
             "mass(M)", "float(result)")):
        # The first run is made by code that the browser has not yet optimised.
        setup = f"{setup}\nfirst = {work}\n{setup}"
        if page.exists():
            yield Row(f"in WebAssembly, {title}", pfa(setup, work, answer, program=str(page)), "native",
                      pfa(setup, work, answer))


def alergia() -> Iterator[Row]:
    target = "random_pfa(40, 12, deterministic: true, density: 0.5)"
    run([PROGRAM, "-e", f'save(generate({target}, 20000), "merge.train")'])
    ours = pfa_process('len(states(learn(load("merge.train"), alergia())))')
    yield Row("`alergia` on 20,000 words, with loading", ours)


def corners() -> Iterator[Row]:
    models = 'Ms = [random_pfa(3, "ab", exact: true, seed: i) for i in range(100)]'
    matrix = "sum([l2(A, B) for A in Ms for B in Ms])"
    yield Row("`l2` between each two of 100 exact 3-state models", pfa(models, matrix), "in floats",
              pfa(models + ";  Ms = [float(M) for M in Ms]", matrix))
    # After the recipe of Abbadingo's largest problems: 115,000 words of at most 21 symbols.
    problem = ('L = random_dfa(506, "01", minimal: true)\n'
               'Any = [join([choice("01") for _ in range(max(0, 21 + exact(floor(log2(random()))) + 1))])'
               " for _ in range(115000)]\n"
               "D = sample([w for w in Any if w in L], negative: [w for w in Any if w not in L])")
    yield Row("`edsm`, 506 states from 115,000 words",
              pfa(problem, "learn(D, edsm())", "len(states(result))"))


def interpreter() -> Iterator[Row]:
    ours = pfa("fn mix(a, b) { (a * 31 + b) % 1009 }\nfn work() {\n xs = []; last = 0\n"
               " for i in range(2000000) { last = mix(last, i); xs += [last] }\n sum(xs)\n}", "work()")
    theirs = ("import time\ndef mix(a, b): return (a * 31 + b) % 1009\ndef work():\n xs = []; last = 0\n"
              " for i in range(2000000): last = mix(last, i); xs.append(last)\n return sum(xs)\n"
              "begun = time.perf_counter(); result = work(); print(time.perf_counter() - begun, result)")
    python = "/usr/bin/python3" if shutil.which("/usr/bin/python3") else sys.executable
    yield Row("a loop of arithmetic, calls and appends", ours, "CPython", self_timed([python, "-c", theirs]))


def started_often(command: list[str]) -> Side | None:
    """So short a run is timed without GNU time around it."""
    def seconds() -> float:
        start = time.perf_counter()
        os.waitpid(os.posix_spawnp(command[0], command, os.environ, file_actions=[quiet]), 0)
        return time.perf_counter() - start

    def side() -> Result:
        _, output, megabytes = run(command)
        return Result(min(seconds() for _ in range(20)), float(output), megabytes)
    quiet = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
    return side if shutil.which(command[0]) else None


def start_up() -> Iterator[Row]:
    peer = started_often(["foma", "-e", "echo 1", "-s"])
    portable = os.environ.get("PFA_PORTABLE", str(Path(PROGRAM).parent / "portable" / "pfa"))
    for title, program in (("start-up, `pfa -e 1`", PROGRAM), ("the same after `make portable`", portable)):
        if ours := started_often([program, "-e", "1"]):
            yield Row(title, ours, "foma", peer)


@cache
def best(side: Side) -> Result:
    start = time.perf_counter()
    results = [side()]
    while len(results) < MAX_RUNS and time.perf_counter() - start < SECONDS_FOR_RUNS:
        results.append(side())
    return min(results, key=lambda result: result.seconds)


def shown(result: Result) -> str:
    seconds = f"{result.seconds:.3g} s" if result.seconds >= 1 else f"{1000 * result.seconds:.3g} ms"
    return f"{seconds}, {result.megabytes:.0f} MB"


def report(row: Row) -> bool:
    ours = best(row.ours)
    if row.peer is None:
        print(f"| {row.job} | {shown(ours)} | {row.peer_name + ': skipped' if row.peer_name else ''} | |")
        return True
    theirs = best(row.peer)
    if ours.answer is None or theirs.answer is None:
        agree = theirs.seconds > PATIENCE
        verdict = "stopped with no answer" if agree else "the peer failed"
    else:
        agree = math.isclose(ours.answer, theirs.answer, rel_tol=row.tolerance)
        ratio = theirs.seconds / ours.seconds
        verdict = f"{ratio:.3g}×" if agree else f"{ours.answer} is not {theirs.answer}"
    print(f"| {row.job} | {shown(ours)} | {row.peer_name}: {shown(theirs)} | {verdict} |", flush=True)
    return agree


def main() -> int:
    in_order = (forward, baum_welch, inner, fit, acceptors, composition, rules, language_models, research,
                browser, alergia, corners, interpreter, start_up)
    jobs = {job.__name__: job for job in in_order}
    if not set(sys.argv[1:]) <= set(jobs):
        sys.exit(f"the jobs are {', '.join(jobs)}")
    print("| Job | pfa | Peer | Speed-up |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        agreements = [report(row) for name in sys.argv[1:] or jobs for row in jobs[name]()]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/python3
"""The Python package, against the real program."""
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy
import pandas
from checks import PROGRAM, run_tests

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "lang" / "front" / "python"
os.environ["PFA"] = PROGRAM
sys.path.insert(0, str(PACKAGE))
import pfa  # noqa: E402

A = pfa.evaluate("pfa { start s;  s -a-> s : 1/3;  final s : 2/3 }")


def raised(function, *arguments, **named):
    try:
        function(*arguments, **named)
    except BaseException as error:
        return error
    raise AssertionError("nothing was raised")


def test_python_is_an_oracle(_):
    assert pfa.lstar(lambda word: len(word) % 2 == 0, "ab") == pfa.regex("([ab][ab])*")
    assert pfa.kind(pfa.lstar(lambda word: [i % 2 for i in range(len(word))], "a")) == "fst"


def test_the_manual(_):
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    subprocess.run([sys.executable, "-c", re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]], check=True,
                   env=os.environ | {"PYTHONPATH": str(PACKAGE)}, capture_output=True)
    requests, replies = (re.findall(f"^{arrow} (.*)", page, re.MULTILINE) for arrow in "→←")
    served = subprocess.run([PROGRAM, "--json"], input="\n".join(requests), capture_output=True, text=True,
                            check=True)
    assert served.stdout.splitlines() == replies


def test_values_cross_whole(_):
    values = [None, True, 0, -2**53, 7**9000, Fraction(-1, 3**9000), 0.1, 2.0, 5e-324, -float("inf"), "",
              'e\u0301 "); exit(1) #\n', [], {"exact": [1, {"map": 2}]}, pfa.Word(["t s", "a"], '"t s" a'),
              pfa.Table([[1, "x"]], ["a", "b"], ["r"]), pfa.Table([], ["a"])]
    back = pfa.evaluate("x", x=values)
    assert back == values and list(map(type, back)) == list(map(type, values))
    assert [len(back[-3]), back[-3][0], list(pfa.top(A, 2))[1].symbols] == [2, "t s", ("a",)]


def test_numpy_and_pandas(_):
    assert pfa.sum(numpy.arange(4)) == 6 and pfa.sum(numpy.float32([0.5, 1])) == 1.5
    assert pfa.abs(numpy.int64(-2)) == 2
    table = pfa.forward(A, "a")
    assert table.to_numpy().tolist() == [[1], [1 / 3]] and table.to_pandas()["s"][1] == 1 / 3
    frame = pandas.DataFrame({"x": [1, 2], "y": [0.5, None]}, index=["p", "q"])
    assert pfa.evaluate("[T['q', 'x'], T['q', 'y']]", T=frame) == [2, None]


def test_handles_have_the_operators(_):
    L = pfa.regex("(aa)*")
    assert pfa.mass(A & L) == Fraction(3, 4) and pfa.mass(sum([A, 2 * A]) / 3 - A) == 0
    assert "aa" in L and "a" in ~L and L <= pfa.regex("a*") and L != A
    assert L == (L | L) and "<svg" in L._repr_svg_()
    D = pfa.sample(["ab", "b", "c"])
    assert [len(D), D[-1], list(D[:2]), repr(L)] == [3, "c", ["ab", "b"], pfa.str([L])[1:-1]]


def test_a_handle_is_freed_with_its_object(_):
    assert max(pfa.regex("a").number for _ in range(500)) < 100


def test_help_and_names(_):
    assert "probability of a word" in pfa.prob.__doc__ and "viterbi" in dir(pfa) and not hasattr(pfa, "porb")


def test_errors_and_warnings(_):
    error = raised(pfa.prob, A, "a", lenght=1)
    assert isinstance(error, pfa.Error) and error.hint == "did you mean length?"
    for bad in [float("nan"), [1.0, float("nan")], b"a", object(), "\0", "\ud800"]:
        assert isinstance(raised(pfa.len, bad), pfa.Error), bad
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert pfa.prob(A, "z") == 0
    assert [(each.category, each.filename) for each in caught] == [(pfa.PfaWarning, __file__)]


def test_calls_back_and_forth(_):
    def depth(n):
        return 0 if n == 0 else 1 + pfa.evaluate("f(n - 1)", f=depth, n=n)

    assert depth(20) == 20 and pfa.sort(["aa", "", "a"], by=lambda w: pfa.prob(A, w)) == ["aa", "a", ""]
    assert isinstance(raised(pfa.sort, [1, 2], by=lambda x: 1 / 0), ZeroDivisionError)
    assert isinstance(raised(pfa.sort, [1, 2], by=lambda x: pfa.error("no")), pfa.Error)
    assert isinstance(raised(pfa.sort, [1, 2], by=lambda x: "\0"), pfa.Error) and pfa.mass(A) == 1


def test_ctrl_c_loses_nothing(_):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
    for code, function in [("f();  while true {}", lambda: signal.setitimer(signal.ITIMER_REAL, 0.05)),
                           ("while true { f() }", lambda: os.kill(os.getpid(), signal.SIGINT))]:
        assert isinstance(raised(pfa.evaluate, code, f=function), KeyboardInterrupt) and pfa.mass(A) == 1


def size_of_regex(text):
    return len(pfa.states(pfa.minimize(pfa.regex(text))))


def test_threads_and_forks(_):
    texts = ["a" * n for n in range(1, 40)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(size_of_regex, texts)) == list(range(2, 41))
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map(size_of_regex, texts) == list(range(2, 41))
    assert pfa.mass(A) == 1


def test_pip_installs_it_from_a_repository(folder):
    subprocess.run(f"mkdir -p repository/lang/front && cp -r '{PACKAGE}' repository/lang/front && "
                   "cd repository && git init -q && git add . && "
                   "git -c user.name=test -c user.email=test@example.org commit -qm all",
                   shell=True, cwd=folder, check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation",
                    "--target", "site",
                    f"git+file://{folder}/repository#subdirectory=lang/front/python"], cwd=folder, check=True,
                   capture_output=True)
    code = "import pfa, pygments.lexers as l; print(pfa.len('ab'), l.get_lexer_by_name('pfa').name)"
    run = subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(folder / "site")},
                         capture_output=True, text=True, check=True)
    assert run.stdout == "2 pfa\n"


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

"""Runs a script and compares what it does with its comments.

    #=> TEXT                the next line of standard output is exactly TEXT
    #~> NUMBER [TOLERANCE]  the next line is a number within that relative tolerance (1e-9 if none is given)
    #!> TEXT                standard error has TEXT, after the text of the last such comment
    #exit N                 the exit status is N, not 0

A script with no `#!>` must not warn. It runs in an empty folder of its own; `here` finds the files beside it.
"""
import math
import os
import re
import subprocess
import tempfile
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PFA", ROOT / "build" / "pfa"))
EXPECTATION = re.compile(r"#([=~!])>(?: (.*?))?\s*$")
EXIT_STATUS = re.compile(r"#exit (\d+)")
SECONDS_ALLOWED = 600


def matches(kind: str, expected: str, printed: str) -> bool:
    if kind == "=":
        return printed == expected
    value, *tolerance = map(float, expected.split())
    try:
        number = float(Fraction(printed) if "/" in printed else printed)
    except ValueError:
        return False
    return math.isclose(number, value, rel_tol=tolerance[0] if tolerance else 1e-9)


def output_fault(expectations: list[tuple[int, str, str]], output: str) -> str | None:
    for expectation, printed in zip_longest(expectations, output.split("\n")[:-1]):
        if expectation is None:
            return f"an extra line: {printed}"
        line, kind, expected = expectation
        if printed is None or not matches(kind, expected, printed):
            return f"line {line}: expected {expected}, got {'nothing' if printed is None else printed}"
    return None


def messages_fault(expectations: list[tuple[int, str, str]], messages: str) -> str | None:
    if not expectations and "warning: " in messages:
        return "an unexpected warning"
    # An error quotes its line of the script, and with it the very comment that is looked for.
    rest = re.sub(r"#!>.*", "", messages)
    for line, _, expected in expectations:
        _, found, rest = rest.partition(expected)
        if not found:
            return f"line {line}: standard error lacks {expected}"
    return None


def first_fault(script: Path, may_print_freely: bool = False) -> str | None:
    """What is wrong, or None. With `may_print_freely`, a script that expects nothing need only succeed."""
    text = script.read_text(encoding="utf-8", errors="replace")
    found = [(number, match[1], match[2] or "") for number, line in enumerate(text.split("\n"), 1)
             if (match := EXPECTATION.search(line))]
    status = int(stated[1]) if (stated := EXIT_STATUS.search(text)) else 0
    with tempfile.TemporaryDirectory() as folder:
        try:
            run = subprocess.run([PROGRAM, script.resolve()], cwd=folder, stdin=subprocess.DEVNULL,
                                 capture_output=True, encoding="utf-8", errors="replace", check=False,
                                 timeout=SECONDS_ALLOWED)
        except subprocess.TimeoutExpired:
            return f"still running after {SECONDS_ALLOWED} s"
    fault = None
    if found or not may_print_freely:
        fault = (output_fault([each for each in found if each[1] != "!"], run.stdout)
                 or messages_fault([each for each in found if each[1] == "!"], run.stderr))
    if not fault and run.returncode != status:
        fault = f"exit status {run.returncode}, not {status}"
    if not fault and ("Sanitizer" in run.stderr or "runtime error:" in run.stderr):
        fault = "a sanitizer's report"
    return fault and f"{fault}\n{run.stderr[-2000:]}".rstrip()


def summarise(faults: dict[str, str | None]) -> int:
    """Prints the faults and the counts, and gives the exit status."""
    failed = {name: fault for name, fault in faults.items() if fault}
    for name, fault in failed.items():
        print(f"FAIL {name}: {fault}")
    print(f"{len(faults) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not faults else 0

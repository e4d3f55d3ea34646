#!/usr/bin/env python3
"""The transcripts of the README and the tutorial, typed on a terminal, give just what they show."""
import re
import sys
from pathlib import Path

from checks import run_tests
from terminal import Terminal

TOP = Path(__file__).resolve().parents[2]
TRANSCRIPT = re.compile(r"^```text\n(pfa> .*?)^```$", re.DOTALL | re.MULTILINE)


def replay(terminal, transcript):
    typed = [line for line in transcript.splitlines() if line.startswith(("pfa> ", "...> "))]
    lines = []
    for line, following in zip(typed, typed[1:] + ["pfa> "]):
        lines += [line, *terminal.enter(line[5:], prompt=following[:5]).splitlines()]
    return "".join(line.rstrip() + "\n" for line in lines)


def check_transcripts(page, folder):
    transcripts = TRANSCRIPT.findall(page.read_text(encoding="utf-8"))
    assert transcripts
    # Progress lines depend on the speed of the machine.
    with Terminal(folder, "--quiet") as terminal:
        for transcript in transcripts:
            shown = replay(terminal, transcript)
            assert shown == transcript, shown


def test_the_readme(folder):
    check_transcripts(TOP / "README.md", folder)


def test_the_tutorial(folder):
    check_transcripts(TOP / "docs" / "tutorial.md", folder)


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

#!/usr/bin/env python3
"""The file that keeps the REPL's history."""
import os
import sys

from checks import run_tests
from terminal import UP, Terminal


def test_two_at_once_keep_both_histories_and_safe_mode_writes_none(folder):
    with Terminal(folder) as first, Terminal(folder) as second, Terminal(folder, "--safe") as safe:
        for terminal, line in ((first, "1"), (second, "2"), (safe, "0"), (first, "3")):
            terminal.enter(line)
    assert (folder / ".pfa_history").read_text() == "1\n2\n3\n"


def test_two_that_type_at_the_same_time_lose_nothing(folder):
    with Terminal(folder) as first, Terminal(folder) as second:
        for i in range(200):
            first.send(f"a = {i}\r")
            second.send(f"b = {i}\r")
            for terminal in first, second:
                terminal.expect("\npfa> ")
    lines = (folder / ".pfa_history").read_text().splitlines()
    assert sorted(lines) == sorted(f"{name} = {i}" for name in "ab" for i in range(200))


def test_a_long_history_is_cut_to_its_latest_entries_under_one_that_is_running(folder):
    with Terminal(folder) as earlier:
        (folder / ".pfa_history").write_text("".join(f"{i}\n" for i in range(10001)))
        with Terminal(folder) as terminal:
            assert terminal.enter(UP) == "10000"
        earlier.enter("10001")
    assert (folder / ".pfa_history").read_text().split() == [str(i) for i in range(5001, 10002)]


def test_an_entry_that_finds_no_room_leaves_no_half(folder):
    with Terminal(folder, wrapper=["prlimit", "--fsize=8"]) as terminal:
        for line in ("1", "1234567890", "2"):
            assert terminal.enter(line) == line
    assert (folder / ".pfa_history").read_text() == "1\n2\n"


def test_a_history_that_is_no_file_is_passed_over(folder):
    os.mkfifo(folder / "pipe")
    for place in ("/dev/null", "/dev/full", "pipe", ".", "missing/history", ""):
        with Terminal(folder, PFA_HISTORY=place) as terminal:
            assert terminal.enter("6 * 7") == terminal.enter(UP) == "42"


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

#!/usr/bin/env python3
"""Ctrl-C, the time limit and the memory limit end each kind of output with their own error, and lose nothing.

Where the signal finds the work varies, and the outcome must not. Under AddressSanitizer a leak fails the exit
status.
"""
import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

from checks import PATIENCE, PROGRAM, run_tests

VALUES = """text = repeat("aé", 10^5);  xs = range(20000)
T = table([{x: i / 7, name: "ʃ"} for i in xs[:5000]])
L = determinize(regex("[ab]*a[ab]{11}"));  A = random_pfa(20, "ab");  w = repeat("ab", 1000)"""
WORK = ["str([text])", "str(T)", "str(L)", "latex(text)", "latex(T)", "latex(A)", "explain prob(A, w)",
        "explain minimize(L)", 'draw(L, "a.dot", whole: true)', 'draw(A, "a.svg", word: w)',
        'plot(xs, path: "a.svg")', 'plot(xs, kind: "bar", path: "a.txt")', 'save(L, "a.json.gz")']


@contextmanager
def server(folder, *options):
    with subprocess.Popen([PROGRAM, "--json", "--quiet", *options], cwd=folder, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        def ask(code):
            process.stdin.write(json.dumps({"evaluate": code, "stream": True}).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        try:
            assert ask(VALUES)["ok"]
            yield process, ask
            assert ask("assert(len(xs) == 20000)")["ok"]
            process.stdin.close()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
    assert not list(folder.glob(".*"))


def test_a_signal(folder):
    with server(folder) as (process, ask):
        for work in WORK:
            for number, kind, pause in (signal.SIGINT, "interrupt", 0.005), (signal.SIGALRM, "timeout", 0.05):
                assert ask(f"print(1);  while true {{ {work} }}")["kind"] == "print"
                time.sleep(pause)
                process.send_signal(number)
                error = json.loads(process.stdout.readline())["error"]
                assert error["kind"] == kind, (work, error)


def test_little_memory(folder):
    with server(folder, "--max-memory", "12M") as (_, ask):
        assert ask("ballast = []")["ok"]
        ran_out = set()
        while ask('ballast += [repeat("a", 700000)]')["ok"]:
            pass
        while ask('ballast += [repeat("a", 30000)]')["ok"]:
            pass
        for _ in range(4):
            for work in WORK:
                reply = ask(f"if true {{ {work}; nil }}")
                if not reply["ok"]:
                    assert "out of memory" in reply["error"]["message"], (work, reply)
                    ran_out.add(work)
            ask("ballast = ballast[:-4]")
        assert len(ran_out) > len(WORK) // 2 and ask("ballast = []")["ok"]


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

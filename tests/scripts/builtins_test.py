#!/usr/bin/env python3
"""builtins_test.py [NAME...]: every built-in has an example, which uses it, runs, and prints what it says."""
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from expectations import EXPECTATION, PROGRAM, first_fault, summarise


def check(name, entry):
    example = re.search(r"^```pfa\n(.*?)^```$", entry, re.DOTALL | re.MULTILINE)
    if not example or f"{name}(" not in example[1]:
        return "it has no example that calls it"
    if not any(EXPECTATION.search(line) for line in example[1].split("\n")):
        return "its example does not say what it prints"
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / f"{name}.pfa"
        script.write_text(example[1], encoding="utf-8")
        return first_fault(script)


def main():
    reference = subprocess.check_output([PROGRAM, "--reference"], encoding="utf-8")
    entries = dict(entry.split("\n", 1) for entry in reference.split("\n#### ")[1:])
    names = sys.argv[1:] or list(entries)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return summarise(dict(zip(names, pool.map(lambda name: check(name, entries[name]), names))))


if __name__ == "__main__":
    sys.exit(main())

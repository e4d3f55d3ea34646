#!/usr/bin/env python3
"""builtins_test.py [NAME...]: every built-in has an example, which uses it, runs, and prints what it says."""
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from expectations import EXPECTATION, PROGRAM, ROOT, first_fault, summarise

REFERENCE = subprocess.check_output([PROGRAM, "--reference"], encoding="utf-8")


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


def check_library():
    """All its files share one scope, and a constant is set only when its own file is read."""
    owners = {}
    for path in sorted((ROOT / "stdlib").glob("*.pfa")):
        text = path.read_text(encoding="utf-8")
        own = set(re.findall(r"^(\w+) = ", text, re.MULTILINE))
        for name in own:
            if not re.fullmatch(r"_[A-Z_0-9]+", name) or owners.setdefault(name, path) != path:
                return f"{path.name}: {name} is no private constant of its own"
        if borrowed := set(re.findall(r"\b_[A-Z][A-Z_0-9]*\b", text)) - own:
            return f"{path.name} reads {borrowed} of another file"
        for name in re.findall(r"^fn ([a-z]\w*)", text, re.MULTILINE):
            if f"\n#### {name}\n" not in REFERENCE:
                return f"{name} is not in the reference; {path.name} must start with `# section: Title`"
    return None


def main():
    entries = dict(entry.split("\n", 1) for entry in REFERENCE.split("\n#### ")[1:])
    names = sys.argv[1:] or list(entries)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = dict(zip(names, pool.map(lambda name: check(name, entries[name]), names)))
    return summarise(faults | {"the files of stdlib": check_library()})


if __name__ == "__main__":
    sys.exit(main())

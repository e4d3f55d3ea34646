#!/usr/bin/env python3
"""Each block of the manual that says what it prints runs by itself, and does print that."""
import re
import sys
import tempfile
from pathlib import Path

from expectations import ROOT, first_fault, summarise


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^```\w*\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
        if re.search("#[=~]> ", block[1]):
            line = text.count("\n", 0, block.start()) + 1
            yield f"{page.name}:{line}", block[1]


def main():
    # builtins_test.py runs the examples of the reference.
    pages = [page for page in sorted((ROOT / "docs").glob("*.md")) if page.name != "builtins.md"]
    faults = {}
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "block.pfa"
        for page in [ROOT / "README.md", *pages]:
            for place, code in blocks_of(page):
                script.write_text(code, encoding="utf-8")
                faults[place] = first_fault(script)
    return summarise(faults)


if __name__ == "__main__":
    sys.exit(main())

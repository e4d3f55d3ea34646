#!/usr/bin/env python3
"""Each block of docs/language.md that is marked as pfa runs by itself and prints what it says."""
import re
import sys
import tempfile
from pathlib import Path

from expectations import ROOT, first_fault, summarise


def main():
    text = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
    faults = {}
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "block.pfa"
        for block in re.finditer(r"^```pfa\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
            script.write_text(block[1], encoding="utf-8")
            line = text.count("\n", 0, block.start()) + 1
            faults[f"the block at line {line}"] = first_fault(script)
    return summarise(faults)


if __name__ == "__main__":
    sys.exit(main())

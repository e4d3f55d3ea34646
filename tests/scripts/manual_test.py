#!/usr/bin/env python3
"""Each block of the manual that says what it prints runs by itself, and does print that. Each link
leads somewhere."""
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


def anchors_of(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose, re.MULTILINE)]


def broken_links(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{page.name} links to {path}#{anchor}"


def main():
    # builtins_test.py runs the examples of the reference.
    pages = [page for page in sorted((ROOT / "docs").glob("*.md")) if page.name != "builtins.md"]
    pages.append(ROOT / "README.md")
    faults = {"links": "; ".join(link for page in pages for link in broken_links(page))}
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "block.pfa"
        for page in pages:
            for place, code in blocks_of(page):
                script.write_text(code, encoding="utf-8")
                faults[place] = first_fault(script)
    return summarise(faults)


if __name__ == "__main__":
    sys.exit(main())

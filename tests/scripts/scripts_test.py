#!/usr/bin/env python3
"""scripts_test.py [FOLDER_OR_SCRIPT...]: runs scripts against their comments, as expectations.py describes.

With no argument it runs all of tests/scripts and examples. Files in a folder called `data` are not run.
"""
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from expectations import ROOT, first_fault, summarise


def scripts_in(place):
    if place.is_file():
        return [place]
    return sorted(script for script in place.rglob("*.pfa") if "data" not in script.relative_to(place).parts)


def check(script):
    return first_fault(script, may_print_freely=ROOT / "examples" in script.resolve().parents)


def main():
    places = [Path(argument) for argument in sys.argv[1:]] or [ROOT / "tests" / "scripts", ROOT / "examples"]
    scripts = [script for place in places for script in scripts_in(place)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return summarise(dict(zip(map(os.path.relpath, scripts), pool.map(check, scripts))))


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""release_test.py [TEXT...]: what worked in each release still works. TEXT picks cases by their names.

The folders that freeze.py made never change, except to correct a result that was wrong.
"""
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import HERE, case_fault, signature_fault, signatures


def faults_against(release: Path, wanted: list[str]) -> dict[str, str | None]:
    cases = map(json.loads, (release / "cases.jsonl").read_text(encoding="utf-8").split("\n")[:-1])
    cases = [case for case in cases if not wanted or any(text in case["name"] for text in wanted)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = dict(pool.map(lambda case: (case["name"], case_fault(case, release)), cases))
    present = signatures()
    for promised in (release / "builtins.txt").read_text(encoding="utf-8").splitlines():
        name = promised.partition("(")[0]
        faults[f"{name}, its parameters"] = signature_fault(promised, present.get(name))
    return {f"{release.name}: {name}": fault for name, fault in faults.items()}


def main() -> int:
    faults = {}
    for record in sorted(HERE.glob("*/cases.jsonl")):
        faults |= faults_against(record.parent, sys.argv[1:])
    failed = {name: fault for name, fault in faults.items() if fault}
    for name, fault in failed.items():
        print(f"FAIL {name}: {fault}")
    print(f"{len(faults) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not faults else 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Holds the code to docs/architecture.md: a folder includes only those below it, and keeps to its job."""
import re
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]

LAYERS = [
    "lang/front", "lang/builtins", "lang/eval", "lang/show", "lang/value", "lang/syntax",
    "runtime/formats", "runtime/learn", "runtime/measure", "runtime/infer", "runtime/algebra",
    "runtime/model", "runtime/base",
]

# What may appear only in some places: a description, a pattern, and the paths that it is allowed under.
CONFINED = [
    ("uses Readline", r"#include <readline/", ("lang/front/",)),
    ("prints or exits", r"\b(printf|puts|perror|exit)\(|\bstderr\b", ("lang/",)),
    ("allocates without counting", r"\b(malloc|calloc|realloc|strdup)\(",
     ("runtime/base/memory.c", "lang/front/")),
    ("starts threads", r"pthread_create", ("runtime/base/parallel.c", "lang/eval/stack.c", "lang/front/")),
    ("depends on the system", r"_GNU_SOURCE|__APPLE__|__linux__|<sys/ioctl.h>", ("runtime/base/system.c",)),
    ("depends on the floating-point unit", r"long double|<fenv.h>|LDBL_", ()),
    ("tests a machine's form outside a switch", r"[=!]= FORM_", ("runtime/model/",)),
    ("hides forms under a default", r"(?m)^( +)switch \(machine_form.*\n(\1.*\n)*?\1default:", ()),
]


def faults(name, text):
    folder = "/".join(name.split("/")[:2])
    if folder not in LAYERS:
        yield "is in no layer"
        return
    for included in re.findall(r'#include "((?:lang|runtime|tests)/\w+)/', text):
        if included not in LAYERS[LAYERS.index(folder):]:
            yield f"includes {included}, which is above it"
    code = re.sub(r'"(\\.|[^"\\\n])*"|//.*', "", text)
    for description, pattern, allowed in CONFINED:
        if re.search(pattern, code) and not name.startswith(allowed):
            yield description


def main():
    generated = re.compile(r"(lexer|parser)\.[ch]$")
    paths = [path for root in ("lang", "runtime") for path in sorted((TOP / root).rglob("*.[chly]"))
             if not generated.match(path.name)]
    failed = 0
    for path in paths:
        name = path.relative_to(TOP).as_posix()
        found = list(faults(name, path.read_text(encoding="utf-8")))
        failed += bool(found)
        for fault in found:
            print(f"{name} {fault}")
    # The files count as one test, so that they do not swell the total.
    passed = bool(paths) and not failed
    print(f"{int(passed)} passed, {int(not passed)} failed")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Any headers of lang/ and runtime/ can be included together, so no two may declare the same name."""
import os
import shlex
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]


def main():
    # A *_body.h is a template that one source file instantiates, and bison and flex write the other two.
    headers = [path.relative_to(TOP).as_posix() for root in ("lang", "runtime")
               for path in sorted((TOP / root).rglob("*.h"))
               if not path.name.endswith("_body.h") and path.name not in ("lexer.h", "parser.h")]
    compiler = shlex.split(os.environ.get("CC", "cc"))
    result = subprocess.run(
        [*compiler, "-std=c11", "-D_GNU_SOURCE", f"-I{TOP}", "-fsyntax-only", "-Werror", "-x", "c", "-"],
        input="".join(f'#include "{header}"\n' for header in headers), text=True, check=False)
    passed = bool(headers) and result.returncode == 0
    print(f"{int(passed)} passed, {int(not passed)} failed")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

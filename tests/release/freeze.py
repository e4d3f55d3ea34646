#!/usr/bin/env python3
"""PFA=PROGRAM freeze.py [SOURCES]: records what a release does, in a folder named for its version.

SOURCES is the tree of that release, and by default this one. Its examples and manual are run, and so is all
of inputs/, which should first be given whatever the release has added. release_test.py finds the folder.
"""
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from cases import FLOAT, HERE, PROGRAM, reference, run, signatures

EVERYTHING = r"[\s\S]+"
# Frozen scripts print these around workings and help.
PROSE = r"^<prose>\n[\s\S]*?^</prose>$"
ERROR_IN_A_MAP = r'(?<=error: )"(?:[^"\\]|\\.)*"'
SEARCH = re.compile(r"baum_welch\(|gibbs\(|learn\(\w+(, (effort|seed):.*)?\)")
# A fit stops when it is near enough to the optimum, and another route there ends a little elsewhere.
FIT_TOLERANCE = 1e-5

FREE_IN_EXAMPLES = {"grade.pfa": [r"(?<= broken ).*"], "8_structure.pfa": [r"(?<=^baum_welch ).*"]}


def with_prose_marked(code: str) -> str:
    """Marks off each working and help text. What was explained is then shown as a plain value."""
    code = re.sub(r"^explain (.*?) *(#.*)?$", r'print("<prose>"); explain \1; print("</prose>"); \1', code,
                  flags=re.MULTILINE)
    return re.sub(r"^(help\(.*?\))", r'print("<prose>"); \1; print("</prose>")', code, flags=re.MULTILINE)


def script_case(name: str, code: str, free: list[str], **how: object) -> dict:
    case = {"name": name, **how}
    free = free + [PROSE] * ("<prose>" in code) + [ERROR_IN_A_MAP] * ("try(" in code or "run(" in code)
    if free:
        case["free"] = free
    if "learn(" in code:
        case["tolerance"] = FIT_TOLERANCE
    return case


def snippet_case(name: str, code: str) -> dict:
    code = re.sub(r" *#[=~!]>.*", "", with_prose_marked(code))
    free = [EVERYTHING] if "latex(" in code else [FLOAT] if SEARCH.search(code) else []
    return script_case(name, code, free, words=[], input=code)


def manual_cases(sources: Path):
    for page in [sources / "README.md", *sorted((sources / "docs").glob("*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^```\w*\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
            if page.name != "builtins.md" and re.search("#[=~]> ", block[1]):
                yield snippet_case(f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}", block[1])
        # What the prompt shows is free, so a transcript is run as a script, without its deliberate mistakes.
        typed = re.findall(r"^pfa> (.*\n(?:\.\.\.> .*\n)*)(?!<input)", text, re.MULTILINE)
        typed = [each for each in typed if not re.search(r"\bans\b|^\?|draw\(", each)]
        code = "".join(typed).replace("...> ", "")
        if code:
            code = with_prose_marked(code)
            yield script_case(f"{page.name}, typed", code, [], words=[], input=code)
    for name, entry in reference().items():
        yield snippet_case(f"{name}, its example", re.search(r"^```pfa\n(.*?)^```$", entry, re.S | re.M)[1])


def example_cases(sources: Path, release: Path):
    shutil.copytree(sources / "examples", release / "examples")
    # The system's word list differs from one machine to the next.
    manual = " ".join(page.read_text(encoding="utf-8") for page in (sources / "docs").glob("*.md"))
    (release / "english.txt").write_text("\n".join(sorted(set(re.findall(r"\b[a-z]{7,}\b", manual)))) + "\n")
    for script in sorted((release / "examples").rglob("*.pfa")):
        path = script.relative_to(release)
        if "data" not in path.parts:
            code = with_prose_marked(script.read_text(encoding="utf-8"))
            script.write_text(code, encoding="utf-8")
            words = [f"{{release}}/{path}"] + ["{release}/english.txt"] * (script.name == "english.pfa")
            yield script_case(str(path), code, FREE_IN_EXAMPLES.get(script.name, []), words=words)


def input_cases(release: Path):
    inputs = HERE / "inputs"
    shutil.copy(inputs / "saved.pfa", release)
    (release / "saved").mkdir()
    subprocess.run([PROGRAM, "--quiet", release / "saved.pfa", "save"], check=True)
    yield {"name": "saved files", "words": ["{release}/saved.pfa"]}
    for block in (inputs / "options.pfa").read_text(encoding="utf-8").split("\n\n"):
        yield snippet_case("options: " + block.split("\n")[0].lstrip("# "), block)
    for line in (inputs / "commands.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            command, _, given = line.partition(" <<< ")
            case = {"name": line, "words": shlex.split(command)[1:], "input": given.replace(" ⏎ ", "\n")}
            is_prose = {"--help", "--version", "--reference"} & set(case["words"])
            yield case | ({"free": [EVERYTHING]} if is_prose else {})


def main() -> None:
    sources = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE.parents[1]
    release = HERE / subprocess.check_output([PROGRAM, "--version"], encoding="utf-8").split()[1]
    if release.exists():
        sys.exit(f"{release} is frozen already")
    release.mkdir()
    (release / "builtins.txt").write_text("\n".join(signatures().values()) + "\n", encoding="utf-8")
    with open(release / "cases.jsonl", "w", encoding="utf-8") as file:
        for case in [*example_cases(sources, release), *manual_cases(sources), *input_cases(release)]:
            case["status"], case["output"], messages = run(case, release)
            if case["status"] != 0 and not case["name"].startswith("pfa "):
                print(f"{case['name']} ends with status {case['status']}:\n{messages}", file=sys.stderr)
            print(json.dumps(case, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()

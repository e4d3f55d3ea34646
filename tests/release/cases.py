"""A case is one run of the program, and what a release promises of its outcome.

    name        for reports
    words       the command line; `{release}` stands for the folder of the release
    input       standard input
    status      the exit status
    output      standard output, or for `--json` the list of replies
    free        patterns for what is no part of the promise in the output, if there is any
    tolerance   relative, for numbers with a point or an exponent, if not the usual one
"""
import json
import math
import os
import re
import subprocess
import tempfile
from itertools import zip_longest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = os.path.abspath(os.environ.get("PFA", HERE.parents[1] / "build" / "pfa"))
SECONDS_ALLOWED = 600

# Twelve digits are printed, and another order of additions may change the last few.
TOLERANCE = 1e-9
ROUNDING_OF_ZERO = 1e-13
FLOAT = r"(?<![\w.])-?\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]?\d+)"

# The members of a reply that are prose or pictures. They must be there, and may say anything.
WORDED_MEMBERS = {"message", "html", "latex", "svg"}


def run(case: dict, release: Path) -> tuple[int, str | list, str]:
    """The status, output and messages of a case, which runs in an empty folder."""
    words = [word.replace("{release}", str(release)) for word in case["words"]]
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run([PROGRAM, *words], input=case.get("input", ""), cwd=folder, encoding="utf-8",
                                capture_output=True, timeout=SECONDS_ALLOWED, check=False)
    output = result.stdout
    if "--json" in words:
        output = [without_wording(json.loads(line)) for line in output.split("\n")[:-1]]
    else:
        for pattern in case.get("free", []):
            # Columns are as wide as what stood in them.
            output = re.sub(" +", " ", re.sub(pattern, "…", output, flags=re.MULTILINE))
    return result.returncode, output, result.stderr


def without_wording(reply: dict) -> dict:
    is_value = reply.get("kind") in ("print", "value") and "html" not in reply
    worded = WORDED_MEMBERS if is_value else WORDED_MEMBERS | {"text"}
    kept = {name: "…" if name in worded else member for name, member in reply.items() if name != "hint"}
    if "error" in kept:
        kept["error"] = without_wording(kept["error"])
    if "outputs" in kept:
        kept["outputs"] = [without_wording(each) for each in kept["outputs"]]
    return kept


def same_line(promised: str, printed: str, tolerance: float) -> bool:
    old, new = re.split(f"({FLOAT})", promised), re.split(f"({FLOAT})", printed)
    return old[::2] == new[::2] and all(same_float(x, y, tolerance) for x, y in zip(old[1::2], new[1::2]))


def same_float(promised: str, printed: str, tolerance: float) -> bool:
    # The program's exponents are wider than Python's, so those that Python cannot hold are compared apart.
    (x, _, x_power), (y, _, y_power) = promised.partition("e"), printed.partition("e")
    if abs(int(x_power or 0)) > 30:
        return x_power == y_power and math.isclose(float(x), float(y), rel_tol=tolerance)
    return math.isclose(float(promised), float(printed), rel_tol=tolerance, abs_tol=ROUNDING_OF_ZERO)


def text_fault(promised: str, printed: str, tolerance: float) -> str | None:
    for number, (old, new) in enumerate(zip_longest(promised.split("\n"), printed.split("\n")), 1):
        if old is None or new is None or not same_line(old, new, tolerance):
            return f"line {number} was {old!r} and is {new!r}"
    return None


def extends(promised: object, given: object) -> bool:
    """A later reply may add members, completions, and outputs of other kinds."""
    if isinstance(promised, dict) and isinstance(given, dict):
        given = dict(given)
        if isinstance(given.get("outputs"), list):
            kinds = {"print", "value", "picture"} | {each["kind"] for each in promised.get("outputs", [])}
            given["outputs"] = [each for each in given["outputs"] if each.get("kind") in kinds]
        if isinstance(given.get("words"), list):
            given["words"] = [word for word in given["words"] if word in promised.get("words", [])]
        return all(name in given and extends(member, given[name]) for name, member in promised.items())
    if isinstance(promised, list) and isinstance(given, list):
        return len(promised) == len(given) and all(map(extends, promised, given))
    return type(promised) is type(given) and promised == given


def replies_fault(promised: list, given: list) -> str | None:
    for number, (old, new) in enumerate(zip_longest(promised, given), 1):
        if not extends(old, new):
            return f"reply {number} was {old} and is {new}"
    return None


def case_fault(case: dict, release: Path) -> str | None:
    status, output, messages = run(case, release)
    if status != case["status"]:
        fault = f"the exit status was {case['status']} and is {status}"
    elif isinstance(output, list):
        fault = replies_fault(case["output"], output)
    else:
        fault = text_fault(case["output"], output, case.get("tolerance", TOLERANCE))
    return fault and f"{fault}\n{messages[-1000:]}".rstrip()


def reference() -> dict[str, str]:
    """The entry of each built-in."""
    text = subprocess.check_output([PROGRAM, "--reference"], encoding="utf-8")
    return dict(entry.split("\n", 1) for entry in text.split("\n#### ")[1:])


def signatures() -> dict[str, str]:
    return {name: re.search(r"`(.*)`", entry)[1] for name, entry in reference().items()}


def signature_fault(promised: str, given: str | None) -> str | None:
    """Parameters keep their names, places and defaults. Any may become optional, and new ones must be."""
    def parameters(signature):
        inside = signature[signature.index("(") + 1:-1]
        return [each.strip().partition(":") for each in re.findall(r'(?:"[^"]*"|\[[^]]*]|[^,])+', inside)]

    if given is None:
        return "it is gone"
    old, new = parameters(promised), parameters(given)
    kept = len(new) >= len(old) and all(colon for _, colon, _ in new[len(old):]) and all(
        name == new_name and colon in ("", new_colon) and default in ("", new_default)
        for (name, colon, default), (new_name, new_colon, new_default) in zip(old, new))
    return None if kept else f"it was {promised} and is {given}"

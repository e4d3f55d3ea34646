#!/usr/bin/env python3
"""The comparison with a release notices each kind of break, and lets through what the promise leaves free."""
import shutil
import sys
from pathlib import Path

from cases import HERE, case_fault, replies_fault, signature_fault, text_fault
from release_test import faults_against

sys.path.append(str(HERE.parent / "front"))
from checks import run_tests  # noqa: E402


def test_values(_):
    for old, new in [("1/3", "0.333333333333"), ("0.25", "0.250001"), ("1000000000001", "1000000000002"),
                     ("1e-400", "1e-401"), ("1e-40", "2e-40"), ("a\n", "a\nb\n"), ("[a, b]", "[b, a]")]:
        assert text_fault(old, new, 1e-9) and text_fault(new, old, 1e-9), (old, new)
    assert not text_fault("p: 0.123456789012", "p: 0.123456789013", 1e-9)


def test_parameters(_):
    old = 'f(M, n: 1, sep: ", ", seed:)'
    for new in [None, 'f(A, n: 1, sep: ", ", seed:)', 'f(M, n: 2, sep: ", ", seed:)', 'f(M, n: 1, sep: ", ")',
                'f(M, sep: ", ", n: 1, seed:)', 'f(M, n: 1, sep: ", ", seed)', old[:-1] + ", more)"]:
        assert signature_fault(old, new), new
    assert not signature_fault(old, 'f(M:, n: 1, sep: ", ", seed:, more: 2)')


def test_replies(_):
    value, note = {"kind": "value", "text": "1"}, {"kind": "note", "text": "…"}
    old = [{"ok": True, "outputs": [value]}]
    for new in [[], old * 2, [{"outputs": [value]}], [{"ok": 1, "outputs": [value]}],
                [{"ok": True, "outputs": [value, value]}],
                [{"ok": True, "outputs": [value | {"text": "2"}]}]]:
        assert replies_fault(old, new), new
    assert not replies_fault(old, [{"ok": True, "count": 1, "outputs": [note, value | {"more": 1}]}])


def test_exit_status(folder):
    case = {"words": ["-e", "exit(3)"], "output": ""}
    assert case_fault(case | {"status": 0}, folder) and not case_fault(case | {"status": 3}, folder)


def test_a_saved_file_that_opens_as_something_else(folder: Path):
    release = shutil.copytree(HERE / "0.1.0", folder / "0.1.0", copy_function=shutil.copyfile)
    file = release / "saved" / "wfa.pfa"
    file.write_text(file.read_text(encoding="utf-8").replace("-1/3", "-1/4"), encoding="utf-8")
    assert faults_against(release, ["saved files"])["0.1.0: saved files"]


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

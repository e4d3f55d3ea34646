"""Runs the test_ functions of a module, each with an empty folder of its own."""
import os
import tempfile
import traceback
from pathlib import Path

PROGRAM = os.path.abspath(os.environ.get("PFA", Path(__file__).resolve().parents[2] / "build" / "pfa"))

# In seconds. It only guards against a hang: no test may need the machine to be quick.
PATIENCE = 600


def run_tests(module: dict[str, object]) -> int:
    tests = {name: test for name, test in module.items() if name.startswith("test_") and callable(test)}
    failed = 0
    for name, test in tests.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                test(Path(folder))
            except Exception:
                failed += 1
                print(f"FAIL {name}\n{traceback.format_exc()}")
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed or not tests else 0

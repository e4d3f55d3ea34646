#!/usr/bin/env python3
"""Runs the study that trains a neural network, if this Python or $TORCH_PYTHON has PyTorch."""
import os
import subprocess
import sys
from pathlib import Path

from checks import PROGRAM

ROOT = Path(__file__).resolve().parents[2]
PYTHON = os.environ.get("TORCH_PYTHON", sys.executable)
SKIPPED = 77

if subprocess.run([PYTHON, "-c", "import torch"], stderr=subprocess.DEVNULL, check=False).returncode != 0:
    print("skipped: PyTorch is not installed; conda-forge has it as pytorch-cpu")
    sys.exit(SKIPPED)
status = subprocess.run([PYTHON, ROOT / "examples" / "python" / "distil.py"], check=False,
                        env=os.environ | {"PFA": PROGRAM,
                                          "PYTHONPATH": str(ROOT / "lang" / "front" / "python")}).returncode
print("0 passed, 1 failed" if status else "1 passed, 0 failed")
sys.exit(status)

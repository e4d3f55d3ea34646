#!/usr/bin/env python3
"""Installs the Jupyter kernel of pfa, with no need to install the Python package first.

    python3 pfa_kernel.py install [--prefix FOLDER] [--pfa PROGRAM] [-- OPTION...]
"""
import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).resolve().parent / "python" / "pfa" / "kernel.py"), run_name="__main__")

"""What the tests of pictures share: a folder to run in, awkward names, and readers of SVG, PDF and DOT."""
import json
import os
import subprocess
import sys
import tempfile
import unicodedata
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PFA", ROOT / "build" / "pfa"))
PATIENCE = 600  # In seconds; it only guards against a hang.

LATIN_NAMES = ['say "x"', "'it''s", "a\\b", "end\\", "\\N\\G\\l", "<b>", "</td>", "&amp;", "&#x41;",
               "&#65;", "$x_1$", "50%", "%s%d", "a^b", "@at", "`echo hi`", "{a|b}", "[1]", "]]>",
               "*", "#1", "~", "a--b", "!`", "a;b", "-7", "042", '"1']
NAMES = LATIN_NAMES + ["tʰʃə", "ŋʔθː"]

FIRST = """A = pfa {
  start q0
  q0 -a-> q1 : 0.5;  q0 -b-> q2 : 0.5
  q1 -a-> q1 : 0.6
  q2 -b-> q2 : 0.8
  final q1 : 0.4, q2 : 0.2
}
"""
WEATHER = """H = hmm {
  start Rainy : 0.6, Sunny : 0.4
  Rainy -> Rainy : 0.7;  Rainy -> Sunny : 0.3;  Sunny -> Rainy : 0.4;  Sunny -> Sunny : 0.6
  Rainy emits walk : 0.1, shop : 0.4, clean : 0.5;  Sunny emits walk : 0.6, shop : 0.3, clean : 0.1
}
"""


def literal(value):
    return json.dumps(value, ensure_ascii=False)


def chain(names):
    """An acceptor whose states and symbols have those names."""
    arcs = [[name, name, after] for name, after in zip(names, names[1:] + names[:1])]
    return f"automaton(start: {literal(names[:1])}, arcs: {literal(arcs)}, final: {literal(names[-1:])})"


def squeezed(text):
    """A PDF has no blanks of its own, and may hold a letter in another normal form."""
    return "".join(unicodedata.normalize("NFC", text).split())


class Workshop(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, *command, status=0, **variables):
        run = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True,
                             check=False, encoding="utf-8", errors="replace", timeout=PATIENCE,
                             env={**os.environ, **variables})
        self.assertEqual(run.returncode, status, run.stderr + run.stdout[-2000:])
        return run

    def pfa(self, code, *flags, **options):
        return self.start(PROGRAM, *flags, "-e", code, **options)

    def refuses(self, code, *parts, flags=(), **variables):
        said = self.pfa(code, *flags, status=1, **variables).stderr
        said = "\n".join(line for line in said.split("\n") if "error: " in line or "hint: " in line)
        for part in parts:
            self.assertIn(part, said)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir() if path.is_file())

    def stand_in(self, name, script):
        """Puts a shell script in place of a program, and gives the PATH that finds it first."""
        path = self.folder / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return f"{path.parent}:{os.environ['PATH']}"

    def svg_texts(self, name):
        elements = ElementTree.parse(self.folder / name).iter("{http://www.w3.org/2000/svg}text")
        texts = ("".join(each.itertext()) for each in elements)
        return [text.replace("\xa0", " ").replace("\u2060", "").strip() for text in texts]

    def pdf_text(self, name):
        return squeezed(self.start("pdftotext", "-raw", name, "-").stdout)

    def assert_all_in(self, wanted, found):
        self.assertEqual([each for each in wanted if each not in found], [], found)


def main():
    result = unittest.main(exit=False, verbosity=0).result
    failed = len({getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors})
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(1 if failed or not result.testsRun else 0)

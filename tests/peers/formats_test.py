#!/usr/bin/env python3
"""Other programs read what save writes, and load reads what they write: OpenFst, foma, csv, json and XML."""
import csv
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PFA", ROOT / "build" / "pfa"))
WORDS = ["".join(word) for length in range(3) for word in itertools.product("a0", repeat=length)]
TABLES = ["--isymbols=m.syms", "--osymbols=m.syms"]
TEXTS = ["plain", "a,b", 'say "x"', "two\nlines", " padded ", "tʃ;", "007", "+", "-", "back\\slash"]
FORMULAS = ["=1+2", "+1", "-x", "@y"]


class Peers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_program(self, *command, stdin=b""):
        run = subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True, timeout=300,
                             check=False)
        self.assertEqual(run.returncode, 0, (command, run.stderr))
        return run.stdout

    def pfa(self, code):
        return self.run_program(PROGRAM, "-e", code).decode()

    def foma(self, *commands):
        return self.run_program("foma", "-q", *(part for each in commands for part in ("-e", each)), "-s")

    def probabilities(self, code):
        """Of WORDS, in the model M that the code makes."""
        return json.loads(self.pfa(f'{code}\nsave(prob(float(M), {quoted(WORDS)}), "-", format: "json")'))

    def openfst_probability(self, word):
        """Of m.fst, summed over all paths."""
        lines = [f"{i} {i + 1} {symbol} {symbol}\n" for i, symbol in enumerate(word)] + [f"{len(word)}\n"]
        line = self.run_program("fstcompile", "--arc_type=log64", *TABLES, stdin="".join(lines).encode())
        paths = self.run_program("fstcompose", "-", "m.fst", stdin=line)
        distances = self.run_program("fstshortestdistance", "--reverse", "--delta=1e-12", stdin=paths).split()
        return math.exp(-float(distances[1])) if distances else 0

    def assert_openfst_agrees(self, ours):
        self.run_program("fstcompile", "--arc_type=log64", *TABLES, "m.att", "m.fst")
        for word, probability in zip(WORDS, ours):
            self.assertAlmostEqual(self.openfst_probability(word), probability, delta=1e-6 * probability)

    def test_openfst_reads_our_model(self):
        model = ('M = 0.3 * random_pfa(3, ["a", "0"], seed: 1, density: 1) + '
                 '0.7 * random_pfa(2, ["a", "0"], seed: 2, density: 1);  save(M, "m.att")')
        ours = self.probabilities(model)
        self.assert_openfst_agrees(ours)
        for flags in (TABLES, [], ["--acceptor", TABLES[0]]):
            (self.folder / "printed").write_bytes(self.run_program("fstprint", *flags, "m.fst"))
            load = 'M = load("printed", symbols: "m.syms")'
            for again, probability in zip(self.probabilities(load), ours):
                self.assertAlmostEqual(again, probability, delta=1e-7 * probability)

    def test_epsilon_cycles_sum_as_in_openfst(self):
        (self.folder / "m.syms").write_text("<eps> 0\na 1\n0 2\n")
        for seed in range(3):
            rng = random.Random(seed)
            lines = [f"{state} {rng.randrange(5)} {label} {label} {rng.uniform(1.3, 3)}\n"
                     for state in range(5) for label in ("<eps>", "<eps>", "<eps>", "a", "0")]
            (self.folder / "m.att").write_text("".join(lines) + "1 0.5\n4 2\n")
            self.assert_openfst_agrees(self.probabilities('M = load("m.att")'))

    def test_foma_and_openfst_read_our_acceptors(self):
        cases = [('regex("a(a|0)*") | regex("00")', "[a [a|%0]*] | [%0 %0]"),
                 ("dfa { states p, q;  start q;  q -a-> p;  final p }", "a"),
                 ('regex("a?")', "(a)")]
        for ours, theirs in cases:
            self.pfa(f'save({ours}, "m.att")')
            self.run_program("fstcompile", *TABLES, "m.att", "m.fst")
            commands = ["read att m.att", "determinize net", "minimize net", "define Ours",
                        f"regex [Ours - [{theirs}]] | [[{theirs}] - Ours];", "test null",
                        f"regex {theirs};", "write att foma.att"]
            self.assertIn(b"1 (1 = TRUE", self.foma(*commands), ours)
            self.assertEqual(self.pfa(f'load("foma.att") == ({ours})'), "true\n")

    def test_foma_and_openfst_both_read_a_space(self):
        code = """L = regex("a\\" \\"0")\n"""
        self.pfa(code + 'save(L, "m.att")')
        self.foma("read att m.att", "write att foma.att")
        self.assertIn("\t \t \n", (self.folder / "foma.att").read_text())
        self.run_program("fstcompile", *TABLES, "m.att", "m.fst")
        self.run_program("fstprint", *TABLES, "m.fst", "openfst.att")
        self.assertEqual(self.pfa(code + '[load(name + ".att") == L for name in ["m", "foma", "openfst"]]'),
                         "[true, true, true]\n")

    def test_we_read_what_fstprint_writes_with_one_table(self):
        self.pfa('save(regex("a0*"), "m.att")')
        self.run_program("fstcompile", *TABLES, "m.att", "m.fst")
        for table in TABLES:
            self.run_program("fstprint", table, "m.fst", "half.att")
            self.assertEqual(self.pfa('load("half.att", symbols: "m.syms") == regex("a0*")'), "true\n", table)

    def test_we_read_our_drawing_as_graphviz_rewrites_it(self):
        code = 'M = pfa { start p;  p -a, "<"-> q : 1/3;  final p : 1/3, q }\n'
        self.pfa(code + 'save(M, "m.dot")')
        self.run_program("dot", "-Tdot", "-olaid_out.dot", "m.dot")
        self.assertEqual(self.pfa(code + 'load("laid_out.dot") == M'), "true\n")

    def test_foma_sees_that_a_start_without_arcs_is_not_final(self):
        self.pfa('save(dfa { start p;  q -a-> q;  final q }, "m.att")')
        self.assertIn(b"1 (1 = TRUE", self.foma("read att m.att", "test null"))

    def test_csv_reads_our_tables_and_samples(self):
        for name, separator in (("t.csv", ","), ("t.tsv", "\t")):
            self.pfa(f'texts = {quoted(TEXTS + FORMULAS)}\n'
                     f'save(table([{{text: t, x: 1/3, y: nil, z: -inf}} for t in texts]), "{name}")')
            with open(self.folder / name, newline="", encoding="utf-8") as file:
                rows = list(csv.DictReader(file, delimiter=separator))
            self.assertEqual([row["text"] for row in rows], TEXTS + ["'" + text for text in FORMULAS])
            self.assertEqual({(float(row["x"]), row["y"], float(row["z"])) for row in rows},
                             {(1 / 3, "", -math.inf)})
        self.pfa('save(sample({"a,b": 1/4}, negative: [""]), "d.csv")')
        self.assertEqual(list(csv.reader((self.folder / "d.csv").read_text().splitlines())),
                         [["word", "count", "label"], ["a,b", "0.25", ""], ["<eps>", "1", "-"]])

    def test_we_read_what_csv_writes(self):
        rows = [[text, i / 7 - 1] for i, text in enumerate(TEXTS) if text != " padded "]
        quotings = (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC)
        for separator, quoting in itertools.product(",;\t", quotings):
            with open(self.folder / "t.csv", "w", newline="", encoding="utf-8-sig") as file:
                csv.writer(file, delimiter=separator, quoting=quoting).writerows([["text", "x"]] + rows)
            ours = self.pfa('save([values(row) for row in load("t.csv", table: true)], "-", format: "json")')
            self.assertEqual(json.loads(ours), rows)

    def test_json_reads_our_model_and_we_read_its_copy(self):
        model = f"random_pfa(3, {quoted(TEXTS)}, exact: true, seed: 1, density: 1)"
        self.pfa(f'save({model}, "m.json")')
        saved = json.loads((self.folder / "m.json").read_text(encoding="utf-8"))
        self.assertEqual((saved["format"], saved["version"], saved["alphabet"]), ("pfa", 1, TEXTS))
        for state in saved["states"]:
            leaving = [Fraction(row[-1]) for row in saved["arcs"] + saved["final"] if row[0] == state]
            self.assertEqual(sum(leaving), 1)
        (self.folder / "copy").write_text(json.dumps(saved, sort_keys=True, indent=1))
        self.assertEqual(self.pfa(f'str(load("copy")) == str({model})'), "true\n")

    def test_xml_reads_our_jflap(self):
        self.pfa('save(nfa { start "<p>";  "<p>" -"&"-> "q\\"";  "q\\"" -> "<p>";  final "q\\"" }, "m.jff")')
        root = ElementTree.parse(self.folder / "m.jff").getroot()
        self.assertEqual(root.findtext("type"), "fa")
        states = [(state.get("name"), [part.tag for part in state]) for state in root.iter("state")]
        self.assertEqual(states, [("<p>", ["x", "y", "initial"]), ('q"', ["x", "y", "final"])])
        arcs = [[arc.findtext(part) for part in ("from", "read", "to")] for arc in root.iter("transition")]
        self.assertEqual(arcs, [["0", "&", "1"], ["1", "", "0"]])


def quoted(texts):
    return json.dumps(texts, ensure_ascii=False)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    failed = len(result.failures) + len(result.errors)
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)

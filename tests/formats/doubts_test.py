#!/usr/bin/env python3
"""A file that is easily misread gives the right rows or a message, and a clean one only its note."""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PFA", ROOT / "build" / "pfa"))
PLAIN = [("ab", 1, None), ("ba", 1, None)]
SIGNED = [("ab", 1, "+"), ("ba", 1, "-")]

# The extension, the text and its rows.
CLEAN = [
    ("csv", '"","x"\n"1","ab"\n"2","ba"\n', PLAIN),
    ("csv", '"";"x"\n"1";"ab"\n"2";"ba"\n', PLAIN),
    ("csv", ",0\n0,ab\n1,ba\n", PLAIN),
    ("csv", ",ipa\n0,ab\n1,ba\n", PLAIN),
    ("tsv", "\t0\n0\tab\n1\tba\n", PLAIN),
    ("csv", '"","Var1","Freq"\n"1","ab",3\n"2","ba",2\n', [("ab", 3, None), ("ba", 2, None)]),
    ("csv", ",count\nab,3\nba,2\n", [("ab", 3, None), ("ba", 2, None)]),
    ("csv", ",+\n0,-\n1,+\n", [("", 1, "+"), ("0", 1, "-"), ("1", 1, "+")]),
    ("csv", 'ab,"x;y"\nba,"y;z"\n', [("ab", 1, "x;y"), ("ba", 1, "y;z")]),
    ("csv", 'ab,"x""x;y"\n', [("ab", 1, 'x"x;y')]),
    ("csv", "x\nxy\n", [("x", 1, None), ("xy", 1, None)]),
    ("csv", "ab,+\nba,−\n", SIGNED),
    ("txt", "ab\t+\nba\t–\n", SIGNED),
    ("txt", "ab\t1/3\nba\t2\nbb\t1\n", [("ab", "1/3", None), ("ba", 2, None), ("bb", 1, None)]),
    ("txt", "10\teven\n11\todd\n", [("10", 1, "even"), ("11", 1, "odd")]),
    ("txt", "12\t+\n21\t-\n", [("12", 1, "+"), ("21", 1, "-")]),
    ("txt", "# a b #\n# b a #\n", [("#ab#", 1, None), ("#ba#", 1, None)]),
    ("txt", "#aba\nb#a\n", [("#aba", 1, None), ("b#a", 1, None)]),
    ("txt", "ts\nt a\nts a\n", [("ts", 1, None), ("ta", 1, None), ("tsa", 1, None)]),
    ("txt", "cat\ndog\nbird\n", [("cat", 1, None), ("dog", 1, None), ("bird", 1, None)]),
    ("txt", "1 2\n10 2 1\n7\n", [("12", 1, None), ("1021", 1, None), ("7", 1, None)]),
    ("txt", "1\t17\n2\t20\n3\t15\n", [("1", 17, None), ("2", 20, None), ("3", 15, None)]),
    ("txt", "aε\nε\n", [("aε", 1, None), ("ε", 1, None)]),
    ("tsv", 'word\tcount\n"""ab"\t2\n', [('"ab', 2, None)]),
]

# The extension, the text, part of the message, the options that settle it, and the rows then.
DOUBTFUL = [
    ("csv", "id,ipa\n1,ab\n2,ba\n", 'there are "id", "ipa"', 'word: "ipa"', PLAIN),
    ("tsv", "Nr\tWort\n7\tab\n3\tba\n", 'there are "Nr", "Wort"', "word: 2", PLAIN),
    ("csv", "case,event\n1,a\n2,b\n1,c\n", "group:", 'group: "case"', [("ac", 1, None), ("b", 1, None)]),
    ("csv", "case,event\nx,a\ny,b\nx,c\n", "group:", 'group: "case"', [("ac", 1, None), ("b", 1, None)]),
    ("csv", "sequence,class\nab,+\nba,-\n", 'there are "sequence"', 'word: 1, label: "class"', SIGNED),
    ("csv", "Folge,Klasse\nab,+\nba,-\n", 'there are "Folge"', "word: 1, label: 2", SIGNED),
    ("csv", "mot,avis\n" + "ab,p\nba,q\n" * 2, 'label "avis"', "header: true",
     [("ab", 1, "p"), ("ba", 1, "q")] * 2),
    ("csv", '"x"\n"ab"\n"ba"\n', 'first is ["x"]', "header: true", PLAIN),
    ("csv", "0\nab\nba\n", 'first is ["0"]', "header: true", PLAIN),
    ("csv", "sequence\nab\nba\n", 'first is ["s", "e", "q"', "header: true", PLAIN),
    ("csv", ",0\n0,101\n1,11\n", 'first is [], count 0', "header: true", [("101", 1, None), ("11", 1, None)]),
    ("csv", "0,1\nab,3\nba,2\n", 'first is ["0"], count 1', "header: true",
     [("ab", 3, None), ("ba", 2, None)]),
    ("csv", "s,ok\nab,TRUE\nba,FALSE\n", 'there are "s"', "word: 1", PLAIN),
    ("txt", '"x"\n"1" "ab"\n', "only 1 of 2 words", 'word: 1, split: "spaces"',
     [('"x"', 1, None), ('"1""ab"', 1, None)]),
    ("csv", "1,ab\n2,ba\n", 'first is ["1"], label "ab"', "word: 2", PLAIN),
    ("txt", "120\tthe\n80\tof\n30\tcat\n", 'first is ["1", "2", "0"], label "the"', "word: 2, count: 1",
     [("the", 120, None), ("of", 80, None), ("cat", 30, None)]),
    ("txt", "      3 a b\n     12 b\n", 'first is ["3", "a", "b"]', "word: 1",
     [("3ab", 1, None), ("12b", 1, None)]),
    ("txt", "# my corpus\nab\nba\nabb\n", ":1: this line looks like a comment", "skip: 1",
     PLAIN + [("abb", 1, None)]),
    ("txt", "#corpus\nab\nba\n", ":1: this line looks like a comment", "skip: 1", PLAIN),
    ("txt", "# a\nab\nba\n", ":1: this line looks like a comment", "skip: 1", PLAIN),
    ("txt", "// words\na b\nb a\n", ":1: this line looks like a comment", "skip: 1", PLAIN),
    ("txt", "Wordlist\nab\nba\n", 'first is ["W", "o", "r"', "skip: 1", PLAIN),
    ("csv", "Wort,Klasse\nab,x\nba,y\n", 'label "Klasse"', "skip: 1",
     [("ab", 1, "x"), ("ba", 1, "y")]),
    ("txt", "Stimuli\na b\nb a\n", 'first is ["Stimuli"]', "skip: 1", PLAIN),
    ("txt", "a b\nb a\n\nabb\n", "3 words over 3 symbols", 'split: "spaces"',
     PLAIN + [("abb", 1, None)]),
    ("txt", "ab\nba\na b\n", ":3: only 1 of 3", 'split: "chars"', PLAIN + [("a b", 1, None)]),
    ("txt", "12\t011\n8\t10\n", "counts in column 2", "word: 2, count: 1",
     [("011", 12, None), ("10", 8, None)]),
    ("csv", "9,12\n8,31\n3,142\n", "counts in column 2", "word: 2, count: 1",
     [("12", 9, None), ("31", 8, None), ("142", 3, None)]),
    ("csv", "3,11\n8,10\n2,110\n", "counts in column 2", "word: 2, count: 1",
     [("11", 3, None), ("10", 8, None), ("110", 2, None)]),
    ("txt", "+\tab\n-\tba\n", 'first is ["+"]', "word: 2, label: 1", SIGNED),
    ("txt", "a b 12\nb 3\n", 'first is ["a", "b", "12"]', 'split: "spaces"',
     [("ab12", 1, None), ("b3", 1, None)]),
    ("txt", "+ a b\n- b\n", "read as stamina", 'split: "spaces"',
     [("+ab", 1, None), ("-b", 1, None)]),
    ("txt", "ab:3\nba:2\n", 'first is ["a", "b", ":", "3"]', 'separator: ":"',
     [("ab", 3, None), ("ba", 2, None)]),
    ("txt", "a, b\nb, a, a\n", 'first is ["a,", "b"]', 'split: "spaces"',
     [("a,b", 1, None), ("b,a,a", 1, None)]),
    ("txt", "a\nε\n", ":2: ε is read as a symbol", 'alphabet: "aε"', [("a", 1, None), ("ε", 1, None)]),
    ("txt", "a\n\u200ba\n", ":2: the invisible character U+200B", 'alphabet: "a\\u{200b}"',
     [("a", 1, None), ("\u200ba", 1, None)]),
    ("csv", "word\n11\n1.1E+11\n", ":3: a spreadsheet", "word: 1", [("11", 1, None), ("1.1E+11", 1, None)]),
    ("txt", "my corpus\nab\nba\nabb\n", "skip:", "skip: 1", PLAIN + [("abb", 1, None)]),
    ("tsv", 'word\tcount\n"ab\t2\nbb\t1\nba"\t3\n', ":2: quotes join lines 2 to 4", 'format: "words"',
     [('"ab', 2, None), ("bb", 1, None), ('ba"', 3, None)]),
    ("tsv", 'word\tcount\n"ab\t2\nbb\t1\n', 'format: "words"', 'format: "words"',
     [('"ab', 2, None), ("bb", 1, None)]),
]


def load(extension, text, options=""):
    """The rows, or None after an error, and the messages."""
    code = (f'D = load(args[0]{options and ", " + options}); save([[join(symbols(D[i]), ""), '
            'str(weights(D)[i]), labels(D)[i]] for i in range(len(D))], "-", format: "json")')
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"file.{extension}"
        path.write_text(text, encoding="utf-8")
        run = subprocess.run([PROGRAM, "-e", code, path], capture_output=True, encoding="utf-8", check=False)
    return json.loads(run.stdout) if run.returncode == 0 else None, run.stderr


def as_text(rows):
    return [[word, str(weight), label] for word, weight, label in rows]


class Doubts(unittest.TestCase):
    def test_clean_files_get_only_the_note(self):
        for extension, text, rows in CLEAN:
            with self.subTest(text):
                found, messages = load(extension, text)
                self.assertEqual(found, as_text(rows))
                self.assertRegex(messages, rf"\A.*note: .*: read as .*: {len(rows)} words? over .*\n\Z")

    def test_no_note_without_a_guess(self):
        self.assertEqual(load("csv", "word\nab\nba\n", 'header: true, split: "chars"'), (as_text(PLAIN), ""))

    def test_a_message_shows_the_doubt_and_an_option_settles_it(self):
        for extension, text, message, options, rows in DOUBTFUL:
            with self.subTest(text):
                self.assertIn(message, load(extension, text)[1])
                settled, messages = load(extension, text, options)
                self.assertEqual(settled, as_text(rows))
                self.assertNotIn("warning", messages)

    def test_labels_that_are_not_negative(self):
        for yes, no in (("1", "0"), ("TRUE", "FALSE"), ("yes", "no")):
            rows, messages = load("csv", f"word,label\nab,{yes}\nba,{no}\n")
            self.assertEqual(rows, [["ab", "1", yes], ["ba", "1", no]])
            self.assertIn(f'those labelled "{no}" as positive', messages)
        self.assertIn("1 row with no label", load("abbadingo", "2 1\n1 1 a\n-1 2 a a\n")[1])
        self.assertEqual(load("abbadingo", "2 1\n1 1 a\n0 2 a a\n")[1], "")

    def test_files_that_only_hold_the_list(self):
        self.assertIn("rich text", load("txt", "{\\rtf1\\ansi\nab\\\nba}")[1])
        self.assertIn("web page", load("txt", "\n<!doctype html>\n<html>ab</html>")[1])

    def test_a_header_alone(self):
        self.assertIn("no rows below it", load("csv", "word,count\n")[1])

    def test_joined_lines_in_a_table(self):
        self.assertIn("quotes join lines 2 to 3", load("tsv", 'a\tb\n"x\t2\ny"\t3\n', "table: true")[1])


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    failed = len({getattr(test, "test_case", test) for test, _ in result.failures + result.errors})
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)

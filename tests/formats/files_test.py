#!/usr/bin/env python3
"""What load and save do with bytes, pipes, permissions and full disks, which a script cannot set up."""
import gzip
import os
import resource
import stat
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("PFA", ROOT / "build" / "pfa"))
SHOW_WORDS = 'print(join([str(w) for w in load(args[0]%s)], "|"))'
MODEL = "pfa { start s;  s -a-> t : 1/3;  s -b-> s : 1/3;  final s : 1/3, t }"


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_pfa(self, code, *arguments, flags=(), stdin=b"", **options):
        run = subprocess.run([PROGRAM, *flags, "-e", code, *arguments], cwd=self.folder, input=stdin,
                             capture_output=True, timeout=300, check=False, **options)
        self.assertIn(run.returncode, (0, 1), run.stderr)
        self.assertNotIn(b"Sanitizer", run.stderr)
        return run.stdout.decode() if run.returncode == 0 else "FAILED " + run.stderr.decode()

    def words(self, data, options="", name="words.txt"):
        (self.folder / name).write_bytes(data)
        return self.run_pfa(SHOW_WORDS % options, name)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def test_line_ends_and_marks(self):
        for data in (b"ab\nc\n", b"ab\r\nc", b"ab\rc\r", b"\xef\xbb\xbfab\r\r\n\xef\xbb\xbfc"):
            self.assertEqual(self.words(data, ", empty: true"), "ab|c\n", data)

    def test_encodings(self):
        for encoding in ("latin1", "utf-16", "cp1252"):
            data = "a\r\nçé\r\n".encode(encoding)
            self.assertEqual(self.words(data, f', encoding: "{encoding}"'), "a|çé\n")
            self.assertIn("encoding:", self.words(data))
        self.assertIn("words.txt:2: the file is not UTF-8", self.words(b"a\n\xe7\n"))
        self.assertIn(":2: the text is not valid ascii", self.words(b"a\n\xe7", ', encoding: "ascii"'))
        self.assertIn("there is no encoding", self.words(b"a", ', encoding: "klingon"'))
        self.assertEqual(self.words("אב".encode("cp1255"), ', encoding: "cp1255"'), "אב\n")
        word = "a" + "😀" * 40000
        self.assertEqual(self.words(word.encode("utf-16-le"), ', encoding: "utf-16le"'), word + "\n")
        self.assertIn("not valid utf-16le", self.words(b"a\0b", ', encoding: "utf-16le"'))
        self.assertIn("unxz", self.words(b"\xfd7zXZ\0"))
        self.assertIn("zip archive", self.words(b"PK\3\4\0\0"))

    def test_binary_automata_are_named(self):
        self.assertIn("an HFST archive", self.words(b"HFST\0\x35\0\0version\0"))
        self.assertIn("an HFST archive", self.words(b"\1\0\xff", name="x.hfstol"))
        self.assertIn("KenLM", self.words(b"mmap lm \0"))
        self.assertIn("foma's own format", self.words(gzip.compress(b"##foma-net 1.0##\n")))

    def test_an_arpa_file_may_list_both_unicode_forms_of_a_word(self):
        (self.folder / "m.arpa").write_text(
            "\\data\\\nngram 1=3\nngram 2=2\n\\1-grams:\n"
            "-0.90309 e\u0301 -99\n-0.425969 \xe9 -99\n-0.30103 </s>\n"
            "\\2-grams:\n0 e\u0301 \xe9\n0 \xe9 </s>\n\\end\\\n", encoding="utf-8")
        shown = self.run_pfa('[round(prob(load("m.arpa"), word(w)), 4) for w in [["é"], ["é#2", "é"]]]')
        self.assertEqual(shown, "[0.375, 0.125]\n")

    def test_gzip(self):
        packed = gzip.compress(b"ab\n" * 1000)
        self.assertEqual(self.words(packed + gzip.compress(b"c\n"), name="plain-name"), "ab|" * 1000 + "c\n")
        self.assertIn("the gzip data is cut off", self.words(packed[:-3]))
        self.assertIn("the gzip data is damaged", self.words(packed[:-8] + bytes(8)))
        self.assertIn(":1001: the gzip data ends here, but the file goes on", self.words(packed + b"c\n"))
        self.assertEqual(self.words(gzip.compress(b"c\n") + bytes(100)), "c\n")
        self.run_pfa('save(["ab"], "out.CSV.GZ")')
        self.assertEqual(gzip.decompress((self.folder / "out.CSV.GZ").read_bytes()), b"word\nab\n")

    def test_standard_streams(self):
        packed = gzip.compress(b"2 2\n2 0 1\n1 1\n")
        self.assertEqual(self.run_pfa(SHOW_WORDS % "", "-", stdin=packed), "01|1\n")
        self.assertIn("<stdin>:2:", self.run_pfa('load("-")', stdin=b"a\t1\nb\t-1\n"))
        self.assertEqual(self.run_pfa('print(1); save(["a"], "-"); print(2)', flags=["--safe"]), "1\na\n2\n")
        self.assertIn("Is a directory", self.run_pfa('load(".")'))

    def test_endless_input(self):
        small = ["--max-memory", "20M"]
        for code in ('load("/dev/zero")', 'load("/dev/zero", encoding: "utf-16")', 'import "/dev/zero"'):
            self.assertIn("the byte 0x00", self.run_pfa(code, flags=small))
        for byte, message in ((b"\0", "the byte 0x00"), (b"a", "out of memory")):
            bomb = gzip.compress(byte * 2**20) * 2000
            self.assertIn(message, self.run_pfa('load("-")', flags=small, stdin=bomb))

    def test_waiting_for_a_pipe_ends_at_the_timeout(self):
        os.mkfifo(self.folder / "pipe")
        for code in ('load("pipe")', 'import "pipe"'):
            run = subprocess.run([PROGRAM, "--timeout", "1", "-e", code], cwd=self.folder,
                                 capture_output=True, timeout=300, check=False)
            self.assertIn(b"the time limit ran out", run.stderr)

    def test_libraries_keep_to_the_memory_limit(self):
        texts = {"a.json": '["\\n' + "a" * 3000000 + '", 1' + "0" * 300000 + "]",
                 "b.csv": 'word\n"' + "a" * 3000000 + '"\n',
                 "c.xes": "<log>" + "<a>" * 200000}
        for name, text in texts.items():
            (self.folder / name).write_text(text)
            self.assertIn("out of memory", self.run_pfa("load(args[0])", name, flags=["--max-memory", "6M"]))

    def test_pasted_scripts_have_no_break_spaces(self):
        code = " a = regex('a')\n é = a∪a∩a⊗a\n print(é == a and true)"
        self.assertEqual(self.run_pfa(code.replace(" ", "\u00a0")), "true\n")

    def test_a_very_long_list_of_parameters(self):
        names = ",".join(f"p{i}" for i in range(200000))
        (self.folder / "wide.pfa").write_text(f"fn f({names}, p7) {{ 1 }}")
        self.assertIn("two parameters are called p7", self.run_pfa('import "wide.pfa"'))

    def test_a_huge_tag_is_refused(self):
        data = b'<structure a="' + b"a" * 3000000 + b'"/>'
        self.assertIn("a.jff:1: this XML has a tag or a text of more than", self.words(data, name="a.jff"))

    def test_wide_classes_are_not_multiplied(self):
        code = 'print("一二" in regex("([一-凿]?){100}"))'
        self.assertEqual(self.run_pfa(code, flags=["--max-memory", "20M"]), "true\n")

    def test_safe_mode_writes_nothing(self):
        self.assertIn("safe mode", self.run_pfa('save(["a"], "out.txt")', flags=["--safe"]))
        self.assertEqual(self.names(), [])

    def test_replacing_keeps_links_and_permissions(self):
        target = self.folder / "target.txt"
        target.write_text("old")
        target.chmod(0o640)
        (self.folder / "link.txt").symlink_to("target.txt")
        self.run_pfa('save(["new"], "link.txt"); save(["a"], "fresh.txt")', umask=0o027)
        self.assertEqual(target.read_text(), "new\n")
        self.assertTrue((self.folder / "link.txt").is_symlink())
        for name in ("target.txt", "fresh.txt"):
            self.assertEqual(stat.S_IMODE((self.folder / name).stat().st_mode), 0o640)

    def test_failure_leaves_the_old_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        for name in ("old.txt", "old.txt.gz"):
            (self.folder / name).write_text("old")
            many = "[str(i^3) for i in range(30000)]"
            self.assertIn("File too large", self.run_pfa(f"save({many}, args[0])", name, preexec_fn=limit))
            self.assertIn("empty word", self.run_pfa(f'save({many} + ["<eps>"], args[0])', name))
            self.assertEqual((self.folder / name).read_text(), "old")
        self.assertEqual(self.names(), ["old.txt", "old.txt.gz"])

    def test_a_pipe_is_written_and_not_replaced(self):
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.run_pfa('save(["ab"], "pipe")')
        self.assertEqual(os.read(reader, 100), b"ab\n")
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_every_cut_names_file_and_line(self):
        """These formats show where they end, so no cut before the last line's end may load."""
        self.run_pfa(f'M = {MODEL};  D = sample(["010", "", "11"], negative: ["1"])\n'
                     'save(M, "a.json"); save(D, "b.json"); save(M, "c.pfa"); save(support(M), "d.jff")\n'
                     'save(D, "e.abbadingo"); save(D[0:3], "f.pautomac"); save(learn(D, ngram(2)), "g.arpa")')
        self.assertEqual(len(self.names()), 7)
        cuts = []
        for path in list(self.folder.iterdir()):
            data = path.read_bytes().rstrip()
            for size in range(1, len(data)):
                cuts.append(f"{size}{path.name}")
                (self.folder / cuts[-1]).write_bytes(data[:size])
        errors = self.run_pfa("for cut in args { print(try(fn() { load(cut) }).error) }", *cuts).splitlines()
        self.assertEqual(len(errors), len(cuts))
        for name, error in zip(cuts, errors):
            self.assertRegex(error, f"^{name}:([0-9]+: | this is not an ARPA file)")


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    failed = len(result.failures) + len(result.errors)
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)

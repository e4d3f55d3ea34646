#!/usr/bin/env python3
"""Where a picture goes, and what happens when the program that makes it is missing, fails or never ends."""
import base64
import os
import pty
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from workshop import FIRST, PATIENCE, PROGRAM, Workshop, main

ENDLESS = "echo $$ > id.new; mv id.new id; exec sleep 6000"


class Programs(Workshop):
    def test_a_missing_program_names_its_package(self):
        self.refuses(FIRST + 'draw(A, "a.svg")', "dot", "package graphviz", PATH=str(self.folder))
        self.refuses("plot([1, 2])", "package gnuplot-nox", PATH=str(self.folder))
        self.assertEqual(self.files(), [])

    def test_an_svg_chart_needs_no_gnuplot(self):
        self.pfa('plot([1, 2], title: "Rising", path: "a.svg")', PATH=str(self.folder))
        self.assertIn(">Rising<", (self.folder / "a.svg").read_text())

    def test_the_rest_works_without_them(self):
        run = self.pfa(FIRST + 'draw(A, "a.dot");  draw(A, "a.tex");  plot({a: 1})', PATH=str(self.folder))
        self.assertIn("package graphviz", run.stderr)
        self.assertIn("█", run.stdout)
        self.assertEqual(self.files(), ["a.dot", "a.tex"])

    def test_a_failure_is_quoted_and_leaves_the_old_file(self):
        (self.folder / "a.svg").write_text("old")
        for script, part in [("echo half; echo out of ink >&2; exit 3", "status 3: out of ink"),
                             ("kill -KILL $$", "dot was stopped")]:
            self.refuses(FIRST + 'draw(A, "a.svg")', part, PATH=self.stand_in("dot", script))
            self.assertEqual((self.files(), (self.folder / "a.svg").read_text()), (["a.svg"], "old"))

    def test_much_input_and_output_at_once(self):
        code = 'plot(range(100000), kind: "bar", path: "a.svg")'
        self.pfa(code, PATH=self.stand_in("gnuplot", "head -c 1000000 /dev/zero >&2; exec cat"))
        self.assertIn("\n99999 99999 0\n", (self.folder / "a.svg").read_text())
        self.refuses(code, "status 1", PATH=self.stand_in("gnuplot", "exit 1"))

    def test_the_memory_limit_ends_the_program(self):
        hog = "import time; hoard = b'x' * (300 << 20); time.sleep(6000)"
        path = self.stand_in("dot", f'echo $$ > id; exec {sys.executable} -c "{hog}"')
        self.refuses(FIRST + 'draw(A, "a.svg")', "out of memory", flags=["--max-memory", "8M"], PATH=path)
        self.assertRaises(ProcessLookupError, os.kill, int(self.wait_for("id")), 0)
        self.pfa(FIRST + 'draw(A, "a.png");  plot([1, 2], path: "b.png")', "--max-memory", "8M")

    def wait_for(self, name):
        """The text of a file that a stand-in writes."""
        deadline = time.monotonic() + PATIENCE
        while not (self.folder / name).exists():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        return (self.folder / name).read_text().strip()

    def check_that_it_ends_the_program(self, signal_number, message):
        variables = {**os.environ, "PATH": self.stand_in("dot", ENDLESS)}
        with subprocess.Popen([PROGRAM, "-e", FIRST + 'draw(A, "a.svg")'], cwd=self.folder, env=variables,
                              stderr=subprocess.PIPE,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            child = int(self.wait_for("id"))
            process.send_signal(signal_number)
            self.assertIn(message, process.communicate(timeout=PATIENCE)[1])
        self.assertRaises(ProcessLookupError, os.kill, child, 0)
        self.assertEqual(self.files(), ["id"])

    def test_a_timeout_ends_the_program(self):
        self.check_that_it_ends_the_program(signal.SIGALRM, b"time limit")

    def test_an_interrupt_ends_the_program(self):
        self.check_that_it_ends_the_program(signal.SIGINT, b"interrupted")

    def on_terminal(self, **variables):
        """What draw(A) writes to a terminal, in an environment with little but these variables."""
        ours, theirs = pty.openpty()
        variables = {"PATH": os.environ["PATH"], "TERM": "xterm", "TMPDIR": str(self.folder), **variables}
        written = b""
        with subprocess.Popen([PROGRAM, "-e", FIRST + "draw(A)"], cwd=self.folder, env=variables,
                              stdout=theirs, stderr=theirs) as process, \
                open(ours, "rb", buffering=0) as terminal:
            os.close(theirs)
            try:
                while chunk := terminal.read(65536):
                    written += chunk
            except OSError:  # The other end has closed.
                pass
        self.assertEqual(process.returncode, 0, written)
        return written

    def png(self):
        self.pfa(FIRST + 'draw(A, "a.png")')
        return (self.folder / "a.png").read_bytes()

    def test_kitty_gets_the_png_in_chunks(self):
        chunks = re.findall(rb"\033_G([^;]*);([^\033]*)\033\\", self.on_terminal(TERM="xterm-kitty"))
        self.assertEqual([keys for keys, _ in chunks],
                         [b"a=T,f=100,q=2,m=1"] + [b"m=1"] * (len(chunks) - 2) + [b"m=0"])
        self.assertLessEqual(max(len(data) for _, data in chunks), 4096)
        self.assertEqual(base64.b64decode(b"".join(data for _, data in chunks), validate=True), self.png())

    def test_iterm_gets_the_png(self):
        written = self.on_terminal(TERM_PROGRAM="iTerm.app")
        found = re.search(rb"\033]1337;File=inline=1;size=(\d+):(.*)\a", written)
        png = self.png()
        self.assertEqual((int(found[1]), base64.b64decode(found[2], validate=True)), (len(png), png))

    def test_a_desktop_gets_a_viewer(self):
        path = self.stand_in("xdg-open", 'echo "$1" > new; mv new opened')
        written = self.on_terminal(DISPLAY="none", PATH=path)
        opened = self.wait_for("opened")
        self.assertIn(opened.encode(), written)
        self.assertEqual(Path(opened).read_bytes(), self.png())

    def test_otherwise_a_new_file_is_written_and_named(self):
        (self.folder / "drawing-1.svg").write_text("mine")
        self.assertIn(b"drawing-2.svg", self.on_terminal(TERM_PROGRAM="iTerm.app", TMUX="yes"))
        path = self.stand_in("xdg-open", "touch opened")
        run = self.pfa(FIRST + "draw(A)", TERM="xterm-kitty", DISPLAY="none", PATH=path)
        self.assertEqual((run.stdout, "drawing-3.svg" in run.stderr), ("", True))
        self.assertEqual(self.files(), ["drawing-1.svg", "drawing-2.svg", "drawing-3.svg"])
        self.assertEqual((self.folder / "drawing-1.svg").read_text(), "mine")
        self.assertIn("q2", self.svg_texts("drawing-3.svg"))


if __name__ == "__main__":
    main()

"""The REPL on a pseudo-terminal."""
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time

from checks import PATIENCE, PROGRAM

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|[\r\a]")
PROGRESS = re.compile(r"\r[^\r\n]* \(\d+ s\)\x1b\[K")
UP, CTRL_C, CTRL_D, CTRL_U = "\x1b[A", "\x03", "\x04", "\x15"


class Terminal:
    def __init__(self, folder, *words, columns=200, output=None, wrapper=(), **environment):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 50, columns, 0, 0))
        inherited = {name: value for name, value in os.environ.items()
                     if name not in ("NO_COLOR", "PFA_HISTORY", "DISPLAY", "WAYLAND_DISPLAY", "TERM_PROGRAM",
                                     "LC_TERMINAL")}
        self.process = subprocess.Popen(
            [*wrapper, PROGRAM, *words], stdin=slave, stdout=output or slave, stderr=slave, cwd=folder,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            env={**inherited, "TERM": "xterm", "HOME": str(folder), "INPUTRC": os.devnull, **environment})
        os.close(slave)
        self.forget()

    def __enter__(self):
        self.greeting = self.expect("pfa> ")
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure and self.process.poll() is None:
                self.send(CTRL_U + CTRL_D)
                assert self.process.wait(PATIENCE) == 0
        finally:
            self.process.kill()
            self.process.wait()
            os.close(self.master)

    def send(self, keys):
        os.write(self.master, keys.encode())

    def paste(self, keys, until):
        """Sends more than the terminal can hold, and gives what is shown up to the prompt after `until`."""
        waiting, shown = memoryview(keys.encode()), bytearray()
        deadline = time.monotonic() + PATIENCE
        os.set_blocking(self.master, False)
        while b"pfa>" not in shown[-1000:].partition(until)[2]:
            readable, writable, _ = select.select([self.master], [self.master] if waiting else [], [], 1)
            assert time.monotonic() < deadline, shown[-1000:]
            shown += os.read(self.master, 500) if readable else b""
            waiting = waiting[os.write(self.master, waiting[:500]) if writable else 0:]
        os.set_blocking(self.master, True)
        return shown

    def expect(self, text):
        """Waits for the text, and gives what was shown from the last such text up to this one.

        Progress lines are left out, since on a slow machine any statement may show them.
        """
        def unseen():
            return ESCAPES.sub("", PROGRESS.sub("", self.raw.decode(errors="ignore")))[self.seen:]

        self.read_until(lambda: text in unseen())
        before = unseen().partition(text)[0]
        self.seen += len(before) + len(text)
        return before

    def expect_progress(self, text):
        self.read_until(lambda: text in "".join(PROGRESS.findall(self.raw.decode(errors="ignore"))))

    def read_until(self, is_done):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            assert select.select([self.master], [], [], max(deadline - time.monotonic(), 0))[0], self.raw
            self.raw += os.read(self.master, 65536)

    def forget(self):
        self.raw = b""
        self.seen = 0

    def enter(self, keys, prompt="pfa> "):
        """Types a line, and gives what is printed before the next prompt."""
        self.send(keys + "\r")
        self.expect("\n")
        return self.expect(prompt).rstrip("\n")

    def complete(self, keys, completed):
        self.send(keys + "\t")
        self.expect(completed)

    def interrupt(self):
        self.send(CTRL_C)
        return self.expect("pfa> ")

"""A `pfa --json` in a scratch folder, for tests that make many calls, any of which might kill it."""
import json
import os
import resource
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = os.path.abspath(os.environ.get("PFA", Path(__file__).resolve().parents[2] / "build" / "pfa"))
PATIENCE = 300  # Seconds without a reply that count as a hang, on however busy a machine.


class Broken(Exception):
    """The program crashed, hung, or wrote what only a sanitizer or a library would."""


class Server:
    def __init__(self, *options, prelude="", limits=None):
        """`limits` maps each resource.RLIMIT_ to a value, as `ulimit` would set it."""
        self.options, self.prelude, self.limits = options, prelude, limits or {}
        self.folder = tempfile.TemporaryDirectory()
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.folder.cleanup()

    def set_limits(self):
        for kind, value in self.limits.items():
            resource.setrlimit(kind, (value, value))

    def start(self):
        # With no display, nothing can open a viewer.
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        environment.update(HOME=self.folder.name, TMPDIR=self.folder.name)
        self.messages = tempfile.TemporaryFile()
        self.process = subprocess.Popen([PROGRAM, "--json", *self.options], cwd=self.folder.name,
                                        env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=self.messages, preexec_fn=self.set_limits)
        # Once it has replied, it is ready for an interrupt too.
        reply = self.evaluate(self.prelude)
        assert reply["ok"], reply

    def stop(self, expected_status=0):
        """Leaks show only now, so it raises Broken too."""
        process, self.process = self.process, None
        if process is None:
            return
        try:
            process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
        with self.messages:
            self.messages.seek(0)
            messages = self.messages.read().decode(errors="replace")
        if process.returncode != expected_status or messages:
            raise Broken(f"exit status {process.returncode}\n{messages[:3000]}".rstrip())

    def has_reply(self, seconds):
        return bool(select.select([self.process.stdout], [], [], seconds)[0])

    def interrupt(self):
        """One that comes before the code has started is for nothing, so they are sent until one works."""
        deadline = time.monotonic() + PATIENCE
        while not self.has_reply(0.02) and time.monotonic() < deadline:
            self.process.send_signal(signal.SIGINT)
        return self.has_reply(0)

    def evaluate(self, code, interrupt_after=None):
        """The reply. After Broken or exit(), the next call starts the program again."""
        if self.process is None:
            self.start()
        self.process.stdin.write(json.dumps({"evaluate": code}).encode() + b"\n")
        self.process.stdin.flush()
        if not (self.has_reply(interrupt_after or PATIENCE) or (interrupt_after and self.interrupt())):
            self.process.kill()
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            self.stop(expected_status=None)
        reply = json.loads(line.decode())
        if "exit" in reply:
            self.stop(reply["exit"])
        return reply


def summarise(count, faults):
    """Prints the faults and the counts, and gives the exit status."""
    for name, fault in faults.items():
        print(f"FAIL {name[:200]}: {fault}")
    print(f"{max(count - len(faults), 0)} passed, {len(faults)} failed")
    return 1 if faults or not count else 0

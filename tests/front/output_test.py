#!/usr/bin/env python3
"""What a script has printed outlasts the signal that ends it."""
import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager

from checks import PATIENCE, PROGRAM, run_tests

ENDING_SIGNALS = signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2
GATE = 'gate = load("gate", format: "text")'


@contextmanager
def started(folder, code, output, ignored=None):
    """Gives the process once it has come to GATE."""
    def prepare():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

    (folder / "gate").unlink(missing_ok=True)
    os.mkfifo(folder / "gate")
    with subprocess.Popen([PROGRAM, "-e", code], cwd=folder, stdout=output, preexec_fn=prepare) as process:
        try:
            with open(folder / "gate", "w", encoding="utf-8") as gate:
                yield process, gate
        finally:
            process.kill()


def test_a_signal_that_can_be_caught_loses_nothing(folder):
    for number in ENDING_SIGNALS:
        with open(folder / "log", "w", encoding="utf-8") as log:
            with started(folder, f"for i in range(30000) {{ print(i) }}; {GATE}", log) as (process, _):
                process.send_signal(number)
                assert process.wait(PATIENCE) == -number
        assert (folder / "log").read_text() == "".join(f"{i}\n" for i in range(30000)), number


def test_output_arrives_while_the_script_waits_or_works(folder):
    with started(folder, f"print(1); {GATE}; print(2); while true {{}}", subprocess.PIPE) as (process, gate):
        assert process.stdout.readline() == b"1\n"
        gate.close()
        assert process.stdout.readline() == b"2\n"


def test_a_reader_that_takes_nothing_cannot_keep_the_script_alive(folder):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    try:
        while True:
            os.write(writer, b"full")
    except BlockingIOError:
        os.set_blocking(writer, True)
    with started(folder, f"print(1); {GATE}", writer) as (process, _):
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
    os.close(reader)
    os.close(writer)


def test_nohup_still_holds(folder):
    with started(folder, f"{GATE}; print(1)", subprocess.PIPE, ignored=signal.SIGHUP) as (process, gate):
        process.send_signal(signal.SIGHUP)
        gate.close()
        assert process.stdout.read() == b"1\n" and process.wait(PATIENCE) == 0


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

#!/usr/bin/env python3
"""Saving where it cannot succeed, or over something unusual: the old file stays whole, with no litter."""
import gzip
import os
import random
import signal
import stat
import subprocess
import sys

from checks import PATIENCE, PROGRAM, run_tests
from terminal import Terminal

MODEL = 'A = random_pfa(12, "ab");  D = generate(A, 300)'
WRITERS = {
    "a.pfa": "save(A, {})", "a.json": "save(A, {})", "a.att": "save(A, {})", "a.pfa.gz": "save(A, {})",
    "a.csv": "save(D, {})", "a.txt": "save(D, {})", "a.arpa": "save(learn(D, ngram(3)), {})",
    "a.jff": "save(support(A), {})", "a.dot": "draw(A, {})", "a.svg": "plot([1, 2], path: {})"}
FLOOD = 'repeat("a", 10^7)'

# Without its capabilities, root obeys permissions like any other owner.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def pfa(folder, code, wrapper=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*wrapper, PROGRAM, "-e", code], cwd=folder, encoding="utf-8", timeout=PATIENCE,
                          check=False, **options)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def with_old_files(folder):
    for name in [*WRITERS, "a.syms"]:
        (folder / name).write_text("old")
    return contents(folder)


def check_every_writer_fails(terminal, cause, prefix=""):
    terminal.enter(MODEL)
    for name, call in WRITERS.items():
        said = terminal.enter(call.format(f'"{prefix}{name}"'))
        assert f"error: cannot write {prefix}{name}: {cause}" in said and "hint: " in said, said
    assert terminal.enter("len(D)") == "300"


def test_no_room_leaves_the_old_files_and_the_prompt(folder):
    before = with_old_files(folder)
    with Terminal(folder, wrapper=["prlimit", "--fsize=100"], PFA_HISTORY="") as terminal:
        check_every_writer_fails(terminal, "File too large")
        check_every_writer_fails(terminal, "File too large", prefix="new-")
    assert contents(folder) == before


def test_a_full_device(folder):
    for name in WRITERS:
        (folder / name).symlink_to("/dev/full")
    with Terminal(folder, PFA_HISTORY="") as terminal:
        check_every_writer_fails(terminal, "No space left on device")
    assert sorted(os.listdir(folder)) == sorted(WRITERS)


def test_a_read_only_folder_or_file(folder):
    before = with_old_files(folder)
    folder.chmod(0o555)
    with Terminal(folder, wrapper=UNPRIVILEGED) as terminal:
        check_every_writer_fails(terminal, "Permission denied")
        check_every_writer_fails(terminal, "Permission denied", prefix="new-")
        assert "cannot write drawing-1.svg" in terminal.enter("draw(dfa { start p })")
    folder.chmod(0o755)
    (folder / "a.txt").chmod(0o444)
    assert "Permission denied" in pfa(folder, 'save("new", "a.txt")', UNPRIVILEGED).stderr
    assert contents(folder) == before


def test_a_symbol_table_that_cannot_be_written_keeps_the_old_model(folder):
    (folder / "a.att").write_text("old")
    (folder / "a.syms").symlink_to("/dev/full")
    assert "cannot write a.syms" in pfa(folder, MODEL + '; save(A, "a.att")').stderr
    assert (folder / "a.att").read_text() == "old" and len(os.listdir(folder)) == 2


def has_nameless_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


def test_a_kill_during_a_save_leaves_the_old_file_and_nothing_else(folder):
    """The model's file is open while the program waits for the pipe that is to take its symbols."""
    (folder / "a.att").write_text("old")
    os.mkfifo(folder / "gate")
    code = 'save(regex("a", alphabet: ["a"] + [str(i) for i in range(10^5)]), "a.att", symbols: "gate")'
    for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
        with subprocess.Popen([PROGRAM, "-e", code], cwd=folder,
                              preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process, \
                open(folder / "gate", "rb") as gate:
            assert gate.read(1)
            process.send_signal(number)
            assert process.wait(PATIENCE) == -number
        assert (folder / "a.att").read_text() == "old"
        assert sorted(os.listdir(folder)) == ["a.att", "gate"] or not has_nameless_files(folder)


def test_links_are_followed_and_permissions_kept(folder):
    (folder / "far").mkdir()
    (folder / "far/real").write_text("old")
    (folder / "far/real").chmod(0o640)
    for link, target in {"first": "far/second", "far/second": "real", "dangling": "far/new"}.items():
        (folder / link).symlink_to(target)
    assert pfa(folder, 'save("one", "first"); save("two", "dangling")', umask=0o077).returncode == 0
    assert contents(folder / "far") == {"real": "one", "second": "one", "new": "two"}
    assert all((folder / link).is_symlink() for link in ("first", "far/second", "dangling"))
    modes = [stat.S_IMODE((folder / "far" / name).stat().st_mode) for name in ("real", "new")]
    assert modes == [0o640, 0o600]


def test_what_is_no_file(folder):
    (folder / "inner").mkdir()
    (folder / "loop").symlink_to("loop")
    for path, cause in {"inner": "Is a directory", "inner/": "Is a directory", "loop": "Too many levels",
                        "none/a": "folder must exist", "": "give the file a name",
                        "a" * 300: "name too long"}.items():
        result = pfa(folder, f'save("text", "{path}")')
        assert result.returncode == 1 and cause in result.stderr, result
    assert sorted(os.listdir(folder)) == ["inner", "loop"] and not os.listdir(folder / "inner")


def test_a_pipe_is_written_and_its_closing_is_only_an_error(folder):
    os.mkfifo(folder / "pipe")
    with Terminal(folder) as terminal:
        terminal.send('x = 42;  save("text", "pipe")\r')
        assert (folder / "pipe").read_text() == "text"
        terminal.expect("\npfa> ")
        terminal.send(f'save({FLOOD}, "pipe")\r')
        with open(folder / "pipe", "rb") as pipe:
            assert pipe.read(1) == b"a"
        assert "cannot write pipe: Broken pipe" in terminal.expect("\npfa> ")
        assert terminal.enter("x") == "42"


def test_ctrl_c_ends_the_wait_for_a_pipe_and_what_was_sent_does_not_pass_for_whole(folder):
    (folder / "noise").write_text(random.Random(1).randbytes(10**6).hex())
    os.mkfifo(folder / "pipe.gz")
    with Terminal(folder) as terminal:
        terminal.send('save(load("noise", format: "text"), "pipe.gz")\r')
        with open(folder / "pipe.gz", "rb") as pipe:
            sent = pipe.read(1)
            assert "interrupted" in terminal.interrupt()
            sent += pipe.read()
        terminal.send('print(6 * 7);  save("text", "pipe.gz")\r')
        terminal.expect("42\n")
        assert "interrupted" in terminal.interrupt()
    assert subprocess.run(["gzip", "-t"], input=sent, capture_output=True, check=False).returncode == 1


def test_a_large_compressed_file_is_whole(folder):
    text = random.Random(2).randbytes(300_001).hex()
    (folder / "noise").write_text(text)
    assert pfa(folder, 'save(load("noise", format: "text"), "a.gz"); save("", "b.gz")').returncode == 0
    assert [gzip.decompress((folder / name).read_bytes()).decode() for name in ("a.gz", "b.gz")] == [text, ""]


def test_a_stream_of_the_shell_is_not_replaced(folder):
    (folder / "log").write_text("old ")
    with open(folder / "log", "a") as log:
        pfa(folder, 'print(1); save("two ", "/dev/stdout"); print(3)', stdout=log)
        pfa(folder, 'save("four ", "/dev/stderr"); save("five", "/dev/fd/2")', stderr=log)
    assert contents(folder) == {"log": "old 1\ntwo 3\nfour five"}


def test_a_closed_output_ends_a_script_quietly_and_not_the_prompt(folder):
    reader, writer = os.pipe()
    os.close(reader)
    for code in ("1", "while true { try(fn() { print(1) }) }"):
        result = pfa(folder, code, stdout=writer)
        assert (result.returncode, result.stderr) == (-signal.SIGPIPE, "")
    with Terminal(folder, output=writer) as terminal:
        assert "cannot write to standard output: Broken pipe" in terminal.enter("x = 42;  x")
        terminal.enter('save(str(x), "kept")')
    os.close(writer)
    assert (folder / "kept").read_text() == "42"


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

#!/usr/bin/env python3
"""The options, the ways to give a script, the two output streams and the exit status."""
import re
import signal
import subprocess
import sys

from checks import PATIENCE, PROGRAM, run_tests


def pfa(*words, given="", status=0, **options):
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run([PROGRAM, *words], input=given, stderr=subprocess.PIPE, encoding="utf-8",
                            errors="replace", timeout=PATIENCE, check=False, **options)
    assert result.returncode == status, (words, result.returncode, result.stderr)
    return result


def test_standard_input_has_no_prompt_or_echo(_):
    result = pfa(given='x = 2\nx * 3\n"a"')
    assert (result.stdout, result.stderr) == ('6\n"a"\n', "")
    assert pfa("-", "one", given="args").stdout == '["one"]\n'
    assert pfa(given="").stdout == ""


def test_arguments_reach_the_script(folder):
    (folder / "s.pfa").write_text("args\nhere\n")
    assert pfa("--quiet", "s.pfa", "a b", "--seed", cwd=folder).stdout == '["a b", "--seed"]\n"."\n'
    assert pfa(folder / "s.pfa").stdout == f'[]\n"{folder}"\n'
    assert pfa("-e", "args", "-5", "x").stdout == '["-5", "x"]\n'
    assert pfa("-e", "args", "--", "--quiet").stdout == '["--quiet"]\n'
    assert "not UTF-8" in pfa("-e", "args", b"\xff", status=1).stderr


def test_a_script_with_a_hash_bang_line_is_a_program(folder):
    script = folder / "tool"
    script.write_text(f"#!{PROGRAM}\nprint(args[0])\n")
    script.chmod(0o755)
    assert subprocess.run([script, "hello"], capture_output=True, check=True).stdout == b"hello\n"


def test_a_byte_order_mark_and_crlf_change_nothing(folder):
    text = '## Help.\nfn f() { 1 }\nA = dfa {\n start p\n}\nif false { 1 }\nelse { """a\nb""" }\nhelp(f)\nA\n'
    (folder / "s.pfa").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert pfa(folder / "s.pfa").stdout == pfa(given=text).stdout != ""


def test_other_encodings_are_named(folder):
    for encoding in ("latin-1", "utf-16", "utf-16-le"):
        (folder / "s.pfa").write_bytes('"é"'.encode(encoding))
        assert "save the file as UTF-8" in pfa(folder / "s.pfa", status=1).stderr


def test_a_script_is_parsed_whole_and_stops_at_its_first_error(_):
    assert pfa(given="print(1)\n)", status=1).stdout == ""
    result = pfa(given="1\n1/0\n2", status=1)
    assert result.stdout == "1\n" and result.stderr.startswith("<stdin>:2:1: error: division by zero")


def test_exit_status(folder):
    assert pfa("-e", "print(1); exit(7); print(2)", status=7).stdout == "1\n"
    assert "assertion failed" in pfa("-e", "assert(false)", status=1).stderr
    assert "No such file" in pfa(folder / "missing.pfa", status=1).stderr
    assert "Is a directory" in pfa(folder, status=1).stderr


def test_a_wrong_command_line_exits_with_2(_):
    for words in (["--sede", "1"], ["-x"], ["-e"], ["--seed", "x"], ["--threads", "0"],
                  ["--max-states", "-1"], ["--max-memory", "lots"], ["--max-memory", "500"],
                  ["--timeout", "0"], ["-e", "1", "-e", "2"]):
        result = pfa(*words, status=2)
        assert result.stdout == "" and result.stderr.startswith("pfa: "), words
    assert "did you mean --seed?" in pfa("--sede", status=2).stderr


def test_help_and_version(_):
    assert "--max-memory" in pfa("--help").stdout
    assert re.fullmatch(r"pfa \d+\.\d+\.\d+\n", pfa("--version").stdout)


def test_help_leads_from_the_start_through_every_guide_to_the_built_ins(_):
    listed = re.findall(r"^  (\w+) ", pfa("-e", "help()").stdout, re.MULTILINE)
    visited = ["start"]
    while following := re.search(r'Next: help\("(\w+)"', pfa("-e", f'help("{visited[-1]}")').stdout):
        visited.append(following[1])
    assert visited == listed[:listed.index("probabilities") + 1]
    assert re.search(r"^  (\w+) ", pfa("-e", 'help("learning")').stdout, re.MULTILINE)[1] == "learn"
    assert "explain mass" in pfa("-e", 'help("explain")').stdout


def test_every_topic_has_help_whose_code_runs(_):
    topics = re.findall(r"^  (\w+) ", pfa("-e", "help()").stdout, re.MULTILINE)
    pages = {topic: pfa("-e", f'help("{topic}")').stdout for topic in topics}
    assert max(len(line) for page in pages.values() for line in page.splitlines()) <= 80
    assert "sort " in pages["general"] and "mean " in pages["general"]
    for topic in ("start", "syntax", "numbers", "literals", "workings", "data"):
        code = "\n".join(line for line in pages[topic].split("\n") if line.startswith("  "))
        pfa(given="a = 1;  b = 2\n" + code)


def test_the_seed_fixes_the_random_stream(_):
    usual = pfa("-e", "random()").stdout
    assert usual == pfa("--threads", "1", "-e", "random()").stdout == pfa("-e", "seed(0); random()").stdout
    assert usual != pfa("--seed", "5", "-e", "random()").stdout == pfa("-e", "random()", "--seed=5").stdout


def test_quiet_hides_warnings_and_not_errors(_):
    assert "warning" in pfa("-e", "float(10^400)").stderr
    assert pfa("--quiet", "-e", "float(10^400)").stderr == ""
    assert "error" in pfa("--quiet", "-e", "1/0", status=1).stderr


def test_limits(_):
    chain = 'automaton([0], [[i, "a", i + 1] for i in range(20)])'
    assert "more than 10 states" in pfa("--max-states", "10", "-e", chain, status=1).stderr
    doubling = 'fn() { x = "a";  while true { x += x } }'
    assert pfa("--max-memory", "8M", "-e", f"try({doubling}).ok; 1 + 1").stdout == "false\n2\n"
    assert "8 MB" in pfa("--max-memory", "8M", "-e", "x = [];  while true { x = [x] }", status=1).stderr
    assert "time limit" in pfa("--timeout", "0.1", "-e", "try(fn() { while true { } })", status=1).stderr


def test_standard_input_follows_the_script_with_i(folder):
    (folder / "s.pfa").write_text("x = 6\n")
    assert pfa("-i", folder / "s.pfa", given="x * 7").stdout == "42\n"


def test_a_full_disk_is_an_error(_):
    with open("/dev/full", "w") as full:
        for code in ("1", "while true { print(1) }"):
            assert "cannot write to standard output" in pfa("-e", code, stdout=full, status=1).stderr


def test_ctrl_c_ends_a_script_and_says_where(_):
    code = "float(10^400)\ntry(fn() { while true { } })"
    with subprocess.Popen([PROGRAM, "-e", code], stderr=subprocess.PIPE, encoding="utf-8",
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert "warning" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert re.search(r"-e:\d+:\d+: error: interrupted", process.stderr.read())
        assert process.wait() == -signal.SIGINT


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

#!/usr/bin/env python3
"""run(), and the example that grades with it."""
import csv
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from checks import PATIENCE, PROGRAM, run_tests

ROOT = Path(__file__).resolve().parents[2]


def grader(folder, submission, code, *options, given="", status=0):
    """The lines that the code prints, with the submission in s.pfa."""
    (folder / "s.pfa").write_text(submission, encoding="utf-8")
    result = subprocess.run([PROGRAM, *options, "-e", code, "secret"], cwd=folder, input=given,
                            timeout=PATIENCE, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == status and (status or not result.stderr), (result.returncode, result.stderr)
    return result.stdout.splitlines() + result.stderr.splitlines()[:1]


def test_the_scope_is_fresh_and_nothing_leaks_either_way(folder):
    submission = 'fn len(x) { 0 }\nx = args\n"a"\nprint(1)\nsave("b", "-")\nhidden'
    assert grader(folder, submission, 'hidden = 1; r = run("s.pfa"); keys(r); r.vars.x; r.output; len(args)\n'
                  'r.error[:9]; keys(vars())') == [
        '["ok", "vars", "output", "error", "warnings"]', "[]", r'"\"a\"\n1\nb"', "1", '"s.pfa:6:1"',
        '["hidden", "r"]']


def test_its_functions_keep_their_globals_and_can_be_called_under_guard(folder):
    submission = 'k = 2\nfn f(x) { k * x }\nfn g() { while true {} }\nfn h() { save("", "x") }'
    lines = grader(folder, submission, 'k = 5; v = run("s.pfa").vars; run(fn() { v.f(3) }).value\n'
                   'print(run(v.g, timeout: 0.05).error); print(run(v.h).error)')
    assert lines[0] == "6" and "limit of 0.05 s" in lines[1] and "safe mode" in lines[2]


def test_its_functions_write_nothing_even_when_called_directly(folder):
    submission = 'fn h() { save("", "x") }\nfn maker() { fn(y) { save("", "x") } }'
    lines = grader(folder, submission, 'v = run("s.pfa").vars; print(try(v.h).error)\n'
                   'print(try(fn() { sort([1, 2], by: v.maker()) }).error); save("", "mine")')
    assert "safe mode" in lines[0] and "safe mode" in lines[1]
    assert not (folder / "x").exists() and (folder / "mine").exists()


def test_nothing_that_it_hands_over_has_the_graders_rights(folder):
    (folder / "more.pfa").write_text("imported = save")
    routes = {"save": "v.f", "[[save]]": "v.f[0][0]", "{a: {b: save}}": "v.f.a.b", "fn() { save }": "v.f()",
              "fn(g: save) { g }": "v.f()", "try(fn() { save }).value": "v.f",
              "[save for i in [1]]": "v.f[0]",
              "run(fn() { save }).value": "v.f", 'run("more.pfa").vars.imported': "v.f",
              'fn() { import "more.pfa"; imported }': "v.f()", "fn() { [save] }": "run(v.f).value[0]",
              "fn(wrap) { wrap() }": "v.f(fn() { fn(x, path) { save(x, path) } })",
              "fn(x, path) { save(x, path) }": "v.f", "cached(save)": "v.f", "cached(cached)(save)": "v.f"}
    for value, route in routes.items():
        code = f'v = run("s.pfa").vars; g = {route}; try(fn() {{ g("", "x") }}).error; save("", "mine")'
        assert "safe mode" in grader(folder, f"f = {value}", code)[0], value
        assert not (folder / "x").exists()
    code = 'run("s.pfa").vars.f(fn() { save("", "x") }).error'
    assert "safe mode" in grader(folder, "f = try", code)[0]
    assert "safe mode" in grader(folder, "f = fn(callback) { try(callback) }", code)[0]
    code = 'f = run("s.pfa").vars.f; f(regex("a"), "x.dot")'
    assert "safe mode" in grader(folder, "f = draw", code, status=1)[0]


def test_its_built_ins_still_work_and_see_only_its_variables(folder):
    submission = "size = len; look = vars; fn peek() { vars() }"
    assert grader(folder, submission, 'answers = 1; v = run("s.pfa").vars; v.size("ab"); v.size == len\n'
                  '"answers" in v.look(); "answers" in v.peek()') == ["2", "true", "false", "false"]


def test_a_function_of_the_library_is_safe_only_as_the_scripts(folder):
    assert grader(folder, "f = l2sq", 'f = run("s.pfa").vars.f; A = random_pfa(2, "ab", exact: true)\n'
                  'f(A, A); f == l2sq; l2sq(A, A); save("", "mine")') == ["0", "true", "0"]


def test_exit_ends_only_the_run(folder):
    assert grader(folder, "x = 1; exit(); x = 2", 'r = run("s.pfa"); [r.ok, r.vars]') == ["[true, {x: 1}]"]
    assert "exit(3)" in grader(folder, "exit(3)", 'run("s.pfa").error')[0]


def test_what_cannot_be_read_is_a_failed_run(folder):
    lines = grader(folder, "x = (", 'for p in ["s.pfa", "no.pfa", "."] { print(run(p).error) }')
    assert lines[0].startswith("s.pfa:1:") and "cannot open" in lines[1] and "cannot read" in lines[2]
    assert "positive" in grader(folder, "", 'run("s.pfa", timeout: 0)', status=1)[0]


def test_a_loop_cannot_catch_its_time_limit(folder):
    assert grader(folder, "while true { try(fn() { while true {} }) }",
                  'run("s.pfa", timeout: 0.05).ok; 7') == ["false", "7"]


def signalled(folder, number, code):
    """Sends the signal once s.pfa is under way. Gives the status, the output and the messages."""
    (folder / "s.pfa").write_text('x = 1; load("gate", format: "text"); while true {}')
    os.mkfifo(folder / "gate")
    with subprocess.Popen([PROGRAM, "-e", code], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          encoding="utf-8",
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        (folder / "gate").write_text("open")
        process.send_signal(number)
        output, messages = process.communicate(timeout=PATIENCE)
    return process.returncode, output, messages


def test_a_script_that_ran_out_of_time_keeps_its_variables(folder):
    assert signalled(folder, signal.SIGALRM, 'r = run("s.pfa", timeout: 1e6); [r.ok, r.vars]') == (
        0, "[false, {x: 1}]\n", "")


def test_output_and_warnings_are_bounded(folder):
    lines = grader(folder, 'while true { print(repeat("ʃa", 1000)) }',
                   'r = run("s.pfa", timeout: inf); r.error; len(r.output)')
    assert "more than 1 MB" in lines[0] and 600_000 < int(lines[1]) < 2**20
    assert grader(folder, 'M = pfa { start s; final s }; for i in range(500) { prob(M, "z") }',
                  'r = run("s.pfa"); [r.ok, len(r.warnings)]') == ["[true, 100]"]


def test_each_hog_gives_its_memory_back(folder):
    submission = 'fn more() { repeat("a", 10^6) }\nxs = []\nwhile true { xs += [more()] }'
    assert grader(folder, submission, 'for i in range(8) {\n'
                  'assert("out of memory" in run("s.pfa", timeout: inf).error) }\n'
                  'len(repeat("a", 3 * 10^7))', "--max-memory", "100M") == ["30000000"]
    assert grader(folder, 'x = repeat("a", 10^7)', 'for i in range(20) { assert(run("s.pfa").ok) }',
                  "--max-memory", "100M") == []


def test_endless_recursion_ends_only_the_run(folder):
    assert grader(folder, "fn f() { f() }\nf()", 'run("s.pfa").ok') == ["false"]
    assert "inside one another" in grader(folder, 'r = run("s.pfa"); error(r.error)', 'run("s.pfa").error')[0]


def test_it_is_safe_and_the_grader_is_not_made_so(folder):
    assert "safe mode" in grader(folder, 'save("", "x")', 'run("s.pfa").error; save("", "y")')[0]
    assert not (folder / "x").exists() and (folder / "y").exists()


def test_standard_input_and_the_random_stream_stay_the_graders(folder):
    submission = 'a = try(fn() { load("-", format: "text") }).value; b = load("/dev/stdin", format: "text")'
    lines = grader(folder, submission, 'run("s.pfa").vars; load("-", format: "text")', given="key")
    assert "key" not in lines[0] and lines[1] == '"key"'
    assert grader(folder, "x = random(); seed(5)", 'seed(9); x = run("s.pfa").vars.x; y = random()\n'
                  "seed(9); y == random(); seed(0); x == random()") == ["true", "true"]


def test_an_outer_limit_stops_everything(folder):
    for code in ['run("s.pfa", timeout: inf); 1', 'while true { run("s.pfa", timeout: 0.01) }',
                 'run(fn() { 1 }); while true {}']:
        lines = grader(folder, "while true {}", code, "--timeout", "0.2", status=1)
        assert lines[-1].endswith("the time limit ran out") and "1" not in lines
    assert "limit of 0.1 s" in grader(folder, "while true {}",
                                      'run(fn() { run("s.pfa"); 1 }, timeout: 0.1).error')[0]


def test_ctrl_c_stops_everything(folder):
    status, output, messages = signalled(folder, signal.SIGINT, 'run("s.pfa", timeout: inf); "went on"')
    assert (status, output) == (-signal.SIGINT, "") and "interrupted" in messages


def grades(submissions, seconds):
    table = submissions.with_suffix(".csv")
    subprocess.run([PROGRAM, ROOT / "examples/grading/grade.pfa", submissions, table, seconds],
                   capture_output=True, timeout=PATIENCE, check=True)
    with open(table, encoding="utf-8", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_the_example_grades_its_folder(folder):
    # The loop is graded apart, so that no other verdict depends on the time limit.
    shutil.copytree(ROOT / "examples/grading/data", folder / "ending", ignore=lambda *_: ["loops.pfa"])
    (folder / "endless").mkdir()
    shutil.copy(ROOT / "examples/grading/data/loops.pfa", folder / "endless")
    rows = grades(folder / "ending", "1e6") | grades(folder / "endless", "0.05")
    assert {name for name, row in rows.items() if row["points"] == "1"} == {
        "right.jff", "right_dfa.pfa", "right_intersection.pfa"}
    assert {name: row["counterexample"] for name, row in rows.items() if row["verdict"] == "wrong"} == {
        "any_count.jff": "ab", "forgets_the_end.pfa": "ε", "only_adjacent.pfa": "abab"}
    for name, cause in {"cut_off.jff": "cut_off.jff:", "loops.pfa": "time limit",
                        "other_name.pfa": "called L",
                        "prints_for_ever.pfa": "printed more", "unclosed.pfa": "unclosed.pfa:",
                        "writes_a_file.pfa": "safe mode"}.items():
        assert rows[name]["verdict"] == "broken" and cause in rows[name]["comment"], rows[name]


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

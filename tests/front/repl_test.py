#!/usr/bin/env python3
"""The REPL, driven through a pseudo-terminal."""
import re
import signal
import sys

from checks import PATIENCE, run_tests
from terminal import CTRL_C, CTRL_D, CTRL_U, UP, Terminal


def test_a_literal_spans_lines_and_is_one_entry_of_a_lasting_history(folder):
    with Terminal(folder) as terminal:
        for line in ("A = pfa {", "  start q", "", '  q -"\\\\",ʃ-> q : 1/3', "  final q : 1/3"):
            assert terminal.enter(line, prompt="...> ") == ""
        assert terminal.enter("}") == ""
        assert terminal.enter('prob(A, "ʃ")') == "1/9  ≈ 0.111111"
        assert terminal.enter("ans * 9") == "1"
    with Terminal(folder) as terminal:
        terminal.enter(UP * 3)
        assert terminal.enter("alphabet(A)") == '["\\\\", "ʃ"]'


def test_errors_lose_no_variable(folder):
    with Terminal(folder) as terminal:
        terminal.enter("xs = [1, 2];  fn f(x) { x / 0 }")
        assert "did you mean xs?" in terminal.enter("xss")
        assert "error: expected a value" in terminal.enter("xs = [1,, 2]")
        assert "error" in terminal.enter("xs += 1")
        assert "error" in terminal.enter("xs[5] = 0")
        assert terminal.enter("xs = f(1)").startswith("<input 1>:1:25: error: division by zero")
        assert terminal.enter("xs") == "[1, 2]"


def test_ctrl_c_drops_the_statement_being_typed(folder):
    with Terminal(folder) as terminal:
        terminal.enter("x = 1")
        terminal.enter("x = [2,", prompt="...> ")
        terminal.send("3")
        terminal.expect("3")
        terminal.interrupt()
        assert terminal.enter("x") == "1"


def test_ctrl_c_ends_a_search_of_the_history_and_a_question_about_completions(folder):
    with Terminal(folder) as terminal:
        terminal.enter("count = 0")
        terminal.enter("count += 1")
        for keys, shown in (("\x12+=", "+= 1"), ("1 + \t", "(y or n)")):
            terminal.send(keys)
            terminal.expect(shown)
            terminal.send(CTRL_C)
            terminal.expect("\npfa> ")
            terminal.send("count * 42\r")
            terminal.expect("count * 42\n42\npfa> ")


def test_ctrl_c_is_answered_when_it_discards_a_key_that_was_about_to_be_read(folder):
    with Terminal(folder) as terminal:
        terminal.enter("count = 42")
        for _ in range(3000):
            terminal.send("\x12= 4")
            terminal.expect("= 42")
            terminal.send(CTRL_C)
            terminal.expect("\npfa> ")
            terminal.forget()
        assert terminal.enter("count") == "42"


def test_ctrl_d_in_an_unfinished_statement_says_what_is_open(folder):
    with Terminal(folder) as terminal:
        terminal.enter("f(1,", prompt="...> ")
        terminal.send(CTRL_D)
        assert "this ( is never closed" in terminal.expect("pfa> ")


def test_ctrl_c_stops_a_loop_that_shows_progress(folder):
    with Terminal(folder) as terminal:
        terminal.send("n = 0;  while true { try(fn() { 1 });  n += 1;  if n == 9 { print(n * n) } }\r")
        terminal.expect("81\n")
        terminal.expect_progress("Ctrl-C stops it")
        assert "interrupted" in terminal.interrupt()
        assert terminal.enter("n >= 9") == "true"


def test_ctrl_c_stops_a_long_fit(folder):
    with Terminal(folder) as terminal:
        terminal.enter('M = "old"')
        terminal.enter("D = sample([[floor(30 * random()) for i in range(20)] for j in range(5000)])")
        terminal.forget()
        terminal.send("M = [learn(D, sl(3) * sp(3), penalty: 0.001) for i in range(10^5)]\r")
        terminal.expect_progress(" s)")
        assert "interrupted" in terminal.interrupt()
        assert terminal.enter("[M, len(D)]") == '["old", 5000]'


def test_the_time_limit_is_for_each_statement(folder):
    with Terminal(folder, "--timeout", "0.05") as terminal:
        for _ in range(2):
            assert "time limit" in terminal.enter("while true { }")


def test_variables_outlast_the_time_limit(folder):
    with Terminal(folder, "--timeout", "1e6") as terminal:
        terminal.send("x = 6 * 7;  x;  while true { }\r")
        terminal.expect("42\n")
        terminal.process.send_signal(signal.SIGALRM)  # As the timer would.
        assert "time limit" in terminal.expect("pfa> ")
        assert terminal.enter("x") == "42"


def test_tab_completes_names_arguments_keys_and_files(folder):
    (folder / "word list.txt").touch()
    with Terminal(folder) as terminal:
        terminal.enter('Σigma = {inner: {depth: 3}, "t s": 4}')
        terminal.complete("is_determ", "is_deterministic")
        terminal.complete(CTRL_U + "1 + Σi", "Σigma")
        terminal.complete(".in", "ner")
        terminal.complete(".d", "epth")
        assert terminal.enter("") == "4"
        terminal.complete('Σigma["t', " s")
        assert terminal.enter('"]') == "4"
        terminal.enter("sort([1, 2],", prompt="...> ")
        terminal.complete("rev", "reverse: ")
        assert terminal.enter("true)") == "[2, 1]"
        terminal.complete('files("word l', "ist.txt")
        assert terminal.enter('")') == '["word list.txt"]'
        terminal.complete("sq", "sqrt")
        terminal.complete(CTRL_U + "lo", "log2")


def test_a_pasted_script_works_whether_or_not_the_terminal_marks_it(folder):
    script = ("fn f(x) {\r\tx +\t1\r}\rif f(1) == 0 {\r\ty = 1\r}\relse {\r\ty = 2\r}\r"
              "if true { count\t= 20 }\ry * count + 2")
    for paste in (f"\x1b[200~{script}\x1b[201~\r", script + "\r"):
        with Terminal(folder) as terminal:
            terminal.send(paste)
            assert "error" not in terminal.expect("42\n")
            terminal.expect("pfa> ")


def test_a_long_paste_that_is_not_marked_is_not_parsed_once_for_each_line(folder):
    """For the first, that would take longer than the tests wait."""
    for lines, total in (
            (["x = len([", *150000 * ["1,"], "')', \"(\\\"\", # [", "])"], 150002),
            (['x = len("""', *2000 * ["(' #"], '"""[1:])'], 10000),
            (["x = 0 +", *500 * ["        1 + # a comment"], "0"], 500),
            (["x = 0", "if false {}", *300 * ["else if false {", "x = 1 }"], "else { x = 7 }"], 7)):
        with Terminal(folder) as terminal:
            shown = terminal.paste("\r".join([*lines, 'print(x, "is " + "all")\r']), b"is all")
            assert b"error" not in shown and f"{total} is all".encode() in shown, shown[-500:]


def test_help(folder):
    with Terminal(folder) as terminal:
        assert terminal.enter("?sort").startswith("sort(xs, by:, reverse: false)")
        assert "literals" in terminal.enter("help")
        assert "emits" in terminal.enter("help literals")
        assert "did you mean sort?" in terminal.enter("?srot")
        terminal.enter("## Twice x.", prompt="...> ")
        terminal.enter("fn double(x) { 2 * x }")
        assert terminal.enter("?double") == "double(x)\n  Twice x."


def test_huge_values_are_shortened(folder):
    with Terminal(folder) as terminal:
        assert terminal.enter("2^1000") == "10715086071862673209…(302 digits)  ≈ 1.07151e+301"
        assert terminal.enter("len(str(ans))") == "302"
        assert terminal.enter("range(1000)").endswith("199, … 800 more]")
        assert "… 60 more rows" in terminal.enter("table([{x: i} for i in range(100)])")


def test_long_fractions_are_rounded_and_tables_keep_one_style(folder):
    with Terminal(folder, columns=120) as terminal:
        shown, note = terminal.enter("1 / 3^30").splitlines()
        assert shown == "≈4.85694e-15" and "print(ans)" in note
        assert terminal.enter("print(ans)") == "1/205891132094649"
        assert terminal.enter("[1/3, 1/3^30]") == "[1/3, ≈4.85694e-15]"
        assert terminal.enter("table([{x: 1/3, y: 0.5}])").split()[-2:] == ["1/3", "1/2"]
        cells = terminal.enter("table([{x: 1/3, y: 0.5, z: 1/3^30}])").split()[-3:]
        assert cells == ["≈0.333333", "0.5", "≈4.85694e-15"]
        terminal.enter("H = hmm { start p;  p -> p;  p emits sun : 0.9, rain : 0.1 }")
        assert terminal.enter('forward(H, "sun rain")').split() == "symbol p 1 sun 0.9 2 rain 0.09".split()


def test_a_long_string_is_shortened_only_when_it_is_shown(folder):
    with Terminal(folder) as terminal:
        terminal.enter('text = "a" + repeat("é\\n", 20000)')
        assert terminal.enter("text") == '"a' + "é\\n" * 6666 + 'é"… 40000 more bytes'
        assert terminal.enter("print([text])") == '["a' + "é\\n" * 20000 + '"]'


def test_an_error_fits_a_narrow_terminal(folder):
    terms = "1 + " * 20
    (folder / "s.pfa").write_text(f'x = {terms}len("ʃ日") + lenn(2) + {terms}1')
    (folder / "t.pfa").write_text("pfa { start p;  p -a-> p : 1/2;  final p : 1/3 }")
    with Terminal(folder, columns=40) as terminal:
        _, source, mark, *_ = lines = terminal.enter('import "s.pfa"').splitlines()[1:]
        assert max(map(len, lines)) <= 40 and source.startswith("    1 | …") and source.endswith("…")
        assert mark.index("^~~~") == source.index("lenn") + source.count("日")
        assert terminal.enter('import "t.pfa"').splitlines()[:6] == [
            "t.pfa:1:17: error: the probabilities", "    leaving p sum to 5/6, not 1",
            "    1 | pfa { start p;  p -a-> p : 1/2;…", "      |                 ^",
            "  hint: 1/6 is missing; p stops with 1/3", "    (line 1)"]


def test_long_values_break_between_items_and_workings_between_words(folder):
    with Terminal(folder, columns=30) as terminal:
        terminal.enter(r'x = [1000, "a, \", b, c, d, e", {k: 1/3}]')
        terminal.enter("x += range(1000, 1004)")
        assert terminal.enter("x").splitlines() == [
            r'[1000, "a, \", b, c, d, e",', " {k: 1/3}, 1000, 1001, 1002,", " 1003]"]
        terminal.enter('W = explain "" in regex("a")')
        fitted, whole = terminal.enter("W"), terminal.enter("print(W)")
        assert max(map(len, fitted.splitlines())) <= 30 < max(map(len, whole.splitlines()))
        assert fitted.split() == whole.split()


def test_colour_follows_no_color(folder):
    for environment, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
        with Terminal(folder, **environment) as terminal:
            terminal.enter("1/3;  1/0")
            assert bool(re.search(rb"\x1b\[[0-9;]+m", terminal.raw)) == coloured


def test_ways_to_leave(folder):
    for line, status in (("quit", 0), ("exit", 0), ("exit(4)", 4)):
        with Terminal(folder) as terminal:
            terminal.enter("1/0")
            terminal.send(line + "\r")
            assert terminal.process.wait(PATIENCE) == status


def test_the_prompt_follows_a_script_even_one_that_fails(folder):
    (folder / "s.pfa").write_text("x = 6\n1/0\n")
    with Terminal(folder, "-i", "s.pfa") as terminal:
        assert "division by zero" in terminal.greeting
        assert terminal.enter("x * 7") == "42"


def test_typing_is_utf8_in_any_locale(folder):
    with Terminal(folder, LC_ALL="C") as terminal:
        assert terminal.enter('"ʃé\x7fa"') == '"ʃa"'


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

#!/usr/bin/env python3
"""The protocol of `pfa --json`."""
import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from checks import PATIENCE, PROGRAM, run_tests

COIN = "M = pfa { start s; s -a-> s : 2/3; final s : 1/3 }\n"


def replies(*requests, options=(), status=0, folder=None):
    lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in requests]
    result = subprocess.run([PROGRAM, "--json", *options], input=b"\n".join(lines), capture_output=True,
                            cwd=folder, timeout=PATIENCE, check=False)
    assert (result.returncode, result.stderr) == (status, b""), result
    return [json.loads(line) for line in result.stdout.splitlines()]


def outputs(code):
    reply, = replies({"evaluate": code})
    assert reply["ok"], reply
    return reply["outputs"]


def test_the_manual_shows_a_real_exchange(_):
    text = (Path(__file__).resolve().parents[2] / "docs" / "notebooks.md").read_text(encoding="utf-8")
    asked, answered = (re.findall(f"^{arrow} (.*)", text, re.MULTILINE) for arrow in "→←")
    assert asked and replies(*map(json.loads, asked)) == list(map(json.loads, answered))


def test_outputs_keep_their_order_and_variables_last(_):
    first, second = replies({"evaluate": COIN + 'print("ʃ\\n"); prob(M, "z"); save("t", "-"); 1/3'},
                            {"evaluate": "ans * 3"})
    assert [each["kind"] for each in first["outputs"]] == ["print", "warning", "value", "print", "value"]
    assert first["outputs"][0]["text"] == "ʃ\n\n"
    assert second == {"ok": True, "outputs": [{"kind": "value", "text": "1"}]}


def test_names_stay_text_in_html(_):
    name = "<b>$x$ & \"\\` t͡ʃ"
    literal = json.dumps(name, ensure_ascii=False)
    table, working = outputs(f"table({{{literal}: {{{literal}: {literal}}}}})\n"
                             f'explain prob(pfa {{ start {literal}; final * }}, "")')
    cells = [each for each in ElementTree.fromstring(table["html"]).iter() if each.tag in ("th", "td")]
    assert [cell.text for cell in cells] == [None, name, name, name]
    assert name in "".join(ElementTree.fromstring(working["html"]).itertext())
    assert "tabular" in table["latex"] and "\\alpha" in working["latex"]


def test_a_long_table_is_cut_and_one_that_latex_lacks_is_still_shown(_):
    long, odd = outputs("table([{x: i} for i in range(1000)]); table([{f: len}])")
    assert long["html"].count("<tr>") == 42 and "960 more rows" in long["html"] and "latex" not in long
    assert "html" in odd


def test_pictures_are_svg(_):
    for picture in outputs(COIN + "draw(M); plot([1, 4, 9])"):
        assert picture["kind"] == "picture" and ElementTree.fromstring(picture["svg"]).tag.endswith("svg")


def test_an_error_has_its_place_and_keeps_what_came_before(_):
    failed, after = replies({"evaluate": "x = 2; print(x)\nlenn(x)"}, {"evaluate": "x"})
    error = failed["error"]
    assert not failed["ok"] and failed["outputs"] == [{"kind": "print", "text": "2\n"}]
    assert (error["kind"], error["source"], error["line"], error["column"]) == ("error", "<input 1>", 2, 1)
    assert "len" in error["hint"] and "^~~~" in error["text"] and after["outputs"][0]["text"] == "2"


def test_a_request_may_name_its_code(_):
    _, inside, plain = replies({"evaluate": "fn f() { 1/0 }", "source": "cell 7"}, {"evaluate": "f()"},
                               {"evaluate": "1/0"})
    assert (inside["error"]["source"], plain["error"]["source"]) == ("cell 7", "<input 3>")


def test_each_bad_request_gets_one_refusal(_):
    bad = [b"1 +", b"[]", b"{}", b'{"evaluate": 1}', b'{"evaluate": "1", "help": ""}',
           b'{"evaluate": "\xff"}', b'{"evaluate": "\\u0000"}', b"\0", b"[" * 100_000,
           b'{"evaluate": "1"} 2', b'{"evaluate": "1"}\0', b'{"evaluate": "1",}', b'{"evaluate": "1',
           *(b'{"evaluate": "#\\%s"}' % escape
             for escape in (b"x", b"u12", b"u+123", b"ud83d", b"ude00", b"ud83d\\n", b"ud83d\\ud83d"))]
    got = replies(*bad, b" \r", {"evaluate": "1", "unknown": 1})
    assert [each["ok"] for each in got] == [False] * len(bad) + [True]


def test_a_request_is_read_as_it_was_written(_):
    typed = "e\u0301/\U0001f600\U0010ffff\b\f\x7f"
    request = {"id": [{"help": "]"}], "complete": f'load("{typed}'}
    escaped = json.dumps(request).replace("/", "\\/").replace("ud83d", "uD83D").encode()
    raw = json.dumps(request, ensure_ascii=False).encode()
    twice = b'\r{"complete": 1, "stream": true\r, "stream": null, ' + raw[1:] + b"\r"
    assert [each["typed"] for each in replies(escaped, raw, twice)] == 3 * [typed]


def test_the_code_cannot_read_the_requests(_):
    assert replies({"evaluate": 'load("-", format: "text")'}, b" " * 100_000, {"evaluate": "2"})[1]["ok"]


def test_limits_end_one_request(_):
    flood = {"evaluate": 'while true { print(repeat("a", 10^5)) }'}
    full, after = replies(flood, {"evaluate": "1"}, options=["--max-memory", "20M"])
    assert full["error"]["kind"] == "limit" and full["outputs"] and after["ok"]
    loop = {"evaluate": "while true {}"}
    first, between, second = replies(loop, {"help": "prob"}, loop, options=["--timeout", "0.05"])
    assert first["error"]["kind"] == second["error"]["kind"] == "timeout" and between["ok"]


def test_exit_replies_and_ends(_):
    assert replies({"evaluate": "exit(3)"}, {"evaluate": "1"}, status=3) == [
        {"ok": True, "exit": 3, "outputs": []}]


def test_long_fractions_are_shown_rounded_beside_their_text(folder):
    lone, short = replies({"evaluate": "[1/3^30]; 1/3"}, folder=folder)[0]["outputs"]
    assert [lone["text"], lone["shown"]] == ["[1/205891132094649]", "[≈4.85694e-15]"] and "shown" not in short


def test_completion_help_and_finished(folder):
    (folder / "w[1].txt").touch()
    got = replies({"evaluate": "Σx = 1"}, {"complete": "1 + Σ"}, {"complete": 'load("w[1'}, {"help": "prob"},
                  {"help": "porb"}, {"evaluate": "?prob\n"}, {"finished": "f(1,"}, {"finished": "f(1))"},
                  folder=folder)
    assert [(each["typed"], each["words"]) for each in got[1:3]] == [("Σ", ["Σx"]), ("w[1", ["w[1].txt"])]
    assert got[3]["text"].startswith("prob(M, w") and got[3]["text"] == got[5]["outputs"][0]["text"]
    assert not got[4]["ok"] and [each["finished"] for each in got[6:]] == [False, True]


def test_streaming_and_interruption(_):
    with subprocess.Popen([PROGRAM, "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        def ask(request):
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        assert ask({"evaluate": "x = 5; print(x); while true {}", "stream": True})["text"] == "5\n"
        process.send_signal(signal.SIGINT)
        assert json.loads(process.stdout.readline())["error"]["kind"] == "interrupt"
        process.send_signal(signal.SIGINT)
        assert ask({"evaluate": "print(x); while true {}", "stream": True})["text"] == "5\n"
        process.send_signal(signal.SIGALRM)  # As the timer would.
        assert json.loads(process.stdout.readline())["error"]["kind"] == "timeout"
        assert ask({"evaluate": "x"})["outputs"][0]["text"] == "5"
    assert process.returncode == 0


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

#!/usr/bin/python3
"""The Jupyter kernel, installed into a temporary folder. This runs with Debian's Jupyter, and .ci/jupyter
runs it again with a recent one."""
import base64
import html
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from checks import PATIENCE, PROGRAM, run_tests

KERNEL = Path(__file__).resolve().parents[2] / "lang" / "front" / "pfa_kernel.py"
WIPED_PROGRESS = {"text/plain": ""}


def install(folder, *options, script=KERNEL, program=("--pfa", PROGRAM)):
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        os.environ[name] = str(folder / name)
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
    return subprocess.run([sys.executable, script, "install", *program, *options],
                          capture_output=True, text=True, check=False)


@contextmanager
def client_of_new_kernel(folder):
    manager, client = start_new_kernel(kernel_name="pfa", cwd=str(folder), startup_timeout=PATIENCE)
    try:
        yield manager, client
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def executed(folder, sources):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, kernel_name="pfa", allow_errors=True, timeout=PATIENCE, iopub_timeout=PATIENCE,
                   startup_timeout=PATIENCE).execute(cwd=str(folder))
    nbformat.validate(notebook)
    return notebook


def messages_of(client, code, **options):
    shown = []
    client.execute_interactive(code, allow_stdin=False, stop_on_error=False, timeout=PATIENCE,
                               output_hook=shown.append, **options)
    return [message for message in shown if message["msg_type"] not in ("status", "execute_input")]


def printed(messages, stream="stdout"):
    return "".join(each["content"]["text"] for each in messages if each["content"].get("name") == stream)


def visible_text(page):
    return html.unescape(re.sub("<[^>]*>", "", page[page.index("<body"):]))


def pictures_in(page):
    encoded = re.findall(r'<img [^>]*src="data:image/svg\+xml;base64,([^"]*)"', page[page.index("<body"):])
    return [base64.b64decode(each).decode() for each in encoded]


def test_a_notebook_runs(folder):
    assert install(folder, "--", "--max-states", "50").returncode == 0
    sources = ["M = pfa { start s; s -a-> s : 2/3; final s : 1/3 }", 'print(1); print(2); prob(M, "z")',
               'forward(M, "aa")', 'explain prob(M, "a")', "draw(M); plot(lengths(M, 5))", "1/0", "?prob",
               'determinize(regex("(a|b)*a(a|b){8}"))', "exit()", "vars()"]
    notebook = executed(folder, sources)
    assert re.fullmatch(r"[\d.]+", notebook.metadata.language_info.version)
    quiet, mixed, table, working, pictures, error, page, limit, _, fresh = (
        [each for each in cell.outputs if each.get("data") != WIPED_PROGRESS] for cell in notebook.cells)
    assert quiet == [] and "".join(each.text for each in mixed if each.get("name") == "stdout") == "1\n2\n"
    assert mixed[-2].name == "stderr" and mixed[-1].data == {"text/plain": "0"}
    assert (mixed[-1].output_type, mixed[-1].execution_count) == ("execute_result", 2)
    assert set(table[0].data) == {"text/plain", "text/html", "text/latex"}
    assert "4/9" in table[0].data["text/html"]
    assert "2/9" in working[0].data["text/html"]
    assert [each.data["image/svg+xml"][:4] for each in pictures] == ["<svg", "<svg"]
    handout, _ = HTMLExporter().from_notebook_node(notebook)
    assert pictures_in(handout) == [each.data["image/svg+xml"] for each in pictures]
    assert error[0].evalue == "division by zero" and page[0].text.startswith("prob(M, w")
    assert limit[0].ename == "limit" and fresh[0].data["text/plain"] == "{}"


def test_completion_help_and_interruption(folder):
    assert install(folder).returncode == 0
    with client_of_new_kernel(folder) as (manager, client):
        def answer(_):
            return client.get_shell_msg(timeout=PATIENCE)["content"]

        client.execute('Σ = 5; print("started"); while true {}', stop_on_error=False)
        while client.get_iopub_msg(timeout=PATIENCE)["msg_type"] != "stream":
            pass
        manager.interrupt_kernel()
        while "ename" not in (stopped := answer(None)):
            pass
        assert stopped["ename"] == "interrupt"
        assert answer(client.execute("assert(Σ == 5)"))["status"] == "ok"
        found = answer(client.complete("Σ + vite + 1", 8))
        assert (found["matches"], found["cursor_start"], found["cursor_end"]) == (["viterbi"], 4, 8)
        assert answer(client.inspect('prob(trim(A), ")", ', 19))["data"]["text/plain"].startswith("prob(")
        assert not answer(client.inspect("nonesuch", 3))["found"]
        assert [answer(client.is_complete(code))["status"] for code in ("dfa {", "1")] == [
            "incomplete", "complete"]


def test_a_silent_request_shows_nothing(folder):
    assert install(folder).returncode == 0
    with client_of_new_kernel(folder) as (_, client):
        def kinds_shown(code, silent):
            return {message["msg_type"] for message in messages_of(client, code, silent=silent)}

        for code in ("print(1)", "1/0", "exit()"):
            assert not kinds_shown(code, True), code
        assert kinds_shown("exit()", False) == {"stream"}


def test_tables_and_workings_survive_a_sanitised_export(folder):
    assert install(folder).returncode == 0
    notebook = executed(folder, ['table([{w: "t͡ʃa", n: 1/3}, {w: "<i>&", n: 100.5}, {w: "語", n: 2}])',
                                 "table([{x: i} for i in range(1000)])",
                                 'explain prob(pfa { start s; s -a-> s : 2/3; final s : 1/3 }, "a")'])
    page, _ = HTMLExporter(sanitize_html=True, exclude_input=True).from_notebook_node(notebook)
    text = visible_text(page)
    assert page.count("<pre>") == page.count("<pre><code>") > 2, "columns need a font of fixed width"
    assert "   w         n\n0  t͡ʃa     1/3\n1  <i>&  201/2\n2  語        2\n" in text, text
    assert "… 960 more rows\n980  980\n" in text
    assert re.search(r"= 1\n\n+Symbol 1, a:\n  α₁", text) and "\n\nResult: 2/9" in text, text
    assert re.findall("<.*?>", text) == ["<i>"]


def test_text_comes_whole_in_a_few_messages_a_second(folder):
    assert install(folder).returncode == 0
    with client_of_new_kernel(folder) as (_, client):
        start = time.monotonic()
        messages = messages_of(client, "for i in range(20000) { print(i); sum(range(200)) }")
        # A slower machine is allowed more.
        assert len(messages) <= 2 + 5 * (time.monotonic() - start)
        assert printed(messages) == "".join(f"{i}\n" for i in range(20000))
        client.execute("print(1); n = sum(range(10^5)); print(2); while true {}")
        text = ""
        while text != "1\n2\n":
            text += printed([client.get_iopub_msg(timeout=PATIENCE)])


def test_a_flood_is_cut_but_for_its_end(folder):
    assert install(folder).returncode == 0
    with client_of_new_kernel(folder) as (manager, client):
        messages = messages_of(client, 'for i in range(60000) { print(i) }; "done"')
        assert printed(messages).split() == [str(i) for i in [*range(50000), *range(59980, 60000)]]
        assert printed(messages, "stderr").count("only its values and last lines") == 1
        assert messages[-1]["content"]["data"] == {"text/plain": '"done"'}
        wide = printed(messages_of(client, 'print(repeat("a", 3 * 10^6) + "z")'))
        assert 2_000_000 < len(wide) < 2_020_000 and wide.endswith("az\n")
        assert printed(messages_of(client, "print(1)")) == "1\n"
        client.execute("while true { print(1) }")
        while not printed([client.get_iopub_msg(timeout=PATIENCE)], "stderr"):
            pass
        manager.interrupt_kernel()
        after = [client.get_iopub_msg(timeout=PATIENCE)]
        while after[-1]["msg_type"] != "error":
            after.append(client.get_iopub_msg(timeout=PATIENCE))
        assert len(after) <= 2 and after[-1]["content"]["ename"] == "interrupt"


def test_help_is_on_the_call_around_what_is_no_name(folder):
    assert install(folder).returncode == 0
    cases = {'prob(A, "tr‸im")': "prob", "prob(A, 'tr‸im')": "prob", 'prob(A, "a trim(‸': "prob",
             'prob(A, """\ntrim‸\n""")': "prob", 'prob(A, "\\" trim‸")': "prob",
             "prob(A', tr‸im(A'))": "trim", "prob(nones‸uch": "prob",
             "generate(A, 3, se‸ed: 1)": "generate", "generate(A, 3, # (\n ‸seed : 1)": "generate",
             "se‸ed(1)": "seed", "prob(A, # trim‸\n": "prob", "prob(m.tr‸im": "prob",
             "table([{le‸n: 1}])": "table", "prob(xs[le‸n:2]": "len", "prob‸(A)": "prob", "prob (‸": "prob",
             '"tr‸im"': None, "# tr‸im": None, "prob(A) ‸": None}
    with client_of_new_kernel(folder) as (_, client):
        for code, name in cases.items():
            reply = client.inspect(code.replace("‸", ""), code.index("‸"), reply=True, timeout=PATIENCE)
            assert (reply["content"]["data"].get("text/plain", "").split("(")[0] or None) == name, code


def test_lost_variables_are_reported_once_and_cells_keep_their_numbers(folder):
    program = folder / "pfa"
    program.write_text(f'#!/bin/sh\necho $$ > "{folder}/id"\nexec "{PROGRAM}" "$@"\n')
    program.chmod(0o755)
    assert install(folder, program=("--pfa", program)).returncode == 0
    with client_of_new_kernel(folder) as (_, client):
        def error_of(code):
            return messages_of(client, code)[-1]["content"]["traceback"][0]

        messages_of(client, "fn f() { 1/0 }")
        messages_of(client, "1", silent=True)
        assert error_of("f()").startswith("<input 1>:1:") and error_of("1/0").startswith("<input 3>:1:")
        os.kill(int((folder / "id").read_text()), signal.SIGKILL)
        while not client.complete("vite", reply=True, timeout=PATIENCE)["content"]["matches"]:
            pass
        messages_of(client, "1", silent=True)
        assert "variables are gone" in error_of("1")
        assert error_of("1/0").startswith("<input 5>:1:")
        messages_of(client, "exit()")
        assert error_of("1/0").startswith("<input 7>:1:")


def test_an_installed_copy_finds_its_own_program(folder):
    for place in ("bin", "share/pfa"):
        (folder / place).mkdir(parents=True)
    (folder / "bin/pfa").symlink_to(PROGRAM)
    shutil.copytree(KERNEL.parent / "python", folder / "share/pfa/python")
    assert install(folder, script=shutil.copy(KERNEL, folder / "share/pfa"), program=()).returncode == 0
    specification, = folder.rglob("kernel.json")
    assert json.loads(specification.read_text())["argv"][-2:] == [str(folder.resolve() / "bin/pfa"), "--json"]


def test_a_wrong_installation_is_refused(folder):
    assert "no option --sfae" in install(folder, "--", "--sfae").stderr
    assert "cannot find" in install(folder, "--pfa", str(folder / "none")).stderr
    assert not list(folder.rglob("kernel.json"))
    assert install(folder, "--prefix", str(folder / "shared")).returncode == 0
    assert (folder / "shared/share/jupyter/kernels/pfa/kernel.json").exists()


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

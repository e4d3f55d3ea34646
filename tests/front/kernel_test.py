#!/usr/bin/python3
"""The Jupyter kernel, installed into a temporary folder. It needs the Python that has Debian's packages."""
import json
import os
import re
import shutil
import subprocess
import sys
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


def test_a_notebook_runs(folder):
    assert install(folder, "--", "--max-states", "50").returncode == 0
    sources = ["M = pfa { start s; s -a-> s : 2/3; final s : 1/3 }", 'print(1); print(2); prob(M, "z")',
               'forward(M, "aa")', 'explain prob(M, "a")', "draw(M); plot(lengths(M, 5))", "1/0", "?prob",
               'determinize(regex("(a|b)*a(a|b){8}"))', "exit()", "vars()"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, kernel_name="pfa", allow_errors=True, timeout=PATIENCE, iopub_timeout=PATIENCE,
                   startup_timeout=PATIENCE).execute(cwd=str(folder))
    nbformat.validate(notebook)
    assert re.fullmatch(r"[\d.]+", notebook.metadata.language_info.version)
    quiet, mixed, table, working, pictures, error, page, limit, _, fresh = (
        [each for each in cell.outputs if each.get("data") != WIPED_PROGRESS] for cell in notebook.cells)
    assert quiet == [] and "".join(each.text for each in mixed if each.get("name") == "stdout") == "1\n2\n"
    assert mixed[-2].name == "stderr" and mixed[-1].data == {"text/plain": "0"}
    assert set(table[0].data) == {"text/plain", "text/html", "text/latex"}
    assert "4/9" in table[0].data["text/html"]
    assert "2/9" in working[0].data["text/html"]
    assert [each.data["image/svg+xml"][:4] for each in pictures] == ["<svg", "<svg"]
    handout, _ = HTMLExporter().from_notebook_node(notebook)
    assert handout.count('<img alt="picture"') == 2 and "4/9</td>" in handout
    assert error[0].evalue == "division by zero" and page[0].text.startswith("prob(M, w)")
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
            shown = []
            client.execute_interactive(code, silent=silent, allow_stdin=False, timeout=PATIENCE,
                                       output_hook=shown.append)
            return {message["msg_type"] for message in shown} - {"status", "execute_input"}

        for code in ("print(1)", "1/0", "exit()"):
            assert not kinds_shown(code, True), code
        assert kinds_shown("exit()", False) == {"stream"}


def test_an_installed_copy_finds_its_own_program(folder):
    for place in ("bin", "share/pfa"):
        (folder / place).mkdir(parents=True)
    (folder / "bin/pfa").symlink_to(PROGRAM)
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

"""What only a recent Jupyter has: subshells, and JupyterLab's menu of exports. .ci/jupyter runs this."""
import os
import re
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import nbformat
from jupyter_server.serverapp import list_running_servers
from jupyterlab.commands import get_app_dir

from checks import PATIENCE, run_tests
from kernel_test import KERNEL, client_of_new_kernel, executed, install, pictures_in, printed, visible_text


@contextmanager
def new_server(folder):
    """Gives a function that fetches a path."""
    token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1",
               "--log-level=ERROR", "--LabApp.extension_manager=readonly", f"--ServerApp.root_dir={folder}"]
    with subprocess.Popen(command, env={**os.environ, "JUPYTER_TOKEN": token}) as server:
        try:
            while not (running := list(list_running_servers(os.environ["JUPYTER_RUNTIME_DIR"]))):
                assert server.poll() is None
                time.sleep(0.2)
            opener = build_opener(ProxyHandler({}))
            address = running[0]["url"]
            yield lambda path: opener.open(f"{address}{path}&token={token}", timeout=PATIENCE).read()
        finally:
            server.terminate()


def text_of_pdf(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout


def test_the_menu_exports_html_and_pdf(folder):
    assert install(folder).returncode == 0
    notebook = executed(folder, ["M = pfa { start s; s -a-> loop : 2/3; final s : 1/3, loop }", "draw(M)",
                                 'plot([1, 4, 9], title: "Squ" + "ares")', 'explain prob(M, "a")', "1/7",
                                 'table([{w: "$_" + str(i)} for i in range(60)])', "1/0"])
    nbformat.write(notebook, folder / "week.ipynb")
    with new_server(folder) as fetch:
        page = fetch("nbconvert/html/week.ipynb?sanitize_html=true").decode()
        (folder / "week.pdf").write_bytes(fetch("nbconvert/pdf/week.ipynb?download=true"))
    drawing, chart = pictures_in(page)
    assert "loop" in drawing and "Squares" in chart
    assert "<" not in visible_text(page).replace("<input", "") and "base64" not in visible_text(page)
    paper = text_of_pdf(folder / "week.pdf")
    for text in (visible_text(page), paper):
        for part in ("Symbol 1, a:", "≈ 0.142857", "$_0", "$_59", "division by zero"):
            assert part in text, (part, text)
    assert "Squares" in paper and paper.count("loop") > 2


def test_the_template_of_the_manual_keeps_ipa_in_a_pdf(folder):
    assert install(folder).returncode == 0
    manual = (KERNEL.parents[2] / "docs" / "notebooks.md").read_text(encoding="utf-8")
    (folder / "fonts.tex.j2").write_text(re.search("```jinja\n(.*?)```", manual, re.DOTALL)[1])
    nbformat.write(executed(folder, ['table([{w: "ʃa"}])', 'print("λʒ")']), folder / "week.ipynb")
    subprocess.run([sys.executable, "-m", "nbconvert", "--log-level=ERROR", "--to", "pdf", "--template-file",
                    "fonts.tex.j2", "week.ipynb"], cwd=folder, check=True)
    paper = text_of_pdf(folder / "week.pdf")
    assert (paper.count("ʃa"), paper.count("λʒ")) == (2, 2), paper


def test_a_subshell_shares_the_variables_and_waits_its_turn(folder):
    assert install(folder).returncode == 0
    with client_of_new_kernel(folder) as (manager, client):
        def send(kind, shell, **content):
            message = client.session.msg(kind, content)
            message["header"]["subshell_id"] = shell
            client.shell_channel.send(message)

        def run(code, shell):
            send("execute_request", shell, code=code, silent=False, stop_on_error=False)

        def reply():
            return client.get_shell_msg(timeout=PATIENCE)["content"]

        def await_text(text, stream):
            while text not in printed([client.get_iopub_msg(timeout=PATIENCE)], stream):
                pass

        features = client.kernel_info(reply=True, timeout=PATIENCE)["content"]["supported_features"]
        assert features == ["kernel subshells"]
        client.control_channel.send(client.session.msg("create_subshell_request", {}))
        subshell = client.get_control_msg(timeout=PATIENCE)["content"]["subshell_id"]
        for busy, other in ((None, subshell), (subshell, None)):
            run('x = 5; print("started"); while true {}', busy)
            await_text("started", "stdout")
            send("complete_request", other, code="vite", cursor_pos=4)
            assert reply()["matches"] == []
            run("print(x + 1)", other)
            await_text("waiting", "stderr")
            manager.interrupt_kernel()
            assert sorted(reply().get("ename", "") for _ in range(2)) == ["", "interrupt"]
            await_text("6", "stdout")


def test_the_editor_has_the_mode_that_the_kernel_names(folder):
    assert install(folder).returncode == 0
    mode = executed(folder, ["1"]).metadata.language_info.codemirror_mode.name
    # That of R, Python and most others would take the prime of A' for a quote.
    assert mode == "gas"
    scripts = Path(get_app_dir()).glob("static/*.js")
    assert any(f'name:"{mode}",displayname' in each.read_text(encoding="utf-8").lower() for each in scripts)


if __name__ == "__main__":
    sys.exit(run_tests(globals()))

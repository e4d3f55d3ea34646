#!/usr/bin/env python3
"""A Jupyter kernel for pfa: it passes each request on to `pfa --json`.

    python3 pfa_kernel.py install [--prefix FOLDER] [--pfa PROGRAM] [-- OPTION...]
"""
# Jupyter's own functions are not all annotated.
# mypy: allow-untyped-calls
import argparse
import base64
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

try:
    from ipykernel.kernelapp import IPKernelApp
    from ipykernel.kernelbase import Kernel
    from jupyter_client.kernelspec import KernelSpecManager
except ImportError:
    sys.exit(f"{sys.executable} lacks ipykernel. Run this with the Python that runs Jupyter; "
             "on Debian that is /usr/bin/python3, with the package python3-ipykernel.")

Json = dict[str, Any]

STREAMS = {"print": "stdout", "warning": "stderr", "note": "stderr"}
MEDIA_TYPES = {"text": "text/plain", "html": "text/html", "latex": "text/latex"}
NAME = re.compile(r"[^\W\d]\w*'*")


class Program:
    """A `pfa --json`, which is started when it is needed, and again if it has ended."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, request: Json, show: Callable[[list[Json]], None] = lambda outputs: None) -> Json:
        """Gives the reply. The outputs before it go to `show`, as many at a time as have arrived."""
        try:
            self.process = process = self.process or subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            return failure(f"cannot start {self.command[0]}: {error.strerror}; install the kernel again")
        before = signal.signal(signal.SIGINT, lambda number, frame: process.send_signal(number))
        try:
            reply = exchange(process, request, show)
        finally:
            signal.signal(signal.SIGINT, before)
        if reply is None or "exit" in reply:
            process.communicate()
            self.process = None
        return reply or failure(f"pfa ended with status {process.returncode}, and its variables are gone")


def exchange(process: subprocess.Popen[bytes], request: Json,
             show: Callable[[list[Json]], None]) -> Json | None:
    """None if the program ends before it replies."""
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
    except BrokenPipeError:
        return None
    pending = bytearray()
    while chunk := os.read(process.stdout.fileno(), 1 << 16):
        pending += chunk
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            messages: list[Json] = [json.loads(line) for line in lines]
            show([message for message in messages if "ok" not in message])
            if "ok" in messages[-1]:
                return messages[-1]
    return None


def failure(message: str) -> Json:
    return {"ok": False, "error": {"kind": "error", "message": message, "text": f"error: {message}"}}


def media_of(output: Json) -> Json:
    if output["kind"] != "picture":
        return {media: output[form] for form, media in MEDIA_TYPES.items() if form in output}
    # nbconvert 6 fails on an XML declaration and damages SVG that it puts in a page, but leaves an <img> be.
    svg = output["svg"][output["svg"].index("<svg"):]
    image = f'<img alt="picture" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'
    return {"text/plain": "<picture>", "image/svg+xml": svg, "text/html": image}


def name_at(code: str, cursor: int) -> str | None:
    """The name under the cursor, or else that of the innermost call which is open there."""
    names = list(NAME.finditer(code))
    touched = [name[0] for name in names if name.start() <= cursor <= name.end()]
    ends = {name.end(): name[0] for name in names}
    calls: list[str | None] = []
    for bracket in re.finditer(r'"(?:\\.|[^"\\])*"|[()]', code[:cursor]):
        if bracket[0] == "(":
            calls.append(ends.get(bracket.start()))
        elif bracket[0] == ")" and calls:
            calls.pop()
    return next(filter(None, touched + calls[::-1]), None)


class PfaKernel(Kernel):
    implementation = "pfa"
    implementation_version = "1"
    banner = "pfa, a language for probabilistic automata. Type help for the topics."
    language_info = {"name": "pfa", "mimetype": "text/x-pfa", "file_extension": ".pfa",
                     "codemirror_mode": "r", "pygments_lexer": "text"}
    program: Program
    progress_id: str | None = None

    def publish(self, kind: str, content: Json) -> None:
        self.send_response(self.iopub_socket, kind, content)

    def show_progress(self, text: str) -> None:
        data = {"text/plain": text}
        kind = "update_display_data" if self.progress_id else "display_data"
        self.progress_id = self.progress_id or uuid.uuid4().hex
        self.publish(kind, {"data": data, "metadata": {}, "transient": {"display_id": self.progress_id}})

    def show(self, outputs: list[Json]) -> None:
        for kind, group in groupby(outputs, lambda output: str(output["kind"])):
            if kind in STREAMS:
                text = "".join(output["text"] for output in group)
                self.publish("stream", {"name": STREAMS[kind], "text": text})
            elif kind == "progress":
                self.show_progress(list(group)[-1]["text"])
            else:
                for output in group:
                    self.publish("display_data", {"data": media_of(output), "metadata": {}})

    def do_execute(self, code: str, silent: bool, *arguments: Any, **options: Any) -> Json:
        reply = self.program.ask({"evaluate": code, "stream": True},
                                 lambda outputs: self.show([] if silent else outputs))
        if self.progress_id:
            self.show_progress("")
            self.progress_id = None
        if "exit" in reply and not silent:
            self.show([{"kind": "note", "text": "pfa has ended; the next cell starts with no variables\n"}])
        if reply["ok"]:
            return {"status": "ok", "execution_count": self.execution_count, "payload": [],
                    "user_expressions": {}}
        error = reply["error"]
        text = "interrupted; your variables are kept" if error["kind"] == "interrupt" else error["text"]
        text = text.replace("error:", "\x1b[1;31merror:\x1b[0m", 1)
        content = {"ename": error["kind"], "evalue": error["message"], "traceback": text.splitlines()}
        if not silent:
            self.publish("error", content)
        return {"status": "error", "execution_count": self.execution_count, **content}

    def do_complete(self, code: str, cursor_pos: int) -> Json:
        reply = self.program.ask({"complete": code[:cursor_pos]})
        return {"status": "ok", "matches": sorted(reply.get("words", [])), "metadata": {},
                "cursor_start": cursor_pos - len(reply.get("typed", "")), "cursor_end": cursor_pos}

    def do_inspect(self, code: str, cursor_pos: int, *arguments: Any, **options: Any) -> Json:
        name = name_at(code, cursor_pos)
        text = name and self.program.ask({"help": name}).get("text")
        return {"status": "ok", "found": bool(text), "data": {"text/plain": text} if text else {},
                "metadata": {}}

    def do_is_complete(self, code: str) -> Json:
        if self.program.ask({"finished": code}).get("finished", True):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": "  "}


def find_program(given: str | None) -> str:
    # This file is in lang/front of the source, or in share/pfa of an installed copy.
    top = Path(__file__).resolve().parent / ".." / ".."
    own = top / ("bin" if Path(__file__).resolve().parent.name == "pfa" else "build") / "pfa"
    found = shutil.which(given) if given else shutil.which(str(own)) or shutil.which("pfa")
    if not found:
        sys.exit(f"cannot find {given or 'pfa'}; build it with ./quickstart, or name it with --pfa")
    return os.path.abspath(found)


def version_of(program: str) -> str:
    """A program that has gone is reported in the first cell, where the user can see it."""
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    except OSError:
        return ""
    return said.strip().removeprefix("pfa ")


def install(program: str, options: list[str], prefix: str | None) -> None:
    command = [program, "--json", *options]
    # pfa itself says what is wrong with an option, and does so now and not in the first notebook.
    if subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode != 0:
        sys.exit(1)
    specification = {
        "argv": [sys.executable, "{resource_dir}/pfa_kernel.py", "serve", "{connection_file}", "--",
                 *command],
        "display_name": "pfa",
        "language": "pfa",
    }
    with tempfile.TemporaryDirectory() as temporary:
        # The folder is copied with its permissions, and a temporary one is private.
        folder = Path(temporary) / "pfa"
        folder.mkdir()
        shutil.copy(__file__, folder / "pfa_kernel.py")
        (folder / "kernel.json").write_text(json.dumps(specification, indent=2) + "\n", encoding="utf-8")
        try:
            manager = KernelSpecManager()
            place = manager.install_kernel_spec(str(folder), "pfa", user=not prefix, prefix=prefix)
        except OSError as error:
            sys.exit(f"cannot install the kernel: {error}")
    print(f"The kernel is in {place}, and runs {program}.\nStart Jupyter, and choose pfa for a new notebook.")


def main() -> None:
    parser = argparse.ArgumentParser(description="The Jupyter kernel of pfa.")
    actions = parser.add_subparsers(dest="action", required=True)
    installer = actions.add_parser("install", help="make the kernel known to Jupyter")
    installer.add_argument("--prefix", metavar="FOLDER", help="install there, and not for this user alone")
    installer.add_argument("--pfa", metavar="PROGRAM", help="by default this copy's, or the one on the PATH")
    installer.add_argument("options", nargs="*", help="for pfa, after --")
    server = actions.add_parser("serve", help="what Jupyter runs")
    server.add_argument("connection_file")
    server.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    if arguments.action == "install":
        install(find_program(arguments.pfa), arguments.options, arguments.prefix)
    else:
        PfaKernel.language_info["version"] = version_of(arguments.command[0])
        PfaKernel.program = Program(arguments.command)
        IPKernelApp.launch_instance(argv=["-f", arguments.connection_file], kernel_class=PfaKernel)


if __name__ == "__main__":
    main()

"""A Jupyter kernel for pfa: it passes each request on to `pfa --json`.

    python3 -m pfa.kernel install [--prefix FOLDER] [--pfa PROGRAM] [-- OPTION...]
"""
# Jupyter's own functions are not all annotated.
# mypy: allow-untyped-calls
import argparse
import base64
import html
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unicodedata
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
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

# A page lays itself out again for each message, so outputs are gathered for this long.
SECONDS_BETWEEN_BATCHES = 0.2

# What one cell may put in the page. The size is below what Jupyter's server passes on in three seconds.
MAX_CHARACTERS = 2_000_000
MAX_LINES = 50_000
MAX_MESSAGES = 1_000
LAST_LINES = 20
LAST_CHARACTERS = 10_000

# A string or a comment, perhaps unfinished; a number; a name; any other character.
TOKEN = re.compile(r"""["]{3}[\s\S]*?(?:"{3,}|\Z) | "(?:\\.|[^"\n])*"? | '(?:\\.|[^'\n])*'? | \#.*
                     | \d\w* | (?P<name>[^\W\d][\w\u0300-\u036f]*'*) | \S""", re.VERBOSE)


class Program:
    """A `pfa --json`, which is started when it is needed, and again if it has ended."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None
        self.loss: str | None = None  # That the variables are gone, until a cell has said so.
        self.lock = threading.Lock()  # Each subshell is a thread, and pfa takes one request at a time.

    def interrupt(self) -> None:
        if process := self.process:
            process.send_signal(signal.SIGINT)

    @contextmanager
    def turn(self, on_waiting: Callable[[], None]) -> Iterator[None]:
        if not self.lock.acquire(timeout=SECONDS_BETWEEN_BATCHES):
            on_waiting()
            self.lock.acquire()
        try:
            if self.process and self.process.poll() is not None:
                self.bury(self.process, is_loss=True)
            yield
        finally:
            self.lock.release()

    def bury(self, process: subprocess.Popen[bytes], is_loss: bool) -> None:
        process.communicate()
        self.process = None
        if is_loss:
            self.loss = f"pfa ended with status {process.returncode}, and its variables are gone"

    def ask(self, request: Json, show: Callable[[list[Json]], None] = lambda outputs: None) -> Json:
        """Gives the reply, in the caller's turn. The outputs before it go to `show`, in batches."""
        try:
            self.process = process = self.process or subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            return failure(f"cannot start {self.command[0]}: {error.strerror}; install the kernel again")
        reply = exchange(process, request, show)
        if reply is None or "exit" in reply:
            self.bury(process, is_loss=reply is None)
        return reply or failure(str(self.loss))

    def look_up(self, request: Json) -> Json:
        """For Tab and its like, which get no answer rather than wait for another shell's cell."""
        def give_up() -> None:
            raise TimeoutError

        try:
            with self.turn(give_up):
                return self.ask(request)
        except TimeoutError:
            return {}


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
    batch: list[Json] = []
    due = 0.0
    while not batch or "ok" not in batch[-1]:
        if batch and time.monotonic() >= due:
            show(batch)
            batch, due = [], time.monotonic() + SECONDS_BETWEEN_BATCHES
        if not select.select([process.stdout], [], [], max(due - time.monotonic(), 0) if batch else None)[0]:
            continue
        if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
            show(batch)
            return None
        pending += chunk
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            batch += map(json.loads, lines)
    show(batch[:-1])
    return batch[-1]


def failure(message: str) -> Json:
    return {"ok": False, "error": {"kind": "error", "message": message, "text": f"error: {message}"}}


def width_of(markup: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1
               for each in html.unescape(markup) if unicodedata.category(each) not in ("Mn", "Me", "Cf"))


def preformatted(markup: str) -> str:
    """In the export to HTML, only code has a font of fixed width."""
    return f'<div class="tex2jax_ignore mathjax_ignore"><pre><code>{markup}</code></pre></div>'


def exportable_table(table: str) -> str:
    """The export to HTML shows a table's tags as text, and drops all styles. This is a table while it has its
    styles, and aligned text without them."""
    rows = [re.findall(r"<(t[hd])([^>]*)>(.*?)</\1>", row, re.DOTALL) for row in table.split("<tr>")[1:]]
    widths = [max(map(width_of, column))
              for column in zip(*([text for *_, text in row] for row in rows if len(row) == len(rows[0])))]
    lines = []
    for number, row in enumerate(rows):
        cells = []
        for (tag, attributes, text), width in zip(row, widths):
            side = "left" if "left" in attributes else "right"
            cell = (f'<span style="display:table-cell;padding:0.3em 0.6em;white-space:pre-wrap;'
                    f'text-align:{side}">{f"<b>{text}</b>" if tag == "th" else text}</span>')
            padding = " " * (width - width_of(text))
            cells.append(cell + padding if side == "left" else padding + cell)
        shade = ";background-color:rgba(128,128,128,0.12)" if number % 2 else ""
        lines.append(f'<span style="display:table-row{shade}">{"  ".join(cells)}</span>\n')
    return preformatted(f'<span style="display:table;white-space:normal">{"".join(lines)}</span>')


def exportable_working(working: str) -> str:
    """The export keeps div and pre but neither p nor styles, so the space above a heading is a blank line."""
    spaced = re.sub("</pre>\n(?:<p></p>\n)?", "\n</pre>\n", working).replace("<p></p>", "<p>&#160;</p>")
    spaced = re.sub("\n+Result:", "\n\nResult:", spaced, count=1)
    tags = {"<p>": "<div>", "</p>": "</div>", "<pre>": "<pre><code>", "</pre>": "</code></pre>"}
    return re.sub("|".join(tags), lambda tag: tags[tag[0]], spaced)


def media_of_value(output: Json) -> Json:
    text, markup, latex = output.get("shown", output["text"]), output.get("html"), output.get("latex")
    if markup and markup.startswith("<table"):
        markup = exportable_table(markup)
    elif markup:
        markup = exportable_working(markup)
    elif re.fullmatch(r"([-/\d]+ +)?≈ ?[-+.e\d]+\s*", text):
        # The PDF's typewriter font has no ≈. Without the HTML, a notebook would show the LaTeX.
        markup, latex = preformatted(text), r"\texttt{%s}" % text.strip().replace("≈", r"$\approx$")
    elif latex:
        markup = preformatted(text)
    media = {"text/plain": text, "text/html": markup, "text/latex": latex}
    return {kind: form for kind, form in media.items() if form is not None}


def media_of_picture(output: Json) -> Json:
    svg = output["svg"][output["svg"].index("<svg"):]
    media = {"text/plain": "<picture>", "image/svg+xml": svg}
    # nbconvert 6 fails on an XML declaration and damages SVG, but leaves an <img> be. Later ones keep SVG,
    # and would show the <img> as text.
    if any(each.version.startswith("6.") for each in metadata.distributions(name="nbconvert")):
        encoded = base64.b64encode(svg.encode()).decode()
        media["text/html"] = f'<img alt="picture" src="data:image/svg+xml;base64,{encoded}">'
    return media


class Cell:
    """Turns the outputs of one cell into messages. Once it has filled its share of the page, so that an
    endless loop cannot freeze the browser, it shows only values and the end of what it prints."""

    def __init__(self, publish: Callable[[str, Json], None], count: int) -> None:
        self.publish = publish
        self.count = count
        self.progress_id: str | None = None
        self.characters = self.lines = self.messages = 0
        self.stream: str | None = None
        self.is_full = False
        self.held_back = ""

    def show(self, outputs: list[Json]) -> None:
        for kind, group in groupby(outputs, lambda output: STREAMS.get(output["kind"], output["kind"])):
            if kind in STREAMS.values():
                self.show_text(kind, "".join(output["text"] for output in group))
            elif kind == "progress":
                self.show_progress(list(group)[-1]["text"])
            else:
                for output in group:
                    self.show_object(output)

    def note(self, text: str) -> None:
        self.publish("stream", {"name": "stderr", "text": f"note: {text}\n"})

    def fill(self) -> None:
        if not self.is_full:
            self.note("this cell has filled its share of the page, so only its values and last lines follow; "
                      "save() can put more in a file")
        self.is_full = True

    def show_text(self, stream: str, text: str) -> None:
        if not self.is_full and self.messages < MAX_MESSAGES:
            *lines, rest = text[:MAX_CHARACTERS - self.characters].split("\n", MAX_LINES - self.lines)
            fits = len(lines) < MAX_LINES - self.lines and len(text) <= MAX_CHARACTERS - self.characters
            shown = text if fits else "".join(line + "\n" for line in lines) or rest + "\n"
            self.publish("stream", {"name": stream, "text": shown})
            # The page joins text to that of the same stream above it.
            self.messages += stream != self.stream
            self.stream = stream
            self.characters += len(shown)
            self.lines += len(lines)
            text = text[len(shown):]
        if text:
            self.fill()
            self.held_back = (self.held_back + text)[-LAST_CHARACTERS:]

    def show_object(self, output: Json) -> None:
        self.stream = None
        if output["kind"] == "value":
            self.show_held_back()
            self.publish("execute_result",
                         {"data": media_of_value(output), "metadata": {}, "execution_count": self.count})
        elif self.is_full or self.messages >= MAX_MESSAGES:
            self.fill()
        else:
            self.messages += 1
            self.publish("display_data", {"data": media_of_picture(output), "metadata": {}})

    def show_progress(self, text: str) -> None:
        kind = "update_display_data" if self.progress_id else "display_data"
        self.progress_id = self.progress_id or uuid.uuid4().hex
        self.publish(kind, {"data": {"text/plain": text}, "metadata": {},
                            "transient": {"display_id": self.progress_id}})

    def show_held_back(self) -> None:
        if self.held_back:
            last = self.held_back.splitlines(keepends=True)[-LAST_LINES:]
            self.publish("stream", {"name": "stdout", "text": "".join(last)})
        self.held_back = ""

    def finish(self) -> None:
        self.show_held_back()
        if self.progress_id:
            self.show_progress("")


def names_at(code: str, cursor: int) -> list[str]:
    """What help may be wanted on, the likeliest first: the name at the cursor, and then each call that is
    open there, from the inside. A key or the name of an argument is no name of its own."""
    touched: list[str] = []
    brackets: list[tuple[str, str | None]] = []
    before, name_before = "", None
    for token in TOKEN.finditer(code):
        if token.start() > cursor or (token.start() == cursor and not token["name"]):
            break
        is_key = before == "." or (bool(brackets) and brackets[-1][0] != "[" and before in ("(", "{", ",")
                                   and code[token.end():].lstrip(" ").startswith(":"))
        if token[0] in ("(", "[", "{"):
            brackets.append((token[0], name_before if token[0] == "(" else None))
        elif token[0] in (")", "]", "}") and brackets:
            brackets.pop()
        name_before = None if is_key else token["name"]
        if name_before and cursor <= token.end():
            touched = [name_before]
        before = before if token[0].startswith("#") else token[0]
    return touched + [name for _, name in reversed(brackets) if name]


class PfaKernel(Kernel):
    implementation = "pfa"
    implementation_version = "1"
    banner = "pfa, a language for probabilistic automata. Type help for the topics."
    # Of the editor's modes, the assembler's reads pfa best: it knows # and ", and takes no prime for a
    # quote. Julia's would take #=> for the start of a long comment.
    language_info: Json = {"name": "pfa", "mimetype": "text/x-pfa", "file_extension": ".pfa",
                           "codemirror_mode": {"name": "gas", "architecture": "x86"},
                           "pygments_lexer": "text"}
    program: Program

    @property
    def kernel_info(self) -> Json:
        info: Json = super().kernel_info
        features = [each for each in info.get("supported_features", []) if each != "debugger"]
        return {**info, "supported_features": features}

    # These would set a handler of SIGINT for each request. One stands throughout instead, since a subshell's
    # thread may not set any.
    def pre_handler_hook(self) -> None:
        pass

    def post_handler_hook(self) -> None:
        pass

    def run(self, code: str, cell: Cell, silent: bool) -> Json:
        program = self.program
        with program.turn(lambda: cell.note("waiting for the cell that another shell is running")):
            source = "<input>" if silent else f"<input {cell.count}>"
            request = {"evaluate": code, "stream": True, "source": source}
            reply = (failure(f"{program.loss}; this cell was not run") if program.loss
                     else program.ask(request, cell.show))
            program.loss = program.loss if silent else None
        cell.finish()
        if "exit" in reply:
            cell.note("pfa has ended; the next cell starts with no variables")
        return reply

    def do_execute(self, code: str, silent: bool, *arguments: Any, **options: Any) -> Json:
        def publish(kind: str, content: Json) -> None:
            if not silent:
                self.send_response(self.iopub_socket, kind, content)

        cell = Cell(publish, self.execution_count)
        reply = self.run(code, cell, silent)
        if reply["ok"]:
            return {"status": "ok", "execution_count": cell.count, "payload": [], "user_expressions": {}}
        error = reply["error"]
        text = "interrupted; your variables are kept" if error["kind"] == "interrupt" else error["text"]
        text = text.replace("error:", "\x1b[1;31merror:\x1b[0m", 1)
        content = {"ename": error["kind"], "evalue": error["message"], "traceback": text.splitlines()}
        publish("error", content)
        return {"status": "error", "execution_count": cell.count, **content}

    def do_complete(self, code: str, cursor_pos: int) -> Json:
        reply = self.program.look_up({"complete": code[:cursor_pos]})
        return {"status": "ok", "matches": sorted(reply.get("words", [])), "metadata": {},
                "cursor_start": cursor_pos - len(reply.get("typed", "")), "cursor_end": cursor_pos}

    def do_inspect(self, code: str, cursor_pos: int, *arguments: Any, **options: Any) -> Json:
        texts = (self.program.look_up({"help": name}).get("text") for name in names_at(code, cursor_pos))
        text = next(filter(None, texts), None)
        return {"status": "ok", "found": bool(text), "data": {"text/plain": text} if text else {},
                "metadata": {}}

    def do_is_complete(self, code: str) -> Json:
        if self.program.look_up({"finished": code}).get("finished", True):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": "  "}


def serve(connection_file: str, command: list[str]) -> None:
    PfaKernel.language_info["version"] = version_of(command[0])
    if metadata.entry_points(group="pygments.lexers", name="pfa"):
        PfaKernel.language_info["pygments_lexer"] = "pfa"
    PfaKernel.program = Program(command)
    application = IPKernelApp.instance(kernel_class=PfaKernel)
    application.initialize(["-f", connection_file])
    signal.signal(signal.SIGINT, lambda number, frame: PfaKernel.program.interrupt())
    application.start()


def find_program(given: str | None) -> str:
    # This file is in lang/front/python/pfa of the source, or in share/pfa/python/pfa of an installed copy.
    above = Path(__file__).resolve().parent / ".." / ".."
    own = above / ".." / ".." / ("bin" if above.resolve().name == "pfa" else "build") / "pfa"
    found = (shutil.which(given) if given
             else shutil.which(str(own)) or shutil.which(os.environ.get("PFA") or "pfa"))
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
        serve(arguments.connection_file, arguments.command)


if __name__ == "__main__":
    main()

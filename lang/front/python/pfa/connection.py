"""The `pfa --json` that answers the module's calls."""
import atexit
import json
import math
import numbers
import os
import shutil
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from .values import Handle, Table, Word

Json = dict[str, Any]


class Error(Exception):
    """What pfa refused, with its `kind` and any `hint`."""

    def __init__(self, message: str, hint: str | None = None, kind: str = "error") -> None:
        super().__init__(message + (f"\nhint: {hint}" if hint else ""))
        self.message, self.hint, self.kind = message, hint, kind


class PfaWarning(UserWarning):
    pass


def find_program() -> str:
    """The one that $PFA names, or that was built or installed with this package, or the one on the PATH."""
    above = Path(__file__).resolve().parents
    own = [folder / "build" / "pfa" for folder in above[4:5] if above[2].name == "front"]
    own += [folder / "bin" / "pfa" for folder in above[3:6] if folder != Path(folder.root)]
    for candidate in [os.environ["PFA"]] if os.environ.get("PFA") else [*map(str, own), "pfa"]:
        if found := shutil.which(candidate):
            return found
    raise Error("cannot find the program pfa",
                "build it with ./quickstart, and put it on the PATH or name it in $PFA")


# Python refuses to write a very long integer in decimal, but Decimal does not.
def exact_text(number: numbers.Rational) -> str:
    return f"{Decimal(int(number.numerator)):f}/{Decimal(int(number.denominator)):f}"


class Connection:
    def __init__(self) -> None:
        # In a session of its own, it gets Ctrl-C only from us.
        self.process = subprocess.Popen([find_program(), "--json"], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE,
                                        start_new_session=True)
        self.owner = os.getpid()
        self.lock = threading.RLock()
        self.unused: list[int] = []
        self.callbacks: dict[int, Callable[..., Any]] = {}
        self.names: list[str] = []
        self.is_interrupted = False
        atexit.register(self.close)

    def close(self) -> None:
        if self.owner == os.getpid() and self.process.returncode is None:
            self.process.kill()
            self.process.communicate()

    def builtins(self) -> list[str]:
        self.names = self.names or self.ask({"vocabulary": ""})["value"]["builtins"]
        return self.names

    def encode(self, value: Any) -> Any:
        if value is None or type(value) in (bool, str):
            return value
        if type(value) is list and set(map(type, value)) == {float} and math.isfinite(sum(value)):
            return value
        if isinstance(value, float):
            if math.isnan(value):
                raise Error("pfa has no NaN", "None stands for a missing value")
            return value if math.isfinite(value) else {"float": str(float(value))}
        if isinstance(value, numbers.Rational):
            return int(value.numerator) if value.denominator == 1 and -2**53 < int(value.numerator) < 2**53 \
                else {"exact": exact_text(value)}
        if isinstance(value, str):
            return {"word": value.symbols} if isinstance(value, Word) else str(value)
        if isinstance(value, Handle):
            if value.connection is not self:
                raise Error(f"this {value.type} belongs to a pfa process that has ended, or is another's")
            return {"handle": value.number}
        return self.encode_other(value)

    def encode_other(self, value: Any) -> Any:
        if hasattr(value, "columns") and hasattr(value, "index"):  # A data frame.
            is_named = any(isinstance(name, str) for name in value.index)
            value = Table(value.astype(object).where(value.notna(), None).values.tolist(),
                          list(map(str, value.columns)),
                          list(map(str, value.index)) if is_named else None)
        if isinstance(value, Table):
            return {"table": self.encode(value.cells), "columns": value.columns, "rows": value.rows}
        if hasattr(value, "tolist"):  # An array or a number of NumPy or PyTorch.
            return self.encode(value.tolist())
        if isinstance(value, Mapping):
            return {"map": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if isinstance(value, (Decimal, os.PathLike)):
            return self.encode(Fraction(value) if isinstance(value, Decimal) else os.fspath(value))
        if callable(value):
            self.callbacks[id(value)] = value
            return {"function": id(value)}
        if isinstance(value, (bytes, complex)) or not hasattr(value, "__iter__"):
            raise Error(f"pfa has no value for Python's {type(value).__name__}")
        return [self.encode(item) for item in value]

    def decode(self, form: Json) -> Any:
        """Is given each object of a reply, from the inside out."""
        if "exact" in form:
            numerator, _, denominator = form["exact"].partition("/")
            whole = int(Decimal(numerator))
            return Fraction(whole, int(Decimal(denominator))) if denominator else whole
        if "float" in form:
            return float(form["float"])
        if "word" in form:
            return Word(form["word"], form["text"])
        if "table" in form:
            return Table(form["table"], form["columns"], form["rows"])
        if "handle" in form:
            return Handle(self, form["handle"], form["type"])
        return dict(form["map"]) if "map" in form else form

    @contextmanager
    def passing_on_interrupts(self) -> Iterator[None]:
        """A line must be written and read whole, so Ctrl-C goes to pfa, whose reply then ends the wait."""
        def interrupt(*_: object) -> None:
            self.is_interrupted = True
            self.process.send_signal(signal.SIGINT)

        is_ours = (threading.current_thread() is threading.main_thread()
                   and signal.getsignal(signal.SIGINT) is signal.default_int_handler)
        if is_ours:
            signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            if is_ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)

    def exchange(self, request: Json) -> Json:
        assert self.process.stdin and self.process.stdout
        released = [self.unused.pop() for _ in range(len(self.unused))]
        line = json.dumps(request | {"release": released} if released else request).encode() + b"\n"
        with self.passing_on_interrupts():
            try:
                self.process.stdin.write(line)
                self.process.stdin.flush()
                line = self.process.stdout.readline()
            except (BrokenPipeError, ValueError):
                line = b""
        if not line.endswith(b"\n"):
            self.process.kill()
            raise Error(f"pfa ended with status {self.process.wait()}, and its values are gone")
        reply: Json = json.loads(line, object_hook=self.decode)
        return reply

    def ask(self, request: Json) -> Json:
        with self.lock:
            reply = self.exchange(request)
            outputs = reply["outputs"]
            raised: BaseException | None = None
            while "callback" in reply:
                try:
                    self.raise_any_interrupt()
                    answer = {"return": self.encode(self.callbacks[reply["callback"]](*reply["arguments"]))}
                except BaseException as error:  # pfa must hear of anything, or it would wait for ever.
                    raised, answer = error, {"raise": f"{type(error).__name__}: {error}"}
                reply = self.exchange(answer)
                outputs += reply["outputs"]
            if "exit" in reply:
                self.close()
            self.raise_any_interrupt()
        for output in outputs:
            show(output)
        if raised is not None and (not reply["ok"] or not isinstance(raised, Exception)):
            raise raised
        if not reply["ok"]:
            raise Error(reply["error"]["message"], reply["error"].get("hint"), reply["error"]["kind"])
        return reply

    def raise_any_interrupt(self) -> None:
        if self.is_interrupted:
            self.is_interrupted = False
            raise KeyboardInterrupt

    def value_of(self, code: str, variables: Mapping[str, Any]) -> Any:
        given = {"with": {name: self.encode(value) for name, value in variables.items()}} if variables else {}
        return self.ask({"value": code, **given}).get("value")

    def call(self, callee: str, arguments: Sequence[Any], named: Mapping[str, Any], **others: Any) -> Any:
        """A name may end in an underscore, as in from_, since Python reserves some."""
        if bad := [name for name in named if not name.isidentifier()]:
            raise Error(f"there is no argument called {bad[0]}")
        labels = [""] * len(arguments) + [name.removesuffix("_") + ": " for name in named]
        variables = {f"a{i}": value for i, value in enumerate([*arguments, *named.values()])}
        written = ", ".join(label + name for label, name in zip(labels, variables))
        return self.value_of(f"{callee}({written})", variables | others)


def show(output: Json) -> None:
    if output["kind"] == "print":
        sys.stdout.write(output["text"])
    elif output["kind"] == "warning":
        warnings.warn(output["message"], PfaWarning, stacklevel=levels_within_package() + 1)
    elif output["kind"] == "note":
        print("note:", output["message"], file=sys.stderr)
    elif output["kind"] == "picture" and "IPython" in sys.modules:
        from IPython.display import SVG, display
        display(SVG(output["svg"]))
    elif output["kind"] == "picture":
        print("note: outside a notebook a picture needs a file, as in path=\"a.svg\"", file=sys.stderr)


def levels_within_package() -> int:
    frame, levels = sys._getframe(1), 0
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, levels = frame.f_back, levels + 1
    return levels


_current: Connection | None = None
_starting = threading.Lock()


def connection() -> Connection:
    """A forked process gets its own, and so does a call after pfa has ended."""
    global _current
    with _starting:
        if _current is None or _current.owner != os.getpid() or _current.process.returncode is not None:
            _current = Connection()
        return _current

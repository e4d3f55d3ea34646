"""The values of pfa that Python has no type for."""
import html
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .connection import Connection


class Word(str):
    """The text of a word, which remembers its symbols. Its length and items are those of the symbols."""

    symbols: tuple[str, ...]

    def __new__(cls, symbols: Iterable[str], text: str | None = None) -> "Word":
        symbols = tuple(symbols)
        gap = " " if any(len(symbol) > 1 for symbol in symbols) else ""
        word = super().__new__(cls, gap.join(symbols) if text is None else text)
        word.symbols = symbols
        return word

    def __reduce__(self) -> tuple[Any, ...]:
        return Word, (self.symbols, str.__str__(self))

    def __len__(self) -> int:
        return len(self.symbols)

    def __iter__(self) -> Iterator[str]:
        return iter(self.symbols)

    def __getitem__(self, index: Any) -> str:
        return Word(self.symbols[index]) if isinstance(index, slice) else self.symbols[int(index)]


@dataclass
class Table:
    """`T[row, column]` is a cell, and `T[row]` a dict. A row goes by position or name, and `rows` may be
    None."""

    cells: list[list[Any]]
    columns: list[str]
    rows: list[str] | None = None

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, key: int | str | tuple[int | str, str]) -> Any:
        if isinstance(key, tuple):
            return self[key[0]][key[1]]
        if isinstance(key, str) and key not in (self.rows or []):
            raise KeyError(key)
        return dict(zip(self.columns,
                        self.cells[(self.rows or []).index(key) if isinstance(key, str) else key]))

    def to_numpy(self) -> Any:
        """An array of floats."""
        import numpy
        return numpy.array(self.cells, dtype=float).reshape(len(self.cells), len(self.columns))

    def to_pandas(self) -> Any:
        """A data frame, in which a column that has fractions has floats."""
        from fractions import Fraction

        import pandas
        cells = [[float(cell) if isinstance(cell, Fraction) else cell for cell in row] for row in self.cells]
        return pandas.DataFrame(cells, index=self.rows, columns=self.columns)

    def _repr_html_(self) -> str:
        def line(tag: str, name: object, cells: Sequence[object]) -> str:
            return (f"<tr><th>{html.escape(str(name))}</th>"
                    + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>")

        names: Sequence[object] = self.rows or range(len(self))
        body = "".join(line("td", name, row) for name, row in zip(names, self.cells))
        return f"<table>{line('th', '', self.columns)}{body}</table>"


def operator(code: str) -> Callable[["Handle", Any], Any]:
    return lambda x, y: x.connection.value_of(code, {"x": x, "y": y})


class Handle:
    """A machine, sample, class, learner, working or function, which stays in the pfa process."""

    def __init__(self, connection: "Connection", number: int, kind: str) -> None:
        self.connection = connection
        self.number = number
        self.type = kind

    # This may run in the middle of a request, so the next one takes the number along.
    def __del__(self) -> None:
        self.connection.unused.append(self.number)

    def __reduce__(self) -> Any:
        raise TypeError(f"a {self.type} stays in the pfa process; pfa.save writes it to a file")

    def __copy__(self) -> "Handle":
        return self

    def __deepcopy__(self, memo: object) -> "Handle":
        return self

    def ask(self, code: str) -> Any:
        return self.connection.value_of(code, {"x": self})

    def __str__(self) -> str:
        return str(self.ask("str(x)"))

    def __repr__(self) -> str:
        return str(self) if self.type == "working" else str(self.ask("str([x])"))[1:-1]

    def _repr_svg_(self) -> str | None:
        is_machine = self.type in ("model", "acceptor", "transducer")
        return str(self.ask("draw(x, show: false).svg")) if is_machine else None

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return int(self.ask("len(x)"))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.ask("[item for item in x]"))

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self.connection.value_of("x[i]", {"x": self, "i": index})
        start, stop, step = index.indices(len(self))
        if step != 1:
            raise ValueError("a slice of a sample takes no step")
        return self.connection.value_of("x[i:j]", {"x": self, "i": start, "j": stop})

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.connection.call("f", arguments, named, f=self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Handle) and bool(operator("x == y")(self, other))

    def __invert__(self) -> Any:
        return self.ask("~x")

    def __neg__(self) -> Any:
        return self.ask("-x")

    __add__, __radd__ = operator("x + y"), operator("if y == 0 { x } else { y + x }")
    __mul__, __rmul__ = operator("x * y"), operator("y * x")
    __sub__, __truediv__ = operator("x - y"), operator("x / y")
    __and__, __or__ = operator("x & y"), operator("x | y")
    __le__, __ge__ = operator("x <= y"), operator("x >= y")
    __lt__, __gt__ = operator("x < y"), operator("x > y")
    __contains__ = operator("y in x")

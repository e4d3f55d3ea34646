"""Probabilistic automata with exact answers. Each built-in of the pfa language is a function of this module.

    A = pfa.evaluate("pfa { start s;  s -a-> s : 1/3;  final s : 2/3 }")
    pfa.prob(A, "aa")    # Fraction(2, 27)
"""
from collections.abc import Callable
from typing import Any

from .connection import Error, PfaWarning, connection
from .values import Handle, Table, Word

__all__ = ["Error", "Handle", "PfaWarning", "Table", "Word", "evaluate", "explain"]

_functions: dict[str, Callable[..., Any]] = {}


def evaluate(code: str, /, **variables: Any) -> Any:
    """The value of the code. What it assigns lasts, unless variables are given: then it is a function of
    those."""
    return connection().value_of(code, variables)


def explain(function: Callable[..., Any] | str, /, *arguments: Any, **named: Any) -> Any:
    """The working of a call of a built-in, as in explain(pfa.prob, A, "aa")."""
    name = function if isinstance(function, str) else function.__name__
    return connection().call(f"explain {__getattr__(name).__name__}", arguments, named)


def __dir__() -> list[str]:
    return __all__ + connection().builtins()


# The functions stay out of the globals, where `str` and `len` would hide Python's own.
def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _functions:
        if name.startswith("_") or name in ("kernel", "lexer") or name not in connection().builtins():
            raise AttributeError(f"pfa has no function called {name}")

        def function(*arguments: Any, **named: Any) -> Any:
            return connection().call(name, arguments, named)

        function.__name__ = function.__qualname__ = name
        function.__doc__ = connection().ask({"help": name})["text"]
        _functions[name] = function
    return _functions[name]

"""The variables of whoever called rstyle, which a formula may name, as in R.

A name means what Python would find at the call. Python shows a lambda or an inner function only
those variables of the function round it that its code mentions, and a formula is just text. So
the enclosing function is looked for among the calls in progress. If it has returned, its
variables are gone, and a global of the same name must not stand in for one of them.
"""

from __future__ import annotations

import inspect
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from .errors import FormulaError

# Code that only passes a call on, as `data.pipe` does. Its variables are not the user's.
_GO_BETWEENS = {"rstyle", "pandas", "polars", "numpy", "scipy", "narwhals", "joblib", "tqdm"}
_GO_BETWEENS |= {"functools", "contextlib", "concurrent", "threading", "multiprocessing", "asyncio"}


class _OutOfReach:
    """Stands for the value of a function's variable that cannot be read."""


class Caller:
    def __init__(self, *namespaces: Mapping[str, Any]) -> None:
        """The innermost namespace comes first."""
        self.namespaces = namespaces

    @classmethod
    def capture(cls) -> Caller:
        """The variables that the user's own line can see."""
        frame: FrameType | None = sys._getframe(1)
        while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in _GO_BETWEENS:
            frame = frame.f_back
        return cls(*_scopes(frame), frame.f_globals) if frame else cls()

    def get(self, name: str) -> Any:
        """The variable, or None. `np.pi` is looked up as attribute `pi` of variable `np`."""
        found = self._look_up(name)
        if found is _OutOfReach:
            raise FormulaError(
                f'"{name}" cannot be read from here: it may belong to an enclosing function that '
                "has returned, or to a function that has not set it.",
                "Make it an argument of the function that fits the model, as in "
                f"lambda data, {name.partition('.')[0]}={name.partition('.')[0]}: ...",
            )
        return found

    def _look_up(self, name: str) -> Any:
        first, *attributes = unicodedata.normalize("NFKC", name).split(".")  # as Python does
        for space in self.namespaces:
            if name in space:
                return space[name]
            if first in space:
                found = space[first]
                for attribute in attributes if found is not _OutOfReach else ():
                    found = None if attribute.startswith("_") else getattr(found, attribute, None)
                return found
        return None

    def name_of(self, thing: object, default: str) -> str:
        """The variable that holds `thing`, leaving aside a notebook's `_`, `_3` and the like."""
        for space in self.namespaces:
            for name, value in space.items():
                if value is thing and name.isidentifier() and name[0] != "_":
                    return name
        return default

    def values_of(self, names: Iterable[str]) -> dict[str, Any]:
        """What these names mean now, safe from later edits. None marks one that means nothing."""
        return {name: snapshot(self._look_up(name)) for name in names}


def snapshot(thing: Any) -> Any:
    """A vector that later edits cannot reach. A table is too large to copy, and stays as it is."""
    return thing.copy() if isinstance(thing, np.ndarray | pd.Series | list) else thing


def _scopes(frame: FrameType) -> Iterator[Mapping[str, Any]]:
    """The variables of a frame's function, then those of each function that encloses it."""
    if frame.f_locals is not frame.f_globals:
        yield _variables(frame)
    code, inner = frame.f_code, frame
    while code.co_flags & inspect.CO_NESTED:
        if outer := _enclosing_call(code, inner):
            code, inner = outer.f_code, outer
            if _is_function(code):
                yield _variables(outer)
        elif definition := _enclosing_code(code, frame):
            code = definition
            if _is_function(code):
                yield dict.fromkeys(_own_names(code), _OutOfReach)
        else:  # nothing is known of the enclosing function, so it could hide any global
            values = frame.f_globals.items()
            yield {name: _OutOfReach for name, v in values if not isinstance(v, ModuleType)}
            return
    # A comprehension in code that exec() runs with local variables of its own.
    top = inner.f_back if code.co_name.endswith(("comp>", "expr>")) else None
    if top and top.f_code.co_name == "<module>" and top.f_locals is not top.f_globals:
        yield _variables(top)


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_OPTIMIZED)


def _own_names(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames + code.co_cellvars + code.co_freevars if _is_function(code) else ()


def _variables(frame: FrameType) -> dict[str, Any]:
    return {**dict.fromkeys(_own_names(frame.f_code), _OutOfReach), **frame.f_locals}


def _holds(outer: CodeType, inner: CodeType) -> bool:
    return any(constant is inner for constant in outer.co_consts)


def _calls_above(frame: FrameType) -> Iterator[FrameType]:
    while frame.f_back:
        frame = frame.f_back
        yield frame


def _enclosing_call(code: CodeType, inner: FrameType) -> FrameType | None:
    """The one call in progress that can have made the function with this code."""
    found = [
        frame
        for frame in _calls_above(inner)
        if frame.f_globals is inner.f_globals
        and code.co_qualname.startswith(frame.f_code.co_qualname)
        and _holds(frame.f_code, code)
        and not _came_from_another_call(code, inner, frame)
    ]
    is_direct = bool(found) and found[0] is inner.f_back and code.co_name.endswith("comp>")
    return found[0] if len(found) == 1 or is_direct else None


def _came_from_another_call(code: CodeType, inner: FrameType, outer: FrameType) -> bool:
    theirs, mine = outer.f_locals, inner.f_locals
    count = outer.f_code.co_argcount + outer.f_code.co_kwonlyargcount
    arguments = [theirs.get(name) for name in outer.f_code.co_varnames[:count]]
    if any(isinstance(given, FunctionType) and given.__code__ is code for given in arguments):
        return True
    shared = code.co_freevars if inner.f_code is code else ()
    return any(theirs[n] is not mine[n] for n in shared if n in theirs and n in mine)


def _enclosing_code(code: CodeType, frame: FrameType) -> CodeType | None:
    """The definition round this one, sought from the module's functions and running calls."""
    outermost = code.co_qualname.partition(".")[0]
    module = frame.f_globals
    things = list(module.values()) if outermost == "<lambda>" else [module.get(outermost)]
    pending = [each for thing in things for each in _definitions(thing)]
    pending += [call.f_code for call in _calls_above(frame) if call.f_globals is module]
    while pending:
        if _holds(outer := pending.pop(), code):
            return outer
        pending += [constant for constant in outer.co_consts if isinstance(constant, CodeType)]
    return None


def _definitions(thing: object) -> Iterator[CodeType]:
    """The code of a function, under any decorators, or of a class's methods."""
    for member in vars(thing).values() if isinstance(thing, type) else [thing]:
        if callable(member) and isinstance(function := inspect.unwrap(member), FunctionType):
            yield function.__code__

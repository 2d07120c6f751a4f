"""Calling a Python function with R's argument matching.

A parameter's annotation says what it is given: `Floats`, `int`, `float`, `bool` and `str` are
converted and checked, `Value` comes as it is, and `Node` comes unevaluated. A keyword-only
`state: State` is the call's own memory, which lasts from the fit to its predictions, and
`context: Context` has the call's tree and its evaluator.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..errors import FormulaError, listing
from ..syntax import Call, Keyword, Node
from ..times import in_common_unit
from ..values import Factor, Numbers, Value, as_floats, as_vector

State: TypeAlias = dict[str, Any]
# What a result depends on: each row's own values, the whole column, or the whole column summed up.
Reach: TypeAlias = Literal["row", "column", "summary"]
_Function = TypeVar("_Function", bound=Callable[..., Value])


class Context(NamedTuple):
    call: Call
    evaluate: Callable[[Node], Value]
    labels: Mapping[str, tuple[str, ...]]  # of each vector evaluated so far that has any


def _single(value: Value, name: str) -> float:
    if isinstance(value, Factor) or value.values.size != 1 or not np.isfinite(value.values).all():
        raise FormulaError(f"{name} must be a single number.")
    return float(value.values.item())


def _truth(value: Value, name: str) -> bool:
    if isinstance(value, Factor) or value.values.tolist() not in ([0], [1]):
        raise FormulaError(f"{name} must be TRUE or FALSE.")
    return bool(value.values[0])


def _whole(value: Value, name: str) -> int:
    number = _single(value, name)
    if number % 1 != 0:
        raise FormulaError(f"{name} must be a whole number.")
    return int(number)


def _word(value: Value, name: str) -> str:
    if not isinstance(value, Factor) or len(value) != 1 or value.missing().any():
        raise FormulaError(f"{name} must be a piece of text in quotation marks.")
    return str(value.labels()[0])


_CONVERTERS: dict[str, Callable[[Value, str], object]] = {
    "Value": lambda value, name: value,
    "Floats": lambda value, name: as_floats(as_vector(value)),
    "float": _single,
    "int": _whole,
    "bool": _truth,
    "str": _word,
}


class RFunction:
    def __init__(
        self, function: Callable[..., Any], reach: Reach = "row", takes_names: bool = False
    ) -> None:
        """With `takes_names`, the arguments that `*rest` gathers may have any names."""
        self.function, self.reach, self.takes_names = function, reach, takes_names
        parameters = dict(inspect.signature(function).parameters)
        self.wants_state = parameters.pop("state", None) is not None
        self.wants_context = parameters.pop("context", None) is not None
        self.rest = next((p for p in parameters.values() if p.kind is p.VAR_POSITIONAL), None)
        self.named = {name: p for name, p in parameters.items() if p is not self.rest}

    def match(self, call: Call) -> tuple[dict[str, Node], list[Node]]:
        """The argument of each parameter, and those left over for `*rest`."""
        bound: dict[str, Node] = {}
        unnamed = []
        for keyword, argument in zip(call.keywords, call.arguments):
            name = keyword and self._parameter_for(keyword, call)
            if name in bound:
                raise FormulaError(f"{call.function}() is given {keyword} twice.")
            if name:
                bound[name] = argument
            else:
                unnamed.append(argument)
        for name, parameter in self.named.items():
            if name not in bound and parameter.kind is not parameter.KEYWORD_ONLY and unnamed:
                bound[name] = unnamed.pop(0)
            given = bound.get(name)
            if isinstance(given, Keyword) and given.word == "NULL":
                del bound[name]
            if name not in bound and parameter.default is parameter.empty:
                raise FormulaError(f"{call.function}() needs its argument {_r_name(name)}.")
        if unnamed and not self.rest:
            raise FormulaError(f"{call.function}() is given too many arguments.")
        if self.rest and not unnamed and not bound:
            raise FormulaError(f"{call.function}() needs at least one argument.")
        return bound, unnamed

    def _parameter_for(self, keyword: str, call: Call) -> str | None:
        wanted = keyword.replace(".", "_").lower()
        # R accepts any unambiguous start of a name.
        matches = (
            [wanted] if wanted in self.named else [n for n in self.named if n.startswith(wanted)]
        )
        if len(matches) == 1:
            return matches[0]
        if self.takes_names:
            return None
        raise FormulaError(
            f'{call.function}() has no argument "{keyword}".',
            f"It takes {listing(map(_r_name, self.named))}." if self.named else "",
        )

    def __call__(self, context: Context, state: State) -> Any:
        def convert(parameter: inspect.Parameter, node: Node) -> object:
            if _kind(parameter) == "Node":
                return node
            return _CONVERTERS[_kind(parameter)](values[node], _r_name(parameter.name))

        bound, rest = self.match(context.call)
        nodes = [node for name, node in bound.items() if _kind(self.named[name]) != "Node"] + rest
        values = _with_times_in_one_unit({node: context.evaluate(node) for node in nodes})
        positional: list[object] = []
        keywords: dict[str, object] = {}
        for name, parameter in self.named.items():
            argument = convert(parameter, bound[name]) if name in bound else parameter.default
            if parameter.kind is parameter.KEYWORD_ONLY:
                keywords[name] = argument
            else:
                positional.append(argument)
        if self.rest:
            positional += [convert(self.rest, node) for node in rest]
        if self.wants_state:
            keywords["state"] = state
        if self.wants_context:
            keywords["context"] = context
        return self.function(*positional, **keywords)


def _kind(parameter: inspect.Parameter) -> str:
    return str(parameter.annotation).removesuffix(" | None")


def _with_times_in_one_unit(values: dict[Node, Value]) -> dict[Node, Value]:
    """So that knots, breaks or limits given as dates fit a column of times."""
    times = {node: v for node, v in values.items() if isinstance(v, Numbers) and v.unit}
    return values | dict(zip(times, in_common_unit(list(times.values())))) if times else values


def _r_name(parameter: str) -> str:
    return parameter.strip("_").replace("_", ".")


FUNCTIONS: dict[str, RFunction] = {}


def r_function(
    *names: str, reach: Reach = "row", takes_names: bool = False
) -> Callable[[_Function], _Function]:
    """Make a function callable from formulas, under these R names."""

    def register(function: _Function) -> _Function:
        FUNCTIONS.update(dict.fromkeys(names, RFunction(function, reach, takes_names)))
        return function

    return register

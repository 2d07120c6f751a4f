"""The right side of a nonlinear formula: its values, and its exact derivatives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.columns import check_length
from ....formulae.errors import DataError, FormulaError, RStyleError, listing
from ....formulae.evaluate import Evaluator, r_name
from ....formulae.functions import ELEMENTWISE, FUNCTIONS
from ....formulae.parser import parse
from ....formulae.syntax import Brackets, Call, Chain, Index, Name, Node, Number, Unary
from ....formulae.user_functions import UserFunction, for_python
from ....formulae.values import Numbers
from .graph import ONE, OPERATIONS, ZERO, Graph, Step

# The change in each operation's value v, when its inputs a, b and c change by da, db and dc.
_DIFFERENTIALS = {
    "+": "da + db",
    "-": "da - db",
    "negative": "-da",
    "*": "da * b + a * db",
    "/": "(da - v * db)/b",
    "^": "b * a^(b - 1) * da + v * log(ifelse(a == 0, 1, a)) * db",
    "%%": "da - (a %/% b) * db",
    "sqrt": "da/(2 * v)",
    "exp": "v * da",
    "expm1": "(v + 1) * da",
    "log": "da/a",
    "log2": "da/(a * log(2))",
    "log10": "da/(a * log(10))",
    "log1p": "da/(1 + a)",
    "sin": "cos(a) * da",
    "cos": "-sin(a) * da",
    "tan": "(1 + v^2) * da",
    "sinh": "cosh(a) * da",
    "cosh": "sinh(a) * da",
    "tanh": "da/cosh(a)^2",
    "asin": "da/sqrt(1 - a^2)",
    "acos": "-da/sqrt(1 - a^2)",
    "atan": "da/(1 + a^2)",
    "asinh": "da/sqrt(a^2 + 1)",
    "acosh": "da/sqrt(a^2 - 1)",
    "atanh": "da/(1 - a^2)",
    "atan2": "(b * da - a * db)/(a^2 + b^2)",
    "gamma": "v * digamma(a) * da",
    "lgamma": "digamma(a) * da",
    "pnorm": "exp(-a^2/2)/sqrt(8 * atan(1)) * da",
    "qnorm": "exp(v^2/2) * sqrt(8 * atan(1)) * da",
    "plogis": "v * plogis(-a) * da",
    "qlogis": "da/(a * (1 - a))",
    "abs": "sign(a) * da",
    "pmax": "ifelse(a > b, da, db)",
    "pmin": "ifelse(a < b, da, db)",
    "ifelse": "ifelse(a, db, dc)",
}  # every other operation is a step function, with slope 0
_KINKED = {"abs", "pmax", "pmin", "ifelse", "%%"}
_ARITY = {"atan2": 2, "ifelse": 3, "log": 1, "digamma": 1} | dict.fromkeys(ELEMENTWISE, 1)
_NUMPY_NAMES = {"maximum": "pmax", "minimum": "pmin", "where": "ifelse", "power": "^", "log": "log"}
_NUMPY_NAMES |= {"abs": "abs"} | {f.__name__: name for name, f in ELEMENTWISE.items()}


class Curve:
    """A curve in its parameters. What holds no parameter is an input, evaluated just once."""

    def __init__(self, tree: Node, sizes: Mapping[str, int | None]) -> None:
        """`sizes` gives the length of each parameter, or None for a plain number."""
        self.graph = Graph()
        self.sizes = sizes
        self.names = [
            name + str(j + 1) * (size is not None)
            for name, size in sizes.items()
            for j in range(size or 1)
        ]
        self.inputs: dict[str, Node] = {}
        self.calls: dict[str, Call] = {}  # of the user's own functions
        self.selectors: dict[str, str] = {}  # the input that picks from each vector parameter
        self._slopes: dict[tuple[int, str], int] = {}
        self.value = self._compile(tree, {})
        self.gradient = [self.slope(self.value, name) for name in self.names]

    @property
    def is_smooth(self) -> bool:
        graph = self.graph
        used = {
            graph.steps[at].operation
            for at in graph.needed_for([self.value])
            if graph.parameters[at]
        }
        return used <= {"parameter", *_DIFFERENTIALS} - _KINKED

    def slope(self, output: int, name: str) -> int:
        """The step that is the derivative of `output` in one parameter."""
        graph = self.graph
        for at in graph.needed_for([output]):
            if name in graph.parameters[at] and (at, name) not in self._slopes:
                self._slopes[at, name] = self._differentiate(at, name)
        return self._slopes.get((output, name), ZERO)

    def _differentiate(self, at: int, name: str) -> int:
        operation, inputs, _ = self.graph.steps[at]
        changes = [self._slopes.get((i, name), ZERO) for i in inputs]
        if operation == "parameter":
            return ONE
        if operation == "call":
            return self.graph.apply("slope", self._parameter(name), *inputs, *changes[1:])
        known = {"v": at, **dict(zip("abc", inputs)), **dict(zip(("da", "db", "dc"), changes))}
        return self._compile(parse(_DIFFERENTIALS.get(operation, "0")), known)

    def _parameter(self, name: str) -> int:
        return self.graph.add(Step("parameter", value=name))

    def _input(self, node: Node) -> int:
        self.inputs[node.label] = node
        return self.graph.add(Step("input", value=" " + node.label))  # apart from parameters' names

    def _compile(self, node: Node, known: Mapping[str, int]) -> int:
        """The step for a node of the formula or, given `known` steps, of a differential."""
        graph = self.graph
        if isinstance(node, Number):
            return graph.constant(node.value)
        if not known and not any(name.name in self.sizes for name in node.names):
            return self._input(node)
        match node:
            case Name() if known:
                return known[node.name]
            case Name() if self.sizes[node.name] is None:
                return self._parameter(node.name)
            case Index(inner=Name(name=name)) if self.sizes.get(name):
                return self._element(name, node.index)
            case Brackets() | Unary(operator="+"):
                return self._compile(node.inner, known)
            case Unary(operator="-" | "!"):
                return graph.apply(
                    node.operator.replace("-", "negative"), self._compile(node.inner, known)
                )
            case Chain() if set(node.operators) <= set(OPERATIONS):
                result = self._compile(node.operands[0], known)
                for operator, operand in node.steps():
                    result = graph.apply(operator, result, self._compile(operand, known))
                return result
            case Call():
                return self._call(node, [self._compile(a, known) for a in node.arguments])
        raise node.span.error(
            "A parameter cannot be used like this. One with several start values needs an index, "
            "as in Vm[group], and one with a single value takes none."
        )

    def _element(self, name: str, index: Node) -> int:
        """`Vm[group]` is Vm1 where the group is the first, plus Vm2 where it is the second, ..."""
        graph, size = self.graph, self.sizes[name] or 1
        if isinstance(index, Number) and index.value in range(1, size + 1):
            return self._parameter(f"{name}{index.value:.0f}")
        position = parse(
            index.label if isinstance(index, Number) else f"as.numeric(as.factor({index.label}))"
        )
        self.selectors[name] = position.label
        total = ZERO
        for j in range(1, size + 1):
            chosen = graph.apply("==", self._input(position), graph.constant(j))
            total = graph.apply("+", total, graph.apply("*", chosen, self._parameter(f"{name}{j}")))
        return total

    def _call(self, node: Call, inputs: list[int]) -> int:
        graph, name = self.graph, r_name(node.function)
        if name.startswith(("np.", "numpy.")):
            name = _NUMPY_NAMES.get(name.partition(".")[2], name)
        if name in ("pmax", "pmin") and not any(node.keywords):
            return reduce(partial(graph.apply, name), inputs)
        if name == "I" and len(inputs) == 1:
            return inputs[0]
        if name == "log" and len(inputs) == 2 and node.keywords[0] != "base":
            return graph.apply("/", *(graph.apply("log", each) for each in inputs))
        if len(inputs) == (2 if name == "^" else _ARITY.get(name)) and not any(node.keywords[1:]):
            return graph.apply(name, *inputs)
        if name.startswith("SS") and name[2:].isalpha() and name[2:3].islower():
            raise node.span.error("Self-starting models are not supported. Write the curve out.")
        if name in FUNCTIONS:
            raise node.span.error(
                f"{name}() cannot take a parameter in this way. Give its arguments in order and "
                "without names, or write a Python function and call that."
            )
        self.calls[node.label] = node
        return graph.apply("call", graph.add(Step("input", value="  " + node.label)), *inputs)

    def read_inputs(self, evaluator: Evaluator) -> dict[str, Any]:
        """Everything that `evaluate` needs besides the parameters."""
        values: dict[str, Any] = self.read_functions(evaluator)
        passed_on = {argument.label for call in self.calls.values() for argument in call.arguments}
        for label, node in self.inputs.items():
            value = evaluator.operand(node, numeric=label not in passed_on)
            if label in passed_on and len(value) not in (1, evaluator.rows):
                values[" " + label] = tuple(
                    for_python(value, per_row=False)
                )  # the same for all rows
            elif isinstance(value, Numbers):
                values[" " + label] = value.values[0] if len(value) == 1 else value.values
            elif label in passed_on:
                values[" " + label] = for_python(value, per_row=False)
            else:
                raise DataError(
                    f"{label} must hold numbers to be part of a curve. For a group, write a test "
                    f'such as ({label} == "a"), or index a parameter, as in Vm[{label}].'
                )
            if label not in passed_on and len(value) not in (1, evaluator.rows):
                check_length(value, evaluator.rows or 0, label)
        for name, label in self.selectors.items():
            if (groups := np.nanmax(values[" " + label], initial=0)) > (self.sizes[name] or 1):
                raise FormulaError(f"{name} needs {groups:.0f} start values, one for each group.")
        return values

    def read_functions(self, evaluator: Evaluator) -> dict[str, Any]:
        return {
            "  " + label: partial(_call_for_numbers, evaluator.user_function(call.function), call)
            for label, call in self.calls.items()
        }

    def with_gradient(self, values: Mapping[str, Any], rows: int) -> Floats:
        """One column for the slope in each parameter, and a last one for the curve itself."""
        out = np.empty((rows, len(self.names) + 1), order="F")
        for column, result in zip(out.T, self.graph.evaluate([*self.gradient, self.value], values)):
            column[:] = result
        settle_limits(out[:, :-1])
        return out


def settle_limits(slopes: Floats) -> Floats:
    """0 times infinity arises where a curve has levelled off, as (K/x)^n has at x = 0."""
    if np.isnan(np.add.reduce(slopes, None)):
        slopes[np.isnan(slopes)] = 0
    return slopes


def _call_for_numbers(function: UserFunction, call: Call, *arguments: Any) -> Floats:
    result = function.call(
        call, [np.array(a) if isinstance(a, np.ndarray | tuple) else a for a in arguments]
    )
    try:
        numbers = np.asarray(result, float)
        np.broadcast_shapes(
            numbers.shape, *(a.shape for a in arguments if isinstance(a, np.ndarray))
        )
    except (TypeError, ValueError):
        raise FormulaError(f"{call.function}() must return one number for each row.") from None
    return numbers


@lru_cache(maxsize=128)
def curve_of(tree: Node, sizes: tuple[tuple[str, int | None], ...]) -> Curve:
    return Curve(tree, dict(sizes))


def per_parameter(given: Any, curve: Curve, default: float, what: str) -> Floats:
    """A start or a bound as one number for each parameter: from a dict, a list or one number."""
    numbers = np.full(len(curve.names), default)
    try:
        if hasattr(given, "items"):
            for name, value in given.items():
                numbers[_places(name, curve, what)] = value
        elif given is not None:
            numbers[:] = given
    except (TypeError, ValueError) as error:
        if isinstance(error, RStyleError):
            raise
        raise RStyleError(
            f"{what} must give a number for each of {listing(curve.names)}."
        ) from None
    return numbers


def _places(name: str, curve: Curve, what: str) -> Sequence[int]:
    if size := curve.sizes.get(name):
        return range(first := curve.names.index(name + "1"), first + size)
    if name not in curve.names:
        raise FormulaError(f"{what} names {name}, but the parameters are {listing(curve.names)}.")
    return [curve.names.index(name)]


def read_bounds(lower: Any, upper: Any, curve: Curve) -> tuple[Floats, Floats]:
    low, high = (
        per_parameter(lower, curve, -np.inf, "lower"),
        per_parameter(upper, curve, np.inf, "upper"),
    )
    if crossed := [name for name, a, b in zip(curve.names, low, high) if not a < b]:
        raise RStyleError(
            f"The lower bound of {listing(crossed)} must be below the upper one. "
            "To hold a parameter fixed, write its value in the formula."
        )
    return low, high

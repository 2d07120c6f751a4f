"""The right side of a nonlinear formula: its values, and its exact derivatives."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.columns import check_length
from ....formulae.errors import DataError, FormulaError
from ....formulae.evaluate import Evaluator, r_name
from ....formulae.functions import ELEMENTWISE, FUNCTIONS
from ....formulae.parser import parse
from ....formulae.syntax import Brackets, Call, Chain, Index, Name, Node, Number, Unary
from ....formulae.user_functions import UserFunction, for_python
from ....formulae.values import Numbers
from .graph import ONE, OPERATIONS, ZERO, Graph, Input, Step, Values
from .self_starters import SELF_STARTERS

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


# None for a plain number; else how many values a parameter has, or the groups that they are for.
Size: TypeAlias = int | tuple[str, ...] | None


def _names_of(name: str, size: Size) -> list[str]:
    """As R names them: Vm1 and Vm2, or Vm.treated and Vm.untreated."""
    if isinstance(size, int):
        return [f"{name}{j + 1}" for j in range(size)]
    return [name] if size is None else [f"{name}.{level}" for level in size]


class Grouped(NamedTuple):
    """A parameter with a value for each group."""

    name: str
    factor: Node  # factor(state), for Vm[state]
    selector: Input  # each row's group, counted from 1
    first: int  # where its values begin among all the parameters


class Curve:
    """A curve in its parameters. What holds no parameter is an input, evaluated just once."""

    def __init__(self, tree: Node, sizes: Mapping[str, Size]) -> None:
        self.graph = Graph()
        self.sizes = sizes
        self.names: list[str] = []  # of every number to be estimated
        self.places: dict[str, range] = {}  # of each parameter's numbers among them
        for name, size in sizes.items():
            own = _names_of(name, size)
            self.places[name] = range(len(self.names), len(self.names) + len(own))
            self.names += own
        self.inputs: dict[Input, Node] = {}
        self.calls: dict[Input, Call] = {}  # of the user's own functions
        self.grouped: dict[str, Grouped] = {}  # by label, such as "Vm[state]"
        self._slopes: dict[tuple[int, str], int] = {}
        self.value = self._compile(tree, {})
        # To the graph, Vm[state] is one unknown, whose value differs between rows.
        plain = [name for name in self.names if name in self.graph.parameters[self.value]]
        self.unknowns = [*plain, *self.grouped] if self.grouped else self.names
        self.gradient = [self.slope(self.value, name) for name in self.unknowns]

    def with_value(self, step: int) -> Curve:
        """Another curve in the same unknowns and graph."""
        other = copy.copy(self)
        other.value, other.gradient = step, [self.slope(step, name) for name in self.unknowns]
        return other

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
            return self.graph.apply("slope", self.graph.parameter(name), *inputs, *changes[1:])
        known = {"v": at, **dict(zip("abc", inputs)), **dict(zip(("da", "db", "dc"), changes))}
        return self._compile(parse(_DIFFERENTIALS.get(operation, "0")), known)

    def _input(self, node: Node) -> int:
        self.inputs[Input(node.label)] = node
        return self.graph.add(Step("input", value=Input(node.label)))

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
                return self.graph.parameter(node.name)
            case Index(inner=Name(name=name)) if self.sizes.get(name) is not None:
                return self._element(name, node)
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
            "A parameter cannot be used like this. One with several values needs an index "
            "wherever it stands, as in Vm[group]."
        )

    def _element(self, name: str, node: Index) -> int:
        if isinstance(node.index, Number):
            if f"{name}{node.index.label}" not in self.names:
                raise node.span.error(f"{name} has no such value. Give it a list of start values.")
            return self.graph.parameter(f"{name}{node.index.label}")
        position = parse(f"as.numeric(factor({node.index.label}))")
        self._input(position)
        first = self.places[name].start
        self.grouped[node.label] = Grouped(name, position.children[0], Input(position.label), first)
        return self.graph.parameter(node.label)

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
        if starter := SELF_STARTERS.get(name):
            return self._compile(starter.formula, dict(zip(starter.slots_of(node), inputs)))
        if name in FUNCTIONS:
            raise node.span.error(
                f"{name}() cannot take a parameter in this way. Give its arguments in order and "
                "without names, or write a Python function and call that."
            )
        key = Input(node.label, is_function=True)
        self.calls[key] = node
        return graph.apply("call", graph.add(Step("input", value=key)), *inputs)

    def read_inputs(self, evaluator: Evaluator) -> dict[Any, Any]:
        """Everything that `evaluate` needs besides the parameters."""
        values: dict[Any, Any] = self.read_functions(evaluator)
        passed_on = {argument.label for call in self.calls.values() for argument in call.arguments}
        for key, node in self.inputs.items():
            label = key.label
            value = evaluator.operand(node, numeric=label not in passed_on)
            if label in passed_on and len(value) not in (1, evaluator.rows):
                values[key] = tuple(for_python(value, per_row=False))  # the same for all rows
            elif isinstance(value, Numbers):
                values[key] = value.values[0] if len(value) == 1 else value.values
            elif label in passed_on:
                values[key] = for_python(value, per_row=False)
            else:
                raise DataError(
                    f"{label} must hold numbers to be part of a curve. For a group, write a test "
                    f'such as ({label} == "a"), or index a parameter, as in Vm[{label}].'
                )
            if label not in passed_on and len(value) not in (1, evaluator.rows):
                check_length(value, evaluator.rows or 0, label)
        return values

    def read_functions(self, evaluator: Evaluator) -> dict[Any, Any]:
        return {
            key: partial(_call_for_numbers, evaluator.user_function(call.function), call)
            for key, call in self.calls.items()
        }

    def places_of(self, unknown: str) -> list[int]:
        """Where the values of an unknown stand in `names`."""
        own = self.grouped.get(unknown)
        return list(self.places[own.name]) if own else [self.names.index(unknown)]

    def places_by_row(self, inputs: Values) -> list[Ints]:
        """Where each unknown stands in `names`: for each row, or once for all."""
        return [
            np.fmax(np.atleast_1d(inputs[own.selector]), 1).astype(np.intp) + (own.first - 1)
            if (own := self.grouped.get(unknown))
            else np.array([self.names.index(unknown)])
            for unknown in self.unknowns
        ]

    def by_row(self, values: Values) -> tuple[Values, list[Ints]]:
        """The values, with Vm[state] picked for each row, and the places of the picks."""
        if not self.grouped:
            return values, []
        theta, places = np.array([values[name] for name in self.names]), self.places_by_row(values)
        picked = dict(values)
        for unknown, at in zip(self.unknowns, places):
            if own := self.grouped.get(unknown):
                picked[unknown] = theta[at] + 0 * values[own.selector]  # NaN for a missing group
        return picked, places

    def at(self, values: Values) -> Any:
        """The curve, given its inputs and each of `names`."""
        return self.graph.evaluate([self.value], self.by_row(values)[0])[0]

    def with_gradient(self, values: Values, rows: int) -> Floats:
        """One column for the slope in each parameter, and a last one for the curve itself."""
        values, places = self.by_row(values)
        *slopes, curve = self.graph.evaluate([*self.gradient, self.value], values)
        out = (np.zeros if places else np.empty)((rows, len(self.names) + 1), order="F")
        out[:, -1] = curve
        for j, slope in enumerate(slopes):
            if places:
                out[np.arange(rows), places[j]] += slope
            else:
                out[:, j] = slope
        settle_limits(out[:, :-1])
        return out


def settle_limits(slopes: Floats) -> Floats:
    """0 times infinity arises where a curve has levelled off, as (K/x)^n has at x = 0."""
    if np.count_nonzero(unknown := np.isnan(slopes)):
        slopes[unknown] = 0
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
def curve_of(tree: Node, sizes: tuple[tuple[str, Size], ...]) -> Curve:
    return Curve(tree, dict(sizes))

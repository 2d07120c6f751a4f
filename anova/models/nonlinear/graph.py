"""A formula as a list of arithmetic steps, which can be differentiated exactly.

Each step is made once and known by its number, and it only uses steps with lower numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import permutations, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import special

from ....formulae.functions import ELEMENTWISE
from ....formulae.operators import ARITHMETIC, COMPARISONS
from .numerical import call_per_series, directional_slope


def _as_number(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: test(*values) * 1.0


OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **ELEMENTWISE,
    **{name: _as_number(test) for name, test in COMPARISONS.items()},
    "&": _as_number(np.logical_and),
    "|": _as_number(np.logical_or),
    "!": _as_number(np.logical_not),
    "negative": np.negative,
    "log": np.log,
    "pmax": np.maximum,
    "pmin": np.minimum,
    "atan2": np.arctan2,
    "digamma": special.digamma,
    "ifelse": lambda test, yes, no: np.where(test != 0, yes, no),
    "call": call_per_series,
    "slope": directional_slope,
}
ZERO, ONE = 0, 1


class Input(NamedTuple):
    """The key of something that a curve reads from outside. A parameter's key is its name."""

    label: str
    is_function: bool = False


Values: TypeAlias = Mapping[Any, Any]  # by a parameter's name or an Input


class Step(NamedTuple):
    operation: str  # one of OPERATIONS, or "constant", "parameter" or "input"
    inputs: tuple[int, ...] = ()
    value: Any = None  # a constant's number, a parameter's name or an Input


class Graph:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.parameters: list[frozenset[str]] = []  # those that each step depends on
        self._numbers: dict[Step, int] = {}
        self._plans: dict[tuple[int, ...], list[int]] = {}
        self.constant(0)
        self.constant(1)

    def add(self, step: Step) -> int:
        if step not in self._numbers:
            own = frozenset([step.value] if step.operation == "parameter" else [])
            self.parameters.append(own.union(*(self.parameters[at] for at in step.inputs)))
            self.steps.append(step)
            self._numbers[step] = len(self.steps) - 1
        return self._numbers[step]

    def constant(self, number: float) -> int:
        return self.add(Step("constant", value=np.float64(number)))

    def parameter(self, name: str) -> int:
        return self.add(Step("parameter", value=name))

    def apply(self, operation: str, *inputs: int) -> int:
        """A new step, unless adding 0, multiplying by 1 or the like makes it needless."""
        match operation, inputs:
            case ("*", (0, _) | (_, 0)) | ("/", (0, _)) | ("ifelse", (_, 0, 0)):
                return ZERO
            case ("+", (0, x) | (x, 0)) | ("-", (x, 0)) | ("*", (1, x)) | ("*" | "/" | "^", (x, 1)):
                return x
            case "-", (0, x):
                return self.apply("negative", x)
            case "^", (x, power) if self.steps[power] == Step("constant", value=2):
                return self.apply("*", x, x)
            case "/", (top, bottom) if (share := self._hill_share(top, bottom)) is not None:
                return share
        if all(self.steps[at].operation == "constant" for at in inputs):
            with np.errstate(all="ignore"):
                return self.constant(
                    OPERATIONS[operation](*(self.steps[at].value for at in inputs))
                )
        return self.add(Step(operation, inputs))

    def _hill_share(self, top: int, bottom: int) -> int | None:
        """c * x^n/(K^n + x^n) as c/(1 + (K/x)^n), which has a value even where x^n is infinite."""
        operation, terms, _ = self.steps[bottom]
        if operation != "+" or any(self.steps[term].operation != "^" for term in terms):
            return None
        factors = self.steps[top].inputs if self.steps[top].operation == "*" else (ONE, top)
        for (own, other), (power, scale) in product(permutations(terms), permutations(factors)):
            (x, n), (half, same_n) = self.steps[own].inputs, self.steps[other].inputs
            if power == own and n == same_n and self.parameters[n]:
                odds = self.apply("^", self.apply("/", half, x), n)
                return self.apply("/", scale, self.apply("+", ONE, odds))
        return None

    def needed_for(self, outputs: Iterable[int]) -> list[int]:
        """The steps that these depend on, themselves included, in order."""
        key = tuple(outputs)
        if key not in self._plans:
            needed = set(key)
            for at in range(max(key, default=-1), -1, -1):
                if at in needed:
                    needed.update(self.steps[at].inputs)
            self._plans[key] = sorted(needed)
        return self._plans[key]

    def substituted(self, output: int, steps: Mapping[str, int]) -> int:
        """The expression with other steps in the place of some parameters."""
        new = {}
        for at in self.needed_for([output]):
            operation, inputs, name = self.steps[at]
            if self.parameters[at].isdisjoint(steps):
                new[at] = at
            elif inputs:
                new[at] = self.apply(operation, *(new[i] for i in inputs))
            else:
                new[at] = steps[name]
        return new[output]

    def evaluate(self, outputs: Sequence[int], values: Values) -> list[Any]:
        """The outputs, given a value for each parameter and input. Arrays broadcast."""
        results: dict[int, Any] = {}
        steps = self.steps
        for at in self.needed_for(outputs):
            operation, inputs, value = steps[at]
            if inputs:
                results[at] = OPERATIONS[operation](*[results[i] for i in inputs])
            else:
                results[at] = value if operation == "constant" else values[value]
        return [results[at] for at in outputs]

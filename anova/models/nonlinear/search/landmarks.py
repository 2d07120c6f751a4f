"""What each nonlinear parameter does in a formula, so that it is looked for in the right place.

A curve changes its shape where two added terms are alike in size, or where a function's argument
is near 1. Follow a parameter outwards through the formula until it meets such a landmark. In
`1 + (x/10^m)^n`, m meets the sum, whose terms are alike when `(x/10^m)^n` is 1. Undoing each step
on the way back gives m = log10(x), for each x. That holds in any units, and for any spelling.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from .....formulae.operators import COMPARISONS
from ..graph import Graph

_SUMS = {"+", "-"}
_PRODUCTS = {"*", "/", "negative"}
_MEETINGS = {"pmax", "pmin", *COMPARISONS}
_LOGS = {"log", "log2", "log10"}
_WAVES = {"sin", "cos"}
_BENDS = {
    "exp",
    "expm1",
    "plogis",
    "pnorm",
    "tanh",
    "atan",
    "sinh",
    "cosh",
    "tan",
    "log1p",
    *_WAVES,
}
_UNDOABLE = {"exp", "sqrt", "abs", "^", *_SUMS, *_PRODUCTS, *_LOGS}
_MOST_PATHS = 500


class Role(Enum):
    BALANCE = auto()  # d in d + x, and E in 1 + (x/E)^n
    PLACE = auto()  # m in x - m, and in pmax(x, m)
    RATE = auto()  # k in exp(-k * x)
    EXPONENT = auto()  # n in x^n
    FREQUENCY = auto()  # P in sin(2 * pi * x/P)
    PHASE = auto()  # f in sin(x + f)
    LEVEL = auto()  # a in exp(a + k * x), which has to match the size of y
    SIZE = auto()  # any other: only its units are known


@dataclass(frozen=True)
class Landmark:
    role: Role
    path: tuple[int, ...]  # the steps from the parameter outwards
    meeting: int  # the step that takes in the last of them
    order: int  # a parameter's range may depend on those with a lower order
    logged: int = 0  # where in the path exp(m) or 10^m stands, if the parameter is such a log
    is_location: bool = False  # its values are spaced evenly, and 0 is nothing special
    under_root: bool = False  # only positive values give a curve
    is_shifted: bool = False  # a rate whose product with x has something added, as in a + b * x


class Reader:
    """Finds the landmarks of one curve. `varying` holds the steps that differ between points."""

    def __init__(
        self, graph: Graph, output: int, varying: Collection[int], linear: Collection[str]
    ) -> None:
        self.graph, self.output, self.varying, self.linear = graph, output, varying, set(linear)
        self.users: dict[int, list[int]] = defaultdict(list)
        for at in graph.needed_for([output]):
            for each in set(graph.steps[at].inputs):
                self.users[each].append(at)

    def landmark(self, name: str) -> Landmark:
        paths = list(self._paths(name))
        whole = [path for path in paths if path[-1] == self.output]
        if whole and self._only_scales(whole[0]) and len(self.users[paths[0][0]]) == 1:
            return self._made(Role.LEVEL, whole[0], self.output)
        for path in paths:
            for user in self.users[path[-1]]:
                if role := self._role_at(path, user, name):
                    return self._made(role, path, user)
        if whole:
            return self._made(Role.LEVEL, whole[0], self.output)
        return self.by_units(name)

    def by_units(self, name: str) -> Landmark:
        step = self.graph.parameter(name)
        return Landmark(Role.SIZE, (step,), step, -1)

    def _paths(self, name: str) -> Iterator[tuple[int, ...]]:
        """The ways outwards that can be undone, shortest first."""
        waiting: deque[tuple[int, ...]] = deque([(self.graph.parameter(name),)])
        for _ in range(_MOST_PATHS):
            if not waiting:
                return
            yield (path := waiting.popleft())
            for user in self.users[path[-1]]:
                if self._operation(user) in _UNDOABLE and not self._holds(user, path[-1], {name}):
                    waiting.append((*path, user))

    def _operation(self, at: int) -> str:
        """The step's operation, with 10^m counted as exp, and a square as a power."""
        operation, inputs, _ = self.graph.steps[at]
        if operation == "^" and not self.graph.parameters[inputs[0]]:
            return "^" if inputs[0] in self.varying else "exp"
        return "^" if operation == "*" and inputs[0] == inputs[1] else operation

    def _others(self, user: int, step: int) -> list[int]:
        return [each for each in self.graph.steps[user].inputs if each != step]

    def _holds(self, user: int, step: int, names: Collection[str]) -> bool:
        others = self._others(user, step)
        return any(not self.graph.parameters[each].isdisjoint(names) for each in others)

    def _only_scales(self, path: Sequence[int]) -> bool:
        """Whether the parameter is the log of a coefficient."""
        operations = [self._operation(at) for at in path[1:]]
        for passed in ({"negative", *_SUMS}, {"exp"}, _PRODUCTS, {"negative", *_SUMS}):
            if passed == {"exp"} and operations[:1] != ["exp"]:
                return False
            while operations and operations[0] in passed:
                operations.pop(0)
        return not operations and sum(self._operation(at) == "exp" for at in path) == 1

    def _function_of(self, at: int) -> str | None:
        """The function, such as exp, whose argument is linear in this step."""
        for user in self.users[at]:
            operation, inputs = self._operation(user), self.graph.steps[user].inputs
            if operation in _BENDS:
                return operation
            divides = operation == "/" and inputs[1] == at
            passes_on = operation in _SUMS | _PRODUCTS and not divides
            if passes_on and (function := self._function_of(user)):
                return function
        return None

    def _role_at(self, path: Sequence[int], user: int, name: str) -> Role | None:
        step, operation = path[-1], self._operation(user)
        if user not in self.varying or self._holds(user, step, {name, *self.linear}):
            return None
        if operation in _MEETINGS or operation in _LOGS:
            return Role.PLACE
        if operation in _BENDS:
            return Role.FREQUENCY if operation in _WAVES else Role.RATE
        if operation == "^" and len(others := self._others(user, step)) == 1:
            if self.graph.steps[user].inputs[1] == step:
                return Role.RATE if step in self.varying else Role.EXPONENT
            return Role.RATE if others[0] in self.varying else None
        if operation not in _SUMS or user == self.output:
            return None
        function = self._function_of(user)
        if function and step in self.varying:
            return None  # b in exp(a + b * x) is a rate, whatever a is
        if function in _WAVES and self._others_hold_parameter(user, step):
            return Role.PHASE
        return Role.PLACE if function or operation == "-" else Role.BALANCE

    def _others_hold_parameter(self, user: int, step: int) -> bool:
        return any(self.graph.parameters[each] for each in self._others(user, step))

    def _made(self, role: Role, path: tuple[int, ...], meeting: int) -> Landmark:
        operations = [self._operation(at) for at in path]
        logged = operations.index("exp") if "exp" in operations else 0
        if not set(operations[1:logged]) <= _SUMS | _PRODUCTS:
            logged = 0
        is_location = role in (Role.PLACE, Role.PHASE) and path[-1] not in self.varying
        is_location = is_location and set(operations[1:]) <= _SUMS | _PRODUCTS
        if path[logged] in self.varying:  # a in exp(a + k * x)
            logged, is_location = 0, True
        steps = [*path, meeting]
        under_root = any(self._needs_positive(user, step) for step, user in pairwise(steps))
        order = meeting + (role is Role.LEVEL)
        if role in (Role.RATE, Role.FREQUENCY):
            order = next(at for at in steps if at in self.varying)
        sums = (at for at, operation in zip(path, operations) if operation in _SUMS)
        is_shifted = role is Role.RATE and any(at in self.varying for at in sums)
        return Landmark(role, path, meeting, order, logged, is_location, under_root, is_shifted)

    def _needs_positive(self, user: int, step: int) -> bool:
        operation, inputs, _ = self.graph.steps[user]
        if operation == "^" and inputs[0] == step and inputs[1] not in self.varying:
            power = self.graph.steps[inputs[1]]
            return not (power.operation == "constant" and power.value % 2 == 1)
        return operation in ("sqrt", *_LOGS)

"""A linear model's coefficients, as comparisons between rows that a reader can picture.

Each reading is a difference of predictions, or a difference of such differences, so it is true
under any contrasts. With the usual ones it is exactly one coefficient.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints, Mask
from ...formulae.coding import CodedTerm
from ...formulae.design import Design
from ...formulae.errors import RStyleError
from ...formulae.evaluate import r_name
from ...formulae.syntax import Call, Name
from ...formulae.times import in_unit_of
from ...formulae.values import Factor, Matrix, Numbers, Value, as_labelled
from ..inference.grid import ReferenceGrid
from ..models.capabilities import HasDesign

_LOG_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}
_SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
PERCENT = 10


class State(NamedTuple):
    """One setting of a predictor, and the value that it gives each of the model's variables."""

    text: str  # such as "g = b"
    values: Mapping[str, Value]
    level: tuple[Ints, int] | None = None  # a factor's code in each row that counts, and its own
    gaps: Floats | None = None  # how far above this number each row that counts is


class Step(NamedTuple):
    """From one setting to another. A slope is the same anywhere, and `rise` then names the step."""

    low: State
    high: State
    rise: str = ""  # such as "x is 1 higher"
    size: float = 1.0
    slope_of: str = ""  # the covariate, if the step is one of its own units


class Predictor(NamedTuple):
    """Variables that can only move together: one alone, or all that are made from one column."""

    base: State
    steps: Sequence[Step]
    levels: Sequence[State] = ()


class Reading(NamedTuple):
    name: str  # of the coefficient that it is, or else of its term
    steps: tuple[Step, ...]  # none for a mean
    conditions: tuple[State, ...]
    row: Floats
    is_plain: bool = False  # a coefficient that has no reading on its own

    def beyond_data(self) -> list[str]:
        """The settings, if any, at which a number lies outside the range of the rows concerned."""
        ends = [(step.low, step.high) for step in self.steps if not step.rise]
        states = [*self.conditions, *(state for pair in ends for state in pair)]
        if outside := [state.text for state in states if not _is_reached(state, slice(None))]:
            return outside
        for corner in product(*ends):
            states = [*self.conditions, *corner]
            levels = {state.text: np.equal(*state.level) for state in states if state.level}
            rows = np.all(list(levels.values()), axis=0) if levels else slice(None)
            if outside := [state.text for state in states if not _is_reached(state, rows)]:
                return [*outside, *levels]
        return []


def _is_reached(state: State, rows: Mask | slice) -> bool:
    return state.gaps is None or bool(
        (state.gaps[rows] <= 0).any() and (state.gaps[rows] >= 0).any()
    )


class Reader:
    def __init__(self, fit: HasDesign, small_steps: bool) -> None:
        """With `small_steps`, a covariate whose whole range is under 1 moves by less than 1."""
        self.fit, self.design, self.small_steps = fit, fit.model.design, small_steps
        self.grid, self.nodes = ReferenceGrid(fit), fit.model.terms.variables
        self.sources = {n.label: set(self.grid.sources(n)) for n in fit.explanatory}
        self.predictors: dict[str, Predictor] = {}
        self.owner: dict[str, str | None] = {}  # of each variable; None if it is too entangled
        for label in self.design.values:
            self.owner[label] = self._adopt(label)

    def _adopt(self, label: str) -> str | None:
        value, sources = self.design.values[label], self.sources[label]
        relatives = [other for other, theirs in self.sources.items() if theirs & sources]
        if len(relatives) <= 1 and not (isinstance(value, Matrix) and len(value.names) > 1):
            self.predictors[label] = (
                self._factor(label, value)
                if isinstance(value, Factor)
                else self._slope(label, value)
            )
            return label
        is_of_one = len(sources) == 1 and all(self.sources[other] == sources for other in relatives)
        if not is_of_one or not set(relatives) <= self.design.values.keys():
            return None
        (column,) = sources
        key = f"curve in {column}"
        if key not in self.predictors and (curve := self._curve(column, relatives)):
            self.predictors[key] = curve
        return key if key in self.predictors else None

    def _factor(self, label: str, factor: Factor) -> Predictor:
        name = next(iter(self.sources[label])) if self._only_relabels(label) else label
        codes = factor.codes[self.fit.frame.counted]
        levels = {  # without those whose rows all have weight 0
            at: State(
                f"{name} = {factor.levels[at]}",
                {label: Factor(np.array([at]), factor.levels)},
                (codes, at),
            )
            for at in np.flatnonzero(np.bincount(codes)).tolist()
        }
        codings = (p.coding for t in self.design.terms for p in t.parts if p.variable == label)
        baselines = (at for c in codings if c is not None for at in np.flatnonzero(~c.any(axis=1)))
        base = levels[next((int(at) for at in baselines if at in levels), min(levels))]
        steps = [Step(base, each) for each in levels.values() if each is not base]
        return Predictor(base, steps, list(levels.values()))

    def _only_relabels(self, label: str) -> bool:
        node = self.nodes[label]
        is_wrapper = isinstance(node, Call) and node.function in ("factor", "as.factor", "ordered")
        return is_wrapper and len(node.children) == 1 and isinstance(node.children[0], Name)

    def _slope(self, label: str, value: Numbers | Matrix) -> Predictor:
        seen, node = value.values[self.fit.frame.counted], self.nodes[label]
        size, zero, rise = 1.0, f"{label} = 0", ""
        function, inner = "", label
        if isinstance(node, Call) and len(node.arguments) == 1:
            function, inner = r_name(node.function).removeprefix("np."), node.arguments[0].label
        if isinstance(value, Numbers) and value.unit:
            span = max(float(np.ptp(seen)), 1) * value.unit
            unit = next(name for name, seconds in _SECONDS.items() if seconds <= span)
            size = _SECONDS[unit] / value.unit
            rise = f"{label} is 1 {unit} {'later' if value.is_moment else 'longer'}"
            zero = f"{label} is the start of 1970" if value.is_moment else zero
        elif function in _LOG_BASES:
            size = math.log(1 + PERCENT / 100, _LOG_BASES[function])
            zero, rise = f"{inner} = 1", f"{inner} is {PERCENT}% higher"
        elif function == "scale":
            zero, rise = f"{inner} is at its mean", f"{inner} is 1 standard deviation higher"
        elif self.small_steps and 0 < np.ptp(seen) < 1:
            size = 10.0 ** math.floor(math.log10(np.ptp(seen)))
        low = State(zero, {label: Numbers(np.zeros(1))}, gaps=seen.ravel())
        high = State(label, {label: Numbers(np.full(1, size))})
        slope_of = label if size == 1 and not rise else ""
        step = Step(low, high, rise or f"{label} is {size:g} higher", size, slope_of)
        return Predictor(low, [step])

    def _curve(self, column: str, members: list[str]) -> Predictor | None:
        """From the lower quartile to the upper one. Elsewhere, it is held at its median."""
        x = self.grid.data[column]
        if not isinstance(x, Numbers):
            return None
        places = np.quantile(x.values, [0.25, 0.5, 0.75], method="nearest")
        if places[0] == places[2]:
            places[[0, 2]] = x.values.min(), x.values.max()
        actual = places  # rounding must not take a value of the data outside them
        if column not in self.grid.groups and not x.unit:
            places = places.round(2 - math.floor(math.log10(np.ptp(places) or 1)))
        settings = in_unit_of(x, places)
        try:
            _, design, _ = self.fit.model.on(self.grid.new_data({column: settings}, 3))
        except RStyleError:  # a function that learns from its column cannot be asked about others
            return None
        if design.length < 3:
            return None
        low, middle, high = (
            State(
                f"{column} = {text}",
                {k: design.values[k].take(np.array([at])) for k in members},
                gaps=x.values - actual[at],
            )
            for at, text in enumerate(as_labelled(settings).labels())
        )
        return Predictor(middle, [Step(low, high)])

    def readings(self, most: int) -> list[Reading]:
        return list(islice(self._readings(), most))

    def _readings(self) -> Iterator[Reading]:
        seen, terms = set(), self.design.terms
        for term, columns in zip(terms, self.design.term_columns):
            through = self._in_full(term)
            moved = self._owners(term) - set(through)
            around = {
                k for other in terms if moved <= self._owners(other) for k in self._owners(other)
            }
            if None in around:
                for column in columns:
                    unit = (np.arange(self.design.width) == column).astype(float)
                    yield Reading(self.design.column_names[column], (), (), unit, is_plain=True)
            elif not term.parts and any(self._has_every_level(other) for other in terms):
                continue  # the first cell's mean comes with the others
            elif (key := (frozenset(moved), frozenset(through))) not in seen:
                seen.add(key)
                names = [k for k in self.predictors if k in moved]
                names.sort(key=lambda k: bool(self.predictors[k].levels))  # slopes come first
                held = [
                    p.base for k, p in self.predictors.items() if k in around - moved - set(through)
                ]
                yield from self._of_term(names, through, held)

    def _in_full(self, term: CodedTerm) -> list[str]:
        """The factors with a column for every level, which are gone through and not compared."""
        return [
            p.variable
            for p in term.parts
            if p.coding is not None and len(p.suffixes) == len(p.coding)
            if self.owner[p.variable] == p.variable
        ]

    def _has_every_level(self, term: CodedTerm) -> bool:
        return 0 < len(term.parts) == len(self._in_full(term))

    def _owners(self, term: CodedTerm) -> set[str | None]:
        return {self.owner[variable] for variable in term.variables}

    def _of_term(
        self, moved: list[str], through: list[str], held: list[State]
    ) -> Iterator[Reading]:
        choices = [self.predictors[k].steps for k in moved]
        for levels in product(*(self.predictors[k].levels for k in through)):
            for steps in product(*choices):
                row = self._difference(steps, levels)
                own = np.flatnonzero(np.abs(row) > 1e-12 * np.abs(row).max(initial=0))
                size = math.prod(step.size for step in steps)
                name = ", ".join(state.text for state in (*levels, *(s.high for s in steps)))
                if len(own) == 1 and math.isclose(row[own[0]], size):
                    name = self.design.column_names[own[0]]
                yield Reading(name or "Mean", steps, (*levels, *held), row)

    def _difference(self, steps: Sequence[Step], levels: Sequence[State]) -> Floats:
        """The design rows at every corner of the steps, added with alternating signs."""
        total = np.zeros(self.design.width)
        start = {
            label: value.take(np.zeros(1, np.intp)) for label, value in self.design.values.items()
        }
        for corner in product((0, 1), repeat=len(steps)):
            values = dict(start)
            chosen = (step.high if is_high else step.low for step, is_high in zip(steps, corner))
            for state in (*(each.base for each in self.predictors.values()), *levels, *chosen):
                values.update(state.values)
            ((_, row),) = Design(self.design.layout, values, 1).blocks()
            total += (-1) ** (len(steps) - sum(corner)) * row[0]
        return total

"""Errors that follow one another in time: two that are d apart have correlation phi^d.

Such an error depends on the past only through the one before it in its own series. So all that a
fit needs is an order of the rows, and the gap from each row to the one before.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np
from scipy import special

from ....formulae.arrays import Floats, Ints
from ....formulae.caller import Caller
from ....formulae.errors import DataError, rows_named
from ....formulae.frame import ModelFrame, training_evaluator
from ....formulae.records import record
from ....formulae.values import Factor, as_vector
from ..groups import Groups, group_names
from ..origin import Origin
from .specification import Specification

_TRIALS = np.array([0.05, 0.3, 0.6, 0.85, 0.97])  # correlations between typical neighbours
_REACH = 20.0  # a parameter this far from its usual size puts them within 1e-8 of 0 or 1


@record
class Correlation:
    """Its parameter is unbounded: the log of (1 + phi)/(1 - phi), or for corCAR1 phi's logit."""

    specification: Specification
    order: Ints  # series by series, and in time within each
    gaps: Floats  # in that order, with 0 at the start of a series
    is_regular: bool  # whether the rows of each series stand in the data one time step apart

    @classmethod
    def of(cls, given: Specification, frame: ModelFrame, origin: Origin) -> Correlation:
        series = Groups.of((frame.variables[n.label] for n in given.groups), len(frame))
        times = _places(given, series, frame, origin) if given.covariate is None else None
        times = _times(given, frame) if times is None else times
        order, follows = series.order, np.diff(series.codes[series.order]) == 0
        if not follows.any():
            raise DataError(
                f"Each group in {given.form} has one row, so there is nothing to correlate.",
                'After the "|", name the subject or series that was measured repeatedly.',
            )
        steps = np.diff(times[order])
        is_regular = bool((steps[follows] == 1).all())
        if (steps[follows] < 0).any():
            order = np.lexsort((times, series.codes))
            steps = np.diff(times[order])
        if len(tied := np.flatnonzero(follows & (steps == 0))):
            raise _repeated_time(given, frame, order[tied[0] : tied[0] + 2])
        if given.function == "corAR1" and (steps[follows] % 1).any():
            raise DataError(
                f"corAR1() needs times that are whole steps apart, and those in {given.form} are "
                "not.",
                f"For times on any scale, write corCAR1(form = {given.form}).",
            )
        return cls(given, order, np.concatenate([[0], steps * follows]), is_regular)

    @property
    def is_continuous(self) -> bool:
        return self.specification.function == "corCAR1"

    @property
    def names(self) -> tuple[str, str]:
        """What R calls the structure and its parameter."""
        if self.is_continuous:
            return "Continuous AR(1)", "Phi"
        return ("AR(1)", "Phi") if self.is_regular else ("ARMA(1,0)", "Phi1")

    def phi(self, parameter: float) -> float:
        return float(special.expit(parameter)) if self.is_continuous else math.tanh(parameter / 2)

    def _parameters(self, log_phi: Floats) -> Floats:
        top = log_phi if self.is_continuous else np.log1p(np.exp(log_phi))
        return np.asarray(top - np.log(-np.expm1(log_phi)))

    def between(self, parameter: float, gaps: Floats) -> tuple[Floats, Floats]:
        """The correlation across each gap, and its slope in the parameter."""
        if self.is_continuous:
            rho = np.exp(gaps * special.log_expit(parameter)) * (gaps > 0)
            return rho, gaps * rho * special.expit(-parameter)
        phi = self.phi(parameter)
        one_short = np.power(phi, np.maximum(gaps - 1, 0)) * (gaps > 0)
        return phi * one_short, gaps * one_short / (2 * math.cosh(parameter / 2) ** 2)

    @cached_property
    def _spacing(self) -> Floats:
        """The shortest gap and the typical one."""
        gaps = self.gaps[self.gaps > 0]
        return np.array([gaps.min(), np.median(gaps)])

    @cached_property
    def _can_be_negative(self) -> bool:
        """If every gap is even, phi and -phi are the same model."""
        return not self.is_continuous and bool((self.gaps % 2).any())

    @property
    def trials(self) -> list[float]:
        """Parameters to start from. With uneven gaps, the likelihood can have several peaks."""
        given = self.specification
        found = self._parameters((np.log(_TRIALS) / np.unique(self._spacing)[:, None]).ravel())
        trials = [*found.tolist(), *(-found).tolist()] if self._can_be_negative else found.tolist()
        if given.value is None:
            return trials
        own = special.logit(given.value) if self.is_continuous else 2 * math.atanh(given.value)
        return [float(own)] if given.is_fixed else [float(own), *trials]

    @property
    def bounds(self) -> tuple[float, float]:
        shortest = self._spacing[0]
        low, high = self._parameters(-np.array([_REACH, math.exp(-_REACH)]) / shortest).tolist()
        if self.is_continuous:
            return low, high
        return -high if self._can_be_negative else 0.0, high

    @property
    def scale(self) -> float:
        """A change in the parameter that matters. In short units of time, its logit is large."""
        return max(1.0, 1 / float(self._spacing[1])) if self.is_continuous else 1.0

    @cached_property
    def links(self) -> Floats:
        """For each row, the row before it and the gap: equal for equal structures."""
        links = np.empty((len(self.order), 2))
        links[self.order, 0] = np.where(self.gaps > 0, np.roll(self.order, 1), -1)
        links[self.order, 1] = self.gaps
        return links


def _times(given: Specification, frame: ModelFrame) -> Floats:
    label = given.variables[0].label
    times = as_vector(frame.variables[label])
    if isinstance(times, Factor):
        raise DataError(
            f"The times in {label} must be numbers or dates, but they are categories or text.",
            f"If {label} names the series, write form = ~ 1 | {label}. Otherwise make a column "
            "that numbers the times.",
        )
    if times.remainders is None:
        return times.values
    return np.asarray((times.values - times.values[0]) + times.remainders)


def _places(given: Specification, series: Groups, frame: ModelFrame, origin: Origin) -> Floats:
    """Each row's place in its series. A row that was left out as incomplete leaves a gap."""
    if not frame.omitted:
        return series.places.astype(float)
    is_in_series = np.full(frame.data_length, origin.subset is None)
    for labels in frame.missing.values():
        is_in_series |= frame.data_index.isin(labels)
    is_in_series[frame.positions] = True
    source, rows = origin.source, np.flatnonzero(is_in_series)
    evaluator = training_evaluator(source.data, source.caller or Caller())
    values = [evaluator.evaluate(node) for node in given.groups]
    if any(len(value) != frame.data_length for value in values):  # as after diff()
        return series.places.astype(float)
    whole = Groups.of((value.take(rows) for value in values), len(rows))
    return whole.places[np.searchsorted(rows, frame.positions)].astype(float)


def _repeated_time(given: Specification, frame: ModelFrame, rows: Ints) -> DataError:
    time, *groups = (frame.variables[node.label] for node in given.variables)
    label, where = given.variables[0].label, ""
    if groups:
        where = f', both in group "{group_names(groups, rows[:1], "/")[0]}"'
    return DataError(
        f"A series has one row at each time, but {label} is {group_names([time], rows, '')[0]} in "
        f"{rows_named(frame.index[rows])}{where}.",
        f'If the rows belong to different series, name these after a "|", as in form = ~ {label} '
        "| subject. If one is a duplicate, remove it.",
    )

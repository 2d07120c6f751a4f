"""Variance functions. In each, a row's log standard deviation is a parameter times a covariate.

The covariate is 1 for varIdent, log|v| for varPower and varFixed, and v for varExp. Each group has
a parameter of its own.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ....formulae.arrays import Floats, Ints, Mask
from ....formulae.collation import collation_key
from ....formulae.errors import DataError, quoted, rows_named
from ....formulae.frame import ModelFrame, NewData
from ....formulae.inputs import Labels
from ....formulae.records import record
from ....formulae.values import Factor, Value, as_labelled, as_vector, match_levels
from ..groups import Groups, group_names, labels_at
from .specification import Specification

MOST_GROUPS = 1_000

_TITLES = {
    "varIdent": "Different standard deviations per stratum",
    "varPower": "Power of variance covariate",
    "varExp": "Exponential of variance covariate",
    "varFixed": "fixed weights",
}


@record
class Variance:
    specification: Specification
    covariate: Floats
    group: Ints  # of each row, and so which parameter it has
    group_values: Sequence[Value]  # of the grouping variables, with one entry for each group

    @classmethod
    def of(
        cls, given: Specification, frame: ModelFrame, fitted: Floats, series: Sequence[Value]
    ) -> Variance:
        """`series` has the grouping variables of any correlation."""
        values = [frame.variables[node.label] for node in given.groups]
        groups = Groups.of(values, len(frame))
        if groups.count > MOST_GROUPS or (groups.count == 1 and given.function == "varIdent"):
            raise DataError(
                f"{given.function}() takes from 2 to {MOST_GROUPS:,} groups, but {given.form} "
                f"makes {groups.count:,}.",
                "For a variance that changes with a measurement x, write varPower(form = ~ x).",
            )
        covariate = _covariate(given, frame.variables, fitted, frame.index)
        if not (given.groups or given.is_fixed or np.ptp(covariate)):
            raise DataError(f"The variance cannot follow {given.form}, which never changes.")
        rows = _as_r_sorts(series, len(frame)) if values else np.arange(len(frame))
        met = Groups.by(groups.codes[rows])  # R numbers the groups as it meets them
        group = np.empty(len(frame), np.intp)
        group[rows] = met.codes
        return cls(given, covariate, group, [value.take(rows[met.firsts]) for value in values])

    @property
    def is_ratio(self) -> bool:
        """Whether the parameters are shown as ratios to the first group's standard deviation."""
        return self.specification.function == "varIdent"

    @property
    def title(self) -> str:
        has_strata = self.group_values and not self.is_ratio
        return _TITLES[self.specification.function] + ", different strata" * bool(has_strata)

    @cached_property
    def names(self) -> list[str]:
        if self.group_values:
            return group_names(self.group_values, np.arange(len(self.group_values[0])), "*")
        return ["expon" if self.specification.function == "varExp" else "power"]

    @property
    def start(self) -> Floats:
        return np.full(len(self.names), self.specification.value or 0.0)

    @property
    def is_free(self) -> Mask:
        free = np.full(len(self.names), not self.specification.is_fixed)
        free[0] &= not self.is_ratio
        return free

    @property
    def scale(self) -> float:
        """A change in a parameter that matters, whatever the units of the covariate."""
        return 1.0 if self.is_ratio else 1 / (float(self.covariate.std()) or 1.0)

    def shown(self, parameters: Floats) -> Floats:
        return np.exp(parameters) if self.is_ratio else parameters

    def log_sd_of(self, new: NewData, fitted: Floats, parameters: Floats) -> Floats:
        """For new rows, with NaN where one is incomplete."""
        given = self.specification
        values = new.values_of({node.label: node for node in given.variables})
        covariate = _covariate(given, values, fitted, new.labels)
        if not given.groups:
            return np.asarray(parameters[0] * covariate)
        matched: list[Value] = [
            match_levels(values[node.label], as_labelled(known).used_levels(), node.label)
            for node, known in zip(given.groups, self.group_values)
        ]
        groups = Groups.of(matched, len(new))
        own = dict(zip(zip(*labels_at(self.group_values, np.arange(len(parameters)))), parameters))
        keys = list(zip(*labels_at(matched, groups.firsts)))
        if unseen := ["*".join(map(str, k)) for k in keys if k not in own and None not in k]:
            raise DataError(f"The fit has no variance for {quoted(unseen)}, which it never saw.")
        return np.asarray(
            np.array([own.get(key, np.nan) for key in keys])[groups.codes] * covariate
        )


def _covariate(
    given: Specification, values: Mapping[str, Value], fitted: Floats, rows: Labels
) -> Floats:
    if given.covariate is None:
        return np.ones(len(rows))
    label, numbers = given.covariate.label, fitted
    if not given.uses_fitted:
        if isinstance(value := as_vector(values[label]), Factor):
            raise DataError(
                f"{given.function}() needs numbers, but {label} holds categories or text.",
                f"For a variance in each group, write varIdent(form = ~ 1 | {label}).",
            )
        numbers = value.values
    if given.function == "varExp":
        return numbers
    if given.function == "varFixed" and (wrong := numbers <= 0).any():
        raise DataError(
            f"varFixed() makes the variance proportional to {label}, which is not positive in "
            f"{rows_named(rows[wrong])}."
        )
    if (wrong := numbers == 0).any():
        raise DataError(
            f"{label} is 0 in {rows_named(rows[wrong])}, where a power of it gives no variance.",
            f"varExp(form = {given.form}) takes any number.",
        )
    return np.asarray(np.log(np.abs(numbers)))


def _as_r_sorts(series: Sequence[Value], length: int) -> Ints:
    """The rows by a correlation's groups: one variable's in order, nested ones as they appear."""
    if len(series) != 1:
        return Groups.of(series, length).order
    value = as_vector(series[0])
    if isinstance(value, Factor) and value.kind == "text":
        value = value.with_levels(sorted(value.levels, key=collation_key))
    return np.argsort(value.codes if isinstance(value, Factor) else value.values, kind="stable")

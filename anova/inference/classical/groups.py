"""A response in groups: from a formula, from two vectors, or from a list of samples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias, cast

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ....formulae.arrays import Floats, Ints
from ....formulae.caller import Caller
from ....formulae.columns import Table, is_table
from ....formulae.errors import DataError, FormulaError, RStyleError, quoted
from ....formulae.inputs import Data, Subset, Vector
from ....formulae.model import read_frame
from ....formulae.records import record
from ....formulae.values import Factor, Numbers, Value, as_factor
from ...numerics.distributions import f_test
from ...numerics.rounding import rounding_floor
from ...results.estimates import Combinations
from .samples import all_the_same, data_for, matched, name_of, read_sample

Grouped: TypeAlias = str | Vector | Mapping[str, Vector] | Sequence[Vector]
"""A formula such as "y ~ group"; a vector, whose groups come next; or a sample for each group."""


@record
class Groups:
    """Complete rows only, and no empty group."""

    y: Floats
    codes: Ints
    levels: tuple[str, ...]
    response: str
    grouping: str = ""  # what makes the groups, as the user wrote it
    from_formula: bool = False
    numeric: tuple[str, ...] = ()  # the grouping variables that are plain numbers

    @classmethod
    def crossing(
        cls, y: Floats, variables: Sequence[Value], response: str, grouping: str
    ) -> Groups:
        incomplete = np.isnan(y)
        for value in variables:
            incomplete |= value.missing()
        rows = np.flatnonzero(~incomplete)
        codes, levels = np.zeros(len(rows), np.intp), [""]
        for value in variables:
            factor = as_factor(value.take(rows))
            codes, cells = _renumbered(codes * len(factor.levels) + factor.codes)
            pairs = (divmod(cell, len(factor.levels)) for cell in cells.tolist())
            levels = [":".join(filter(None, (levels[a], factor.levels[b]))) for a, b in pairs]
        return cls(y[rows], codes, tuple(levels), response, grouping)

    def title(self, joiner: str = "by") -> str:
        """R's `data:` line."""
        joiner = joiner if self.from_formula else "and"
        return f"{self.response} {joiner} {self.grouping}" if self.grouping else self.response

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.levels))

    @cached_property
    def _centred(self) -> Floats:
        """y less its mean, which saves the digits that a large mean would cancel."""
        return np.asarray(self.y - self.y.sum() / len(self.y))

    @cached_property
    def effects(self) -> Floats:
        """Each group's mean, less the mean of all."""
        return np.asarray(np.bincount(self.codes, self._centred) / self.sizes)

    @cached_property
    def squares(self) -> Floats:
        """Each group's sum of squares about its mean, with mere rounding error taken as 0."""
        within = np.bincount(self.codes, (self._centred - self.effects[self.codes]) ** 2)
        noise = rounding_floor(
            np.asarray(np.bincount(self.codes, self.y**2 + self._centred**2), float)
        )
        return np.where(within > noise / 16, within, 0.0)

    @property
    def variances(self) -> Floats:
        return np.asarray(self.squares / (self.sizes - 1))

    @property
    def residual_df(self) -> int:
        return len(self.y) - len(self.levels)

    @property
    def means(self) -> Floats:
        rough = np.bincount(self.codes, self.y) / self.sizes
        return np.asarray(rough + np.bincount(self.codes, self.y - rough[self.codes]) / self.sizes)

    @np.errstate(all="ignore")
    def differences(self, first: Ints, second: Ints, pooled: bool) -> Combinations:
        """Of pairs of means, with one variance for all the groups or with Welch's df."""
        values = self.effects[first] - self.effects[second]
        if pooled:
            shares = 1 / self.sizes[first] + 1 / self.sizes[second]
            errors = np.sqrt(self.squares.sum() / self.residual_df * shares)
            return Combinations(values, errors, self.residual_df)
        each = self.variances / self.sizes
        total, doubt = each[first] + each[second], self.sizes - 1
        parts = ((each[at] / total) ** 2 / doubt[at] for at in (first, second))
        return Combinations(values, np.sqrt(total), 1 / (next(parts) + next(parts)))

    def one_way(self) -> tuple[float, float]:
        """F and p for equal means, if the variances are equal."""
        between = self.sizes @ self.effects**2
        f, p = f_test(between, len(self.levels) - 1, self.squares.sum(), self.residual_df)
        return float(f), float(p)

    def require_several(self, function: str) -> Groups:
        if len(self.levels) < 2:
            found = f"only {quoted(self.levels)}" if len(self.y) else "none with a value"
            raise DataError(f"{function}() compares groups, but {self.title()} has {found}.")
        return self

    def require_pooled_spread(self, function: str) -> None:
        if not self.residual_df:
            raise DataError(
                f"Every group has just one value, so {function}() has no spread to test against.",
                "If the groups are a measurement, use it as a number in lm().",
            )
        if not self.squares.any():
            raise all_the_same(f"{self.response} within each group")

    def require_own_spreads(self, function: str, least: int = 2, varied: bool = True) -> None:
        """Refuse groups that say nothing of their own variance."""
        levels = np.array(self.levels, object)
        if len(small := levels[self.sizes < least]):
            raise DataError(
                f"{function}() needs at least {least} values in each group, to measure its spread, "
                f"but there are fewer in {quoted(small)}.",
                "Leave those groups out. If the groups are a measurement, use it in lm().",
            )
        self.require_pooled_spread(function)
        if varied and len(flat := levels[self.squares == 0]):
            raise all_the_same(f"{self.response} in {quoted(flat)}")


def _renumbered(codes: Ints) -> tuple[Ints, Ints]:
    """The codes without gaps, in the same order, and the old code of each new one."""
    if codes.max(initial=0) > len(codes):  # too sparse to count
        return pd.factorize(codes, sort=True)
    occurs = np.bincount(codes) > 0
    return (occurs.cumsum() - 1)[codes], occurs.nonzero()[0]


def read_groups(
    x: Grouped, g: Vector | Data | None, data: Data | None, subset: Subset | None
) -> Groups:
    data = data_for(x, g, data, subset)
    if isinstance(x, str):
        return _from_formula(x, data, subset)
    if g is not None:
        names = name_of(x, "x"), name_of(g, "g")
        y, labels = matched(x, g, names)
        return Groups.crossing(y, [labels], *names)
    if not (given := named_samples(x)):
        raise RStyleError(
            "The groups are missing.",
            'Give a formula such as "y ~ group" with data=, or the values and then their groups.',
        )
    samples = [read_sample(sample, str(name)).values for name, sample in given.items()]
    codes = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    labels = Factor(codes, tuple(map(str, given)))
    return Groups.crossing(np.concatenate([[], *samples]), [labels], name_of(x, "x"), "")


def named_samples(x: object) -> Mapping[str, object]:
    """The columns of a table, or the vectors in a dict or a list. Anything else has none."""
    if isinstance(x, Mapping):
        return x
    if is_table(x):
        table = Table(x)
        return {name: table.raw(name) for name in table.names}
    is_list = isinstance(x, list | tuple) and all(map(is_list_like, x))
    return {str(k): each for k, each in enumerate(cast(list[object], x), 1)} if is_list else {}


def _from_formula(formula: str, data: Data | None, subset: Subset | None) -> Groups:
    terms, frame = read_frame(formula, data, Caller.capture(), subset)
    if terms.offsets or not terms.intercept:
        raise FormulaError(
            "The right of this formula only names the groups, so it takes no offset and no 0 or -1."
        )
    variables = {label: frame.variables[label] for label in terms.predictors}
    right = terms.formula.operands[1].label if variables else ""
    groups = Groups.crossing(frame.response, list(variables.values()), frame.response_label, right)
    numeric = (k for k, v in variables.items() if isinstance(v, Numbers) and v.kind != "logical")
    return replace(groups, from_formula=True, numeric=tuple(numeric))

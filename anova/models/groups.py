"""Rows in groups, such as subjects, plots or series. There may be any number of groups."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints, order_by_code
from ...formulae.records import record
from ...formulae.values import Factor, Value, as_labelled, as_vector


@record
class Groups:
    codes: Ints  # each row's group, numbered in the order in which the groups first appear
    count: int

    @classmethod
    def of(cls, values: Iterable[Value], length: int) -> Groups:
        """A group for each combination of values that occurs. Numbers serve as labels."""
        groups = cls(np.zeros(length, np.intp), 1)
        for value in map(as_vector, values):
            if isinstance(value, Factor):
                groups = groups.crossed(cls.by(value.codes))
            else:
                exact = value.values if value.remainders is None else value.exactly()
                groups = groups.crossed(cls.by(exact))
        return groups

    @classmethod
    def by(cls, keys: np.typing.NDArray[np.number]) -> Groups:
        codes, distinct = pd.factorize(keys, use_na_sentinel=False)
        return cls(codes, len(distinct))

    def crossed(self, other: Groups) -> Groups:
        if self.count == 1 or other.count == 1:
            return other if self.count == 1 else self
        return self.by(self.codes.astype(np.int64) * other.count + other.codes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=self.count)

    @cached_property
    def firsts(self) -> Ints:
        """The first row of each group."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.codes), prepend=-1))

    @cached_property
    def order(self) -> Ints:
        """The rows group by group, and otherwise as they stand."""
        return order_by_code(self.codes, self.count)

    @cached_property
    def places(self) -> Ints:
        """Where each row stands in its own group, from 0."""
        places = np.empty(len(self.codes), np.intp)
        starts = np.cumsum(self.sizes) - self.sizes
        places[self.order] = np.arange(len(places)) - np.repeat(starts, self.sizes)
        return places

    def lies_within(self, other: Groups) -> bool:
        """Whether each of these groups is inside one of the others."""
        if other.count == 1 or other.count > self.count:
            return other.count == 1
        return np.array_equal(other.codes[self.firsts][self.codes], other.codes)

    def means(self, columns: Floats) -> Floats:
        """The columns, with each entry replaced by the mean of its group."""
        means = np.empty(columns.shape, order="F")
        for column, mean in zip(columns.T, means.T):
            (np.bincount(self.codes, column, self.count) / self.sizes).take(self.codes, out=mean)
        return means


def group_names(values: Sequence[Value], rows: Ints, joint: str) -> list[str]:
    """What the groups of some rows are called."""
    return [joint.join(map(str, parts)) for parts in zip(*labels_at(values, rows))]


def labels_at(values: Sequence[Value], rows: Ints) -> list[list[str | None]]:
    return [as_labelled(value.take(rows)).labels() for value in values]

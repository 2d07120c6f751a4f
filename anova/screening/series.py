"""Many series, held as one list of points."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.records import record
from ..models.nonlinear.search.batch import pick

_BATCH_POINTS = 2**16


class Points(NamedTuple):
    """Series of one length, as (points, series) tables. What they all share has one column."""

    x: Floats
    y: Floats
    weights: Floats | None

    def take(self, series: Ints) -> Points:
        return Points(pick(self.x, series), self.y[:, series], pick(self.weights, series))


@record
class SeriesSet:
    """The complete points of every series, one series after another."""

    sizes: Ints
    x: Floats
    y: Floats  # the formulas' response
    weights: Floats | None

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def owners(self) -> Ints:
        """The series of each point."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def places_of(self, series: Ints) -> Ints:
        """Where the points of these series stand, one series after another."""
        sizes = self.sizes[series]
        shifts = self.starts[series] - (np.cumsum(sizes) - sizes)
        return np.asarray(np.arange(sizes.sum()) + np.repeat(shifts, sizes))

    def at(self, places: Ints, sizes: Ints) -> SeriesSet:
        weights = None if self.weights is None else self.weights[places]
        return SeriesSet(sizes, self.x[places], self.y[places], weights)

    def take(self, series: Ints) -> SeriesSet:
        return self.at(self.places_of(series), self.sizes[series])

    def with_weights(self, weights: Floats) -> SeriesSet:
        return replace(self, weights=weights)

    def order_by_x(self) -> Ints:
        """The places that sort each series by x, and tied points by weight."""
        ties = () if self.weights is None else (self.weights,)
        return np.lexsort((*ties, self.x, self.owners))

    def batches(self) -> Iterator[tuple[Ints, Ints, Points]]:
        """Series of one length, a few at a time, with the places of their points."""
        for size in np.unique(self.sizes):
            alike = np.flatnonzero(self.sizes == size)
            parts = min(len(alike), 1 + len(alike) * size // _BATCH_POINTS)
            for series in np.array_split(alike, parts):
                places = self.starts[series] + np.arange(size)[:, None]
                weights = None if self.weights is None else _shared_if_same(self.weights[places])
                yield (
                    series,
                    places,
                    Points(_shared_if_same(self.x[places]), self.y[places], weights),
                )


def _shared_if_same(table: Floats) -> Floats:
    return table[:, :1].copy() if (table == table[:, :1]).all() else table


def spread_sample(candidates: Ints, key: Floats, count: int) -> Ints:
    """`count` of the candidates, evenly spread by `key`, so that their order does not matter."""
    ordered = candidates[np.argsort(key[candidates], kind="stable")]
    return np.asarray(ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)])

"""Both curves fitted, and the F test made, on every series. One series is a batch of one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from typing import TypeAlias

import numpy as np

from ...formulae.arrays import Floats, Ints, Mask
from ..models.least_squares import negligible
from ..models.nonlinear.search.batch import Batch, dot
from ..models.nonlinear.search.local import peaks_at, values_at
from ..models.nonlinear.search.model import PATIENT, USUAL, Effort
from ..models.nonlinear.search.peaks import as_written
from ..models.nonlinear.search.scan import Optima, is_one_sided, search
from ..numerics.distributions import f_test
from ..numerics.tube import calibrated_p
from .pair import Candidate, Pair
from .series import Points, SeriesSet
from .vocabulary import Status

Progress: TypeAlias = Callable[[int], object]

_SAME_RSS = 1e-7


class CurveFits:
    """One curve's fits to all the series. A series that was not fitted has NaN."""

    def __init__(self, candidate: Candidate, count: int) -> None:
        self.candidate, shape = candidate, (len(candidate.names), count)
        self.estimates, self.rss = np.full(shape, np.nan), np.full(count, np.nan)
        self.limits, self.iterations = np.zeros(shape, np.int8), np.zeros(count, int)
        self.peaks = np.zeros(shape)  # at which the estimates are measured

    def written(self, series: int | slice) -> Floats:
        """The estimates for the formula as it was written."""
        return as_written(self.estimates[:, series], self.peaks[:, series])

    def record(self, series: Ints, batch: Batch, found: Optima, defined: Mask) -> None:
        self.peaks[:, series] = peaks_at(self.candidate.model, batch, found.estimates)
        self.estimates[:, series] = np.where(defined, found.estimates, np.nan)
        self.rss[series] = np.where(defined, found.rss * (found.rss > found.floor), np.nan)
        self.limits[:, series], self.iterations[series] = found.limits, found.iterations


class PairFits:
    """Both fits and the F test, for every series, with the weights taken at their word."""

    def __init__(
        self, pair: Pair, data: SeriesSet, progress: Progress = int, effort: Effort = USUAL
    ) -> None:
        self.pair, self.data, self.effort, count = pair, data, effort, len(data)
        self.reduced, self.full = CurveFits(pair.reduced, count), CurveFits(pair.full, count)
        self.status, self.distinct_x = np.zeros(count, np.int8), np.zeros(count, int)
        self.residual_df = data.sizes - len(pair.full.names)
        self.f, self.p_value = np.full((2, count), np.nan)
        self.p_by_formula = np.full(count, np.nan)  # where theory gives a p of the right size
        self.is_nested = np.zeros(count, bool)  # where the fit itself has shown it
        with np.errstate(all="ignore"):
            for series, _, points in data.batches():
                for some in _alike_in_sign(points.x, self._usable(series, points)):
                    self._fit(
                        series[some], points if len(some) == len(series) else points.take(some)
                    )
                progress(len(series))

    @property
    def tested(self) -> Ints:
        return np.flatnonzero(self.status <= Status.NOT_CONVERGED)

    def _usable(self, series: Ints, points: Points) -> Ints:
        (x, y, weights), parameters = points, len(self.pair.full.names)
        if len(y) <= parameters:
            self.status[series] = Status.TOO_FEW_POINTS
            return series[:0]
        weights = np.ones((1, 1)) if weights is None else weights
        distinct = 1 + np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0), axis=0)
        self.distinct_x[series] = distinct
        for status, failed in (
            (Status.TOO_FEW_X, distinct < parameters),
            (Status.NEGATIVE_X, self.pair.is_binding & (x.min(axis=0) < 0)),
            (Status.NOT_FINITE, ~np.isfinite(x.sum(axis=0) + dot(y, y) + weights.sum(axis=0))),
            (Status.NEGATIVE_WEIGHT, weights.min(axis=0) < 0),
        ):
            self.status[series[np.broadcast_to(failed, len(series))]] = status
        return np.flatnonzero(self.status[series] == Status.OK)

    def _fit(self, series: Ints, points: Points) -> None:
        pair = self.pair
        lesser, greater = pair.reduced.batch(points), pair.full.batch(points)
        small = search(pair.reduced.model, lesser, effort=self.effort)
        large = search(pair.full.model, greater, effort=self.effort)
        squares = dot(points.y, points.y * (1 if points.weights is None else points.weights))
        most = small.rss + negligible(small.rss, squares)
        if len(doubted := np.flatnonzero((large.rss > most) | ~large.converged)):
            large = self._searched_again(lesser, greater, small, large, doubted)
        defined = np.isfinite(small.rss + large.rss)
        self.status[series] = np.select(
            [~defined, large.rss > most, ~(small.converged & large.converged)],
            [Status.UNDEFINED, Status.WORSE, Status.NOT_CONVERGED],
        )
        self.reduced.record(series, lesser, small, defined)
        self.full.record(series, greater, large, defined)

        gain = np.maximum(self.reduced.rss[series] - self.full.rss[series], 0)
        gain[large.rss > most] = np.nan
        # With no gain there is no evidence, even if the full fit is perfect too.
        rss, df = np.where(gain == 0, 1, self.full.rss[series]), self.residual_df[series]
        self.f[series], self.p_value[series] = _, p = f_test(gain, pair.extra_df, rss, df)
        structures = pair.reduced.structure(lesser), pair.full.structure(greater)
        if pair.is_linear(*structures):
            self.p_by_formula[series] = p
        elif (bounds := pair.extra_bounds(*structures)) is not None:
            # The tube formula holds only if the full model's fixed part is the reduced model.
            same = np.abs(large.fixed_rss - small.rss) <= _SAME_RSS * small.rss + large.floor
            tube = calibrated_p(p, large.arc_length, gain, rss, df + 2.0, is_one_sided(bounds))
            self.p_by_formula[series] = np.where(same, tube, np.nan)
            self.is_nested[series] = same

    def _searched_again(
        self, lesser: Batch, greater: Batch, small: Optima, large: Optima, which: Ints
    ) -> Optima:
        """A longer search, which also sets out from the full curve's copy of the reduced fit."""
        lesser, greater = lesser.take(which), greater.take(which)
        copy = copy_of_reduced(self.pair, lesser, greater, small.estimates[:, which])
        names = self.pair.full.names
        hints = [dict(zip(names, values)) for values in (copy.estimates, large.estimates[:, which])]
        again = search(self.pair.full.model, greater, hints, PATIENT)
        merged = {field.name: getattr(large, field.name).copy() for field in fields(large)}
        for name, values in merged.items():
            values[..., which] = getattr(again, name)
        return Optima(**merged)


def _alike_in_sign(x: Floats, series: Ints) -> list[Ints]:
    """The signs of x decide those of the search, and one series must not change another's."""
    if not len(series) or x.shape[1] == 1:
        return [series] if len(series) else []
    kinds = 2 * (x[:, series] < 0).any(axis=0) + (x[:, series] > 0).any(axis=0)
    return [series[kinds == kind] for kind in np.unique(kinds)]


def copy_of_reduced(pair: Pair, lesser: Batch, greater: Batch, estimates: Floats) -> Optima:
    """The full curve, fitted to the reduced one's fitted values."""
    fitted = values_at(pair.reduced.model, lesser, estimates)
    hint = dict(zip(pair.reduced.names, estimates))
    return search(pair.full.model, replace(greater, y=fitted), [hint], PATIENT)

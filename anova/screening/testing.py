"""Both curves fitted, and the F test made, on every series. One series is a batch of one."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...formulae.arrays import Floats, Ints
from ...formulae.options import flag
from ..models.least_squares import RSS_SLACK
from ..models.nonlinear.fit import CurveModel
from ..models.nonlinear.search.scan import Found, is_one_sided
from ..numerics.distributions import f_test
from ..numerics.tube import calibrated_p
from .pair import Pair, Side
from .series import SeriesSet

OK = "ok"
TOO_FEW_POINTS, TOO_FEW_X = "too few points", "too few distinct x"
NOT_FINITE, NEGATIVE_X = "infinite value", "negative x"
UNDEFINED, WORSE, NOT_CONVERGED = "curve undefined", "full model fits worse", "not converged"


class Results:
    """One curve's fits to all the series. A series that was not fitted has NaN."""

    def __init__(self, side: Side, data: SeriesSet) -> None:
        self.side, self.data = side, data
        parameters, count = len(side.curve.names), len(data.names)
        self.estimates, self.rss = np.full((parameters, count), np.nan), np.full(count, np.nan)
        self.limits, self.iterations = np.zeros((parameters, count), np.int8), np.zeros(count, int)

    def record(self, series: Ints, found: Found) -> None:
        self.estimates[:, series], self.limits[:, series] = found.estimates, found.limits
        self.rss[series] = np.where(found.rss <= found.floor, 0, found.rss)
        self.iterations[series] = found.iterations

    def fit(self, position: int) -> CurveModel:
        estimates, steps = self.estimates[:, position].copy(), int(self.iterations[position])
        return self.side.fit(self.data, position, estimates, float(self.rss[position]), steps)


class Tests:
    """Both fits and the F test, for every series."""

    def __init__(
        self, pair: Pair, data: SeriesSet, calibrate: bool, progress: Callable[[int], object]
    ) -> None:
        self.pair, self.data, count = pair, data, len(data.names)
        sizes = [len(side.curve.names) for side in (pair.reduced, pair.full)]
        self.reduced, self.full = Results(pair.reduced, data), Results(pair.full, data)
        self.status = np.full(count, OK, object)
        self.arc_length = np.full(count, np.nan)
        for series, points in data.batches():
            self._fit_batch(series, points)
            progress(len(series))
        for position, fault in data.faults.items():
            self.status[position] = fault

        self.extra_df, self.residual_df = sizes[1] - sizes[0], data.sizes - sizes[1]
        worse = self.full.rss > self.reduced.rss * (1 + RSS_SLACK)
        self.status[worse] = WORSE
        gain = np.where(worse, np.nan, np.maximum(self.reduced.rss - self.full.rss, 0))
        # With no gain there is no evidence, even if the full fit is perfect too.
        rss = np.where(gain == 0, 1, self.full.rss)
        self.f, self.p_value = f_test(gain, self.extra_df, rss, self.residual_df)
        self.p_calibrated = np.full(count, np.nan)
        if (bounds := pair.extra_bounds) is not None:
            df = data.sizes - float(sizes[0])
            p = calibrated_p(self.p_value, self.arc_length, gain, rss, df, is_one_sided(bounds))
            self.p_calibrated = np.where(np.isnan(self.arc_length), np.nan, p)
        self.is_calibrated = flag("calibrate", calibrate) & ~np.isnan(self.p_calibrated)
        self.deciding_p = np.where(self.is_calibrated, self.p_calibrated, self.p_value)

    def _fit_batch(self, series: Ints, points: Ints) -> None:
        data, parameters = self.data, len(self.pair.full.curve.names)
        if len(points) <= parameters:
            self.status[series] = TOO_FEW_POINTS
            return
        x, y = _shared_if_same(data.at("x", points)), data.at("response", points)
        if (weights := data.weights_at(points)) is not None:
            weights = _shared_if_same(weights)
        with np.errstate(all="ignore"):
            total = x.sum(axis=0) + y.sum(axis=0) + (0 if weights is None else weights.sum(axis=0))
            distinct = 1 + np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0), axis=0)
        usable = np.ones(len(series), bool)
        for status, failed in (
            (TOO_FEW_X, distinct < parameters),
            (NEGATIVE_X, self.pair.is_binding & (x.min(axis=0) < 0)),
            (NOT_FINITE, ~np.isfinite(total)),
        ):
            self.status[series[np.broadcast_to(failed, len(series))]] = status
            usable &= ~failed
        if not usable.all():
            if usable.any():
                self._fit_batch(series[usable], points[:, usable])
            return
        root_weights = None if weights is None else np.sqrt(weights)
        small, large = (
            side.search(x, y, root_weights) for side in (self.pair.reduced, self.pair.full)
        )
        self.reduced.record(series, small)
        self.full.record(series, large)
        self.status[series[~(small.converged & large.converged)]] = NOT_CONVERGED
        undefined = series[~np.isfinite(small.rss + large.rss)]
        self.status[undefined] = UNDEFINED
        for results in (self.reduced, self.full):
            results.rss[undefined] = results.estimates[:, undefined] = np.nan
        # The tube formula holds only if the full model's fixed part is the reduced model.
        same_base = np.abs(large.fixed_rss - small.rss) <= RSS_SLACK * small.rss + large.floor
        self.arc_length[series] = np.where(same_base, large.arc_length, np.nan)

    def table(self, series: slice) -> pd.DataFrame:
        columns: dict[str, Any] = {"n": self.data.sizes}
        for role, results in (("reduced", self.reduced), ("full", self.full)):
            columns |= {
                f"{role}_{name}": row
                for name, row in zip(results.side.curve.names, results.estimates)
            }
            columns[f"rss_{role}"] = results.rss
        columns |= {"F": self.f, "p_value": self.p_value, "p_calibrated": self.p_calibrated}
        return pd.DataFrame(
            {name: values[series] for name, values in columns.items()}, self.data.names[series]
        )

    @cached_property
    def notes(self) -> NDArray[np.object_]:
        """For each series, the parameters of the full model that ended at a limit, in words."""
        side, notes = self.pair.full, np.full(len(self.status), "", object)
        for name, values, ends in zip(side.curve.names, self.full.estimates, self.full.limits):
            outward, on_bound = values * ends > 0, np.isin(values, side.bounds[name])
            for there, words in (
                (on_bound, "at its bound"),
                (~on_bound & (ends != 0) & ~outward, "-> 0"),
                (~on_bound & outward & (ends > 0), "-> infinity"),
                (~on_bound & outward & (ends < 0), "-> -infinity"),
            ):
                if there.any():
                    notes[there & (notes != "")] += ", "
                    notes[there] += f"{name} {words}"
        notes[self.full.rss == 0] = "perfect fit"
        return notes


def _shared_if_same(table: Floats) -> Floats:
    return table[:, :1].copy() if (table == table[:, :1]).all() else table

"""`boxcox`: the power of the response that suits a linear model best."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.polynomial.chebyshev import Chebyshev, chebpts1, chebvander
from scipy import special

from ...formulae.arrays import Floats
from ...formulae.errors import ComparisonError, DataError, rows_named
from ...formulae.options import probability
from ..inference.classical.samples import name_of
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..results.single_test import TestResult
from .auxiliary import Extension

_SCANNED = np.array([-20, -10, -5, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 5, 10, 20])
_NODES = chebpts1(16)
_TO_SERIES = np.linalg.inv(chebvander(_NODES, len(_NODES) - 1))  # from the values at the nodes
_EXACT, _MOST_ROUNDS = 1e-12, 10
Pick: TypeAlias = Callable[[Floats], int]
_ROUND_POWERS = (1, 0, 0.5, -1, 2, -0.5, -2)  # the easiest to explain first


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BoxCox(TestResult):
    """What `boxcox` returns: the best power as `estimate`, its `conf_int`, and a test of power 1.

    `profile` holds pairs of a power and its log-likelihood below the best, which `plot` draws.

    Examples
    --------
    >>> from rstyle.anova import boxcox, lm
    >>> from rstyle.datasets import load_dataset
    >>> boxcox(lm("dist ~ speed", load_dataset("cars"))).round_power
    0.5
    """

    profile: tuple[tuple[float, float], ...]

    @property
    def round_power(self) -> float | None:
        """The first of 1, 0 (the log), 0.5, -1, 2, -0.5 and -2 that lies in the interval."""
        low, high = self.conf_int or (math.nan, math.nan)
        return next((power for power in _ROUND_POWERS if low <= power <= high), None)


def boxcox(model: AnyFit, level: float = 0.95) -> BoxCox:
    """The power of the response that makes a linear model most likely (Box and Cox).

    Parameters
    ----------
    model : Fit
        Its response must be positive.
    level : float
        The level of the likelihood interval.

    Returns
    -------
    BoxCox
        The power is its `estimate`, and 0 stands for the log. It has a `conf_int`, and `plot` draws
        it.

    See Also
    --------
    check_model, update

    Examples
    --------
    >>> from rstyle.anova import boxcox, lm
    >>> from rstyle.datasets import load_dataset
    >>> round(boxcox(lm("dist ~ speed", load_dataset("cars"))).estimate, 3)
    0.431
    """
    fit, level = require(model, LinearModel, "boxcox"), probability("level", level, 0.95)
    logs, rows = _centred_logs(fit), fit.frame.observations
    drop = float(special.chdtri(1, 1 - level)) / 2
    allowed = math.exp(2 * drop / rows)  # the rise in RSS that costs so much log-likelihood

    rss = _Profile(fit, logs)
    powers = _SCANNED[np.abs(_SCANNED) * np.abs(logs).max() < 300]
    scanned = rss(powers)
    at = int(scanned.argmin())
    if at in (0, len(powers) - 1):
        raise ComparisonError(
            f"No power from {powers[0]:g} to {powers[-1]:g} is best: the response varies too "
            "little, beside its size, for a power to matter."
        )
    best, least = _lowest(rss, powers[at - 1], powers[at + 1])
    ends = []
    for side in (-1, 1):
        beyond = powers[(side * (powers - best) > 0) & (scanned > least * allowed)]
        outer = beyond[0 if side > 0 else -1] if len(beyond) else side * math.inf
        ends.append(_crossing(rss, least * allowed, best, outer) if len(beyond) else outer)
    reach = max(abs(end - best) for end in (*ends, best + 0.1) if math.isfinite(end))
    drawn = np.clip(best + 2.5 * reach * np.linspace(-1, 1, 25), powers[0], powers[-1])
    statistic = max(rows * math.log(scanned[powers == 1][0] / least), 0)
    return BoxCox(
        method="Box-Cox power of the response, and likelihood ratio test",
        data_name=name_of(model, fit.formula),
        statistic_name="LRT",
        statistic=statistic,
        parameters=(("df", 1),),
        p_value=float(special.chdtrc(1, statistic)),
        alternative="true lambda is not equal to 1",
        estimates=(("lambda", best),),
        conf_int=(ends[0], ends[1]),
        conf_level=level,
        profile=tuple(zip(drawn.tolist(), (-rows / 2 * np.log(rss(drawn) / least)).tolist())),
    )


def _centred_logs(fit: LinearModel) -> Floats:
    y, counted, name = fit.frame.response, fit.frame.counted, fit.frame.response_label
    if fit.model.terms.offsets:
        raise ComparisonError(
            "An offset is on the scale of the response, so it has no meaning for a power of it."
        )
    if (unusable := y[counted] <= 0).any():
        raise DataError(
            f"Powers and logs need a positive response, but {name} is 0 or less in "
            f"{rows_named(fit.frame.index[counted][unusable])}.",
            f"For counts, fit I({name} + 1). Otherwise a power does not suit this response.",
        )
    fit.require_residuals()
    logs = np.zeros(len(y))
    logs[counted] = np.log(y[counted]) - np.log(y[counted]).mean()
    return logs


class _Profile:
    """The RSS of (y^power - 1)/power. With y over its geometric mean, they can be compared.

    Each look at the data costs a fit, so a polynomial stands in wherever one has proved exact.
    """

    def __init__(self, fit: LinearModel, logs: Floats) -> None:
        self._fit, self._logs = fit, logs
        self._exact: list[Chebyshev] = []

    def __call__(self, powers: Floats) -> Floats:
        if (curve := self._known(powers.min(), powers.max())) is not None:
            return np.asarray(curve(powers))
        transformed = self._logs * special.exprel(powers[:, None] * self._logs)
        return np.asarray(np.square(Extension(self._fit, transformed.T).beyond[:, :-1]).sum(axis=0))

    def _known(self, low: float, high: float) -> Chebyshev | None:
        return next((c for c in self._exact if c.domain[0] <= low and high <= c.domain[1]), None)

    def around(self, low: float, high: float, pick: Pick) -> tuple[Chebyshev, float, float]:
        """An exact polynomial, and its stretch. That shrinks as needed, round the picked power."""
        if (known := self._known(low, high)) is not None:
            return known, low, high
        for left in reversed(range(_MOST_ROUNDS)):
            powers = (low + high) / 2 + (high - low) / 2 * _NODES
            values = self(powers)
            curve = Chebyshev(_TO_SERIES @ values, (low, high))
            if np.abs(curve.coef[-2:]).sum() < _EXACT * values.min():
                self._exact.append(curve)
                break
            if left:
                at, neighbours = pick(values), [low, *powers.tolist(), high]
                low, high = neighbours[at], neighbours[at + 2]
        return curve, low, high


def _roots(curve: Chebyshev, low: float, high: float) -> Floats:
    roots = curve.roots()
    return np.asarray(roots[(roots.imag == 0) & (low <= roots.real) & (roots.real <= high)].real)


def _lowest(rss: _Profile, low: float, high: float) -> tuple[float, float]:
    curve, low, high = rss.around(low, high, lambda values: int(values.argmin()))
    candidates = np.append(_roots(curve.deriv(), low, high), (low, high))
    heights = curve(candidates)
    return float(candidates[heights.argmin()]), float(max(heights.min(), 1e-300))


def _crossing(rss: _Profile, height: float, inner: float, outer: float) -> float:
    """Where the RSS first reaches a height, on the way from the inner power to the outer."""

    def first_above(values: Floats) -> int:
        above = np.flatnonzero(values > height)
        if outer > inner:
            return int(above.min(initial=len(values) - 1))
        return int(above.max(initial=0))

    curve, low, high = rss.around(min(inner, outer), max(inner, outer), first_above)
    found = _roots(curve - height, low, high)
    return float(min(found, key=lambda root: abs(root - inner), default=(low + high) / 2))

"""Cleveland's robust local regression, for the smooth line in a diagnostic panel."""

from __future__ import annotations

import numpy as np

from ...formulae.arrays import Floats

_SPAN, _ROBUST_ROUNDS = 2 / 3, 3
_MOST_POINTS, _MOST_PLACES = 5_000, 100


@np.errstate(all="ignore")
def lowess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Places along x, and the smoothed y there."""
    order = np.argsort(x)
    order = order[np.isfinite(y[order])]
    order = order[np.linspace(0, len(order) - 1, min(len(order), _MOST_POINTS)).round().astype(int)]
    x, y = x[order], y[order]
    places = np.unique(x)
    if len(places) < 2:
        return x[:0], y[:0]
    if len(places) > _MOST_PLACES:
        places = np.unique(np.quantile(x, np.linspace(0, 1, _MOST_PLACES), method="nearest"))
    offsets = x - places[:, None]
    reach = np.sort(np.abs(offsets), axis=1)[:, max(int(_SPAN * len(x)), 2) - 1, None]
    nearness = np.where(offsets == 0, 1, np.clip(1 - np.abs(offsets / reach) ** 3, 0, 1) ** 3)
    trust, smooth = np.ones(len(x)), np.zeros(len(places))
    for _ in range(1 + _ROBUST_ROUNDS):
        weights = nearness * trust
        weights /= weights.sum(axis=1, keepdims=True)
        centre = (weights * offsets).sum(axis=1, keepdims=True)
        spread = (weights * (offsets - centre) ** 2).sum(axis=1)
        slope = np.where(
            spread > (1e-3 * np.ptp(x)) ** 2, (weights * (offsets - centre)) @ y / spread, 0
        )
        local = weights @ y - slope * centre[:, 0]
        smooth = np.where(np.isnan(local), smooth, local)
        misses = np.abs(y - np.interp(x, places, smooth))
        if not (typical := np.median(misses)) > 0:
            break
        trust = np.clip(1 - (misses / (6 * typical)) ** 2, 0, 1) ** 2
    return places, smooth

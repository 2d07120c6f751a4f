"""Hotelling's tube formula: the true size of the test for one extra curve.

The extra term is c times a curve in d. When c = 0, d means nothing, and the fit is free to pick
whichever d suits the noise, so the textbook F test does not have its stated size. As d runs over
its range, the curve's direction (beside the reduced model's columns) traces an arc on the unit
sphere. The test rejects when the noise points near that arc, and the chance of that depends only
on the arc's length.
"""

from __future__ import annotations

import numpy as np

from ...formulae.arrays import Floats, Mask
from .distributions import f_test


def arc_length(units: Floats, usable: Mask, signed: bool) -> Floats:
    """The length of the path through unit vectors of shape (points, grid, series).

    Unless `signed`, a vector and its opposite are the same direction.
    """
    if not usable.all():  # the path stands still where the curve is undefined or adds nothing
        places = np.where(usable, np.arange(len(usable))[:, None], usable.argmax(axis=0))
        units = np.take_along_axis(units, np.maximum.accumulate(places)[None], axis=1)

    fine, coarse = (
        np.einsum("ijk,ijk->jk", path[:, :-1], path[:, 1:]) for path in (units, units[:, ::2])
    )
    return np.where(usable.any(axis=0), length_from_cosines(fine, coarse, signed), 0)


def length_from_cosines(fine: Floats, coarse: Floats, signed: bool) -> Floats:
    """The same, from the cosine of each step along the path, and of each double step."""
    fine, coarse = (
        np.arccos(np.clip(cosines if signed else np.abs(cosines), -1, 1))
        for cosines in (fine, coarse)
    )
    # Chords fall short of the arc by an amount that quarters as they halve (Richardson).
    shortfall = (fine[: 2 * len(coarse)].sum(axis=0) - coarse.sum(axis=0)) / 3
    return np.asarray(fine.sum(axis=0) + shortfall)


def calibrated_p(
    p_value: Floats,
    length: Floats,
    extra_ss: Floats,
    rss: Floats,
    reduced_df: Floats,
    one_sided: bool,
) -> Floats:
    """The tube round the arc, plus the caps at its two ends."""
    _, caps = f_test(extra_ss, 1, rss, reduced_df - 1)
    p = (length / np.pi * p_value + caps) / (2 if one_sided else 1)
    return np.where(extra_ss <= 0, 1, np.minimum(p, 1))

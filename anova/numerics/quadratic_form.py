"""The chance that a weighted sum of squared standard normal values is below 0.

Its moment generating function M is inverted along a line through the saddle point. The integrand
does not oscillate there, so that a tiny probability keeps its relative accuracy.
"""

from __future__ import annotations

import numpy as np
from scipy import special

from ...formulae.arrays import Floats

_STEP = 0.08


def chance_below_zero(weights: Floats) -> float:
    """P(sum of weights * z^2 < 0)."""
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    if weights.sum() < 0:  # the smaller tail is the one that can be found accurately
        return 1 - chance_below_zero(-weights)

    def log_integrand(s: Floats) -> Floats:
        """log(M(s) / -s)."""
        return np.asarray(-np.log1p(-2 * s[:, None] * weights).sum(axis=1) / 2 - np.log(-s))

    trials = special.expit(np.linspace(-12, 12, 97)) / (2 * weights.min())
    saddle = trials[log_integrand(trials).argmin()]
    width = (2 * np.square(weights / (1 - 2 * saddle * weights)).sum() + saddle**-2) ** -0.5
    u = np.arange(_STEP / 2, 8 + 70 / len(weights), _STEP)
    heights = np.exp(log_integrand(saddle + 1j * width * np.sinh(u))).real
    return float(heights @ np.cosh(u) * width * _STEP / np.pi)

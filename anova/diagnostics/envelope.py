"""Where the sorted residuals of a sound model lie: the band of a normal Q-Q plot."""

from __future__ import annotations

import numpy as np
from scipy import special

from ...formulae.arrays import Floats, Ints
from .influence import Influence, q_blocks

LEVEL = 0.95
_SIMULATIONS, _MOST_ROWS = 999, 2000


def envelope(influence: Influence, rows: Ints) -> tuple[Ints, Floats, Floats]:
    """Ranks from 0, and the limits of the standardised residual of each rank, point by point.

    Normal noise is put through the fit's own design, so its leverages count. With many rows they
    no longer matter, and each rank's own distribution is drawn from.
    """
    fit, n, rng = influence.fit, len(rows), np.random.default_rng(0)
    if len(fit.frame) > _MOST_ROWS:
        ends = np.geomspace(1, n / 2, 100).astype(np.intp) - 1
        ranks = np.unique(np.concatenate([ends, n - 1 - ends]))[:, None]
        sorted_noise = special.ndtri(rng.beta(ranks + 1, n - ranks, (len(ranks), _SIMULATIONS)))
    else:
        q = np.concatenate([np.empty((0, fit.rank)), *(block for _, block in q_blocks(fit))])[rows]
        noise = rng.standard_normal((n, _SIMULATIONS))
        noise -= q @ (q.T @ noise)
        noise /= np.sqrt(
            np.square(noise).sum(axis=0) / fit.df_residual * influence.spare[rows, None]
        )
        ranks, sorted_noise = np.arange(n)[:, None], np.sort(noise, axis=0)
    lower, upper = np.quantile(sorted_noise, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=1)
    return ranks[:, 0], lower, upper

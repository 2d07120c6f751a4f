"""Estimates that draw on several strata, as the mean of a treatment does.

In an orthogonal design, the space of the model's columns splits into a part in each stratum. The
ordinary estimates are then the best ones, and each part has its stratum's mean square as its
variance. A combination's variance is a sum of mean squares, with Satterthwaite's df. Groups of
subjects that differ in size leave a design orthogonal.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import DataError, listing
from ....formulae.records import record
from ...results.estimates import Estimates
from .stratum import Stratum
from .units import ErrorTerm


@record
class Satterthwaite:
    shares: Floats  # of each column of a spread's variance, what is owed to each mean square
    df: Floats  # of each mean square

    @np.errstate(invalid="ignore")
    def __call__(self, spread: Floats) -> Floats:
        parts = np.square(spread) @ self.shares
        df = parts.sum(axis=1) ** 2 / (np.square(parts) / self.df).sum(axis=1)
        return np.asarray(np.where(np.abs(df - df.round()) < 1e-9, df.round(), df))


def combined_estimates(
    ordinary: Estimates, strata: Sequence[Stratum], mean_row: Floats | None
) -> Estimates:
    """`mean_row` is X's part in the direction of the grand mean, if that is in no stratum."""
    _require_errors(strata)
    squares = np.array([stratum.mean_square for stratum in strata])
    rows = [stratum.solution.rotated[:, :-1] for stratum in strata]
    owed = np.repeat(np.diag(squares), [len(part) for part in rows], axis=0)
    if mean_row is not None:
        rows.append(mean_row[None])
        owed = np.vstack([owed, _variance_of_grand_mean(strata, squares)])
    variances = owed.sum(axis=1)
    noise = ordinary.solution.rotate(np.vstack(rows)).T * np.sqrt(variances)
    shares = owed / np.where(variances, variances, math.inf)[:, None]
    df = np.array([stratum.residual.df for stratum in strata], float)
    return replace(ordinary, noise=noise, df=Satterthwaite(shares, df))


def _variance_of_grand_mean(strata: Sequence[Stratum], squares: Floats) -> Floats:
    """The multiples of the mean squares that add up to it. With nested groups, it is the first.

    A stratum's mean square has a component for every grouping that is at least as fine as its
    own, and the grand mean has them all.
    """
    terms = [stratum.term for stratum in strata]

    def has(own: ErrorTerm | None, other: ErrorTerm | None) -> bool:
        if own is other or other is None:
            return True
        if own is None or own.numbers is not None or other.numbers is not None:
            return False
        return other.groups.lies_within(own.groups)

    holds = np.array([[has(own, other) for other in terms] for own in terms], float)
    wanted = np.array([term is None or term.numbers is None for term in terms], float)
    owed = np.linalg.solve(holds.T, wanted) * squares
    # Crossed groups may vary less than single rows do. Their components are then taken as 0.
    return owed if owed.sum() > 0 else squares * (np.arange(len(terms)) == len(terms) - 1)


def _require_errors(strata: Sequence[Stratum]) -> None:
    cure = "The tests in summary() stand. For estimates that use every row, try gls()."
    for stratum in strata:
        if stratum.term and np.ptp(stratum.term.groups.sizes):
            raise DataError(
                f"The design is not balanced: the groups of {stratum.name} differ in their number "
                "of rows, so their means differ in precision.",
                cure,
            )
        if not stratum.residual.df:
            raise DataError(
                f"The stratum {stratum.name} has no residual df, so it gives no standard errors.",
                f"Its df all go to {listing(stratum.gains)}. Name a grouping in Error() or among "
                "the terms, but not in both, and leave out any interaction that is the error.",
            )

"""Predictions from a linear fit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import blas

from ....formulae.arrays import Floats
from ....formulae.design import Design
from ....formulae.errors import listing, plural, warn
from ....formulae.frame import NewData
from ...numerics.solve import Solution

if TYPE_CHECKING:
    from .fit import LinearFit


def predict_new_rows(
    fit: LinearFit, new: NewData, with_variances: bool
) -> tuple[Floats, Floats | None]:
    rows, design, offset = fit.model.on(new)
    predicted, variances = np.full((2, len(new)), np.nan)
    with np.errstate(invalid="ignore"):  # an infinite predictor gives NaN, as in R
        predicted[rows] = design.times(fit.estimates_or_0) + (0 if offset is None else offset)
        if with_variances:
            variances[rows] = unscaled_variances(fit.solution, design)
        if fit.rank < design.width and len(rows):
            estimable = np.concatenate(
                [fit.solution.estimable(block) for _, block in design.blocks()]
            )
            if len(lost := rows[~estimable]):
                predicted[lost] = variances[lost] = np.nan
                aliased = listing(fit.names[column] for column in fit.solution.aliased)
                warn(
                    f"The fit cannot estimate {plural(len(lost), 'new row')} "
                    f"({listing(new.labels[lost], 5)}), so the prediction is NaN: it would depend "
                    f"on {aliased}, which the training data could not determine."
                )
    return predicted, variances if with_variances else None


def unscaled_variances(solution: Solution, design: Design) -> Floats:
    """x' (X'WX)^-1 x for each row x of a design: the squared length of x R^-1."""
    variances = np.zeros(design.length)
    for rows, rotated in rotated_blocks(solution, design):
        variances[rows] = np.einsum("ij,ij->i", rotated, rotated)
    return variances


def rotated_blocks(solution: Solution, design: Design) -> Iterator[tuple[slice, Floats]]:
    """X R^-1, a block of rows at a time. On the training rows it is the Q of the QR."""
    for rows, block in design.blocks() if solution.rank else ():
        kept = block if solution.rank == design.width else block[:, solution.kept]
        yield rows, blas.dtrsm(1.0, solution.r, kept, side=1, overwrite_b=1)

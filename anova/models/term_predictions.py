"""`predict(type="terms")`: each term's part in a prediction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.errors import RStyleError, quoted, warn
from ...formulae.frame import NewData
from ..results.estimates import Combinations
from ..results.frames import labels, own_copy
from .capabilities import PredictsFromDesign


def term_parts(
    fit: PredictsFromDesign, new: NewData | None, terms: object, with_errors: bool
) -> tuple[dict[str, Combinations], float]:
    """Each term's part, less its mean over the fitted rows, and the constant that is left."""
    model, estimates = fit.model, fit.estimates
    own, intercept = model.design, model.terms.intercept
    spans = {term.label: span for term, span in zip(own.terms, own.term_columns) if term.parts}
    wanted: Sequence[Any] = (
        list(spans) if terms is None else terms if isinstance(terms, list | tuple) else [terms]
    )
    if not all(isinstance(label, str) and label in spans for label in wanted):
        raise RStyleError(f"terms must name terms among {quoted(spans)}: got {terms!r}.")
    centre = np.zeros(own.width)
    for _, block in own.blocks() if intercept else ():
        centre += block.sum(axis=0) / own.length
    rows, design = (np.arange(own.length), own) if new is None else model.on(new)[:2]
    values, errors = np.full((2, len(wanted), own.length if new is None else len(new)), np.nan)
    spread = np.nan_to_num(estimates.own_spread) if with_errors else None
    lost = np.zeros(values.shape[1], bool)
    for stretch, block in design.blocks():
        here, centred = rows[stretch], block - centre
        if new is not None:
            lost[here] = ~estimates.estimable(block)
        for at, span in enumerate(slice(spans[k].start, spans[k].stop) for k in wanted):
            values[at, here] = centred[:, span] @ estimates.values_or_0[span]
            if spread is not None:
                errors[at, here] = np.linalg.norm(centred[:, span] @ spread[span], axis=1)
    if lost.any():
        values[:, lost] = errors[:, lost] = np.nan
        warn("The fit cannot estimate some of the new rows, so their terms are NaN.")
    parts = {k: Combinations(v, e, fit.df_residual) for k, v, e in zip(wanted, values, errors)}
    return parts, float(centre @ estimates.values_or_0)


def terms_frame(
    parts: dict[str, dict[str, Floats]], kinds: Sequence[str], index: pd.Index[Any], constant: float
) -> pd.DataFrame:
    """With more than the fit, the columns have two levels, such as ("se_fit", "x")."""
    numbers = np.array([parts[term][kind] for kind in kinds for term in parts]).reshape(
        -1, len(index)
    )
    columns = pd.MultiIndex.from_product([kinds, list(parts)]) if kinds[1:] else labels(parts)
    frame = pd.DataFrame(numbers.T, own_copy(index), columns, copy=False)
    frame.attrs["constant"] = constant
    return frame

"""Design rows for model-adjusted means: some factors at set levels, all else averaged over."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Ints
from .coding import CodedTerm
from .design import Design
from .patsy_bridge import build_matrix
from .values import Factor


def averaged_rows(design: Design, chosen: Sequence[str]) -> tuple[list[str], Floats]:
    """A label and a design row for each combination of the chosen factors, the first fastest.

    The levels of any other factor count equally, and each numeric product is at its mean.
    """
    factors = [design.factors[label] for label in chosen]
    shape = [len(factor.levels) for factor in factors]
    levels = np.unravel_index(np.arange(np.prod(shape)), shape, order="F")
    count = len(levels[0])
    shares: dict[str, Floats] = {}
    for label, factor in design.factors.items():
        if label in chosen:
            shares[label] = np.eye(len(factor.levels))[levels[chosen.index(label)]]
        else:
            shares[label] = _shares(factor, factors, levels)
    # A column is a product over factors, so averaging each factor's coding averages the column.
    averaged = [
        CodedTerm(
            tuple(
                part
                if part.coding is None
                else part._replace(coding=shares[part.variable] @ part.coding)
                for part in term.parts
            )
        )
        for term in design.terms
    ]
    coding = build_matrix(averaged, dict.fromkeys(shares, np.arange(count)), {}, count)
    totals = sum(window.product_values().sum(axis=0) for window in design.windows())
    labels = [":".join(f.levels[at] for f, at in zip(factors, cell)) for cell in zip(*levels)]
    return labels, coding * (np.asarray(totals) / design.length)[design.product_of]


def _shares(other: Factor, chosen: Sequence[Factor], levels: Sequence[Ints]) -> Floats:
    """The weight of each level of `other` in each mean."""
    allowed = np.ones((len(levels[0]), len(other.levels)), bool)
    for factor, level in zip(chosen, levels):
        together = np.zeros((len(factor.levels), len(other.levels)), bool)
        together[factor.codes, other.codes] = True
        # Where one factor is nested in the other, only the pairs that exist have a meaning.
        if (together.sum(axis=0) == 1).all() or (together.sum(axis=1) == 1).all():
            allowed &= together[level]
    return np.asarray(allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1))

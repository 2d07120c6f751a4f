"""Whether two fits describe the same observations: the same rows, response and weights."""

from __future__ import annotations

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import ComparisonError, listing, plural
from ...formulae.frame import WEIGHTS, ModelFrame
from .capabilities import FittedModel


def match_observations(
    first: FittedModel,
    second: FittedModel,
    numbers: tuple[int, int] = (1, 2),
    same_weights: bool = True,
) -> Ints | None:
    """Where each row of `first` stands in `second`; None if they are in the same order.

    Rows are matched by label where labels are unique and the responses then agree, and otherwise
    by position. If neither works, the error says what differs.
    """
    a, b = first.frame, second.frame
    order = _order_by_label(a, b)
    if order is not None and not _agree(a.response, b.response[order]):
        order = None
    if order is None and not _agree(a.response, b.response):
        raise ComparisonError(_what_differs(a, b, numbers))
    if a.weights is not None or b.weights is not None:
        mine, theirs = (np.ones(len(f)) if f.weights is None else f.weights for f in (a, b))
        theirs = theirs if order is None else theirs[order]
        if not np.array_equal(mine > 0, theirs > 0) or (same_weights and not _agree(mine, theirs)):
            raise ComparisonError(
                f"Models {min(numbers)} and {max(numbers)} have different weights, so their sums "
                "of squares are on different scales. Refit both with the same weights=."
            )
    return order


def _agree(a: Floats, b: Floats) -> bool:
    """Equal, but for the rounding that sets y/10 apart from y*0.1."""
    if a.shape != b.shape:
        return False
    return np.array_equal(a, b) or bool(np.abs(a - b).max() <= 1e-15 * np.abs(a).max())


def _order_by_label(a: ModelFrame, b: ModelFrame) -> Ints | None:
    if len(a) != len(b) or a.index is b.index or a.index.equals(b.index):
        return None
    if not (a.index.is_unique and b.index.is_unique) or a.index.nlevels != b.index.nlevels:
        return None
    order = b.index.get_indexer(a.index)
    return order if (order >= 0).all() else None


def _what_differs(a: ModelFrame, b: ModelFrame, numbers: tuple[int, int]) -> str:
    if numbers[0] > numbers[1]:
        return _what_differs(b, a, numbers[::-1])
    pair = f"Models {numbers[0]} and {numbers[1]}"
    comparable = a.index.nlevels == b.index.nlevels
    if len(a) == len(b) and a.response_label != b.response_label:
        return (
            f"{pair} have different responses, {a.response_label} and {b.response_label}, so "
            "their sums of squares cannot be compared. Refit both with the same response."
        )
    if len(a) == len(b) and comparable and a.index.isin(b.index).all():
        return (
            f"{pair} have different values of the response, {a.response_label}. They come from "
            "different data, or the data was edited or reordered between the fits. Refit both "
            "on the same data frame."
        )
    reasons = []
    incomplete: dict[str, None] = {}
    for (user, other), (uses, lacks) in (((a, b), numbers), ((b, a), numbers[::-1])):
        extra = user.index[~user.index.isin(other.index)] if comparable else user.index[:0]
        if len(extra):
            causes = [label for label, rows in other.missing.items() if rows.isin(extra).any()]
            incomplete |= dict.fromkeys(label for label in causes if label != WEIGHTS)
            why = f", because {listing(causes, last='or')} is missing there" if causes else ""
            reasons.append(
                f"Model {uses} uses row{'s' * (len(extra) > 1)} {listing(extra, 5)}, "
                f"but model {lacks} does not{why}."
            )
    cure = "Refit both with the same data= and the same subset=."
    if incomplete:
        condition = " & ".join(f"!is.na({label})" for label in incomplete)
        cure = f"Refit both on the rows they share: add subset={condition!r}, or use data.dropna()."
    counts = f"{plural(len(a), 'row')} and {plural(len(b), 'row')}"
    return " ".join([f"{pair} were fitted to different rows ({counts}).", *reasons, cure])

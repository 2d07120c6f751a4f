"""Whether one linear model is a special case of another.

That is a fact about column spaces and offsets, not names: `y ~ dose` is nested in
`y ~ factor(dose)`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.design import Design
from ....formulae.errors import ComparisonError, listing
from ....formulae.model import Model
from ...numerics.solve import Solution
from ...numerics.triangle import triangle_of_matrix
from .factorise import triangle_of

_TOLERANCE = 1e-7


class Columns(NamedTuple):
    """A model's design, and its factorisation."""

    model: Model
    solution: Solution


def require_nested(
    reduced: Columns, full: Columns, order: Ints | None, numbers: tuple[int, int]
) -> None:
    if outside := terms_outside(reduced, full, order):
        formulas = [each.model.terms.formula.label for each in (reduced, full)]
        message = (
            f"Models {min(numbers)} and {max(numbers)} are not nested, so a test between them has "
            f"no meaning: model {numbers[0]} ({formulas[0]}) has {listing(outside)}, which model "
            f"{numbers[1]} ({formulas[1]}) cannot reproduce. Test each against a model that "
            "contains both, or compare them with AIC(m1, m2)."
        )
        if len(full.solution.nearly_aliased):
            message += (
                " The larger model lost nearly aliased columns, so a smaller tol= may help too."
            )
        raise ComparisonError(message)


def terms_outside(reduced: Columns, full: Columns, order: Ints | None) -> list[str]:
    """What `reduced` has that `full` cannot reproduce. `order` lines its rows up with full's."""
    design, offset = reduced.model.design, reduced.model.offset
    if order is not None:
        design, offset = design.reordered(order), None if offset is None else offset[order]
    shift = _difference(offset, full.model.offset)
    # A term that both models have needs no arithmetic, unless part of it was lost in the fit.
    shared = (
        design.terms_also_in(full.model.design) if not len(full.solution.nearly_aliased) else set()
    )
    doubtful = [at for at in range(len(design.terms)) if at not in shared]
    if not doubtful and shift is None:
        return []

    columns = [column for at in doubtful for column in design.term_columns[at]]
    extra = design.with_terms(design.terms[at] for at in doubtful)
    remainders, noise = _beyond(full, extra, np.zeros(design.length) if shift is None else shift)
    # Each column is judged by what it adds to its own model, so a large mean hides nothing.
    own = np.full(design.width, np.inf)
    own[reduced.solution.kept] = reduced.solution.remainders[reduced.solution.kept]
    outside = remainders[:-1] > np.maximum(_TOLERANCE * own[columns], noise[:-1])
    owners = [term.label for term in extra.terms for _ in range(term.width)]
    found = list(dict.fromkeys(label for label, is_out in zip(owners, outside) if is_out))
    if remainders[-1] > noise[-1]:
        ours, theirs = reduced.model.terms.offsets, full.model.terms.offsets
        found += [label for label in ours if label not in theirs] or [
            f"a fit without {' + '.join(theirs)}"
        ]
    return found


def _difference(first: Floats | None, second: Floats | None) -> Floats | None:
    if first is None or second is None:
        return second if first is None else first
    return None if np.allclose(first, second, rtol=1e-14, atol=0) else first - second


def _beyond(full: Columns, extra: Design, last: Floats) -> tuple[Floats, Floats]:
    """The length of each extra column beyond full's columns, and what rounding could leave."""
    joint = triangle_of(full.model.design.joined(extra), last, full.model.frame.weights)
    others = np.arange(full.model.design.width, len(joint))
    if (rank := full.solution.rank) < full.model.design.width:
        joint = triangle_of_matrix(joint[:, np.concatenate([full.solution.kept, others])])
    inside, outside = joint[:rank, rank:], joint[rank:, rank:]
    combinations = np.linalg.solve(joint[:rank, :rank], inside)
    return np.hypot.reduce(outside, axis=0), full.solution.rounding_error(combinations)

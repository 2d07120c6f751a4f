"""Whether one model is a special case of another."""

from __future__ import annotations

from collections.abc import Sequence

from ...formulae.syntax import deparse
from ..display.blocks import Code
from ..models.capabilities import Comparable
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..models.linear.nesting import terms_outside
from ..models.observations import match_observations


def is_nested(reduced: AnyFit, full: AnyFit) -> bool:
    """Whether one linear model can reproduce every fit of another.

    Parameters
    ----------
    reduced, full : Fit
        Fits to different rows, responses or weights raise ComparisonError.

    Returns
    -------
    bool
        Column spaces decide, not the names of terms.

    See Also
    --------
    anova, plot_nesting

    Examples
    --------
    >>> from rstyle.anova import is_nested, lm
    >>> from rstyle.datasets import load_samara
    >>> Samara = load_samara()
    >>> is_nested(lm("Velocity ~ Tree", Samara), lm("Velocity ~ TreeF", Samara))
    True
    """
    small, large = (require(fit, LinearModel, "is_nested") for fit in (reduced, full))
    return is_special_case(small, large)


def is_special_case(small: LinearModel, large: LinearModel) -> bool:
    order = match_observations(large, small, (2, 1))
    return small.rank <= large.rank and not terms_outside(small.columns, large.columns, order)


def require_nested_pair(fits: Sequence[Comparable], first: int, second: int) -> None:
    """Refuse two of a table's fits, unless they share their observations and one has the other."""
    small, large = sorted((first, second), key=lambda at: fits[at].size)
    order = match_observations(fits[large], fits[small], (large + 1, small + 1))
    fits[large].require_containing(fits[small], order, (small + 1, large + 1))


def model_lines(fits: Sequence[Comparable], wrap: bool) -> list[Code]:
    """The numbered formulas above a table of fits."""
    width = len(str(len(fits)))
    return [
        Code(deparse(fit.tree, wrap=wrap), lead=f"Model {number:{width}}: ")
        for number, fit in enumerate(fits, 1)
    ]

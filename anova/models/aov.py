"""`aov`: an analysis of variance, in one stratum or in several."""

from __future__ import annotations

from ...formulae.caller import Caller
from ...formulae.inputs import Contrasts, Data, Subset, Weights
from ..results.table import Table
from .fit import Fit
from .linear.fit import TOLERANCE
from .origin import Origin, Source
from .strata.fit import fitted_by_aov


def aov(
    formula: str,
    data: Data | None = None,
    *,
    subset: Subset | None = None,
    weights: Weights | None = None,
    contrasts: Contrasts | None = None,
    tol: float = TOLERANCE,
) -> Fit[Table]:
    """Fit a linear model as `lm` does, but with an analysis of variance as its `summary`.

    Parameters
    ----------
    formula : str
        It may have one `Error()` term, which names the groups that the rows come in:
        ``Error(block/plot)`` for a split plot, or ``Error(subject/time)`` for repeated measures.
        Each term is then tested against the variation at its own level.
    data, subset, weights, contrasts, tol
        As in `lm`. There can be no weights with `Error()`.

    Returns
    -------
    Fit

    See Also
    --------
    lm, TukeyHSD, Anova, emmeans, sphericity

    Examples
    --------
    >>> from rstyle.anova import aov, summary
    >>> from rstyle.datasets import load_dataset, load_samara
    >>> summary(aov("Velocity ~ TreeF", load_samara()))["Df"].to_dict()
    {'TreeF': 2.0, 'Residuals': 32.0}
    >>> round(summary(aov("Y ~ N * V + Error(B/V)", load_dataset("oats")))["V", "Pr(>F)"], 3)
    0.272
    """
    origin = Origin.of("aov", formula, Source(data, Caller.capture()), subset, weights, contrasts)
    return Fit(fitted_by_aov(origin, tol))

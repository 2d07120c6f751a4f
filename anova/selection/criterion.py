"""The score by which `drop1`, `add1` and `step` rank models."""

from __future__ import annotations

from typing import NamedTuple

from ...formulae.options import number
from ..models.fit import AnyFit, require
from ..models.least_squares import log_or_minus_inf
from ..models.linear.fit import LinearModel


class Criterion(NamedTuple):
    """AIC less its constant, or Mallows' Cp when the error variance `scale` is known."""

    scale: float
    k: float

    @classmethod
    def of(cls, scale: object, k: object) -> Criterion:
        return cls(number("scale", scale, least=0), number("k", k, least=0))

    @property
    def name(self) -> str:
        return "Cp" if self.scale else "AIC"

    def score(self, rss: float, rank: int, rows: int) -> float:
        misfit = rss / self.scale - rows if self.scale else rows * log_or_minus_inf(rss / rows)
        return misfit + self.k * rank


def extractAIC(model: AnyFit, scale: float = 0, k: float = 2) -> tuple[int, float]:
    """The AIC that `drop1`, `add1` and `step` show, which leaves out a constant.

    Parameters
    ----------
    model : Fit
    scale : float
        A known error variance, which gives Mallows' Cp in place of AIC.
    k : float
        The penalty for each coefficient. log(n) gives BIC.

    Returns
    -------
    int, float
        The number of coefficients, and the AIC.

    See Also
    --------
    AIC, step

    Examples
    --------
    >>> from rstyle.anova import extractAIC, lm
    >>> from rstyle.datasets import load_samara
    >>> extractAIC(lm("Velocity ~ Load", load_samara()))[0]
    2
    """
    fit = require(model, LinearModel, "extractAIC")
    return fit.rank, Criterion.of(scale, k).score(fit.rss, fit.rank, fit.frame.observations)

"""`emmeans`: a model's predictions, averaged over the other variables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from ....formulae.options import choose
from ...models.capabilities import HasDesign
from ...models.covariance import Covariance
from ...models.fit import AnyFit, require
from ..frequencies import Weighting
from .family import Adjust
from .question import Question
from .result import Means
from .scale import Scale
from .specs import Names


def emmeans(
    model: AnyFit,
    specs: Names,
    by: Names | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    weights: Weighting = "equal",
    type: Literal["link", "response"] = "link",
    level: float = 0.95,
    adjust: Adjust | None = None,
    infer: bool = False,
    vcov: Covariance | None = None,
) -> Means:
    """Estimated marginal means: the model's predictions, averaged over the other factors.

    A covariate is held at its mean, unless it has just two values, which are averaged over.

    Parameters
    ----------
    model : Fit
    specs : str or list of str
        Such as "~ a", "~ a * b" or "~ a | b". Comparisons are made within each level of b.
    by : str or list of str, optional
        The same as the names after "|".
    at : dict, optional
        Values for covariates, or the levels of a factor to keep.
    weights : {"equal", "proportional", "outer", "cells", "flat"}
        The weight of each combination of levels that is averaged over: the same; its frequency in
        the data; the product of each level's frequency; its frequency among the rows of that
        mean; or the same for all that have such rows.
    type : {"link", "response"}
        "response" undoes a transformed response, such as log(y), sqrt(y) or 1/y.
    level : float
        The confidence level.
    adjust : str, optional
        Makes the intervals simultaneous. See `contrast`.
    infer : bool
        Whether to add a test of each mean against 0.
    vcov : DataFrame or function, optional
        Another covariance of the coefficients, such as `vcovHC(m)`.

    Returns
    -------
    Means

    See Also
    --------
    pairs, contrast, cld, emtrends

    Examples
    --------
    >>> from rstyle.anova import emmeans, lm
    >>> from rstyle.datasets import load_samara
    >>> emmeans(lm("Velocity ~ Load + TreeF", load_samara()), "~ TreeF")
     TreeF emmean     SE df lower.CL upper.CL
     1       1.14 0.0268 31     1.09     1.20
     2       1.13 0.0253 31     1.08     1.18
     3       1.08 0.0303 31     1.02     1.15
    <BLANKLINE>
    Confidence level used: 0.95
    """
    fit = require(model, HasDesign, "emmeans")
    scale = Scale.of(fit, choose("type", type, ("link", "response")) == "response")
    question = Question.of(fit, specs, by, at, weights)
    means = question.answered(*question.rows(question.chosen), vcov, level, infer)
    question.warn_of_interactions()
    return Means(replace(means, scale=scale).adjusted_by(adjust))

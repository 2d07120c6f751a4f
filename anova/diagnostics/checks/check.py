"""`check_model`: every assumption of a linear model, in one table."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ....formulae.arrays import Floats, Ints
from ....formulae.caller import Caller
from ....formulae.errors import DataError, rows_named
from ....formulae.inputs import Vector
from ....formulae.options import probability
from ...display import checks as layout
from ...display.blocks import Block
from ...display.views import TableView
from ...inference.classical.samples import name_of
from ...models.fit import AnyFit, require
from ...models.linear.fit import LinearModel
from ...numerics.adjustment import adjusted
from ...results.frames import labels
from ..influence import Influence
from ..serial import in_time_order, times_of
from . import evidence
from .evidence import Evidence
from .meaning import Advice, Adviser
from .remarks import remarks


class Finding(NamedTuple):
    assumption: str
    evidence: Evidence
    p_adjusted: float
    flagged: bool
    advice: Advice


class ModelCheck(TableView):
    """What `check_model` returns. `plot` draws each check.

    Examples
    --------
    >>> from rstyle.anova import check_model, lm
    >>> from rstyle.datasets import load_dataset
    >>> check = check_model(lm("Volume ~ Girth", load_dataset("trees")))
    >>> check.to_frame().loc["linearity", "next"]
    'summary(update(m, ". ~ . + I(Girth^2)"))'
    """

    def __init__(
        self, fit: LinearModel, name: str, order: str | Vector | None, alpha: float
    ) -> None:
        fit.require_residuals()
        influence = Influence(fit)
        adviser, standardised = Adviser(fit, name, influence.leverage), influence.standardised()
        rows = in_time_order(fit, None)
        rows = rows[np.isfinite(standardised[rows])]
        checks: dict[str, tuple[Evidence, Callable[[Evidence, bool], Advice]]] = {
            "linearity": (evidence.linearity(fit), adviser.linearity),
            "equal spread": (evidence.equal_spread(fit, standardised, rows), adviser.equal_spread),
            "normality": (evidence.normality(fit, standardised[rows]), adviser.normality),
            "outliers": (evidence.outliers(influence), adviser.outliers),
        }
        times = None
        if order is not None:
            times, sequence = _one_series(fit, order)
            code = order.strip().removeprefix("~").strip() if isinstance(order, str) else None
            checks["independence"] = (
                evidence.independence(fit, sequence, code or name_of(order, "time")),
                partial(adviser.independence, times=times[sequence], code=code),
            )
        p = adjusted(np.array([found.p_value for found, _ in checks.values()]), "holm").tolist()
        self._findings = [
            Finding(assumption, found, q, q < alpha, _advice(advise, found, q < alpha))
            for (assumption, (found, advise)), q in zip(checks.items(), p)
        ]
        self._notes = tuple(remarks(fit, influence, name))
        self._subject = Checked(fit, times, alpha, tuple(self._findings), self._notes)

    @property
    def flagged(self) -> list[str]:
        """The assumptions whose adjusted p-value is below alpha."""
        return [finding.assumption for finding in self._findings if finding.flagged]

    @property
    def notes(self) -> list[str]:
        """Remarks on influential rows, collinearity and numbers that may be codes for groups."""
        return [text for text, _ in self._notes]

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (found.test, found.about, found.statistic, found.p_value, q, flagged, *advice)
            for _, found, q, flagged, advice in self._findings
        ]
        columns = (
            "test",
            "about",
            "statistic",
            "p_value",
            "p_adjusted",
            "flagged",
            "meaning",
            "next",
        )
        return pd.DataFrame(
            rows, labels(f.assumption for f in self._findings).rename("assumption"), labels(columns)
        )

    def _blocks(self) -> list[Block]:
        rows = [
            layout.Row(name, found.test, found.statistic, found.p_value, q, flagged, *advice)
            for name, found, q, flagged, advice in self._findings
        ]
        return layout.model_check(self._subject.fit.formula, rows, self._notes, self._subject.alpha)


class Checked(NamedTuple):
    """All that a check looked at and found, for its figure and for reports."""

    fit: LinearModel
    times: Floats | None
    alpha: float
    findings: tuple[Finding, ...]
    notes: tuple[tuple[str, str], ...]


def checked(check: ModelCheck) -> Checked:
    return check._subject


def _advice(advise: Callable[[Evidence, bool], Advice], found: Evidence, flagged: bool) -> Advice:
    if math.isnan(found.p_value):
        return Advice(f"Not tested: {found.test}.", "")
    return advise(found, flagged)


def _one_series(fit: LinearModel, order: str | Vector) -> tuple[Floats, Ints]:
    times = times_of(fit, order, "order")
    sequence = in_time_order(fit, times)
    if (tied := np.flatnonzero(np.diff(times[sequence]) == 0)).size:
        rows = fit.frame.index[sequence[tied[0] : tied[0] + 2]]
        raise DataError(
            f"order is the same in {rows_named(rows)}, so the rows do not make one series.",
            "For several series, compare gls() fits with and without "
            'correlation="corAR1(form = ~ time | series)".',
        )
    return times, sequence


def check_model(
    model: AnyFit, order: str | Vector | None = None, *, alpha: float = 0.05
) -> ModelCheck:
    """Check a linear model's assumptions, and say what each result means for its tests.

    Parameters
    ----------
    model : Fit
    order : str or vector, optional
        The time of each row, to check independence too.
    alpha : float
        The chance of flagging anything in a sound model. The checks are adjusted together.

    Returns
    -------
    ModelCheck
        A row for each of linearity, equal spread, normality, outliers and independence. `flagged`
        lists those that fail, and `plot` draws them.

    See Also
    --------
    plot, resettest, bptest, shapiro_test, outlierTest, dwtest

    Examples
    --------
    >>> from rstyle.anova import check_model, lm
    >>> from rstyle.datasets import load_dataset
    >>> check_model(lm("Volume ~ Girth", load_dataset("trees"))).flagged[0]
    'linearity'
    """
    fit, level = require(model, LinearModel, "check_model"), probability("alpha", alpha, 0.05)
    return ModelCheck(fit, Caller.capture().name_of(model, "m"), order, level)

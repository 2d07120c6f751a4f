"""`regression_table`: several fits' coefficients, in a column each."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...formulae.caller import Caller
from ...formulae.errors import ComparisonError, RStyleError, listing, plural
from ...formulae.options import flag, probability, whole_number
from ..display.blocks import Block
from ..display.side_by_side import Entry, side_by_side
from ..display.views import TableView
from ..inference.likelihood import AIC
from ..models.capabilities import HasLikelihood, Parametric
from ..models.covariance import Covariance, under_covariance
from ..models.fit import AnyFit, inside, require
from ..results.frames import labels

_FIGURES = {"r.squared": "R squared", "adj.r.squared": "Adj. R squared", "sigma": "Residual SE"}
_PARTS = ("estimate", "std.error", "conf.low", "conf.high", "p.value")


class RegressionTable(TableView):
    """What `regression_table` returns. `to_frame()` has a row for each term and each statistic.

    Examples
    --------
    >>> from rstyle.anova import lm, regression_table
    >>> from rstyle.datasets import load_fat
    >>> m = lm("Percent.Fat ~ Age", load_fat())
    >>> round(float(regression_table(m).to_frame().loc[("Age", "std.error"), "m"]), 4)
    0.1056
    """

    def __init__(
        self,
        formulas: dict[str, str],
        entries: dict[str, list[Entry | None]],
        figures: dict[str, list[float | None]],
        style: tuple[int, float | None],
        notes: list[str],
    ) -> None:
        self._formulas, self._entries, self._figures = formulas, entries, figures
        self._style, self._notes = style, notes

    def to_frame(self) -> pd.DataFrame:
        rows: dict[tuple[str, str], Sequence[float | None]] = {
            (term, part): [entry and entry[at] for entry in entries]
            for term, entries in self._entries.items()
            for at, part in enumerate(_PARTS)
        }
        rows |= {(name, "value"): values for name, values in self._figures.items()}
        index = pd.MultiIndex.from_tuples(list(rows), names=["term", "statistic"])
        return pd.DataFrame(np.array(list(rows.values()), float), index, labels(self._formulas))

    def _blocks(self) -> list[Block]:
        return side_by_side(self._formulas, self._entries, self._figures, *self._style, self._notes)


def regression_table(
    model: AnyFit,
    *others: AnyFit,
    vcov: Covariance | Sequence[Covariance | None] | None = None,
    conf_int: bool = False,
    conf_level: float = 0.95,
    names: Sequence[str] | None = None,
    digits: int = 3,
) -> RegressionTable:
    """The coefficients of several fits side by side, with the figures of each fit below.

    Parameters
    ----------
    model, *others : Fit
    vcov : function, matrix or list, optional
        A function such as `vcovHC`, which is applied to each fit; or a list with a function, a
        matrix or None for each.
    conf_int : bool
        Whether to show confidence intervals in place of standard errors.
    conf_level : float
        Their level.
    names : list of str, optional
        The headings. By default, the names of your variables.
    digits : int
        Decimals, or more where that would show fewer significant figures.

    Returns
    -------
    RegressionTable
        It has an AIC only if the fits' likelihoods can be compared.

    See Also
    --------
    summary, glance, anova, coeftest

    Examples
    --------
    >>> from rstyle.anova import lm, regression_table
    >>> from rstyle.datasets import load_fat
    >>> Fat = load_fat()
    >>> m1, m2 = lm("Percent.Fat ~ Age", Fat), lm("Percent.Fat ~ Gender + Age", Fat)
    >>> list(regression_table(m1, m2))
    ['m1', 'm2']
    """
    given = (model, *others)
    fits = [require(each, Parametric, "regression_table") for each in given]
    level, intervals = probability("conf_level", conf_level, 0.95), flag("conf_int", conf_int)
    if level != 0.95 and not intervals:
        raise RStyleError("conf_level is the level of the intervals, so add conf_int=True.")
    headings = _headings(given, names)
    covariances = list(vcov) if isinstance(vcov, list | tuple) else [vcov] * len(fits)
    if len(covariances) != len(fits):
        raise RStyleError(f"vcov needs one entry for each of the {plural(len(fits), 'fit')}.")
    columns = [
        _entries(fit, covariance, level, intervals) for fit, covariance in zip(fits, covariances)
    ]
    terms = dict.fromkeys(term for column in columns for term in column)
    own = [fit.figures() for fit in fits]
    figures: dict[str, list[float | None]] = {"Observations": [f.frame.observations for f in fits]}
    figures |= {
        label: [each.get(key) for each in own]
        for key, label in _FIGURES.items()
        if any(key in each for each in own)
    }
    notes = []
    if supplied := [name for name, each in zip(headings, covariances) if each is not None]:
        notes.append(f"The covariance matrix was supplied for {listing(supplied)}.")
    if all(isinstance(inside(each), HasLikelihood) for each in given):
        try:
            figures["AIC"] = np.ravel(AIC(model, *others)["AIC"] if others else AIC(model)).tolist()
        except ComparisonError:
            notes.append("There is no AIC, because these fits' likelihoods cannot be compared.")
    return RegressionTable(
        {name: fit.formula for name, fit in zip(headings, fits)},
        {term: [column.get(term) for column in columns] for term in terms},
        figures,
        (whole_number("digits", digits, 1, 15), level if intervals else None),
        notes,
    )


def _entries(fit: Parametric, vcov: object, level: float, exact: bool) -> dict[str, Entry]:
    """With `exact`, the limits are those of `confint`, which for a curve take a search."""
    estimates = under_covariance(fit, vcov)
    each = estimates.coefficients
    lower, upper = each.limits(level)
    if exact and vcov is None:
        lower, upper = fit.confidence_limits(list(range(len(lower))), level).values()
    table = np.column_stack([each.values, each.std_errors, lower, upper, each.p_values()])
    return {name: Entry(*row) for name, row in zip(estimates.names, table.tolist())}


def _headings(fits: Sequence[AnyFit], names: Sequence[str] | None) -> list[str]:
    numbered = [f"({number})" for number in range(1, len(fits) + 1)]
    if names is None:
        caller = Caller.capture()
        found = [caller.name_of(fit, default) for fit, default in zip(fits, numbered)]
        return found if len(set(found)) == len(found) else numbered
    if (
        not isinstance(names, list | tuple)
        or len(set(map(str, names))) != len(fits)
        or len(names) != len(fits)
    ):
        raise RStyleError(f"names must be a list of {plural(len(fits), 'different name')}.")
    return list(map(str, names))

"""The matrices behind a linear model: its design, and the codings of its factors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ...formulae import limits
from ...formulae.caller import Caller
from ...formulae.columns import to_value
from ...formulae.contrasts import ContrastRule, indicators
from ...formulae.errors import RStyleError
from ...formulae.frame import ModelFrame, training_evaluator
from ...formulae.inputs import Contrasts, Data
from ...formulae.model import Model, read_frame
from ...formulae.options import flag, number, whole_number
from ...formulae.syntax import backticked
from ...formulae.terms import Terms, model_terms
from ...formulae.values import as_labelled
from ..results.frames import labels, own_copy
from .capabilities import HasDesign
from .fit import AnyFit, require

Levels: TypeAlias = int | Sequence[object]
_NO_RESPONSE = "(no response)"


def model_matrix(
    model: AnyFit | str, data: Data | None = None, *, contrasts: Contrasts | None = None
) -> pd.DataFrame:
    """The design matrix of a fit, or of a formula.

    Parameters
    ----------
    model : Fit or str
        A formula needs no response: "~ a + x" will do.
    data : data frame or dict, optional
        For a formula.
    contrasts : dict, optional
        For a formula, the coding of its factors, as in `lm`.

    Returns
    -------
    DataFrame
        A row for each complete row, and a column for each coefficient, under R's names.

    See Also
    --------
    lm, coef, contr_treatment

    Examples
    --------
    >>> from rstyle.anova import model_matrix
    >>> from rstyle.datasets import load_samara
    >>> list(model_matrix("~ Load + TreeF", load_samara()))
    ['(Intercept)', 'Load', 'TreeF2', 'TreeF3']
    """
    if isinstance(model, str):
        built = Model.of(*read_predictors(model, data, Caller.capture()), contrasts)
    else:
        built = require(model, HasDesign, "model_matrix").model
        if data is not None or contrasts is not None:
            raise RStyleError("data= and contrasts= go with a formula. A fit has its own.")
    design, rows = built.design, own_copy(built.frame.index)
    return pd.DataFrame(design.matrix(), rows, labels(design.column_names), copy=False)


def read_predictors(formula: str, data: Data | None, caller: Caller) -> tuple[Terms, ModelFrame]:
    """A frame needs a response, so a formula without one is lent a column of zeros."""
    left, tilde, right = formula.partition("~")
    if left.strip() or not tilde:
        return read_frame(formula, data, caller)
    evaluator = training_evaluator(data, caller)
    lent = f"{backticked(_NO_RESPONSE)} ~{right}"
    terms = model_terms(lent, evaluator.table)
    predictors = [node for node in terms.variables.values() if node is not terms.response]
    if evaluator.rows is None and not predictors:
        raise RStyleError(f'"{formula}" does not say how many rows there are.', "Pass data=.")
    rows = len(evaluator.evaluate(predictors[0])) if evaluator.rows is None else evaluator.rows
    return read_frame(lent, data, Caller({_NO_RESPONSE: np.zeros(rows)}, *caller.namespaces))


def contr_treatment(n: Levels, base: int = 1, contrasts: bool = True) -> pd.DataFrame:
    """The coding that compares each level with a baseline. It is the default.

    Parameters
    ----------
    n : int or list
        The number of levels, or the levels.
    base : int
        The baseline's position, from 1.
    contrasts : bool
        With False, there is a column for every level.

    Returns
    -------
    DataFrame
        A row for each level. `lm` takes it in `contrasts=`.

    See Also
    --------
    contr_sum, contr_helmert, contr_poly, contr_SAS, model_matrix

    Examples
    --------
    >>> from rstyle.anova import contr_treatment
    >>> contr_treatment(["a", "b", "c"], base=2)
         a    c
    a  1.0  0.0
    b  0.0  0.0
    c  0.0  1.0
    """
    baseline = whole_number("base", base, 1, len(_level_names(n))) - 1
    return _coding(n, ContrastRule("treatment", baseline), contrasts)


def contr_SAS(n: Levels, contrasts: bool = True) -> pd.DataFrame:
    """The coding that compares each level with the last.

    Parameters
    ----------
    n, contrasts
        As in `contr_treatment`.

    Returns
    -------
    DataFrame

    See Also
    --------
    contr_treatment

    Examples
    --------
    >>> from rstyle.anova import contr_SAS
    >>> list(contr_SAS(["a", "b", "c"]))
    ['a', 'b']
    """
    return _coding(n, ContrastRule("sas"), contrasts)


def contr_sum(n: Levels, contrasts: bool = True) -> pd.DataFrame:
    """The coding that compares each level but the last with the mean of all.

    Parameters
    ----------
    n, contrasts
        As in `contr_treatment`.

    Returns
    -------
    DataFrame

    See Also
    --------
    contr_treatment

    Examples
    --------
    >>> from rstyle.anova import contr_sum
    >>> contr_sum(3).to_numpy().tolist()
    [[1.0, 0.0], [0.0, 1.0], [-1.0, -1.0]]
    """
    return _coding(n, ContrastRule("sum"), contrasts)


def contr_helmert(n: Levels, contrasts: bool = True) -> pd.DataFrame:
    """The coding that compares each level with the mean of those before it.

    Parameters
    ----------
    n, contrasts
        As in `contr_treatment`.

    Returns
    -------
    DataFrame

    See Also
    --------
    contr_treatment

    Examples
    --------
    >>> from rstyle.anova import contr_helmert
    >>> contr_helmert(3).to_numpy().tolist()
    [[-1.0, -1.0], [1.0, -1.0], [0.0, 2.0]]
    """
    return _coding(n, ContrastRule("helmert"), contrasts)


def contr_poly(n: Levels, scores: Sequence[float] | None = None) -> pd.DataFrame:
    """The coding by orthogonal polynomials, which ordered factors have by default.

    Parameters
    ----------
    n : int or list
        The number of levels, or the levels.
    scores : list of float, optional
        Where each level stands. By default, they are equally spaced.

    Returns
    -------
    DataFrame

    See Also
    --------
    contr_treatment, contrast

    Examples
    --------
    >>> from rstyle.anova import contr_poly
    >>> contr_poly(3)[".L"].round(4).tolist()
    [-0.7071, 0.0, 0.7071]
    """
    places = None
    if scores is not None:
        places = tuple(number("A score", s) for s in (scores if is_list_like(scores) else ()))
        if not len(set(places)) == len(places) == len(_level_names(n)):
            raise RStyleError(f"scores must be a different number for each level: got {scores!r}.")
    return _coding(n, ContrastRule("poly", scores=places), True)


def _level_names(n: Levels) -> list[str]:
    if not is_list_like(n):
        return [str(at + 1) for at in range(whole_number("n", n, 2, limits.FACTOR_LEVELS))]
    names = as_labelled(to_value(n, "n")).labels()
    if None in names or not 2 <= len(set(names)) == len(names) <= limits.FACTOR_LEVELS:
        raise RStyleError("n must be a number of levels, or two or more levels, each given once.")
    return list(map(str, names))


def _coding(n: Levels, rule: ContrastRule, contrasts: bool) -> pd.DataFrame:
    """Rows are labelled only if the levels were given, so that otherwise they go by position."""
    names = _level_names(n)
    matrix, suffixes = (
        rule.apply(len(names), "n") if flag("contrasts", contrasts) else indicators(len(names))
    )
    columns = labels(names[each] if isinstance(each, int) else each for each in suffixes)
    return pd.DataFrame(matrix, labels(names) if is_list_like(n) else None, columns)

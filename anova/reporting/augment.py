"""`augment`: each observation, with what a fit says about it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ...formulae.columns import to_series
from ...formulae.errors import DataError, RStyleError
from ...formulae.evaluate import Memory
from ...formulae.frame import ModelFrame, NewData
from ...formulae.inputs import NewRows
from ...formulae.options import probability
from ...formulae.parser import parse
from ...formulae.syntax import Name
from ...formulae.values import Matrix
from ..diagnostics.influence import Influence
from ..models.capabilities import HasFittedValues
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..models.prediction import Interval, prediction
from ..results.frames import own_copy


def augment(
    model: AnyFit,
    data: pd.DataFrame | None = None,
    *,
    newdata: NewRows | None = None,
    se_fit: bool = False,
    interval: Interval | None = None,
    conf_level: float = 0.95,
) -> pd.DataFrame:
    """Each observation's variables, then its fitted value, residual and influence.

    Parameters
    ----------
    model : Fit
    data : DataFrame, optional
        The data that was fitted, to keep all of its columns.
    newdata : data frame or dict, optional
        Other rows, to get their predictions.
    se_fit, interval, conf_level : optional
        As `se_fit`, `interval` and `level` in `predict`.

    Returns
    -------
    DataFrame

    See Also
    --------
    tidy, glance, predict

    Examples
    --------
    >>> from rstyle.anova import augment, lm
    >>> from rstyle.datasets import load_samara
    >>> list(augment(lm("Velocity ~ Load", load_samara())))
    ['Velocity', 'Load', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    fit = require(model, HasFittedValues, "augment")
    level = probability("conf_level", conf_level, 0.95)
    if data is not None and newdata is not None:
        raise RStyleError("Give data, the rows that were fitted, or newdata, but not both.")
    predicted = pd.DataFrame(prediction(fit, newdata, interval, level, se_fit, None))
    names = {0: ".fitted", "fit": ".fitted", "lwr": ".lower", "upr": ".upper", "se_fit": ".se.fit"}
    added = {names[column]: predicted[column].to_numpy() for column in predicted}
    if newdata is not None:
        given = (
            newdata if isinstance(newdata, pd.DataFrame) else _plain_frame(newdata, predicted.index)
        )
        return given.assign(**added)
    added[".resid"] = fit.residuals.copy()
    if isinstance(fit, LinearModel):
        influence = Influence(fit)
        added[".hat"], added[".sigma"] = influence.leverage, influence.sigma_without()
        added[".cooksd"], added[".std.resid"] = influence.cooks_distance(), influence.standardised()
    if data is None:
        return _variables(fit.frame).assign(**added)
    if not isinstance(data, pd.DataFrame) or len(data) != fit.frame.data_length:
        raise DataError(
            "data must be the pandas data frame that was fitted. For others, use newdata=."
        )
    return (data if fit.frame.rows is None else data.iloc[fit.frame.rows]).assign(**added)


def _plain_frame(data: Any, index: pd.Index[Any]) -> pd.DataFrame:
    table = NewData(data, Memory()).table
    return pd.DataFrame(
        {name: np.broadcast_to(table.raw(name), len(index)) for name in table.names}, index
    )


def _variables(frame: ModelFrame) -> pd.DataFrame:
    columns: dict[str, pd.Series[Any]] = {}
    for label, value in frame.variables.items():
        if isinstance(value, Matrix):
            columns |= {
                label + name: pd.Series(values) for name, values in zip(value.names, value.values.T)
            }
        else:
            node = parse(label)
            columns[node.name if isinstance(node, Name) else label] = to_series(value)
    return pd.DataFrame(columns, copy=True).set_axis(own_copy(frame.index))

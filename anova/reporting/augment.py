"""`augment`: each observation, with what a fit says about it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.columns import Table, to_series, to_value
from ...formulae.errors import DataError, RStyleError
from ...formulae.evaluate import Memory, column_name
from ...formulae.foreign import foreign_series, is_foreign
from ...formulae.frame import ModelFrame, NewData
from ...formulae.inputs import NewRows
from ...formulae.labels import match_labels
from ...formulae.options import probability
from ...formulae.parser import parse
from ...formulae.syntax import Name
from ...formulae.values import Matrix, same_cells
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
        The data that was fitted, to keep all of its columns. Its rows are matched by label.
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
        return _after_variables(fit.frame, added)
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            "data must be the pandas data frame that was fitted.", "For other rows, use newdata=."
        )
    rows = _fitted_rows(data, fit.frame)
    return data.iloc[rows].assign(**added).iloc[np.argsort(rows, kind="stable")]


def _fitted_rows(data: pd.DataFrame, frame: ModelFrame) -> Ints:
    """Where the fit's rows stand in `data`. Their values must bear the labels out."""
    is_whole = len(data) == frame.data_length
    in_order = frame.positions if is_whole else np.arange(len(frame))
    new_labels = data.index.to_flat_index().difference(frame.data_index.to_flat_index(), sort=False)
    if is_whole and len(new_labels) and _holds_fit(data, in_order, frame, every_column=True):
        return in_order
    cure = "Pass the table that was fitted, in any order. For other rows, use newdata=."
    labels = frame.data_index if is_whole else frame.index
    places = match_labels(data.index, labels, "data", "the fit", cure)
    rows = in_order if places is None else places[in_order]
    if not _holds_fit(data, rows, frame, every_column=False):
        raise DataError("data has other values than the fit under the same row labels.", cure)
    return rows


def _holds_fit(data: pd.DataFrame, rows: Ints, frame: ModelFrame, every_column: bool) -> bool:
    table = Table(data)
    for label, fitted in frame.columns.items():
        name = column_name(parse(label))
        if (column := name and table.find(name)) is None:
            if every_column:
                return False
        elif not same_cells(to_value(table.raw(column), column).take(rows), fitted):
            return False
    return True


def _plain_frame(data: Any, index: pd.Index[Any]) -> pd.DataFrame:
    table = NewData(data, Memory()).table
    columns = {name: table.raw(name) for name in table.names}
    columns |= {name: foreign_series(c) for name, c in columns.items() if is_foreign(c)}
    return pd.DataFrame(
        {name: np.broadcast_to(c, len(index)) for name, c in columns.items()}, index
    )


def _after_variables(frame: ModelFrame, added: dict[str, Floats]) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    index = own_copy(frame.index)
    for label, value in frame.variables.items():
        if isinstance(value, Matrix):
            columns |= {label + name: column for name, column in zip(value.names, value.values.T)}
        else:
            node = parse(label)
            columns[node.name if isinstance(node, Name) else label] = to_series(value, index)
    return pd.DataFrame(columns | added, index, copy=True)

"""Results as plain data frames, with the column names of R's broom package."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ...formulae.columns import to_series
from ...formulae.errors import DataError
from ...formulae.evaluate import Memory
from ...formulae.frame import ModelFrame, NewData
from ...formulae.parser import parse
from ...formulae.syntax import Name
from ...formulae.values import Matrix
from ..diagnostics.influence import Influence
from ..display.tables import AnovaTable, data_frame
from ..inference.likelihood import AIC, BIC, logLik
from ..inference.tukey import TukeyTable
from ..models.accessors import confint
from ..models.fit import Fit, require_fit
from ..models.linear.aov import AovFit
from ..models.linear.fit import LinearFit
from ..models.linear.summary import LinearSummary

_BROOM_NAMES = {
    "Estimate": "estimate",
    "Std. Error": "std.error",
    "Df": "df",
    "Res.Df": "df.residual",
    "Mean Sq": "meansq",
    "diff": "estimate",
    "lwr": "conf.low",
    "upr": "conf.high",
    "p adj": "adj.p.value",
    **dict.fromkeys(("Sum Sq", "Sum of Sq"), "sumsq"),
    **dict.fromkeys(("RSS", "Res.Sum Sq"), "rss"),
    **dict.fromkeys(("t value", "F value", "F"), "statistic"),
    **dict.fromkeys(("Pr(>|t|)", "Pr(>F)", "Pr(>Chi)"), "p.value"),
}


def tidy(
    result: Fit | AnovaTable | TukeyTable, *, conf_int: bool = False, conf_level: float = 0.95
) -> pd.DataFrame:
    """A row for each coefficient of a fit, or for each row of a table.

    >>> list(tidy(lm("Velocity ~ Load", Samara)))
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """
    if isinstance(result, AovFit):
        result = result.summary()
    if isinstance(result, TukeyTable):
        table = pd.concat(result.tables, names=["term", "contrast"]).reset_index()
        table.insert(2, "null.value", 0.0)
    elif isinstance(result, AnovaTable):
        table = data_frame(result.models or result.rows, result.columns).reset_index(names="term")
    else:
        fit = require_fit(result, "tidy")
        table = data_frame(fit.names, fit.coefficient_tests()).reset_index(names="term")
        if conf_int:
            table[["lwr", "upr"]] = confint(fit, level=conf_level).to_numpy()
    return table.rename(columns=_BROOM_NAMES).set_axis(range(1, len(table) + 1))


def glance(model: Fit, *others: Fit) -> pd.DataFrame:
    """A row of summary figures for each fit. With several fits, the first column is the formula.

    >>> fits = [lm(f, Samara) for f in ("Velocity ~ Load", "Velocity ~ Load + TreeF")]
    >>> glance(*fits)[["formula", "df.residual", "deviance"]].round(5)
                       formula  df.residual  deviance
    1          Velocity ~ Load           33   0.21476
    2  Velocity ~ Load + TreeF           31   0.20344
    """
    fits = [require_fit(fit, "glance") for fit in (model, *others)]
    rows = [({"formula": fit.formula} if others else {}) | _figures(fit) for fit in fits]
    return pd.DataFrame(rows, range(1, len(rows) + 1))


def _figures(fit: Fit) -> dict[str, Any]:
    if isinstance(fit, LinearFit):
        s = LinearSummary(fit)
        own = {"r.squared": s.r_squared, "adj.r.squared": s.adj_r_squared, "sigma": s.sigma}
        own |= {"statistic": s.f, "p.value": s.p_value, "df": s.model_df or np.nan}
    else:
        own = {"sigma": fit.sigma, "isConv": True, "finTol": getattr(fit, "tolerance", np.nan)}
    return own | {
        "logLik": float(logLik(fit)),
        "AIC": AIC(fit),
        "BIC": BIC(fit),
        "deviance": fit.rss,
        "df.residual": fit.df_residual,
        "nobs": fit.frame.observations,
    }


def augment(
    model: Fit,
    data: pd.DataFrame | None = None,
    *,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str | None = None,
    conf_level: float = 0.95,
) -> pd.DataFrame:
    """A row for each observation: its variables, then its fitted value, residual and influence.

    With `data`, every column of the data that was fitted is kept. With `newdata`, the rows are
    those, with their predictions.

    >>> list(augment(lm("Velocity ~ Load", Samara)))
    ['Velocity', 'Load', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    fit = require_fit(model, "augment")
    predicted = pd.DataFrame(
        fit.predict(newdata, interval=interval, level=conf_level, se_fit=se_fit)
    )
    names = {0: ".fitted", "fit": ".fitted", "lwr": ".lower", "upr": ".upper", "se_fit": ".se.fit"}
    added = {names[column]: predicted[column].to_numpy() for column in predicted}
    if newdata is not None:
        given = (
            newdata if isinstance(newdata, pd.DataFrame) else _plain_frame(newdata, predicted.index)
        )
        return given.assign(**added)
    added[".resid"] = fit.residual_values.copy()
    if isinstance(fit, LinearFit):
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
    return pd.DataFrame(columns, copy=True).set_axis(frame.index)

"""Results as plain data frames, with the column names of R's broom package."""

from __future__ import annotations

from dataclasses import replace
from functools import singledispatch

import numpy as np
import pandas as pd

from ...formulae.errors import RStyleError
from ...formulae.options import flag, probability
from ..diagnostics.autocorrelation import Autocorrelations
from ..diagnostics.checks.check import ModelCheck
from ..diagnostics.deletion import InfluenceMeasures
from ..display.views import TableView
from ..inference.alias import Aliases
from ..inference.classical.pairwise import PairwiseTable
from ..inference.likelihood import AIC, BIC
from ..inference.means.result import Means, quantities_of
from ..inference.tukey import TukeyTable
from ..models.capabilities import FittedModel, HasFittedValues, HasLikelihood, Parametric
from ..models.fit import AnyFit, inside, require
from ..models.least_squares import LeastSquares
from ..models.linear.aov import AovModel
from ..models.strata.fit import StrataModel
from ..models.strata.summary import StrataTable
from ..models.summary import coefficient_table
from ..results.columns import Column, Role
from ..results.effect_table import EffectSizes
from ..results.single_test import TestResult
from ..results.table import Table
from ..results.term_tables import ModelTables
from .side_by_side import RegressionTable

_BROOM_NAMES = {
    Role.ESTIMATE: "estimate",
    Role.STD_ERROR: "std.error",
    Role.LOWER: "conf.low",
    Role.UPPER: "conf.high",
    Role.DF: "df",
    Role.RESIDUAL_DF: "df.residual",
    Role.SQUARES: "sumsq",
    Role.RSS: "rss",
    Role.MEAN_SQUARE: "meansq",
    Role.F: "statistic",
    Role.STATISTIC: "statistic",
    Role.P_VALUE: "p.value",
    Role.ADJUSTED_P: "adj.p.value",
}


def tidy(
    result: AnyFit | TableView, *, conf_int: bool = False, conf_level: float = 0.95
) -> pd.DataFrame:
    """A result as a plain data frame, with the column names of R's broom package.

    Parameters
    ----------
    result : Fit, or any table or test
    conf_int : bool
        Whether to add confidence intervals to a fit's coefficients, or to contrasts.
    conf_level : float
        Their level.

    Returns
    -------
    DataFrame
        A row for each coefficient of a fit, or for each row of a table.

    See Also
    --------
    glance, augment

    Examples
    --------
    >>> from rstyle.anova import lm, tidy
    >>> from rstyle.datasets import load_samara
    >>> list(tidy(lm("Velocity ~ Load", load_samara())))
    ['term', 'estimate', 'std.error', 'statistic', 'p.value']
    """
    level = probability("conf_level", conf_level, 0.95)
    if not flag("conf_int", conf_int) and level != 0.95:
        raise RStyleError("conf_level is the level of the intervals, so add conf_int=True.")
    table = tidy_rows(inside(result), level if conf_int else None)
    return table.set_axis(range(1, len(table) + 1))


@singledispatch
def tidy_rows(result: object, level: float | None) -> pd.DataFrame:
    """`tidy` for one kind of result. `level` is that of the intervals, if they were asked for."""
    if isinstance(result, TableView):
        raise RStyleError("tidy() takes the fit itself, not its summary. Or use to_frame().")
    fit = require(result, Parametric, "tidy")
    table = coefficient_table(fit.estimates)
    if level is not None:
        limits = fit.confidence_limits(list(range(len(table.rows))), level)
        ends = map(Column, limits, (Role.LOWER, Role.UPPER), (v.tolist() for v in limits.values()))
        table = replace(table, columns=(*table.columns, *ends))
    return _table_rows(table, None)


@tidy_rows.register
def _table_rows(table: Table, level: float | None) -> pd.DataFrame:
    _refuse_intervals(level)
    numbers = {_BROOM_NAMES.get(c.role, c.label): np.array(c.values, float) for c in table.columns}
    return pd.DataFrame({"term": list(table.models or table.rows), **numbers})


@tidy_rows.register
def _aov_rows(fit: AovModel | StrataModel, level: float | None) -> pd.DataFrame:
    return tidy_rows(fit.summary(), level)


@tidy_rows.register
def _strata_rows(table: StrataTable, level: float | None) -> pd.DataFrame:
    rows = _table_rows(table, level)
    rows.insert(0, "stratum", [name for name, part in table.strata.items() for _ in part.rows])
    return rows


@tidy_rows.register
def _tukey_rows(result: TukeyTable, level: float | None) -> pd.DataFrame:
    _refuse_intervals(None if level == result.conf_level else level)
    parts = []
    for term, table in result.tables.items():
        parts.append(_table_rows(table, None).rename(columns={"term": "contrast"}))
        parts[-1].insert(0, "term", term)
        parts[-1].insert(2, "null.value", 0.0)
    return pd.concat(parts)


@tidy_rows.register
def _test_row(test: TestResult, level: float | None) -> pd.DataFrame:
    _refuse_intervals(None if test.conf_int and level == test.conf_level else level)
    return test.to_frame().assign(method=test.method)


@tidy_rows.register
def _pairwise_rows(result: PairwiseTable, level: float | None) -> pd.DataFrame:
    _refuse_intervals(level)
    rows = (
        result.to_frame()
        .reset_index(names="group1")
        .melt("group1", var_name="group2", value_name="p.value")
    )
    return rows.dropna()


@tidy_rows.register(Autocorrelations)
@tidy_rows.register(InfluenceMeasures)
@tidy_rows.register(ModelCheck)
@tidy_rows.register(RegressionTable)
def _own_rows(result: TableView, level: float | None) -> pd.DataFrame:
    _refuse_intervals(level)
    return result.to_frame().reset_index()


@tidy_rows.register
def _means_rows(means: Means, level: float | None) -> pd.DataFrame:
    shown = quantities_of(means, "tidy")
    if level is not None:
        shown = replace(shown, level=level, shows_intervals=True)
    names = {column.label: _BROOM_NAMES.get(column.role, "null.value") for column in shown.columns}
    frame = Means(shown).to_frame()
    count = len(shown.labels)
    frame.columns = pd.Index([*shown.labels, *(names.get(k, k) for k in frame.columns[count:])])
    if shown.compared is not None:
        frame.insert(0, "term", shown.compared, allow_duplicates=True)
        if "null.value" not in frame:
            frame.insert(count + 1, "null.value", shown.null)
    return frame


@tidy_rows.register
def _effect_rows(sizes: EffectSizes, level: float | None) -> pd.DataFrame:
    _refuse_intervals(level)
    frame = sizes.to_frame().drop(columns="CI", errors="ignore")
    names = {"Group": "stratum", "Parameter": "term", "CI_low": "conf.low", "CI_high": "conf.high"}
    return frame.rename(columns=lambda label: names.get(label, "estimate"))


@tidy_rows.register
def _cell_rows(tables: ModelTables, level: float | None) -> pd.DataFrame:
    _refuse_intervals(level)
    names = {"effect": "estimate", "mean": "estimate", "rep": "n"}
    # That of a table of means is of a difference, not of the estimate beside it.
    names["se"] = "std.error" if tables.grand_mean is None else "std.error.difference"
    return tables.to_frame().rename(columns=names)


@tidy_rows.register
def _alias_rows(aliases: Aliases, level: float | None) -> pd.DataFrame:
    _refuse_intervals(level)
    frame = aliases.to_frame()
    rows, columns = np.nonzero(weights := frame.to_numpy())
    return pd.DataFrame(
        {
            "term": frame.index[rows],
            "of": frame.columns[columns],
            "multiple": weights[rows, columns],
        }
    )


def _refuse_intervals(level: float | None) -> None:
    if level is not None:
        raise RStyleError(
            "tidy() adds intervals only to the coefficients of a fit. Leave out conf_int and "
            "conf_level: a table keeps whatever intervals it was made with."
        )


def glance(model: AnyFit, *others: AnyFit) -> pd.DataFrame:
    """A row of summary figures for each fit.

    Parameters
    ----------
    model, *others : Fit

    Returns
    -------
    DataFrame
        With several fits, the first column is the formula.

    See Also
    --------
    tidy, augment, AIC

    Examples
    --------
    >>> from rstyle.anova import glance, lm
    >>> from rstyle.datasets import load_samara
    >>> Samara = load_samara()
    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load + TreeF", Samara)
    >>> glance(m1, m2)[["formula", "df.residual", "deviance"]].round(5)
                       formula  df.residual  deviance
    1          Velocity ~ Load           33   0.21476
    2  Velocity ~ Load + TreeF           31   0.20344
    """
    rows = [_figures(fit, named=bool(others)) for fit in (model, *others)]
    return pd.DataFrame(rows, range(1, len(rows) + 1))


def _figures(model: AnyFit, named: bool) -> dict[str, object]:
    fit = require(model, FittedModel, "glance")
    figures: dict[str, object] = {**({"formula": fit.formula} if named else {}), **fit.figures()}
    if isinstance(fit, HasLikelihood):
        figures |= {"logLik": fit.log_likelihood(None).value, "AIC": AIC(model), "BIC": BIC(model)}
    if isinstance(fit, LeastSquares):
        figures["deviance"] = fit.rss
    if isinstance(fit, HasFittedValues):
        figures["df.residual"] = fit.df_residual
    return figures | {"nobs": fit.frame.observations}

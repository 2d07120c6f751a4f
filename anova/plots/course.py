"""The other figures of a regression course. Like `plot`, they import matplotlib when called."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ...formulae.caller import Caller
from ...formulae.errors import DataError, FormulaError, RStyleError
from ...formulae.inputs import Data, Subset, Vector
from ...formulae.model import read_frame
from ...formulae.options import choose, whole_number
from ...formulae.values import Value, as_factor
from ..inference.classical.samples import Sample, column_of, data_for, matched, name_of, numbers_in
from ..models.capabilities import HasFittedValues
from ..models.fit import AnyFit, Fit, require
from ..models.linear.fit import LinearModel
from ..selection.scope import Scope
from .coordinates import Residuals

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .plot import Panels
    from .predictors import PredictorFigure


def _count(id_n: int | None) -> int:
    return whole_number("id_n", 0 if id_n is None else id_n)


def _figure(model: AnyFit, terms: Scope | None, id_n: int | None, name: str) -> PredictorFigure:
    from .predictors import PredictorFigure

    return PredictorFigure(require(model, LinearModel, name), terms, _count(id_n))


def avPlots(
    model: AnyFit, terms: Scope | None = None, *, id_n: int | None = 2, ax: Panels | None = None
) -> Figure:
    """Added-variable plots: what each column explains, after all the others.

    Both the response and the column are shown less what the other columns explain of them, so the
    slope of each panel is the coefficient.

    Parameters
    ----------
    model : Fit
    terms : str or list of str, optional
        The terms to show, such as ``"~ x + z"``. By default, all.
    id_n : int or None
        How many extreme points to name in each panel.
    ax : Axes or list of Axes, optional
        Where to draw, with one for each panel.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    crPlots, residualPlots, dfbetas

    Examples
    --------
    >>> from rstyle.anova import avPlots, lm
    >>> from rstyle.datasets import load_dataset
    >>> len(avPlots(lm("mpg ~ wt + hp", load_dataset("mtcars"))).axes)
    2
    """
    return _figure(model, terms, id_n, "avPlots").added_variables(ax)


def crPlots(
    model: AnyFit, terms: Scope | None = None, *, id_n: int | None = 0, ax: Panels | None = None
) -> Figure:
    """Component-plus-residual plots: whether each term has the right shape.

    Each panel adds the residuals to one term's share of the fit. Where the smooth line leaves the
    model's, the term needs another shape.

    Parameters
    ----------
    model : Fit
    terms : str or list of str, optional
        The terms to show, such as ``"~ x + z"``. By default, all that are in no interaction.
    id_n : int or None
        How many extreme points to name in each panel.
    ax : Axes or list of Axes, optional
        Where to draw, with one for each panel.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    avPlots, residualPlots, check_model

    Examples
    --------
    >>> from rstyle.anova import crPlots, lm
    >>> from rstyle.datasets import load_dataset
    >>> len(crPlots(lm("mpg ~ wt + hp", load_dataset("mtcars"))).axes)
    2
    """
    return _figure(model, terms, id_n, "crPlots").components(ax)


def residualPlots(
    model: AnyFit, terms: Scope | None = None, *, id_n: int | None = 0, ax: Panels | None = None
) -> Figure:
    """The residuals against each predictor, and against the fitted values.

    A number gets a parabola, and the p-value for adding its square to the model. A factor gets a
    box for each level.

    Parameters
    ----------
    model : Fit
    terms : str or list of str, optional
        The terms to show, such as ``"~ x + z"``. By default, all.
    id_n : int or None
        How many extreme points to name in each panel.
    ax : Axes or list of Axes, optional
        Where to draw, with one for each panel.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    plot, crPlots, check_model

    Examples
    --------
    >>> from rstyle.anova import lm, residualPlots
    >>> from rstyle.datasets import load_dataset
    >>> len(residualPlots(lm("mpg ~ wt + hp", load_dataset("mtcars"))).axes)
    3
    """
    return _figure(model, terms, id_n, "residualPlots").residuals(ax)


def qqnorm(y: Vector | AnyFit, *, id_n: int | None = 0, ax: Panels | None = None) -> Figure:
    """A normal Q-Q plot, with R's `qqline` through the quartiles.

    Parameters
    ----------
    y : vector or Fit
        A fit gives its standardised residuals.
    id_n : int or None
        How many extreme points to name.
    ax : Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    shapiro_test, plot, check_model

    Examples
    --------
    >>> from rstyle.anova import qqnorm
    >>> from rstyle.datasets import load_dataset
    >>> qqnorm(load_dataset("cars")["dist"]).axes[0].get_ylabel()
    'dist'
    """
    from .samples import draw_qq

    if isinstance(y, Fit):
        fit = require(y, HasFittedValues, "qqnorm")
        fit.require_residuals()
        rows = Residuals.of(fit)
        return draw_qq(rows.standardised, rows.labels, "Standardized residuals", _count(id_n), ax)
    name = name_of(y, "Sample quantiles")
    values = numbers_in(column_of(y, name), name)
    Sample(name, values[~np.isnan(values)]).require(2, "qqnorm")
    labels = y.index if isinstance(y, pd.Series) else pd.RangeIndex(1, len(values) + 1)
    return draw_qq(values, labels, name, _count(id_n), ax)


def interaction_plot(
    x_factor: str | Vector,
    trace_factor: Vector | Data | None = None,
    response: Vector | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    fun: Literal["mean", "median"] = "mean",
    ax: Panels | None = None,
) -> Figure:
    """The mean response in each cell of two factors. Lines that are not parallel interact.

    Parameters
    ----------
    x_factor : str or vector
        A formula such as ``"y ~ a * b"``, or the factor that goes along the axis.
    trace_factor : vector, optional
        The factor with a line for each level. After a formula, the data.
    response : vector, optional
        The values, unless there is a formula.
    data, subset : optional
        With a formula, as in `lm`.
    fun : {"mean", "median"}
    ax : Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    plot_fits, aov

    Examples
    --------
    >>> from rstyle.anova import interaction_plot
    >>> from rstyle.datasets import load_dataset
    >>> len(interaction_plot("len ~ dose * supp", load_dataset("ToothGrowth")).axes[0].lines)
    2
    """
    from .samples import draw_interaction

    data, summary = (
        data_for(x_factor, trace_factor, data, subset),
        choose("fun", fun, ("mean", "median")),
    )
    values: dict[str, Value]
    if isinstance(x_factor, str) and response is None:
        terms, frame = read_frame(x_factor, data, Caller.capture(), subset)
        y, name = frame.response, frame.response_label
        values = {label: frame.variables[label] for label in terms.predictors}
    elif trace_factor is None or response is None or isinstance(x_factor, str):
        raise RStyleError(
            'Give a formula such as "y ~ a * b", or two factors and then the response.'
        )
    else:
        name, values = name_of(response, "the response"), {}
        for given, default in ((x_factor, "x_factor"), (trace_factor, "trace_factor")):
            label = name_of(given, default)
            y, values[default if label in values else label] = matched(
                response, given, (name, label)
            )
    if len(values) != 2:
        raise FormulaError('An interaction plot needs two factors, as in "y ~ a * b".')
    complete = ~np.logical_or.reduce([np.isnan(y), *(value.missing() for value in values.values())])
    if not complete.any():
        raise DataError("No row has both factors and the response.")
    factors = {label: as_factor(value.take(complete)) for label, value in values.items()}
    factors = {label: each.with_levels(each.used_levels()) for label, each in factors.items()}
    return draw_interaction(y[complete], factors, name, summary, ax)

"""`emtrends`: a model's slopes in a covariate, for each group."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import DataError, RStyleError
from ....formulae.frame import NewData
from ....formulae.options import number
from ....formulae.parser import parse
from ....formulae.values import Numbers, as_floats, as_vector
from ...models.capabilities import HasDesign
from ...models.covariance import Covariance
from ...models.fit import AnyFit, require
from ..frequencies import Weighting
from ..grid import ReferenceGrid
from .family import Adjust
from .question import Question
from .result import Means
from .specs import Names, plain_name, variable_named


def emtrends(
    model: AnyFit,
    specs: Names,
    var: str,
    by: Names | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    weights: Weighting = "equal",
    delta_var: float | None = None,
    level: float = 0.95,
    adjust: Adjust | None = None,
    infer: bool = False,
    vcov: Covariance | None = None,
) -> Means:
    """The slope of the response in a covariate, for each group.

    Parameters
    ----------
    model : Fit
    specs : str or list of str
        The groups, as in `emmeans`.
    var : str
        The covariate, or a function of one, such as "log(x)".
    delta_var : float, optional
        The step over which the slope of a curve is taken. By default, as in R, it is a thousandth
        of the covariate's range.
    by, at, weights, level, adjust, infer, vcov
        As in `emmeans`.

    Returns
    -------
    Means

    See Also
    --------
    emmeans, pairs

    Examples
    --------
    >>> from rstyle.anova import emtrends, lm
    >>> from rstyle.datasets import load_samara
    >>> slopes = emtrends(lm("Velocity ~ Load * TreeF", load_samara()), "~ TreeF", var="Load")
    >>> slopes["Load.trend"].round(2).tolist()
    [3.06, 6.8, 3.88]
    """
    fit = require(model, HasDesign, "emtrends")
    question = Question.of(fit, specs, by, at, weights)
    covariate = _covariate_in(var, question.grid)
    rows, offsets = _slopes(question, covariate, var, delta_var)
    slopes = question.answered(rows, offsets, vcov, level, infer)
    question.warn_of_interactions(covariate)
    name = var.strip("`")
    subject = f"Slope of {slopes.subject} in {name}"
    return Means(replace(slopes, heading=f"{name}.trend", subject=subject).adjusted_by(adjust))


def _covariate_in(var: object, grid: ReferenceGrid) -> str:
    if not isinstance(var, str):
        raise RStyleError(f'var must name a covariate, as in var="x": got {var!r}.')
    is_code = "(" in var and var not in map(plain_name, grid.settings)
    names = [name.name for name in parse(var).names] if is_code else [var]
    if len(names) != 1:
        raise RStyleError(f'var must be one covariate, or a function of one: got "{var}".')
    label = variable_named(names[0], list(grid.settings))
    is_grouped = any(
        label in grid.sources(node)
        and not isinstance(grid.fit.frame.variables[node.label], Numbers)
        for node in grid.fit.explanatory
        if node.label in grid.fit.factors
    )
    if label in grid.groups or is_grouped or not isinstance(grid.settings[label], Numbers):
        raise DataError(
            f"The model has no slope in {plain_name(label)}, which is not a plain number in it.",
            "To compare its groups, use emmeans().",
        )
    return label


def _slopes(question: Question, label: str, var: str, step: object) -> tuple[Floats, Floats]:
    """The change in each mean over a small step in the covariate, per unit of `var`."""
    grid, start = question.grid, question.grid.settings[label]
    assert isinstance(start, Numbers)
    if step is None:
        observed = as_floats(grid.data[label])
        step = (np.nanmax(observed) - np.nanmin(observed)) / 1000 or 1
    if not (step := number("delta_var", step, least=0)):
        raise RStyleError("delta_var must be above 0.")
    end = Numbers(
        start.values + step, "double" if start.kind == "integer" else start.kind, start.zone
    )
    run = end.values - start.values
    if "(" in var and var != plain_name(label):
        node, memory = parse(var), question.fit.frame.memory
        before, after = (
            as_floats(
                as_vector(
                    NewData.of_columns({node.names[0].label: at}, len(at), memory).evaluate(node)
                )
            )
            for at in (start, end)
        )
        run = after - before
    chosen = list(dict.fromkeys([*question.chosen, label]))
    at_start = np.column_stack(question.rows(chosen))
    grid.settings[label] = end
    rise = np.column_stack(question.rows(chosen)) - at_start
    grid.settings[label] = start
    rise[np.abs(rise) < 1e-14 * np.abs(at_start)] = 0
    slopes = rise / run[grid.combinations(chosen)[label], None]
    if label not in question.chosen:
        slopes = slopes.reshape(len(start), -1, slopes.shape[1]).mean(axis=0)
    return slopes[:, :-1], slopes[:, -1]

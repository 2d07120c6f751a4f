"""`emmeans` and `emtrends`: a model's means and slopes, averaged over the other variables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.errors import DataError, RStyleError, listing, warn
from ....formulae.frame import NewData
from ....formulae.options import choose, flag, number, probability
from ....formulae.parser import parse
from ....formulae.values import Matrix, Numbers, as_floats, as_vector, text
from ...models.capabilities import HasDesign
from ...models.covariance import Covariance, under_covariance
from ...models.fit import AnyFit, require
from ..frequencies import Weighting
from ..grid import ReferenceGrid
from .family import Adjust, Family
from .result import Means, Quantities
from .scale import Scale
from .specs import Names, grid_for, plain_name, read_specs, variable_named

_MOST_ROWS = 10_000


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
    question = _Question.of(fit, specs, by, at, weights)
    means = question.answered(*question.rows(question.chosen), vcov, level, infer)
    question.warn_of_interactions()
    return Means(replace(means, scale=scale).adjusted_by(adjust))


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
    question = _Question.of(fit, specs, by, at, weights)
    covariate = _covariate_in(var, question.grid)
    rows, offsets = _slopes(question, covariate, var, delta_var)
    slopes = question.answered(rows, offsets, vcov, level, infer)
    question.warn_of_interactions(covariate)
    name = var.strip("`")
    subject = f"Slope of {slopes.subject} in {name}"
    return Means(replace(slopes, heading=f"{name}.trend", subject=subject).adjusted_by(adjust))


@dataclass(frozen=True)
class _Question:
    fit: HasDesign
    grid: ReferenceGrid
    chosen: list[str]  # ending with `by`
    by: list[str]
    averaged: set[str]
    weighting: Weighting

    @classmethod
    def of(
        cls, fit: HasDesign, specs: object, by: object, at: object, weights: object
    ) -> _Question:
        own, groups = read_specs(specs, by)
        grid = grid_for(fit, [*own, *groups], at)
        known = list(grid.settings)
        groups = list(dict.fromkeys(variable_named(name, known) for name in groups))
        own = [variable_named(name, known) for name in own]
        # A level of a nested factor has a meaning only within its outer factor.
        outer = [outer for outer, inner in grid.nesting if inner in (*own, *groups)]
        chosen = [k for k in dict.fromkeys([*own, *outer]) if k not in groups] + groups
        for label in (k for k in chosen if isinstance(grid.settings[k], Matrix)):
            raise DataError(f"{label} has several columns, so it cannot label the means.")
        if (count := math.prod(len(grid.settings[label]) for label in chosen)) > _MOST_ROWS:
            raise DataError(
                f"That makes {count:,} means, and the limit is {_MOST_ROWS:,}.",
                "Name fewer variables, or keep some of their levels with at=.",
            )
        averaged = {k for k, values in grid.settings.items() if len(values) > 1} - set(chosen)
        weighting = choose("weights", weights, get_args(Weighting))
        return cls(fit, grid, chosen, groups, averaged, weighting)

    def rows(self, chosen: Sequence[str]) -> tuple[Floats, Floats]:
        return self.grid.mean_rows(self.fit.model, chosen, self.weighting)

    def answered(
        self, rows: Floats, offsets: Floats, vcov: Covariance | None, level: float, infer: bool
    ) -> Quantities:
        estimates = under_covariance(self.fit, vcov, self.fit.estimates_for_means)
        settings, places = self.grid.settings, self.grid.combinations(self.chosen)
        kept = np.flatnonzero(self._exist(places, len(rows)))
        if not len(kept):
            raise DataError("The levels in at never occur together, so there is no mean to give.")
        group = kept // (len(rows) // math.prod(len(settings[label]) for label in self.by))
        members = np.split(kept, np.flatnonzero(np.diff(group)) + 1)
        labels = {plain_name(k): settings[k].take(at[kept]) for k, at in places.items()}
        if len(self.chosen) == len(self.by):
            labels = {"1": text(["overall"] * len(kept)), **labels}
        over = ", ".join(plain_name(label) for label in settings if label in self.averaged)
        notes = [f"Results are averaged over the levels of: {over}"] if over else []
        return Quantities(
            [Family(estimates, rows[at], offsets[at]) for at in members],
            labels,
            tuple(map(plain_name, self.by)),
            "emmean",
            self.fit.frame.response_label,
            (*notes, *self.fit.notes_on_means),
            level=probability("level", level, 0.95),
            shows_tests=flag("infer", infer),
        )

    def _exist(self, places: Mapping[str, Ints], count: int) -> Sequence[bool]:
        """Whether nesting allows each combination."""
        exist = [True] * count
        for family in self.grid.families:
            if len(family.places) > 1 and (shown := [k for k in family.places if k in places]):
                allowed = set(zip(*(family.places[label].tolist() for label in shown)))
                cells = zip(*(places[label].tolist() for label in shown))
                exist = [so_far and cell in allowed for so_far, cell in zip(exist, cells)]
        return exist

    def warn_of_interactions(self, slope_in: str | None = None) -> None:
        """Comparisons that change with another variable are misread if it goes unmentioned."""
        grid, shown = self.grid, set(self.chosen)
        compared = {k for k in shown - {*self.by, slope_in} if len(grid.settings[k]) > 1}
        hidden: set[str] = set()
        for used in grid.term_variables:
            if used & compared and (slope_in is None or slope_in in used):
                hidden |= used - shown - {slope_in}
        hidden -= {inner for _, inner in grid.nesting}
        if not (others := [label for label in grid.settings if label in hidden]):
            return
        how = [
            f"averaged over {plain_name(label)}"
            if len(grid.settings[label]) > 1
            else f"at one value of {plain_name(label)}"
            for label in others
        ]
        own = " * ".join(k for k in self.chosen if k not in self.by)
        setting = "" if set(others) <= grid.groups.keys() else ", with values in at="
        warn(
            f"These results may mislead: they are {listing(how)}, with which the model lets the "
            f'differences change. To see how, ask for "~ {own} | '
            f'{" * ".join([*self.by, *others])}"{setting}.'
        )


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


def _slopes(question: _Question, label: str, var: str, step: object) -> tuple[Floats, Floats]:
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

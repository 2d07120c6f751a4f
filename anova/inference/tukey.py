"""`TukeyHSD`: every pairwise difference of a factor's means, with family-wise error control."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ...formulae.coding import CodedTerm
from ...formulae.errors import ComparisonError, quoted, warn
from ...formulae.number_text import format_number
from ...formulae.options import flag, probability
from ..display.blocks import Block, Code, Title
from ..display.views import TableView
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..results.columns import Column, Role
from ..results.layouts import PlainLayout
from ..results.table import Table
from .grid import ReferenceGrid
from .means.family import MOST_MEANS, Family, every_pair


class TukeyTable(TableView):
    """What `TukeyHSD` returns. `result["tension"]` is one term's comparisons, as a DataFrame.

    Examples
    --------
    >>> from rstyle.anova import TukeyHSD, aov
    >>> from rstyle.datasets import load_samara
    >>> list(TukeyHSD(aov("Velocity ~ TreeF", load_samara()))["TreeF"])
    ['diff', 'lwr', 'upr', 'p adj']
    """

    def __init__(self, tables: dict[str, Table], level: float, call: str, ordered: bool) -> None:
        self._tables, self._level, self._call, self._ordered = tables, level, call, ordered

    @property
    def tables(self) -> Mapping[str, Table]:
        """The comparisons of each term."""
        return MappingProxyType(self._tables)

    @property
    def conf_level(self) -> float:
        """The chance that all of one term's intervals cover their differences."""
        return self._level

    def to_frame(self) -> pd.DataFrame:
        return pd.concat(table.to_frame() for table in self._tables.values())

    def __getitem__(self, key: Any) -> Any:
        return self._tables[key].to_frame() if key in self._tables else super().__getitem__(key)

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [
            Title("  Tukey multiple comparisons of means"),
            f"    {format_number(100 * self._level)}% family-wise confidence level",
            *(["    factor levels have been ordered"] if self._ordered else []),
            "",
            Code(self._call, lead="Fit: "),
            "",
        ]
        for label, table in self._tables.items():
            plain = label.replace(".", "").isidentifier()
            blocks += [Code(f"${label}" if plain else f"$`{label}`"), table.grid(), ""]
        return blocks


def TukeyHSD(
    model: AnyFit,
    which: str | Sequence[str] | None = None,
    *,
    ordered: bool = False,
    conf_level: float = 0.95,
) -> TukeyTable:
    """Tukey's comparisons of every pair of a factor's means.

    The means come from the model: other factors are averaged over, and covariates are held at their
    means.

    Parameters
    ----------
    model : Fit
    which : str or list of str, optional
        The terms to compare. By default, every term made of factors alone.
    ordered : bool
        Whether to sort the levels by their means, so that differences are positive.
    conf_level : float
        The family-wise confidence level.

    Returns
    -------
    TukeyTable

    See Also
    --------
    aov, plot

    Examples
    --------
    >>> from rstyle.anova import TukeyHSD, aov
    >>> from rstyle.datasets import load_samara
    >>> TukeyHSD(aov("Velocity ~ TreeF", load_samara())).to_frame().index.tolist()
    ['2-1', '3-1', '3-2']
    """
    fit = require(model, LinearModel, "TukeyHSD")
    level, ordered = probability("conf_level", conf_level, 0.95), flag("ordered", ordered)
    terms = {
        term.label: term
        for term in fit.model.design.terms
        if term.parts and all(part.coding is not None for part in term.parts)
    }
    if not terms:
        raise ComparisonError(
            "The model has no factor whose levels could be compared. If a number stands for a "
            "group, write factor() round it."
        )
    wanted = list(terms) if which is None else list(which) if is_list_like(which) else [str(which)]
    if not wanted or not set(wanted) <= set(terms):
        raise ComparisonError(
            f"which must name the model's factors, {quoted(terms)}: got {which!r}."
        )
    fit.require_noise()
    fit.warn_if_perfect()
    grid = _grid_of_factors(fit)
    tables = {label: _compare(fit, grid, terms[label], level, ordered) for label in wanted}
    return TukeyTable(tables, level, fit.origin.text(), ordered)


def _grid_of_factors(fit: LinearModel) -> ReferenceGrid:
    """A covariate that meets no factor cancels in every difference, so it is not worked out."""
    design, frame = fit.model.design, fit.frame
    meeting = {v for t in design.terms if t.variables & design.factors.keys() for v in t.variables}
    idle = {n.label: frame.variables[n.label] for n in fit.explanatory if n.label not in meeting}
    return ReferenceGrid(fit, whole=idle | design.factors)


def _compare(
    fit: LinearModel, grid: ReferenceGrid, term: CodedTerm, level: float, ordered: bool
) -> Table:
    factors = [part.variable for part in term.parts]
    if (count := math.prod(len(grid.settings[label]) for label in factors)) > MOST_MEANS:
        raise ComparisonError(
            f"{term.label} has {count:,} means to compare, and the limit is {MOST_MEANS:,}. "
            "Choose other terms with which=."
        )
    names = [np.array(grid.labels(k), object)[at] for k, at in grid.combinations(factors).items()]
    labels = [":".join(cell) for cell in zip(*names)]
    rows, _ = grid.mean_rows(fit.model, factors)
    means = rows @ fit.estimates.values_or_0
    order = np.argsort(means, kind="stable") if ordered else np.arange(count)
    first, second = (order[positions] for positions in every_pair(count))
    # As in R, the family is all the term's cells, even if some are empty.
    family = Family(fit.estimates, rows, np.zeros(count), (second, first), means=count)
    differences = family.each
    if not family.known.all():
        warn(f"Some differences in {term.label} are NaN: empty cells leave them undetermined.")
    p, (lower, upper) = family.p_values("tukey"), family.limits(level, "tukey")
    columns = (
        ("diff", Role.ESTIMATE, differences.values),
        ("lwr", Role.LOWER, lower),
        ("upr", Role.UPPER, upper),
        ("p adj", Role.ADJUSTED_P, p),
    )
    return Table(
        tuple(f"{labels[j]}-{labels[i]}" for i, j in zip(first.tolist(), second.tolist())),
        tuple(Column(label, role, tuple(values.tolist())) for label, role, values in columns),
        layout=PlainLayout(),
    )

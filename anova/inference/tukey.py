"""`TukeyHSD`: every pairwise difference of a factor's means, with family-wise error control."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from ...formulae.arrays import Floats, Ints, Mask
from ...formulae.averaging import averaged_rows
from ...formulae.coding import CodedTerm
from ...formulae.errors import ComparisonError, check_probability, quoted, warn
from ...formulae.number_text import format_number
from ..display.blocks import Block, Code, Title
from ..display.numbers import rounded
from ..display.tables import plain_grid
from ..display.views import TableView
from ..models.linear.fit import LinearFit, require_linear
from ..numerics.distributions import t_quantile

_MOST_MEANS = 1000
_INTERPOLATION_POINTS = 64


class TukeyTable(TableView):
    """The comparisons of each term. `result["tension"]` is one term's table."""

    def __init__(
        self, tables: dict[str, pd.DataFrame], level: float, call: str, ordered: bool
    ) -> None:
        self.tables, self.conf_level, self._call, self._ordered = tables, level, call, ordered

    def to_frame(self) -> pd.DataFrame:
        return pd.concat(self.tables.values())

    def __getitem__(self, key: str) -> pd.DataFrame | pd.Series[float]:  # type: ignore[override]
        return self.tables[key].copy() if key in self.tables else super().__getitem__(key)

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [
            Title("  Tukey multiple comparisons of means"),
            f"    {format_number(100 * self.conf_level)}% family-wise confidence level",
            *(["    factor levels have been ordered"] if self._ordered else []),
            "",
            Code(self._call, lead="Fit: "),
            "",
        ]
        for label, table in self.tables.items():
            columns = {str(name): table[name].tolist() for name in table}
            columns["p adj"] = rounded(columns["p adj"], 7)
            plain = label.replace(".", "").isidentifier()
            blocks += [
                Code(f"${label}" if plain else f"$`{label}`"),
                plain_grid(list(table.index), columns),
                "",
            ]
        return blocks


def TukeyHSD(
    model: LinearFit,
    which: str | Sequence[str] | None = None,
    *,
    ordered: bool = False,
    conf_level: float = 0.95,
) -> TukeyTable:
    """Tukey's comparisons for the terms in `which`, or for every term made of factors alone.

    The means come from the model: other factors are averaged over, and covariates are held at
    their means. With `ordered`, levels are sorted by their means, so differences are positive.

    >>> TukeyHSD(aov("Velocity ~ TreeF", Samara)).to_frame().index.tolist()
    ['2-1', '3-1', '3-2']
    """
    fit = require_linear(model, "TukeyHSD")
    check_probability("conf_level", conf_level, 0.95)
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
    wanted = list(terms) if which is None else [which] if isinstance(which, str) else list(which)
    if not wanted or not set(wanted) <= set(terms):
        raise ComparisonError(
            f"which must name the model's factors, {quoted(terms)}: got {which!r}."
        )
    fit.require_residual_df()
    fit.warn_if_perfect()
    tables = {label: _compare(fit, terms[label], conf_level, ordered) for label in wanted}
    return TukeyTable(tables, conf_level, fit.origin.text(), ordered)


def _compare(fit: LinearFit, term: CodedTerm, level: float, ordered: bool) -> pd.DataFrame:
    design, solution = fit.model.design, fit.solution
    factors = [part.variable for part in term.parts]
    if (count := math.prod(len(design.factors[label].levels) for label in factors)) > _MOST_MEANS:
        raise ComparisonError(
            f"{term.label} has {count:,} means to compare, and the limit is {_MOST_MEANS:,}. "
            "Choose other terms with which=."
        )
    labels, rows = averaged_rows(design, factors)
    means = rows @ fit.estimates_or_0
    order = np.argsort(means, kind="stable") if ordered else np.arange(count)
    first, second = (order[positions] for positions in np.triu_indices(count, 1))
    spread = rows[:, solution.kept] @ solution.r_inverse
    spread -= spread.mean(axis=0)  # what the means share cancels in every difference
    covariance = spread @ spread.T
    variance = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
    difference = means[second] - means[first]
    if len(solution.aliased):
        estimable = np.concatenate(list(_estimable(fit, rows, first, second)))
        difference[~estimable] = variance[~estimable] = np.nan
        if not estimable.all():
            warn(f"Some differences in {term.label} are NaN: empty cells leave them undetermined.")
    with np.errstate(all="ignore"):
        unit = fit.sigma * np.sqrt(variance / 2)
        p = _range_tail(np.abs(difference) / unit, count, fit.df_residual)
    margin = _range_quantile(level, count, fit.df_residual) * unit
    return pd.DataFrame(
        {"diff": difference, "lwr": difference - margin, "upr": difference + margin, "p adj": p},
        [f"{labels[j]}-{labels[i]}" for i, j in zip(first, second)],
    )


def _estimable(fit: LinearFit, rows: Floats, first: Ints, second: Ints) -> Iterator[Mask]:
    for start in range(0, len(first), len(rows)):
        pairs = slice(start, start + len(rows))
        yield fit.solution.estimable(rows[second[pairs]] - rows[first[pairs]])


def _range_quantile(level: float, means: int, df: int) -> float:
    if means == 2:
        return math.sqrt(2) * t_quantile(level, df)
    from scipy.optimize import brentq

    # The quantile lies between that of one comparison and Bonferroni's for all of them.
    each = 1 - (1 - level) / math.comb(means, 2)
    low, high = (math.sqrt(2) * t_quantile(bound, df) for bound in (level, each))
    return brentq(
        lambda q: float(_exact_tail(np.array(q), means, df)) - (1 - level), low, high, xtol=1e-9
    )


def _exact_tail(q: Floats, means: int, df: int) -> Floats:
    from scipy.stats import studentized_range  # scipy.stats takes a second to import

    return np.asarray(studentized_range.sf(q, means, df))


def _range_tail(q: Floats, means: int, df: int) -> Floats:
    """P(studentized range > q). scipy integrates afresh for each value, so it gets few of them."""
    single = 2 * special.stdtr(df, -q / math.sqrt(2))
    # Where even Bonferroni's bound is below the integral's precision, the bound will do.
    p = np.minimum(single * math.comb(means, 2), 1)
    needed = (p > 1e-14) & (means > 2)
    distinct, position = np.unique(q[needed].round(10), return_inverse=True)
    if len(distinct) <= _INTERPOLATION_POINTS:
        p[needed] = _exact_tail(distinct, means, df)[position] if len(distinct) else 0
        return np.asarray(p)

    def tail(u: Floats) -> Floats:
        return _exact_tail(np.sinh(u) * 4, means, df)

    u = np.arcsinh(q[needed] / 4)
    curve = np.polynomial.Chebyshev.interpolate(tail, _INTERPOLATION_POINTS, [u.min(), u.max()])
    p[needed] = np.clip(curve(u), single[needed], p[needed])
    return np.asarray(p)

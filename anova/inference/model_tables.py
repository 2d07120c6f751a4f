"""`model_tables`: the effects or the means of each term of an orthogonal design."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import singledispatch
from itertools import combinations
from typing import Literal

import numpy as np

from ...formulae.arrays import Floats
from ...formulae.errors import ComparisonError, DataError, RStyleError, listing, quoted, warn
from ...formulae.options import choose, flag
from ...formulae.values import Factor
from ..models.capabilities import HasDesign
from ..models.fit import AnyFit, Fit, require
from ..models.linear.fit import LinearModel
from ..models.linear.sequential import sequential_gains
from ..models.strata.fit import StrataModel
from ..results.term_tables import ModelTables, TermTable
from .means.specs import names_in

_USE_EMMEANS = 'Use emmeans(m, "~ factor"), whose means allow for the rest of the model.'
_MOST_CELLS = 1_000_000


@singledispatch
def error_mean_squares(fit: HasDesign) -> Mapping[str, float]:
    """Each term that has df, with the mean square that it is tested against.

    A kind of fit with several strata registers its own.
    """
    linear = require(Fit(fit), LinearModel, "model_tables")
    return dict.fromkeys(sequential_gains(linear.model.design, linear.solution), linear.sigma**2)


@error_mean_squares.register
def _by_stratum(fit: StrataModel) -> Mapping[str, float]:
    found = [(label, stratum) for stratum in fit.strata for label in stratum.gains]
    errors = {label: s.mean_square if s.residual.df else math.nan for label, s in found}
    if len(errors) < len(found) or not fit.is_orthogonal:
        raise ComparisonError(
            "The design is not orthogonal: some terms are estimated in more than one stratum.",
            "Fit lm() with the block as its first term, and use emmeans() on that.",
        )
    return {label: errors[label] for label in fit.model.terms.labels if label in errors}


def model_tables(
    model: AnyFit,
    type: Literal["effects", "means"] = "effects",
    *,
    se: bool = False,
    cterms: str | Sequence[str] | None = None,
) -> ModelTables:
    """A table of effects or of means for each term of a designed experiment.

    Parameters
    ----------
    model : Fit
        Its terms must be factors, and orthogonal: balanced, in proportion, or just one.
    type : {"effects", "means"}
        An effect is what a level or a cell adds to the grand mean and the terms before it.
    se : bool
        Whether to add the standard errors of effects, or of differences of means.
    cterms : str or list of str, optional
        The terms to show. By default, all.

    Returns
    -------
    ModelTables

    See Also
    --------
    emmeans, TukeyHSD, aov

    Examples
    --------
    >>> from rstyle.anova import aov, model_tables
    >>> from rstyle.datasets import load_dataset
    >>> model_tables(aov("weight ~ group", load_dataset("PlantGrowth")))["group"].round(3).tolist()
    [-0.041, -0.412, 0.453]
    """
    fit = require(model, HasDesign, "model_tables")
    kind, se = choose("type", type, ("effects", "means")), flag("se", se)
    errors = error_mean_squares(fit)
    cells = _orthogonal_cells(fit, list(errors))
    wanted = list(cells) if cterms is None else names_in(cterms, "cterms")
    if not wanted or not set(wanted) <= set(cells):
        raise RStyleError(f"cterms must name terms among {quoted(cells)}: got {cterms!r}.")
    grand_mean = float(fit.frame.response.mean())
    left, tables = fit.frame.response - grand_mean, []
    for label, own in cells.items():
        effects = own.means(left)
        left = left - effects[own.cell]
        if label in wanted:
            values = effects if kind == "effects" else own.means(fit.frame.response)
            tables.append(TermTable(label, own.levels, values, own.counts))
    is_balanced = all(np.ptp(own.counts[own.counts > 0]) == 0 for own in cells.values())
    if se and not is_balanced:
        warn("The groups differ in size, so no one standard error serves. See pairs(emmeans(...)).")
    elif se:
        times = 2 if kind == "means" else 1
        tables = [
            table._replace(std_error=math.sqrt(times * errors[table.term] / table.counts.max()))
            for table in tables
        ]
    return ModelTables(tables, grand_mean if kind == "means" else None, is_balanced)


class _Cells:
    """The combinations of a term's levels, with the first factor's changing fastest."""

    def __init__(self, factors: Mapping[str, Factor]) -> None:
        self.levels = {label: factor.levels for label, factor in factors.items()}
        shape = [len(levels) for levels in self.levels.values()]
        if math.prod(shape) > _MOST_CELLS:
            raise DataError(f"{':'.join(factors)} has more than {_MOST_CELLS:,} cells to show.")
        self.cell = np.ravel_multi_index([f.codes for f in factors.values()], shape, order="F")
        self.counts = np.bincount(self.cell, minlength=math.prod(shape))

    def means(self, values: Floats) -> Floats:
        """NaN for an empty cell."""
        with np.errstate(invalid="ignore"):
            return np.asarray(np.bincount(self.cell, values, len(self.counts)) / self.counts)

    def averaged(self, values: Floats) -> Floats:
        return np.asarray(self.means(values)[self.cell])


def _orthogonal_cells(fit: HasDesign, labels: Sequence[str]) -> dict[str, _Cells]:
    model, factors = fit.model, fit.factors
    others = [label for label in model.terms.predictors if label not in factors]
    others += [*model.terms.offsets, *(["weights"] if fit.frame.weights is not None else [])]
    others += [] if model.terms.intercept else ["no intercept"]
    others += [
        f"only some contrasts of {label}"
        for label, factor in factors.items()
        if factor.contrast and factor.contrast.width(len(factor.levels)) < len(factor.levels) - 1
    ]
    if others or not labels:
        raise ComparisonError(
            f"model_tables() needs factors alone, but the model has {listing(others) or 'none'}.",
            _USE_EMMEANS,
        )
    terms = dict(zip(model.terms.labels, model.terms.terms))
    cells = {label: _Cells({v: factors[v] for v in terms[label]}) for label in labels}
    # Two terms are orthogonal if averaging over them gives the same in either order. Numbers with
    # no pattern show any difference.
    probe = np.random.default_rng(0).normal(size=len(fit.frame))
    for (first, a), (second, b) in combinations(cells.items(), 2):
        if np.abs(a.averaged(b.averaged(probe)) - b.averaged(a.averaged(probe))).max() > 1e-12:
            raise ComparisonError(
                f"The design is not orthogonal: the levels of {first} and {second} do not occur "
                "together in proportion, so the tables would depend on the order of the terms.",
                _USE_EMMEANS,
            )
    return cells

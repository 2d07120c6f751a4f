"""A panel for each predictor: added-variable, component-plus-residual and residual plots."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...formulae.arrays import Floats
from ...formulae.errors import FormulaError, RStyleError, listing, warn
from ...formulae.number_text import format_number
from ..models.linear.fit import LinearModel
from ..selection.scope import Scope, scope_terms
from ..selection.single_terms import require_in_model
from . import canvas, partials
from .diagnostics import Panels
from .lowess import lowess

_MOST_PANELS, _MOST_BOXES = 24, 30


class PredictorFigure:
    def __init__(self, fit: LinearModel, terms: Scope | None, id_n: int) -> None:
        fit.require_residuals()
        self.fit, self.panels, self.is_chosen = fit, Panels(fit, id_n), terms is not None
        own = fit.model.terms
        wanted = own.terms if terms is None else scope_terms(own, terms)
        require_in_model(wanted, own, "argument terms")
        self.terms = [term for term in own.terms if set(term) in map(set, wanted)]

    def _figure(self, count: int, ax: Any, title: str) -> tuple[Figure, list[Axes]]:
        if not count:
            raise RStyleError("The model has no predictor for this figure to show.")
        if count > _MOST_PANELS:
            raise RStyleError(
                f"This figure would have {count:,} panels, and the limit is {_MOST_PANELS}.",
                'Choose some terms, as in terms="~ x + z".',
            )
        figure, axes = canvas.panels(count, ax)
        if ax is None:
            canvas.heading(figure, f"{title}: {self.fit.formula}")
        for each in axes:
            each.margins(0.09)
        return figure, axes

    def added_variables(self, ax: Any) -> Figure:
        fit, design = self.fit, self.fit.model.design
        spans = dict(zip((term.label for term in design.terms), design.term_columns))
        columns = [j for t in self.terms for j in spans[":".join(t)] if j in fit.solution.kept]
        figure, axes = self._figure(len(columns), ax, "Added variables")
        for column, each in zip(columns, axes):
            x, y = partials.added_variable(fit, column)
            slope = float(fit.coefficients[column])
            # The rows that pull the line most are far along it and far from it.
            self.panels.scatter(each, x, y, np.abs(x * (y - slope * x)), smooth=False)
            ends = np.array([x.min(), x.max()])
            each.plot(ends, slope * ends, color=canvas.RED, linewidth=1.3)
            across, up = f"{fit.names[column]} | others", f"{fit.frame.response_label} | others"
            canvas.label(each, f"Slope {format_number(slope, 4)}", across, up)
        return figure

    def components(self, ax: Any) -> Figure:
        crossed = {label for term in self.fit.model.terms.terms if len(term) > 1 for label in term}
        alone = [term[0] for term in self.terms if not crossed & set(term)]
        if len(alone) < len(self.terms):
            cause = f"{listing(sorted(crossed))} interact, so none of them has one component."
            if self.is_chosen or not alone:
                raise FormulaError(cause, "Use plot_fits() or avPlots() for those.")
            warn(f"{cause} They are left out.")
        figure, axes = self._figure(len(alone), ax, "Component + residual")
        for label, each in zip(alone, axes):
            along, share = partials.against(self.fit, label), partials.component(self.fit, label)
            y = share + self.panels.raw
            if self._scatter(each, along, y, self.panels.raw):
                x, firsts = np.unique(along.x, return_index=True)
                some = np.unique(
                    np.searchsorted(x, np.linspace(x[0], x[-1], 500)).clip(0, len(x) - 1)
                )
                fitted = each.plot(
                    x[some], share[firsts[some]], "--", color=canvas.ink(), linewidth=1
                )
                smooth = each.plot(*lowess(along.x, y), color=canvas.RED, linewidth=1.3)
                names = ["Model", "Smooth"]
                canvas.legend(
                    each,
                    [*fitted, *smooth],
                    names,
                    loc="upper right" if share[firsts[0]] > share[firsts[-1]] else "upper left",
                    fontsize="small",
                )
            across = canvas.mark_time(each, along.name, along.time)
            up = f"Component + residual ({self.fit.frame.response_label})"
            canvas.label(each, "", across, up)
        return figure

    def residuals(self, ax: Any) -> Figure:
        fit, labels = self.fit, dict.fromkeys(label for term in self.terms for label in term)
        along = [partials.against(fit, label) for label in labels]
        along.append(partials.Against("Fitted values", self.panels.fitted))
        figure, axes = self._figure(len(along), ax, "Residuals")
        y = fit.weighted_residuals[fit.frame.counted]
        for one, each in zip(along, axes):
            each.axhline(0, color=canvas.GREY, linestyle=":", linewidth=1)
            title = ""
            if self._scatter(each, one, y, y):
                each.plot(*partials.parabola(one.x, y), color=canvas.RED, linewidth=1.3)
                if not math.isnan(p := partials.curvature(fit, one.x)):
                    title = f"Adding its square: p = {format_number(p, 2)}"
            kind = "Residuals" if fit.frame.weights is None else "Pearson residuals"
            canvas.label(each, title, canvas.mark_time(each, one.name, one.time), kind)
        return figure

    def _scatter(self, axes: Axes, along: partials.Against, y: Floats, misfit: Floats) -> bool:
        """Draws the points, with a box for each level of a factor. Says whether x is a number."""
        self.panels.scatter(axes, along.x, y, np.abs(misfit), smooth=False)
        if 0 < len(along.levels) <= _MOST_BOXES:
            _boxes(axes, [y[along.x == at] for at in range(len(along.levels))])
            canvas.name_levels(axes, along.levels)
        return not along.levels


def _boxes(axes: Axes, groups: Sequence[Floats]) -> None:
    plain = {"color": canvas.GREY}
    axes.boxplot(
        list(groups),
        positions=range(len(groups)),
        widths=0.5,
        showfliers=False,
        manage_ticks=False,
        boxprops=plain,
        whiskerprops=plain,
        capprops=plain,
        medianprops={"color": canvas.RED, "linewidth": 1.3},
    )

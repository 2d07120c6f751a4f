"""Pictures of the checks on a model's assumptions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import special

from ...formulae.arrays import Floats
from ...formulae.number_text import format_number
from ..diagnostics.autocorrelation import Autocorrelations
from ..diagnostics.boxcox import BoxCox
from ..diagnostics.checks.check import Checked, Finding
from ..diagnostics.checks.evidence import covariates
from ..diagnostics.envelope import LEVEL, envelope
from ..diagnostics.influence import Influence
from ..numerics.distributions import t_quantile
from . import canvas
from .coordinates import normal_scores
from .diagnostics import STANDARDIZED, Panels
from .partials import Against, against

_GUIDE: dict[str, Any] = {"color": canvas.GREY, "linestyle": "--", "linewidth": 1}


def plot_autocorrelations(result: Autocorrelations, ax: Any) -> Figure:
    figure, (axes,) = canvas.panels(1, ax, (5.6, 3.4))
    values = result.acf
    axes.vlines(values.index, 0, values.to_numpy(), color=canvas.BLUE, linewidth=2)
    axes.axhline(0, color=canvas.GREY, linewidth=1)
    limit = special.ndtri(0.975) / math.sqrt(result.n_used)
    lines = [axes.axhline(side * limit, **_GUIDE) for side in (1, -1)]
    axes.locator_params("x", integer=True)
    canvas.legend(axes, lines[:1], ["95% limits for white noise"], fontsize="small", loc="best")
    canvas.label(axes, result.series, "Lag", "Partial ACF" if result.partial else "ACF")
    return figure


def plot_boxcox(result: BoxCox, ax: Any) -> Figure:
    from scipy.interpolate import Akima1DInterpolator

    figure, (axes,) = canvas.panels(1, ax, (5.6, 3.6))
    powers, heights = np.array(list(dict(result.profile).items())).T
    fine = np.linspace(powers[0], powers[-1], 241)
    axes.plot(fine, Akima1DInterpolator(powers, heights)(fine), color=canvas.BLUE)
    cut = axes.axhline(-float(special.chdtri(1, 1 - result.conf_level)) / 2, **_GUIDE)
    best = result.estimates[0][1]
    for power in (best, *filter(math.isfinite, result.conf_int or ())):
        axes.axvline(power, color=canvas.GREY, linestyle=":", linewidth=1)
    low, high = (format_number(end, 3) for end in result.conf_int or ())
    name = f"{100 * result.conf_level:g}% interval: {low} to {high}"
    canvas.legend(axes, [cut], [name], loc="lower center", fontsize="small", frameon=True)
    title = f"Best power: {format_number(best, 3)}"
    canvas.label(
        axes, title, "Power of the response (0 is the log)", "Log-likelihood, from its best"
    )
    return figure


def plot_check(check: Checked, id_n: int, ax: Any) -> Figure:
    figure, axes = canvas.panels(len(check.findings), ax)
    pictures = _Pictures(check, id_n)
    drawings = (
        pictures.shape,
        pictures.size,
        pictures.quantiles,
        pictures.extremes,
        pictures.series,
    )
    for finding, drawing, each in zip(check.findings, drawings, axes):
        each.margins(0.09)
        x, y = drawing(each, finding)
        p = finding.p_adjusted
        verdict = "not tested" if math.isnan(p) else f"adjusted p = {format_number(p, 2)}"
        title = (
            f"{finding.assumption.capitalize()}: {'flagged, ' if finding.flagged else ''}{verdict}"
        )
        canvas.label(each, title, x, y, width=48)
        if finding.flagged:
            each.title.set(color=canvas.RED, fontweight="bold")
    if ax is None:
        canvas.heading(figure, check.fit.formula)
    return figure


class _Pictures(Panels):
    """Each draws one panel, and returns the names of its axes."""

    def __init__(self, check: Checked, id_n: int) -> None:
        super().__init__(check.fit, id_n)
        self.check, self.fit, self.influence = check, check.fit, Influence(check.fit)

    def _against(self, axes: Axes, finding: Finding, y: Floats) -> str:
        """Along the variable that was flagged, or else along the fitted values."""
        about, counted = finding.evidence.about if finding.flagged else "", self.fit.frame.counted
        factor = self.fit.factors.get(about)
        if factor is not None and len(factor.levels) <= 30:
            self.scatter(axes, factor.codes[counted].astype(float), y, np.abs(y), smooth=False)
            canvas.name_levels(axes, factor.levels)
            return about
        along = Against("Fitted values", self.fitted)
        if about in covariates(self.fit):
            along = against(self.fit, about)
        self.scatter(axes, along.x, y, np.abs(y))
        return canvas.mark_time(axes, along.name, along.time)

    def shape(self, axes: Axes, finding: Finding) -> tuple[str, str]:
        axes.axhline(0, color=canvas.GREY, linestyle=":", linewidth=1)
        return self._against(axes, finding, self.standard), STANDARDIZED

    def size(self, axes: Axes, finding: Finding) -> tuple[str, str]:
        return self._against(axes, finding, self.rows.spread), f"√|{STANDARDIZED}|"

    def quantiles(self, axes: Axes, finding: Finding) -> tuple[str, str]:
        scores, usable = normal_scores(self.standard), np.isfinite(self.standard)
        rows = np.arange(len(self.fit.frame))[self.fit.frame.counted][usable]
        ranks, lower, upper = envelope(self.influence, rows)
        places = np.sort(scores[usable])[ranks]
        band = axes.fill_between(places, lower, upper, color=canvas.GREY, alpha=0.2, linewidth=0)
        self.scatter(axes, scores, self.standard, np.abs(self.standard), smooth=False)
        name = f"Simulated {LEVEL:.0%} band for each point"
        canvas.legend(axes, [band], [name], loc="lower right", fontsize="small")
        return "Theoretical quantiles", STANDARDIZED

    def extremes(self, axes: Axes, finding: Finding) -> tuple[str, str]:
        t = self.influence.studentised()[self.fit.frame.counted]
        t = np.where(np.isfinite(t), t, np.nan)
        if count := np.count_nonzero(~np.isnan(t)):
            self.scatter(axes, np.arange(1.0, len(t) + 1), t, np.abs(t), smooth=False)
            limit = float(t_quantile(1 - self.check.alpha / count, self.fit.df_residual - 1))
            lines = [axes.axhline(side * limit, **_GUIDE) for side in (1, -1)]
            name = f"Bonferroni limits at {self.check.alpha:g}"
            canvas.legend(
                axes, lines[:1], [name], loc="lower left", fontsize="small", borderaxespad=0
            )
            axes.margins(y=0.16)
        return "Observation number", "Studentized residuals"

    def series(self, axes: Axes, finding: Finding) -> tuple[str, str]:
        order = np.argsort(np.asarray(self.check.times)[self.fit.frame.counted])
        axes.axhline(0, color=canvas.GREY, linestyle=":", linewidth=1)
        style: dict[str, Any] = (
            {"marker": "o", "markersize": 3} if len(order) < 500 else {"rasterized": True}
        )
        axes.plot(
            np.arange(1, len(order) + 1),
            self.standard[order],
            color=canvas.BLUE,
            linewidth=0.8,
            **style,
        )
        return f"Place in order of {finding.evidence.about or 'time'}", STANDARDIZED

"""Figures. Each function returns its matplotlib figure, and imports matplotlib only when called."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...formulae.errors import RStyleError
from ..display.tables import AnovaTable
from ..inference.tukey import TukeyTable
from ..models.fit import Fit, require_fit
from ..models.linear.fit import LinearFit, require_linear
from ..screening.comparison import Comparison
from ..screening.screen import Screening

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(
    result: Fit | AnovaTable | TukeyTable | Comparison | Screening,
    which: int | Sequence[Any] | None = None,
    *,
    id_n: int = 3,
    ax: Any = None,
) -> Figure:
    """The figure that suits a result.

    - A fit: R's diagnostic panels. `which` takes R's numbers, 1 to 6 (by default 1, 2, 3 and 5),
      and the `id_n` most extreme points are labelled.
    - An ANOVA table: each test's F distribution, with the observed value and its tail.
    - Tukey's comparisons: their intervals.
    - A comparison of curves: the data, both curves and the residuals.
    - A screen: the flagged series, or the series named in `which`.

    `ax` is existing axes to draw on, one for each panel.

    >>> len(plot(lm("Velocity ~ Load", Samara)).axes)
    4
    """
    from . import curves, diagnostics, tests

    chosen: list[Any] | None = (
        None if which is None else [which] if isinstance(which, int | str) else list(which)
    )
    if isinstance(result, Fit):
        return diagnostics.plot_diagnostics(result, chosen, id_n, ax)
    if isinstance(result, Screening):
        return curves.plot_screening(result, chosen, ax)
    if which is not None:
        raise RStyleError("which= picks the panels of a fit, or the series of a screen.")
    if isinstance(result, AnovaTable):
        return tests.plot_f_tests(result, ax)
    if isinstance(result, TukeyTable):
        return tests.plot_tukey(result, ax)
    if isinstance(result, Comparison):
        return curves.plot_comparison(result, ax)
    raise RStyleError(
        "plot() takes a fit, a table of tests, a comparison or a screen: got "
        f"{type(result).__name__}."
    )


def plot_fits(
    model: Fit,
    *others: Fit,
    x: str | None = None,
    by: str | None = None,
    bands: bool = False,
    level: float = 0.95,
    ax: Any = None,
) -> Figure:
    """The same points in a panel for each model, with its fitted line or curve for each group.

    `x` and `by` name the covariate and the grouping column; both are found if not given. Other
    columns are held at their mean or commonest level. With factors alone it is an interaction
    plot. `bands` adds confidence bands at `level`.

    >>> m1, m3 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load * TreeF", Samara)
    >>> [len(panel.lines) for panel in plot_fits(m1, m3).axes]
    [1, 3]
    """
    from .fits import draw_fits

    return draw_fits(
        [require_fit(fit, "plot_fits") for fit in (model, *others)], x, by, bands, level, ax
    )


def plot_nesting(model: LinearFit, *others: LinearFit, ax: Any = None) -> Figure:
    """A diagram with an arrow from each model to the nearest models that it is nested in.

    >>> fits = [lm(f"Velocity ~ {right}", Samara) for right in ("Load", "TreeF", "Load + TreeF")]
    >>> len(plot_nesting(*fits).axes)
    1
    """
    from .nesting import draw_nesting

    return draw_nesting([require_linear(fit, "plot_nesting") for fit in (model, *others)], ax)

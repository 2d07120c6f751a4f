"""The functions that draw. Each returns its matplotlib figure."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias, cast, get_args

from pandas.api.types import is_list_like

from ...formulae.options import choose, flag, probability, whole_number
from ..display.views import View
from ..models.capabilities import HasFittedValues
from ..models.fit import AnyFit, inside, require
from ..models.linear.fit import LinearModel
from ..models.prediction import Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy import object_
    from numpy.typing import NDArray

    Panels: TypeAlias = Axes | Sequence[Axes] | NDArray[object_]


def plot(
    result: View,
    which: Hashable | Iterable[Hashable] | None = None,
    *,
    id_n: int | None = 3,
    ax: Panels | None = None,
) -> Figure:
    """The figure that suits a result.

    Parameters
    ----------
    result : Fit, Table, TukeyTable, Comparison or Screening
        A fit gets R's diagnostic panels. An ANOVA table gets each test's F distribution, and
        Tukey's comparisons their intervals. A comparison of curves gets the data, both curves and
        the residuals, and a screen its flagged series.
    which : optional
        For a fit, R's panel numbers from 1 to 6: by default 1, 2, 3 and 5. For a screen, the names
        of series.
    id_n : int or None
        How many of a fit's most extreme points to name.
    ax : Axes or list of Axes, optional
        Where to draw, with one for each panel.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    plot_fits, plot_nesting

    Examples
    --------
    >>> from rstyle.anova import lm, plot
    >>> from rstyle.datasets import load_samara
    >>> len(plot(lm("Velocity ~ Load", load_samara())).axes)
    4
    """
    from .kinds import Request, draw

    several = is_list_like(which)
    chosen = (
        None if which is None else list(cast(Iterable[Hashable], which)) if several else [which]
    )
    return draw(
        inside(result), Request(chosen, whole_number("id_n", 0 if id_n is None else id_n), ax)
    )


def plot_fits(
    model: AnyFit,
    *others: AnyFit,
    x: str | None = None,
    by: str | None = None,
    bands: bool | Interval = False,
    level: float = 0.95,
    overlay: bool = False,
    original_scale: bool = True,
    ax: Panels | None = None,
) -> Figure:
    """The data in a panel for each model, with its fitted line or curve for each group.

    Columns that are not drawn are held at their mean or commonest level, and the points are
    adjusted to the same values, so that each keeps its own residual.

    Parameters
    ----------
    model, *others : Fit
        With factors alone, it is an interaction plot.
    x, by : str, optional
        The column along the axis, and the column that makes groups. Both are found if not given. A
        `by` that is a measurement is shown at its 10th, 50th and 90th percentiles.
    bands : bool or {"confidence", "prediction"}
        Limits for the mean, or for a future observation. True means "confidence".
    level : float
        Their level.
    overlay : bool
        Whether the fits share one panel, each named by what sets it apart.
    original_scale : bool
        Whether a response such as log(y) is drawn as y.
    ax : Axes or list of Axes, optional
        Where to draw, with one for each panel.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    plot, predict, equations

    Examples
    --------
    >>> from rstyle.anova import lm, plot_fits
    >>> from rstyle.datasets import load_samara
    >>> Samara = load_samara()
    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load + TreeF", Samara)
    >>> [len(panel.lines) for panel in plot_fits(m1, m2).axes]
    [1, 3]
    """
    from .fits import FitsFigure
    from .scene import Scene

    fits = [require(fit, HasFittedValues, "plot_fits") for fit in (model, *others)]
    if not isinstance(bands, str):
        bands = "confidence" if flag("bands", bands) else "none"
    kind: Interval = choose("bands", bands, get_args(Interval))
    scene = Scene(fits, x, by, flag("original_scale", original_scale))
    figure = FitsFigure(fits, scene, kind, probability("level", level, 0.95))
    return figure.overlaid(ax) if flag("overlay", overlay) else figure.side_by_side(ax)


def plot_nesting(model: AnyFit, *others: AnyFit, ax: Panels | None = None) -> Figure:
    """A diagram with an arrow from each model to the nearest models that it is nested in.

    Parameters
    ----------
    model, *others : Fit
        Linear models of the same observations.
    ax : Axes or list of Axes, optional
        Where to draw, with one for each panel.

    Returns
    -------
    matplotlib.figure.Figure

    See Also
    --------
    is_nested, anova

    Examples
    --------
    >>> from rstyle.anova import lm, plot_nesting
    >>> from rstyle.datasets import load_samara
    >>> Samara = load_samara()
    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load + TreeF", Samara)
    >>> len(plot_nesting(m1, m2).axes)
    1
    """
    from .nesting import draw_nesting

    return draw_nesting([require(fit, LinearModel, "plot_nesting") for fit in (model, *others)], ax)

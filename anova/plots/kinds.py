"""Which figure `plot` draws for each kind of result."""

from __future__ import annotations

from functools import singledispatch
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from ...formulae.errors import RStyleError
from ..diagnostics.autocorrelation import Autocorrelations
from ..diagnostics.boxcox import BoxCox
from ..diagnostics.checks.check import ModelCheck, checked
from ..inference.means.result import Means, quantities_of
from ..inference.tukey import TukeyTable
from ..models.capabilities import FittedModel, HasFittedValues
from ..models.fit import require
from ..results.table import Table
from ..screening.comparison import Comparison
from ..screening.screen import Screening
from .assumptions import plot_autocorrelations, plot_boxcox, plot_check
from .curves import plot_comparison, plot_screening
from .diagnostics import plot_diagnostics
from .means import plot_means
from .tests import plot_f_tests, plot_tukey

_USUAL_ID_N = 3


class Request(NamedTuple):
    """The options of `plot`."""

    which: list[Any] | None
    id_n: int
    ax: Any

    def only(self, which: bool = False) -> Any:
        """The axes, for a figure that names no points and, unless `which`, has nothing to pick."""
        if self.which is not None and not which:
            raise RStyleError("which= picks the panels of a fit, or the series of a screen.")
        if self.id_n != _USUAL_ID_N:
            raise RStyleError("id_n= is for the diagnostic panels of a fit. Leave it out.")
        return self.ax


@singledispatch
def draw(result: object, request: Request) -> Figure:
    raise RStyleError(
        f"plot() has no figure for a {type(result).__name__}.", "help(plot) lists what it draws."
    )


@draw.register
def _fit(fit: FittedModel, request: Request) -> Figure:
    return plot_diagnostics(require(fit, HasFittedValues, "plot"), *request)


@draw.register
def _table(table: Table, request: Request) -> Figure:
    return plot_f_tests(table, request.only())


@draw.register
def _tukey(result: TukeyTable, request: Request) -> Figure:
    return plot_tukey(result, request.only())


@draw.register
def _means(means: Means, request: Request) -> Figure:
    return plot_means(quantities_of(means, "plot"), request.only())


@draw.register
def _comparison(result: Comparison, request: Request) -> Figure:
    return plot_comparison(result, request.only())


@draw.register
def _screening(result: Screening, request: Request) -> Figure:
    return plot_screening(result, request.which, request.only(which=True))


@draw.register
def _check(check: ModelCheck, request: Request) -> Figure:
    return plot_check(checked(check), request.id_n, request._replace(id_n=_USUAL_ID_N).only())


@draw.register
def _autocorrelations(result: Autocorrelations, request: Request) -> Figure:
    return plot_autocorrelations(result, request.only())


@draw.register
def _boxcox(result: BoxCox, request: Request) -> Figure:
    return plot_boxcox(result, request.only())

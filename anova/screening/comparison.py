"""`compare_models`: is the extra term of a curve needed, for one series?"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.caller import Caller
from ...formulae.inputs import Vector, Weights
from ...formulae.options import flag, probability
from ..display import curves as layout
from ..display.blocks import Block
from ..display.views import TableView
from ..models.fit import Fit
from ..models.nonlinear.fit import CurveSummary
from ..models.nonlinear.parameters import Bounds, Starts
from .vocabulary import BINDING, LINE, Status

if TYPE_CHECKING:
    from .results import Results


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(TableView):
    """Two curves fitted to one series, and the F test between them.

    Attributes
    ----------
    reduced, full : Fit
        The least-squares fits, as `nls` gives them.
    F, df, p_value
        The textbook test.
    p_calibrated : float
        The p that holds its size. `assumptions` says what it takes the noise to be.
    significant : bool
        Whether `deciding_p`, which `decided_by` names, is below `alpha`. For one series of a
        screen, `q_value` decides.
    status, note : str
        As in a screen's table.

    Examples
    --------
    >>> from rstyle.anova import compare_models
    >>> y = [0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0]
    >>> compare_models(range(11), y).df
    (2, 7)
    """

    _results: Results
    _position: int
    name: Hashable | None
    F: float
    df: tuple[int, int]
    p_value: float
    p_calibrated: float
    q_value: float | None
    deciding_p: float
    decided_by: str
    alpha: float
    significant: bool
    assumptions: str
    status: str
    note: str
    x_name: str
    y_name: str

    @cached_property
    def reduced(self) -> Fit[CurveSummary]:
        """The simpler curve's fit."""
        return Fit(self._results.model(self._results.fits.reduced, self._position))

    @cached_property
    def full(self) -> Fit[CurveSummary]:
        """The complex curve's fit."""
        return Fit(self._results.model(self._results.fits.full, self._position))

    @property
    def x(self) -> Floats:
        """The x of each point that was used."""
        return self._results.fits.data.take(np.array([self._position])).x

    def to_frame(self) -> pd.DataFrame:
        """One row, with the columns of a screen's table."""
        row = slice(self._position, self._position + 1)
        return self._results.table(row, {"significant": self.significant})

    def _blocks(self) -> list[Block]:
        fits, at, blocks = self._results.fits, self._position, layout.heading(self.name)
        for title, own in (("Simpler", fits.reduced), ("Complex", fits.full)):
            formula, names = own.candidate.tree.label, own.candidate.names
            estimates = own.written(at).tolist()
            blocks += layout.fitted_curve(title, formula, names, estimates, own.rss[at])
        return [
            *blocks,
            *layout.remarks(
                self.note,
                is_perfect=fits.full.rss[at] == 0,
                at_limit=bool(self._results.at_limit[at]),
                converged=fits.status[at] == Status.OK,
            ),
            *layout.test_lines(self.F, self.df, self.p_value, self.p_calibrated, self.q_value),
            *layout.wrapped(self.assumptions),
            *layout.verdict(
                self.significant, self.decided_by, self.q_value is not None, self.alpha
            ),
        ]


def comparison_of(
    results: Results, position: int, alpha: float, q_value: float | None = None
) -> Comparison:
    """One series' result. It has a q-value if it is one of a screen."""
    fits, experiment = results.fits, results.experiment
    name = None if q_value is None else experiment.names[position : position + 1].tolist()[0]
    if error := results.failure(position):
        raise error if q_value is None else error.about(f"Series {name} was not tested")
    deciding_p = float(results.deciding_p[position])
    return Comparison(
        results,
        position,
        name=name,
        F=float(fits.f[position]),
        df=(results.pair.extra_df, int(fits.residual_df[position])),
        p_value=float(fits.p_value[position]),
        p_calibrated=float(results.calibration.p[position]),
        q_value=q_value,
        deciding_p=deciding_p,
        decided_by=results.decided_by,
        alpha=alpha,
        significant=(deciding_p if q_value is None else q_value) < alpha,
        assumptions=results.assumptions(bool(results.calibration.on_means[position])),
        status=results.status[position],
        note=results.notes[position],
        x_name=experiment.x_name,
        y_name=experiment.y_name,
    )


def compare_models(
    x: Vector,
    y: Vector,
    *,
    reduced: str = LINE,
    full: str = BINDING,
    start: Starts | Vector | None = None,
    lower: Bounds | None = None,
    upper: Bounds | None = None,
    weights: Weights | None = None,
    alpha: float = 0.05,
    calibrate: bool = True,
) -> Comparison:
    """Fit two nested curves to one series, each at its global optimum, and test the extra term.

    The fits, F and `p_value` are the textbook's. The verdict comes from a calibrated p, which
    allows for the search, for noise that grows with the signal, and for replicates that share
    their error.

    Parameters
    ----------
    x, y : vector
        Series are matched by label. A point with a missing value is left out.
    reduced, full : str
        Formulas in `x` and `y`, in which every other name is a parameter. They default to a line,
        and a line plus a binding term. Curves that are not nested raise ComparisonError.
    start, lower, upper : dict, optional
        By parameter. No start is needed; one that is given is tried too.
    weights : str or vector, optional
        1/variance for each point, or R code such as "1/x^2". They are taken at their word.
        Without them, the noise is learnt from the residuals.
    alpha : float
        The significance level.
    calibrate : bool
        False lets the textbook p decide.

    Returns
    -------
    Comparison

    See Also
    --------
    screen : The same for many series.
    nls, anova, report, plot

    Examples
    --------
    >>> from rstyle.anova import compare_models
    >>> y = [0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0]
    >>> result = compare_models(range(11), y)
    >>> round(result.F, 4), round(result.p_value, 5), result.significant
    (8.8582, 0.01209, True)
    """
    from .pair import Pair  # the search is slow to import
    from .reading import read_experiment
    from .results import Results

    alpha, calibrate = probability("alpha", alpha, 0.05), flag("calibrate", calibrate)
    caller = Caller.capture()
    pair = Pair(reduced, full, start, lower, upper, caller)
    experiment = read_experiment(x, y, None, weights, pair.response, caller, single=True)
    return comparison_of(Results(pair, experiment, calibrate, progress=int), 0, alpha)

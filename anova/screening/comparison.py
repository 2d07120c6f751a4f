"""`compare_models`: is the extra term of a curve needed, for one series?"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.caller import Caller
from ...formulae.errors import ComparisonError, ConvergenceError, DataError, check_probability
from ..display import curves as layout
from ..display.blocks import Block
from ..display.views import TableView
from ..models.fit import Fit
from ..models.nonlinear.fit import CurveSummary
from . import testing
from .pair import BINDING, LINE, Pair
from .series import read_series
from .testing import Tests

_FAILURES = {
    testing.TOO_FEW_POINTS: (
        DataError,
        "There are too few points: the test needs more complete ones than the full model has "
        "parameters.",
    ),
    testing.TOO_FEW_X: (
        DataError,
        "There are too few distinct x: the full model needs at least as many as it has parameters.",
    ),
    testing.NOT_FINITE: (
        DataError,
        "x, y or a weight is infinite. Correct that point, or leave it out.",
    ),
    testing.NEGATIVE_X: (
        DataError,
        "x has negative values, which would put the pole of x/(d + x) among the data. If x is a "
        "log concentration, give the concentration itself, such as 10**x.",
    ),
    testing.UNDEFINED: (
        ConvergenceError,
        "A curve is undefined for these x, whatever its parameters. Check the formulas, the "
        "bounds and the start.",
    ),
    testing.WORSE: (
        ComparisonError,
        "The full model fits worse than the reduced one, so it cannot contain it. Check that the "
        "curves are nested and that the bounds allow the reduced curve, or give a better start.",
    ),
}


class Comparison(TableView):
    """Two curves fitted to one series, and the F test between them.

    Examples
    --------
    >>> from rstyle.anova import compare_models
    >>> y = [0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0]
    >>> compare_models(range(11), y).df
    (2, 7)
    """

    def __init__(
        self, tests: Tests, position: int, alpha: float, q_value: float | None = None
    ) -> None:
        self._tests, self._position = tests, position
        self.status: str = tests.status[position]
        self.name = None if q_value is None else tests.data.names[position]
        self.F, self.p_value = float(tests.f[position]), float(tests.p_value[position])
        if self.status not in (testing.OK, testing.NOT_CONVERGED):
            error, message = _FAILURES.get(self.status, (DataError, self.status + "."))
            raise error(
                message if self.name is None else f"Series {self.name} was not tested. {message}"
            )
        self.p_calibrated = float(tests.p_calibrated[position])
        self.df = (tests.extra_df, int(tests.residual_df[position]))
        self.alpha, self.q_value = alpha, q_value
        self.decided_by = "calibrated p" if tests.is_calibrated[position] else "textbook p"
        self.deciding_p = float(tests.deciding_p[position])
        self.significant = (self.deciding_p if q_value is None else q_value) < alpha
        self.x_name, self.y_name = tests.data.x_name, tests.data.y_name

    @cached_property
    def reduced(self) -> Fit[CurveSummary]:
        return Fit(self._tests.reduced.fit(self._position))

    @cached_property
    def full(self) -> Fit[CurveSummary]:
        return Fit(self._tests.full.fit(self._position))

    @property
    def x(self) -> Floats:
        """The x of each point that was used."""
        data = self._tests.data
        return data.at("x", data.points_of(self._position))

    @property
    def note(self) -> str:
        """Which parameters ended at a limit, such as "d -> infinity"; or "perfect fit"."""
        return str(self._tests.notes[self._position])

    def to_frame(self) -> pd.DataFrame:
        row = self._tests.table(slice(self._position, self._position + 1))
        return row.assign(significant=self.significant, status=self.status, note=self.note)

    def _blocks(self) -> list[Block]:
        blocks = layout.heading(self.name)
        for title, results in (("Simpler", self._tests.reduced), ("Complex", self._tests.full)):
            side, at = results.side, self._position
            estimates = results.estimates[:, at].tolist()
            blocks += layout.fitted_curve(
                title, side.tree.label, side.curve.names, estimates, results.rss[at]
            )
        return [
            *blocks,
            *layout.remarks(self.note, self.status == testing.OK),
            *layout.test_lines(self.F, self.df, self.p_value, self.p_calibrated, self.q_value),
            *layout.verdict(
                self.significant, self.decided_by, self.q_value is not None, self.alpha
            ),
        ]


def compare_models(
    x: Any,
    y: Any,
    *,
    reduced: str = LINE,
    full: str = BINDING,
    start: Any = None,
    lower: Any = None,
    upper: Any = None,
    weights: Any = None,
    alpha: float = 0.05,
    calibrate: bool = True,
) -> Comparison:
    """Fit two nested curves to one series, each at its global optimum, and test the extra term.

    The formulas are in `x` and `y`, and every other name is a parameter. They default to a line,
    and a line plus a binding term with d > 0. `start`, `lower` and `upper` are dicts by parameter.
    `weights` is an array, or R code such as "1/x^2". The calibrated p decides where it exists,
    unless `calibrate` is false.

    >>> y = [0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0]
    >>> result = compare_models(range(11), y)
    >>> round(result.F, 4), round(result.p_value, 5), result.significant
    (8.8582, 0.01209, True)
    """
    check_probability("alpha", alpha, 0.05)
    caller = Caller.capture()
    pair = Pair(reduced, full, start, lower, upper, caller)
    data = read_series(x, y, None, weights, pair.response, caller, single=True)
    return Comparison(Tests(pair, data, calibrate, lambda done: None), 0, alpha)

"""Parts of the search that change its speed and reach, and so show in few answers."""

import numpy as np
from pytest import approx

from rstyle.anova.models.nonlinear.search.marks import _steps_of
from rstyle.anova.models.nonlinear.search.polish import _corrected


def test_curvature_matches_the_step_and_stays_positive():
    curvature, step = np.array([np.diag([4.0, 9.0])] * 2), np.array([[1.0, 2.0]] * 2)
    change = np.array([[3.0, 11.0], [-3.0, -1.0]])
    good, damped = _corrected(curvature, step, change)
    assert good @ step[0] == approx(change[0])  # the secant equation
    assert step[1] @ damped @ step[1] == approx(0.1 * step[1] @ curvature[1] @ step[1])


def test_a_rate_is_sought_up_to_the_closest_step_at_either_end():
    for times in ([2000, 2000.25, 2003, 2010], [2000, 2007, 2009.75, 2010]):
        assert _steps_of(np.array(times), is_shifted=True) == approx([0.25, 10])

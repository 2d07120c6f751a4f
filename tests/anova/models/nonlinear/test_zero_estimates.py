import math

import numpy as np
import pytest

from rstyle.anova import ConvergenceError, coef, nls


@pytest.mark.parametrize("start", [None, 0, 1e-17, 0.3])
@pytest.mark.parametrize("unit", [1, 1e-9])
def test_a_parameter_whose_estimate_is_0_is_estimated(start, unit):
    x, y = np.arange(-2.0, 3), np.array([0.1, 0.8, 2, 0.8, 0.1])
    guesses = {"a": None if start is None else 1, "m": start and start * unit}
    a, m = coef(nls("y ~ a * exp(-((x - m)/unit)^2)", {"x": x * unit, "y": y}, guesses))
    shape = np.exp(-(x**2))  # the data are symmetric, so the peak is at 0
    assert (a, m / unit) == pytest.approx((shape @ y / (shape @ shape), 0), abs=1e-8)


def test_an_idle_parameter_is_named_though_the_users_function_cannot_take_infinity(d):
    def line(x, a, b):
        return a * x + 0 * math.sin(b)

    with pytest.raises(ConvergenceError, match="does not respond to b"):
        nls("y ~ line(x, a, b)", d, {"a": 1, "b": 1})

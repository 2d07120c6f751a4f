import numpy as np
import pytest

from rstyle.anova import coef, nls


@pytest.mark.parametrize("start", [None, 0, 1e-17, 0.3])
@pytest.mark.parametrize("unit", [1, 1e-9])
def test_a_parameter_whose_estimate_is_0_is_estimated(start, unit):
    x, y = np.arange(-2.0, 3), np.array([0.1, 0.8, 2, 0.8, 0.1])
    guesses = {"a": None if start is None else 1, "m": start and start * unit}
    a, m = coef(nls("y ~ a * exp(-((x - m)/unit)^2)", {"x": x * unit, "y": y}, guesses))
    shape = np.exp(-(x**2))  # the data are symmetric, so the peak is at 0
    assert (a, m / unit) == pytest.approx((shape @ y / (shape @ shape), 0), abs=1e-8)

"""Parameters rewritten so as not to move with the units of x, and the way back."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova.models.nonlinear.search.anchors import Anchored
from rstyle.anova.models.nonlinear.search.local import values_at

X = np.array([1e-6, 1e-5, 1e-4])


@pytest.mark.parametrize(
    ("curve", "value", "anchored"),
    [("a/(K + x^n)", 3e-10, 3), ("a/(10^K + x^n)", -9.5, 0.5)],
)
def test_hint_is_measured_at_a_typical_x_and_gives_the_same_curve(posed, curve, value, anchored):
    model, batch = posed(curve, X)
    new = Anchored(model, batch)
    (hint,) = new.hints([{"K": np.array([value]), "n": np.array([2.0])}])
    assert hint["K"] == approx(anchored)
    estimates, written = np.array([[7.0], hint["K"], [2]]), np.array([[7], [value], [2]])
    assert values_at(new.model, new.batch, estimates) == approx(values_at(model, batch, written))
    new.restore(estimates)
    assert estimates == approx(written, rel=1e-9, abs=0)


def test_hint_that_lacks_one_of_the_two_keeps_only_the_exponent(posed):
    assert Anchored(*posed("a/(K + x^n)", X)).hints([{"K": 1}, {"n": 2}]) == [{}, {"n": 2}]


@pytest.mark.parametrize(
    ("curve", "lower"), [("a/(K + x^n)", 1e-12), ("a/(10^K + x^n)", 0), ("a * K^(x^n)", None)]
)
def test_parameter_with_a_true_bound_or_a_base_is_left_as_written(posed, curve, lower):
    model, batch = posed(curve, X, lower={"K": lower})
    assert Anchored(model, batch).model is model

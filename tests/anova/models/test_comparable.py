"""When two fits describe the same observations, and when one contains the other."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ComparisonError, ModelWarning, RStyleError, anova, is_nested, lm, nls, vif


@pytest.mark.parametrize("unit", [2.0**-40, 1.0, 2.0**40])
def test_responses_may_differ_by_rounding_and_by_no_more(d, unit):
    d["y"] *= unit
    assert not np.array_equal(d.y / 10, d.y * 0.1)
    assert is_nested(lm("y ~ 1", d.assign(y=d.y / 10)), lm("y ~ x", d.assign(y=d.y * 0.1)))
    for edited in (d.y * (1 + 1e-12), -d.y):
        with pytest.raises(ComparisonError, match="different values of the response"):
            anova(lm("y ~ 1", d), lm("y ~ x", d.assign(y=edited)))


@pytest.mark.parametrize(
    "labels", [[1, 2] * 6, pd.MultiIndex.from_product([range(3), range(4)])], ids=type
)
def test_rows_go_by_position_where_their_labels_cannot_be_matched(d, labels):
    expected = anova(lm("y ~ 1", d), lm("y ~ x", d))["F"].iloc[1]
    for first, second in ((d, d.set_axis(labels)), (d.set_axis(labels), d)):
        assert anova(lm("y ~ 1", first), lm("y ~ x", second))["F"].iloc[1] == approx(expected)


def test_offsets_may_differ_by_what_the_larger_model_can_fit(d):
    small = lm("y ~ offset(z)", d)
    assert is_nested(small, lm("y ~ x + offset(z + 3*x)", d))
    assert not is_nested(small, lm("y ~ x + offset(3*x - z)", d))


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_nesting_does_not_depend_on_units(d, unit):
    full = lm("y ~ x + I(2*x) + z", d)
    for other, expected in ((d.z, True), (d.z + 1e-9 * d.w, True), (d.z + 1e-4 * d.w, False)):
        assert is_nested(lm("y ~ s", d.assign(s=(d.x + other) * unit)), full) == expected


@pytest.mark.parametrize("unit", [1e-6, 1.0, 1e6])
def test_a_linear_model_contains_a_curve_only_if_it_can_take_its_shape(decay, unit):
    decay["y"] *= unit
    line = nls("y ~ a + b * t", decay, start={"a": unit, "b": unit}, weights="w")
    curve = nls("y ~ A * exp(-k * t)", decay, start={"A": 10 * unit, "k": 0.002}, weights="w")
    cubic = lm("y ~ poly(t, 3)", decay, weights="w")
    expected = anova(lm("y ~ t", decay, weights="w"), cubic)["F"].iloc[1]
    assert anova(line, cubic)["F value"].iloc[1] == approx(expected)
    with pytest.raises(ComparisonError, match="model 2 cannot take the shape of model 1"):
        anova(curve, cubic)


def test_a_list_of_fits_gets_the_advice_that_suits_the_function(d):
    fits = [lm("y ~ x + z", d)] * 2
    with pytest.raises(RStyleError, match=r"write anova\(\*fits\)"):
        anova(fits)
    with pytest.raises(RStyleError, match=r"\[vif\(m\) for m in fits\]"):
        vif(fits)
    with pytest.raises(RStyleError, match=r"got int\.$"):
        anova(3)


def test_a_linear_model_with_an_offset_contains_a_curve_with_the_same_one(d):
    curve = nls("y ~ b * x + z", d, start={"b": 1})
    small, large = lm("y ~ 0 + x + offset(z)", d), lm("y ~ x + w + offset(z)", d)
    assert anova(curve, large)["F value"].iloc[1] == approx(anova(small, large)["F"].iloc[1])


def test_a_linear_model_contains_a_curve_that_fits_perfectly(d):
    d["y"] = d.x / 7 + 0.1
    curve = nls("y ~ a + b * x", d, start={"a": 1, "b": 1})
    with pytest.warns(ModelWarning, match="perfect"):
        assert anova(curve, lm("y ~ x + z", d))["Df"].iloc[1] == 1

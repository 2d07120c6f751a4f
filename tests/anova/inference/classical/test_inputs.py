"""What the classical tests make of awkward input, and what they refuse."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    ComparisonError,
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
    bartlett_test,
    cor_test,
    lm,
    oneway_test,
    p_adjust,
    pairwise_t_test,
    t_test,
    var_test,
)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_a_correlation_has_no_units(d, unit):
    r = np.corrcoef(d.x, d.z)[0, 1]
    assert cor_test(d.x * unit, d.z / unit).statistic == approx(r * math.sqrt(10 / (1 - r**2)))


@pytest.mark.parametrize("sign", [1, -1])
def test_points_on_a_line_have_a_correlation_of_exactly_one(sign):
    x = np.array([-1.0, -1, 1, 1])
    with pytest.warns(ModelWarning, match="exactly on a line"):
        result = cor_test(x, sign * x)
    assert (result.statistic, result.p_value) == (sign * math.inf, 0)
    assert tuple(result.conf_int) == (sign, sign)


@given(st.integers(-30, 30), st.integers(3, 9), st.integers(1, 999))
def test_a_constant_group_has_no_spread_wherever_the_others_lie(tenths, size, far):
    groups = {"flat": [tenths / 10] * size, "other": [far + 0.1, far + 0.7, far + 1.2]}
    with pytest.raises(DataError, match=r'"flat" are all the same'):
        bartlett_test(groups)


def test_a_spread_in_the_last_digits_is_still_a_spread():
    first, second = np.array([-4.0, 0, 4]), np.array([-8.0, 0, 8])
    assert var_test(2.0**50 + first, 2.0**50 + second).statistic == approx(1 / 4)


@pytest.mark.parametrize("formula", ["y ~ a - 1", "y ~ a + offset(x)"])
def test_a_formula_of_groups_takes_no_offset_and_keeps_its_intercept(d, formula):
    with pytest.raises(FormulaError, match="only names the groups"):
        oneway_test(formula, d)


def test_paired_comparisons_need_a_column_for_each_group(d):
    for x, options in (("y ~ dose", {"data": d}), (d.y, {"g": d.dose})):
        with pytest.raises(RStyleError, match=r"a row for each subject(?s:.*)d\.pivot"):
            pairwise_t_test(x, paired=True, **options)


def test_only_hommels_method_limits_the_number_of_tests():
    # p.adjust(c(0.01, 0.02, 0.03, 0.2), "hommel")
    assert list(p_adjust([0.01, 0.02, 0.03, 0.2], "hommel")) == approx([0.04, 0.045, 0.06, 0.2])
    assert list(p_adjust([1e-6], "hochberg", n=20_001)) == approx([0.020001])
    with pytest.raises(RStyleError, match=r"at most 20,000 tests(?s:.*)hochberg"):
        p_adjust([1e-6], "hommel", n=20_001)


@pytest.mark.parametrize(("name", "shown"), [("height", "height"), ("", "x"), (3, "x")])
def test_a_series_goes_by_its_name_if_that_is_a_word(name, shown):
    assert f"data:  {shown}\n" in str(t_test(pd.Series([1.0, 2, 4], name=name)))


def test_vectors_of_unequal_length_are_told_apart_in_the_message(d):
    with pytest.raises(DataError, match=r"the second y\b.*the first y\b"):
        cor_test(d["y"] + 0, d["y"][:5])
    with pytest.raises(DataError, match=r"^z\b.*\by\b"):
        cor_test(d["y"], d["z"][:5])


def test_after_a_formula_comes_only_one_table(d):
    for second, data in ((d.a, None), (d, d)):
        with pytest.raises(RStyleError, match="only its data"):
            t_test("y ~ a", second, data=data)


@pytest.mark.parametrize("formula", ["Pair(x, z) ~ a", "Pair(x) ~ 1", "Pair(x, y, z) ~ 1"])
def test_a_pair_is_two_columns_and_nothing_else(d, formula):
    with pytest.raises(FormulaError, match=r"Pair\(before, after\) ~ 1"):
        t_test(formula, d)


def test_fits_are_dependent_if_either_lies_mostly_within_the_other(d):
    whole, part = lm("y ~ x", d), lm("y ~ x", d[:4])
    for fits in ((whole, part), (part, whole)):
        with pytest.raises(ComparisonError, match="share their observations"):
            var_test(*fits)


def test_the_means_of_long_samples_are_right_to_the_last_digit():
    first, second = 1e6 + np.random.default_rng(1).uniform(size=(2, 2**15))
    found = t_test(first, second).estimate
    assert list(found) == approx([math.fsum(each) / 2**15 for each in (first, second)], abs=1.2e-10)

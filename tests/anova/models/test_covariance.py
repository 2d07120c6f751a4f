"""What `vcov=` accepts as the covariance of a fit."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ComparisonError, RStyleError, coeftest, lm, vcov, vcovHC


def errors(fit, matrix):
    return coeftest(fit, vcov=matrix)["Std. Error"].dropna().tolist()


def test_a_matrix_may_leave_out_the_aliased_coefficients(d):
    fit = lm("y ~ x + I(2*x) + z", d)
    assert errors(fit, np.diag([1.0, 4, 9])) == approx([1, 2, 3])
    assert errors(fit, np.diag([1.0, 4, np.nan, 9])) == approx([1, 2, 3])
    with pytest.raises(ComparisonError, match="each of the 3 coefficients"):
        errors(fit, np.eye(2))


@pytest.mark.parametrize("given", ["HC3", [[1, 0], [0, 1]], np.eye(2, dtype=bool)])
def test_only_a_matrix_of_numbers_is_a_covariance(d, given):
    with pytest.raises(RStyleError, match="must be a matrix of numbers"):
        errors(lm("y ~ x", d), given)


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
@pytest.mark.parametrize(
    "matrix",
    [[[1, 1.01], [1.01, 1]], [[1, 0.5], [0.4, 1]], [[1, 0], [0, -1]], [[1, np.nan], [np.nan, 1]]],
)
def test_an_impossible_covariance_is_refused_in_any_units(d, matrix, unit):
    with pytest.raises(RStyleError, match="not a covariance matrix"):
        errors(lm("y ~ x", d), unit * np.array(matrix))


@pytest.mark.parametrize("level", [0, 1e9])
def test_a_covariance_serves_the_same_fit_from_shuffled_rows(d, level):
    d["y"] += level
    fit, shuffled = lm("y ~ x + z", d), lm("y ~ x + z", d.sample(frac=1, random_state=1))
    assert errors(shuffled, vcovHC(fit)) == approx(errors(fit, vcovHC(fit)), rel=1e-5)


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_a_covariance_of_slightly_other_data_is_refused_in_any_units(d, unit):
    d["y"] *= unit
    other = d.assign(y=d.y + pd.Series({1: 0.001 * unit}).reindex(d.index, fill_value=0))
    with pytest.raises(ComparisonError, match="comes from another fit"):
        errors(lm("y ~ x", d), vcov(lm("y ~ x", other)))

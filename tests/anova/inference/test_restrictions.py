"""How hypotheses and functions of the coefficients are read, and what is said of faulty ones."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    ComparisonError,
    FormulaError,
    RStyleError,
    coef,
    confint,
    deltaMethod,
    emmeans,
    gls,
    linearHypothesis,
    lm,
    nls,
    summary,
    vcov,
    vcovHC,
)


@pytest.fixture
def fit(d):
    return lm("y ~ x + z + w + a", d)


def test_chi_squared_is_the_wald_statistic_and_only_least_squares_shows_residual_df(d, decay):
    curve = nls("y ~ A * exp(-k * t)", decay, start={"A": 10, "k": 0.002})
    for model, names, shows_df in (
        (curve, ["A", "k"], True),
        (gls("y ~ z + w", d), ["z", "w"], False),
    ):
        values = coef(model)[names]
        wald = values @ np.linalg.solve(vcov(model).loc[names, names], values)
        table = linearHypothesis(model, names, test="Chisq").to_frame()
        assert table["Chisq"].iloc[1] == approx(wald)
        assert table["Pr(>Chisq)"].iloc[1] == approx(stats.chi2.sf(wald, 2))
        assert ("Res.Df" in table) == shows_df
        assert "Res.Df" in linearHypothesis(model, names, test="F").to_frame()


def test_a_redundant_hypothesis_names_just_those_that_imply_it(fit):
    with pytest.raises(ComparisonError, match="redundant") as error:
        linearHypothesis(fit, ["x = 1", "w = 5", "3 z = 6", "2 x + 4 z = 10"])
    assert 'follows from "x = 1" and "3 z = 6".' in str(error.value)
    with pytest.raises(ComparisonError, match='cannot hold with "x = 1" and "3 z = 6"'):
        linearHypothesis(fit, ["x = 1", "w = 5", "3 z = 6", "2 x + 4 z = -10"])


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_hypotheses_are_independent_in_any_units(d, unit):
    scaled = lm("y ~ x + z", d.assign(z=d.z * unit))
    found = linearHypothesis(scaled, [f"x + {unit} z = 0", f"x - {unit} z = 0"])
    assert found["F"].iloc[1] == approx(summary(lm("y ~ x + z", d)).fstatistic.iloc[0])


@pytest.mark.parametrize("rows", [[[0, 1, np.nan, 0, 0]], [[]], [[0, 1, 0, 0, np.inf]]])
def test_a_matrix_needs_a_number_in_every_place(fit, rows):
    with pytest.raises(RStyleError, match="with none missing"):
        linearHypothesis(fit, rows)


def test_intercept_names_the_constant_unless_a_column_has_that_name(d):
    fit = lm("y ~ Intercept", d.assign(Intercept=d.x))
    for name in ("Intercept", "(Intercept)"):
        assert deltaMethod(fit, name)["Estimate"].iloc[0] == approx(coef(fit)[name])
    with pytest.raises(FormulaError, match='no coefficient "Intercept"'):
        deltaMethod(lm("y ~ 0 + x", d), "Intercept")


def test_a_space_keeps_two_words_apart(d):
    fit = lm("y ~ x", d)
    with pytest.raises(FormulaError):
        deltaMethod(fit, "x * 1 2")


def test_only_a_factors_baseline_is_called_a_level_without_a_coefficient(fit):
    with pytest.raises(FormulaError, match=r'none of its own.*emmeans\(m, "~ a"\)'):
        linearHypothesis(fit, "ap = 0")
    for name in ("ar", "p"):
        with pytest.raises(FormulaError, match=f'no coefficient "{name}"') as error:
            linearHypothesis(fit, f"{name} = 0")
        assert "level" not in str(error.value)


@pytest.mark.parametrize("names", [["b0"], ["b0", "b0"], ["b0", 1], "ab"])
def test_parameter_names_are_one_distinct_word_for_each_coefficient(d, names):
    with pytest.raises(RStyleError, match="list of 2 distinct names"):
        deltaMethod(lm("y ~ x", d), "b0", parameterNames=names)


@pytest.mark.parametrize("options", [{"parm": "p"}, {"vcov": vcovHC}])
def test_intervals_of_means_take_no_options_meant_for_coefficients(fit, options):
    with pytest.raises(RStyleError, match=r"emmeans\(\) takes vcov="):
        confint(emmeans(fit, "~ a"), **options)

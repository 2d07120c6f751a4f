"""Which comparisons `report` chooses for one fit, and which claims it makes for two."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import coef, compare_models, lm, nls, predict, report


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("right", ["g", "g * x", "0 + g + x", "g + a"])
@pytest.mark.parametrize(
    ("scheme", "gone"), [("treatment", "1"), ("treatment", "2"), ("SAS", "3"), ("sum", "1")]
)
def test_a_level_of_weight_zero_is_read_as_if_its_rows_were_absent(d, right, scheme, gone):
    d["g"], d["y"] = d.dose.astype(str), np.sqrt(d.y)
    weighted = lm(
        f"y ~ {right}", d, weights=(d.g != gone) * 1.0, contrasts={"g": f"contr.{scheme}"}
    )
    found = report(weighted).to_frame()
    expected = report(lm(f"y ~ {right}", d[d.g != gone])).to_frame()
    assert found.sentence.tolist() == expected.sentence.tolist()


def test_each_factor_is_compared_with_its_own_baseline(d):
    fit = lm("y ~ a + b", d, contrasts={"b": "contr.SAS"})
    assert report(fit).to_frame().estimate.to_dict() == approx(coef(fit).to_dict())


def test_a_coefficient_with_no_reading_is_given_as_it_is(d):
    fit = lm("y ~ x + z + I(x * z)", d)
    assert report(fit).to_frame().estimate.to_dict() == approx(coef(fit).to_dict())


@pytest.mark.parametrize("levels", [40, 41])
def test_forty_readings_are_given_and_any_more_are_pointed_to(levels):
    data = {"g": np.repeat(np.arange(levels), 2), "y": np.sin(np.arange(2 * levels))}
    result = report(lm("y ~ factor(g)", data))
    assert len(result.to_frame()) == 40
    assert ("summary() has the rest" in words(result)) == (levels > 40)


def test_other_variables_are_said_to_be_held_only_if_there_are_some(d):
    assert "other variables fixed" in words(report(lm("y ~ x + z", d)))
    assert "other variables fixed" not in words(report(lm("y ~ I(x * z)", d)))


@pytest.mark.parametrize(
    ("shift", "is_beyond"), [(0, True), (-1, False), (-12, False), (-13, True)]
)
def test_an_intercept_is_an_extrapolation_on_either_side_of_the_data(d, shift, is_beyond):
    sentence = report(lm("y ~ x", d.assign(x=d.x + shift))).to_frame().sentence.iloc[0]
    assert ("extrapolation" in sentence) == is_beyond


@pytest.mark.parametrize(
    ("response", "unit", "step"), [("y", 0.01, 1), ("log(y)", 0.01, 0.1), ("log(y)", 10, 1)]
)
def test_a_percentage_is_for_a_step_that_the_data_span(d, response, unit, step):
    sentence = report(lm(f"{response} ~ x", d.assign(x=d.x * unit))).to_frame().sentence["x"]
    assert f"where x is {step} higher" in sentence


@pytest.mark.parametrize(
    ("covariate", "subject"),
    [
        ("x", "The slope of y against x is"),
        ("log(x)", "The difference in the mean of y where x is 10% higher is"),
        ("scale(x)", "The difference in the mean of y where x is 1 standard deviation higher is"),
    ],
)
def test_only_a_step_of_one_unit_is_called_a_slope(d, covariate, subject):
    assert report(lm(f"y ~ {covariate} * a", d)).to_frame().sentence.iloc[-1].startswith(subject)


def test_dates_move_by_a_day(d):
    days = (pd.Timestamp("2024-03-01") + pd.to_timedelta(d.x, "D")).dt.date
    row = report(lm("y ~ day", d.assign(day=days))).to_frame().loc["day"]
    assert "where day is 1 day later" in row.sentence
    assert row.estimate == approx(np.polyfit(d.x, d.y, 1)[0])


@pytest.mark.parametrize(("unit", "ends"), [(np.pi, (12.6, 28.3)), (np.pi / 1e3, (0.0126, 0.0283))])
def test_a_curve_is_read_between_its_quartiles_rounded_to_three_figures(d, unit, ends):
    fit = lm("y ~ poly(x, 2)", d.assign(x=d.x * unit))
    table = report(fit).to_frame()
    assert re.search("at x = {1} than at x = {0} ".format(*ends), table.sentence.iloc[1])
    assert table.estimate.iloc[1] == approx(np.diff(predict(fit, {"x": ends})).item())
    assert "extrapolation" not in " ".join(table.sentence)


def test_a_curve_in_times_is_read_at_times_that_are_in_the_data(d):
    d["t"] = pd.Timestamp("2024-03-01 00:00:07") + pd.to_timedelta(d.x, "D")
    sentence = report(lm("y ~ poly(t, 2)", d)).to_frame().sentence.iloc[1]
    assert "at t = 2024-03-10 00:00:07 than at t = 2024-03-05 00:00:07" in sentence


def test_a_line_against_a_curve_names_no_coefficient_and_is_approximate(decay):
    line = lm("y ~ t", decay)
    curve = nls("y ~ a + b * t + c * t^2", decay, {"a": 9, "b": 0, "c": 0})
    text = words(report(line, curve))
    assert "H0: the reduced model is adequate" in text
    assert "under test" not in text
    assert "F distribution is an approximation" in text


def test_two_curves_are_compared_by_the_parameter_that_is_added(decay):
    small = nls("y ~ A * exp(-k * t)", decay, {"A": 10, "k": 0.002})
    large = nls("y ~ A * exp(-k * t) + c", decay, {"A": 10, "k": 0.002, "c": 1})
    assert "The parameter under test is c." in words(report(small, large))


def test_the_laws_of_noise_are_stated_only_if_they_decide():
    x, y = np.arange(11), [0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0]
    assert "does not rest on the table's p" in words(report(compare_models(x, y)))
    assert "does not rest" not in words(report(compare_models(x, y, calibrate=False)))


def test_a_coefficient_that_stands_in_for_a_term_has_its_t_test(d):
    text = words(report(lm("y ~ x", d), lm("y ~ poly(x, 2)", d)))
    assert "t test of poly(x, 2)2 in the full model" in text
    assert "has poly(x, 2) in place of x" in text


@pytest.mark.parametrize(
    ("reduced", "full", "question"),
    [
        ("x", "x + z + offset(2 * z)", "Does the full model describe"),
        ("x + offset(z)", "x + z", "Does the full model describe"),
        ("x", "x + I(x^2.5)", "depart from a straight line"),
        ("x + I(x^2) + a", "x * a + I(x^2)", "Does the curve in x differ between levels of a"),
        ("x + x:z + x:w + a", "x * a + x:z + x:w", "Does the slope of x differ between levels"),
        ("x", "x * a + x:z", "Does at least one of a, x:a and x:z help"),
        ("x + a", "x + a + z + x:z", "Does at least one of z and x:z help"),
        ("b", "b * a", "Does at least one of a and b:a help"),
    ],
)
def test_the_question_claims_no_more_than_the_terms_show(d, reduced, full, question):
    assert question in report(lm(f"y ~ {reduced}", d), lm(f"y ~ {full}", d)).question

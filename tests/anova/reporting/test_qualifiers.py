"""A report mentions weights, offsets and its own limits exactly when they apply."""

import pandas as pd
import pytest

from rstyle.anova import aov, lm, model_tables, report, tidy
from rstyle.datasets import load_dataset


def words(*fits):
    return " ".join(str(report(*fits)).split())


@pytest.mark.parametrize(
    ("phrase", "formula", "weights"),
    [
        ("12 observations, with weights", "y ~ x", "w"),
        ("variation of y less its offset", "y ~ x + offset(z)", None),
    ],
)
def test_a_qualifier_is_there_only_when_true(d, phrase, formula, weights):
    assert phrase in words(lm(formula, d, weights=weights))
    assert phrase not in words(lm("y ~ x", d))


def test_a_fit_too_small_to_check_says_so(d):
    assert "too few residual df to check" in words(lm("y ~ z", d[:3]))
    assert "too few residual df to check" not in words(lm("y ~ z", d))


def test_only_a_logarithm_is_read_on_the_scale_of_its_column(d):
    def sentence(response):
        return report(lm(f"{response} ~ x", d)).to_frame().sentence["x"]

    assert "sqrt(y)" in sentence("sqrt(y)")
    assert "log(y)" not in sentence("log(y)")


def test_the_intercept_of_a_date_is_at_1970_and_that_of_a_duration_at_0(d):
    lasted = pd.to_timedelta(d.x, "D")
    assert "t is the start of 1970" in words(
        lm("y ~ t", d.assign(t=pd.Timestamp(2024, 1, 1) + lasted))
    )
    assert "t = 0" in words(lm("y ~ t", d.assign(t=lasted)))


def test_a_three_way_interaction_is_asked_about_by_all_its_variables(d):
    question = report(lm("y ~ (x + z + a)^2", d), lm("y ~ x * z * a", d)).question
    assert question == "Does the interaction of x and z depend on a?"


def test_the_error_beside_a_mean_is_named_as_that_of_a_difference():
    fit = aov("weight ~ group", load_dataset("PlantGrowth"))
    # model.tables(fit, "effects", se = TRUE) and model.tables(fit, "means", se = TRUE)
    effects, means = (tidy(model_tables(fit, kind, se=True)) for kind in ("effects", "means"))
    assert effects["std.error"].iloc[-1] == pytest.approx(0.1971, abs=5e-5)
    assert means["std.error.difference"].iloc[-1] == pytest.approx(0.2788, abs=5e-5)

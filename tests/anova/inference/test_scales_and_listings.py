"""The way back from a transformed response, and which rows a table lists, in what order."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rstyle.anova import (
    ModelWarning,
    alias,
    aov,
    cld,
    coef,
    coeftest,
    deltaMethod,
    emmeans,
    equations,
    inverse_predict,
    lm,
    pairs,
    regrid,
    shapiro_test,
    step,
    t_test,
    vcov,
    vcovHC,
)

SMALL = {"y": [1.0, 2, 4, 7, 8, 12], "g": list("aaabbb")}


@pytest.mark.parametrize("response", ["I(-y)", "I(y * 2 / 3 * 5)", "I(y + 1 - 4 + 2 + 7)"])
def test_means_of_a_linear_function_of_y_come_back_as_those_of_y(response):
    means = emmeans(lm(f"{response} ~ g", SMALL), "g", type="response")
    assert means["response"].tolist() == pytest.approx([7 / 3, 9])


def test_regrid_heads_means_as_responses_and_their_contrasts_as_ratios(d):
    means = emmeans(lm("log(y) ~ a", d), "a", type="response")
    p, q = np.exp(np.log(d.y).groupby(d.a).mean())
    # The headings are those of emmeans::regrid(e) and regrid(pairs(e)).
    assert regrid(means)["response"].tolist() == pytest.approx([p, q])
    assert regrid(pairs(means))["ratio"].tolist() == pytest.approx([p / q])


@given(st.permutations([0, 10, 20, 30]), st.booleans())
def test_letters_run_down_the_table_whichever_way_it_is_sorted(centres, falling):
    data = {"y": np.add.outer(centres, [-0.1, 0.1]).ravel(), "g": list("ppqqrrss")}
    table = cld(emmeans(lm("y ~ g", data), "g"), reversed=falling)
    assert table["emmean"].tolist() == pytest.approx(sorted(centres, reverse=falling))
    assert table[".group"].tolist() == list("abcd")


def test_a_number_that_is_cut_into_groups_keeps_its_own_values(d):
    # emmeans(lm(y ~ cut(dose, c(0, 1, 3)) + b, d), "b") averages over the three doses.
    means = emmeans(lm("y ~ cut(dose, c(0, 1, 3)) + b", d), "b")
    assert means["emmean"].tolist() == pytest.approx([5.952173913, 10.991304348])


def test_step_drops_aliased_terms_from_the_last_to_the_first(d):
    # step(lm(y ~ x + I(2 * x) + z + I(2 * z), d), trace = 0)$anova
    path = step(lm("y ~ x + I(2 * x) + z + I(2 * z)", d), trace=0).anova
    assert re.findall(r"- I\(2 \* (.)\)", str(path)) == ["z", "x"]


def test_a_whole_numbered_covariate_is_held_at_its_unrounded_mean(d):
    means = emmeans(lm("y ~ x", d), "x")
    assert "6.5" in str(means).split()
    assert means["emmean"].tolist() == pytest.approx([d.y.mean()])


def test_an_aliased_coefficient_is_listed_where_r_lists_it(d):
    # lmtest::coeftest(m), coeftest(m, vcovHC), and coeftest() of the same model from aov()
    formula, kept = "y ~ x + I(2 * x) + z", ["(Intercept)", "x", "z"]
    fit = lm(formula, d)
    assert list(coeftest(fit).to_frame().index) == list(coef(fit).index) == list(vcov(fit))
    assert list(coeftest(aov(formula, d)).to_frame().index) == kept == list(vcov(fit, False))
    robust = coeftest(fit, vcovHC)["t value"]
    assert dict(robust) == pytest.approx(dict(zip(kept, [4.25519, 19.43229, -1.0023])), abs=1e-5)


def test_an_alias_is_written_in_fractions_and_a_small_weight_is_not_lost(d):
    rows = str(alias(lm("y ~ x + z + I(x/3) + I(x + z/10000)", d))).strip().splitlines()
    assert rows[-2].split()[-3:] == ["0", "1/3", "0"]
    assert float(rows[-1].split()[-1]) == pytest.approx(1e-4)


def test_a_coefficient_may_have_the_name_of_a_function(d):
    fit = lm("y ~ log", d.assign(log=d.x))
    found = deltaMethod(fit, "log(log)")["Estimate"]
    assert found.tolist() == pytest.approx([np.log(np.polyfit(d.x, d.y, 1)[0])])


def test_a_sample_loses_its_missing_values_and_no_others():
    values = [1, 2, 4, 9, 3]
    with_gaps = [np.nan, *values[:2], np.nan, *values[2:]]
    assert shapiro_test(with_gaps).statistic == pytest.approx(stats.shapiro(values)[0], abs=1e-6)
    assert t_test(with_gaps).statistic == pytest.approx(stats.ttest_1samp(values, 0)[0])


def test_unsorted_letters_start_with_the_first_mean():
    data = {"y": [-1, 1, 19, 21, -1, 1.2], "g": list("ppqqrr")}
    # multcomp::cld(emmeans(lm(y ~ g), "g"), sort = FALSE, Letters = letters)
    assert cld(emmeans(lm("y ~ g", data), "g"), sort=False)[".group"].tolist() == list("aba")


def test_a_difference_that_is_only_rounding_is_printed_as_0():
    data = {"y": [0.1, 0.5, 0.2, 0.4, 5, 6], "g": list("aabbcc")}
    rows = str(pairs(emmeans(lm("y ~ g", data), "g"))).splitlines()
    assert rows[1].split()[:4] == ["a", "-", "b", "0.0"]  # as emmeans prints it


def test_equations_run_through_the_last_factor_fastest(d):
    found = list(equations(lm("y ~ x + a + b", d)))
    assert found == sorted(found)
    assert len(found) == 4


def test_a_response_near_the_top_of_a_falling_curve_has_no_lower_limit():
    x = np.arange(1.0, 13)
    fit = lm("y ~ plogis(x - 6)", {"x": x, "y": 9 / (1 + np.exp(x - 6)) + np.sin(x * x) / 4})
    with pytest.warns(ModelWarning, match="no limit on one side of x"):
        found = inverse_predict(fit, 8.8).iloc[0]
    assert np.isnan(found.lwr)
    assert found.x < found.upr < 6

"""Tables of tests in their corners: no terms, no noise, another covariance, models that clash."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from rstyle.anova import (
    Anova,
    ComparisonError,
    ModelWarning,
    RStyleError,
    alias,
    anova,
    eta_squared,
    gls,
    intervals,
    lm,
    omega_squared,
    vcov,
    vcovHC,
)
from rstyle.datasets import load_dataset


def shares(sizes):
    return sizes.to_frame().select_dtypes(float).iloc[:, 0].tolist()


def test_a_model_of_only_an_intercept_gets_the_type_three_test(d):
    with pytest.warns(ModelWarning, match="only an intercept"):
        table = Anova(lm("y ~ 1", d))
    assert str(table) == str(Anova(lm("y ~ 1", d), type=3))
    assert table["F value"].iloc[0] == approx(stats.ttest_1samp(d.y, 0).statistic ** 2)


@pytest.mark.parametrize("covariance", [None, vcovHC])
def test_every_row_knows_the_df_of_its_denominator(d, covariance):
    assert tuple(Anova(lm("y ~ x + z + a", d), vcov=covariance).denominator_df) == (8,) * 4


def test_a_perfect_fit_explains_all_that_a_smaller_one_leaves(d):
    d["line"] = 2 * d.x + 1
    with pytest.warns(ModelWarning, match="perfect"):
        table = anova(lm("line ~ 1", d), lm("line ~ x", d), lm("line ~ x + z", d))
    assert table["Sum of Sq"].tolist()[1:] == [approx(4 * 143), 0]


def test_wald_tests_of_an_aliased_fit_are_its_f_tests_under_its_own_covariance(d):
    fit = lm("y ~ x + I(2*x) + z + a", d)
    wald, usual = anova(fit, vcov=lambda m: vcov(m)), anova(fit)
    assert wald["F"].dropna().to_dict() == approx(usual["F value"].dropna().to_dict())


@pytest.mark.parametrize(
    ("fitter", "options"),
    [(lm, {}), (lm, {"vcov": vcovHC}), (lambda *given: gls(*given, method="ML"), {})],
)
def test_a_clash_names_the_models_by_their_places(d, fitter, options):
    first, second = fitter("y ~ 1", d), fitter("y ~ x", d)
    with pytest.raises(ComparisonError, match=r"(?i)model 2(?s:.*)model 3|models 2 and 3") as error:
        anova(first, second, fitter("y ~ z + a", d), **options)
    assert "odel 1" not in str(error.value)
    with pytest.raises(ComparisonError) as error:
        anova(first, second, fitter("log(y) ~ x + z", d), **options)
    assert {*"23"} == {*filter(str.isdigit, str(error.value))}


@pytest.mark.parametrize("unit", [1e-12, 1.0, 1e12])
@pytest.mark.parametrize("other", [1e-12, 1.0, 1e12])
def test_an_alias_has_just_its_true_parts_in_any_units(d, unit, other):
    d = d.assign(u=d.x / 7 * unit, s=(d.x / 7 + d.z / 3) * other)
    found = alias(lm("y ~ u + z + w + s", d)).to_frame().loc["s"]
    assert found.tolist() == approx([0, other / unit, other / 3, 0], rel=1e-9, abs=0)


def test_partial_shares_from_f_alone_are_those_from_sums_of_squares(d):
    small, large = lm("y ~ z", d), lm("y ~ z + factor(dose) + a", d)
    table = anova(small, large)
    gain, (_, rss), (_, f) = table["Sum of Sq"].iloc[1], table["RSS"], table["F"]
    for fits in ((small, large), (large, small)):
        assert shares(eta_squared(anova(*fits))) == approx([gain / (gain + rss)])
        # effectsize::F_to_omega2(f, 3, 7)
        assert shares(omega_squared(anova(*fits))) == approx([3 * (f - 1) / (3 * (f - 1) + 11)])


def test_a_term_without_df_has_no_share(d):
    found = shares(eta_squared(Anova(lm("y ~ x + I(2*x) + z", d))))
    assert np.isnan(found).tolist() == [True, True, False]


def test_effect_sizes_without_intervals_take_no_alternative(d):
    fit = lm("y ~ a + z", d)
    assert shares(eta_squared(fit, ci=None)) == shares(eta_squared(fit))
    with pytest.raises(RStyleError, match="leave out ci=None"):
        eta_squared(fit, ci=None, alternative="less")


@pytest.mark.parametrize("noise", [1, 1e-2, 1e-4])
def test_limits_of_a_share_put_its_f_in_the_tails(noise):
    plants = load_dataset("PlantGrowth")
    means = plants.groupby("group", observed=True).weight.transform("mean")
    plants["weight"] = 3 * means + noise * (plants.weight - means)
    fit = lm("weight ~ group", plants)
    f = anova(fit)["F value"].iloc[0]
    limits = eta_squared(fit, alternative="two.sided").to_frame().iloc[0, -2:]
    for share, below in zip(limits, (0.975, 0.025)):
        noncentrality = 27 * share / (1 - share)
        if noise > 1e-4:
            assert stats.ncf.cdf(f, 2, 27, noncentrality) == approx(below, rel=1e-6)
        else:  # the numerator is then as good as constant
            assert stats.chi2.sf(27 * noncentrality / (2 * f), 27) == approx(below, rel=1e-4)


def test_limits_of_a_huge_effect_allow_for_the_numerators_noise():
    rng = np.random.default_rng(1)
    group = np.arange(30_000) % 3
    fit = lm("y ~ factor(g)", {"g": group, "y": 25 * group + rng.normal(size=len(group))})
    f, df = anova(fit)["F value"].iloc[0], len(group) - 3
    share = eta_squared(fit).to_frame().iloc[0, -2]
    exact = optimize.brentq(lambda nc: stats.ncf.cdf(f, 2, df, nc) - 0.95, 1.9 * f, 2 * f)
    assert df * share / (1 - share) == approx(exact, rel=5e-6)


def test_intervals_leave_out_a_correlation_that_was_fixed():
    fit = gls(
        "dist ~ speed",
        load_dataset("cars"),
        correlation="corAR1(0.2, fixed = TRUE)",
        weights="varPower()",
    )
    found = intervals(fit, 0.9)
    assert list(found.to_frame().index) == ["(Intercept)", "speed", "power", "sigma"]
    assert str(found).startswith("Approximate 90% confidence intervals")

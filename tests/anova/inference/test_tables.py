"""Sequential tables, comparisons, and the checks that refuse an invalid comparison."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    ComparisonError,
    ModelWarning,
    RStyleError,
    anova,
    coef,
    is_nested,
    lm,
    summary,
)


def test_terms_are_tested_in_the_order_written(d):
    table = anova(lm("y ~ x + a", d)).to_frame()
    assert list(table.index) == ["x", "a", "Residuals"]
    assert table.loc["a", "Sum Sq"] == approx(0.117, abs=5e-4)
    assert table.loc["a", "Pr(>F)"] == approx(0.5718, abs=5e-5)


def test_sums_of_squares_are_weighted(d):
    squares = anova(lm("y ~ a + x", d, weights="w"))["Sum Sq"]
    assert squares.tolist()[:2] == approx([322.62, 155.37], abs=5e-3)


def test_nested_factor_gets_only_its_own_df(d):
    row = anova(lm("y ~ a/s", d.assign(s=d.a + d.b))).to_frame().loc["a:s"]
    assert row["Df"] == 2
    assert row["Sum Sq"] == approx(37.222, abs=5e-4)
    assert row["Pr(>F)"] == approx(0.04783, abs=5e-6)


def test_aliased_column_gets_na(d):
    estimates = coef(lm("y ~ x + x2", d.assign(x2=2 * d.x)))
    assert estimates["x"] == approx(1.12133, abs=5e-6)
    assert np.isnan(estimates["x2"])


def test_largest_model_gives_every_denominator(d):
    table = anova(lm("y ~ 1", d), lm("y ~ a", d), lm("y ~ a + x", d))
    assert table["F"][2] == approx(333.85, abs=5e-3)
    assert table["Pr(>F)"][2] == approx(2.012e-08, abs=5e-12)


def test_larger_model_may_come_first(d):
    row = anova(lm("y ~ x + z", d), lm("y ~ x", d)).to_frame().loc[2]
    assert row[["Df", "F", "Pr(>F)"]].tolist() == approx([-1, 1.8855, 0.2029], abs=5e-5)


def test_models_that_are_not_nested_are_refused(d):
    with pytest.raises(ComparisonError, match=r"not nested.*has z,.*AIC"):
        anova(lm("y ~ z", d), lm("y ~ x + a", d))


def test_denominator_must_contain_every_model(d):
    with pytest.raises(ComparisonError, match="Models 1 and 3 are not nested"):
        anova(lm("y ~ x + z", d), lm("y ~ x", d), lm("y ~ x + a + b", d))


def test_missing_value_is_named_and_the_cure_works(d):
    d.loc[12, "z"] = np.nan
    with pytest.raises(ComparisonError, match=r"row 12.*z is missing.*subset='!is.na\(z\)'"):
        anova(lm("y ~ x", d), lm("y ~ x + z", d))
    table = anova(lm("y ~ x", d, subset="!is.na(z)"), lm("y ~ x + z", d))
    assert table["Pr(>F)"][2] == approx(0.4914, abs=5e-5)


def test_equally_many_but_other_rows_are_refused(d):
    d.loc[12, "z"] = np.nan
    with pytest.raises(ComparisonError, match=r"different rows.*row 12.*row 1,"):
        anova(lm("y ~ x", d, subset="-1"), lm("y ~ x + z", d))


def test_other_response_is_refused(d):
    with pytest.raises(ComparisonError, match=r"different responses, y and log\(y\)"):
        anova(lm("y ~ x", d), lm("log(y) ~ x + z", d))
    with pytest.raises(ComparisonError, match="different values of the response"):
        anova(lm("y ~ x", d), lm("y ~ x + z", d.assign(y=d.y + d.w)))


def test_other_weights_are_refused(d):
    with pytest.raises(ComparisonError, match="different weights"):
        anova(lm("y ~ x", d), lm("y ~ x + z", d, weights="w"))


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.sort_values("z"),
        lambda d: d.reset_index(drop=True),
        lambda d: d.set_axis(list("abcdefghijkl")),
        lambda d: d.set_axis([7] * 12),
        lambda d: d.set_axis(d.index[::-1]),
    ],
)
def test_sorting_or_relabelling_does_no_harm(d, change):
    table = anova(lm("y ~ x", d), lm("y ~ x + z", change(d)))
    assert table["F"][2] == approx(1.8855, abs=5e-5)


def test_badly_scaled_models_are_still_nested(d):
    # Like Longley's data: large means, and columns that nearly repeat each other.
    d = d.assign(year=1946 + d.x, gnp=2e5 + 3e4 * d.x + 100 * d.z, people=1e5 + 2e3 * d.x + d.w)
    full = lm("y ~ year + gnp + people + I(year^2)", d)
    for right in ("gnp", "I(gnp + 5 * people)", "poly(year, 2)", "z + w"):
        assert is_nested(lm(f"y ~ {right}", d), full)
    assert not is_nested(lm("y ~ dose", d), full)


@pytest.mark.parametrize(
    ("reduced", "full", "expected"),
    [
        ("y ~ dose", "y ~ factor(dose)", True),
        ("y ~ factor(dose)", "y ~ dose", False),
        ("y ~ offset(x)", "y ~ x", True),
        ("y ~ offset(z)", "y ~ x", False),
        ("y ~ 1", "y ~ x + offset(z)", False),
        ("y ~ 1", "y ~ 0 + a", True),
        ("y ~ 1", "y ~ 0 + x + z", False),
        ("y ~ I(1e7 + x + z/10)", "y ~ x + a", False),
        ("y ~ factor(dose)", "y ~ x + z + C(factor(dose), poly, 1)", False),
    ],
)
def test_nesting_is_about_spaces_not_names(d, reduced, full, expected):
    assert is_nested(lm(reduced, d), lm(full, d)) is expected


def test_same_name_with_other_values_is_not_nested(d):
    assert not is_nested(lm("y ~ x", d.assign(x=d.dose)), lm("y ~ x + z", d))


def test_perfect_fit_says_so(d):
    d["y"] = 2 * d.x + 1
    for verb in (summary, anova, lambda m: anova(lm("y ~ 1", d), m)):
        with pytest.warns(ModelWarning, match="essentially perfect"):
            verb(lm("y ~ x", d))


def test_no_change_in_df_is_exactly_no_change_in_rss(d):
    row = anova(lm("y ~ x + z", d), lm("y ~ I(x + z) + I(x - z)", d)).to_frame().loc[2]
    assert (row["Df"], row["Sum of Sq"]) == (0, 0)
    assert np.isnan(row["F"])


def test_summary_attributes(fat):
    result = summary(lm("Percent.Fat ~ Gender + Age", fat))
    assert (result.sigma, result.r_squared, result.adj_r_squared) == approx(
        (4.905, 0.7461, 0.7123), rel=1e-4
    )
    assert result.fstatistic.tolist() == approx([22.04, 2, 15], abs=5e-3)
    pd.testing.assert_frame_equal(coef(result), result.to_frame())


def test_wrong_arguments_say_what_to_type(d):
    with pytest.raises(RStyleError, match=r"anova\(\*fits\)"):
        anova([lm("y ~ x", d)])
    with pytest.raises(KeyError, match="F value"):
        anova(lm("y ~ x", d))["F"]


def test_perfect_fit_is_seen_through_cancellation_and_tests_no_noise(d):
    d = d.assign(year=d.x + 2000, y=(d.x + 2000) * 0.1 - 200)
    with pytest.warns(ModelWarning, match="essentially perfect"):
        assert anova(lm("y ~ year + z", d))["Sum Sq"]["z"] == 0


def test_summary_has_the_unscaled_covariance(d):
    x = np.column_stack([np.ones(12), d.x])
    np.testing.assert_allclose(summary(lm("y ~ x", d)).cov_unscaled, np.linalg.inv(x.T @ x))

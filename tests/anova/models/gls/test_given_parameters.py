"""Fixed and negative correlations, and variances that follow the fit or a group."""

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import (
    ComparisonError,
    anova,
    emmeans,
    gls,
    logLik,
    predict,
    residuals,
    summary,
)


def ar1(phi, fixed="TRUE", form="~ 1"):
    return f"corAR1({phi}, form = {form}, fixed = {fixed})"


def test_an_estimated_correlation_beats_every_fixed_one_though_it_is_negative(d):
    d["t"] = [1, 2, 3, 5, 6, 7, 8, 11, 12, 13, 14, 15]
    free = gls("y ~ x", d, correlation=ar1(0.5, "FALSE", "~ t"))
    assert summary(free).phi < 0
    for phi in np.linspace(-0.9, 0.9, 7).round(1):
        fixed = gls("y ~ x", d, correlation=ar1(phi, form="~ t"))
        assert summary(fixed).phi == pytest.approx(phi)
        assert logLik(fixed) < logLik(free)


def test_independent_errors_are_nested_in_a_fixed_correlation_only_if_it_is_0(d):
    small = gls("y ~ x", d, method="ML")
    zero, half = (gls("y ~ x + z", d, correlation=ar1(phi), method="ML") for phi in (0, 0.5))
    plain = gls("y ~ x + z", d, method="ML")
    assert anova(small, zero)["L.Ratio"].iloc[1] == pytest.approx(
        2 * (logLik(plain) - logLik(small))
    )
    with pytest.raises(ComparisonError, match="not nested"):
        anova(small, half)


def test_means_name_the_df_that_they_use(d):
    # emmeans(gls(y ~ a, d, weights = varIdent(form = ~ 1 | a)), "a") has 4 and 6 df.
    means = emmeans(gls("y ~ a", d, weights="varIdent(form = ~ 1 | a)"), "a")
    assert means["df"].tolist() == pytest.approx([4, 6], abs=1e-3)
    assert "method: satterthwaite" in str(means)
    plain = emmeans(gls("y ~ a", d), "a")
    assert plain["df"].tolist() == [10, 10]
    assert "method: df.error" in str(plain)


def test_a_new_row_takes_its_variance_from_its_own_prediction(d):
    fit, new = gls("y ~ x", d, weights="varPower(fixed = 1)"), {"x": [2, 20]}
    mean, one = (predict(fit, new, interval=kind) for kind in ("confidence", "prediction"))
    own = np.sqrt((one.upr - one.fit) ** 2 - (mean.upr - mean.fit) ** 2)
    assert own.iloc[1] / own.iloc[0] == pytest.approx(one.fit.iloc[1] / one.fit.iloc[0])


def test_groups_with_long_numbers_for_names_stay_apart(d):
    long, short = (
        gls("y ~ x", d.assign(g=d.dose + start), correlation=ar1(0.5, form="~ 1 | g"))
        for start in (2**60, 0)
    )
    pd.testing.assert_series_equal(residuals(long, "normalized"), residuals(short, "normalized"))


def test_the_baseline_variance_is_that_of_the_first_row_of_the_first_series(d):
    # gls(y ~ x, d, corAR1(0.3, ~ 1 | s, fixed = TRUE), varIdent(form = ~ 1 | g))
    d = d.assign(s=list(d.b)[::-1], g=list("kklmmlllmkkm"))
    fit = gls("y ~ x", d, correlation=ar1(0.3, form="~ 1 | s"), weights="varIdent(form = ~ 1 | g)")
    found = summary(fit).variance_parameters
    assert list(found.index) == ["l", "k", "m"]
    assert found.tolist() == pytest.approx([1, 2.9079375375, 1.8597753834], rel=1e-3)


def test_the_df_of_means_do_not_depend_on_the_unit_of_a_variance_covariate(d):
    def df(unit):
        data, errors = d.assign(t=d.z * unit), ar1(0, "FALSE")
        fit = gls("y ~ a", data, correlation=errors, weights="varExp(form = ~ t)")
        return emmeans(fit, "a")["df"].tolist()

    assert df(1000) == pytest.approx(df(1), rel=1e-3)

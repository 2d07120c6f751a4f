"""`tidy`, `augment` and `regression_table` as data."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    DataError,
    RStyleError,
    TukeyHSD,
    aov,
    augment,
    emmeans,
    fitted,
    lm,
    pairs,
    regression_table,
    shapiro_test,
    t_test,
    tidy,
    vcovHC,
)


def test_augment_has_a_column_for_each_of_a_basis(d):
    table = augment(lm("y ~ poly(x, 2, raw = TRUE)", d))
    assert table["poly(x, 2, raw = TRUE)1"].tolist() == d.x.tolist()
    assert table["poly(x, 2, raw = TRUE)2"].tolist() == (d.x**2).tolist()


def test_augment_goes_by_label_where_the_fitted_columns_cannot_tell_rows_apart(d):
    data = d.assign(y=[1, 2, 4, 3, 5, 5, 5, 5, 3, 4, 2, 1], x=[1, 2, 3, 4, 5, 6, 6, 5, 4, 3, 2, 1])
    fit = lm("y ~ x", data, weights=np.arange(1.0, 13))
    assert augment(fit, data[::-1])[".hat"].to_dict() == augment(fit)[".hat"].to_dict()


def test_augment_takes_a_table_without_the_fitted_columns_only_by_label(d):
    fit = lm("y ~ x", d)
    assert augment(fit, d[["z"]][::-1])[".fitted"].to_dict() == fitted(fit).to_dict()
    with pytest.raises(DataError, match="newdata="):
        augment(fit, d[["z"]].reset_index(drop=True))


def test_tidy_keeps_the_intervals_that_a_result_has_and_refuses_others(d):
    for result in (TukeyHSD(aov("y ~ a", d), conf_level=0.9), t_test(d.y, conf_level=0.9)):
        assert tidy(result, conf_int=True, conf_level=0.9).equals(tidy(result))
        with pytest.raises(RStyleError, match="keeps whatever intervals"):
            tidy(result, conf_int=True)
    with pytest.raises(RStyleError, match="keeps whatever intervals"):
        tidy(shapiro_test(d.y), conf_int=True)


def test_tidy_contrasts_have_brooms_columns(d):
    table = tidy(pairs(emmeans(lm("y ~ a", d), "a")))
    assert " ".join(table) == "term contrast null.value estimate std.error df statistic p.value"
    means = d.groupby("a").y.mean()
    assert table.iloc[0, :4].tolist() == ["a", "p - q", 0, approx(means.p - means.q)]


def test_intervals_side_by_side_follow_a_supplied_covariance(d):
    fit = lm("y ~ x", d)
    slope = regression_table(fit, vcov=vcovHC, conf_int=True).to_frame().loc["x"].iloc[:, 0]
    margin = stats.t.ppf(0.975, 10) * np.sqrt(vcovHC(fit).loc["x", "x"])
    assert slope["conf.high"] - slope["estimate"] == approx(margin)

"""Robust covariances. Recorded values are from R's sandwich 3.1.3, with the same calls."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    Anova,
    ComparisonError,
    DataError,
    ModelWarning,
    NeweyWest,
    RStyleError,
    coeftest,
    lm,
    model_matrix,
    nls,
    vcov,
    vcovCL,
    vcovHC,
)
from rstyle.datasets import load_dataset

CARS = load_dataset("mtcars")


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_weights_are_the_same_as_scaled_rows(d, kind):
    scaled = lm("I(y * sqrt(w)) ~ 0 + sqrt(w) + I(x * sqrt(w))", d)
    weighted = vcovHC(lm("y ~ x", d, weights="w"), kind)
    assert weighted.to_numpy() == approx(vcovHC(scaled, kind).to_numpy())


@pytest.mark.parametrize("robust", [vcovHC, lambda m: vcovCL(m, "~ dose"), NeweyWest])
def test_rows_of_weight_0_count_nowhere(d, robust):
    d = d.assign(w=d.w.where(d.x != 3, 0))
    without = lm("y ~ x", d[d.w > 0], weights="w")
    assert robust(lm("y ~ x", d, weights="w")).to_numpy() == approx(robust(without).to_numpy())


def test_a_row_with_leverage_1_is_named():
    m = lm("mpg ~ factor(carb)", CARS)
    with pytest.raises(DataError, match="Ferrari Dino and Maserati Bora"):
        vcovHC(m)
    with pytest.warns(ModelWarning, match="Ferrari Dino"):
        assert vcovHC(m, "HC1").iloc[0, 0] == approx(5.427872)


def test_clusters_and_times_follow_the_rows_of_the_fit():
    air = load_dataset("airquality").assign(time=range(153))
    complete = lm("Ozone ~ Solar.R", air.dropna())
    mixed = air.sample(frac=1, random_state=0)
    m = lm("Ozone ~ Solar.R", mixed)
    for cluster in ("~ Month", air.Month, mixed.Month.to_numpy(), air[["Month"]]):
        assert vcovCL(m, cluster).to_numpy() == approx(vcovCL(complete, "Month").to_numpy())
    for time in ("~ time", air.time):
        assert NeweyWest(m, order_by=time).to_numpy() == approx(NeweyWest(complete).to_numpy())
    with pytest.raises(DataError, match="cluster is missing in row 7"):
        vcovCL(m, air.Month.where(air.index != 7))


def test_recorded_values():
    assert np.diag(NeweyWest(lm("mpg ~ wt + hp", CARS))) == approx(
        [1.046936, 0.2468593, 4.363836e-05]
    )
    m = nls("rate ~ Vm * conc/(K + conc)", load_dataset("Puromycin"), {"Vm": 200, "K": 0.1})
    assert np.diag(vcovHC(m, "HC0")) == approx([101.3994, 9.849498e-05], rel=1e-5)
    assert np.diag(vcovCL(m, "~ conc")) == approx([43.22529, 8.755902e-05], rel=1e-5)
    assert np.diag(NeweyWest(m)) == approx([1464.225, 0.0006144383], rel=1e-5)


def test_crossed_clusters_can_need_fixing():
    m = lm("mpg ~ wt + hp + qsec", CARS)
    with pytest.warns(ModelWarning, match="fix=True"):
        raw = vcovCL(m, "~ cyl + gear")
    assert np.diag(raw) == approx([43.22791, 1.297071, 0.0001338061, 0.123541], rel=1e-5)
    with pytest.raises(RStyleError, match="negative variance"):
        coeftest(m, raw)
    errors = coeftest(m, vcovCL(m, "~ cyl + gear", fix=True))["Std. Error"]
    assert list(errors**2) == approx([43.22791, 1.29708, 0.0001404485, 0.1238973], rel=1e-5)


def test_too_few_clusters_for_a_test():
    m = lm("mpg ~ factor(gear) + wt", CARS)
    with pytest.raises(ComparisonError, match="fewer df than there are clusters"):
        Anova(m, vcov=vcovCL(m, "~ vs"))


@pytest.mark.parametrize("maker", [vcov, vcovHC])
@pytest.mark.parametrize("other", ["y ~ z", "log(y) ~ x", "y ~ x + z"])
def test_a_covariance_from_another_model_is_refused(d, maker, other):
    with pytest.raises(ComparisonError, match="vcov comes from another"):
        coeftest(lm("y ~ x", d), maker(lm(other, d)))


def test_a_covariance_is_matched_by_label_and_may_be_edited(d):
    m = lm("y ~ x + z", d)
    matrix = vcovHC(m)
    for given, scale in ((matrix.iloc[::-1, ::-1], 1), (matrix.to_numpy(), 1), (4 * matrix, 2)):
        assert list(coeftest(m, given)["Std. Error"]) == approx(scale * np.diag(matrix) ** 0.5)


@pytest.fixture(scope="module")
def tall():
    rng, rows = np.random.default_rng(0), 40_000
    d = pd.DataFrame({"y": rng.normal(size=rows), "x": rng.normal(size=rows)})
    d = d.assign(g=pd.Categorical(rng.integers(0, 120, rows)), c=rng.integers(0, 7, rows) ** 2)
    return d, lm("y ~ x + g", d)


def test_blocks_of_rows_add_up_to_the_textbook_sums(tall):
    d, m = tall
    x = model_matrix(m).to_numpy()
    pulls = x * m.residuals.to_numpy()[:, None] @ np.linalg.inv(x.T @ x)
    sums = pd.DataFrame(pulls).groupby(d.c).sum().to_numpy()
    assert vcovCL(m, "c", "HC0", cadjust=False).to_numpy() == approx(sums.T @ sums, abs=1e-12)
    lagged = sum((1 - lag / 3) * pulls[lag:].T @ pulls[:-lag] for lag in (1, 2))
    expected = pulls.T @ pulls + lagged + lagged.T
    assert NeweyWest(m, 2, prewhite=False).to_numpy() == approx(expected, abs=1e-12)


@pytest.mark.parametrize("robust", [vcovHC, vcovCL, NeweyWest])
def test_memory_does_not_grow_as_the_design_does(tall, robust):
    def peak(m):
        tracemalloc.start()
        robust(m)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    d, m = tall
    assert peak(m) - peak(lm("y ~ x + g", d.head(20_000))) < 20_000 * 121 * 8 / 3


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_clusters_that_are_the_groups_of_the_model_leave_no_variance(unit):
    """The residuals of each group add up to 0."""
    cars = CARS.assign(mpg=CARS.mpg * unit)
    with pytest.raises(DataError, match="single cluster"):
        vcovCL(lm("mpg ~ factor(cyl)", cars), "~ cyl")
    with pytest.warns(ModelWarning, match=r'of "\(Intercept\)" is 0'):
        vcovCL(lm("mpg ~ I(cyl > 4)", cars), "~ cyl")
    assert vcovCL(lm("mpg ~ wt + factor(cyl)", cars), "~ cyl").loc["wt", "wt"] > 0


def test_a_group_with_equal_responses_has_no_robust_error():
    m = lm("y ~ g", pd.DataFrame({"y": [0.3, 0.3, 0.3, 1, 2, 4], "g": [*"aaabbb"]}))
    with pytest.warns(ModelWarning, match="equal responses"):
        vcovHC(m)


def test_tied_times_are_named():
    with pytest.warns(ModelWarning, match="same time in rows .*Datsun 710"):
        NeweyWest(lm("mpg ~ wt", CARS), order_by="~ cyl")

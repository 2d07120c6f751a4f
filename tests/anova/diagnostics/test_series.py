"""Tests and covariances for rows in time order, against R 4.5.3, lmtest and sandwich."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from rstyle.anova import (
    Box_test,
    DataError,
    ModelWarning,
    NeweyWest,
    RStyleError,
    acf,
    dwtest,
    lm,
    pacf,
    runs_test,
)
from rstyle.anova.diagnostics.newey_west import _bartlett
from rstyle.datasets import load_dataset


@pytest.mark.parametrize("unit", [1e-170, 1, 1e170])
def test_autocorrelations_stop_at_the_end_of_the_series_and_have_no_unit(unit):
    # acf(c(1, 3, 2, 5), lag.max = 9)
    found = acf(unit * np.array([1, 3, 2, 5]), lag_max=9).acf
    assert found.to_dict() == approx({0: 1, 1: -0.26428571, 2: 0.21428571, 3: -0.45})


def test_partial_autocorrelations(d):
    expected = {1: -0.629052369, 2: -0.087398174, 3: -0.194377248, 4: -0.107951595}  # pacf(d$z, 4)
    assert pacf(d.z, 4).acf.to_dict() == approx(expected)


@pytest.mark.parametrize(
    ("kind", "method", "statistic"),
    [("Box-Pierce", "Box-Pierce test", 7.21174), ("Ljung-Box", "Box-Ljung test", 9.65578)],
)
def test_box_tests(d, kind, method, statistic):
    result = Box_test(d.z, 3, kind)  # Box.test(d$z, 3, kind)
    assert (result.method, result.statistic) == (method, approx(statistic, abs=5e-6))


@pytest.mark.parametrize("test", [Box_test, lambda z, lag: NeweyWest(lm("z ~ 1", {"z": z}), lag)])
def test_a_lag_must_be_shorter_than_the_series(d, test):
    with pytest.raises(RStyleError, match=r"lag .*11"):
        test(d.z, 12)


@given(st.lists(st.booleans(), min_size=3, max_size=9).filter(lambda s: 0 < sum(s) < len(s)))
def test_approximate_runs_test_uses_the_mean_and_variance_over_every_order(signs):
    def runs(order):
        return len(list(itertools.groupby(order)))

    every = [
        runs(order)
        for order in itertools.product([False, True], repeat=len(signs))
        if sum(order) == sum(signs)
    ]
    z = (runs(signs) - np.mean(every)) / np.std(every)
    result = runs_test(np.array(signs, float), "less", exact=False)
    assert (result.statistic, result.p_value) == approx((z, stats.norm.cdf(z)))


def test_a_value_at_the_median_counts_as_below_it():
    assert runs_test([1, 3, 2, 4, 5]).statistic == 2


def test_exact_durbin_watson_and_its_limit():
    # dwtest(lm(dist ~ speed, cars), exact = TRUE)
    exact = dwtest(lm("dist ~ speed", load_dataset("cars")), exact=True)
    assert exact.p_value == approx(0.09521709)
    with pytest.raises(DataError, match="at most 4,000 rows"):
        dwtest(lm("y ~ 1", {"y": np.sin(np.arange(4001))}), exact=True)


@pytest.mark.parametrize(
    ("rows", "variance"),
    [(5, 0.00041437822), (6, 0.0035255725), (8, 0.018167457), (12, 0.013761725)],
)
def test_newey_west_chooses_its_lag_in_short_series(d, rows, variance):
    # NeweyWest(lm(y ~ z, d[1:rows, ]))[2, 2]
    assert NeweyWest(lm("y ~ z", d.head(rows))).loc["z", "z"] == approx(variance)


def test_newey_west_with_the_longest_lag(d):
    # NeweyWest(lm(y ~ z, d), lag = 11)
    expected = [[11.3052596, 0.270124968], [0.270124968, 0.009689921]]
    assert NeweyWest(lm("y ~ z", d), 11).to_numpy() == approx(np.array(expected))


@given(st.integers(0, 15), st.integers(1, 6), st.integers(1, 3))
def test_bartlett_weights_fall_in_a_line_even_past_the_end_of_the_series(lag, rows, blocks):
    u, at = np.random.default_rng(0).normal(size=(rows, 2)), np.arange(rows)
    weights = np.maximum(1 - np.abs(at - at[:, None]) / (lag + 1), 0)
    assert _bartlett(np.array_split(u, min(blocks, rows)), lag, rows, 2) == approx(
        u.T @ weights @ u
    )


def test_newey_west_takes_ordered_levels_as_times_but_not_text(d):
    # NeweyWest(lm(y ~ z, d), lag = 2, prewhite = FALSE, order.by = d$x)
    m = lm("y ~ z", d)
    assert NeweyWest(m, 2, "ordered(x)", prewhite=False).loc["z", "z"] == approx(0.080180849)
    with pytest.raises(DataError, match="holds text"):
        NeweyWest(m, 2, d.x.astype(str))
    with pytest.warns(ModelWarning, match="same time in rows 1 and 4,"):
        NeweyWest(m, 2, "dose")


def test_prewhitening_needs_two_spare_rows(d):
    with pytest.raises(DataError, match="prewhite=False"):
        NeweyWest(lm("y ~ z", d.head(3)))

"""Which tail a test reads, what it calls itself, and which rows and directions it picks."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse, stats

from rstyle.anova import (
    ModelWarning,
    NeweyWest,
    boxcox,
    bptest,
    check_model,
    cooks_distance,
    dwtest,
    lm,
    resettest,
    runs_test,
    vcovCL,
)
from rstyle.datasets import load_dataset


@pytest.mark.parametrize(
    ("side", "p"),
    [("greater", 0.98156870023), ("less", 0.01843129977), ("two.sided", 0.03686259954)],
)
def test_each_tail_of_the_approximate_durbin_watson_test(d, side, p):
    # lmtest::dwtest(lm(y ~ x + z, d), exact = FALSE, alternative = side)
    assert dwtest(lm("y ~ x + z", d), alternative=side, exact=False).p_value == pytest.approx(p)


def test_durbin_watson_on_a_long_series_follows_its_moments():
    rng, n = np.random.default_rng(3), 150_000
    x = np.column_stack([np.ones(n), rng.normal(size=(n, 2))])
    test = dwtest(lm("y ~ t + s", {"t": x[:, 1], "s": x[:, 2], "y": rng.normal(size=n)}))
    # Durbin and Watson (1950), with A the matrix of the statistic's numerator.
    a = sparse.diags([-1.0, np.r_[1.0, np.full(n - 2, 2), 1], -1.0], [-1, 0, 1], (n, n))
    b, c = (np.linalg.solve(x.T @ x, x.T @ ax) for ax in (a @ x, a @ (a @ x)))
    mean = (2 * n - 2 - b.trace()) / (n - 3)
    squares = 6 * n - 8 - 2 * c.trace() + (b @ b).trace()
    sd = math.sqrt(2 * (squares - (n - 3) * mean**2) / ((n - 3) * (n - 1)))
    assert test.p_value == pytest.approx(stats.norm.cdf(test.statistic, mean, sd), rel=1e-8)


@given(st.permutations(range(12)))
def test_the_approximate_runs_test_reads_the_normal_tails(values):
    runs = 1 + np.count_nonzero(np.diff(np.array(values) > 5))
    z = (runs - 7) / math.sqrt(30 / 11)  # Wald and Wolfowitz, with six on each side
    for side, p in ("less", stats.norm.cdf(z)), ("greater", stats.norm.sf(z)):
        assert runs_test(values, side, exact=False).p_value == pytest.approx(p)


def test_a_runs_test_says_whether_it_is_exact(d):
    assert "Exact Runs Test" in str(runs_test(d.z))
    assert "Exact" not in str(runs_test(d.z, exact=False))


@pytest.mark.parametrize(
    ("studentize", "title", "statistic"),
    [
        (True, "studentized Breusch-Pagan test", 4.5367749364),
        (False, "Breusch-Pagan test", 2.0679676418),
    ],
)
def test_breusch_pagan_names_the_form_that_it_uses(d, studentize, title, statistic):
    # lmtest::bptest(lm(y ~ x + z, d), studentize = studentize)
    test = bptest(lm("y ~ x + z", d), studentize=studentize)
    assert (test.method, test.statistic) == (title, pytest.approx(statistic))


def test_breusch_pagan_gives_the_squares_a_mean_when_the_model_has_none(d):
    # lmtest::bptest(lm(y ~ 0 + x + z, d), ~ x + z, data = d)
    assert bptest(lm("y ~ 0 + x + z", d)).statistic == pytest.approx(0.70600776408)


def test_reset_takes_powers_of_the_first_principal_component():
    # lmtest::resettest(lm(mpg ~ wt + hp + disp, mtcars), type = "princomp")
    fit = lm("mpg ~ wt + hp + disp", load_dataset("mtcars"))
    assert resettest(fit, type="princomp").statistic == pytest.approx(10.431130171)


def test_box_cox_limits_are_where_the_profile_falls_by_the_chi_squared_quantile(d):
    def excess(power):
        return stats.boxcox_llf(power, d.y) - peak + stats.chi2.ppf(0.95, 1) / 2

    best = stats.boxcox_normmax(d.y, method="mle")
    peak = stats.boxcox_llf(best, d.y)
    limits = optimize.brentq(excess, -5, best), optimize.brentq(excess, best, 5)
    assert boxcox(lm("y ~ 1", d)).conf_int == pytest.approx(limits, abs=1e-5)


def test_the_most_influential_row_is_named_first():
    fit = lm("y ~ x", {"x": [-9, -1, -1, 0, 0, 1, 1, 12], "y": [7, 0, 1, 0, 1, 0, 1, 9]})
    first, second = cooks_distance(fit).nlargest(2).index
    assert f"above 0.5 in rows {first} and {second} " in " ".join(str(check_model(fit)).split())


def test_newey_west_names_the_rows_that_share_a_time(d):
    with pytest.warns(ModelWarning, match="same time in rows 7 and 9,"):
        NeweyWest(lm("y ~ z", d), order_by=d.x.replace(8, 7))


def test_newey_west_of_a_mean_chooses_its_lag_from_the_intercept():
    nile = [
        1120, 1160, 963, 1210, 1160, 1160, 813, 1230, 1370, 1140, 995, 935, 1110, 994, 1020, 960,
        1180, 799, 958, 1140, 1100, 1210, 1150, 1250, 1260, 1220, 1030, 1100, 774, 840,
    ]  # fmt: skip
    # sandwich::NeweyWest(lm(Nile[1:30] ~ 1)); the flows are from Cobb (1978)
    assert NeweyWest(lm("y ~ 1", {"y": nile})).iloc[0, 0] == pytest.approx(1150.0669652)
    # The same, with prewhite = FALSE
    plain = NeweyWest(lm("y ~ 1", {"y": nile}), prewhite=False)
    assert plain.iloc[0, 0] == pytest.approx(724.47218519)


def test_prewhitening_a_long_series_uses_every_pair_of_neighbours():
    y = np.random.default_rng(4).normal(size=300_000).cumsum() % 7
    u = y - y.mean()
    phi = u[1:] @ u[:-1] / (u[:-1] @ u[:-1])
    variance = np.square(u[1:] - phi * u[:-1]).sum() / ((1 - phi) * len(y)) ** 2
    assert NeweyWest(lm("y ~ 1", {"y": y}), 0).iloc[0, 0] == pytest.approx(variance, 1e-9, 0)


def test_clusters_with_long_numbers_for_names_stay_apart(d):
    fit = lm("y ~ x", d)
    pd.testing.assert_frame_equal(vcovCL(fit, d.dose + 2**60), vcovCL(fit, d.dose))

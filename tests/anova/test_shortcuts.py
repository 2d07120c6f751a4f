"""Each quick route gives what the textbook's slow one does."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from rstyle.anova import (
    bartlett_test,
    boxcox,
    hatvalues,
    kruskal_test,
    leveneTest,
    lm,
    model_matrix,
    nls,
    oneway_test,
    outlierTest,
    rstudent,
    summary,
    t_test,
)

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 6), st.sampled_from([0, 1, 8]))
def test_tests_of_groups_agree_with_scipy(seed, count, decimals):
    rng = np.random.default_rng(seed)
    samples = [rng.normal(at, 9 + at, rng.integers(6, 12)).round(decimals) for at in range(count)]
    assert kruskal_test(samples).statistic == pytest.approx(stats.kruskal(*samples).statistic)
    assert bartlett_test(samples).statistic == pytest.approx(stats.bartlett(*samples).statistic)
    assert leveneTest(samples).statistic == pytest.approx(stats.levene(*samples).statistic)
    means = t_test(*samples[:2]).estimate.tolist()
    assert means == pytest.approx([sample.mean() for sample in samples[:2]], abs=1e-13)


@pytest.mark.parametrize("levels", [3, 300])
def test_only_the_cells_that_occur_are_groups(levels):
    last, y = levels - 1, [1.0, 2, 4, 3, 9, 5, 7, 8]
    a, b = [0, 0, 0, last, last, last, last, last], [1, 1, 1, 0, 0, last, last, last]
    d = {k: pd.Categorical(v, range(levels)) for k, v in (("a", a), ("b", b))} | {"y": y}
    found = oneway_test("y ~ a + b", d, var_equal=True)
    assert found.df == (2, 5)
    assert found.statistic == pytest.approx(stats.f_oneway(y[:3], y[3:5], y[5:]).statistic)


@pytest.mark.parametrize(("rows", "spread"), [(15, 0.1), (40, 1), (40, 4), (200, 12), (5000, 0.5)])
def test_boxcox_finds_the_optimum_and_the_limits_of_the_likelihood(rows, spread):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=rows)
    y, design = np.exp(spread * (x + rng.normal(0, 0.3, rows))), np.c_[np.ones(rows), x]

    def likelihood(power):
        rss = np.linalg.lstsq(design, special.boxcox(y, power), rcond=None)[1][0]
        return (power - 1) * np.log(y).sum() - rows / 2 * np.log(rss)

    found = boxcox(lm("y ~ x", {"x": x, "y": y}))
    best = optimize.minimize_scalar(lambda power: -likelihood(power), (-0.1, 0.1), tol=1e-10)
    assert found.estimate == pytest.approx(best.x, abs=1e-6)
    for end in found.conf_int:
        assert -best.fun - likelihood(end) == pytest.approx(stats.chi2.ppf(0.95, 1) / 2, abs=1e-7)
    for power, height in found.profile:
        assert height == pytest.approx(likelihood(power) + best.fun, abs=1e-7)


@pytest.mark.parametrize("reach", [1, 20, 25, 100])
def test_boxcox_takes_the_log_of_a_response_whose_log_is_symmetric(reach):
    logs = np.linspace(-1, 1, 200) ** 3
    found, usual = (boxcox(lm("y ~ 1", {"y": np.exp(size * logs)})) for size in (reach, 2))
    assert found.estimate == pytest.approx(0, abs=1e-7)
    # y^reach to some power is y to reach times that power.
    assert reach * np.array(found.conf_int) == pytest.approx(2 * np.array(usual.conf_int))


def test_boxcox_finds_a_power_that_fits_exactly():
    x = np.arange(1.0, 13)
    found = boxcox(lm("y ~ x", {"x": x, "y": (1 + x) ** (1 / 0.3)}))
    assert [found.estimate, *found.conf_int] == pytest.approx([0.3] * 3, abs=1e-7)


@pytest.mark.parametrize("rows", [9, 40_000])
@pytest.mark.parametrize("far", [10**4, 10**7])
def test_a_leverage_near_1_keeps_its_distance_from_1(rows, far):
    x, w = [at % 5 for at in range(rows)], [1 + at % 3 for at in range(rows)]
    x[-2] = far * int(rows**0.5) // 9
    d = pd.DataFrame({"x": x, "w": w, "y": np.cos(np.arange(rows)), "alone": np.arange(rows) == 3})
    found = hatvalues(lm("y ~ x + I(2 * x) + alone", d, weights="w"))
    assert found[3] == 1
    w[3] = 0  # a row with a column to itself says nothing about the rest
    s0, s1, s2 = (sum(wi * xi**power for wi, xi in zip(w, x)) for power in range(3))
    exact = Fraction(w[-2] * (s2 - 2 * x[-2] * s1 + s0 * x[-2] ** 2), s0 * s2 - s1**2)
    assert found.iloc[-2] == pytest.approx(float(exact), abs=3e-16)


def test_outliers_come_largest_first_and_no_more_than_asked():
    y = np.cos(np.arange(200.0))
    y[[150, 20, 70, 99]] = 9, -12, 10, -11
    m = lm("y ~ 1", {"y": y})
    assert outlierTest(m, n_max=3)["rstudent"].tolist() == rstudent(m)[[21, 100, 71]].tolist()


def test_a_long_curve_that_is_linear_has_the_linear_fit():
    rng, rows, power = np.random.default_rng(3), 40_000, 2
    d = pd.DataFrame({"x": rng.normal(size=rows), "g": np.sort(rng.choice(["a", "b"], rows))})
    d = d.assign(y=d.x**power + (d.g == "a") + rng.normal(size=rows), w=rng.uniform(1, 9, rows))
    curve = nls("y ~ a[g] + b * (x - mean(x))^power", d, {"a": 0, "b": 0}, weights="w")
    line = lm("y ~ 0 + g + I((x - mean(x))^power)", d, weights="w")
    assert np.asarray(summary(curve)) == pytest.approx(np.asarray(summary(line)), rel=1e-8)


def test_a_long_model_matrix_has_every_row_in_its_place():
    x = np.arange(300_001.0)
    is_b = x % 3 == 0
    found = model_matrix("~ x * g", {"x": x, "g": pd.Categorical.from_codes(is_b * 1, ["a", "b"])})
    assert np.array_equal(found, np.column_stack([np.ones(len(x)), x, is_b, x * is_b]))

"""`resettest`, `shapiro_test`, `boxcox` and the band of a normal plot. R is 4.5.3."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from rstyle.anova import ComparisonError, boxcox, lm, resettest, rstandard, shapiro_test
from rstyle.anova.diagnostics.envelope import envelope
from rstyle.anova.diagnostics.influence import Influence
from rstyle.anova.models.fit import inside
from rstyle.datasets import load_dataset


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
@pytest.mark.parametrize(
    ("right", "power", "f"),
    [  # f <- fitted(m); anova(m, update(m, . ~ . + I(f^2) + I(f^3))), or with only I(f^3)
        ("x + offset(z)", (2, 3), 31.8218424931),
        ("0 + x + z", (2, 3), 6.918953404),
        ("x + z", 3, 4.192660875),
        ("x + I(2 * x) + z", (2, 3), 1.93245141),
    ],
)
def test_reset_is_the_f_test_of_the_powers_as_they_stand(d, right, power, f, unit):
    fit = lm(f"y ~ {right}", d.assign(y=d.y * unit, z=d.z * unit))
    assert resettest(fit, power).statistic == approx(f)


def test_reset_on_a_regressor_keeps_its_digits_beside_an_offset(d):
    # anova(m, update(m, . ~ . + I(x^2) + I(x^3))), before x is moved
    fit = lm("y ~ x + offset(z)", d.assign(x=d.x + 1e6))
    assert resettest(fit, type="regressor").statistic == approx(0.3296126)


def test_reset_refuses_what_it_cannot_test(d):
    with pytest.raises(ComparisonError, match="too few rows"):
        resettest(lm("y ~ x", d.head(4)))
    for right in ("1", "a"):
        with pytest.raises(ComparisonError, match="no curvature left"):
            resettest(lm(f"y ~ {right}", d))


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_shapiro_wilk_has_no_unit(d, unit):
    assert shapiro_test(d.y * unit).statistic == approx(stats.shapiro(d.y).statistic)


def test_shapiro_wilk_keeps_its_digits_far_from_the_origin(d):
    assert shapiro_test(d.z + 2.0**52).statistic == approx(stats.shapiro(d.z).statistic)


def log_likelihood(power, y):
    return (power - 1) * np.log(y).sum() - len(y) / 2 * np.log(special.boxcox(y, power).var())


def test_box_cox_of_the_cherry_trees():
    # MASS::boxcox(m, lambda = seq(-1, 1, 1e-4)): the best, and those within qchisq(0.95, 1)/2
    result = boxcox(lm("Volume ~ log(Height) + log(Girth)", load_dataset("trees")))
    assert (result.estimate, *result.conf_int) == approx((-0.0673, -0.2424, 0.1095), abs=1e-4)
    assert result.round_power == 0


@pytest.mark.parametrize(
    ("power", "width"), [(0, 12), (0, 25), (0, 40), (0.3, 9), (-1.5, 0.5), (4, 0.2), (0.7, 0.9)]
)
def test_box_cox_of_one_sample_is_the_peak_of_its_likelihood(power, width):
    z = np.linspace(-1, 1, 200) ** 3 * width + 1
    y = np.exp(z) if power == 0 else (z - min(z.min() - 0.01, 0)) ** (1 / power)
    result = boxcox(lm("y ~ 1", {"y": y}))
    best = optimize.minimize_scalar(lambda p: -log_likelihood(p, y), (power - 0.1, power))
    assert result.estimate == approx(best.x, abs=1e-6)
    falls = [-best.fun - log_likelihood(end, y) for end in result.conf_int]
    assert falls == approx([stats.chi2.ppf(0.95, 1) / 2] * 2)

    powers, heights = np.array(result.profile).T
    assert heights == approx([log_likelihood(p, y) + best.fun for p in powers], abs=1e-6)
    low, high = result.conf_int
    assert powers[0] < low < high < powers[-1]
    assert np.ptp(powers) < max(4 * (high - low), 0.51)


@pytest.mark.parametrize("sign", [1, -1])
def test_box_cox_refuses_a_best_power_beyond_its_search(sign):
    y = 1000 + sign * stats.expon.ppf(np.linspace(0.01, 0.99, 40))
    with pytest.raises(ComparisonError, match="No power from -20 to 20"):
        boxcox(lm("y ~ 1", {"y": y}))


def test_box_cox_interval_is_open_where_the_likelihood_never_falls():
    assert boxcox(lm("y ~ 1", {"y": np.linspace(99, 101, 9)})).conf_int == (-np.inf, np.inf)


def test_band_of_a_small_fit_is_that_of_its_own_standardised_residuals():
    x = np.array([1, 2, 3, 4, 5, 6, 7, 30.0])
    design = np.column_stack([np.ones(8), x])
    spare = np.eye(8) - design @ np.linalg.pinv(design)
    e = spare @ np.random.default_rng(1).normal(size=(8, 20_000))
    sound = np.sort(e / np.sqrt((e**2).sum(axis=0) / 6 * spare.diagonal()[:, None]), axis=0)
    fit = lm("y ~ x", {"x": x, "y": e[:, 0]})
    assert np.sort(rstandard(fit)) == approx(sound[:, 0])

    ranks, lower, upper = envelope(Influence(inside(fit)), np.arange(8))
    assert ranks.tolist() == list(range(8))
    assert (sound < lower[:, None]).mean(axis=1) == approx(np.full(8, 0.025), abs=0.015)
    assert (sound > upper[:, None]).mean(axis=1) == approx(np.full(8, 0.025), abs=0.015)


def test_band_of_a_large_fit_is_that_of_normal_order_statistics():
    n = 2500
    fit = inside(lm("y ~ 1", {"y": np.sin(np.arange(n))}))
    ranks, *limits = envelope(Influence(fit), np.arange(n))
    assert (ranks[0], ranks[-1]) == (0, n - 1)
    chances = stats.beta.cdf(stats.norm.cdf(limits), ranks + 1, n - ranks)
    assert np.abs(chances - [[0.025], [0.975]]).max() < 0.02
    assert chances.mean(axis=1) == approx([0.025, 0.975], abs=0.003)

"""What the diagnostic panels draw, against R 4.5.3 for lm(y ~ x, d, weights = w)."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import BIC, anova, augment, glance, lm, plot, tidy
from rstyle.anova.plots.coordinates import cook_contour, f_density, normal_scores

# fmt: off
FITTED = [2.61168, 3.78529, 6.13249, 4.95889, 8.4797, 7.30609, 9.6533, 12.0005, 10.8269, 14.3477,
          13.1741, 15.5213]
RESID = [0.488316, 0.214713, 0.0675081, 0.141111, -0.579697, -0.506094, -0.2533, 0.299495,
         -0.726902, -0.14771, -1.47411, 0.378687]
RSTANDARD = [0.744656, 0.488091, 0.0984165, 0.497186, -0.834185, -1.06633, -0.363812, 0.793638,
             -1.04522, -0.322381, -2.14404, 1.77707]
QQNORM = [0.812218, 0.318639, 0.104633, 0.548522, -0.548522, -1.15035, -0.318639, 1.15035,
          -0.812218, -0.104633, -1.73166, 1.73166]
HAT = np.array([0.149898, 0.234884, 0.0698401, 0.363024, 0.0453179, 0.109388, 0.0417117, 0.155427,
                0.0438755, 0.169972, 0.0655127, 0.551148])
COOK = [0.0488884, 0.0365677, 0.000363624, 0.0704404, 0.0165161, 0.0698293, 0.00288062, 0.0579569,
        0.0250666, 0.0106413, 0.161134, 1.93885]
SIGMA = [0.728619, 0.740717, 0.749338, 0.740377, 0.723146, 0.705792, 0.744723, 0.725707, 0.707565,
         0.745795, 0.551073, 0.620126]
# fmt: on


@pytest.fixture
def fit(d):
    return lm("y ~ x", d, weights="w")


@pytest.mark.parametrize(
    ("panel", "x", "y"),
    [
        (1, FITTED, RESID),
        (2, QQNORM, RSTANDARD),
        (3, FITTED, np.sqrt(np.abs(RSTANDARD))),
        (5, HAT, RSTANDARD),
        (6, HAT / (1 - HAT), COOK),
    ],
)
def test_points(fit, panel, x, y):
    drawn = np.asarray(plot(fit, panel).axes[0].collections[0].get_offsets())
    assert drawn == approx(np.column_stack([x, y]), rel=1e-5)


def test_bars_of_cooks_distance(fit):
    bars = np.array(plot(fit, 4).axes[0].collections[0].get_segments())
    assert bars[:, 1] == approx(np.column_stack([range(1, 13), COOK]), rel=1e-5)


def test_line_of_the_normal_plot_joins_the_quartiles(fit):
    line = plot(fit, 2).axes[0].lines[0]
    assert [*line.get_xy1(), *line.get_xy2()] == approx(
        [-0.67449, -0.886945, 0.67449, 0.559054], rel=1e-5
    )


def test_scores_of_a_small_sample(d):
    expected = [-1.28155, -0.643345, 0.201893, -0.201893, 1.28155, 0.643345, np.nan]
    assert normal_scores(np.append(d.y[:6], np.nan)) == approx(expected, rel=1e-5, nan_ok=True)


def test_contour_passes_through_rows_of_that_distance():
    assert cook_contour(np.array(COOK), HAT, 2) == approx(np.abs(RSTANDARD), rel=1e-5)


def test_picture_of_an_f_test(d):
    panel = plot(anova(lm("y ~ x", d), lm("y ~ x + factor(dose)", d))).axes[0]
    assert panel.lines[1].get_xdata()[0] == approx(4.45897, rel=1e-5)  # qf(0.95, 2, 8)
    assert np.interp([0.5, 2], *panel.lines[0].get_data()) == approx([0.554929, 0.131687], rel=1e-4)
    assert f_density(np.array([0.5, 2]), 5, 3) == approx([0.571586, 0.146504], rel=1e-5)


def test_augment_has_the_same_numbers(fit):
    added = augment(fit)[[".fitted", ".resid", ".hat", ".sigma", ".cooksd", ".std.resid"]]
    assert added.to_numpy() == approx(
        np.array([FITTED, RESID, HAT, SIGMA, COOK, RSTANDARD]).T, rel=1e-5
    )


def test_glance_and_tidy(fit):
    assert glance(fit).loc[1, ["AIC", "BIC", "logLik"]].tolist() == approx(
        [23.5146, 24.9693, -8.75731], rel=1e-5
    )
    assert BIC(fit) == approx(24.9693, rel=1e-5)
    limits = tidy(fit, conf_int=True, conf_level=0.8)[["conf.low", "conf.high"]].to_numpy()
    assert limits == approx(np.array([[1.01479, 1.86138], [1.12118, 1.22602]]), rel=1e-5)

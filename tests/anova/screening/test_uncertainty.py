"""A screen's standard errors describe the scatter of its estimates, whatever the noise."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import screen, summary

X = 2.0 ** np.arange(-4, 8)
SERIES = 1000


def noisy(x, mean, kind):
    rng = np.random.default_rng(11)
    z, mean = rng.normal(size=(len(x), SERIES)), mean[:, None]
    if "shared" in kind:
        z = z / 2 + rng.normal(size=(len(X), SERIES)).repeat(len(x) // len(X), axis=0)
    return mean + 0.02 * z * (mean if "growing" in kind else 1)


@pytest.mark.parametrize("reduced", ["y ~ a * x + h", "y ~ h"])
@pytest.mark.parametrize("kind", ["constant", "growing", "shared", "shared and growing"])
def test_standard_errors_match_the_scatter(kind, reduced):
    x = X.repeat(3 if "shared" in kind else 1)
    y = noisy(x, 0.02 * x + 0.3 + 5 * x / (2 + x), kind)
    table = screen(x, y, reduced=reduced).to_frame()
    for name in "ahcd":
        typical = np.sqrt((table[f"se_full_{name}"] ** 2).mean())
        assert typical == approx(table[f"full_{name}"].std(), rel=0.2)


def test_under_constant_noise_they_are_the_textbook_ones():
    result = screen(X, noisy(X, 1 + 5 * X / (2 + X), "constant"))
    errors = result.to_frame().loc[7, [f"se_full_{name}" for name in "ahcd"]]
    assert errors.tolist() == approx(summary(result[7].full)["Std. Error"].tolist())

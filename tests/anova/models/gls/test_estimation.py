"""The climb to the maximum, on likelihoods whose shape is known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ConvergenceError, gls, sigma, summary
from rstyle.anova.models.fit import inside
from rstyle.anova.models.gls.estimation import _other_starts, best_parameters
from rstyle.anova.models.gls.likelihood import Profile

IDENT = "varIdent(form = ~ 1 | g)"


def series(length):
    noise = np.convolve(np.random.default_rng(0).normal(size=length + 1), [1, 0.7], "valid")
    return pd.DataFrame({"y": noise, "t": range(length), "g": list("abc") * (length // 3)})


def shaped(height, slope):
    """A likelihood in the one parameter of corAR1()."""
    return SimpleNamespace(
        errors=inside(gls("y ~ 1", series(30), correlation="corAR1()")).errors,
        value=lambda at: height(at[0]),
        value_and_slopes=lambda at: (height(at[0]), np.array([slope(at[0])])),
    )


@pytest.mark.parametrize(("start", "peak"), [(-1.2, -1), (1.2, 2), (None, 2)])
def test_given_start_keeps_to_its_own_peak_and_otherwise_the_highest_is_found(start, peak):
    slope = -np.polynomial.Polynomial.fromroots([-1, 0, 2])
    found = best_parameters(shaped(slope.integ(), slope), start and np.array([start]))
    assert found == approx([peak])


@pytest.mark.parametrize("side", [0, 1])
def test_likelihood_that_rises_all_the_way_ends_on_the_bound(side):
    rise = (-1.0, 1.0)[side]
    profile = shaped(lambda at: rise * at, lambda at: rise)
    assert best_parameters(profile) == approx([profile.errors.bounds[0, side]])


@pytest.mark.parametrize(("height", "slope"), [(np.nan, 0.0), (0.0, np.nan), (0.0, 1.0)])
def test_climb_that_finds_no_level_ground_is_refused(height, slope):
    with pytest.raises(ConvergenceError, match="no maximum in the correlation"):
        best_parameters(shaped(lambda at: height, lambda at: slope))


def test_each_group_has_a_start_at_which_it_alone_is_the_most_precise():
    errors = inside(gls("y ~ 1", series(30), correlation="corAR1()", weights=IDENT)).errors
    logs = [errors.log_sd(start)[:3] for start in _other_starts(errors)]
    assert [np.flatnonzero(sd == sd.min()).tolist() for sd in logs] == [[0, 1, 2], [0], [1], [2]]


@pytest.mark.parametrize("start", [-0.9, -0.7, -0.5])
def test_negative_start_on_even_gaps_still_gives_the_positive_correlation(start):
    single = summary(gls("y ~ 1", series(30), correlation="corAR1()")).phi
    double = gls("y ~ 1", series(30), correlation=f"corAR1({start}, form = ~ I(2 * t))")
    assert summary(double).phi == approx(np.sqrt(single))
    assert inside(double).errors.bounds[0, 0] == 0


def test_first_group_of_one_row_has_a_variance_if_it_lies_far_from_the_rest():
    """REML sees only its distance from their mean, whose variance is its own plus the mean's."""
    rest = np.array([1.0, 3, 2, 5, 4, 3])
    fit = gls("y ~ 1", {"y": [9, *rest], "g": list("abbbbbb")}, weights=IDENT)
    assert sigma(fit) ** 2 == approx((9 - rest.mean()) ** 2 - rest.var(ddof=1) / 6, rel=1e-5)


@pytest.mark.parametrize("length", [60, 6000])
def test_regular_series_of_any_length_is_tried_on_a_few_rows(length):
    """The first row, and a triangle for the pairs of [1 y] with the row before."""
    data = series(length)
    fit = inside(gls("y ~ 1", data, correlation="corAR1()"))
    assert len(Profile(fit.errors, fit.model.design, data.y.to_numpy(), True).now) == 1 + 4


def test_rows_that_are_all_unalike_are_kept_as_they_stand():
    data = series(60).assign(v=np.linspace(1, 2, 60))
    fit = inside(gls("y ~ 1", data, weights="varPower(form = ~ v)"))
    profile = Profile(fit.errors, fit.model.design, data.y.to_numpy(), True)
    assert profile.now[:, 1].tolist() == data.y.tolist()


def test_climb_keeps_away_from_where_the_likelihood_is_undefined():
    profile = shaped(lambda at: -((at - 1) ** 2) if at < 1.5 else np.inf, lambda at: 2 - 2 * at)
    assert best_parameters(profile, np.array([0.7])) == approx([1])


def test_powers_get_no_starts_that_are_meant_for_ratios():
    data = series(30).assign(v=np.linspace(1, 2, 30))
    fit = gls("y ~ 1", data, correlation="corAR1()", weights="varPower(form = ~ v | g)")
    (start,) = _other_starts(inside(fit).errors)
    assert not start[1:].any()

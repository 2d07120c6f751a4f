"""The RSS in the nonlinear parameters alone, against one least-squares fit at a time."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import lsq_linear

from rstyle.anova.models.nonlinear.search.batch import Basis
from rstyle.anova.models.nonlinear.search.reweighted import Reweighted, suits
from rstyle.anova.models.nonlinear.search.separable import Separable
from rstyle.anova.models.nonlinear.search.structure import structure_of

X = np.linspace(0.5, 6, 12)
SEEDS = st.integers(0, 10**6)
TWO_TERMS = "h + a * x + b * exp(-k * x) + c * x/(d + x)"
BOUNDS = {"lower": {"a": -0.1, "b": 0.2}, "upper": {"b": 1, "c": 0.5}}


def problem_of(model, batch):
    return Separable(structure_of(model.curve, batch.varying), batch, model.bounds)


def sample(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(12, 3)), rng.uniform(0.2, 5, (12, 3)), rng.uniform(0.4, 2, (2, 3))


def linear_fit(y, weights, k, d, has_rest, bounds):
    """h, a, b and c, and then the RSS."""
    roots, y = np.sqrt(weights), y - has_rest * np.sin(k * X)
    columns = np.column_stack([X**0, X, np.exp(-k * X), X / (d + X)]) * roots[:, None]
    fit = lsq_linear(columns, y * roots, np.array([bounds[n] for n in "habc"]).T, "bvls", 1e-14)
    return [*fit.x, 2 * fit.cost]


@pytest.mark.parametrize("bounds", [{}, BOUNDS])
@pytest.mark.parametrize("has_rest", [False, True])
@settings(max_examples=5)
@given(SEEDS)
def test_estimates_rss_and_slope(posed, bounds, has_rest, seed):
    y, weights, (k, d) = sample(seed)
    model, batch = posed(TWO_TERMS + " + sin(k * x)" * has_rest, X, y, weights, **bounds)
    problem = problem_of(model, batch)
    order = 1 if problem.structure.searched == ["k", "d"] else -1

    def fits(k, d):
        each = zip(y.T, weights.T, k, d)
        return np.array([linear_fit(*one, has_rest, model.bounds) for one in each]).T

    values, rss = problem.estimates([k, d][::order])
    assert np.array([*(values[name] for name in "habc"), rss]) == approx(fits(k, d))
    assert problem.scan([k[None], d[None]][::order])[0][0] == approx(rss)
    slopes = [fits(k + i, d + j)[-1] - fits(k - i, d - j)[-1] for i, j in 1e-5 * np.eye(2)]
    found = problem.surface([k, d][::order]).slope.T[::order]
    assert found == approx(np.array(slopes) / 4e-5, rel=1e-4, abs=1e-7)


def test_curvature_of_a_perfect_fit_is_half_the_second_derivative(posed):
    problem = problem_of(*posed(TWO_TERMS, X, 3 * np.exp(-2 * X) + 5 * X / (4 + X)))
    truth = np.array([[2.0], [4.0]])
    (curvature,) = problem.surface(list(truth)).curvature
    for move in 1e-4 * np.array([[1, 0], [0, 1], [1, -3]]):
        rss = problem.surface(list(truth + move[:, None])).rss
        assert rss == approx(move @ curvature @ move, rel=2e-3, abs=0)


def test_pole_among_the_points_is_not_allowed(posed):
    problem = problem_of(*posed("c * x/(d + x)", X, np.sin(X)))
    d = np.array([[-6.1], [-5.9], [-0.6], [-0.4], [3]])
    assert np.isfinite(problem.scan([d])[0][:, 0]).tolist() == [True, False, False, True, True]


@pytest.mark.parametrize("curve", [TWO_TERMS, "h + a * x + c * x/(d + x)"])
@settings(max_examples=5)
@given(SEEDS)
def test_scan_under_each_series_own_weights(posed, curve, seed):
    y, weights, theta = sample(seed)
    model, batch = posed(curve, X, y, weights * 1e20)
    problem = problem_of(model, batch)
    grid = [values[:, None] for values in theta[: len(problem.structure.searched)]]
    assert suits(problem, batch)
    with np.errstate(all="ignore"):
        rss, _ = Reweighted(problem, batch, grid).scan(slice(None), with_arc=False)
    assert rss == approx(problem.scan(grid)[0])


@pytest.mark.parametrize(
    ("curve", "bounds"),
    [("c * x/(d + x) + sin(d * x)", {}), ("c * x/(d + x)", {"lower": {"c": 0}})],
)
def test_shortcut_for_weights_is_not_taken_with_a_rest_or_a_bound(posed, curve, bounds):
    model, batch = posed(curve, X, *sample(0)[:2], **bounds)
    assert not suits(problem_of(model, batch), batch)


def test_column_that_the_fixed_ones_explain_gains_nothing_under_weights(posed):
    y, weights, _ = sample(0)
    model, batch = posed("h + a * x + c * x^n", X, y, weights)
    problem, grid = problem_of(model, batch), [np.array([[1.0], [0.0]])]
    rss, _ = Reweighted(problem, batch, grid).scan(slice(None), with_arc=False)
    line = [np.polyfit(X, v, 1, w=np.sqrt(w), full=True)[1].item() for v, w in zip(y.T, weights.T)]
    assert rss == approx(np.array([line, line]))


def test_arc_under_each_series_own_weights(posed):
    y, weights, _ = sample(0)
    model, batch = posed("h + c * x/(d + x)", X, y, weights)
    ends, fine = 0.1 * 100 ** np.linspace(0, 1, 21), 0.1 * 100 ** np.linspace(0, 1, 2001)
    found = Reweighted(problem_of(model, batch), batch, [ends[:, None]]).scan(slice(None), True)[1]
    for length, own in zip(found, weights.T):
        shares = X / (fine[:, None] + X)
        path = (shares - (shares @ own / own.sum())[:, None]) * np.sqrt(own)
        path /= np.linalg.norm(path, axis=1, keepdims=True)
        assert length == approx(np.linalg.norm(np.diff(path, axis=0), axis=1).sum(), rel=1e-5)


@given(SEEDS, st.integers(-30, 30))
@settings(max_examples=15)
def test_variances_of_the_coefficients(seed, power):
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=(8, 3)) * 10.0**power, rng.uniform(1, 9, 8)
    basis, inverse = Basis(list(x.T[:, :, None])), np.linalg.pinv(x)
    assert np.ravel(basis.variances()) == approx((inverse**2).sum(axis=1), 1e-9, 0)
    assert np.ravel(basis.variances(noise[:, None, None])) == approx(inverse**2 @ noise, 1e-9, 0)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_column_that_adds_nothing_gets_zero_and_no_variance(unit):
    basis = Basis([c[:, None] * unit for c in (X, X**0, 0.3 * X + 0.7)])
    effects = [unit * (each * (2 * X + 5)[:, None]).sum(axis=0) for each in basis.units]
    assert np.ravel(basis.coefficients(effects)) == approx([2, 5, 0])
    assert np.isnan(basis.variances()).all()


def test_long_series_is_thinned_evenly_by_x(posed):
    x = np.random.default_rng(0).permutation(101)
    thinned = posed("a * x + h", x, -x)[1].thinned(5)
    assert thinned.y.ravel().tolist() == [0, -25, -50, -75, -100]

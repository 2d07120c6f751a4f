"""What the whole search promises, whatever the units, the weights and the effort."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova.models.nonlinear.search import polish, scan
from rstyle.anova.models.nonlinear.search.grid import make_grid
from rstyle.anova.models.nonlinear.search.model import PATIENT
from rstyle.anova.models.nonlinear.search.scan import search
from rstyle.anova.models.nonlinear.search.separable import Separable
from rstyle.anova.models.nonlinear.search.structure import structure_of

X = np.linspace(0.5, 9, 14)
NOISE = np.random.default_rng(0).normal(size=(14, 40))


def laid_out(model, batch):
    structure = structure_of(model.curve, batch.varying)
    return Separable(structure, batch, model.bounds), make_grid(model, structure, batch)


@pytest.mark.parametrize("sign", [1, -1])
def test_exact_mirror_images_are_settled_by_the_starts_sign(posed, sign):
    widths = np.linspace(1, 4, 9)
    found = search(*posed("a * tanh(x/s)", X, np.tanh(X[:, None] / widths), start={"s": sign}))
    assert found.estimates[1] == approx(sign * widths)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_overflow_is_told_from_a_tiny_estimate_in_any_units(posed, unit):
    """b is near 1e-140 for the first series, and would have to be 1e-221 for the second."""
    x = 150 + np.linspace(0, 20, 30)
    y = 1 + np.exp(np.outer(x - 170, [1.9, 3])) + np.sin(9 * x)[:, None] / 1000
    found = search(*posed("h + b * exp(k * x)", x * unit, y))
    assert found.converged.tolist() == [True, False]
    assert found.estimates[2, 0] * unit == approx(1.9, rel=0.01)


def test_column_that_is_one_number_for_each_series_is_a_constant(posed):
    x = X[:, None] * [1, 2, 5]
    found = search(*posed("h * max(x) + c * x/(d + x)", x, 7 + 3 * x / (2 + x)))
    assert found.estimates == approx(np.array([7 / x[-1], [3] * 3, [2] * 3]))


def test_size_of_one_series_weights_changes_no_fit_and_no_arc(posed):
    weights, sizes = np.exp(NOISE[::-1] / 3), np.geomspace(1e-20, 1e20, 40)
    plain, scaled = (
        search(*posed("h + c * x/(d + x)", X, NOISE, weights * by)) for by in (1, sizes)
    )
    assert scaled.rss / sizes == approx(plain.rss)
    assert scaled.arc_length == approx(plain.arc_length, rel=1e-5)


def test_patient_search_polishes_even_a_dip_that_looks_hopeless(posed):
    x = np.arange(40.0)
    problem, grid = laid_out(*posed("a * sin(w * x)", x, np.sin(2 * x)))
    rss = np.full((len(grid.values[0]), 1), 100.0)
    for wave, height in ((0.7, 50), (2, 99)):
        rss[np.abs(grid.values[0] - wave).argmin()] = height
    found = scan._polish_dips(problem, grid, np.arange(1), rss, np.ones(1), PATIENT)
    assert found.theta.item() == approx(2)


@pytest.mark.parametrize("settled", [1e-2, 1e-8, 1e-12])
@pytest.mark.parametrize("curve", ["h + c * x/(d + x)", "h + c * exp(-x/d)"])
def test_polish_never_climbs_and_leaves_only_a_short_step_unchecked(posed, curve, settled):
    """On noise alone the RSS is nearly flat, so that long steps promise little."""
    problem, grid = laid_out(*posed(curve, X, NOISE))
    (axis,) = grid.axes
    for start in (0.02, 0.3, 3, 300):
        theta = np.full((40, 1), float(start))
        found = polish.polish(problem, grid.axes, np.arange(40), theta, settled)
        assert (found.rss <= problem.estimates(list(theta.T))[1] * (1 + settled + 1e-12)).all()
        last, checked = (np.arcsinh((v - axis.centre) / axis.scale) for v in found[:2])
        assert np.abs(last - checked).max() < 0.01


def test_out_of_steps_a_fit_has_converged_only_if_its_rss_barely_falls(posed, monkeypatch):
    monkeypatch.setattr(polish, "_MOST_STEPS", 10)
    y = np.exp(X / 3)[:, None] + 0.3 * NOISE
    problem, grid = laid_out(*posed("a/(1 + exp((m - x)/s))", X, y))
    names, everyone = problem.structure.searched, np.arange(40)
    theta = np.tile([{"m": 2.0, "s": 0.3}[name] for name in names], (40, 1))
    before = problem.estimates(list(theta.T))[1]
    falls, verdicts = [], []
    for _ in range(6):
        found = polish.polish(problem, grid.axes, everyone, theta, 1e-12)
        falls.extend(before / found.rss - 1)
        verdicts.extend(found.converged)
        theta, before = found.checked, found.rss
    falls, verdicts = np.array(falls), np.array(verdicts)
    assert verdicts[falls < 0.99e-3].all()
    assert not verdicts[:40].all()


def test_slow_fall_along_a_valley_is_followed_to_its_end(posed):
    """A logistic nears an exponential as its middle and its top run off together."""
    y = np.exp(X / 3)[:, None] + 0.3 * NOISE
    logistic, limit = (search(*posed(c, X, y)) for c in ("a/(1 + exp((m - x)/s))", "a * exp(x/s)"))
    assert (logistic.rss <= limit.rss * (1 + 1e-8)).all()

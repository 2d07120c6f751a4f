"""From a grid to the optimum: the steps, and the choice among dips."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq

from rstyle.anova import RStyleError
from rstyle.anova.models.nonlinear.search import scan
from rstyle.anova.models.nonlinear.search.grid import Axis, Grid, Limit, make_grid
from rstyle.anova.models.nonlinear.search.polish import _corrected, _step, polish
from rstyle.anova.models.nonlinear.search.scan import search
from rstyle.anova.models.nonlinear.search.separable import Separable
from rstyle.anova.models.nonlinear.search.structure import structure_of

X = np.linspace(0.5, 9, 14)
SEEDS = st.integers(0, 10**6)


def polished(model, batch, theta, settled=1e-12):
    structure = structure_of(model.curve, batch.varying)
    with np.errstate(all="ignore"):
        axes, series = make_grid(model, structure, batch).axes, np.arange(batch.y.shape[1])
        theta = np.tile(np.array(theta, float), (len(series), 1))
        return polish(Separable(structure, batch, model.bounds), axes, series, theta, settled)


def best_half_way_point(y):
    """Where the residuals of c * x/(d + x) are orthogonal to its slope in d."""

    def overlap(d):
        share = X / (d + X)
        return (y - share * (share @ y) / (share @ share)) @ (share / (d + X))

    return brentq(overlap, 0.05, 100, xtol=1e-14)


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
@pytest.mark.parametrize("start", [0.02, 2, 150])
def test_noisy_optimum_is_reached_to_many_digits_in_few_steps(posed, start, unit):
    y = (X / (2 + X))[:, None] + np.random.default_rng(0).normal(0, 0.1, (14, 20))
    found = polished(*posed("c * x/(d + x)", X, y * unit), [start])
    assert found.theta[:, 0] == approx([best_half_way_point(each) for each in y.T], rel=1e-8)
    assert found.converged.all()
    assert found.iterations.max() <= 12


@pytest.mark.parametrize("start", [(1, 1), (0.3, 20), (6, 2)])
def test_exact_curve_is_recovered_to_rounding_error(posed, start):
    found = polished(*posed("c/(1 + (K/x)^n)", X, 5 / (1 + (3 / X) ** 2.5)), start)
    assert sorted(found.theta[0]) == approx([2.5, 3], rel=1e-11)
    assert found.iterations <= 15


def test_rough_search_takes_fewer_steps_for_nearly_the_same_rss(posed):
    y = (1 / (1 + (3 / X) ** 2))[:, None] + np.random.default_rng(0).normal(0, 0.05, (14, 20))
    fine, rough = (polished(*posed("c/(1 + (K/x)^n)", X, y), (1, 1), s) for s in (1e-12, 1e-5))
    assert rough.rss == approx(fine.rss, rel=1e-4)
    assert rough.iterations.sum() <= fine.iterations.sum() - 20


@pytest.mark.parametrize(("side", "bound"), [("upper", 2), ("lower", 4)])
def test_parameter_on_its_bound_leaves_the_other_free(posed, side, bound):
    y = 5 / (1 + (3 / X) ** 2.5)
    held = search(*posed(f"c/(1 + ({bound}/x)^n)", X, y))
    found = search(*posed("c/(1 + (K/x)^n)", X, y, **{side: {"K": bound}}))
    assert found.estimates[1] == bound
    assert found.estimates[[0, 2]] == approx(held.estimates)


@given(SEEDS)
@settings(max_examples=15)
def test_step_solves_marquardts_equations_in_the_free_parameters(seed):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(9, 3)) * [1, 30, 900]
    curvature, slope, damping = root.T @ root, rng.normal(size=3) / 100, rng.uniform(0, 3)
    for pressed in np.array([[False, False, False], [False, True, False]]):
        (step,) = _step(curvature[None], slope[None], pressed[None], np.array([damping]))
        damped = curvature + damping * np.diag(curvature.diagonal())
        assert (damped @ step)[~pressed] == approx(-slope[~pressed])
        assert not step[pressed].any()


@pytest.mark.parametrize(("damping", "length"), [(0, 2), (3, 0.5)])
def test_long_step_is_shortened_the_more_for_damping(damping, length):
    step = _step(
        np.eye(2)[None], np.array([[-800.0, 200]]), np.zeros((1, 2), bool), np.array([damping])
    )
    assert step[0] == approx([length, -length / 4])


@given(SEEDS)
@settings(max_examples=15)
def test_corrected_curvature_is_the_inverse_of_bfgs_inverse_update(seed):
    rng = np.random.default_rng(seed)
    root, step = rng.normal(size=(9, 3)), rng.normal(size=3)
    curvature = root.T @ root
    change = (curvature * rng.uniform(0.2, 3) + np.eye(3)) @ step
    turn = np.eye(3) - np.outer(step, change) / (step @ change)
    inverse = turn @ np.linalg.inv(curvature) @ turn.T + np.outer(step, step) / (step @ change)
    assert _corrected(curvature[None], step[None], change[None])[0] == approx(
        np.linalg.inv(inverse)
    )


def test_dip_is_moved_to_the_lowest_point_of_its_parabola():
    places = np.array([-1, 0.2, 0.9, 2])[:, None]
    axis = Axis(*np.array([[-99.0], [99], [5], [3]]), (Limit.NONE, Limit.NONE))
    grid, both = Grid([4], [5 + 3 * np.sinh(places)], [axis], []), np.arange(2)
    found = scan._between_points(grid, (places - [0.5, 3]) ** 2, np.array([1, 3]), both, both)
    assert found == approx(5 + 3 * np.sinh([0.5, 2]))  # the second is at the end, and stays


def test_dips_and_which_of_them_could_win():
    rss = np.array([[5, 6, 9], [6, 7, 8], [1, 8, 7.5]]).reshape(9, 1)
    points = np.flatnonzero(scan._dips(rss, [3, 3]))
    assert points.tolist() == [0, 6, 8]
    for best, hopeful in ((3.9, [6]), (4, [0, 6]), (7, [0, 6, 8])):
        could = scan._could_beat(rss, [3, 3], points, np.zeros(3, int), np.array([best]))
        assert points[could].tolist() == hopeful


@pytest.mark.parametrize(("start", "sign"), [(None, 1), ({"s": 0.7}, 1), ({"s": -0.7}, -1)])
@pytest.mark.parametrize(
    "curve", ["a * exp(-((x - m)/s)^2)", "a * exp(-((x - 4)/s)^2)", "a * tanh(x/s)"]
)
def test_of_mirror_images_the_one_with_the_starts_sign_wins(posed, curve, start, sign):
    shape = np.tanh(X / 2) if "tanh" in curve else np.exp(-(((X - 4) / 2) ** 2))
    y = shape[:, None] + np.random.default_rng(0).normal(0, 0.01, (14, 8))
    assert search(*posed(curve, X, y, start=start)).estimates[-1] == approx(2 * sign, rel=0.05)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize(
    ("curve", "signs"), [("a * exp(-((x - m)/s)^2)", {1}), ("a * plogis((x - m)/s)", {-1, 1})]
)
def test_only_a_sign_that_repeats_the_other_is_dropped(posed, curve, signs, unit):
    model, batch = posed(curve, X, X * unit)
    structure = structure_of(model.curve, batch.varying)
    grid = scan._without_mirror_images(model, structure, batch)
    assert set(np.sign(grid.values[structure.searched.index("s")]).ravel()) == signs


def test_best_of_many_close_dips_is_found(posed):
    x = np.arange(40.0)
    y = np.random.default_rng(1).normal(size=(40, 200))
    waves = np.linspace(1e-3, np.pi - 1e-6, 4000)[:, None] * x
    units = np.linalg.qr(np.stack([np.sin(waves), np.cos(waves)], axis=2))[0].swapaxes(1, 2)
    least = (y**2).sum(axis=0) - np.square(units @ y).sum(axis=1).max(axis=0)
    found = search(*posed("a * sin(w * x) + b * cos(w * x)", x, y))
    assert (found.rss <= least * (1 + 1e-6)).all()


@pytest.mark.parametrize("own", ["nothing", "x", "weights"])
def test_scan_in_small_pieces_finds_the_same_fits_and_arcs(posed, monkeypatch, own):
    rng = np.random.default_rng(0)
    y, spread = rng.normal(size=(14, 40)), rng.uniform(1, 1.5, (14, 40))
    x, weights = X[:, None] * (spread if own == "x" else 1), spread if own == "weights" else None
    whole = search(*posed("h + c * x/(d + x)", x, y, weights))
    monkeypatch.setattr(scan, "_SCAN_ENTRIES", 20)
    pieces = search(*posed("h + c * x/(d + x)", x, y, weights))
    assert pieces.rss == approx(whole.rss, rel=1e-9)
    assert pieces.arc_length == approx(whole.arc_length, rel=1e-6)


def test_fit_that_overflow_stops_while_it_still_gains_has_not_converged(posed):
    x = 150 + np.linspace(0, 20, 30)
    y = 1 + np.exp(np.outer(x - 170, [1.9, 3])) + np.sin(9 * x)[:, None] / 1000
    found = search(*posed("h + b * exp(k * x)", x, y))
    assert found.converged.tolist() == [True, False]
    assert found.estimates[2, 0] == approx(1.9, rel=0.01)


def test_too_many_parameters_without_a_start_are_refused(posed):
    curve = " + ".join(f"exp(k{j} * x)" for j in range(9))
    with pytest.raises(RStyleError, match="up to 8 nonlinear parameters"):
        search(*posed(curve, X))


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_rss_that_only_creeps_towards_a_limit_has_converged(posed, unit):
    """A logistic nears an exponential as its middle and its top run off together."""
    y = np.exp(X / 3)[:, None] + np.random.default_rng(0).normal(0, 0.3, (14, 40))
    found = search(*posed("a/(1 + exp((m - x)/s))", X, y * unit))
    assert found.converged.all()
    assert (found.rss <= search(*posed("a * exp(x/s)", X, y * unit)).rss * (1 + 1e-3)).all()


def test_series_with_the_same_ends_but_other_x_are_scanned_apart(posed):
    x = np.column_stack([X, np.r_[X[:2], np.geomspace(X[2], X[-3], 10), X[-2:]]])
    y = np.random.default_rng(0).normal(size=x.shape)
    together = search(*posed("h + c * exp(k * x)", x, y))
    alone = [search(*posed("h + c * exp(k * x)", *each)) for each in zip(x.T, y.T)]
    assert together.arc_length == approx([each.arc_length.item() for each in alone])


def test_mirror_image_is_kept_where_a_bound_tells_it_apart(posed):
    y = -np.exp(-(((X - 4) / 2) ** 2))
    found = search(*posed("a/s * exp(-((x - m)/s)^2)", X, y, lower={"a": 0}))
    assert found.estimates.ravel() == approx([2, -2, 4])

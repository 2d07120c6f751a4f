"""The local searches, each by itself, and what they say when there is no optimum."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import ConvergenceError, coef, deviance, nls
from rstyle.anova.models.nonlinear import optimise
from rstyle.anova.models.nonlinear.curve import Curve
from rstyle.anova.models.nonlinear.optimise import Problem, gauss_newton, point_at, trust_region
from rstyle.formulae.caller import Caller
from rstyle.formulae.frame import training_evaluator
from rstyle.formulae.parser import parse

# NIST's BoxBOD, with its certified estimates.
X, Y = np.array([[1.0, 2, 3, 5, 7, 10], [109, 149, 149, 191, 213, 224]])
BOD, CERTIFIED = "a * (1 - exp(-b * x))", np.array([2.1380940889e2, 5.4723748542e-1])


def problem_of(text, x, y, weights=None, lower=(-np.inf,) * 2, upper=(np.inf,) * 2):
    curve = Curve(parse(text), dict.fromkeys("ab"))
    inputs = curve.read_inputs(training_evaluator({"x": x}, Caller()))
    roots = None if weights is None else np.sqrt(weights)
    return Problem(curve, inputs, y, roots, np.array(lower, float), np.array(upper, float))


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_point_has_the_step_and_offset_of_a_weighted_linear_fit(unit):
    weights, y, (a, b) = X**2 * 1e6, Y * unit, (200 * unit, 0.7)
    problem = problem_of(BOD, X, y, weights)
    left = (y - a * -np.expm1(-b * X)) * np.sqrt(weights)
    slopes = np.column_stack([a * -np.expm1(-b * X), a * X * np.exp(-b * X)])
    step, (rss,), *_ = np.linalg.lstsq(slopes * np.sqrt(weights)[:, None], left, rcond=None)
    point = point_at(problem, np.array([a, b]))
    assert point.step / [a, 1] == approx(step)
    assert point.offset == approx(np.sqrt(left @ left / rss - 1), rel=1e-5)
    assert [problem.size, problem.rss(point.theta)] == approx(
        [weights @ y**2, left @ left], 1e-9, 0
    )


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
@pytest.mark.parametrize(
    ("method", "start"),
    [(gauss_newton, [100, 0.75]), (gauss_newton, [300, 2]), (trust_region, [1, 1])],
)
def test_certified_estimates_are_reached(method, start, unit):
    with np.errstate(all="ignore"):
        point = method(problem_of(BOD, X, Y * unit), np.array(start) * [unit, 1.0])
    assert point.theta / [unit, 1] == approx(CERTIFIED, rel=1e-9)
    assert 0 < point.iterations < 40


def test_large_residuals_do_not_slow_the_last_steps():
    """Whole steps would gain only a steady share of what is left."""
    x, y = np.array([[1.0, 2, 3, 4, 5], [9, 1, 0, 1, 6]])
    point = gauss_newton(problem_of("a * exp(b * x)", x, y), np.array([5, -0.2]))
    assert point.offset <= 1e-10
    assert point.iterations < 40


def test_linear_curve_takes_one_step():
    assert gauss_newton(problem_of("a + b * x", X, Y), np.zeros(2)).iterations == 1


@pytest.mark.parametrize("method", [gauss_newton, trust_region])
@pytest.mark.parametrize(("side", "bounds"), [("lower", [0, 0.8]), ("upper", [900, 0.3])])
def test_estimate_that_wants_a_bound_is_put_on_it(method, side, bounds):
    start = np.array([200, 1 if side == "lower" else 0.1])
    point = method(problem_of(BOD, X, Y, **{side: bounds}), start)
    shape = -np.expm1(-bounds[1] * X)
    assert point.theta.tolist() == [approx(shape @ Y / (shape @ shape), rel=1e-9), bounds[1]]


def test_start_in_the_wrong_units_is_moved_by_powers_of_ten():
    moved = optimise._rescaled(problem_of(BOD, X, Y), np.array([2e-3, 500]))
    assert moved == approx([200, 0.5])


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("knot", [2.5, 3.6])
def test_optimum_on_a_kink_is_found_exactly(knot, unit):
    """The point at x = 3 is so high that the best knot is there, with a slope of 32/41."""
    data = {"x": np.arange(1, 7) * unit, "y": np.array([0, 1, 4, 2, 2, 2]) * unit}
    fit = nls("y ~ b * pmin(x, m)", data, {"b": 1, "m": knot * unit})
    assert (coef(fit) / [1, unit]).tolist() == approx([32 / 41, 3], rel=1e-7)
    assert deviance(fit) / unit**2 == approx(29 - 32**2 / 41, rel=1e-9)


@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
def test_only_the_tangled_parameters_are_named(unit):
    data = {"x": X * unit, "y": Y / unit}
    start = {"h": 1 / unit, "a": unit**-2, "b": 1}
    with pytest.raises(ConvergenceError, match="The parameters a and b cannot be told apart"):
        nls("y ~ h + a * b * x", data, start)


@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
def test_parameter_that_changes_nothing_is_named(unit):
    with pytest.raises(ConvergenceError, match="does not respond to k here"):
        nls("y ~ a * x + k * (x > 99)", {"x": X, "y": Y * unit}, {"a": unit, "k": 0})


def test_long_data_give_the_weighted_linear_fit():
    rng = np.random.default_rng(0)
    x, y, weights = rng.uniform(1, 2, (3, 40_000))

    def centred(x, slope):
        return slope * (x - x.mean())

    slope, level = np.polyfit(x - x.mean(), y, 1, w=np.sqrt(weights))
    for curve in ("h + a * (x - mean(x))", "h + centred(x, a)"):
        fit = nls(f"y ~ {curve}", {"x": x, "y": y}, {"h": 1, "a": 1}, weights=weights)
        assert coef(fit).tolist() == approx([level, slope])


def test_residuals_of_mere_rounding_error_count_as_converged():
    y = 3 * -np.expm1(-0.7 * X) * (1 + 4e-16 * np.array([1, -1, 1, 1, -1, 1]))
    assert point_at(problem_of(BOD, X, y), np.array([3, 0.7])).offset < 1e-10


@pytest.mark.parametrize(("left", "expected"), [(0.2, 1), (-0.25, 0.64), (-9, 0.5), (0.7, 1)])
def test_step_is_scaled_by_the_share_that_the_last_one_left(left, expected):
    """If 0.8 of a step removed 0.8 of the gap, a whole one is right."""
    point = point_at(problem_of(BOD, X, Y), np.array([200, 0.7]))
    assert optimise._secant_length(point, point.linear.effects / left, 0.8) == approx(expected)


def test_smooth_curve_gets_no_search_for_a_kink():
    found = list(optimise.attempts(problem_of(BOD, X, Y), np.array([200, 0.7])))
    assert [point.theta for point in found] == [approx(CERTIFIED, rel=1e-9)] * 2


def test_estimate_of_zero_from_a_start_of_zero_is_not_taken_for_idle():
    fit = nls("y ~ h + a * x", {"x": X - X.mean(), "y": np.full(6, 5.0)}, {"h": 1, "a": 0})
    assert coef(fit).tolist() == approx([5, 0])


def test_as_many_points_as_parameters_are_passed_through():
    point = gauss_newton(problem_of("a * exp(b * x)", X[:2], np.array([6.0, 12])), np.ones(2))
    assert point.theta == approx([3, np.log(2)])


@pytest.mark.parametrize("rate", [-0.9, -0.6, 0.45])
def test_steady_shortfall_is_made_up_in_a_few_steps(rate):
    """Each whole step leaves `rate` of the way to a = 0, so ten digits would take 28 or more."""
    x, y = np.array([[0.0, 1, 2], [-1, 1, 4]])
    curve = f"(a + {rate} * a^2 * x) * (x < 2) + b * (x == 2)"
    point = gauss_newton(problem_of(curve, x, y), np.array([0.005, 4]))
    assert point.theta == approx([0, 4], abs=1e-9)
    assert point.iterations <= 8


def test_last_digits_are_judged_by_the_offset_but_never_at_a_cost_in_rss():
    point = point_at(problem_of(BOD, X, Y), CERTIFIED * (1 + 1e-8))
    nearer, further = (replace(point, offset=point.offset * by) for by in (0.5, 2))
    assert optimise._improves(replace(nearer, rss=point.rss * (1 + 1e-14)), point)
    assert not optimise._improves(replace(nearer, rss=point.rss * 1.001), point)
    assert not optimise._improves(replace(further, rss=point.rss * (1 - 1e-14)), point)


def test_trust_region_fits_a_response_of_zeros():
    point = trust_region(problem_of("a * x + exp(b) - 2", X, 0 * Y), np.ones(2))
    assert point.theta == approx([0, np.log(2)])


def test_steps_of_the_trust_region_count_as_iterations():
    """It starts with a radius of the start's size, and can only double that at each step."""
    assert trust_region(problem_of("a + b * x", X, Y), np.full(2, 1e-3)).iterations >= 10


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize(("b", "follows"), [(0.7, True), (16, False), (60, False)])
def test_parameter_follows_its_slope_only_where_the_curve_has_not_levelled_off(b, follows, unit):
    problem = problem_of(BOD, X, Y * unit)
    point = point_at(problem, np.array([200.0 * unit, b]))
    assert optimise._follows_slope(problem, point, 1) is follows


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_search_on_a_kink_reports_convergence_in_any_units(unit):
    problem = problem_of("b * pmin(x, a)", np.arange(1.0, 7), np.array([0, 1, 4, 2, 2, 2]) * unit)
    point = optimise._onto_kink(problem, point_at(problem, np.array([2.9, 0.7 * unit])))
    assert point.theta / [1, unit] == approx([3, 32 / 41], rel=1e-7)
    assert optimise.converged(point)

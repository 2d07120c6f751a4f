"""Where the search looks: all that the data can tell apart, and nothing beyond the bounds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova.models.nonlinear.search.grid import Limit, make_grid
from rstyle.anova.models.nonlinear.search.structure import structure_of

X = np.array([2.0, 3, 5, 8, 12, 20, 30, 42])
BINDING, HILL = "c * x/(p + x)", "c/(1 + (p/x)^n)"
DECAY, STEP, WAVE = "c * exp(p * x)", "c * tanh(x - p)", "c * sin(p * x)"


@pytest.fixture(scope="session")
def laid_out(posed):
    """The distinct values of p, in the grid's order, and its axis."""

    def lay_out(curve, x=X, **options):
        model, batch = posed(curve, x, **options)
        structure = structure_of(model.curve, batch.varying)
        with np.errstate(all="ignore"):
            grid, at = make_grid(model, structure, batch), structure.searched.index("p")
        table = np.moveaxis(grid.values[at].reshape(grid.shape), at, 0)
        return table.reshape(len(table), -1)[:, 0], grid.axes[at]

    return lay_out


def steps_within(values, low, high):
    """The gaps that the values leave between two ends, which they must enclose."""
    values = np.sort(values)
    assert values[0] <= low + 1e-9 and values[-1] >= high - 1e-9
    return np.diff(values)[(values[1:] > low) & (values[:-1] < high)]


@pytest.mark.parametrize("sign", [1, -1])
def test_half_way_point_runs_from_next_to_nothing_to_next_to_infinity(laid_out, sign):
    values, axis = laid_out(BINDING, sign * X)
    sizes = (sign * values)[::sign]
    assert (sizes[0], sizes[-1]) == approx((2e-7, 42e7))  # as the manual says
    assert (np.diff(values) > 0).all()
    assert steps_within(np.log(sizes), np.log(0.2), np.log(420)).max() < 0.3
    assert axis.limits[::sign] == (Limit.ZERO, Limit.INFINITY if sign > 0 else Limit.MINUS_INFINITY)
    assert (axis.centre, axis.scale) == approx((0, 2e-7))


@pytest.mark.parametrize(
    ("curve", "options", "signs"),
    [
        (BINDING, {}, [1]),
        (BINDING, {"lower": {"p": -1}}, [-1, 1]),
        (BINDING, {"start": {"p": -1}}, [-1, 1]),
        (BINDING, {"start": {"p": 1}}, [1]),
        (BINDING, {"upper": {"p": -50}}, [-1]),
        (BINDING, {"x": X - 10}, [-1, 1]),
        (DECAY, {}, [-1, 1]),
        (DECAY, {"upper": {"p": 0}}, [-1]),
        (DECAY, {"lower": {"p": 0}}, [1]),
        ("c/(sqrt(p) - x)", {}, [1]),
        ("c * exp(-(p * x)^n)", {}, [1]),
        ("c * exp((p * x)^3)", {}, [-1, 1]),
        ("c * exp((p * x)^4)", {}, [1]),
        (WAVE, {}, [1]),
        (WAVE, {"start": {"p": -1}}, [-1]),
        (WAVE, {"start": {"p": 1}}, [1]),
    ],
)
def test_signs_that_are_tried(laid_out, curve, options, signs):
    assert sorted(set(np.sign(laid_out(curve, **options)[0])) - {0}) == signs


@pytest.mark.parametrize("curve", [BINDING, DECAY, STEP, WAVE, HILL])
@pytest.mark.parametrize(("low", "high"), [(1e-12, 1e-11), (0.01, 0.02), (4, 9), (1e11, 1e12)])
def test_grid_fills_the_bounds_wherever_they_lie(laid_out, curve, low, high):
    values, axis = laid_out(curve, lower={"p": low}, upper={"p": high})
    assert ((values >= low) & (values <= high)).all()
    if curve != STEP or low == 4:
        assert (axis.low, axis.high) == approx((low, high), abs=0)
    if curve not in (STEP, WAVE) or low == 4:
        assert len(np.unique(values)) >= 8


@pytest.mark.parametrize(("side", "bound"), [("upper", 1e-6), ("lower", 1e6)])
def test_one_far_bound_leaves_two_decades_finely_searched(laid_out, side, bound):
    values, _ = laid_out(BINDING, **{"lower": {"p": 0}, side: {"p": bound}})
    ends = sorted(np.log([bound, bound / 99 if side == "upper" else bound * 99]))
    assert steps_within(np.log(values[values > 0]), *ends).max() < 0.2


@pytest.mark.parametrize("curve", [BINDING, DECAY, STEP, WAVE, HILL, "c * sin(x/p)"])
@pytest.mark.parametrize("start", [1e-3, 900])
def test_start_is_within_reach(laid_out, curve, start):
    values, axis = laid_out(curve, start={"p": start})
    assert axis.low <= start <= axis.high
    assert values.min() <= start * (1 + 1e-9) and values.max() >= start * (1 - 1e-9)


@pytest.mark.parametrize("curve", [STEP, "c * tanh((x - p)/s)"])
def test_place_is_sought_among_the_points_and_beyond_both_ends(laid_out, curve):
    values, axis = laid_out(curve, X + 1000)
    assert (np.diff(values) >= 0).all()
    assert steps_within(values, 1002, 1042).max() <= 5 + 1e-9
    assert np.count_nonzero((values > 1002) & (values < 1008)) >= 4  # where the points are bunched
    assert (axis.low, axis.high) == approx((1002 - 4000, 1042 + 4000))
    assert values[0] < 1002 - 20 and values[-1] > 1042 + 20
    assert abs(axis.centre - 1022) < 10 and 20 <= axis.scale <= 80


def test_log_of_a_half_way_point_has_each_value_once_and_no_limit_at_zero(laid_out):
    values, axis = laid_out("c * x/(10^p + x)")
    assert 10 ** values[[0, -1]] == approx([2e-7, 42e7])
    assert (np.diff(values) > 0).all()
    assert axis.limits == laid_out(DECAY)[1].limits == (Limit.MINUS_INFINITY, Limit.INFINITY)


@pytest.mark.parametrize("curve", [BINDING, "c * x/(p + x * (1 + x/K))"])
def test_rational_curve_is_smooth_enough_for_a_few_even_steps(laid_out, curve):
    values = laid_out(curve)[0]
    steps = np.diff(np.log(values[(values > 1) & (values < 100)]))
    assert np.ptp(steps) < 1e-9
    assert len(values) <= (43 if curve == BINDING else 10)


def test_half_of_the_places_are_quantiles_of_x(laid_out):
    values, _ = laid_out(STEP)
    expected = [*np.linspace(2, 42, 65), *np.quantile(X, (np.arange(64) + 0.5) / 64)]
    assert values[(values >= 2) & (values <= 42)] == approx(sorted(expected))


def test_phase_is_sought_over_one_cycle(laid_out):
    values, _ = laid_out("c * sin(w * x + p)")
    assert (values.min(), values.max()) == approx((-np.pi, np.pi))


@pytest.mark.parametrize("rows", [9, 100])
@pytest.mark.parametrize(
    ("curve", "power", "limits"),
    [(WAVE, 1, (Limit.ZERO, Limit.FASTEST)), ("c * sin(x/p)", -1, (Limit.FASTEST, Limit.INFINITY))],
)
def test_frequencies_are_even_up_to_two_points_a_cycle(laid_out, curve, power, limits, rows):
    values, axis = laid_out(curve, np.linspace(0, 10, rows))
    turns = values**power * 10  # over the whole range
    assert turns.max() == approx(np.pi * (rows - 1))
    assert turns.min() < 0.01
    steps = steps_within(turns, np.pi / 2 + 1e-6, turns.max())
    assert np.ptp(steps) < 1e-9 and steps[0] < np.pi / 7
    assert axis.limits == limits


def test_hill_curve_is_sought_a_little_beyond_the_points(laid_out):
    values, axis = laid_out(HILL)
    assert 2 / 10 < values[0] < 2 and 42 < values[-1] < 420
    assert steps_within(np.log(values), np.log(2), np.log(42)).max() < 0.7
    assert axis.low < 1e-5 and axis.high > 1e7


def test_base_of_a_power_lies_either_side_of_one(laid_out):
    values, axis = laid_out("c * p^x")
    inner = values[5:-5]
    assert inner * inner[::-1] == approx(1)
    assert axis.centre == 1 and 0 < axis.scale < 1 / 42


@pytest.mark.parametrize(
    ("curve", "power"),
    [(BINDING, 1), (HILL, 1), (DECAY, -1), (STEP, 1), (WAVE, -1), ("c * plogis(a + p * x)", -1)],
)
@settings(max_examples=4)
@given(st.integers(-12, 12))
def test_grid_has_the_units_of_its_parameter(laid_out, curve, power, digits):
    (plain, axis), (values, scaled) = laid_out(curve), laid_out(curve, X * 10.0**digits)
    unit = 10.0 ** (digits * power)
    assert values / unit == approx(plain, rel=1e-9)
    assert np.array([scaled.centre, scaled.scale]) / unit == approx(
        np.array([axis.centre, axis.scale])
    )


def test_with_many_parameters_a_start_is_taken_as_it_is(laid_out):
    curve = " + ".join(f"c{k} * exp({k} * x)" for k in "pqrst")
    assert laid_out(curve, start={"p": -0.3})[0].tolist() == [-0.3]

"""What a formula says about each parameter, and the values that put its bend among the data."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova.models.nonlinear.search.local import outside_range
from rstyle.anova.models.nonlinear.search.marks import marks, parameter_values, size_range
from rstyle.anova.models.nonlinear.search.structure import structure_of

X = np.array([2.0, 2.5, 5, 8, 12])
Y = np.array([30.0, 70, 40, 90, 200])
OTHER = 3.0  # the value of every other parameter
PI = np.pi


def read(posed, curve, x=X, **functions):
    model, batch = posed(curve, x, Y, **functions)
    structure = structure_of(model.curve, batch.varying)
    values = {**batch.inputs, **dict.fromkeys(model.curve.unknowns, np.float64(OTHER))}
    found = marks(structure, "p", values, batch.y)
    return structure, parameter_values(structure, "p", found, values).ravel()


@pytest.mark.parametrize(
    ("curve", "role", "expected"),
    [
        # Two added terms are alike.
        ("a * x/(p + x)", "BALANCE", X),
        ("a/(1 + p * x)", "BALANCE", 1 / X),
        ("a/(1 + (x/p)^n)", "BALANCE", X),
        ("a/(p^3 + x)", "BALANCE", X ** (1 / 3)),
        ("a/(p^2 + x)", "BALANCE", np.sqrt(X)),
        ("a/(sqrt(p) + x)", "BALANCE", X**2),
        ("a/(abs(p)/5 + x)", "BALANCE", 5 * X),
        ("a/(10^p + x)", "BALANCE", np.log10(X)),
        ("a/(exp(-p) + x)", "BALANCE", -np.log(X)),
        ("a/(exp(2 * p + 1) + x)", "BALANCE", (np.log(X) - 1) / 2),
        ("a/(exp(p - 1) + x)", "BALANCE", np.log(X) + 1),
        ("a/(exp(4 - p) + x)", "BALANCE", 4 - np.log(X)),
        ("a/(log10(p) + x)", "BALANCE", 10**X),
        ("a/(1 + p * exp(-k * x))", "BALANCE", np.exp(3 * X)),
        # A difference, or a function's argument, is 0.
        ("a/(x - p)", "PLACE", X),
        ("a * plogis(p + k * x)", "PLACE", -3 * X),
        ("a * tanh((x - p)/s)", "PLACE", X),
        ("a * tanh(2 * (x + p))", "PLACE", -X),
        ("a * pmax(x, 2 * p)", "PLACE", X / 2),
        ("a * (x > p)", "PLACE", X),
        ("a * exp(-log(x/p)^2)", "PLACE", X),
        # The curve has the size of y.
        ("exp(p) * x^n", "LEVEL", np.log(Y / X**3)),
        ("h + exp(p - k * x)", "LEVEL", np.log(Y) + 3 * X),
        # A rate, from the closest step at an end to the largest x, or to the span if it is shifted.
        ("a * exp(p * x)", "RATE", [1 / 0.5, 1 / 12]),
        ("a * exp(-x/p)", "RATE", [0.5, 12]),
        ("a * 10^(p * x)", "RATE", np.array([2, 1 / 12]) / np.log(10)),
        ("a * p^x", "RATE", np.exp([2, 1 / 12])),
        ("a * plogis(m + p * x)", "RATE", [2, 1 / 10]),
        ("a * exp(-exp(p) * x)", "RATE", np.log([2, 1 / 12])),
        # From a quarter of a cycle in all, to half a cycle in each of the four gaps.
        ("a * sin(p * x + f)", "FREQUENCY", [PI / 20, 4 * PI / 10]),
        ("a * cos(2 * pi * x/p)", "FREQUENCY", [40, 5]),
        ("a * sin(w * x + 2 * p)", "PHASE", [-PI / 2, PI / 2]),
        ("a * x^p", "EXPONENT", [0.25, 8]),
        ("a * x^(1/p)", "EXPONENT", [4, 1 / 8]),
    ],
)
def test_marks(posed, curve, role, expected):
    structure, found = read(posed, curve)
    assert structure.landmarks["p"].role.name == role
    assert found == approx(expected)


def test_exponent_may_be_steep_where_x_is_narrow(posed):
    x = 100 + X
    steepest = read(posed, "a * x^p", x)[1][1]
    assert (x.max() / x.min()) ** steepest == approx(np.exp(8))


def test_rate_reaches_the_largest_x_of_either_sign(posed):
    assert read(posed, "a * exp(p * x)", -X)[1] == approx([2, 1 / 12])


def test_rate_is_at_least_one_over_the_mean_step(posed):
    x = np.array([0, 4.9, 5, 5.1, 10])
    assert read(posed, "a * exp(p * x)", x)[1] == approx([5 / 10, 1 / 10])


def test_rate_ignores_a_step_that_is_only_rounding(posed):
    x = np.array([0, 1e-13, 1, 5, 10]) * 1e6
    assert read(posed, "a * exp(p * x)", x)[1] * 1e6 == approx([1, 1 / 10])


def test_sizes_run_down_to_the_spacing_and_pass_over_zero():
    assert size_range(np.array([0, -2.0, 50])) == (2, 50)
    assert size_range(np.array([100.0, 101, 102, 104])) == (1, 104)
    assert size_range(np.zeros(3)) == (1, 1)


@pytest.mark.parametrize(
    ("curve", "x_power", "y_power"),
    [
        ("a * gamma(p * x)", -1, 0),
        ("a * gamma(sqrt(p)/x)", 2, 0),
        ("a * gamma(abs(-p)/x)", 1, 0),
        ("a * gamma(pmax(p, 0)/x)", 1, 0),
        ("a * gamma(ifelse(x > 1, p, 0) * x)", -1, 0),
        ("x/(p + b * x)", 1, -1),
        ("x/(a + p * x)", 0, -1),
        ("p * N/((p - N) * exp(-r * x) + N)", 0, 1),
        ("a * x/(K + x * (1 + x/p))", 1, 0),
        ("a * tanh(x/p)^n", 1, 0),
    ],
)
def test_units(posed, curve, x_power, y_power):
    units = {getattr(key, "label", "y"): n for key, n in read(posed, curve)[0].units["p"].items()}
    assert (units.get("x", 0), units.get("y", 0)) == (x_power, y_power)


def test_parameter_with_no_landmark_is_sized_by_its_units(posed):
    assert read(posed, "a * gamma(p * x)")[1] == approx([1 / 12, 1 / 2])
    assert read(posed, "a * gamma(sqrt(p)/x)")[1] == approx([4, 144])
    assert read(posed, "p * N/((p - N) * exp(-r * x) + N)")[1] == approx([30, 200])


def test_parameter_of_a_users_function_may_be_like_x_or_its_inverse(posed):
    found = read(posed, "a * own(x, p)", own=np.hypot)[1]
    assert (found.min(), found.max()) == approx((1 / 12, 12))


@pytest.mark.parametrize(
    ("curve", "linear", "half_saturations", "denominators", "is_rational"),
    [
        ("a * x + c * x/(d + x)", "ac", "d", 1, True),
        ("a * b * x - c/2", "ac", "", 0, True),
        ("ifelse(x > m, a, -b * x)", "ab", "", 0, False),
        ("a * exp(x/s)/(2 + x)", "a", "", 0, False),
        ("a * log(x)/(1 + k * x)", "a", "k", 1, True),
        ("a/(1 + b * x + c * x^2)", "a", "", 1, True),
        ("a * x/(K + x * (1 + x/I))", "a", "IK", 1, True),
        ("x/(a + b * x)", "", "", 1, True),
        ("a/(x - m) + sqrt(d + x)", "a", "", 1, False),
    ],
)
def test_structure(posed, curve, linear, half_saturations, denominators, is_rational):
    model, batch = posed(curve, X)
    structure = structure_of(model.curve, batch.varying)
    assert "".join(structure.columns) == linear
    assert "".join(sorted(structure.half_saturations)) == half_saturations
    assert (len(structure.denominators), structure.is_rational) == (denominators, is_rational)


@pytest.mark.parametrize(
    ("curve", "order"),
    [("a * plogis(m + k * x)", "km"), ("exp(m + k * x)", "km"), ("a/(1 + b * exp(-k * x))", "kb")],
)
def test_rate_is_placed_before_what_depends_on_it(posed, curve, order):
    model, batch = posed(curve, X)
    assert "".join(structure_of(model.curve, batch.varying).searched) == order


@pytest.mark.parametrize(
    ("curve", "values"),
    [
        ("a * x/(p + x)", [1.9, 2.1, -11.9, 12.1]),
        ("a/(1 + p * x)", [0.51, 0.49, 0.09, 0.08]),
        ("a * tanh(x - p)", [-5, 2.1, 11.9, 12.1]),
        ("a * x/(10^p + x)", [-0.5, 0.31, 1.07, 1.09]),
    ],
)
def test_half_way_point_is_outside_the_range_beyond_either_end(posed, curve, values):
    outside = outside_range(*posed(curve, X), np.array([np.ones(4), values]))
    assert outside["p"].tolist() == [True, False, False, True]


def test_argument_of_a_function_is_found_through_products_but_not_divisors(posed):
    for curve, role in (
        ("exp((x + p)/s)", "PLACE"),
        ("exp(s/(x + p))", "BALANCE"),
        ("exp(sqrt(x + p))", "BALANCE"),
    ):
        assert read(posed, f"a * {curve}")[0].landmarks["p"].role.name == role

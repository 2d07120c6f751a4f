"""Which calibration a pair of curves gets, whatever the size of y and of the weights."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import ComparisonError, compare_models, screen
from rstyle.anova.screening.pair import Pair
from rstyle.anova.screening.series import Points
from rstyle.formulae.caller import Caller

X = np.arange(1.0, 13)
NOISE = np.random.default_rng(0).normal(0, 0.05, (12, 40))
Y = X + NOISE[:, 0]


@pytest.mark.parametrize(
    ("reduced", "full", "is_simulated"),
    [
        ("h + a * x", "h + a * x + c * exp(-k * x)", False),
        ("h + a * x", "h + a * x + c * x^2 + d * x^3", False),
        ("h + a * x", "h + a * x + c * exp(-k * x) + exp(-2 * k * x)/1e9", True),
        ("h + a * x", "h + a * x + c * x^2 + sin(k * x)/1e9", True),
        ("h + a * x", "h + a * x + c * exp(-k * x) + d * x^2", True),
        ("h + a * x", "h + a * x^n + c * x^(2 * n)", True),
        ("a * x", "h + a * x^n", True),
    ],
)
def test_formula_serves_only_where_its_conditions_hold(reduced, full, is_simulated):
    result = compare_models(X, Y, reduced=f"y ~ {reduced}", full=f"y ~ {full}", weights="1")
    assert ("simulated" in result.assumptions) == is_simulated


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_tube_needs_the_reduced_curve_as_the_fixed_part_in_any_units(unit):
    result = compare_models(X, Y * unit, reduced="y ~ a * x", full="y ~ h + a * x^n", weights="1")
    assert "simulated" in result.assumptions


def test_perfect_line_needs_no_simulation():
    result = screen(X, np.column_stack([0.1 + 0.3 * X, Y]), weights="1")
    assert "simulated" not in result.assumptions


@pytest.mark.parametrize("weight", ["1e-30", "1e30"])
def test_size_of_the_weights_changes_no_refusal(weight):
    with pytest.raises(ComparisonError, match="not nested"):
        compare_models(X, Y, reduced="y ~ a * x", full="y ~ h + a * log(x)", weights=weight)
    y = np.column_stack([Y, Y, -Y])
    options = {"reduced": "y ~ a * x", "full": "y ~ h + b * x", "lower": {"b": 0}}
    status = screen(X, y, **options, weights=weight).to_frame()["status"]
    assert status.tolist() == ["ok", "ok", "full model fits worse"]


def test_given_weights_of_one_series_are_never_second_guessed():
    y = (X + 20 * NOISE[:, 0]).repeat(3) + NOISE[:, 1:4].ravel()
    assert "their means" in compare_models(X.repeat(3), y).assumptions
    assert "their means" not in compare_models(X.repeat(3), y, weights="1").assumptions


def test_series_that_meet_at_one_x_are_not_replicates_of_each_other():
    x = X.repeat(2)[:, None] + [0, 11]
    y = x + 20 * NOISE[:, :2].repeat(2, axis=0) + NOISE[:, 2:6].reshape(24, 2)
    forward, backward = (screen(x[:, ::s], y[:, ::s], weights="1").to_frame() for s in (1, -1))
    assert forward["p_calibrated"].tolist() == approx(backward["p_calibrated"].tolist()[::-1])


def test_flat_reduced_curve_learns_the_noise_only_for_the_standard_errors():
    y, options = X[:, None] ** 2 * (1 + NOISE), {"reduced": "y ~ h", "full": "y ~ h + a * x^2"}
    learnt, given = (screen(X, y, **options, weights=w) for w in (None, "1"))
    assert "as constant" in learnt.assumptions
    design = np.column_stack([X**0, X**2])
    truth = np.sqrt(np.linalg.pinv(design)[1] ** 2 @ (0.05 * X**2) ** 2)
    assert learnt.to_frame()["se_full_a"].mean() == approx(truth, rel=0.15)
    textbook = np.sqrt(given.to_frame()["rss_full"] / 10 / np.var(X**2) / 12)
    assert given.to_frame()["se_full_a"].tolist() == approx(textbook.tolist())


def test_reduced_curve_with_a_nonlinear_parameter_is_simulated():
    full = "y ~ a * x^n + h + b * x"
    result = compare_models(X, Y, reduced="y ~ a * x^n", full=full, weights="1")
    assert "simulated" in result.assumptions


@pytest.mark.parametrize(
    ("reduced", "full", "bounds"),
    [
        ("h + a * x", "h + a * x + c * exp(-k * x)", (0, np.inf)),
        ("a * x^n", "h + a * x + c * exp(-k * x)", None),
        ("h + a * x", "h + c * exp(-k * x - m * x^2)", None),
        ("h + a * x", "h + c * exp(-k * x) + a * x^k", None),
    ],
)
def test_extra_term_must_be_one_column_in_one_parameter_beside_a_linear_fit(reduced, full, bounds):
    pair = Pair(f"y ~ {reduced}", f"y ~ {full}", None, {"c": 0}, None, Caller())
    points = Points(X[:, None], Y[:, None], None)
    structures = (each.structure(each.batch(points)) for each in (pair.reduced, pair.full))
    assert pair.extra_bounds(*structures) == bounds

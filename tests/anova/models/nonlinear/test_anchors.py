"""Curves whose parameters run to extreme sizes in some units."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import screen

X = np.geomspace(0.5, 4, 14)
HILL, WEIBULL = X**14 / (1.5**14 + X**14), 1 - np.exp(-((X / 1.5) ** 14))


def table(x, y, full, **options):
    return screen(x, y, reduced="y ~ h", full=f"y ~ {full}", weights="1", **options).to_frame()


@pytest.mark.parametrize("unit", [1e-9, 1, 1e6])
@pytest.mark.parametrize(
    ("full", "shape"),
    [
        ("h + c * x^n/(K + x^n)", HILL),
        ("h + c/(1 + K * x^n)", HILL),
        ("h + c * x^n/(10^m + x^n)", HILL),
        ("h + c * exp(-k * x^n)", WEIBULL),
        ("SSweibull(x, h, c, lrc, n)", WEIBULL),
    ],
)
def test_steep_curve_is_found_in_any_units(full, shape, unit):
    row = table(X * unit, {"a": 1 + 2 * shape}, full).loc["a"]
    assert abs(row["full_n"]) == approx(14, rel=1e-6)
    assert row["status"] == "ok"


def test_start_and_estimate_are_those_of_the_formula_as_written():
    full, start = "h + c * x^n/(K + x^n)", {"n": 10, "K": 1e-60}
    row = table(X * 1e-6, {"a": 1 + 2 * HILL}, full, start=start, lower={"K": 0}).loc["a"]
    assert row["full_K"] == approx(1.5e-6**14, rel=1e-4, abs=0)


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 1000), st.floats(-6, 3))
def test_units_change_no_f_on_pure_noise(seed, power):
    x, full = np.geomspace(0.1, 30, 12), "h + c * x^n/(K + x^n)"
    y = np.random.default_rng(seed).normal(1, 0.05, (12, 10))
    assert table(x * 10**power, y, full)["F"].tolist() == approx(
        table(x, y, full)["F"].tolist(), rel=1e-3
    )

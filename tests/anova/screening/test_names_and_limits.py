"""The names of series, and the errors of a curve that ends at a limit."""

import numpy as np
import pandas as pd

from rstyle.anova import screen

X = np.arange(1.0, 9)
NOISE = np.array([0.1, -0.2, 0.15, 0.05, -0.1, 0.2, -0.15, -0.05])
LINE = {"reduced": "y ~ h", "full": "y ~ h + k * x", "calibrate": False}


def test_series_keep_names_that_are_numbers():
    table = screen(X, pd.DataFrame({10: X + NOISE, 20: NOISE}), **LINE).to_frame()
    assert list(table.index) == [10, 20]


def test_pairs_in_a_list_name_one_series_each():
    by = [("p", 1)] * 8 + [("p", 2)] * 8
    result = screen(np.r_[X, X], np.r_[X + NOISE, NOISE], by=by, **LINE)
    assert list(result.to_frame().index) == [("p", 1), ("p", 2)]


def test_series_with_equal_p_values_are_ranked_by_f():
    x = np.arange(400.0)
    noise = np.resize(NOISE, 400)
    result = screen(x, {"gentle": x + noise, "steep": 9 * x + noise}, **LINE)
    assert result.to_frame().p_value.tolist() == [0, 0]  # both underflow
    assert list(result.flagged) == ["steep", "gentle"]


def test_a_series_that_cannot_be_read_keeps_its_name_too():
    table = screen(X, {10: X + NOISE, 20: ["low"] * 8}, **LINE).to_frame()
    assert list(table.index) == [10, 20]
    assert table.F.isna().tolist() == [False, True]


def test_a_curve_that_ends_at_a_limit_has_no_standard_errors():
    curves = {"reduced": "y ~ h", "full": "y ~ h + v * x / (k + x)", "calibrate": False}
    series = {"bending up": X + X**2 / 20 + NOISE, "saturating": 20 * X / (3 + X) + NOISE}
    table = screen(X, series, lower={"k": 0}, **curves).to_frame()
    assert table.se_full_k.isna().tolist() == [True, False]

"""How an equation is spelt, and what it says of its variables."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import coef, equations, fitted, lm, nls, report, sigma

DAYS = pd.date_range("2024-03-01", periods=12)


@pytest.mark.parametrize(
    ("when", "note", "numbers"),
    [
        (DAYS.date, "when is in days since 1970-01-01.", 19783 + np.arange(12)),
        (
            DAYS + pd.Timedelta(hours=6),
            "when is in seconds since 1970-01-01 00:00.",
            86400 * (19783.25 + np.arange(12)),
        ),
        (
            (DAYS + pd.Timedelta(hours=7)).tz_localize("Etc/GMT-1"),
            "when is in seconds since 1970-01-01 00:00 UTC.",
            86400 * (19783.25 + np.arange(12)),
        ),
        (pd.to_timedelta(np.arange(12), "min"), "when is in seconds.", 60 * np.arange(12)),
    ],
)
def test_a_time_is_given_the_unit_and_origin_that_make_the_equation_true(d, when, note, numbers):
    fit = lm("y ~ when", d.assign(when=when))
    assert str(equations(fit)).split("\n")[1:] == [note]
    assert note in str(report(fit))
    by_hand = eval(equations(fit)[""], {"when": numbers})
    assert by_hand == approx(fitted(fit).to_numpy(), abs=sigma(fit) / 20)


@pytest.mark.parametrize(
    ("right", "named"),
    [
        ("poly(when, 2) + x:as.numeric(when)", ["when"]),
        ("as.Date(text)", ["as.Date(text)"]),
        ("x + factor(when > '2024-03-05')", []),
    ],
)
def test_each_time_that_enters_as_a_number_is_explained_once(d, right, named):
    fit = lm(f"y ~ {right}", d.assign(when=DAYS.date, text=DAYS.astype(str)))
    assert re.findall("^(.*) is in days", str(equations(fit)), re.M) == named


def test_the_table_names_its_constant(d):
    table = equations(lm("y ~ x + a", d)).to_frame()
    b = coef(lm("y ~ 0 + a + x", d))
    assert table.to_dict("index") == {
        level: approx({"(Intercept)": b[f"a{level}"], "x": b["x"]}) for level in "pq"
    }


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("ns(x, 2)", ["ns(x, 2)[, 1]", "ns(x, 2)[, 2]"]),
        ("scale(x)", ["scale(x)"]),
        ("poly(x, z, degree = 1)", [f"poly(x, z, degree = 1)[, {j}]" for j in (1, 2)]),
        ("poly(x, 2)", ["x", "x^2"]),
    ],
)
def test_only_a_polynomial_in_one_variable_is_turned_into_powers(d, right, names):
    for unit in (1, 1e-20):
        assert list(equations(lm(f"y ~ {right}", d.assign(y=d.y * unit))).to_frame())[1:] == names


@pytest.mark.parametrize("start", [1e6, -1e6])
def test_powers_that_would_cancel_are_centred_on_a_round_number(d, start):
    data = d.assign(x=start + 100.07 * d.x + 1.2)
    fit = lm("y ~ poly(x, 5)", data)
    written = equations(fit)
    centre = re.search(r"\(x [-+] \d+\)", written[""])[0]
    assert eval(centre, {"x": data.x.mean()}) == approx(0, abs=50)
    assert centre.endswith("00)")
    by_hand = eval(written[""].replace("^", "**"), {"x": data.x})
    assert by_hand.to_numpy() == approx(fitted(fit).to_numpy(), abs=sigma(fit) / 20)
    figures = re.findall(r"\d+\.\d+", written[""])
    assert max(len(each.replace(".", "").strip("0")) for each in figures) <= 6


def test_a_perfect_fit_gets_seven_digits_of_its_range(d):
    fit = lm("y ~ x", d.assign(y=1e4 + d.x / 3))
    assert eval(equations(fit)[""], {"x": 12}) == approx(1e4 + 4, abs=1e-7 * 11 / 3)


@pytest.mark.parametrize(
    ("right", "start", "shape"),
    [
        ("b * t + a", {"a": 9, "b": -1}, "-# * t + #"),
        ("a + b * t", {"a": 9, "b": -1}, "# - # * t"),
        ("a + t1 * t", {"a": 9, "t1": -1}, "# - # * t"),
        ("a + t * b", {"a": 9, "b": -1}, "# + t * (-#)"),
        ("b^3 * t + a", {"a": 9, "b": -1}, "(-#)^3 * t + #"),
        ("a[g] + b * t", {"a": [9, 9], "b": -1}, "c(#, #)[g] - # * t"),
    ],
)
def test_estimates_take_the_place_of_a_curves_parameters(decay, right, start, shape):
    fit = nls(f"y ~ {right}", decay.assign(g=pd.Categorical(list("uv") * 4)), start)
    side = equations(fit, digits=6)[""]
    assert re.sub(r"\d+\.\d+", "#", side) == shape
    sizes = sorted(map(float, re.findall(r"\d+\.\d+", side)))
    assert sizes == approx(sorted(coef(fit).abs()), rel=1e-5)


@pytest.mark.parametrize("levels", [30, 32])
def test_a_report_lists_thirty_equations_and_counts_the_rest(levels):
    data = {"g": np.repeat(np.arange(levels), 2), "y": np.sin(np.arange(2 * levels))}
    text = str(report(lm("y ~ factor(g)", data)))
    assert text.count(":  y = ") == 30
    assert re.findall(r"and (\S+) more, which equations", text) == (["2"] if levels > 30 else [])

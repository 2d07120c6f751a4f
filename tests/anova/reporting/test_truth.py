"""A printed equation gives the fit, and a report says only what the models' structure proves."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rstyle.anova import equations, fitted, lm, nls, report, sigma

RIGHTS = [
    *("x", "x * g", "x * z", "0 + x + g", "log(x) + z", "x + offset(2 * z)", "I(x - 1) * g"),
    *("poly(x, 2)", "poly(degree = 3, x = x) + g", "poly(x, 5) * g", "poly(x + z, 2):g"),
    *("poly(z, 2, raw = TRUE) * x", "poly(log(x), 2) + I(-z)", "poly(x, 2) * poly(z, 2)"),
]


def by_hand(side, row):
    return eval(side.replace("^", "**"), {"log": np.log, "exp": np.exp, "x": row.x, "z": row.z})


@pytest.mark.filterwarnings("ignore::rstyle.anova.ModelWarning")
@given(
    st.sampled_from(RIGHTS),
    st.sampled_from([1, 2000, 1e5]),
    st.sampled_from([1e-7, 1, 1e9]),
    st.sampled_from([1e-4, 1]),
    st.integers(0, 100),
)
def test_equation_reproduces_the_fitted_values(right, start, unit, noise, seed):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"x": start + rng.uniform(0, 60, 40), "z": rng.normal(size=40)})
    d["g"] = list("ab" * 20)
    d["y"] = unit * (20 + 0.1456 * (d.x - start) + noise * rng.normal(size=40))
    fit = lm(f"y ~ {right}", d)
    sides = equations(fit)
    values = [by_hand(sides.get(row.g) or sides[""], row) for row in d.itertuples()]
    assert np.abs(values - fitted(fit)).max() <= sigma(fit) / 20


def test_equation_of_a_precise_curve():
    d = pd.DataFrame({"x": np.arange(20.0), "z": 0})
    d["y"] = 1234.5678 * np.exp(-0.123456 * d.x) + 1e-3 * np.sin(7 * d.x)
    fit = nls("y ~ A * exp(k * x)", d, {"A": 1000, "k": -0.1})
    assert np.abs(by_hand(equations(fit)[""], d) - fitted(fit)).max() <= sigma(fit) / 20


@pytest.mark.parametrize(
    ("reduced", "full", "question"),
    [
        ("0 + x", "0 + x + a", "Does the full model describe"),
        ("0 + x", "0 + x + z", "Does the full model describe"),
        ("0 + x", "0 + x + I(x^2)", "Does the full model describe"),
        ("offset(2 * x)", "offset(2 * x) + x", "Does the full model describe"),
        ("log(x)", "log(x) + x", "depart from the reduced model's curve"),
        ("I(x^2)", "I(x^2) + x", "depart from the reduced model's curve"),
        ("x", "x + as.numeric(x > 4)", "depart from a straight line"),
        ("x", "x + x:a", "Does x:a help to explain y, beyond the terms of the reduced model"),
        ("x:a", "x:a + a", "Does a help to explain y, beyond"),
        ("I(x + z)", "I(x + z) + x", "Does x help to explain y, beyond"),
        ("x + a:I(x^2)", "x + a:I(x^2) + I(x^3)", "Does I(x^3) help to explain y, beyond"),
        ("0 + a + x", "0 + a * x", "Does the slope of x differ between levels of a"),
        ("poly(x, 2)", "poly(x, 2) * a", "Does the curve relating y to poly(x, 2) differ"),
        ("x + I(x^2)", "x + I(x^2) + I(x^3)", "more curved"),
    ],
)
def test_specific_sentence_only_when_the_structure_proves_it(d, reduced, full, question):
    assert question in report(lm(f"y ~ {reduced}", d), lm(f"y ~ {full}", d)).question

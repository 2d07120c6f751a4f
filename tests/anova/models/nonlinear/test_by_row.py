"""Curves in which a row depends on other rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from rstyle.anova import DataError, coef, fitted, nls, predict

GROWTH = pd.DataFrame({"x": np.arange(1.0, 9), "y": [0.1, 0.2, 0.5, 0.9, 1.5, 2.4, 3.1, 3.9]})
START = {"a": 1, "b": 1}


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("learnt", [np.max, np.min, np.mean, np.std, np.cumsum, len])
def test_function_that_learns_predicts_only_the_fitted_rows(learnt, copies):
    def f(x, a):
        return (x / learnt(x)) ** a

    data = pd.concat([GROWTH] * copies, ignore_index=True)
    m = nls("y ~ b * f(x, a)", data, START)
    assert predict(m, data).tolist() == approx(fitted(m).tolist())
    with pytest.raises(DataError, match=r"f\(x, a\) depends on the whole column"):
        predict(m, {"x": [2, 3]})


def test_summary_that_is_passed_in_is_remembered():
    def f(x, top, a):
        return (x / top) ** a

    m = nls("y ~ b * f(x, max(x), a)", GROWTH, START)
    a, b = coef(m)
    assert predict(m, {"x": [2, 4]}).tolist() == approx([b / 4**a, b / 2**a])


def test_solver_that_needs_sorted_times_predicts():
    def solved(t, a):
        return solve_ivp(lambda _, y: a * y, (0, t[-1]), [1.0], t_eval=t, rtol=1e-6).y[0]

    m = nls("y ~ b * solved(x, a)", GROWTH, {"a": 0.3, "b": 0.3})
    a, b = coef(m)
    assert predict(m, {"x": [2.5, 9]}).tolist() == approx(b * np.exp(a * np.array([2.5, 9])), 1e-4)


def test_response_that_leaves_rows_out():
    # R, on vectors that were shortened first: nls(Y ~ b * X^a) and nls(D ~ r * L * (1 - L/K))
    power = nls("y[-1] ~ b * x[-1]^a", GROWTH, START)
    assert coef(power).tolist() == approx([2.0194918893, 0.0598471217])
    logistic = nls("diff(y) ~ r * y[-8] * (1 - y[-8]/K)", GROWTH, dict.fromkeys("rK"))
    assert coef(logistic).tolist() == approx([0.846190913, 4.249355834])
    assert fitted(logistic).index.tolist() == list(range(1, 8))
    with pytest.raises(DataError, match=r"x has 8 values, but y\[-1\] has 7 rows"):
        nls("y[-1] ~ b * x^a", GROWTH, START)

"""Leverages found cell by cell, against the rows of Q from numpy's QR of the whole design."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ModelWarning, coef, hatvalues, lm, model_matrix, predict, rstandard, sigma


@pytest.fixture(scope="module")
def tall():
    rng, n = np.random.default_rng(1), 9000
    d = pd.DataFrame({"x": rng.normal(2000, 5, n), "y": rng.normal(size=n)})
    d["g"], d["h"] = rng.integers(45, size=n).astype(str), rng.choice(["p", "q"], n)
    return d.assign(w=rng.uniform(0.5, 2, n))


@pytest.mark.parametrize("terms", ["g", "x + g", "x * g", "poly(x, 2) + g * h", "g + x + I(2 * x)"])
def test_leverages_and_prediction_errors(tall, terms):
    fit = lm(f"y ~ {terms}", tall, weights="w")
    kept = model_matrix(fit).loc[:, coef(fit).notna()]
    expected = np.square(np.linalg.qr(kept.mul(np.sqrt(tall.w), axis=0))[0]).sum(axis=1)
    assert hatvalues(fit).to_numpy() == approx(expected, rel=1e-9)
    errors = predict(fit, tall, se_fit=True)["se_fit"].to_numpy()
    assert errors == approx(sigma(fit) * np.sqrt(expected / tall.w.to_numpy()), rel=1e-9)


def test_a_level_with_one_row_has_leverage_1(tall):
    fit = lm("y ~ x + g", tall.assign(g=tall.g.mask(tall.index == 7, "99")))
    assert hatvalues(fit)[7] == 1
    assert list(tall.index[rstandard(fit).isna()]) == [7]


def test_more_columns_than_rows(tall):
    """The first columns interpolate the rows that count, and the rest are aliased."""
    d = tall.head(6).assign(x=np.arange(6.0), w=[1, 2, 0, 1, 3, 1])
    fit = lm("y ~ x + I(2 * x) + " + " + ".join(f"I(x^{k})" for k in range(2, 9)), d, weights="w")
    expected = np.polyfit(d.x[d.w > 0], d.y[d.w > 0], 4)[::-1]
    assert coef(fit).dropna().to_numpy() == approx(expected)
    assert list(hatvalues(fit)) == [1] * 5
    with pytest.warns(ModelWarning, match="cannot estimate"):
        assert predict(fit, {"x": [0.5]}, se_fit=True).isna().all(axis=None)

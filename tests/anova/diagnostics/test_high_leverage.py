"""Leverages near 1. With v = x'(X'WX)^-1 x from the other rows, 1 - h is 1 / (1 + w v)."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    augment,
    coef,
    fitted,
    hatvalues,
    lm,
    model_matrix,
    nls,
    rstudent,
    sigma,
    vcovCL,
    vcovHC,
)
from rstyle.anova.diagnostics.influence import Influence
from rstyle.anova.models.fit import require
from rstyle.anova.models.linear.fit import LinearModel
from rstyle.formulae import layout


def far_rows(seed, rows, levels):
    """Row 0 lies far out in x, and row 1 in z. Both are far out in the other too."""
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["x", "z", "y"])
    d.loc[:1, ["x", "z"]] = [[3e4, 1e4], [-2e4, 5e4]]
    return d.assign(g=pd.Categorical(np.arange(rows) % levels), w=rng.uniform(0.2, 5, rows))


def spare(matrix, weights, row):
    scaled = matrix * np.sqrt(weights)[:, None]
    others = np.linalg.qr(np.delete(scaled, row, axis=0), mode="r")
    return 1 / (1 + np.square(np.linalg.solve(others.T, scaled[row])).sum())


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([(30, 3), (3000, 4), (1200, 260)]))
def test_far_rows_beside_singletons_and_aliased_columns(seed, shape):
    d = far_rows(seed, *shape)
    d["g"] = d.g.astype(int).mask(d.index.isin([5, 6]), -d.index).astype("category")
    d.loc[7, "w"] = 0
    fit = lm("y ~ x + I(2 * x) + z + g", d, weights="w")
    matrix, leverage = model_matrix(fit).loc[:, coef(fit).notna()].to_numpy(), hatvalues(fit)
    expected = [spare(matrix, d.w.to_numpy(), row) for row in (0, 1)]
    assert list(1 - leverage[:2]) == approx(expected, rel=1e-6)
    assert list(leverage.index[leverage == 1]) == [5, 6]
    assert hatvalues(fit).equals(leverage)  # the fit's weights were left alone


def test_two_rows_of_high_leverage_that_lean_on_each_other():
    """The pair's own entry of the hat matrix makes up a ten-thousandth of 1 - h."""
    d = pd.DataFrame({"x": [1, 0, 0.01], "z": [0, 1, 0.01], "y": [1, 2, 4]})
    leverage = hatvalues(lm("y ~ 0 + x + z", d))
    expected = spare(d[["x", "z"]].to_numpy(), np.ones(3), 0)
    assert list(1 - leverage[:2]) == approx([expected] * 2, rel=1e-9)


@pytest.mark.parametrize("rows", [30, 20_000])
def test_far_rows_of_a_weighted_curve(rows):
    d = far_rows(1, rows, 2)
    leverage = hatvalues(nls("y ~ a + b * x + c * z", d, {"a": 0, "b": 0, "c": 0}, weights="w"))
    expected = [spare(model_matrix("~ x + z", d).to_numpy(), d.w.to_numpy(), at) for at in (0, 1)]
    assert list(1 - leverage[:2]) == approx(expected, rel=1e-6)


@pytest.mark.parametrize(("rows", "is_kept"), [(600, True), (12_000, False)])
def test_a_short_design_of_many_cells_is_coded_once(rows, is_kept, monkeypatch):
    rng = np.random.default_rng(2)
    d = pd.DataFrame(rng.choice(list("pqrstuv"), (rows, 4)), columns=list("abce"))
    fit = lm("y ~ .", d.assign(y=rng.normal(size=rows)))
    matrix, coded, build = model_matrix(fit).to_numpy(), [], layout.build_matrix
    monkeypatch.setattr(layout, "build_matrix", lambda *given: coded.append(1) or build(*given))
    pulls = np.linalg.pinv(matrix) * fit.residuals.to_numpy()
    assert vcovHC(fit, "HC0").to_numpy() == approx(pulls @ pulls.T, abs=1e-12)
    assert fitted(fit).to_numpy() == approx(matrix @ coef(fit).to_numpy())
    assert augment(fit)[".hat"].to_numpy() == approx(np.square(np.linalg.qr(matrix)[0]).sum(axis=1))
    assert vcovCL(fit, np.arange(rows), "HC0", cadjust=False).to_numpy() == approx(pulls @ pulls.T)
    assert bool(coded) != is_kept


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([1e4, 99_999_999, -1e10]), st.sampled_from([None, "w"]))
def test_a_gross_outlier_is_judged_by_the_fit_without_it(seed, value, weights):
    d = far_rows(seed, 40, 3)
    d.loc[9, "y"] = value
    fit, without = (lm("y ~ x + g", rows, weights=weights) for rows in (d, d.drop(9)))
    assert augment(fit).loc[9, ".sigma"] == approx(sigma(without), rel=1e-5)


def test_the_one_row_off_an_exact_line_is_infinitely_far_out():
    d = pd.DataFrame({"x": np.arange(8) / 7}).eval("y = 0.3 * x + (x == 1)")
    assert rstudent(lm("y ~ x", d))[7] == np.inf


def test_sigma_without_a_row_needs_2_residual_df():
    """Without the first of four points, the residuals are 1/2, -1 and 1/2."""
    d = pd.DataFrame({"x": [0, 1, 2, 3], "y": [7, 1.5, 0, 1.5]})
    assert augment(lm("y ~ x", d))[".sigma"][0] == approx(1.5**0.5)
    assert augment(lm("y ~ x", d[1:]))[".sigma"].isna().all()


def test_no_row_of_a_perfect_fit_takes_a_pass_of_its_own(monkeypatch):
    fit = require(lm("y ~ x", {"x": np.arange(50) / 7, "y": np.arange(50) / 3}), LinearModel, "")
    monkeypatch.setattr(fit, "rss", 0.0)  # the triangle's rounding need not be the residuals'
    monkeypatch.delattr(Influence, "_rss_without")
    assert list(Influence(fit).sigma_without()) == [0] * 50

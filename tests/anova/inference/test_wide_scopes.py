"""Selection from scopes that are too wide to factorise whole."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import ModelWarning, add1, deviance, drop1, formula, lm, nobs, step
from rstyle.anova.inference import submodels
from rstyle.anova.models.linear.fit import LinearModel
from rstyle.datasets import load_dataset


@pytest.fixture
def cars():
    factors = dict.fromkeys(["cyl", "gear", "carb", "am", "vs"], "category")
    return load_dataset("mtcars").astype(factors)


@pytest.fixture
def widths(monkeypatch):
    """The width of each design that is factorised."""
    seen, factorise = [], LinearModel.factorise

    def noting(fit, design):
        seen.append(design.width)
        return factorise(fit, design)

    monkeypatch.setattr(LinearModel, "factorise", noting)
    return seen


def crossed(seed, rows, levels):
    rng = np.random.default_rng(seed)
    codes = {name: rng.permutation(np.arange(rows) % levels) for name in "abc"}
    x, noise = rng.normal(size=(2, rows))
    y = 9 * np.sin(codes["a"]) + x * (3 + np.cos(codes["b"])) + noise
    factors = {name: pd.Categorical(values) for name, values in codes.items()}
    return pd.DataFrame(factors).assign(x=x, y=y, w=rng.integers(4, size=rows))


def test_the_path_through_a_wide_scope_is_rs(cars, widths):
    """R: step(lm(mpg ~ 1, cars), scope)$anova."""
    scope = "~ cyl * gear * carb * am * vs * wt * hp * qsec * disp * drat"
    path = step(lm("mpg ~ 1", cars), scope, trace=0).anova
    assert list(path.Step) == ["", "+ wt", "+ cyl", "+ hp", "+ wt:hp", "- cyl", "+ qsec"]
    assert list(path.AIC[1:]) == approx(
        [73.2173628668, 63.8102616884, 61.6571632683, 55.8968337433, 52.798791423, 52.5726475446]
    )
    assert max(widths) < 30  # of 3,456


def test_a_scope_may_have_more_columns_than_a_model():
    d = crossed(0, 400, 20)
    chosen = step(lm("y ~ 1", d), "~ a * b * c * x", steps=2, trace=0)
    assert formula(chosen) == "y ~ a + x"


def test_a_narrow_scope_takes_one_pass_over_the_rows(widths):
    step(lm("y ~ 1", crossed(0, 200, 4)), "~ a * b * c * x", steps=2, trace=0)
    assert widths == [1, 128, 5]


def test_a_wide_scope_takes_one_pass_for_all_that_come_within_reach(widths):
    step(lm("y ~ 1", crossed(0, 200, 5)), "~ a * b * c * x", steps=3, trace=0)
    assert widths[:-1] == [1, 1 + 3 * 4 + 1, 14 + 4]  # the start, the main effects, then a:x


def test_a_fit_with_empty_cells_is_not_solved_again(cars, monkeypatch):
    """R: drop1(lm(mpg ~ wt + cyl * carb, cars))."""
    solved, solve_columns = [], submodels.solve_columns

    def noting(triangle, columns, *rest):
        solved.append(len(columns))
        return solve_columns(triangle, columns, *rest)

    monkeypatch.setattr(submodels, "solve_columns", noting)
    table = drop1(lm("mpg ~ wt + cyl * carb", cars))
    assert list(table["RSS"]) == approx([170.6181864, 249.608, 172.1506368])
    assert solved == [19 - 1, 19 - 10]


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(["1", "0 + x", "a * x", "0 + b"]))
def test_every_model_on_a_path_scores_as_its_own_fit_does(seed, start):
    d = crossed(seed, 150, 5)
    d.loc[:9, "c"] = np.nan
    fit, scope = lm(f"y ~ {start}", d, weights="w"), "~ a * b * c * x"
    for steps in (1, 3, 5):
        with pytest.warns(ModelWarning, match="c is missing in 10 rows"):
            chosen = step(fit, scope, steps=steps, trace=0)
        again = lm(formula(chosen), d[10:], weights="w")
        assert chosen.anova["Resid. Dev"].iloc[-1] == approx(deviance(again))
        assert nobs(chosen) == np.count_nonzero(d.w[10:])


def test_candidates_keep_the_contrasts_of_the_fit():
    """A factor with one contrast is its scores."""
    d = crossed(1, 60, 3)
    fit = lm("y ~ x + a", d, contrasts={"a": np.array([[-1.0], [0], [1]])})
    scored = lm("y ~ x * a", d.astype({"a": float}))
    assert add1(fit, "~ . + x:a")["x:a", "RSS"] == approx(deviance(scored))

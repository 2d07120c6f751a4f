"""What a refit inherits from the first call, and which changes since then it notices."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    DataError,
    FormulaError,
    RStyleError,
    aov,
    coef,
    contr_sum,
    contr_treatment,
    lm,
    predict,
    step,
    update,
    vcovCL,
)


def test_contrasts_leave_the_call_with_their_factor(d):
    d = d.rename(columns={"b": "soil type"})
    fit = lm("y ~ a + `soil type`", d, contrasts={"a": "contr.sum", "soil type": "contr.sum"})
    assert list(coef(update(fit, ". ~ . - a")).index) == ["(Intercept)", "`soil type`1"]
    assert list(coef(update(fit, ". ~ a")).index) == ["(Intercept)", "a1"]
    assert "contrasts" not in update(fit, ". ~ x").call


def test_new_contrasts_must_name_a_factor_of_the_new_model(d):
    fit = lm("y ~ a + x", d, contrasts={"a": "contr.sum"})
    with pytest.raises(RStyleError, match='"b"'):
        update(fit, contrasts={"b": "contr.sum"})


def test_step_keeps_the_contrasts_of_the_factors_that_stay(d):
    chosen = step(lm("y ~ a + z", d, contrasts={"a": "contr.sum"}), trace=0, k=4)
    p, q = d.groupby("a").y.mean()
    assert coef(chosen).to_dict() == approx({"(Intercept)": (p + q) / 2, "a1": (p - q) / 2})


def test_editing_a_contrast_matrix_does_not_change_a_refit(d):
    matrix = np.array([[-1.0], [1]])
    fit = lm("y ~ a", d, contrasts={"a": matrix})
    matrix *= 5
    assert coef(update(fit)).tolist() == approx(coef(fit).tolist())


class Scaler:
    def __init__(self, factor):
        self.factor = factor

    def times(self, x):
        return self.factor * x


def test_a_function_may_be_named_again_only_if_it_is_the_same_one(d):
    scaler = Scaler(2)
    f = scaler.times
    fit = lm("y ~ f(x)", d)
    f = scaler.times
    expected = coef(lm("y ~ I(2*x) + I(2*z)", d)).tolist()
    assert coef(update(fit, ". ~ . + f(z)")).tolist() == approx(expected)
    for f in (Scaler(3).times, 3):  # noqa: B007
        with pytest.raises(FormulaError, match="f has another value"):
            update(fit, ". ~ . + f(z)")


def test_a_table_may_be_named_again_only_if_it_is_the_same_one(d):
    fit = lm("d$y ~ d$x")
    assert len(coef(update(fit, ". ~ . + d$z"))) == 3
    d = d.copy()
    with pytest.raises(FormulaError, match="d has another value"):
        update(fit, ". ~ . + d$z")


def test_a_variable_with_a_columns_name_does_not_disturb_a_refit(d):
    x = "not the column"  # noqa: F841
    assert len(coef(update(lm("y ~ x", d), ". ~ . + I(x^2)"))) == 3


def test_clusters_and_strata_may_be_the_callers_variables(d):
    fit = lm("y ~ x", d)
    block = d.dose  # noqa: F841
    assert vcovCL(fit, "I(block + 0)").to_numpy() == approx(vcovCL(fit, d.dose).to_numpy())
    assert "block" in aov("y ~ x + Error(block)", d).summary().strata


def test_text_may_become_a_factor_but_a_factors_levels_may_not_be_reordered(d):
    fit = lm("y ~ a", d)
    d["a"] = pd.Categorical(d.a, ["p", "q", "unused"])
    assert coef(update(fit)).tolist() == approx(coef(fit).tolist())
    d["b"] = pd.Categorical(d.b)
    fit = lm("y ~ b", d)
    d["b"] = d.b.cat.reorder_categories(["v", "u"])
    with pytest.raises(DataError, match="b has changed"):
        update(fit)


def test_unlabelled_weights_follow_their_rows_only_into_data_that_has_those_rows(d):
    fit = lm("y ~ x", d, weights=d.w.to_numpy())
    for same in (d[::-1], d.set_axis(range(101, 113)), d.to_dict("list")):
        assert coef(update(fit, data=same)).tolist() == approx(coef(fit).tolist())


def test_only_the_models_terms_have_parts_in_a_prediction(d):
    with pytest.raises(RStyleError, match='among "x" and "a"'):
        predict(lm("y ~ x + a", d), type="terms", terms="z")


def test_levels_that_are_only_counted_are_numbered_from_one():
    assert list(contr_treatment(3).columns) == ["2", "3"]


@pytest.mark.parametrize("levels", [["p"], ["p", "p"], ["p", None, "q"]])
def test_a_coding_needs_two_or_more_distinct_levels(levels):
    with pytest.raises(RStyleError, match="each given once"):
        contr_sum(levels)


def test_a_number_may_not_be_named_again_as_a_function(d):
    k = 2
    fit = lm("y ~ I(x^k)", d)
    k = np.log  # noqa: F841
    with pytest.raises(FormulaError, match="k has another value"):
        update(fit, ". ~ . + k(z)")

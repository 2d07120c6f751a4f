"""What a changed fit inherits, and how fits on different rows are told apart."""

import numpy as np
import pytest

from rstyle.anova import ComparisonError, anova, coef, is_nested, lm, nls, update


def test_a_call_names_the_data_and_the_weights_that_it_now_has(d):
    early, precision = d[:8], d.w
    fit = lm("y ~ x", d, weights=precision)
    assert "data = d, weights = precision" in update(fit, ". ~ . + z").call
    assert "data = early" in update(lm("y ~ x", d), data=early).call


def test_an_inherited_subset_keeps_the_value_that_it_was_fitted_with(d):
    least = 3
    fit = lm("y ~ x", d, subset="x > least")
    expected = coef(lm("y ~ x + z", d[d.x > least])).tolist()
    least = 6
    assert coef(update(fit, ". ~ . + z")).tolist() == pytest.approx(expected)
    retyped = update(fit, subset="x > least")
    assert coef(retyped).tolist() == pytest.approx(coef(lm("y ~ x", d[d.x > 6])).tolist())


def test_inherited_contrasts_stay_with_the_factors_that_remain(d):
    fit = lm("y ~ .", d[["y", "a", "b"]], contrasts={"a": "contr.sum", "b": "contr.sum"})
    p, q = d.groupby("a").y.mean()
    smaller = update(fit, "y ~ . - b")
    assert dict(coef(smaller)) == pytest.approx({"(Intercept)": (p + q) / 2, "a1": (p - q) / 2})


def test_each_model_is_named_with_the_rows_that_it_alone_uses(d):
    with pytest.raises(ComparisonError) as refusal:
        anova(lm("y ~ x", d.drop(5)), lm("y ~ x + z", d.drop(8)))
    assert "Model 1 uses row 8, but model 2 does not" in str(refusal.value)
    assert "Model 2 uses row 5, but model 1 does not" in str(refusal.value)


def test_a_curves_own_function_may_change_its_argument(d):
    def line(x, h, k):
        x *= k
        return x + h

    fit = nls("y ~ line(x, h, k)", d, {"h": 1, "k": 2})
    assert coef(fit).tolist() == pytest.approx(np.polyfit(d.x, d.y, 1)[::-1])


def test_any_one_of_several_terms_can_spoil_a_nesting(d):
    reduced = lm("y ~ I(2 * x) + I(3 * z) + w", d)
    assert is_nested(reduced, lm("y ~ x + z + I(w / 2)", d))
    assert not is_nested(reduced, lm("y ~ x + z + a + b", d))
    assert not is_nested(lm("y ~ I(2 * x) + w + I(3 * z)", d), lm("y ~ x + z + a + b", d))

"""Equations and written reports."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import ComparisonError, compare_models, equations, lm, nls, predict, report


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("scheme", ["contr.treatment", "contr.sum", "contr.helmert"])
def test_equations_under_any_contrasts(fat, scheme):
    fit = lm("Percent.Fat ~ Gender + Age", fat, contrasts={"Gender": scheme})
    assert dict(equations(fit)) == {"F": "15.07 + 0.34 * Age", "M": "5.28 + 0.34 * Age"}


def test_small_coefficients_keep_their_digits(d):
    assert (
        equations(lm("y ~ I(x * 1000) + offset(0 * z)", d), digits=2)[""]
        == "1.60 + 0.0011 * (x * 1000) + (0 * z)"
    )


@pytest.mark.parametrize(
    "right", ["poly(x, 3) * a", "x * z + a", "0 + a:x + I(z^2)", "poly(x - 1, 2, raw = TRUE) + a"]
)
def test_equations_give_the_fits_predictions(d, right):
    fit = lm(f"y ~ {right}", d)
    for level, side in equations(fit, digits=12).items():
        value = eval(side.replace("^", "**"), {"x": 3.5, "z": 2})
        assert value == approx(predict(fit, {"x": 3.5, "z": 2, "a": level}).item())


def test_equation_of_a_curve(decay):
    fit = nls("y ~ A * exp(k * t)", decay, {"A": 10, "k": -0.002})
    assert str(equations(fit)) == "y = 9.639 * exp((-0.00228) * t)"


def test_report_has_the_five_parts_and_calls_a_near_miss_borderline(samara):
    text = words(
        report(lm("Velocity ~ Load + TreeF", samara), lm("Velocity ~ Load * TreeF", samara))
    )
    for expected in (
        "Reduced: Velocity ~ Load + TreeF Full: Velocity ~ Load * TreeF",
        "Does the slope of Load differ between levels of TreeF?",
        "H0: the coefficients Load:TreeF2 and Load:TreeF3 are both 0.",
        "F = (0.037949 / 2) / (0.16549 / 29) = 3.325 on 2 and 29 df",
        "p = 0.05011, which is just above alpha = 0.05, so we do not reject H0",
        "insufficient evidence",
        "borderline",
        "We keep the reduced model, Velocity ~ Load + TreeF: TreeF = 1:",
    ):
        assert expected in text


def test_report_of_one_coefficient_in_either_order(fat):
    small, large = lm("Percent.Fat ~ Age", fat), lm("Percent.Fat ~ Gender + Age", fat)
    text = words(report(large, small))
    assert "t test of GenderM in the full model: F = t² = (-2.6487)²" in text
    assert "We keep the full model" in text
    assert "borderline" not in text
    assert report(small, large, alpha=0.01).retained is small


def test_p_is_never_rounded_across_alpha(samara):
    fits = lm("Velocity ~ Load + TreeF", samara), lm("Velocity ~ Load * TreeF", samara)
    p = report(*fits).p_value
    for alpha in (p * (1 - 1e-7), p * (1 + 1e-7)):
        shown = float(
            words(report(*fits, alpha=alpha)).split("The test gives p = ")[1].split(",")[0]
        )
        assert (shown < alpha) == (p < alpha)


@pytest.mark.parametrize(
    ("reduced", "full", "question"),
    [
        ("1", "a", "Does mean y differ between levels of a?"),
        ("x", "x + a", "Does mean y differ between levels of a, after allowing for x?"),
        ("a", "a + x", "Is y related to x, after allowing for a?"),
        (
            "x",
            "x * a",
            "Does the line relating y to x differ between levels of a, in intercept, slope or "
            "both?",
        ),
        ("x", "x + I(x^2)", "Is the relationship between y and x curved?"),
        (
            "poly(x, 2)",
            "poly(x, 3)",
            "Is the relationship between y and x more curved than the reduced model allows?",
        ),
        (
            "dose",
            "factor(dose)",
            "Does the relationship between y and dose depart from a straight line?",
        ),
        ("a + b", "a * b", "Does the effect of a depend on the level of b?"),
        ("x + z", "x * z", "Does the slope of x depend on z?"),
        ("x", "x + z + a", "Does at least one of z and a help to explain y, after allowing for x?"),
        ("0 + x", "x", "Does the intercept differ from 0?"),
        (
            "I(x + z)",
            "x + z",
            "Does the full model describe the data better than the reduced one, by more than "
            "chance?",
        ),
    ],
)
def test_question_follows_the_structure(d, reduced, full, question):
    assert report(lm(f"y ~ {reduced}", d), lm(f"y ~ {full}", d)).question == question


def test_null_hypothesis_is_not_misstated_when_coding_changes(d):
    text = words(report(lm("y ~ 0 + x", d), lm("y ~ x + a", d)))
    assert "(Intercept) and aq are both 0" in text
    assert "H0: the reduced model is adequate" in words(
        report(lm("y ~ dose", d), lm("y ~ factor(dose)", d))
    )


def test_report_of_curves_keeps_the_comparisons_verdict():
    y = [0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0]
    result = compare_models(np.arange(11), y, alpha=0.01)
    assert report(result).significant
    assert not report(result.reduced, result.full, alpha=0.01).significant
    assert "extra parameters c and d" in words(report(result))


def test_invalid_comparison_gets_no_report(d):
    for other in ("y ~ z + a", "y ~ I(2 * x)"):
        with pytest.raises(ComparisonError):
            report(lm("y ~ x", d), lm(other, d))

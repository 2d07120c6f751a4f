"""Tables of coefficients, means and effect sizes, against R 4.5.3."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    aov,
    coef,
    coeftest,
    emmeans,
    eta_squared,
    lm,
    model_tables,
    pairs,
    summary,
    vcov,
)
from rstyle.anova.results.frames import labels
from rstyle.datasets import load_dataset

LOOMS = load_dataset("warpbreaks")


def test_tables_of_means_have_a_row_for_each_cell():
    # model.tables(aov(breaks ~ wool * tension, warpbreaks), "means", se = TRUE)
    frame = model_tables(aov("breaks ~ wool * tension", LOOMS), "means", se=True).to_frame()
    assert list(frame.index) == list(range(1, 12))
    assert " ".join(frame.level) == "A B L M H A:L B:L A:M B:M A:H B:H"
    assert frame["mean"].tolist() == approx(
        [31.04, 25.26, 36.39, 26.39, 21.67, 44.56, 28.22, 24, 28.78, 24.56, 18.78], abs=0.005
    )
    assert frame.rep.tolist() == [27] * 2 + [18] * 3 + [9] * 6
    assert frame.se.tolist() == approx([2.978] * 2 + [3.647] * 3 + [5.157] * 6, abs=5e-4)


def test_effect_sizes_as_markdown():
    # effectsize::eta_squared(aov(breaks ~ wool + tension, warpbreaks))
    text = eta_squared(aov("breaks ~ wool + tension", LOOMS)).to_markdown()
    assert text.replace("&#91;", "[").replace("&#93;", "]").split("\n\n") == [
        "**Effect Size for ANOVA (Type I)**",
        "| Parameter | Eta2 (partial) | 95% CI |\n| :-- | --: | --: |\n"
        "| wool | 0.06 | [0.00, 1.00] |\n| tension | 0.23 | [0.07, 1.00] |",
        "One-sided CIs: upper bound fixed at [1.00].",
    ]


def test_differences_keep_their_digits_where_the_means_share_a_large_part(d):
    fit = lm("y ~ x + a", d)
    far = pairs(emmeans(fit, "a", at={"x": 1e13})).to_frame()
    assert far["estimate"].item() == approx(-coef(fit)["aq"], rel=1e-9)


def test_labels_that_are_equal_as_numbers_keep_their_own_text():
    for names in ([1], [1.0], [True]):
        pd.testing.assert_index_equal(labels(names), pd.Index(names, dtype="str"))


def test_estimates_and_errors_share_the_decimals_of_the_smallest():
    text = str(summary(lm("mpg ~ disp", load_dataset("mtcars"))))
    assert "(Intercept) 29.599855   1.229720  24.070  < 2e-16 ***" in text
    assert "disp        -0.041215   0.004712  -8.747 9.38e-10 ***" in text


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_supplied_covariance_gives_the_roots_of_its_diagonal_as_errors(d, unit):
    fit = lm("y ~ x", d.assign(y=d.y * unit))
    supplied = vcov(fit) * 0 + unit**2 * np.array([[9, 1], [1, 4]])
    assert (coeftest(fit, supplied)["Std. Error"] / unit).tolist() == approx([3, 2])

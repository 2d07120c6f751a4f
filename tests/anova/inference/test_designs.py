"""Effect sizes, tables of means, and the matrices behind a fit."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    Anova,
    ComparisonError,
    RStyleError,
    alias,
    anova,
    aov,
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    drop1,
    eta_squared,
    lm,
    model_matrix,
    model_tables,
    omega_squared,
    predict,
    summary,
    summary_lm,
    tidy,
)
from rstyle.datasets import load_dataset

LOOMS = load_dataset("warpbreaks")
CROSSED = aov("breaks ~ wool * tension", LOOMS)


def test_type_three_sizes_are_matched_to_terms_by_name():
    """In a balanced design every type gives the same. R: effectsize::eta_squared."""
    for table in (CROSSED, summary(CROSSED), Anova(CROSSED), Anova(CROSSED, 3)):
        sizes = tidy(eta_squared(table, partial=False))
        assert list(sizes["term"]) == ["wool", "tension", "wool:tension"]
        assert list(sizes["estimate"]) == approx([0.04881141, 0.22032926, 0.10861019])


def test_partial_sizes_from_any_table_of_f_tests():
    compared = anova(lm("breaks ~ wool + tension", LOOMS), CROSSED)
    for table in (compared, drop1(CROSSED, test="F")):
        assert eta_squared(table)[1, "Eta2_partial"] == approx(0.148606148)
        with pytest.raises(RStyleError, match="only partial"):
            omega_squared(table, partial=False)
    with pytest.raises(RStyleError, match='test="F"'):
        eta_squared(drop1(CROSSED))


@pytest.mark.parametrize("noise", [3, 0.1, 1e-3])
def test_limits_put_the_observed_f_in_the_tails(noise):
    x = np.arange(30.0)
    m = lm("y ~ x", {"x": x, "y": x + noise * np.sin(x**2)})
    limits = eta_squared(m, ci=0.9, alternative="two.sided").to_frame().iloc[0, -2:].to_numpy(float)
    chances = stats.ncf.cdf(anova(m)["x", "F value"], 1, 28, 28 * limits / (1 - limits))
    assert chances == approx([0.95, 0.05], abs=1e-5)


def test_one_way_tables_with_unequal_groups():
    """R: model.tables(aov(weight ~ feed, chickwts), "means")."""
    tables = model_tables(aov("weight ~ feed", load_dataset("chickwts")), "means")
    levels, means, counts = str(tables).splitlines()[-3:]
    assert levels == "    casein horsebean linseed meatmeal soybean sunflower"
    assert means.startswith("     323.6     160.2   218.")  # 218.75 is a tie
    assert counts == "rep   12.0      10.0    12.0     11.0    14.0      12.0"
    assert tables["feed"]["linseed"] == approx(218.75)


def test_effects_add_up_to_the_means():
    effects, means = model_tables(CROSSED), model_tables(CROSSED, "means")
    parts = effects["wool"]["B"] + effects["tension"]["M"] + effects["wool:tension"]["B", "M"]
    assert means.grand_mean + parts == approx(means["wool:tension"]["B", "M"])
    assert list(tidy(effects)) == ["term", "level", "estimate", "n"]


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda: aov("breaks ~ wool + tension", LOOMS.iloc[1:]), "not orthogonal"),
        (lambda: aov("breaks ~ wool + as.numeric(tension)", LOOMS), "factors alone"),
        (lambda: aov("breaks ~ wool", LOOMS, weights="breaks"), "weights"),
    ],
)
def test_tables_that_would_mislead_are_refused(fit, message):
    with pytest.raises(ComparisonError, match=f"{message}.*emmeans"):
        model_tables(fit())


@pytest.mark.parametrize(
    "coding", [contr_treatment, contr_sum, contr_helmert, contr_poly, contr_SAS]
)
@pytest.mark.parametrize("levels", [3, ["L", "M", "H"]])
def test_a_coding_matrix_is_the_coding_of_that_name(coding, levels):
    given, named = (
        model_matrix("~ tension", LOOMS, contrasts={"tension": choice}).to_numpy()
        for choice in (coding(levels), coding.__name__.replace("_", "."))
    )
    assert given == approx(named)


def test_polynomials_on_scores():
    """R: contr.poly(3, scores = c(1, 2, 5))."""
    assert list(contr_poly(3, [1, 2, 5])[".L"]) == approx([-0.5661385, -0.2264554, 0.7925939])


def test_the_design_of_a_formula(d):
    assert model_matrix("~ a * x", d).equals(model_matrix(lm("y ~ a * x", d)))
    assert model_matrix("y ~ . - 1", d[["y", "x"]]).columns.tolist() == ["x"]
    assert model_matrix("~ 1", d).shape == (12, 1)


def test_terms_of_a_prediction():
    """R: predict(lm(mpg ~ wt * factor(cyl)), mtcars[1:2, ], type = "terms", se.fit = TRUE)."""
    cars = load_dataset("mtcars")
    m = lm("mpg ~ wt * factor(cyl)", cars)
    parts = predict(m, cars.head(2), type="terms", se_fit=True)
    assert list(parts["se_fit"].iloc[0]) == approx([0.81196, 7.136441, 5.663424], rel=1e-5)
    assert list(parts["fit"].sum(axis=1) + parts.attrs["constant"]) == approx(list(predict(m)[:2]))
    assert list(m.predict(type="terms", terms="wt")) == ["wt"]


def test_aliases(d):
    found = alias(lm("y ~ x + z + I(x/3 - 2 * z)", d))
    assert str(found).split()[-3:] == ["0", "1/3", "-2"]
    assert list(tidy(found)["of"]) == ["x", "z"]


def test_the_coefficients_of_an_aov_fit():
    as_lm = summary(lm("breaks ~ wool * tension", LOOMS), correlation=True)
    as_aov = summary_lm(CROSSED, correlation=True)
    assert str(as_aov).partition("Residuals")[2] == str(as_lm).partition("Residuals")[2]
    assert as_aov.correlation.loc["(Intercept)", "woolB"] == approx(-(0.5**0.5))
    with pytest.raises(RStyleError, match="summary_lm"):
        summary(CROSSED, correlation=True)

"""Error() against mathematics, and its checks on itself."""

import ast
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from rstyle.anova import (
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
    TukeyHSD,
    anova,
    aov,
    emmeans,
    lm,
    nobs,
    pairs,
    sphericity,
    summary,
    tidy,
    update,
)
from rstyle.datasets import load_dataset

SEEDS = st.integers(0, 10**6)
OATS = load_dataset("oats")


def measures(seed=0, subjects=9, a=3, b=2):
    """Subjects are numbers, in two groups of different sizes."""
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(product(range(subjects), "pqrst"[:a], "uvw"[:b]), columns=["s", "a", "b"])
    d["g"], d["x"] = np.where(d.s % 3, "many", "few"), rng.normal(size=len(d))
    return d.assign(y=2 * rng.normal(size=subjects)[d.s] + rng.normal(size=len(d)))


def numbers(fit):
    return summary(fit).to_frame().to_numpy()


@given(SEEDS, st.integers(2, 12))
def test_two_measures_give_the_paired_t_squared(seed, subjects):
    d = measures(seed, subjects, a=2, b=1)
    paired = stats.ttest_rel(d.y[::2], d.y[1::2])
    for error in ("s", "s/a"):
        table = summary(aov(f"y ~ a + Error({error})", d))
        assert table["a", "F value"] == approx(paired.statistic**2)
        assert table["a", "Pr(>F)"] == approx(paired.pvalue)


@settings(max_examples=30)
@given(SEEDS, st.sampled_from(["s", "s/(a * b)", "s/x", "s + a"]), st.sampled_from([1e-9, 1, 1e9]))
def test_row_order_and_units_change_nothing(seed, error, unit):
    d, formula = measures(seed), f"y ~ x + g * a * b + Error({error})"
    other = d.sample(frac=1, random_state=seed).assign(x=lambda d: d.x * unit)
    assert numbers(aov(formula, other)) == approx(numbers(aov(formula, d)), nan_ok=True)


@settings(max_examples=30)
@given(SEEDS, st.sampled_from(["s + a", "a + s + b", "s/a + s:b", "g/s/b", "s/poly(x, 2)"]))
def test_strata_are_the_sequential_parts_of_the_error_model(seed, error):
    d = measures(seed).sample(frac=0.8, random_state=seed).astype({"s": str})
    d["s"] = "s" + d.s
    expected = anova(lm(f"y ~ {error}", d)).to_frame()[["Df", "Sum Sq"]].query("Df > 0")
    assert numbers(aov(f"y ~ 1 + Error({error})", d))[:, :2] == approx(expected.to_numpy())


def test_many_subjects():
    d = measures(subjects=20_000, a=5, b=1)
    table = summary(aov("y ~ g * a + Error(s/a)", d))
    means = d.groupby("s").agg({"y": "mean", "g": "first"})
    between = stats.ttest_ind(means.y[means.g == "few"], means.y[means.g == "many"])
    assert table["g", "F value"] == approx(between.statistic**2)
    assert table["Df"].tolist() == [1, 19_998, 4, 4, 79_992]


def test_means_of_groups_that_differ_in_size():
    d = measures(b=1)
    m = aov("y ~ g * a + Error(s/a)", d)
    between, within = (t["Residuals", "Mean Sq"] for t in summary(m).strata.values())
    found = emmeans(m, "~ g | a").to_frame()
    assert found.emmean.tolist() == approx(d.groupby(["a", "g"]).y.mean().tolist())
    variance = (between + 2 * within) / 3
    assert (found.SE**2).tolist() == approx([variance / 3, variance / 6] * 3)
    df = variance**2 / ((between / 3) ** 2 / 7 + (2 * within / 3) ** 2 / 14)
    assert found.df.tolist() == approx([df] * 6)
    assert set(pairs(emmeans(m, "~ a | g"))["df"]) == {14}


@pytest.mark.parametrize("error", ["B + V", "V + B"])
def test_means_have_the_variance_of_both_crossed_strata(error):
    m = aov(f"Y ~ N + Error({error})", OATS)
    b, v, within = (summary(m).strata[k]["Residuals", "Mean Sq"] for k in ("B", "V", "Within"))
    variance = (b - within) / 72 + (v - within) / 72 + within / 18
    assert (emmeans(m, "~ N")["SE"] ** 2).tolist() == approx([variance] * 4)


@pytest.mark.parametrize(
    ("formula", "rows", "message"),
    [
        ("Y ~ N + Error(B)", slice(1, None), "partly in one stratum"),
        ("Y ~ V + Error(B:V)", slice(1, None), "number of rows"),
        ("Y ~ B + V + Error(B/V)", slice(None), "no residual df"),
    ],
)
def test_means_that_would_be_wrong_are_refused(formula, rows, message):
    with pytest.raises(DataError, match=message):
        emmeans(aov(formula, OATS.iloc[rows]), "~ " + formula.split()[2])


@pytest.mark.parametrize("error", ["s/a", "s/(a * b)", "s/(g * a)"])
def test_dropouts_are_named_and_the_advice_works(error):
    d, formula = measures(), f"y ~ g * a * b + Error({error})"
    d.loc[d.s.isin([2, 7]) & (d.a == "r"), "y"] = np.nan
    with pytest.raises(DataError, match='"2" and "7" lack some') as caught:
        aov(formula, d, subset="s > 0")
    subset = ast.literal_eval(caught.value.cure.split("subset=")[1].split(". To keep")[0])
    expected = numbers(aov(formula, d[~d.s.isin([0, 2, 7])]))
    assert numbers(aov(formula, d, subset=subset)) == approx(expected, nan_ok=True)


def test_plots_with_labels_of_their_own_are_no_dropouts():
    d = OATS.assign(plot=np.arange(72) // 4)
    expected = numbers(aov("Y ~ N * V + Error(B/V)", d))
    assert numbers(aov("Y ~ N * V + Error(B/plot)", d)) == approx(expected, nan_ok=True)


def test_a_row_without_its_subject_is_left_out():
    d = measures()
    assert nobs(aov("y ~ a + Error(s)", d.assign(s=d.s.where(d.index != 3)))) == len(d) - 1


def test_offsets_tidy_and_update():
    d = measures()
    m = aov("y ~ a + offset(x) + Error(s)", d)
    assert numbers(m) == approx(numbers(aov("I(y - x) ~ a + Error(s)", d)), nan_ok=True)
    assert tidy(m).stratum.tolist() == ["s", "Within", "Within"]
    assert update(m, ". ~ . + g").formula == "y ~ a + g + offset(x) + Error(s)"
    plain = update(m, ". ~ . - Error(s)")
    assert numbers(plain) == approx(numbers(aov("y ~ a + offset(x)", d)), nan_ok=True)
    assert str(summary(update(plain, ". ~ . + Error(s)"))) == str(summary(m))


def test_a_stratum_without_noise_gives_no_p_value():
    with pytest.warns(ModelWarning, match="stratum Within"):
        table = summary(aov("I(s/7) ~ a + Error(s)", measures()))
    assert np.isnan(table["a", "Pr(>F)"])


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("lm('Y ~ N + Error(B)', OATS)", FormulaError, "Only aov"),
        ("aov('Y ~ N * Error(B)', OATS)", FormulaError, "one Error"),
        ("aov('Y ~ N + Error(B) + Error(V)', OATS)", FormulaError, "one Error"),
        ("aov('Y ~ N + Error(B, V)', OATS)", FormulaError, "one argument"),
        ("aov('Y ~ N + Error(B - 1)', OATS)", FormulaError, "names the groups"),
        ("aov('Y ~ N + (1 | B)', OATS)", FormulaError, r"Error\(g\)"),
        ("aov('Y ~ N + Error(B)', OATS, weights='Y')", RStyleError, "no weights"),
        ("TukeyHSD(aov('Y ~ N + Error(B)', OATS))", RStyleError, r"pairs\(emmeans"),
        ("sphericity(aov('y ~ x + Error(s)', measures()))", DataError, r"factor\(\)"),
        ("sphericity(aov('y ~ g + Error(s)', measures()))", DataError, "No factor"),
        ("sphericity(aov('y ~ a + Error(s)', measures()[1:]))", DataError, 'not so for "0"'),
    ],
)
def test_refusals(code, error, message):
    with pytest.raises(error, match=message):
        eval(code, {**globals(), "TukeyHSD": TukeyHSD})


def test_sphericity_with_two_within_factors():
    # From car's summary(Anova(lm(y ~ 1), idata, ~ N * V)), where y has a row for each block.
    m = aov("Y ~ N * V + Error(B/(N * V))", OATS, subset="N != '0.6cwt'")
    found = sphericity(m).to_frame().loc["N:V"].tolist()
    assert found == approx(
        [0.1840816, 0.7940419, 0.6992843, 0.8501164, 1.677683, 0.9083306], rel=1e-5
    )
    assert np.isnan(sphericity(update(m, subset="Y > 0"))["N:V", "W"])  # 6 contrasts on 5 df


def test_sphericity_of_two_levels_changes_nothing():
    m = aov("y ~ g * a * b + Error(s/(a * b))", measures())
    for term in ("b", "g:b"):
        p = summary(m)[term, "Pr(>F)"]
        assert sphericity(m).to_frame().loc[term].dropna().tolist() == approx([1, 1, p, 1, p])

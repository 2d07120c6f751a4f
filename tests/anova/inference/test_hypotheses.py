"""`linearHypothesis`, `deltaMethod`, and what no coding or unit may change."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    Anova,
    ModelWarning,
    RStyleError,
    anova,
    contrast,
    deltaMethod,
    emmeans,
    emtrends,
    linearHypothesis,
    lm,
    nls,
    pairs,
    vcov,
    vcovCL,
    vcovHC,
)
from rstyle.datasets import load_dataset

CARS = lm("mpg ~ wt * hp + log(qsec) + poly(disp, 2)", load_dataset("mtcars"))
CODINGS = st.sampled_from(["contr.sum", "contr.helmert", "contr.poly", "contr.SAS"])


def simulated(seed, rows=72):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["y", "x", "z", "u"])
    d["a"], d["b"] = np.resize([*"pqr"], rows), np.resize([*"uuuvvvvvv"], rows)
    return d.assign(w=rng.uniform(0.3, 3, rows), school=rng.integers(0, 30, rows))


@settings(max_examples=20)
@given(st.integers(0, 10_000), CODINGS, CODINGS)
def test_the_coding_changes_no_mean_contrast_or_robust_test(seed, first, second):
    d = simulated(seed)

    def answers(contrasts):
        m, small = (
            lm(f"y ~ {right}", d, weights="w", contrasts=contrasts)
            for right in ("a * b + a * x", "a + b")
        )
        with warnings.catch_warnings(action="ignore", category=ModelWarning):
            means = emmeans(m, "~ a | b", vcov=vcovHC)
            averaged = emmeans(m, "a", weights="proportional")
        tables = [
            *(means, averaged, pairs(means), contrast(means, "dunnett"), emtrends(m, "a", "x")),
            *(Anova(m, type, vcov=vcovHC(m)) for type in (2, 3)),
            anova(m, vcov=vcovHC(m, "HC1")),
            anova(small, m, vcov=vcovCL(m, "~ school")),
        ]
        return np.concatenate(
            [t.to_frame().select_dtypes("number").to_numpy().ravel() for t in tables]
        )

    assert answers({"a": first, "b": second}) == approx(answers(None), rel=1e-7, nan_ok=True)


@given(st.integers(0, 10_000), st.integers(-3, 3), st.integers(-3, 3))
def test_a_hypothesis_is_the_anova_of_the_restricted_fit(seed, multiple, value):
    d = simulated(seed)
    full = lm("y ~ x + z + u + a", d, weights="w")
    restricted = lm(f"y ~ I({multiple} * x + z) + a + offset({value} * u)", d, weights="w")
    equations = [f"x = {multiple}*z", f"u = {value}"]
    for options in ({}, {"vcov": vcovHC}):
        assert linearHypothesis(full, equations, **options).to_frame().to_numpy() == approx(
            anova(restricted, full, **options).to_frame().to_numpy(), nan_ok=True
        )


@pytest.mark.parametrize("empty_cell", [False, True])
def test_wald_tables_under_the_usual_covariance_are_the_usual_tables(empty_cell):
    d = simulated(1)
    m = lm("y ~ a * b + x", d[(d.a != "p") | (d.b != "u")] if empty_cell else d, weights="w")
    for table in (anova, Anova):
        assert list(table(m, vcov=vcov(m))["F"]) == approx(list(table(m)["F value"]), nan_ok=True)


def test_spellings_of_one_hypothesis():
    expected = linearHypothesis(CARS, [[0, 0, 0, -2, 1, 0, 0], [0, 0, 0, 0, 0, 0, 1]], [0, np.pi])
    labelled = pd.DataFrame({"wt:hp": [0, 1], "poly(disp, 2)1": [1, 0], "log(qsec)": [-2, 0]})
    for arguments in (
        (["poly(disp,2)1 = 2 log(qsec)", "wt:hp == pi"],),
        (["(`poly(disp, 2)1` - log(qsec)*2)/3", "2wt:hp = sqrt(4)*pi"],),
        (labelled, pd.Series({1: np.pi, 0: 0})),
    ):
        assert linearHypothesis(CARS, *arguments)[2, "F"] == approx(expected[2, "F"])


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ("hp:wt = 0", 'Did you mean "wt:hp"'),
        ("log(qsce)", r'Did you mean "log\(qsec\)"'),
        ("wt*hp = 0", "not linear"),
        ("exp(wt) = 1", "not linear"),
        ("wt > 0", "not an equation"),
        ("wt = ", "incomplete"),
        ("wt = 0, hp = 0", "as a list"),
        ("wt = wt", "no coefficient"),
        ("wt/0", "infinite"),
        (["wt = hp", "hp = 0", "2*wt = 0"], "redundant"),
        (["wt = hp", "hp = 0", "2*wt = 1"], "contradict"),
        ([1, 0], "2 columns"),
    ],
)
def test_each_bad_hypothesis_has_its_message(hypothesis, message):
    with pytest.raises(RStyleError, match=message):
        linearHypothesis(CARS, hypothesis)


def test_only_what_is_estimable_is_tested(d):
    m = lm("y ~ x + x2", d.assign(x2=2 * d.x))
    assert linearHypothesis(m, "x + 2*x2")[2, "F"] == approx(anova(m)["x", "F value"])
    assert deltaMethod(m, "x + 2*x2")["Estimate"].item() == approx(1.12133, abs=1e-5)
    for ask in (linearHypothesis, deltaMethod):
        with pytest.raises(RStyleError, match=r"not estimable.*x2"):
            ask(m, "x")


def test_units_and_origins_change_no_test(d):
    def f(scale, shift):
        m = lm("y ~ v + I(v^2) + z", d.assign(v=d.x * scale + shift))
        return linearHypothesis(m, ["v", "I(v^2)"], vcov=vcovHC(m))[2, "F"]

    assert [f(1e-9, 0), f(1e9, 0), f(1, 3000)] == approx([f(1, 0)] * 3)


def test_a_curve():
    """R: car::deltaMethod and linearHypothesis, on the same nls fit."""
    m = nls("rate ~ Vm * conc/(K + conc)", load_dataset("Puromycin"), {"Vm": 200, "K": 0.1})
    ec90 = deltaMethod(m, "odds*K", constants={"odds": 9}, func="EC90").to_frame()
    assert list(ec90.loc["EC90"]) == approx([0.5435008, 0.09691711, 0.3535468, 0.7334549], rel=1e-5)
    assert linearHypothesis(m, "K = 0.05")[2, "Chisq"] == approx(0.9307438, rel=1e-5)


def test_delta_method_prints_as_car_does():
    m = lm("mpg ~ wt + hp + qsec", load_dataset("mtcars"))
    assert str(deltaMethod(m, "wt / hp", rhs=1)).splitlines() == [
        "      Estimate      SE   2.5 %  97.5 % Hypothesis z value Pr(>|z|)",
        "wt/hp   244.57  239.61 -225.06  714.20       1.00  1.0165   0.3094",
    ]
    assert "-Intercept/wt   6.3344 2.5929 2.0694 10.599" in str(
        deltaMethod(m, "-(Intercept)/wt", level=0.9)
    )


@pytest.mark.parametrize(("name", "advice"), [("groupctrl", "emmeans"), ("group", "anova")])
def test_a_baseline_or_a_factor_is_not_taken_for_a_misspelt_level(name, advice):
    m = lm("weight ~ group", load_dataset("PlantGrowth"))
    for ask in (linearHypothesis, deltaMethod):
        with pytest.raises(RStyleError, match=advice) as error:
            ask(m, f"grouptrt2 - {name}")
        assert "Did you mean" not in str(error.value)


def test_a_tiny_limit_is_not_printed_as_0():
    """R's unlist(deltaMethod(lm(dist ~ speed, cars), "speed * 1e-8")) ends in 4.746799e-08."""
    assert "4.7468e-08" in str(deltaMethod(lm("dist ~ speed", load_dataset("cars")), "speed*1e-8"))


def test_a_misspelt_covariate_is_not_taken_for_a_level():
    fit = lm("len ~ supp + dose", load_dataset("ToothGrowth"))
    with pytest.raises(RStyleError, match='Did you mean "dose"'):
        linearHypothesis(fit, "dos = 0")

"""Rows of weight 0, constant responses, saturation and balance."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    Anova,
    ComparisonError,
    ModelWarning,
    RStyleError,
    TukeyHSD,
    anova,
    aov,
    drop1,
    equations,
    glance,
    lm,
    nls,
    step,
    summary,
    tidy,
)
from rstyle.datasets import load_dataset


@pytest.mark.parametrize(
    "ask",
    [
        lambda m: TukeyHSD(m).to_frame(),
        lambda m: drop1(m, test="Chisq").to_frame(),
        lambda m: step(m, trace=0).anova.iloc[:, 1:],
        lambda m: equations(m).to_frame(),
    ],
)
def test_a_row_of_weight_zero_counts_nowhere(d, ask):
    extra = pd.DataFrame({"y": [50, 60], "x": 999, "a": ["p", "r"], "w": 0}, [20, 21])
    with_them = lm("y ~ a * x", pd.concat([d, extra]), weights="w")
    pd.testing.assert_frame_equal(ask(with_them), ask(lm("y ~ a * x", d, weights="w")))


@pytest.mark.parametrize("y", [[7.2] * 12, [0.3, 0.1 + 0.2] * 6, [0.0] * 12])
def test_constant_response_gets_no_p_value(d, y):
    small, fit = (lm(text, d.assign(y=y)) for text in ("y ~ x", "y ~ x + a"))
    for ask in (
        lambda: summary(fit)["Pr(>|t|)"],
        lambda: anova(fit)["Pr(>F)"],
        lambda: anova(small, fit)["Pr(>F)"],
        lambda: glance(fit)["p.value"],
    ):
        with pytest.warns(ModelWarning, match="same in every row"):
            assert ask().isna().all()
    assert tidy(fit)["p.value"].isna().all()
    for refuse in (Anova, TukeyHSD, lambda m: drop1(m, test="F")):
        with pytest.raises(ComparisonError, match="same in every row"):
            refuse(fit)


def test_step_warns_when_it_runs_out_of_rows():
    d = pd.DataFrame(np.random.default_rng(1).normal(size=(8, 13))).add_prefix("v")
    with pytest.warns(ModelWarning, match="every point"):
        step(lm("v0 ~ 1", d), list(d.columns[1:]), direction="forward", trace=0)


@pytest.mark.parametrize(("scheme", "verdict"), [("helmert", "are balanced"), ("sum", "may be un")])
def test_balance_is_rs(scheme, verdict):
    coding = dict.fromkeys(["block", "N", "P", "K"], f"contr.{scheme}")
    assert verdict in str(aov("yield ~ block + N * P * K", load_dataset("npk"), contrasts=coding))


def test_ordered_tukey_is_rs(d):
    """TukeyHSD(aov(-y ~ factor(dose), d), ordered = TRUE, conf.level = 0.9)."""
    table = TukeyHSD(aov("-y ~ factor(dose)", d), ordered=True, conf_level=0.9).to_frame()
    assert list(table.index) == ["2-3", "1-3", "1-2"]
    assert table.loc["1-3"].tolist() == approx([1.8, -5.540731, 9.140731, 0.8365314], rel=1e-5)


def test_each_pair_of_curves_has_its_own_denominator(decay):
    """R's anova of the same three nls fits."""
    table = anova(
        nls("y ~ A * exp(-k * t)", decay, {"A": 10, "k": 0.002}),
        nls("y ~ h + A * exp(-k * t)", decay, {"A": 10, "k": 0.002, "h": 1}),
        nls("y ~ h + b * t + A * exp(-k * t)", decay, {"A": 8, "k": 0.003, "h": 1, "b": 0}),
    )
    assert table["F value"].tolist()[1:] == approx([10.5717, 0.030901], rel=1e-4)
    assert table["Pr(>F)"].tolist()[1:] == approx([0.02266029, 0.869002], rel=1e-4)


def test_a_table_is_indexed_as_in_r(d):
    table = anova(lm("y ~ x + a", d))
    assert list(table) == ["Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"]
    assert table["a", "Pr(>F)"] == approx(0.5718, abs=5e-5)
    with pytest.raises(RStyleError, match="Residuals"):
        table["Residual", "Df"]

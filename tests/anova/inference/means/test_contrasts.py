"""Contrasts, their adjustments, and letters."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from rstyle.anova import (
    ModelWarning,
    RStyleError,
    TukeyHSD,
    cld,
    confint,
    contrast,
    emmeans,
    lm,
    pairs,
)
from rstyle.anova.numerics.largest_t import LargestT
from rstyle.datasets import load_dataset

CHICKS = load_dataset("chickwts")
FIT = lm("weight ~ feed", CHICKS)
MEANS = emmeans(FIT, "feed")


@pytest.mark.parametrize(
    ("adjust", "words", "rule"),
    [
        ("bonferroni", "for 15 tests", lambda t, p: np.minimum(15 * p, 1)),
        ("sidak", "for 15 tests", lambda t, p: 1 - (1 - p) ** 15),
        ("fdr", "for 15 tests", lambda t, p: stats.false_discovery_control(p)),
        ("scheffe", "with rank 5", lambda t, p: stats.f.sf(t**2 / 5, 5, 65)),
        (
            "tukey",
            "for comparing a family of 6 estimates",
            lambda t, p: stats.studentized_range.sf(abs(t) * 2**0.5, 6, 65),
        ),
    ],
)
def test_the_adjustment_that_is_printed_is_the_one_applied(adjust, words, rule):
    plain, adjusted = pairs(MEANS, adjust="none"), pairs(MEANS, adjust=adjust)
    expected = rule(plain["t.ratio"].to_numpy(), plain["p.value"].to_numpy())
    assert list(adjusted["p.value"]) == approx(expected, abs=1e-9)
    assert f"P value adjustment: {adjust} method {words}" in str(adjusted)


@pytest.mark.parametrize("adjust", ["none", "tukey", "dunnett", "sidak", "scheffe", "bonferroni"])
def test_an_interval_reaches_0_at_its_own_p_value(adjust):
    found = (
        pairs(MEANS, adjust=adjust)
        if adjust == "tukey"
        else contrast(MEANS, "dunnett", adjust=adjust)
    )
    row = (found["p.value"] - 0.1).abs().idxmin()
    limits = confint(found, level=1 - found[row, "p.value"])
    assert min(abs(limits[row, "lower.CL"]), abs(limits[row, "upper.CL"])) < 1e-5


def test_tukey_is_only_for_pairs():
    with pytest.warns(ModelWarning, match="sidak"):
        assert "sidak method for 5 tests" in str(contrast(MEANS, "poly", adjust="tukey"))


def test_tukey_hsd_agrees():
    assert list(TukeyHSD(FIT)["p adj"]) == approx(list(pairs(MEANS)["p.value"]))


def test_dunnett_against_the_published_table():
    """Dunnett (1964): two-sided 5% points for 2, 5 and 9 treatments, on 20 df."""
    found = [float(LargestT((np.eye(k) + 1) / 2).quantile(0.95, 20)) for k in (2, 5, 9)]
    assert found == approx([2.38, 2.73, 2.95], abs=0.005)


def test_largest_t_of_other_correlations():
    """R: 1 - mvtnorm::pmvt(rep(-t, 8), rep(t, 8), df = 20, corr = r), to 2e6 points."""
    consecutive = np.eye(8) - (np.eye(8, k=1) + np.eye(8, k=-1)) / 2
    tails = LargestT(consecutive).tail(np.array([1.5, 2.5, 3.5]), 20)
    assert tails == approx([0.6294103, 0.1328633, 0.01604101], rel=1e-3)
    assert list(LargestT(consecutive).tail(np.array([1.5, 2.5, 3.5]), 20)) == list(tails)
    # Independent values on very many df multiply.
    single = 2 * stats.norm.sf(2)
    assert LargestT(np.eye(4)).tail(np.array([2.0]), 1e7) == approx(1 - (1 - single) ** 4, rel=1e-5)


def test_labelled_weights_are_matched_by_label():
    weights = pd.Series({"soybean": 1, "casein": -1})
    found = contrast(MEANS, {"s": weights, "d": dict(weights), "l": [-1, 0, 0, 0, 1, 0]})
    groups = CHICKS.groupby("feed", observed=True).weight.mean()
    assert list(found["estimate"]) == approx([groups["soybean"] - groups["casein"]] * 3)


def test_a_control_by_label_or_position():
    by_label = contrast(MEANS, "dunnett", ref="linseed")
    assert str(by_label) == str(contrast(MEANS, "trt.vs.ctrl", ref=3))
    assert by_label["contrast"][1] == "casein - linseed"
    doses = emmeans(lm("len ~ factor(dose)", load_dataset("ToothGrowth")), "dose")
    with pytest.raises(RStyleError, match='ref="2"'):
        contrast(doses, "dunnett", ref=2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: contrast(MEANS, {"a": [1, -1]}), "2 weights, but there are 6 means"),
        (lambda: contrast(MEANS, {"a": {"soya": 1}}), "soybean"),
        (lambda: contrast(MEANS, "poly", ref=1), "dunnett"),
        (lambda: contrast(MEANS, "eff", reverse=True), "reverse"),
        (lambda: pairs(FIT), r"pairs\(emmeans"),
        (lambda: pairs(emmeans(FIT, "~ 1")), "nothing to compare"),
        (lambda: cld(MEANS, Letters="ab"), "need 3 letters"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(RStyleError, match=message):
        call()


def test_letters_are_those_of_multcomp():
    assert list(cld(MEANS)[".group"]) == ["a", "ab", "b", "bc", "c", "c"]


@given(st.integers(0, 10_000))
def test_two_means_share_a_letter_unless_they_differ(seed):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(8), rng.choice([2, 3, 40], 8))
    data = {
        "g": [f"g{at}" for at in group],
        "y": rng.normal(size=8)[group] + rng.normal(size=len(group)),
    }
    means = emmeans(lm("y ~ g", data), "g")
    letters = cld(means, sort=False)[".group"]
    shared = [bool(set(a) & set(b)) for a, b in combinations(letters, 2)]
    assert shared == list(pairs(means)["p.value"] >= 0.05)


NESTED = lm("Y ~ V/B + N", load_dataset("oats"))


def test_a_nested_factor_takes_its_outer_factor_with_it():
    """The layouts are R's, for the same calls."""
    assert list(emmeans(NESTED, "~ N * V * B"))[:3] == ["B", "V", "N"]
    within = pairs(emmeans(NESTED, "~ N | B"))
    assert str(within).startswith("V = Golden.rain, B = I:")
    assert len(within.to_frame()) == 3 * 6 * 6
    alone = emmeans(NESTED, "~ V | B")
    assert str(alone).splitlines()[1].split()[0] == "emmean"
    with pytest.raises(RStyleError, match="nested factor"):
        pairs(alone)
    assert "levels of: B, V " in str(emmeans(NESTED, "~ N"))


def test_a_label_with_a_sign_is_bracketed_whole():
    """As R labels it."""
    d = load_dataset("warpbreaks").assign(side=lambda d: np.where(d.wool == "A", -1, 1))
    labels = pairs(emmeans(lm("breaks ~ side + tension", d), "~ side * tension"))["contrast"]
    assert labels.iloc[0] == "(side-1 L) - side1 L"


def test_contrasts_keep_the_level_of_their_means():
    found = pairs(emmeans(FIT, "feed", level=0.8), adjust="none", infer=True).to_frame()
    margins = (found["upper.CL"] - found["estimate"]) / found["SE"]
    assert margins.to_numpy() == approx(stats.t.ppf(0.9, 65))


@given(st.integers(0, 10**6), st.integers(3, 14), st.booleans())
def test_the_integral_for_all_pairs_of_equal_groups_is_tukeys(seed, count, reverse):
    d = pd.DataFrame({"g": np.repeat(np.arange(count), 4)})
    d["y"] = np.random.default_rng(seed).normal(d.g / 3)
    found = pairs(emmeans(lm("y ~ factor(g)", d), "g"), adjust="mvt", reverse=reverse).to_frame()
    largest = found.loc[found["t.ratio"].abs().idxmax()]
    tukey = stats.studentized_range.sf(abs(largest["t.ratio"]) * 2**0.5, count, 3 * count)
    assert largest["p.value"] == approx(tukey, rel=1e-5, abs=1e-9)


def test_the_integral_for_all_pairs_of_unequal_groups():
    """Against null data, simulated with the same group sizes."""
    sizes, rng = CHICKS.feed.value_counts().to_numpy(), np.random.default_rng(0)
    means = rng.normal(size=(200_000, 6)) / np.sqrt(sizes)
    i, j = np.triu_indices(6, 1)
    largest = np.abs((means[:, i] - means[:, j]) / np.sqrt(1 / sizes[i] + 1 / sizes[j])).max(axis=1)
    largest /= np.sqrt(rng.chisquare(65, len(largest)) / 65)
    found = pairs(MEANS, adjust="mvt").to_frame()
    simulated = [(largest > abs(t)).mean() for t in found["t.ratio"]]
    assert list(found["p.value"]) == approx(simulated, abs=4 * 0.5 / len(largest) ** 0.5)

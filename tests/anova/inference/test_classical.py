"""The classical tests: their forms of input, and what they refuse. Expected text is R 4.5.3's."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    ComparisonError,
    DataError,
    RStyleError,
    anova,
    bartlett_test,
    cor_test,
    kruskal_test,
    leveneTest,
    lm,
    oneway_test,
    p_adjust,
    pairwise_t_test,
    summary,
    t_test,
    tidy,
    var_test,
)
from rstyle.datasets import load_dataset

GROUP_TESTS = [oneway_test, kruskal_test, bartlett_test, leveneTest, pairwise_t_test]


def lines(result):
    return [line.rstrip() for line in str(result).strip("\n").split("\n")]


def test_paired_t_prints_as_r():
    sleep = load_dataset("sleep").pivot(index="ID", columns="group", values="extra")
    sleep.columns = ["before", "after"]
    result = t_test(sleep.before, sleep.after[::-1], paired=True)
    assert lines(result) == [
        "\tPaired t-test",
        "",
        "data:  before and after",
        "t = -4.0621, df = 9, p-value = 0.002833",
        "alternative hypothesis: true mean difference is not equal to 0",
        "95 percent confidence interval:",
        " -2.4598858 -0.7001142",
        "sample estimates:",
        "mean difference",
        "          -1.58",
    ]
    assert t_test("Pair(before, after) ~ 1", sleep).statistic == result.statistic
    assert (result.df, result.estimate) == (9, approx(-1.58))
    assert tidy(result).loc[1, "conf.low"] == approx(-2.4598858)


def test_pairwise_table_prints_as_r():
    air = load_dataset("airquality")
    assert lines(pairwise_t_test(air.Ozone, air.Month, "BH"))[2:] == [
        "data:  Ozone and Month",
        "",
        "  5       6       7       8",
        "6 0.76096 -       -       -",
        "7 0.00015 0.01704 -       -",
        "8 0.00015 0.01662 0.91744 -",
        "9 0.46493 0.91744 0.00174 0.00162",
        "",
        "P value adjustment method: BH",
    ]
    rows = tidy(pairwise_t_test("Ozone ~ Month", air, "BH"))
    assert rows.loc[1].tolist() == ["6", "5", approx(0.76096, abs=5e-6)]
    assert len(rows) == 10


def test_variances_of_two_fits(d):
    early, late = lm("y ~ x", d.head(6)), lm("y ~ x", d.tail(6))
    assert var_test(early, late).statistic == approx((early.sigma / late.sigma) ** 2)
    with pytest.raises(ComparisonError, match="anova"):
        var_test(lm("y ~ x", d), lm("y ~ 1", d))


@given(st.integers(0, 1000), st.sampled_from([1e-9, 1, 1e9]), st.sampled_from([0, 1e6]))
def test_the_tests_agree_with_the_linear_model_in_any_units(seed, unit, origin):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame(
        {
            "y": rng.normal(size=15),
            "x": rng.normal(size=15),
            "g": list("abb" * 5),
            "h": list("uvwww" * 3),
        }
    )
    moved = d.assign(y=(d.y + origin) * unit)
    assert t_test("y ~ g", moved, var_equal=True).p_value == approx(
        summary(lm("y ~ g", d))["gb", "Pr(>|t|)"]
    )
    assert t_test("y ~ g", moved).p_value == approx(oneway_test("y ~ g", d).p_value)
    assert cor_test("~ y + x", moved).p_value == approx(summary(lm("y ~ x", d))["x", "Pr(>|t|)"])
    assert oneway_test("y ~ h", moved, var_equal=True).statistic == approx(
        anova(lm("y ~ h", d))["h", "F value"]
    )
    assert leveneTest("y ~ h", moved).p_value == approx(leveneTest(lm("y ~ h", d)).p_value)


@pytest.mark.parametrize("test", GROUP_TESTS)
def test_every_form_of_input_gives_one_answer(d, test):
    d.loc[2, "y"] = np.nan
    d["g"] = "g" + d.dose.astype(str)
    samples = {name: rows.y for name, rows in d.groupby("g")}
    expected = test("y ~ g", data=d).to_frame().to_numpy()
    for arguments in (
        ("y ~ g", d),
        (d.y, d.g.sample(frac=1, random_state=0)),
        (d.y.tolist(), d.g.to_numpy()),
        (samples,),
        (list(samples.values()),),
    ):
        assert test(*arguments).to_frame().to_numpy() == approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("t_test('y ~ dose', d)", "two groups, but dose has 3"),
        ("var_test('y ~ dose', d)", "bartlett_test"),
        ("t_test('y ~ a', d, subset='x < 5')", 'only "p"'),
        ("t_test('y ~ I(x > 1)', d)", "at least 2 values in each group"),
        ("t_test([1])", "at least 2"),
        ("t_test([0.3, 0.1 + 0.2, 0.3])", "all the same"),
        ("t_test(d.y, d.y + 0.1, paired=True)", "all the same"),
        ("t_test('y ~ a', d, paired=True)", "which values go together"),
        ("t_test(d.y[:6], d.y[6:], paired=True)", "by label"),
        ("t_test(d.y, d.y[:5].tolist(), paired=True)", "5 values"),
        ("t_test(d.y, d.a)", "holds text"),
        ("t_test(d.y, var_equal=True)", "two separate groups"),
        ("t_test(d.y, data=d)", "go with a formula"),
        ("t_test([1, 2, float('inf')])", "infinite in row 3"),
        ("cor_test('y ~ x', d)", "no response"),
        ("cor_test([1, 2], [2, 1])", "at least 3"),
        ("cor_test(d.x, d.y, method='spearman')", "spearmanr"),
        ("oneway_test('y ~ x', d)", "at least 2 values in each group"),
        ("oneway_test('y ~ x', d, var_equal=True)", "just one value"),
        ("oneway_test('dose ~ dose2', d.assign(dose2=d.dose))", "all the same"),
        ("oneway_test(d.y)", "groups are missing"),
        ("kruskal_test([1, 1, 1, 1], list('aabb'))", "all the same"),
        ("bartlett_test([1, 1, 2, 4], list('aabb'))", 'in "a"'),
        ("leveneTest('y ~ a + x', d)", "x holds numbers"),
        ("leveneTest([1, 3.3, 2, 7.1], list('aabb'))", "equally far"),
        ("leveneTest(lm('y ~ x', d))", "bptest"),
        ("pairwise_t_test(d.y, d.a, paired=True)", "pivot"),
        ("p_adjust([0.2, 5])", "between 0 and 1"),
        ("p_adjust([0.2, 0.5], n=1)", "n must be"),
    ],
)
def test_plain_refusals(d, code, message):
    with pytest.raises(RStyleError, match=message):
        eval(code, {**globals(), "d": d})


def test_a_group_of_one_can_borrow_the_pooled_spread(d):
    table = pairwise_t_test([1, 2, 4, 7, 9, 3], list("aabbbc"), "none")
    fit = lm("y ~ g", {"y": [1, 2, 4, 7, 9, 3], "g": list("aabbbc")})
    assert table["c", "a"] == approx(summary(fit)["gc", "Pr(>|t|)"])


def test_adjusted_p_values_keep_their_labels():
    p = pd.Series({"b": 0.04, "a": 0.01, "c": np.nan})
    assert p_adjust(p, "bonf").to_dict() == approx({"b": 0.08, "a": 0.02, "c": np.nan}, nan_ok=True)
    with pytest.raises(DataError, match="text"):
        p_adjust(["a"])


def test_pairwise_paired_tests_match_r_and_pair_by_label():
    """pairwise.t.test(unlist(wide), rep(names(wide), each = 6), paired = TRUE)"""
    wide = pd.DataFrame(
        {"a": [3, 5, 4, 8, 6, 7], "b": [4, 7, None, 9, 9, 7.5], "c": [8, 9, 7, 13, 9, 12]}
    )
    for samples in (wide, {"a": wide.a, "b": wide.b[::-1], "c": wide.c.sort_values()}):
        table = pairwise_t_test(samples, paired=True)
        found = [table["b", "a"], table["c", "a"], table["c", "b"]]
        assert found == approx([0.0525073612497831, 0.000428602951006726, 0.0525073612497831])
    assert lines(table)[0] == "\tPairwise comparisons using paired t tests"
    less = pairwise_t_test(wide, p_adjust_method="none", paired=True, alternative="less")
    assert less["b", "a"] == approx(0.985769898372831)
    with pytest.raises(RStyleError, match="pool_sd"):
        pairwise_t_test(wide, paired=True, pool_sd=True)
    with pytest.raises(DataError, match="all the same"):
        pairwise_t_test(wide.assign(b=wide.a + 0.1), paired=True)

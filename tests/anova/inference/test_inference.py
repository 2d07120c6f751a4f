"""Adjusted tests, selection, influence and tidy tables. R's own answers are in another file."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, stats

from rstyle.anova import (
    AIC,
    Anova,
    ComparisonError,
    DataError,
    ModelWarning,
    TukeyHSD,
    add1,
    anova,
    aov,
    augment,
    coef,
    cooks_distance,
    deviance,
    drop1,
    fitted,
    formula,
    glance,
    hatvalues,
    is_nested,
    lm,
    nobs,
    residuals,
    rstudent,
    sigma,
    step,
    summary,
    tidy,
    vif,
)


def test_type_three_under_treatment_contrasts(d):
    table = Anova(lm("y ~ a * b", d), type=3)
    assert table["Sum Sq"][["a", "b"]].tolist() == approx([65.304, 30.216], abs=5e-4)
    assert table["Pr(>F)"]["a"] == approx(0.003965, abs=5e-7)


def test_empty_cell(d):
    fit = lm("y ~ a * b", d[(d.a != "p") | (d.b != "v")])
    table = Anova(fit)
    assert table["Sum Sq"][["a", "b"]].tolist() == approx([16.133, 32.097], abs=5e-4)
    assert table["Df"]["a:b"] == 0
    with pytest.raises(ComparisonError, match="a = p and b = v is empty"):
        Anova(fit, type=3)


def test_tukey_counts_the_blocks():
    data = {
        "y": [10, 12.1, 13.9, 20.2, 21.9, 24.1, 29.9, 32.2, 34],
        "trt": list("ABC" * 3),
        "blk": list("uuuvvvwww"),
    }
    result = TukeyHSD(aov("y ~ blk + trt", data), which="trt")
    # R prints 0.0002448, but its ptukey is good only to about 5e-6 on 4 df. The range of three
    # normal values has a known distribution, so the exact p is one integral away.
    q = 2.0333333333 / (sigma(aov("y ~ blk + trt", data)) / np.sqrt(3))
    z, r = np.linspace(-9, 9, 1801)[:, None], np.linspace(0, 14, 1401)
    between = stats.norm.cdf(z + r) - stats.norm.cdf(z)
    density = 6 * integrate.trapezoid(
        stats.norm.pdf(z) * stats.norm.pdf(z + r) * between, z, axis=0
    )
    exact = integrate.trapezoid(density * stats.chi2.cdf(4 * (r / q) ** 2, 4), r)
    assert exact == approx(0.0002448, abs=5e-6)
    assert result["trt"].loc["B-A", "p adj"] == approx(exact, rel=1e-6)


def test_tukey_uses_adjusted_means_in_any_term_order(d):
    first, second = (
        TukeyHSD(lm(text, d), "a").to_frame() for text in ("y ~ a + b + x", "y ~ x + b + a")
    )
    pd.testing.assert_frame_equal(first, second)
    row = summary(lm("y ~ a + b + x", d)).to_frame().loc["aq"]
    assert first.loc["q-p", ["diff", "p adj"]].tolist() == approx(
        row[["Estimate", "Pr(>|t|)"]].tolist()
    )


def test_tukey_with_a_nested_factor(d):
    d["plot"] = d.a + d.b
    means = d.groupby(["a", "plot"]).y.mean().groupby("a").mean()
    assert TukeyHSD(lm("y ~ a/plot", d), "a")["diff"].item() == approx(means["q"] - means["p"])


def test_tukey_with_many_means():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(14), 4)
    fit = aov("y ~ factor(g)", {"g": group, "y": group / 2 + rng.normal(size=56)})
    table = TukeyHSD(fit).to_frame().iloc[::9]
    exact = stats.studentized_range.sf(table["diff"].abs() / (sigma(fit) / 2), 14, 42)
    assert table["p adj"].tolist() == approx(exact, abs=1e-9)


def test_aic_counts_sigma_and_r_squared_knows_of_no_intercept(d):
    assert AIC(lm("y ~ x", d)) == approx(24.058, abs=5e-4)
    assert summary(lm("y ~ 0 + a", d)).r_squared == approx(0.938, abs=5e-4)


def test_aic_table_needs_the_same_observations_but_not_nesting(d):
    by_x, by_z = lm("y ~ x", d), lm("y ~ z", d)
    assert AIC(by_x, by_z)["AIC"].to_dict() == {"by_x": AIC(by_x), "by_z": AIC(by_z)}
    for other in (lm("log(y) ~ x", d), lm("y ~ x", d.head(11))):
        with pytest.raises(ComparisonError):
            AIC(by_x, other)


def test_influence_is_what_leaving_a_row_out_does(d):
    fit, without = lm("y ~ x + a", d, weights="w"), lm("y ~ x + a", d.drop(12), weights="w")
    shift = (d.w * (fitted(fit) - without.predict(d)) ** 2).sum()
    assert cooks_distance(fit)[12] == approx(shift / (3 * sigma(fit) ** 2))
    scale = sigma(without) * np.sqrt((1 - hatvalues(fit)[12]) / 5)
    assert rstudent(fit)[12] == approx(residuals(fit)[12] / scale)


def test_row_that_is_its_own_level(d):
    fit = lm("y ~ x + I(z == 8)", d)
    assert hatvalues(fit)[4] == 1
    assert rstudent(fit).isna().tolist() == [row == 4 for row in d.index]


def test_influence_on_a_million_rows():
    x = np.arange(1_000_000.0)
    fit = lm("y ~ x", {"x": x, "y": np.sin(x)})
    centred = x - x.mean()
    np.testing.assert_allclose(hatvalues(fit), 1e-6 + centred**2 / (centred @ centred))
    assert np.isfinite(cooks_distance(fit) + rstudent(fit)).all()


def test_vif_refuses_aliased_columns(d):
    with pytest.raises(DataError, match="x2"):
        vif(lm("y ~ x + x2", d.assign(x2=2 * d.x)))


def test_marginality(d):
    assert list(drop1(lm("y ~ x * a + z", d)).to_frame().index) == ["<none>", "z", "x:a"]
    assert list(add1(lm("y ~ x", d), "~ x * a * b").to_frame().index) == ["<none>", "a", "b"]


@pytest.mark.parametrize(
    ("right", "term"), [("0 + x", "a"), ("x:a", "x"), ("x:a + z", "b"), ("(z + w):x", "a")]
)
def test_add1_scores_the_model_that_it_names(d, right, term):
    fit = lm(f"y ~ {right}", d)
    row = add1(fit, f"~ . + {term} + factor(dose)").to_frame().loc[term]
    assert row["RSS"] == approx(deviance(lm(f"y ~ {right} + {term}", d)))


def test_add1_does_not_test_a_model_that_loses_columns(d):
    # Without an intercept, the first factor gets every level: a in the small model, b in the large.
    small, large = lm("y ~ 0 + x:z + x:a", d), lm("y ~ 0 + x:z + x:a + b", d)
    assert not is_nested(small, large)
    row = add1(small, "~ . + b", test="F").to_frame().loc["b"]
    assert row["RSS"] == approx(deviance(large))
    assert np.isnan(row["Pr(>F)"])


def test_candidates_with_missing_values_share_one_row_set(d):
    d.loc[12, "z"] = np.nan
    fit = lm("y ~ x", d)
    with pytest.warns(ModelWarning, match="z is missing in 1 row.*11 rows"):
        table = add1(fit, "~ . + z + a", test="F")
    assert table["Pr(>F)"]["z"] == approx(0.4914, abs=5e-5)
    assert table["RSS"]["a"] == approx(deviance(lm("y ~ x + a", d.head(11))))
    with pytest.warns(ModelWarning, match="11 rows"):
        assert nobs(step(fit, "~ . + z + a", trace=0)) == 11


def test_step_keeps_to_its_scope_and_leaves_its_input_alone(d):
    fit = lm("y ~ x + a + b", d)
    chosen = step(fit, {"lower": "~ a", "upper": "~ x + a + b"}, k=10, trace=0)
    assert formula(chosen) == "y ~ x + a"
    assert chosen.anova["Step"].tolist() == ["", "- b"]
    assert not hasattr(fit, "anova")


def test_selection_notices_changed_data(d):
    fit, moved = lm("y ~ x", d), pickle.loads(pickle.dumps(lm("y ~ x", d)))
    assert str(add1(moved, "~ . + z", data=d)) == str(add1(fit, "~ . + z"))
    d.loc[1, "x"] = 0
    for select in (add1, step):
        with pytest.raises(DataError, match="x has changed"):
            select(fit, "~ . + z")


def test_tidy_tables(d):
    d["x2"] = 2 * d.x
    small, large = lm("y ~ x", d), lm("y ~ x + x2 + z", d, weights=np.ones(12))
    table = tidy(large, conf_int=True).set_index("term")
    assert table["estimate"].to_dict() == approx(coef(large).to_dict(), nan_ok=True)
    assert list(table)[-2:] == ["conf.low", "conf.high"]
    assert list(tidy(anova(small, large))) == [
        "term",
        "df.residual",
        "rss",
        "df",
        "sumsq",
        "statistic",
        "p.value",
    ]
    assert glance(small, large)[["formula", "df.residual"]].values.tolist() == [
        ["y ~ x", 10],
        ["y ~ x + x2 + z", 9],
    ]
    assert glance(small)["AIC"].item() == approx(24.058, abs=5e-4)
    assert augment(large)[".cooksd"].tolist() == approx(cooks_distance(large).tolist())
    assert list(augment(small, d))[:8] == list(d)
    assert list(augment(small, newdata={"x": [1, 2]}, interval="confidence")) == [
        "x",
        ".fitted",
        ".lower",
        ".upper",
    ]
    assert list(tidy(TukeyHSD(aov("y ~ a", d))))[:3] == ["term", "contrast", "null.value"]

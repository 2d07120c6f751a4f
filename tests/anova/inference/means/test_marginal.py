"""Marginal means and slopes. Expected values are from the same calls in R (emmeans 2.0.4)."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import (
    ModelWarning,
    RStyleError,
    confint,
    emmeans,
    emtrends,
    lm,
    pairs,
    plot,
    regrid,
    tidy,
)
from rstyle.anova.models.linear.fit import LinearModel
from rstyle.datasets import load_dataset

LOOMS, CARS = load_dataset("warpbreaks"), load_dataset("mtcars")


def test_samara_slopes(samara):
    slopes = emtrends(lm("Velocity ~ Load * TreeF", samara), "~ TreeF", var="Load")
    assert list(slopes["Load.trend"]) == approx([3.06, 6.80, 3.88], abs=0.005)
    assert list(pairs(slopes)["p.value"]) == approx([0.0479, 0.9315, 0.3886], abs=5e-5)


def test_comparisons_within_groups_print_as_in_r(samara):
    m = lm("Velocity ~ Load * TreeF", samara)
    shown = str(confint(pairs(emmeans(m, "~ TreeF | Load", at={"Load": [0.18, 0.24]}))))
    assert shown.splitlines()[:3] == [
        "Load = 0.18:",
        " contrast        estimate     SE df lower.CL upper.CL",
        " TreeF1 - TreeF2   0.1686 0.0717 29 -0.00853   0.3457",
    ]
    assert shown.endswith("tukey method for comparing a family of 3 estimates ")


def test_a_mean_over_an_empty_cell_is_not_estimable():
    with pytest.warns(ModelWarning, match=r'averaged over wool.*"~ tension \| wool"'):
        means = emmeans(lm("breaks ~ wool * tension", LOOMS.iloc[9:]), "~ tension")
    assert list(means["emmean"]) == approx([np.nan, 26.389, 21.667], abs=1e-3, nan_ok=True)
    assert " L       nonEst   NA NA       NA       NA" in str(means)
    assert "a family of 2 estimates" in str(pairs(means))
    assert pairs(means)[3, "p.value"] == approx(0.1168, abs=5e-5)
    assert [text.get_text() for text in plot(means).axes[0].texts] == ["not estimable"]


def test_comparing_at_one_value_of_an_interacting_covariate_gets_a_note(samara):
    with pytest.warns(ModelWarning, match="at one value of Load"):
        emmeans(lm("Velocity ~ Load * TreeF", samara), "TreeF")


@pytest.mark.parametrize("response", ["1/breaks", "I(1/breaks)", "100/breaks", "-1/breaks"])
def test_a_reciprocal_is_undone(response):
    """R: update(ref_grid(lm(1/breaks ~ tension)), tran = "inverse")."""
    means = emmeans(lm(f"{response} ~ tension", LOOMS), "tension", type="response")
    assert list(means.to_frame().iloc[0, 1:]) == approx(
        [30.18803, 3.592593, 51, 24.36646, 39.66456]
    )


def test_other_responses():
    roots = emmeans(lm("sqrt(breaks) ~ tension", LOOMS), "tension", type="response")
    assert list(pairs(regrid(roots))["SE"]) == approx([3.844116, 3.692827, 3.377739])
    scaled = emmeans(lm("scale(breaks) ~ wool", LOOMS), "wool", type="response")
    assert scaled[1, "SE"] == approx(2.501018)
    with pytest.raises(RStyleError, match="cannot undo abs"):
        emmeans(lm("abs(breaks) ~ wool", LOOMS), "wool", type="response")


def test_nested_factors_average_only_what_exists():
    cars = CARS.assign(v=CARS.vs.astype(str), s=CARS.vs.astype(str) + CARS.cyl.astype(str))
    m = lm("mpg ~ v/s", cars)
    assert list(emmeans(m, "v")["emmean"]) == approx([20.55556, 22.9275])
    assert list(emmeans(m, "s")["emmean"]) == approx(list(cars.groupby("s").mpg.mean()))


def test_slope_in_a_function_of_the_covariate():
    m = lm("mpg ~ factor(vs) * log(wt)", CARS)
    slopes = np.cumsum(m.coefficients.to_numpy()[2:])
    assert list(emtrends(m, "vs", "log(wt)")["log(wt).trend"]) == approx(slopes)


def test_rows_of_weight_0_count_nowhere(d):
    weighted = lm("y ~ a + b + x", d, weights=np.r_[0, 0, d.w[2:]])
    without = lm("y ~ a + b + x", d.iloc[2:], weights="w")
    assert str(emmeans(weighted, "a", weights="cells")) == str(
        emmeans(without, "a", weights="cells")
    )


def test_a_kind_of_fit_can_give_each_row_its_own_df_and_add_a_note(monkeypatch, d):
    def own(fit):
        return replace(fit.estimates, df=lambda spread: 1 / (spread**2).sum(axis=1))

    monkeypatch.setattr(LinearModel, "estimates_for_means", property(own))
    monkeypatch.setattr(LinearModel, "notes_on_means", ("A note",))
    compared = pairs(emmeans(lm("y ~ x + factor(dose)", d), "dose"), infer=True)
    assert list(compared["df"]) == approx(list(compared["SE"] ** -2))
    assert "\nA note \n" in str(compared)


def test_views_and_plot_show_the_same_numbers():
    looms = LOOMS.assign(wool=LOOMS.wool.map({"A": "<i>$a$", "B": "b_1"}))
    means = emmeans(lm("log(breaks) ~ wool * tension", looms), "~ tension | wool", type="response")
    ratios = pairs(means)
    assert "<i>" not in ratios._repr_html_() + ratios.to_markdown()
    assert r"b\_1" in ratios.to_latex()
    table = tidy(ratios, conf_int=True, conf_level=0.9)
    assert list(table["conf.low"]) == list(confint(ratios, level=0.9)["lower.CL"])
    assert set(table["null.value"]) == {1}
    assert "adj.p.value" in table
    axes = plot(ratios).axes[1]
    ends = np.array(axes.collections[0].get_segments())[..., 0]
    assert ends == approx(confint(ratios).to_frame().iloc[3:, -2:].to_numpy())
    assert list(axes.lines[0].get_xdata()) == [1, 1]


@pytest.mark.parametrize(
    ("specs", "options", "message"),
    [
        ("~ tensoin", {}, 'Did you mean "tension"'),
        ("pairwise ~ tension", {}, r"pairs\(emmeans"),
        ("~ tension | wool", {"by": "wool"}, "not in both"),
        ("tension", {"at": {"tension": "X"}}, "never saw"),
        ("tension", {"at": {"tension": ["L", "L"]}}, "twice"),
        ("tension", {"at": {"breaks": 1}}, 'no predictor "breaks"'),
    ],
)
def test_refusals(specs, options, message):
    with pytest.raises(RStyleError, match=message):
        emmeans(lm("breaks ~ wool + tension", LOOMS), specs, **options)


def test_a_number_that_is_only_cut_into_groups_is_asked_for_by_them():
    fit = lm("mpg ~ cut(hp, 3)", CARS)
    with pytest.raises(RStyleError, match=r"~ cut\(hp, 3\)"):
        emmeans(fit, "~ hp")
    groups = np.digitize(CARS.hp, np.linspace(52, 335, 4)[1:3])
    expected = CARS.mpg.groupby(groups).mean().to_numpy()
    assert emmeans(fit, "~ cut(hp, 3)")["emmean"].to_numpy() == approx(expected)
    assert emmeans(fit, "~ hp", at={"hp": [100]})["emmean"].iloc[0] == approx(expected[0])


@pytest.mark.parametrize(
    ("scale", "shift", "shown"),
    [(0.001, 10, "A 10.031 0.0025 52 10.026 10.036"), (10, 1e4, "A 10310 25 52 10260 10361")],
)
def test_means_have_the_digits_that_tell_their_limits_apart(scale, shift, shown):
    fit = lm("y ~ wool", LOOMS.assign(y=LOOMS.breaks * scale + shift))
    assert str(emmeans(fit, "wool")).split("\n")[1].split() == shown.split()

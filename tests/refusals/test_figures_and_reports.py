"""Refusals of figures, reports and screens."""

import pytest

CASES = [
    (
        'interaction_plot("y ~ a", data=d)',
        'two factors ... "y ~ a * b"',
        'interaction_plot("y ~ a * b", data=d).axes',
    ),
    (
        "interaction_plot(d.a, d.b, d.y * np.nan)",
        "No row has both factors and the response",
        "interaction_plot(d.a, d.b, d.y).axes",
    ),
    (
        'interaction_plot("y ~ x * g", data=many(2, 300))',
        "x has 600 levels ... plot_fits()",
        'plot_fits(lm("y ~ x * g", many(2, 300))).axes',
    ),
    (
        "plot(anova(m), which=1)",
        "which= picks the panels of a fit",
        "len(plot(m, which=1).axes) == 1",
    ),
    ("plot(anova(m), id_n=5)", "id_n= ... Leave it out", "len(plot(anova(m)).axes) == 2"),
    (
        'plot(anova(lm("y ~ 1", d)))',
        "F tests, but this table has 0",
        "len(plot(anova(groups)).axes) == 1",
    ),
    (
        'plot(emmeans(lm("y ~ g", many(300)), "g"))',
        "intervals ... at=",
        'plot(emmeans(lm("y ~ g", many(300)), "g", at={"g": ["1", "2"]})).axes',
    ),
    (
        'plot(TukeyHSD(aov("y ~ g", many(25))))',
        "but one has 300",
        'plot(TukeyHSD(aov("y ~ g", many(3)))).axes',
    ),
    (
        'plot_nesting(*(lm(f"y ~ I(x^{k})", d) for k in range(1, 41)))',
        "there are 40",
        "plot_nesting(m, groups).axes",
    ),
    ('avPlots(lm("y ~ 1", d))', "no predictor", "len(avPlots(m).axes) == 2"),
    (
        'avPlots(lm("y ~ x + g", many(100)))',
        "100 panels ... terms=",
        'len(avPlots(lm("y ~ x + g", many(100)), terms="~ x").axes) == 1',
    ),
    (
        'plot_fits(lm("y ~ 1", d))',
        "no predictor to plot against ... x=",
        'plot_fits(lm("y ~ 1", d), x="z").axes[0].get_xlabel() == "z"',
    ),
    (
        'plot_fits(lm("y ~ x + a", d), x="a", by="a")',
        "both name a ... two different columns",
        'plot_fits(lm("y ~ x + a", d), x="x", by="a").axes',
    ),
    (
        'plot_fits(lm("y ~ x + z + g", many(100).assign(z=range(200))), x="x", by="g")',
        "g has 100 levels ... other columns",
        'plot_fits(lm("y ~ x + z + g", many(100).assign(z=range(200))), x="x", by="z").axes',
    ),
    (
        'plot_fits(lm("y ~ X", {"y": d.y, "X": d[["x", "z"]].to_numpy()}))',
        "a matrix among its columns",
        "plot_fits(m).axes",
    ),
    (
        'emmeans(lm("y ~ X", {"y": d.y, "X": d[["x", "z"]].to_numpy()}), "X")',
        "X has several columns",
        'same(emmeans(m, "x")["emmean"], d.y.mean())',
    ),
    ("augment(m, d, newdata=d)", "not both", 'same(augment(m, newdata=d)[".fitted"], fitted(m))'),
    (
        "tidy(m, conf_level=0.9)",
        "add conf_int=True",
        "same(tidy(m, conf_int=True, conf_level=0.9).iloc[:, -2:], confint(m, level=0.9))",
    ),
    ("tidy(summary(m))", "the fit itself, not its summary", 'same(tidy(m)["estimate"], coef(m))'),
    (
        "regression_table(m, conf_level=0.9)",
        "add conf_int=True",
        '"90" in str(regression_table(m, conf_int=True, conf_level=0.9))',
    ),
    (
        "regression_table(m, groups, vcov=[vcovHC])",
        "each of the 2 fits",
        "str(regression_table(m, groups, vcov=[vcovHC, None])) != str(regression_table(m, groups))",
    ),
    (
        "report(compare_models(decay.t, decay.y), m)",
        "Write report(comparison)",
        "report(compare_models(decay.t, decay.y)).F > 0",
    ),
    (
        'compare_models(d.x, d.y, reduced="y ~ 3", full="y ~ h + k * x")',
        'no parameter ... "y ~ h"',
        'same(compare_models(d.x, d.y, reduced="y ~ h", full="y ~ h + k * x").F, anova(lm("y '
        '~ x", d))["x", "F value"])',
    ),
    (
        'compare_models(d.x, d.y, reduced="y ~ h", full="y ~ h + k * y")',
        "y is the response",
        'compare_models(d.x, d.y, reduced="y ~ h", full="y ~ h + k * x").significant',
    ),
    (
        'compare_models(d.x, d.y, reduced="log(y) ~ h", full="y ~ h + k * x")',
        "different responses ... same left side",
        'same(compare_models(d.x, d.y, reduced="log(y) ~ h", full="log(y) ~ h + k * x").F, '
        'anova(lm("log(y) ~ x", d))["x", "F value"])',
    ),
    ("compare_models([], [])", "no values", "compare_models(decay.t, decay.y).F > 0"),
    (
        'compare_models("t", decay.y)',
        'the values themselves, such as data["t"]',
        'compare_models(decay["t"], decay.y).F > 0',
    ),
    (
        'screen(decay.t, decay[["y", "y"]])',
        'both named "y" ... Rename one',
        'screen(decay.t, decay[["y", "y"]].set_axis(["y", "z"], axis=1))["z"].F > 0',
    ),
    (
        'screen(decay.t, decay.y, by=["a"] * 7 + [None])',
        "by is missing in row 8",
        'screen(decay.t, decay.y, by=["a"] * 8)["a"].F > 0',
    ),
    (
        'plot(screen(d.x, {f"s{k}": d.y + k for k in range(70)}, reduced="y ~ h", full="y ~ h'
        ' + k * x", calibrate=False), which=[f"s{k}" for k in range(70)])',
        "Pass fewer in which=",
        'plot(screen(d.x, {"s0": d.y}, reduced="y ~ h", full="y ~ h + k * x", '
        'calibrate=False), which=["s0"]).axes',
    ),
]


@pytest.mark.parametrize(("call", "says", "cured"), CASES, ids=[case[0] for case in CASES])
def test_the_cause_is_named_and_the_cure_works(check, call, says, cured):
    check(call, says, cured)

"""Marginal means and slopes. Expected values are from the same calls in R (emmeans 2.0.4)."""

from pytest import approx

from rstyle.anova import confint, emmeans, emtrends, lm, pairs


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

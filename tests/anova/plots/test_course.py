"""The course's figures, against car 3.1.5 for lm(mpg ~ wt + hp + factor(cyl), weights = 1/disp)."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from pytest import approx

from rstyle.anova import (
    FormulaError,
    ModelWarning,
    acf,
    aov,
    avPlots,
    check_model,
    coef,
    crPlots,
    interaction_plot,
    lm,
    plot,
    plot_fits,
    qqnorm,
    residualPlots,
)
from rstyle.anova.plots.canvas import visible
from rstyle.datasets import load_dataset

MTCARS, TEETH = load_dataset("mtcars"), load_dataset("ToothGrowth")
FIT = lm("mpg ~ wt + hp + factor(cyl)", MTCARS, weights="1/disp")


def points(panel):
    return np.asarray(panel.collections[0].get_offsets())


def test_added_variables():
    panels = avPlots(FIT).axes
    from_r = [[-0.4503809, 0.6852199], [-0.1953809, 0.6852199], [0.1275375, -4.2509650]]
    assert points(panels[0])[:3] == approx(np.array(from_r))
    slopes = [np.polyfit(*panel.lines[0].get_data(), 1)[0] for panel in panels]
    assert slopes == approx(coef(FIT).tolist()[1:])
    assert [panel.get_xlabel() for panel in avPlots(FIT, "hp").axes] == ["hp | others"]


def test_components():
    from_r = [
        [1.3112280, 1.3112280, 0.1170431],
        [0.05521843, 1.142119, -1.820069],
        [-2.944597, -1.857696, -3.020907],
    ]
    panels = crPlots(FIT).axes
    assert np.array([points(panel)[:3, 1] for panel in panels]) == approx(
        np.array(from_r), rel=1e-6
    )
    assert points(panels[0])[:, 0] == approx(MTCARS.wt.to_numpy())
    assert [label.get_text() for label in panels[2].get_xticklabels()] == ["4", "6", "8"]
    assert crPlots(lm("mpg ~ poly(hp, 2)", MTCARS)).axes[0].get_xlabel() == "hp"


def test_an_interaction_has_no_component():
    with pytest.warns(ModelWarning, match="left out"):
        assert len(crPlots(lm("mpg ~ wt * hp + qsec", MTCARS)).axes) == 1
    with pytest.raises(FormulaError, match="plot_fits"):
        crPlots(lm("mpg ~ wt * hp", MTCARS))


def test_residual_plots():
    """The p-values are those of R's update(m, . ~ . + I(wt^2)), which keeps the weights."""
    panels = residualPlots(FIT).axes
    assert points(panels[1])[:3, 1] == approx([-0.09759291, -0.01166588, -0.3567404])
    assert [panel.get_title().rpartition(" ")[2] for panel in panels[:3]] == ["0.058", "0.074", ""]
    x, y = points(panels[0]).T
    places, heights = panels[0].lines[-1].get_data()
    assert heights == approx(np.polyval(np.polyfit(x, y, 2), places))


def test_normal_plot(d):
    panel = qqnorm(d.y.head(6), id_n=1).axes[0]
    scores = [-1.28155, -0.643345, 0.201893, -0.201893, 1.28155, 0.643345]
    assert points(panel) == approx(np.column_stack([scores, d.y.head(6)]), rel=1e-5)
    assert panel.lines[0].get_xy1() == approx((-0.6744898, 4.275))
    assert [text.get_text() for text in panel.texts] == ["1"]


def test_interaction_plot():
    """with(ToothGrowth, tapply(len, list(supp, dose), mean))."""
    for figure in (
        interaction_plot("len ~ dose * supp", TEETH),
        interaction_plot(TEETH.dose[::-1], TEETH.supp, TEETH.len),
    ):
        heights = np.array([line.get_ydata() for line in figure.axes[0].lines])
        assert heights == approx(np.array([[13.23, 22.7, 26.06], [7.98, 16.77, 26.14]]))
    gap = interaction_plot("len ~ dose * supp", TEETH.tail(-10), fun="median").axes[0].lines[1]
    assert gap.get_ydata() == approx([np.nan, 16.5, 25.95], nan_ok=True)


def test_constant_leverage_names_the_levels():
    panel = plot(aov("len ~ supp * factor(dose)", TEETH), 5).axes[0]
    assert [label.get_text() for label in panel.get_xticklabels()][2:4] == ["OJ:2", "VC:0.5"]
    assert points(panel)[0, 0] == 3


def test_many_rows_are_thinned_but_no_lone_point_is_lost():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=100_000), "y": rng.normal(size=100_000)})
    data.loc[5, "y"] = 30
    drawn = points(plot_fits(lm("y ~ x", data)).axes[0])
    assert len(drawn) < 20_000
    assert drawn.max(axis=0).tolist() == approx(data.max().tolist(), rel=0.02)


def test_users_text_is_never_mathematics(d):
    odd = "_$<b>&_%^$"
    data = d.assign(a=d.a.replace("p", odd)).rename(columns={"x": odd}).set_axis([odd] * 12)
    fit = lm(f"y ~ `{odd}` + a", data)
    for figure in (
        *(avPlots(fit), crPlots(fit), residualPlots(fit), qqnorm(data[odd], id_n=1)),
        *(plot(check_model(fit)), plot(acf(data[odd])), interaction_plot("y ~ b * a", data)),
        plot_fits(fit, lm(f"y ~ `{odd}`", data), overlay=True),
    ):
        figure.canvas.draw()
        shown = [text for text in figure.findobj(Text) if odd in text.get_text()]
        assert shown
        assert not any(text.get_parse_math() for text in shown)


@pytest.mark.parametrize("unit", ["D", "h"])
@pytest.mark.parametrize("draw", [crPlots, residualPlots, lambda m: plot(check_model(m))])
def test_dates_are_shown_as_dates(draw, unit):
    steps = np.arange(40)
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(7 * steps, unit=unit)
    figure = draw(lm("y ~ when", pd.DataFrame({"when": when, "y": steps**2 + 9 * np.sin(steps)})))
    figure.draw_without_rendering()
    assert all(tick.get_text()[:3] in ("201", "202") for tick in figure.axes[0].get_xticklabels())


def test_thinning_keeps_the_low_decades_of_a_log_axis():
    rng = np.random.default_rng(0)
    x = 10 ** rng.uniform(-6, 0, 50_000)
    kept = x[visible(x, np.zeros(len(x)))]
    assert np.histogram(np.log10(kept), range(-6, 1))[0].min() >= 25

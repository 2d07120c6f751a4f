"""What the figures draw."""

import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from pytest import approx

from rstyle.anova import (
    RStyleError,
    TukeyHSD,
    anova,
    compare_models,
    cooks_distance,
    lm,
    nls,
    plot,
    plot_fits,
    plot_nesting,
    predict,
    residuals,
    screen,
)
from rstyle.anova.plots.lowess import lowess


def texts(figure):
    figure.canvas.draw()
    return [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]


def test_import_leaves_out_slow_libraries():
    code = "import sys, rstyle.anova; print({'matplotlib', 'scipy.stats'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_panel_per_model_and_a_line_per_group(samara):
    fits = [lm(f"Velocity ~ {right}", samara) for right in ("Load", "Load + TreeF", "Load * TreeF")]
    figure = plot_fits(*fits, bands=True)
    assert [len(panel.lines) for panel in figure.axes] == [1, 3, 3]
    assert len({panel.get_ylim() for panel in figure.axes}) == 1
    x, y = figure.axes[2].lines[1].get_data()
    assert list(y) == approx(predict(fits[2], {"Load": x, "TreeF": 2}).tolist())


def test_curves_are_curves_and_other_columns_are_held(d):
    fit = lm("y ~ poly(x, 2) + z + factor(dose)", d)
    panel = plot_fits(fit).axes[0]
    x, y = panel.lines[0].get_data()
    assert list(y) == approx(predict(fit, {"x": x, "z": d.z.mean(), "dose": 1}).tolist())
    assert "at z = 4.75" in panel.get_title()


def test_factors_alone_give_an_interaction_plot(d):
    panel = plot_fits(lm("y ~ a * b", d)).axes[0]
    assert [label.get_text() for label in panel.get_xticklabels()] == ["p", "q"]
    assert list(panel.lines[0].get_ydata()) == approx(d[d.b == "u"].groupby("a").y.mean().tolist())


def test_by_can_name_a_column_that_no_model_uses(d):
    assert len(plot_fits(lm("y ~ x + z", d), x="z", by="b").axes[0].collections) == 2


def test_dates_go_along_the_axis(d):
    d["day"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(d.x, "D")
    assert any("03" in text.get_text() for text in texts(plot_fits(lm("y ~ day", d))))


def test_diagnostics_name_extreme_rows_by_index(d):
    fit = lm("y ~ x", d.set_axis(list("ABCDEFGHIJKL")))
    panels = plot(fit).axes
    assert [panel.get_title() for panel in panels] == [
        "Residuals vs Fitted",
        "Normal Q-Q",
        "Scale-Location",
        "Residuals vs Leverage",
    ]
    assert {text.get_text() for text in panels[0].texts} == set(
        residuals(fit).abs().nlargest(3).index
    )
    assert {text.get_text() for text in panels[3].texts} == set(
        cooks_distance(fit).nlargest(3).index
    )


@pytest.mark.parametrize("right", ["factor(dose)", "1", "x + I(z == 8)"])
def test_diagnostics_of_awkward_fits(d, right):
    assert len(plot(lm(f"y ~ {right}", d), which=range(1, 7)).axes) == 6


def test_smoother_is_rs_lowess(d):
    _, smooth = lowess(d.z.to_numpy(float), d.y.to_numpy())
    from_r = [
        8.832967,
        8.694923,
        8.889563,
        10.31353,
        10.86018,
        9.706322,
        8.891054,
        8.02999,
        7.287201,
    ]
    assert smooth.tolist() == approx(from_r, abs=1e-5)


def test_existing_axes(d, decay):
    figure, axes = plt.subplots(1, 2)
    assert (
        plot(nls("y ~ A * exp(-k * t)", decay, {"A": 10, "k": 0.002}), which=2, ax=axes[1])
        is figure
    )
    assert not axes[0].has_data()
    with pytest.raises(RStyleError, match="4 panels"):
        plot(lm("y ~ x", d), ax=axes)


def test_f_plot_shades_the_p_value(d):
    table = anova(lm("y ~ x", d), lm("y ~ x + z", d))
    panel = plot(table).axes[0]
    assert panel.collections[0].get_paths()[0].vertices[:, 0].min() == approx(1.8855, abs=5e-5)
    assert "p = 0.2029" in panel.get_legend().get_texts()[0].get_text()


def test_nesting_diagram_has_only_direct_arrows(d):
    figure = plot_nesting(
        *(lm(f"y ~ {right}", d) for right in ("1", "x", "a", "x + a", "a + I(2 * x)"))
    )
    boxes = [text for text in figure.axes[0].texts if text.get_text()]
    assert (len(boxes), len(figure.axes[0].texts) - len(boxes)) == (4, 4)
    places = [box.get_position() for box in boxes]
    assert sorted(places) == [(0.25, 1), (0.5, 0), (0.5, 2), (0.75, 1)]


def test_screen_shows_the_flagged_series(d):
    wiggle = np.sin(5 * d.x) / 50
    result = screen(d.x, {"flat": d.x + wiggle, "binder": 9 * d.x / (1 + d.x) + wiggle})
    assert [panel.get_title().split()[0] for panel in plot(result).axes] == ["binder"]
    assert "No series was flagged." in [
        t.get_text() for t in texts(plot(screen(d.x, d.x + wiggle)))
    ]


def test_users_text_is_never_mathematics(d):
    odd = "_$<b>&_%^$"
    data = d.assign(a=d.a.replace("p", odd)).rename(columns={"x": odd}).set_axis([odd] * 12)
    fit, wiggle = lm(f"y ~ `{odd}` + a", data), np.sin(5 * d.x) / 50
    for figure in (
        *(plot(fit), plot(anova(fit)), plot_fits(fit), plot_nesting(fit), plot(TukeyHSD(fit))),
        plot(compare_models(d.x.rename(odd), d.y)),
        plot(screen(d.x, {odd: 9 * d.x / (1 + d.x) + wiggle})),
    ):
        shown = [text for text in texts(figure) if odd in text.get_text()]
        assert shown
        assert not any(text.get_parse_math() for text in shown)


def test_the_f_density_fills_its_panel():
    fit = lm("y ~ g", {"y": np.sin(np.arange(60)), "g": list("abcdefghij") * 6})
    panel = plot(anova(fit)).axes[0]
    assert 0.7 < panel.lines[0].get_ydata().max() / panel.get_ylim()[1] < 1

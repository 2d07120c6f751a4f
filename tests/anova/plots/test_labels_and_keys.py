"""Titles, axis names and legends say what is drawn, and name the right line."""

import re

import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex

from rstyle.anova import (
    acf,
    check_model,
    cld,
    compare_models,
    crPlots,
    emmeans,
    interaction_plot,
    lm,
    pacf,
    plot,
    plot_fits,
    residualPlots,
    screen,
)


def keys(figure):
    (legend,) = figure.legends or [each.get_legend() for each in figure.axes if each.get_legend()]
    return {text.get_text(): key for text, key in zip(legend.get_texts(), legend.legend_handles)}


def drawn(axes):
    return [line for line in axes.lines if line.get_linestyle() != "None"]


def title(axes):
    return " ".join(" ".join(map(axes.get_title, ("left", "center"))).split())


@pytest.mark.parametrize(("function", "name"), [(acf, "ACF"), (pacf, "Partial ACF")])
def test_a_correlogram_is_named_and_has_a_limit_on_each_side(d, function, name):
    (axes,) = plot(function(d.y)).axes
    assert axes.get_ylabel() == name
    heights = sorted(line.get_ydata()[0] for line in axes.lines)
    assert heights == pytest.approx(np.array([-1, 0, 1]) * 1.959964 / np.sqrt(12))


def test_a_check_shows_its_p_value_or_says_that_it_has_none(d):
    titles = list(map(title, plot(check_model(lm("y ~ a", d))).axes))
    assert titles[0].endswith("not tested")  # two means leave no shape to get wrong
    assert any(re.search(r"adjusted p = [\d.]+$", each) for each in titles)
    assert not any("NaN" in each for each in titles)


def test_an_interaction_plot_takes_the_names_of_its_columns(d):
    (axes,) = interaction_plot(d.a, d.b, d.y).axes
    assert axes.get_xlabel() == "a"


def test_a_comparison_shows_the_evidence_that_decided_it(decay):
    alone = compare_models(decay.t, decay.y, calibrate=False)
    top, bottom = plot(alone).axes
    shown = re.match(r"F = \S+, textbook p = (\S+)", title(top))
    assert float(shown[1]) == pytest.approx(alone.p_value, rel=1e-3)
    assert bottom.get_ylabel() == "Residuals"

    one = screen(decay.t, decay[["y", "w"]], weights=decay.w, calibrate=False)["y"]
    top, bottom = plot(one).axes
    shown = re.match(r"y: F = \S+, q = (\S+)", title(top))
    assert float(shown[1]) == pytest.approx(one.q_value, rel=1e-3)
    assert bottom.get_ylabel().split() == ["Weighted", "residuals"]


def test_cooks_contours_lie_on_both_sides_of_0(d):
    (axes,) = plot(lm("y ~ x + z", d), which=5).axes
    found = set()
    for hat, residual in (line.get_data() for line in axes.lines if len(line.get_xdata()) > 99):
        distance = residual**2 * hat / (3 * (1 - hat))
        if np.ptp(distance) < 1e-9:
            found.add(round(distance[0] * np.sign(residual[0]), 6))
    assert found == {-1, -0.5, 0.5, 1}


def test_only_the_first_of_a_row_of_panels_names_the_response(d):
    figure = plot_fits(lm("y ~ x + a", d), lm("y ~ x * a", d))
    assert [axes.get_ylabel() for axes in figure.axes] == ["y", ""]
    assert [key.get_linestyle() for key in keys(figure).values()] == [
        line.get_linestyle() for line in drawn(figure.axes[0])
    ]


def test_the_legend_goes_in_the_last_of_the_axes_given(d):
    _, axes = plt.subplots(1, 3)
    plot_fits(*(lm(f"y ~ {terms}", d) for terms in ("x", "x + a", "x * a")), ax=axes)
    assert [each.get_legend() is not None for each in axes] == [False, False, True]


def test_overlaid_fits_differ_in_colour_and_match_their_keys(d):
    figure = plot_fits(lm("y ~ x", d), lm("y ~ poly(x, 2)", d), overlay=True)
    colours = [to_hex(line.get_color()) for line in drawn(figure.axes[0])]
    assert len(set(colours)) == 2
    assert [to_hex(key.get_color()) for key in keys(figure).values()] == colours


def test_with_groups_an_overlaid_line_has_the_colour_of_its_group(d):
    figure = plot_fits(lm("y ~ x + a", d), lm("y ~ x * a", d), overlay=True)
    p, q, *models = (to_hex(key.get_color()) for key in keys(figure).values())
    assert [to_hex(line.get_color()) for line in drawn(figure.axes[0])] == [p, q, p, q]
    assert not {p, q} & set(models)


def test_a_fit_is_marked_at_levels_but_not_along_a_curve(d):
    (curve,), (levels,) = (drawn(plot_fits(lm(f, d)).axes[0]) for f in ("y ~ x", "y ~ a"))
    assert curve.get_marker() in ("", "None")
    assert levels.get_marker() not in ("", "None")


def test_means_carry_their_letters_and_name_any_adjustment(d):
    fit = lm("y ~ a", d)
    (axes,) = plot(cld(emmeans(fit, "a"))).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["p (a)", "q (b)"]
    assert plot(emmeans(fit, "a")).axes[0].get_xlabel().endswith("(95% intervals)")
    adjusted = plot(emmeans(fit, "a", adjust="bonferroni")).axes[0]
    assert "bonferroni" in adjusted.get_xlabel().lower()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_component_spans_its_predictor_and_the_legend_keeps_off_it(d, sign):
    figure = crPlots(lm("y ~ x", d.assign(y=sign * d.y)))
    (axes,) = figure.axes
    (model,) = (line for line in axes.lines if line.get_linestyle() == "--")
    assert model.get_xdata()[[0, -1]].tolist() == [1, 12]
    figure.canvas.draw()
    middle = axes.get_legend().get_window_extent().intervalx.mean()
    assert (middle < axes.get_window_extent().intervalx.mean()) == (sign > 0)


@pytest.mark.parametrize(("weights", "name"), [(None, "Residuals"), ("w", "Pearson residuals")])
def test_residuals_are_called_pearson_only_with_weights(d, weights, name):
    assert residualPlots(lm("y ~ x", d, weights=weights)).axes[0].get_ylabel() == name


def test_a_column_with_a_space_in_its_name_can_be_chosen(d):
    fit = lm("y ~ x + `my z`", d.rename(columns={"z": "my z"}))
    for name in ("my z", "`my z`"):
        assert plot_fits(fit, x=name).axes[0].get_xlabel() == "my z"


def test_the_largest_of_many_residuals_are_the_ones_named(d):
    (axes,) = plot(lm("y ~ 1", d), which=1, id_n=9).axes
    farthest = (d.y - d.y.mean()).abs().nlargest(9).index
    assert {text.get_text() for text in axes.texts} == set(map(str, farthest))


def test_the_fullest_fit_chooses_the_variable_along_the_axis(d):
    figure = plot_fits(lm("y ~ z", d), lm("y ~ x + z", d))
    assert figure.axes[0].get_xlabel() == "x"


def test_the_legend_of_a_bent_component_goes_by_its_two_ends(d):
    figure = crPlots(lm("y ~ poly(x, 2)", d.assign(y=(d.x - 3) ** 2 + d.z / 9)))
    figure.canvas.draw()
    box, panel = figure.axes[0].get_legend().get_window_extent(), figure.axes[0].bbox
    assert box.intervalx.mean() < panel.intervalx.mean()

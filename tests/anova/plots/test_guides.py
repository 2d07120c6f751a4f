"""The lines, limits and labels that help a reader to judge the points of a panel."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    RStyleError,
    aov,
    avPlots,
    boxcox,
    check_model,
    cooks_distance,
    crPlots,
    interaction_plot,
    lm,
    plot,
    plot_fits,
    qqnorm,
    residualPlots,
    residuals,
    rstandard,
)
from rstyle.datasets import load_dataset

CARS = load_dataset("mtcars")


def names(panel):
    return [text.get_text() for text in panel.texts]


def ticks(panel):
    return [label.get_text() for label in panel.get_xticklabels()]


def test_box_cox_profile_crosses_its_cut_at_the_ends_of_the_interval():
    result = boxcox(lm("mpg ~ wt", CARS), level=0.9)
    curve, cut, *marks = plot(result).axes[0].lines
    height = -stats.chi2.ppf(0.9, 1) / 2
    assert cut.get_ydata() == approx([height] * 2)
    places = [mark.get_xdata()[0] for mark in marks]
    assert places == approx([result.estimate, *result.conf_int])
    assert np.interp(places, *curve.get_data()) == approx([0, height, height], abs=0.01)


def test_panels_of_a_check():
    data = load_dataset("ToothGrowth").assign(t=np.arange(60) * 7 % 60)
    data["len"] = data.dose + np.sin(data.t**2) * np.where(data.dose == 1, 9, 1)
    fit = lm("len ~ factor(dose)", data)
    _, spread, _, outliers, series = plot(check_model(fit, "t", alpha=0.1)).axes
    assert ticks(spread) == ["0.5", "1", "2"]
    limit = stats.t.isf(0.1 / 60 / 2, 56)
    assert [line.get_ydata()[0] for line in outliers.lines] == approx([limit, -limit])
    in_order = series.lines[1]
    assert in_order.get_ydata() == approx(rstandard(fit)[data.sort_values("t").index].to_numpy())
    assert in_order.get_marker() == "o"


def test_lines_of_equal_residual_pass_through_their_labels_at_the_edge():
    """Cook's distance is rstandard^2 h/(1 - h) over the rank. The largest rstandard is 2.4."""
    fit = lm("mpg ~ wt + hp", CARS)
    panel = plot(fit, 6, id_n=0).axes[0]
    right, top = panel.get_xlim()[1], panel.get_ylim()[1]
    assert 1.1 < top / cooks_distance(fit).max() < 1.3
    assert names(panel) == ["1", "2", "3"]
    for size, line, label in zip((1, 2, 3), panel.lines[1:], panel.texts):
        start, (x, y) = line.get_xydata()
        assert (*start, y) == approx((0, 0, size**2 * x / 3))
        assert max(x / right, y / top) == approx(1)
        assert label.xy == approx((x, y))


def test_the_key_to_cooks_contours_has_room_below_the_points():
    fit = lm("mpg ~ wt + hp", CARS)
    low, high = plot(fit, 5).axes[0].get_ylim()
    assert 0.15 < (rstandard(fit).min() - low) / (high - low) < 0.25


def test_bars_that_would_merge_show_the_tallest():
    at = np.arange(4200)
    fit = lm("y ~ x", {"x": np.sin(at), "y": np.cos(at**2)})
    bars = np.array(plot(fit, 4).axes[0].collections[0].get_segments())[:, 1]
    assert bars[:, 0].tolist() == list(range(1, 4200, 3))
    assert bars[:, 1] == approx(cooks_distance(fit).to_numpy().reshape(-1, 3).max(axis=1))


def test_cells_too_many_to_name_give_way_to_the_first_factor():
    at = np.arange(30)
    data = {"g": (at % 5).astype(str), "h": (at // 5).astype(str), "y": np.sin(at**2)}
    panel = plot(aov("y ~ g + h", data), 5).axes[0]
    assert (panel.get_xlabel(), ticks(panel)) == ("g", list("01234"))


def test_added_variables_name_the_rows_that_pull_the_line_most():
    pull = residuals(lm("mpg ~ wt + hp", CARS)) * residuals(lm("wt ~ hp", CARS))
    panel = avPlots(lm("mpg ~ wt + hp", CARS), "wt", id_n=5).axes[0]
    assert names(panel) == list(pull.abs().nlargest(5).index)


def test_the_key_of_a_component_keeps_out_of_the_corner_that_its_line_starts_from():
    figure = crPlots(lm("mpg ~ wt + qsec", CARS))
    figure.draw_without_rendering()
    falling, rising = (
        panel.get_legend().get_window_extent().transformed(panel.transAxes.inverted())
        for panel in figure.axes
    )
    assert rising.x1 < 0.5 < falling.x0


def test_a_basis_of_two_columns_goes_along_its_component():
    panel = crPlots(lm("mpg ~ poly(wt/hp, 2)", CARS)).axes[0]
    assert panel.get_xlabel() == "Component of poly(wt/hp, 2)"


def test_each_level_has_the_box_of_its_own_residuals(d):
    fit = lm("y ~ factor(dose)", d)
    panel = residualPlots(fit).axes[0]
    medians = [line.get_ydata()[0] for line in panel.lines if line.get_linewidth() == 1.3]
    assert medians == approx(residuals(fit).groupby(d.dose).median().tolist())


@pytest.mark.parametrize(("values", "has_curve"), [(2, False), (3, True)])
def test_a_parabola_needs_three_values_of_x(d, values, has_curve):
    panel = residualPlots(lm("y ~ I(x %% k)", d.assign(k=values))).axes[0]
    assert bool(len(panel.lines[-1].get_xdata())) == has_curve


def test_plain_values_are_numbered_from_1():
    assert names(qqnorm([1, 2, 3, 9], id_n=1).axes[0]) == ["4"]


def test_an_interaction_plot_needs_both_factors_and_a_response(d):
    with pytest.raises(RStyleError, match="two factors and then the response"):
        interaction_plot(d.a, d.b)


@pytest.mark.parametrize(
    "draw",
    [
        lambda data: interaction_plot("y ~ x * g", data),
        lambda data: plot_fits(lm("y ~ x + g", data)),
    ],
)
def test_a_key_to_many_groups_stays_inside_the_figure(draw):
    at = np.arange(56)
    figure = draw(pd.DataFrame({"x": at % 2, "g": (at // 2).astype(str), "y": np.sin(at**2)}))
    assert figure.legends[0].get_window_extent().height < figure.bbox.height

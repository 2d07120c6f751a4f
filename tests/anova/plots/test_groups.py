"""How `plot_fits` tells groups and fits apart, and what it says that it holds fixed."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from pytest import approx

from rstyle.anova import lm, plot_fits
from rstyle.anova.plots.canvas import COLOURS, GREY


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def colours(panel):
    return [to_hex(each.get_facecolor()[0]).upper() for each in panel.collections]


def test_groups_stand_side_by_side_round_each_level(d):
    panel = plot_fits(lm("y ~ a + factor(dose)", d)).axes[0]
    places = np.array([line.get_xdata() for line in panel.lines])
    assert places == approx(np.array([[-0.1, 0.9], [0, 1], [0.1, 1.1]]))
    for line, points in zip(panel.lines, panel.collections):
        assert set(points.get_offsets()[:, 0]) == set(line.get_xdata())


def test_points_have_their_groups_colour_or_are_grey_without_one(d):
    panel = plot_fits(lm("y ~ x", d.assign(a=d.a.mask(d.x == 3))), by="a").axes[0]
    assert colours(panel) == [GREY, *COLOURS[:2]]
    assert panel.collections[0].get_offsets().tolist() == [[3, 5.1]]


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_overlay_marks_the_points_that_only_some_fits_have(d, unit):
    d["y"] *= unit
    moved = d.assign(y=d.y.mask(d.x == 3, 9 * unit))
    panel = plot_fits(lm("y ~ x", d), lm("y ~ x", moved), overlay=True).axes[0]
    shared, first, second = panel.collections
    assert (len(shared.get_offsets()), to_hex(shared.get_facecolor()[0])) == (11, GREY)
    for own, y, colour in ((first, 5.1, COLOURS[0]), (second, 9, COLOURS[1])):
        assert (own.get_offsets()[0] / [1, unit]).tolist() == approx([3, y])
        assert (len(own.get_facecolor()), to_hex(own.get_edgecolor()[0]).upper()) == (0, colour)
    assert panel.get_title() == "y ~ x"


def test_fits_to_other_rows_are_not_said_to_have_them_all(d):
    early, late = lm("y ~ x", d, subset="x < 9"), lm("y ~ x", d, subset="x > 6")
    assert legend(plot_fits(early, late, overlay=True)) == ["x < 9", "x > 6"]


def test_a_lone_fit_gets_a_wider_panel_and_longer_lines_of_title(d):
    fit = lm("y ~ x + I(x^2) + I(x^3) + log(x) + sqrt(x)", d)
    alone, both = plot_fits(fit), plot_fits(fit, lm("y ~ x", d))
    assert alone.get_figwidth() > both.get_figwidth() / 2 > 3
    assert alone.axes[0].get_title() == fit.formula
    assert both.axes[0].get_title().count("\n") == 1


@pytest.mark.parametrize(
    ("right", "levels"), [("factor(dose)", ["1", "2", "3"]), ("ok", ["FALSE", "TRUE"])]
)
def test_numbers_that_the_model_takes_as_groups_are_levels(d, right, levels):
    panel = plot_fits(lm(f"y ~ {right}", d.assign(ok=d.z > 4))).axes[0]
    assert [label.get_text() for label in panel.get_xticklabels()] == levels
    assert panel.lines[0].get_xdata().tolist() == list(range(len(levels)))


def test_a_logical_outside_the_model_has_levels_too(d):
    panel = plot_fits(lm("y ~ 1", d.assign(ok=d.z > 4)), x="ok").axes[0]
    assert [label.get_text() for label in panel.get_xticklabels()] == ["FALSE", "TRUE"]


def test_beside_a_line_the_same_number_as_a_factor_has_a_mean_at_each_value(d):
    line, means = plot_fits(lm("y ~ dose", d), lm("y ~ factor(dose)", d)).axes
    assert len(line.lines[0].get_xdata()) > 100
    assert means.lines[0].get_xydata() == approx(
        d.groupby("dose").y.mean().reset_index().to_numpy()
    )


def test_a_factor_that_x_decides_is_held_and_does_not_follow_it(d):
    fit = lm("y ~ x + a + factor(k)", d.assign(x=d.x % 4, k=(d.x % 4 == 2) * 1))
    assert "at k = 0\n" in plot_fits(fit, x="x", by="a").axes[0].get_title()


def test_a_split_by_a_factor_adjusts_nothing(d):
    assert plot_fits(lm("y ~ x + a", d)).axes[0].get_title() == "y ~ x + a"


def test_what_is_held_is_shown_in_its_own_kind(d):
    day = (pd.Timestamp("2024-03-01") + pd.to_timedelta(d.dose, "D")).dt.date
    fit = lm("y ~ x + z + day", d.assign(z=d.z / 7, day=day))
    assert "at z = 0.6786, day = 2024-03-03\n" in plot_fits(fit).axes[0].get_title()


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (np.arange(21) * np.pi * 10, ["60", "310", "570"]),
        (np.arange(21) * np.pi / 1000, ["0.006", "0.031", "0.057"]),
        (np.array([-99, -98, -97, *[12.345] * 55, 97, 98, 99]), ["12"]),
    ],
)
def test_typical_values_are_rounded_to_two_figures_of_their_spread(values, shown):
    at = np.arange(len(values))
    fit = lm("y ~ x + z", {"x": np.sin(at), "z": values, "y": np.cos(at**2)})
    assert legend(plot_fits(fit, x="x", by="z")) == shown


def test_a_transformed_response_bends_the_line_and_so_can_get_a_log_axis(d):
    fit = lm("log(y) ~ x", d.assign(x=2.0**d.x))
    assert plot_fits(fit).axes[0].get_xscale() == "log"
    assert plot_fits(fit, original_scale=False).axes[0].get_xscale() == "linear"


def test_a_measurement_that_the_model_lacks_splits_the_points_but_moves_none(d):
    panel = plot_fits(lm("y ~ x", d), by="z").axes[0]
    drawn = sorted(xy for each in panel.collections for xy in each.get_offsets().tolist())
    assert drawn == sorted(d[["x", "y"]].to_numpy().tolist())
    assert (len(panel.collections), panel.get_title()) == (3, "y ~ x")

"""Pictures of tests, intervals, nesting and screens."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    TukeyHSD,
    anova,
    aov,
    compare_models,
    emmeans,
    lm,
    pairs,
    plot,
    plot_nesting,
    screen,
)
from rstyle.datasets import load_dataset

PLANTS = aov("weight ~ group", load_dataset("PlantGrowth"))


def f_panel(f, groups):
    """A one-way table on 6 rows to a group, with this F."""
    g = np.repeat(np.arange(groups), 6)
    noise, effects = np.tile([-1, 1], 3 * groups), g - g.mean()
    y = noise + effects * np.sqrt(f * 1.2 * (groups - 1) / (effects @ effects))
    return plot(anova(lm("y ~ factor(g)", {"g": g, "y": y}))).axes[0]


@pytest.mark.parametrize("times", [0.5, 3])
def test_an_f_near_the_critical_value_is_on_the_scale_with_its_tail(times):
    critical = stats.f.isf(0.05, 3, 20)
    panel = f_panel(times * critical, 4)
    assert [line.get_xdata()[0] for line in panel.lines[1:]] == approx([critical, times * critical])
    assert panel.get_xlim()[1] > 1.2 * max(times, 1) * critical
    assert panel.collections


def test_a_huge_f_is_an_arrow_in_the_corner_and_the_density_keeps_its_shape():
    panel = f_panel(1000, 2)
    (x, y), (_, end), (_, top) = panel.lines[-1].get_xydata()[0], panel.get_xlim(), panel.get_ylim()
    assert 0.9 * end < x < end < 6 * stats.f.isf(0.05, 1, 10)
    assert 0 < y < 0.1 * top
    assert top < 1.5  # on 1 df the density has no bound
    assert not panel.collections
    assert "off the scale" in panel.get_legend().get_texts()[0].get_text()


@pytest.mark.parametrize(
    "result", [TukeyHSD(PLANTS), pairs(emmeans(PLANTS, "group"), reverse=True)]
)
def test_tukeys_intervals_run_down_the_panel(result):
    # TukeyHSD(aov(weight ~ group, PlantGrowth))
    panel = plot(result).axes[0]
    bars = np.array(panel.collections[0].get_segments())
    expected = [[-1.0622161, 0.3202161], [-0.1972161, 1.1852161], [0.1737839, 1.5562161]]
    assert bars[:, :, 0] == approx(np.array(expected), abs=1e-6)
    assert bars[:, 0, 1].tolist() == [0, 1, 2]
    assert panel.get_ylim() == (2.5, -0.5)


@pytest.mark.parametrize("compare", [TukeyHSD, lambda fit: pairs(emmeans(fit, "spray"))])
def test_the_figure_grows_to_give_each_interval_a_line(compare):
    figure = plot(compare(aov("count ~ spray", load_dataset("InsectSprays"))))
    assert 0.2 < (figure.get_figheight() - 1) / 15 < 0.3


def test_nested_models_have_room_and_a_long_arrow_bends_round_the_boxes(d):
    rights = ("1", "x", "z", "x + a", "x + a + z")
    figure = plot_nesting(*(lm(f"y ~ {right}", d) for right in rights))
    figure.draw_without_rendering()
    (panel,) = figure.axes
    boxes = [t.get_bbox_patch().get_window_extent() for t in panel.texts if t.get_text()]
    assert not any(a.padded(10).overlaps(b.padded(10)) for a, b in combinations(boxes, 2))
    assert all(panel.bbox.contains(*corner) for box in boxes for corner in box.corners())
    bends = {
        (arrow.xyann[1], arrow.xy[1], bool(arrow.arrow_patch.get_connectionstyle().rad))
        for arrow in panel.texts
        if not arrow.get_text()
    }
    assert bends == {(0, 1, False), (1, 2, False), (2, 3, False), (1, 3, True)}


def test_a_wide_diagram_gives_each_model_its_width(d):
    figure = plot_nesting(*(lm(f"y ~ {right}", d) for right in "xzwab"))
    assert figure.get_figwidth() / 5 > 2


@pytest.mark.parametrize(("left", "name"), [("y", "signal"), ("log(y)", "log(y)")])
def test_curves_are_drawn_against_the_response_that_was_fitted(d, left, name):
    reduced, full = f"{left} ~ a + b * x", f"{left} ~ a + b * x + c * x^2"
    result = compare_models(d.x, d.y.rename("signal"), reduced=reduced, full=full, calibrate=False)
    assert plot(result).axes[0].get_ylabel() == name


def test_a_screen_says_when_it_shows_only_the_strongest(d):
    series = {f"s{j}": (9 + j) * d.x / (1 + d.x) + np.sin(5 * d.x) / 50 for j in range(13)}
    result = screen(d.x, series, calibrate=False)
    for which, title, columns in ((None, "The strongest 12 of 13 flagged", 4), (["s0"] * 4, "", 3)):
        figure = plot(result, which)
        assert figure.legends[0].get_title().get_text() == title
        assert figure.axes[0].get_gridspec().ncols == columns

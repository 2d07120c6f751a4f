"""The name of a point lies beside it, and covers neither another name nor the data."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from rstyle.anova.plots.naming import name_extremes

# The smallest panel that names are planned for, in points. At 72 dpi, a point is a pixel.
WIDTH, HEIGHT = 195, 125
CORNERS = [(0, 0), (WIDTH, HEIGHT)]


def named(places, others=(), name="1000", origin=1000, unit=0.01):
    """Each name, and the box that it fills. The data are in other units than the panel."""
    figure = Figure((WIDTH / 72, HEIGHT / 72), dpi=72)
    renderer = FigureCanvasAgg(figure).get_renderer()
    x, y = origin + unit * np.array([*places, *others, *CORNERS], float).T
    axes = figure.add_axes((0, 0, 1, 1), xlim=(x.min(), x.max()), ylim=(y.min(), y.max()))
    name_extremes(axes, x, y, -np.arange(len(x), dtype=float), [name] * len(x), len(places))
    for text in axes.texts:
        text.update_positions(renderer)
    return list(axes.texts), [Text.get_window_extent(text, renderer) for text in axes.texts]


def covers(box, points):
    return any(box.padded(1).contains(*point) for point in points)


@pytest.mark.parametrize(("x", "side"), [(0, 1), (100, 1), (165, 1), (WIDTH, -1)])
@pytest.mark.parametrize("y", [0, 60, HEIGHT])
def test_a_lone_name_is_level_with_its_point_on_the_side_that_has_room(x, y, side):
    (text,), (box,) = named([(x, y)])
    assert (box.x0 - x if side > 0 else x - box.x1) == pytest.approx(5)
    assert box.y0 < y < box.y1
    assert text.arrow_patch is None


@pytest.mark.parametrize("gap", [3, 5, 15, 25, 28])
def test_a_name_moves_to_the_other_side_to_spare_a_point(gap):
    (text,), (box,) = named([(100, 60)], [(100 + gap, 62)])
    assert box.x1 < 100
    assert text.arrow_patch is None


@pytest.mark.parametrize("other", [(90, 60), (140, 60), (115, 70), (115, 50)])
def test_a_point_that_is_clear_of_the_name_does_not_move_it(other):
    assert named([(100, 60)], [other])[0][0].xyann == (5, 0)


@pytest.mark.parametrize("free", [1, -1])
def test_a_name_that_is_hemmed_in_moves_to_the_free_side_with_a_leader(free):
    crowd = [(x, 60 - free * dy) for x in range(60, 141, 4) for dy in range(-3, 50, 4)]
    (text,), (box,) = named([(100, 60)], crowd)
    assert not covers(box, crowd)
    assert 0 < free * text.xyann[1] <= 13
    assert text.arrowprops["relpos"] == (0, 0.5)  # from the end of the name that is nearer


@pytest.mark.parametrize("offset", [-33, -25, -19, -12, 0, 12, 19, 23])
@pytest.mark.parametrize("others", [0, 1])
def test_names_on_one_line_keep_a_space_between_them(offset, others):
    _, (first, second) = named([(100, 60), (100 + offset, 60)], [(85 + offset, 60)] * others)
    assert not first.padded(0.5).overlaps(second.padded(0.5))


@pytest.mark.parametrize("second", [(20, 60), (150, 60), (100, 75), (100, 45)])
def test_names_that_are_apart_do_not_disturb_each_other(second):
    assert [text.xyann for text in named([(100, 60), second])[0]] == [(5, 0), (5, 0)]


@settings(max_examples=30)
@given(st.integers(0, WIDTH), st.integers(0, HEIGHT), st.integers(0, 1000))
def test_names_of_a_cluster_neither_overlap_nor_stray(x, y, seed):
    places = np.clip(np.random.default_rng(seed).normal((x, y), 4, (3, 2)), *CORNERS)
    _, boxes = named(places)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    for box in boxes:
        assert -21 < box.x0 < box.x1 < WIDTH + 21
        assert -11 < box.y0 < box.y1 < HEIGHT + 16


def test_a_long_name_is_cut_short():
    assert named([(9, 9)], name="x" * 25)[0][0].get_text() == "x" * 21 + "..."


@pytest.mark.parametrize(("rows", "marked"), [(5000, []), (5001, [[5000, 5000]])])
def test_among_many_faint_points_a_named_one_is_drawn_again(rows, marked):
    axes, x = Figure().add_subplot(), np.arange(float(rows))
    name_extremes(axes, x, x, x, range(rows), 1)
    assert [xy for each in axes.collections for xy in each.get_offsets().tolist()] == marked

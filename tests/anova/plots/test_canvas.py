"""Panels, markers, ticks and scales, which all the figures share."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx

from rstyle.anova import lm, plot_fits
from rstyle.anova.plots import canvas
from rstyle.anova.plots.axis import Scale
from rstyle.anova.plots.companions import as_function_of
from rstyle.anova.plots.lowess import lowess


@pytest.fixture
def axes():
    return Figure().add_subplot()


@pytest.mark.parametrize(("count", "rows", "columns"), [(2, 1, 2), (4, 2, 2), (5, 2, 3)])
def test_the_figure_grows_with_its_grid_of_panels(count, rows, columns):
    figure, panels = canvas.panels(count, None, (4, 3))
    assert figure.axes == panels
    assert len(panels) == count
    assert panels[0].get_gridspec().get_geometry() == (rows, columns)
    assert figure.get_size_inches().tolist() == [4 * columns, 3 * rows]


@pytest.mark.parametrize(
    ("message", "cell", "is_open", "is_left"),
    [
        ("result", 1, True, True),
        (None, 1, True, False),
        ("result", 2, True, False),
        ("result", 1, False, False),
    ],
)
def test_a_notebook_shows_a_figure_once(monkeypatch, message, cell, is_open, is_left):
    """pyplot shows a cell's open figures itself. IPython takes NotImplementedError as "show it"."""
    shell = SimpleNamespace(execution_count=1, displayhook=SimpleNamespace(msg=message))
    monkeypatch.setattr(canvas, "_shell", lambda: shell)
    assert not hasattr(canvas.panels(1, None)[0], "_ipython_display_")
    monkeypatch.setattr(plt, "get_backend", lambda: "inline")
    figure, _ = canvas.panels(1, None)
    monkeypatch.setattr(plt, "isinteractive", lambda: True)
    shell.execution_count = cell
    if not is_open:
        plt.close(figure)
    if is_left:
        assert figure._ipython_display_() is None
    else:
        with pytest.raises(NotImplementedError):
            figure._ipython_display_()


def test_the_name_of_the_shorter_axis_wraps_sooner(axes):
    name = "a name of about forty letters, all told"
    canvas.label(axes, x=name, y=name)
    assert (axes.get_xlabel().count("\n"), axes.get_ylabel().count("\n")) == (0, 1)


@pytest.mark.parametrize(
    ("marker", "hollow", "has_face", "has_stroke"),
    [
        ("o", False, True, False),
        ("o", True, False, True),
        ("x", False, True, True),
        ("x", True, True, True),
    ],
)
def test_every_marker_can_be_seen(axes, marker, hollow, has_face, has_stroke):
    canvas.points(axes, np.zeros(1), np.zeros(1), marker=marker, hollow=hollow)
    (drawn,) = axes.collections
    assert (len(drawn.get_facecolors()), drawn.get_linewidths()[0]) == (has_face, has_stroke)


def test_many_points_are_small_faint_and_kept_as_an_image(axes):
    for count in (5000, 5001):
        canvas.points(axes, np.zeros(count), np.zeros(count))
    few, many = axes.collections
    assert (few.get_rasterized(), many.get_rasterized()) == (False, True)
    assert many.get_sizes() < few.get_sizes()
    assert many.get_alpha() < few.get_alpha()


@pytest.mark.parametrize("start", [-75, -150])
def test_thinning_keeps_a_point_in_every_spot(start):
    x, y = np.mgrid[start : start + 151.0, 0:151.0].reshape(2, -1)
    x, y = np.repeat(x, 4), np.repeat(y, 4)
    kept = canvas.visible(x, y)
    assert len(set(zip(x[kept], y[kept]))) == 151**2
    assert len(kept) < len(x) / 3


def test_thinning_takes_an_axis_that_is_all_zero():
    assert len(canvas.visible(np.zeros(30_000), np.zeros(30_000))) == 3


@pytest.mark.parametrize(("letters", "angle"), [(10, 0), (11, 35)])
def test_levels_have_equal_room_and_slant_when_crowded(axes, letters, angle):
    canvas.name_levels(axes, ["a" * letters, "b", "c"])
    assert axes.get_xlim() == (-0.5, 2.5)
    assert {label.get_rotation() for label in axes.get_xticklabels()} == {angle}


def test_times_are_marked_in_their_own_zone(d):
    d["t"] = pd.date_range("2024-03-01 06:00", periods=12, freq="20min", tz="Etc/GMT-9")
    ticks = [tick.get_text() for tick in plot_fits(lm("y ~ t", d)).axes[0].get_xticklabels()]
    assert "01 07:00" in ticks


def test_zero_on_a_log_axis_is_close_to_the_left_edge(axes):
    canvas.set_x_scale(axes, Scale(3e-9, has_zero=True))
    assert -1e-9 < axes.get_xlim()[0] < 0


@pytest.mark.parametrize(
    ("x", "scale"),
    [
        ([1, 2, 4, 100], Scale(1)),
        ([0, 1, 2, 4, 100], Scale(1, has_zero=True)),
        ([-1, 1, 2, 4, 100], Scale()),
        ([1, 2, 4, 99], Scale()),
        (range(1, 200), Scale()),
    ],
)
def test_a_log_axis_is_for_values_bunched_over_two_decades(x, scale):
    assert Scale.for_curve(np.array(x, float)) == scale


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_column_follows_x_only_if_the_data_leave_no_doubt(unit):
    x, noise = np.arange(1.0, 13), np.sin(np.arange(12.0) ** 2)
    assert as_function_of(x - 6, unit * (x - 6) ** 2)(np.array([0.5])) == approx(unit / 4)
    doubling = 2.0 ** np.arange(12)
    assert as_function_of(doubling, unit * np.log2(doubling))(np.array([3.0])) == approx(
        unit * np.log2(3)
    )
    assert as_function_of(x, unit * (x**2 + noise)) is None
    assert as_function_of(x[:7], unit * noise[:7]) is None
    assert as_function_of(x, np.full(12, unit)) is None
    assert as_function_of(x % 2, unit * (x % 2)) is None


def test_a_column_follows_thousands_of_values_of_x():
    x = np.linspace(0, 1, 2500)
    assert as_function_of(x, x**3)(np.array([0.5])) == approx(0.125)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_smoother_does_not_depend_on_the_unit_of_x(d, unit):
    z, y = d.z.to_numpy(float), d.y.to_numpy()
    assert lowess(unit * z, y)[1] == approx(lowess(z, y)[1])

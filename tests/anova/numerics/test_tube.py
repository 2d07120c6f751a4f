"""Arcs on the sphere, and the share of it that lies near one."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova.numerics.distributions import f_test
from rstyle.anova.numerics.tube import arc_length, calibrated_p


@pytest.mark.parametrize("radius", [0.3, 1])
def test_arc_of_a_circle_of_latitude(radius):
    turn = np.linspace(0, 2, 21)
    units = np.array(
        [radius * np.cos(turn), radius * np.sin(turn), np.sqrt(1 - radius**2) + 0 * turn]
    )
    length = arc_length(units[:, :, None], np.ones((21, 1), bool), signed=True)
    assert length == approx(2 * radius, rel=1e-5)


def test_path_passes_over_undefined_points_and_changes_of_sign():
    turn = np.linspace(0, 1, 9)
    units = np.array([np.cos(turn), np.sin(turn)]) * (-1) ** np.arange(9)
    usable = ~np.isin(np.arange(9), [0, 4])
    units[:, ~usable] = np.nan
    assert arc_length(units[:, :, None], usable[:, None], signed=False) == approx(7 / 8)


@pytest.mark.parametrize("one_sided", [False, True])
def test_tube_in_three_dimensions_is_a_band_and_two_half_caps(one_sided):
    length, angle = 0.8, 0.2
    gain, rss = np.array([np.cos(angle) ** 2]), np.array([np.sin(angle) ** 2])
    area = 2 * length * np.sin(angle) + 2 * np.pi * (1 - np.cos(angle))
    p = calibrated_p(f_test(gain, 2, rss, 1)[1], length, gain, rss, 3, one_sided)
    assert p == approx(area / (4 * np.pi) * (1 if one_sided else 2))

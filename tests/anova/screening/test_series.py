"""Many series: telling them apart, what they share, and the progress through them."""

import itertools
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import screen
from rstyle.anova.screening.series import SeriesSet

X = np.arange(1.0, 7)
CURVES = {"reduced": "y ~ h", "full": "y ~ h + a * x", "weights": "1"}
ERRORS = np.array([1, -1, 0, 0, -1, 1]) / 10  # orthogonal to a line


@given(st.integers(1, 5), st.integers(1, 4), st.randoms(use_true_random=False))
@settings(max_examples=10)
def test_every_combination_of_two_labels_is_a_series_of_its_own(plates, wells, random):
    rows = list(itertools.product(range(plates), range(wells), range(6)))
    data = pd.DataFrame(random.sample(rows, len(rows)), columns=["plate", "well", "at"])
    x = X[data["at"]]
    y = (1 + 10 * data.plate + data.well) * x + ERRORS[data["at"]]
    slopes = screen(x, y, by=data[["plate", "well"]], **CURVES).to_frame()["full_a"]
    pairs = itertools.product(range(plates), range(wells))
    assert slopes.to_dict() == approx({(p, w): 1 + 10 * p + w for p, w in pairs})


def test_only_what_all_series_share_is_held_once():
    weights = np.r_[np.ones(17), 2]
    data = SeriesSet(np.full(3, 6), np.tile(X, 3), np.arange(18.0), weights)
    ((_, _, points),) = data.batches()
    assert points.x.tolist() == X[:, None].tolist()
    assert points.weights.T.ravel().tolist() == weights.tolist()


@pytest.fixture
def slow_clock(monkeypatch):
    """A minute passes whenever the progress bar looks."""
    monkeypatch.setattr("tqdm.std.time", itertools.count(0, 60).__next__)


def test_long_screen_shows_its_progress(slow_clock, capsys):
    screen(X, {"a": X + ERRORS, "b": ERRORS}, **CURVES)
    printed = capsys.readouterr()
    assert "2/2" in printed.err
    assert not printed.out


def test_long_screen_needs_no_console(slow_clock, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert screen(X, {"a": X + ERRORS, "b": ERRORS}, **CURVES).flagged == ["a"]

"""What goes into a screen, and what comes out."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import DataError, RStyleError, compare_models, screen, summary

X = 2.0 ** np.arange(8)


@pytest.fixture
def wide():
    error = np.random.default_rng(0).normal(0, 0.02, (8, 3))
    halves = np.array([3, 10, 400])
    return pd.DataFrame(50 * X[:, None] / (halves + X[:, None]) + error, columns=list("abc"))


@pytest.fixture
def long(wide):
    rows = wide.assign(x=X).melt("x", var_name="well", value_name="y")
    return pd.concat([rows.assign(plate=1), rows.assign(plate=2, y=2 * rows.y)], ignore_index=True)


def test_standard_errors_are_those_of_the_fit(wide):
    result = screen(X, wide, weights="1/x")
    errors = result.to_frame().loc["b", [f"se_full_{name}" for name in "ahcd"]]
    assert errors.tolist() == approx(summary(result["b"].full)["Std. Error"].tolist())


@pytest.mark.parametrize(
    "curve", ["V * x/(K + x)", "V/(1 + 10^(K - log10(x)))", "V * K * x/(1 + K * x)"]
)
def test_half_way_point_outside_the_range_is_marked(wide, curve):
    result = screen(X, wide, reduced="y ~ V * x", full=f"y ~ {curve}")
    assert result.to_frame()["outside_range"].tolist() == [False, False, True]
    assert result["c"].note == "K outside the tested range"
    assert "c *" in str(result)


def test_several_by_columns(long):
    for by in (long[["plate", "well"]], [long.plate, long.well]):
        result = screen(long.x, long.y, by=by)
        assert result.to_frame().index.names == ["plate", "well"]
        assert approx(result[1, "b"].F) == result[2, "b"].F
    with pytest.raises(KeyError, match="no series 1"):
        result[1]


def test_labelled_input_is_matched_by_label(wide, long):
    def shuffled(given, seed):
        return given.sample(frac=1, random_state=seed)

    w = 1 / long.x
    expected = screen(long.x, long.y, by=long[["plate", "well"]], weights=w).to_frame()
    by = shuffled(long[["plate", "well"]], 2)
    found = screen(shuffled(long.x, 1), long.y, by=by, weights=shuffled(w, 3)).to_frame()
    pd.testing.assert_frame_equal(found, expected)
    columns = {name: shuffled(wide[name], seed) for seed, name in enumerate(wide)}
    found = screen(pd.Series(X), columns, weights=(1 / wide)[["c", "a", "b"]]).to_frame()
    assert found["F"].tolist() == approx(screen(X, wide, weights="1/y").to_frame()["F"].tolist())


def test_other_labels_are_refused(wide):
    with pytest.raises(DataError, match="cannot be matched"):
        compare_models(pd.Series(X, index=range(1, 9)), wide.a)
    with pytest.raises(DataError, match="cannot be matched"):
        screen(X, wide, weights=(1 / wide).add_prefix("w"))


def test_summaries_in_weights_are_per_series(wide):
    code = "1/(y + 0.1 * max(y))^2"
    others = wide.assign(bright=1000 * wide.a, gap=wide.b.mask(X > 100), negative=-wide.a)
    table = screen(X, others, weights=code).to_frame()
    expected = screen(X, wide, weights=1 / (wide + 0.1 * wide.max()) ** 2).to_frame()
    assert table["F"][:3].tolist() == approx(expected["F"].tolist())
    assert table.loc["gap", ["n", "status"]].tolist() == [7, "ok"]
    assert screen(X, others, weights="1/y").to_frame()["status"]["negative"] == "negative weight"


def test_weights_may_name_the_callers_values(wide):
    repeats = np.arange(1.0, 9)
    found, expected = (screen(X, wide, weights=w) for w in ("repeats/max(repeats)", repeats))
    assert found.to_frame()["F"].tolist() == approx(expected.to_frame()["F"].tolist())


def test_results_cannot_be_changed(wide):
    result = screen(X, wide)
    before, one = pickle.dumps(result.to_frame()), result["a"]
    result.names.name = "other"
    table = result.to_frame()
    table.iloc[:, 1] = one.x[:] = wide.iloc[:, 0] = 0
    assert pickle.dumps(result.to_frame()) == before
    assert one.x.tolist() == X.tolist()
    for owner in (result, one):
        with pytest.raises(AttributeError):
            owner.alpha = 0.5
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_screen_needs_no_standard_error_stream(wide, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert len(screen(X, wide).flagged) == 3


@pytest.mark.parametrize(
    "options",
    [
        {"calibrate": "no"},
        {"alpha": 5},
        {"start": {"d": "one"}},
        {"start": {"d": -1}, "lower": {"d": 0}},
        {"lower": {"e": 0}},
        {"lower": {"d": np.nan}},
        {"upper": [1, 2]},
        {"full": 3},
        {"weights": {}},
        {"by": "well"},
    ],
)
def test_every_option_is_checked(wide, options):
    with pytest.raises(RStyleError):
        screen(X, wide.a, **options)

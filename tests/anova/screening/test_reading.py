"""What `screen` and `compare_models` are given, and how the results are looked up."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import tqdm
from pytest import approx

from rstyle.anova import DataError, FormulaError, compare_models, residuals, screen

X = np.arange(1.0, 10)
NOISE = np.random.default_rng(0).normal(0, 0.05, (9, 6))
BINDER, FLAT = X + 9 * X / (2 + X) + NOISE[:, 0], X + NOISE[:, 1]
TEXT = ["low", "high"] * 4 + ["low"]


def test_rows_are_numbered_from_one_and_axes_take_the_columns_names():
    result = compare_models(X, BINDER)
    assert residuals(result.full).index.tolist() == list(range(1, 10))
    assert (result.x_name, result.y_name) == ("x", "y")
    named = compare_models(pd.Series(X, name="dose"), pd.Series(BINDER, name=7))
    assert (named.x_name, named.y_name) == ("dose", "y")


def test_one_comparison_is_its_own_row_of_the_table():
    result = screen(X, {"flat": FLAT, "binder": BINDER, "again": FLAT})
    table = result.to_frame()
    assert table["significant"].tolist() == [False, True, False]
    for name in result:
        assert result[name].to_frame().equals(table.loc[[name]].drop(columns="q_value"))


@pytest.mark.parametrize(
    ("name", "hint"), [("bindr", '"binder"'), ("zzz", "They are flat and binder"), (["flat"], "")]
)
def test_unknown_series(name, hint):
    with pytest.raises(KeyError, match=f"There is no series .*{hint}"):
        screen(X, {"flat": FLAT, "binder": BINDER})[name]


def test_column_of_text_spoils_only_its_own_series():
    result = screen(X, {"binder": BINDER, "notes": TEXT})
    assert re.findall(r"(\d+) series with status: (\w+)", str(result)) == [("1", "notes")]
    with pytest.raises(DataError, match=r"notes must hold numbers, but it holds text \(.*\)\."):
        result["notes"]
    own_x = screen({"a": X, "b": TEXT}, {"a": BINDER, "b": FLAT}).to_frame()
    assert own_x["F"].notna().tolist() == [True, False]
    assert screen(X, {"notes": TEXT}).tested == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare_models(X, NOISE), "y must be one column here"),
        (lambda: screen(X, NOISE, by=TEXT), "y must be one column here"),
        (lambda: screen(X, {"y": TEXT}, by=TEXT), "y must hold numbers"),
        (lambda: screen({"x": TEXT}, NOISE), "x must hold numbers"),
        (lambda: screen(X, np.full((9, 2), "a")), "numbers"),
    ],
)
def test_data_that_no_series_can_use(call, message):
    with pytest.raises(DataError, match=message):
        call()


@pytest.mark.parametrize("response", ["y/max(y)", "y - x"])
def test_response_must_be_a_function_of_each_y_alone(response):
    with pytest.raises(FormulaError, match="The left side must be y"):
        screen(X, NOISE, reduced=f"{response} ~ h", full=f"{response} ~ h + a * x")


def test_every_combination_of_two_by_columns_is_a_series():
    plates, wells = ["p1"] * 27 + ["p2"] * 27, np.repeat(list("ABCABC"), 9).tolist()
    y = X[:, None] + NOISE
    found = screen(np.tile(X, 6), y.T.ravel(), by=[plates, wells]).to_frame()
    assert found.index.tolist() == [(p, w) for p in ("p1", "p2") for w in "ABC"]
    assert found["F"].tolist() == approx(screen(X, y).to_frame()["F"].tolist())
    assert screen(np.tile(X, 6), y.T.ravel(), by=plates).names.tolist() == ["p1", "p2"]


def test_summary_of_x_in_a_curve_is_of_each_series():
    x, options = X[:, None] * [1, 10], {"reduced": "y ~ h", "full": "y ~ h + a * x/max(x)"}
    found = screen(x, 2 + 5 * x / x.max(axis=0) + NOISE[:, :1], **options).to_frame()
    assert found["full_a"].tolist() == approx([5 + 9 * np.polyfit(X, NOISE[:, 0], 1)[0]] * 2)


def test_weights_that_fail_for_one_series_spare_the_others():
    y, code = (
        {"whole": BINDER, "short": np.where(X > 2, FLAT, np.nan)},
        "c(1, 2, 3, 4, 5, 6, 7, 8, 9)",
    )
    status = screen(X, y, weights=code).to_frame()["status"]
    assert status["whole"] == "ok" and "weights" in status["short"]
    with pytest.raises(DataError, match="weights"):
        screen(X, y, weights="c(1, 2)")


def test_sign_of_one_series_x_does_not_change_another():
    x = np.column_stack([X, -X, X - 5.5])
    y = 5 * x / (x + np.array([-0.5, 0.5, 7])) + NOISE[:, :3]
    options = {"reduced": "y ~ h", "full": "y ~ h + c * x/(K + x)", "weights": "1"}
    alone = [compare_models(*each, **options).F for each in zip(x.T, y.T)]
    for some in ([0, 1], [0, 2], [1, 2]):
        together = screen(x[:, some], y[:, some], **options).to_frame()["F"]
        assert together.tolist() == approx([alone[at] for at in some])


@pytest.mark.parametrize(("growth", "passes"), [(0, 1), (1, 2)])
def test_progress_bar_ends_full(monkeypatch, growth, passes):
    ends = []

    class Bar(tqdm.tqdm):
        def __exit__(self, *error):
            ends.append((self.n, self.total))
            super().__exit__(*error)

    monkeypatch.setattr(tqdm, "tqdm", Bar)
    monkeypatch.setattr("sys.stderr", io.StringIO())
    x = 3 ** X[:, None]
    screen(x, x + np.random.default_rng(0).normal(0, 0.05, (9, 1000)) * x**growth)
    assert ends == [(1000 * passes,) * 2]


def test_screen_runs_when_the_error_stream_is_closed(monkeypatch):
    monkeypatch.setattr(tqdm, "tqdm", lambda **given: tqdm.std.tqdm(**given | {"delay": 0}))
    stream = io.StringIO()
    stream.close()
    monkeypatch.setattr("sys.stderr", stream)
    assert screen(X, {"flat": FLAT, "binder": BINDER}).flagged == ["binder"]


def test_array_of_three_dimensions_is_refused():
    with pytest.raises(DataError):
        screen(X, np.ones((9, 2, 2)))

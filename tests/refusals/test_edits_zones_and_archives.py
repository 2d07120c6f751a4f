"""Refusals that take some setting up: edited data, times without a zone and unreadable files."""

import pandas as pd
import pytest

from rstyle.anova import DataError, coef, fitted, lm, predict, update
from rstyle.datasets import read_csv


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda d: d.pop("x"), "x"),
        (lambda d: setattr(d, "index", d.index + 100), "The data's index"),
    ],
)
def test_a_refit_never_uses_data_that_was_edited_after_the_fit(d, edit, named):
    before, fit = d.copy(), lm("y ~ x", d)
    edit(d)
    with pytest.raises(DataError, match=f"^{named} .*changed"):
        update(fit, ". ~ . + z")
    refit = update(fit, ". ~ . + z", data=before)
    pd.testing.assert_series_equal(coef(refit), coef(lm("y ~ x + z", before)))


@pytest.mark.parametrize(
    "new", [["2024-01-02 00:00+01:00"], pd.to_datetime(["2024-01-02"]).tz_localize("UTC")]
)
def test_a_time_with_a_zone_is_not_guessed_to_match_one_without(new):
    fit = lm("y ~ t", {"y": [1, 2, 4], "t": pd.date_range("2024-01-01", periods=3)})
    with pytest.raises(DataError, match="time zone"):
        predict(fit, {"t": new})
    assert predict(fit, {"t": ["2024-01-02 00:00"]}).item() == pytest.approx(fitted(fit).iloc[1])


def test_a_workbook_is_not_read_as_text(tmp_path):
    (path := tmp_path / "t.xlsx").write_bytes(b"PK\3\4")
    with pytest.raises(DataError, match=r"is a workbook.*read_excel\(\)"):
        read_csv(path)


def test_a_damaged_archive_is_not_blamed_on_its_name(tmp_path):
    (path := tmp_path / "t.csv.gz").write_text("a\n1\n")
    with pytest.raises(DataError, match="Check that it opens elsewhere"):
        read_csv(path)
    assert read_csv(path.rename(tmp_path / "t.csv")).a.tolist() == [1]

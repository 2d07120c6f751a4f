"""Every kind of table and column gives the same fit."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

from rstyle.anova import DataError, coef, fitted, lm, nobs, predict

MODEL = "y ~ x + z + a + flag"


def cells(frame):
    return {
        name: [None if pd.isna(v) else v for v in column.tolist()] for name, column in frame.items()
    }


@pytest.mark.parametrize(
    "convert",
    [
        lambda d: d.convert_dtypes(),
        lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
        lambda d: d.astype(object).where(d.notna(), pd.NA),
        lambda d: d.astype({"x": "float32", "a": "category"}),
        lambda d: d.astype({"x": "uint8", "a": "string", "flag": "boolean"}),
        lambda d: d.assign(x=d.x.map(decimal.Decimal)),
        lambda d: d.set_axis([5] * 12),
        lambda d: d.set_index(["dose", "b"]),
        lambda d: {name: column.to_numpy() for name, column in d.items()},
        lambda d: cells(d),
        lambda d: pl.DataFrame(cells(d)),
        lambda d: pl.DataFrame(cells(d)).lazy(),
        lambda d: pl.DataFrame(cells(d)).cast({"a": pl.Categorical}),
        lambda d: pl.DataFrame(cells(d)).cast({"a": pl.Enum(["p", "q"])}),
        lambda d: pa.table(cells(d)),
        lambda d: pa.table({**cells(d), "a": pa.array(cells(d)["a"]).dictionary_encode()}),
    ],
)
def test_same_fit_from_any_table(d, convert):
    d = d.assign(z=d.z.mask(d.index == 3), a=d.a.mask(d.index == 9), flag=d.w > 1)
    expected, fit = lm(MODEL, d), lm(MODEL, convert(d))
    assert nobs(fit) == 10
    assert coef(fit).to_dict() == approx(coef(expected).to_dict())
    assert predict(fit, convert(d)).dropna().tolist() == approx(fitted(expected).tolist())


def test_numbers_stored_as_objects(d):
    assert coef(lm("y ~ x", d.astype({"x": object})))["x"] == approx(1.12133, abs=5e-6)


@pytest.mark.parametrize("word", ["None", "Nan", "nan", "NULL"])
def test_words_for_nothing_are_levels(d, word):
    fit = lm("y ~ a", d.assign(a=d.a.replace("p", word)))
    assert (nobs(fit), len(coef(fit))) == (12, 2)


@pytest.mark.parametrize(
    ("make", "unit"),
    [
        (lambda k: datetime.date(2020, 1, 1) + datetime.timedelta(k), 1),
        (lambda k: pd.Timestamp("2020-01-01") + pd.Timedelta(days=k), 1),
        (lambda k: pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + pd.Timedelta(days=k), 1),
        (lambda k: pd.Timestamp("2020-01-01") + pd.Timedelta(hours=k), 3600),
        (lambda k: pd.Timedelta(minutes=k), 60),
    ],
)
def test_dates_count_in_days_and_times_in_seconds(d, make, unit):
    fit = lm("y ~ when", d.assign(when=[make(k) for k in d.x.tolist()]))
    if getattr(make(1), "tzinfo", None):
        unit = 86_400  # a moment in a time zone is a time, even at midnight
    assert coef(fit)["when"] * unit == approx(1.12133, abs=5e-6)
    assert predict(fit, {"when": [make(24)]}).iloc[0] == approx(1.60303 + 24 * 1.121329, abs=1e-4)


@pytest.mark.parametrize(
    "text", ["y ~ x", "x ~ y", "y ~ log(x)", "y ~ I(x^2)", "y ~ I(x > 3)", "y ~ poly(x, 2)"]
)
def test_stray_cell_is_named(d, text):
    d["x"] = d.x.astype(str).mask(d.index == 7, "7..")
    with pytest.raises(DataError, match=r'row 7 has "7\.\."'):
        lm(text, d)


def test_levels_that_look_like_numbers_are_categories(d):
    d["dose"] = d.dose.map({1: "0", 2: "10", 3: "control"})
    assert list(coef(lm("y ~ dose", d)).index) == ["(Intercept)", "dose10", "dosecontrol"]


def test_series_in_another_order_is_lined_up(d):
    shuffled = lm("y ~ x", d, weights=d.w.sort_values(), subset=(d.z > 1).iloc[::-1])
    assert coef(shuffled).tolist() == approx(
        coef(lm("y ~ x", d, weights="w", subset="z > 1")).tolist()
    )


def test_results_keep_the_index(d):
    d = d.set_axis(list("abcdefghijkl")).assign(x=np.r_[np.nan, np.arange(11)])
    assert list(fitted(lm("y ~ x", d)).index) == list("bcdefghijkl")


def test_repeated_column_name_is_refused_only_if_used(d):
    d = d.rename(columns={"z": "w"})
    assert nobs(lm("y ~ x", d)) == 12
    with pytest.raises(DataError, match='2 columns named "w"'):
        lm("y ~ w", d)


def test_advice_fits_what_was_passed_as_data(d):
    with pytest.raises(DataError, match="formula comes first"):
        lm(d, "y ~ x")
    with pytest.raises(DataError, match="read_csv"):
        lm("y ~ x", "~/trial.csv")
    with pytest.raises(DataError, match="Name each column"):
        lm("y ~ x", np.ones((3, 2)))
    with pytest.raises(ValueError, match="reset_index"):
        lm("y ~ x", d.set_index("x"))

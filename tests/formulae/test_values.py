"""A value keeps its meaning: times, long integers, float32, objects and text."""

import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    DataError,
    ModelWarning,
    RStyleError,
    anova,
    augment,
    coef,
    drop1,
    fitted,
    lm,
    model_matrix,
    nobs,
    plot_fits,
    predict,
    summary,
)
from rstyle.formulae.columns import to_series, to_value

ZONE = "America/New_York"
IDS = [10**17 + i for i in (1, 2, 100, 101)] * 3


def column(term, data):
    return model_matrix(lm(f"y ~ {term}", data)).iloc[:, 1].tolist()


@pytest.fixture(params=["pandas", "polars", "arrow", "arrow dtype", "objects"])
def hourly(request):
    t = pd.date_range("2024-01-01", periods=72, freq="h", tz=ZONE)
    data = pd.DataFrame({"t": t, "y": np.sin(np.arange(72))})
    return {
        "pandas": lambda: data,
        "polars": lambda: pl.from_pandas(data),
        "arrow": lambda: pa.table(data),
        "arrow dtype": lambda: pa.table(data).to_pandas(types_mapper=pd.ArrowDtype),
        "objects": lambda: data.astype({"t": object}),
    }[request.param]()


@pytest.mark.parametrize(
    ("subset", "rows"),
    [
        ('t < "2024-01-02"', 24),
        ('t < "2024/1/2 6:00"', 30),
        ('t < "2024-01-02T00:00Z"', 19),
        ('t < as.Date("2024-01-02")', 24),
        ('as.Date(t) == "2024-01-01"', 24),
        ('t %in% c("2024-01-01", "2024-01-03 01:00")', 2),
        ("t < min(t) + 7200", 2),
        ('t - min(t) < "1 day"', 24),
        ('pmin(t, as.Date("2024-01-02")) < max(t) - 86400 * 2', 23),
    ],
)
def test_text_and_dates_are_read_in_the_columns_zone(hourly, subset, rows):
    assert nobs(lm("y ~ 1", hourly, subset=subset)) == rows


def test_functions_labels_and_new_data_use_local_time(hourly):
    def hour(t):
        return t.dt.hour

    assert model_matrix(lm("y ~ hour(t)", hourly))["hour(t)"].tolist() == list(range(24)) * 3
    assert list(coef(lm("y ~ 0 + factor(t)", hourly)).index[:2]) == [
        "factor(t)2024-01-01",
        "factor(t)2024-01-01 01:00:00",
    ]
    fit = lm("y ~ hour(t) + t", hourly)
    local = pd.Timestamp("2024-01-01 05:00")
    for t in (local, str(local), local.tz_localize(ZONE).tz_convert("Asia/Tokyo")):
        assert predict(fit, {"t": t}).iloc[0] == approx(fitted(fit).iloc[5])
    assert augment(fit).t.iloc[5] == local.tz_localize(ZONE)


def test_hour_that_came_twice_is_two_levels():
    t = pd.date_range("2024-11-03", periods=4, freq="h", tz=ZONE).repeat(2)
    data = {"t": t, "y": [1, 2, 4, 3, 7, 5, 6, 9]}
    assert len(coef(lm("y ~ factor(t)", data))) == 4
    with pytest.raises(DataError, match="came twice"):
        lm("y ~ 1", data, subset='t < "2024-11-03 01:30"')


def test_durations(d):
    d["wait"] = pd.to_timedelta(d.dose, "D")
    limit = datetime.timedelta(hours=36)  # noqa: F841
    fit = lm("y ~ wait", d)
    assert augment(fit).wait.tolist() == d.wait.tolist()
    assert list(coef(lm("y ~ factor(wait)", d)).index[1:]) == ["factor(wait)2", "factor(wait)3"]
    assert nobs(lm("y ~ 1", d, subset="wait > limit")) == 8
    assert predict(fit, {"wait": pd.Timedelta(hours=36)}).iloc[0] == approx(coef(fit) @ [1, 1.5])
    for model, new in ((fit, {"wait": pd.Timestamp(0)}), (lm("y ~ x", d), {"x": d.wait})):
        with pytest.raises(DataError, match="date"):
            predict(model, new)


@pytest.mark.parametrize(
    ("spelling", "call"),
    [
        ("%Y-%m-%d", "as.Date(day)"),
        ("%Y/%m/%d 10:30", "as.Date(day)"),
        ("%d/%m/%Y", 'as.Date(day, "%d/%m/%Y")'),
        ("%d %B %y 10:30", 'as.Date(day, format = "%d %b %y")'),
        ("%Y%m%d", 'as.Date(as.numeric(day), format = "%Y%m%d")'),
        ("%j", 'as.Date(as.numeric(day), origin = "2019-12-31")'),
    ],
)
def test_as_date(d, spelling, call):
    d["day"] = pd.date_range("2020-01-28", periods=12).strftime(spelling)
    assert column(call, d) == list(range(18289, 18301))  # R: as.numeric(as.Date("2020-01-28"))


@pytest.mark.parametrize(
    "call", ["as.Date('20200128')", "as.Date('03/04/2020')", "as.Date(20200128)", "as.Date('2020')"]
)
def test_date_in_doubt_is_refused(d, call):
    with pytest.raises(DataError, match="format ="):
        lm(f"y ~ I(x + {call})", d)


def test_cut_of_dates(d):
    d["day"] = pd.date_range("2020-01-01", periods=12)
    fit = lm('y ~ 0 + cut(day, as.Date(c("2020-01-01", "2020-01-03", "2020-01-05")))', d)
    assert [name[-10:] for name in coef(fit).index] == ["2020-01-01", "2020-01-03"]  # as in R
    assert coef(fit).tolist() == approx([3.55, 5.65])


@pytest.mark.parametrize(
    "ids",
    [
        np.array(IDS),
        np.array(IDS, np.uint64),
        [*IDS[:-1], None],
        [*IDS[:-1], np.nan],
        pd.array([*IDS[:-1], None], "Int64"),
        list(map(Decimal, IDS)),
        pl.Series([*IDS[:-1], None]),
        pl.Series(IDS, dtype=pl.Int128),
        pa.array([*IDS[:-1], None]),
    ],
)
def test_long_ids_keep_every_digit(d, ids):
    data, wanted = {"y": d.y.to_numpy(), "id": ids}, IDS[1]
    fit = lm("y ~ 0 + factor(id)", data)
    assert list(coef(fit).index) == [f"factor(id){n}" for n in IDS[:4]]
    assert predict(fit, {"id": [wanted]}).iloc[0] == approx(d.y.iloc[1::4].mean())
    for test in (
        "== wanted",
        f"== {wanted}",
        f"== '{wanted}'",
        f"%in% c(1, {wanted})",
        "%% 1000 == 2",
    ):
        assert list(fitted(lm("y ~ 1", data, subset=f"id {test}")).index) == [2, 6, 10]
    assert column("I(id - min(id, na.rm = TRUE))", data)[:4] == [0, 1, 99, 100]


@given(st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1))
def test_any_integers_survive(integers):
    assert to_series(to_value(np.array(integers), "id")).tolist() == integers


@given(st.integers(-999_999, 999_999), st.integers(0, 15))
def test_float32_means_the_decimal_that_was_typed(digits, places):
    typed = float(f"{digits}e-{places}")
    assert to_value(np.float32([typed]), "x").values[0] == typed


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_float32_compares_and_labels_as_typed(d, dtype):
    d["dose"] = (d.dose / 10).astype(dtype)
    assert nobs(lm("y ~ 1", d, subset="dose <= 0.1")) == 4
    assert coef(lm("y ~ factor(dose)", d)).index[1] == "factor(dose)0.2"


def test_numbers_of_mixed_types(d):
    d["x"] = [(Fraction, Decimal, int, float)[x % 4](x) for x in d.x.tolist()]
    assert coef(lm("y ~ x", d))["x"] == approx(1.12133, abs=5e-6)


def test_null_in_an_arrow_dictionary(d):
    g = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2] * 4), pa.array(["b", None, "a"]))
    table = pa.table({"y": d.y.to_numpy(), "g": g})
    for data in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        fit = lm("y ~ g", data)
        assert (nobs(fit), coef(fit).index[1]) == (8, "ga")


@pytest.mark.parametrize("rows", [6, 3000])
@pytest.mark.parametrize("spelling", ["{}%", "${}.00", "{} €", "{},000", "{}°C", "-£{}"])
def test_percentages_and_prices_are_never_factors(spelling, rows):
    data = {"y": np.arange(rows), "x": [spelling.format(45 + n % 3) for n in range(rows)]}
    with pytest.raises(DataError, match=r"x holds numbers stored as text.*pd\.to_numeric"):
        lm("y ~ x", data)
    assert len(coef(lm("y ~ factor(x)", data))) == 3


@pytest.mark.parametrize("spelling", ["{} kg", "{}.5"])
def test_few_doses_are_levels_but_many_weights_are_not(spelling):
    def data(distinct):
        return {"y": np.arange(400), "x": [spelling.format(n % distinct) for n in range(400)]}

    assert len(coef(lm("y ~ x", data(4)))) == 4
    with pytest.raises(DataError, match="numbers stored as text"):
        lm("y ~ x", data(40))


@pytest.mark.parametrize("gap", ["", " ", "n/a"])
def test_gap_among_numbers_is_not_offered_as_a_level(d, gap):
    d["x"] = d.x.astype(str).mask(d.index > 5, gap)
    with pytest.raises(RStyleError, match="row 6") as caught:
        lm("y ~ x", d)
    assert 'errors="coerce"' in caught.value.cure and "factor" not in caught.value.cure


def test_text_with_a_level_for_each_row(d):
    with pytest.raises(DataError, match=r"town has different text in every row.*- town"):
        lm("y ~ .", d.assign(town=list("abcdefghijkl")))
    with pytest.raises(DataError, match=r"as\.Date\(day\)"):
        lm("y ~ day", d.assign(day=[f"2020-01-{n + 10}" for n in range(12)]))


@pytest.mark.parametrize("gap", [10, 1, 0.125])
@pytest.mark.parametrize("right", ["t", "t * a", "t * z", "a/t", "0 + t + a", "t + x + z"])
def test_close_times_fit_as_the_elapsed_time_does(d, gap, right):
    start = pd.Timestamp("2024-06-01 12:00", tz=ZONE)
    elapsed = d.assign(t=d.x * gap)
    stamped = d.assign(t=start + pd.to_timedelta(elapsed.t, "s"))
    fit, expected = lm(f"y ~ {right}", stamped), lm(f"y ~ {right}", elapsed)
    assert coef(fit).isna().tolist() == coef(expected).isna().tolist()
    assert predict(fit, stamped).tolist() == approx(fitted(expected).tolist(), abs=1e-5)
    for table in (drop1, anova) if right[0] != "0" else ():
        got, wanted = (table(each).to_frame().iloc[:, :2].to_numpy() for each in (fit, expected))
        assert got == approx(wanted, rel=1e-4, nan_ok=True)


def test_coefficients_of_close_times_count_from_1970(d):
    fit = lm("y ~ t", d.assign(t=pd.to_datetime(1_700_000_000 + 10 * d.x, unit="s")))
    slope, intercept = np.polyfit(10 * d.x, d.y, 1)
    assert coef(fit).tolist() == approx([intercept - 1.7e9 * slope, slope], rel=1e-12)
    assert summary(fit)["t value"]["t"] == approx(summary(lm("y ~ x", d))["t value"]["x"])


def test_constant_time_has_no_slope(d):
    assert np.isnan(coef(lm("y ~ t", d.assign(t=pd.Timestamp("2024-06-01 12:00"))))["t"])


def test_plots_give_functions_local_times(hourly):
    def hour(t):
        return t.dt.hour

    fit = lm("y ~ hour(t)", hourly)
    drawn = plot_fits(fit).axes[0].lines
    line = max(drawn, key=lambda line: len(line.get_xdata()))
    assert line.get_ydata()[0] == approx(fitted(fit).iloc[0])


def test_times_too_close_to_count_from_1970_are_refused(d):
    d["t"] = pd.Timestamp("2024-06-01") + pd.to_timedelta(10 * d.x, "us")
    with pytest.raises(DataError, match="elapsed time"):
        lm("y ~ t", d)
    elapsed = d.assign(t=(d.t - d.t.min()).dt.total_seconds())
    assert coef(lm("y ~ t", elapsed))["t"] == approx(1.12133e5, rel=1e-5)


@pytest.mark.parametrize(
    "code",
    [
        *("day > 2024-03-12", "12/03/2024 <= day", "day > 2024", "day < 20240312"),
        *("day >= 2024-03", "day %in% c(2024-03-12, 2024-03-13)", "day > as.Date(2024-03-12)"),
    ],
)
def test_a_date_without_quotation_marks_is_not_taken_as_arithmetic(d, code):
    dated = d.assign(day=pd.date_range("2024-03-09", periods=12))
    with pytest.raises(RStyleError, match="quotation marks"):
        lm("y ~ x", dated, subset=code)


@pytest.mark.parametrize("code", ['day > "2024-03-12"', "day > 19794", "x + 2020 > 2024"])
def test_quoted_dates_day_numbers_and_years_held_as_numbers_still_compare(d, code):
    dated = d.assign(day=pd.date_range("2024-03-09", periods=12))
    assert nobs(lm("y ~ x", dated, subset=code)) == 8


@pytest.mark.parametrize("code", ["a != 'P'", "'p ' != a", "a %in% c('P', 'q')"])
def test_a_level_in_the_wrong_case_gets_a_warning(d, code):
    with pytest.warns(ModelWarning, match='Did you mean "p"'):
        lm("y ~ x", d, subset=code)


def test_a_column_of_codes_is_not_row_numbers_but_a_resample_is(d):
    d = d.set_axis(range(1, 13))
    with pytest.raises(DataError, match="Write a condition"):
        lm("y ~ x", d, subset="dose")
    drawn = d.dose.to_numpy()
    assert fitted(lm("y ~ x", d, subset="drawn")).index.tolist() == drawn.tolist()


def test_masked_values_are_missing():
    x, y = np.ma.masked_equal([1.0, 2, -9, 4, 5], -9), [1.0, 3, 50, 4, 6]
    expected = np.polyfit([1, 2, 4, 5], [1, 3, 4, 6], 1)[::-1]
    assert coef(lm("y ~ x", {"x": x, "y": y})).to_numpy() == approx(expected)
    both = np.ma.column_stack([x, x**2])
    expected = np.polyfit([1, 2, 4, 5], [1, 3, 4, 6], 2)[::-1]
    assert coef(lm("y ~ x", {"x": both, "y": y})).to_numpy() == approx(expected, abs=1e-9)

"""Arithmetic on dates, times and durations, against pandas' own."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import coef, lm
from rstyle.formulae.caller import Caller
from rstyle.formulae.columns import to_series
from rstyle.formulae.frame import training_evaluator
from rstyle.formulae.parser import parse

TIMES = pd.DataFrame(
    {
        "day": pd.to_datetime(["2024-02-28", "2024-03-01", "1969-12-30"]),
        "time": pd.to_datetime(["2024-02-28 06:30", "2024-03-02 18:00", "1970-01-01 00:15"]),
        "days": pd.to_timedelta([1, 2, 10], "D"),
        "wait": pd.to_timedelta([90, 60, 2000], "min"),
        "clock": [datetime.time(1, 30), datetime.time(0, 0, 5), datetime.time(23, 59)],
    }
)
DAY, TIME, DAYS, WAIT = (TIMES[name] for name in ("day", "time", "days", "wait"))
EXPECTED = {
    "day + days": DAY + DAYS,
    "days + day": DAY + DAYS,
    "day - days": DAY - DAYS,
    "day + wait": DAY + WAIT,
    "time - days": TIME - DAYS,
    "time - day": TIME - DAY,
    "days - wait": DAYS - WAIT,
    "days + wait": DAYS + WAIT,
    "-wait": -WAIT,
    "3 + day": DAY + pd.Timedelta(days=3),
    "days / wait": DAYS / WAIT,
    "days * 2": DAYS.dt.days * 2.0,
    "day + day": 2.0 * (DAY - pd.Timestamp(0)).dt.days,
    "-day": -1.0 * (DAY - pd.Timestamp(0)).dt.days,
    "pmin(day, time)": TIMES[["day", "time"]].min(axis=1),
    "pmax(days, wait)": TIMES[["days", "wait"]].max(axis=1),
    "clock": pd.to_timedelta(pd.Series(["1:30:00", "0:00:05", "23:59:00"])),
    "wait > '1:15'": WAIT > "75 min",
    "days > '1.5'": DAYS > "36 h",
    "days > '36 hours'": DAYS > "36 h",
    "as.Date(wait, origin = '2024-01-01')": pd.Timestamp("2024-01-01") + WAIT.dt.floor("D"),
}


def evaluated(code, data):
    return to_series(training_evaluator(data, Caller()).evaluate(parse(code)))


@pytest.mark.parametrize("code", EXPECTED)
def test_arithmetic(code):
    found, expected = evaluated(code, TIMES), EXPECTED[code]
    assert found.dtype.kind == expected.dtype.kind
    assert found.tolist() == expected.tolist()


@given(st.lists(st.integers(-(10**15), 10**15), min_size=1, max_size=5))
def test_a_time_keeps_its_microseconds(counts):
    times = pd.Series(np.array(counts, "datetime64[us]"))
    assert evaluated("t", {"t": times}).tolist() == times.tolist()


def test_times_that_are_objects_keep_their_zone():
    zone = datetime.timezone(datetime.timedelta(hours=9))
    times = pd.Series(
        [datetime.datetime(2024, 1, day, 3, tzinfo=zone) for day in (1, 2)], dtype="O"
    )
    assert evaluated("paste(as.Date(t))", {"t": times}).tolist() == ["2024-01-01", "2024-01-02"]


def test_times_in_two_zones_are_counted_as_moments():
    times = pd.Series([pd.Timestamp("2024-01-01 09:00", tz=z) for z in ("Asia/Tokyo", "UTC")])
    assert evaluated("diff(t)", {"t": times}).tolist() == [pd.Timedelta(hours=9)]


def test_a_slope_in_times_is_per_second_however_close_together_they_are(d):
    d["t"] = pd.Timestamp("2024-01-01 12:00") + pd.to_timedelta(d.x, "s")
    assert coef(lm("y ~ t", d))["t"] == approx(np.polyfit(d.x, d.y, 1)[0])


def test_dates_beside_times_are_counted_in_seconds():
    for code in ("pmax(day, time)", "pmax(time, day)"):
        latest = TIMES[["day", "time"]].max(axis=1) - pd.Timestamp(0)
        assert (
            evaluated(f"as.numeric({code})", TIMES).tolist() == latest.dt.total_seconds().tolist()
        )

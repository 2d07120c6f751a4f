"""Integers too long for a float, and float32, against Python's exact arithmetic."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rstyle.anova import DataError, lm, update
from rstyle.formulae.caller import Caller
from rstyle.formulae.columns import to_series, to_value
from rstyle.formulae.frame import training_evaluator
from rstyle.formulae.number_text import format_numbers
from rstyle.formulae.parser import parse

BASE = 10**17
IDS = [BASE + 3, BASE + 1, BASE + 2, BASE - 5]


def evaluated(code, **columns):
    return to_series(training_evaluator(columns, Caller()).evaluate(parse(code))).tolist()


@pytest.mark.parametrize("holder", [list, np.array, pd.Series, lambda v: pd.Series(v, dtype="O")])
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("id", IDS),
        ("-id", [-each for each in IDS]),
        ("as.numeric(id)", IDS),
        ("id %% 10", [3, 1, 2, 5]),
        ("id - 100000000000000001", [2, 0, 1, -6]),
        ("id > 100000000000000001", [True, False, True, False]),
        ("100000000000000002 == id", [False, False, True, False]),
        ("id %in% c(100000000000000001, 7)", [False, True, False, False]),
        ("rank(id)", [4, 2, 3, 1]),
        ("range(id)", [BASE - 5, BASE + 3]),
        ("paste(id)", list(map(str, IDS))),
    ],
)
def test_long_integers_keep_every_digit(holder, code, expected):
    assert evaluated(code, id=holder(IDS)) == expected


def test_long_integers_keep_their_digits_beside_a_gap():
    assert evaluated("id", id=[*IDS, None]) == [*IDS, None]
    assert evaluated("max(id, na.rm = TRUE)", id=[*IDS, None]) == [BASE + 3]
    assert np.isnan(evaluated("max(id)", id=[*IDS, None]))


def test_an_infinity_among_integers_makes_them_floats():
    column = pd.Series([BASE, np.float32("inf")], dtype="O")
    assert evaluated("id", id=column) == [1e17, np.inf]


def test_ids_held_as_floats_are_compared_as_floats():
    assert evaluated("id == 100000000000000001", id=[1e17, 2e17]) == [True, False]


def test_ids_of_16_digits_held_as_floats_keep_labels_of_their_own():
    labels = evaluated("paste(id)", id=[2e15 + 1, 2e15 + 2, 2e15, 1e20 + 2**14, 0.1 + 0.2])
    assert labels == ["2000000000000001", "2000000000000002", "2e+15", "1e+20", "0.3"]


def test_numbers_that_are_objects_are_integers_only_if_all_are():
    assert evaluated("paste(v)", v=pd.Series([100000, 2], dtype="O")) == ["100000", "2"]
    assert evaluated("paste(v)", v=pd.Series([100000, 2.5], dtype="O")) == ["1e+05", "2.5"]


def test_a_change_in_the_last_digit_of_an_id_is_noticed(d):
    d["id"] = BASE + d.dose
    for subset in (None, "x > 1"):
        data = d.copy()
        fit = lm("y ~ factor(id)", data, subset=subset)
        data.loc[2, "id"] += 1
        with pytest.raises(DataError, match="id has changed"):
            update(fit)


@given(st.integers(1, 999_999), st.integers(1, 9))
def test_float32_is_read_as_the_decimal_that_was_typed(digits, places):
    typed = float(f"{digits}e-{places}")
    assert to_value(np.array([typed], np.float32), "x").values.tolist() == [typed]


def test_float32_keeps_a_seventh_digit_where_it_has_one():
    typed = [1.234567, 0.3141593, 271.8282]
    assert to_value(np.array(typed, np.float32), "x").values.tolist() == typed


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (pd.Categorical(np.array([0.1, 0.3], np.float32)), ("0.1", "0.3")),
        (pd.Categorical([0.123456789, 2.0]), ("0.123456789", "2")),
        (pd.Categorical([True, False]), ("FALSE", "TRUE")),
        (pd.Categorical(pd.to_datetime(["2024-01-01 09:30"], utc=True)), ("2024-01-01 09:30:00",)),
        (pd.Series([2, "2", "p"], dtype="O"), ("2", "p")),
    ],
)
def test_levels_are_spelt_as_their_cells_read(cells, levels):
    assert to_value(pd.Series(cells), "g").levels == levels


@pytest.mark.parametrize(
    ("values", "digits", "expected"),
    [
        ([99999], 3, ["99999"]),
        ([99999.7], 3, ["1e+05"]),
        ([100000], 3, ["1e+05"]),
        ([9999.99, 0.001], 3, ["1e+04", "1e-03"]),
        ([-10000], 7, ["-10000"]),
        ([-100000], 7, ["-1e+05"]),
        ([-1, 100000], 7, ["-1", "100000"]),
        ([-100000, 1], 7, ["-1e+05", "1e+00"]),
        ([-0.0], 7, ["0"]),
    ],
)
def test_fixed_notation_is_used_unless_it_is_wider(values, digits, expected):
    # trimws(format(values, digits = digits))
    assert format_numbers(values, digits) == expected


@pytest.mark.parametrize(("typed", "label"), [(BASE + 1, "100000000000000001"), (BASE, "1e+17")])
def test_a_long_integer_in_a_term_is_shortened_only_if_no_digit_is_lost(typed, label):
    assert parse(f"I(id - {typed})").label == f"I(id - {label})"


def test_a_number_finds_its_level_however_either_is_spelt():
    assert evaluated("paste(factor(v, levels = '100000'))", v=[1e5, 2]) == ["100000", "NA"]
    assert evaluated("is.na(factor(v, levels = 1e5))", v=["100000", "2"]) == [False, True]

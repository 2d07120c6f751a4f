"""What the cells of a column become, in text files and in workbooks."""

import datetime
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rstyle.anova import DataError, ModelWarning
from rstyle.datasets import read_csv, read_excel


def read(text, **options):
    return read_csv(io.StringIO(text), **options)


def values(column):
    return [None if pd.isna(value) else value for value in column]


def saved(rows, book=None):
    book = book or openpyxl.Workbook()
    for row in rows:
        book.worksheets[-1].append(row)
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(
    ("cells", "expected", "dtype"),
    [
        ("TRUE N/A FALSE", [True, None, False], "boolean"),
        ("true FALSE", [True, False], "bool"),
        ("1.0 2.0", [1, 2], "float64"),
        ("1 N/A", [1, None], "float64"),
        ("001 002 010", [1, 2, 10], "int64"),
        ("01 1 1.5", [1, 1, 1.5], "float64"),
        ("+1 1 -1", [1, 1, -1], "int64"),
        ("9007199254740993 NA 9007199254740992", [2**53 + 1, None, 2**53], "Int64"),
        ("-9007199254740993 N/A", [-(2**53) - 1, None], "Int64"),
        ("18446744073709551617 2", [2**64 + 1, 2], "object"),
    ],
)
def test_kind_of_column(cells, expected, dtype):
    column = read("v,y\n" + "".join(f"{cell},1\n" for cell in cells.split())).v
    assert (values(column), column.dtype) == (expected, dtype)


@given(st.integers(0, 999), st.integers(0, 2), st.sampled_from([0, 600]), st.sampled_from(",;\t "))
def test_ids_that_differ_in_leading_zeros_stay_apart(number, zeros, before, sep):
    ids = [*map(str, range(1000, 1000 + before)), "0" * zeros + str(number), f"000{number}"]
    with pytest.warns(ModelWarning, match=f'"{ids[-2]}" and "{ids[-1]}".*read as labels'):
        table = read(f"id{sep}y\n" + "".join(f"{each}{sep}07\n" for each in ids))
    assert table.to_dict("list") == {"id": ids, "y": [7] * len(ids)}


def test_ids_stay_apart_among_missing_values_in_quotes_and_in_a_sheet():
    with pytest.warns(ModelWarning, match="read as labels"):
        assert values(read('y,id\n1,"01"\n2,NA\n3,"1"').id) == ["01", None, "1"]
    with pytest.warns(ModelWarning, match="read as labels"):
        table = read_excel(saved([["id", "y"], ["01", 1], ["N/A", 2], [1, 3]]))
    assert values(table.id) == ["01", None, "1"]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("x;g\n1,500;St. Ives\n2,250;b2\n", {}, [1.5, 2.25]),
        ("x;y\n1.500;2,5\n2.250;3\n", {}, [1500, 2250]),
        ('x,y\n1.500,"2,5"\n2.250,3\n', {}, [1500, 2250]),
        ("x,y\n1.500,2\n2.250,3\n", {"decimal": ","}, [1500, 2250]),
        ("x;y\n1.500;2\n2.250;3\n", {}, [1.5, 2.25]),
    ],
)
def test_the_rest_of_the_file_settles_an_unclear_mark(text, options, expected):
    assert read(text, **options).x.tolist() == expected


def test_a_point_before_a_digit_elsewhere_leaves_a_comma_unclear():
    with pytest.raises(DataError, match="decimal mark or a thousands separator"):
        read("x;g\n1,500;v1.2\n2,250;b\n")


def test_a_table_may_start_anywhere_in_a_sheet_and_hold_comments():
    rows = [[], [None, None, "a", 1], ["# a note"], [None, None, "b", 2]]
    table = read_excel(saved(rows), header=False)
    assert table.to_dict("list") == {"V1": ["a", "b"], "V2": [1, 2]}
    table = read_excel(saved([["# a note"], ["# of eggs", "y"], [3, 4], ["# more"], [5, 6]]))
    assert table.to_dict("list") == {"# of eggs": [3, 5], "y": [4, 6]}


def test_a_hidden_sheet_is_passed_over():
    book = openpyxl.Workbook()
    book.active.append(["old"])
    book.active.sheet_state = "hidden"
    book.active = book.create_sheet("shown")
    assert read_excel(saved([["x"], [1]], book)).to_dict("list") == {"x": [1]}


@pytest.mark.parametrize(
    ("time", "kind"), [(datetime.datetime(2020, 1, 28), "M"), (datetime.timedelta(hours=30), "m")]
)
def test_dates_and_durations_keep_their_kind_among_missing_marks(time, kind):
    rows = [["t", "y"], [time, 1], ["?", 2], ["N/A", 3], [None, 4]]
    column = read_excel(saved(rows), na_strings="?").t
    assert (values(column), column.dtype.kind) == ([time, None, None, None], kind)

"""Options, sources and workbooks."""

import bz2
import csv
import datetime
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rstyle.anova import DataError, ModelWarning, RStyleError
from rstyle.datasets import read_csv, read_excel


def read(text, **options):
    return read_csv(io.StringIO(text), **options)


def workbook(*sheets, merged=None):
    book = openpyxl.Workbook()
    for at, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{at + 1}", at)
        for row in rows:
            sheet.append(row)
        if merged:
            sheet.merge_cells(merged)
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


LABELS = st.sampled_from(["a", "New York", "O'Neil", "20°C", "x,y", "None", "a;b", "#1"])
ROWS = st.lists(
    st.tuples(st.integers(-(10**18), 10**18), LABELS, st.floats(-1e9, 1e9)), min_size=2, max_size=8
)


@given(
    ROWS,
    st.sampled_from(",;\t| "),
    st.sampled_from(["utf-8", "cp1252", "utf-16"]),
    st.sampled_from(["", "# made, by hand\n", "Trial\n\n"]),
)
def test_written_table_comes_back(rows, sep, encoding, top):
    file = io.StringIO()
    csv.writer(file, delimiter=sep, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [("id", "g", "y"), *rows]
    )
    table = read_csv(io.BytesIO((top + file.getvalue() + "\n").encode(encoding)))
    assert list(table) == ["id", "g", "y"]
    assert list(table.itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize("sep", " ,\t")
def test_output_of_write_table(sep):
    # write.table(data.frame(a = c('x"y', "z"), b = 1:2), sep = sep)
    table = read('"a" "b"\n"1" "x\\"y" 1\n"2" "z" 2\n'.replace(" ", sep))
    assert table.to_dict() == {"a": {1: 'x"y', 2: "z"}, "b": {1: 1, 2: 2}}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a b\n'x y' 1\nz 2 # c\n", {}, {"a": ["x y", "z"], "b": [1, 2]}),  # as read.table
        ("a\tb\nNew York\t\t1\nRome\t\t2\n", {}, {"a": ["New York", "Rome"], "b": [1, 2]}),
        ("# of eggs,y\n1,2\n3,4\n", {}, {"# of eggs": [1, 3], "y": [2, 4]}),
        ("site\nsite 1\nsite 2\n", {}, {"site": ["site 1", "site 2"]}),
        ("g,2019,2020,2021\nab,1,2,3\n", {}, {"g": ["ab"], "2019": [1], "2020": [2], "2021": [3]}),
        ("1\tA\n2\tB\n", {"header": False}, {"V1": [1, 2], "V2": ["A", "B"]}),
        ("5,10\n1,2\n", {"header": True}, {"5": [1], "10": [2]}),
        ("a,b\nc,d\nx,y\n1,5\n", {"skip": 2}, {"x": [1], "y": [5]}),
        ("Data from the north field\n\nx y\n1 2\n3 4\n\x1a", {}, {"x": [1, 3], "y": [2, 4]}),
        ("y\n1,5\n2,5\n", {"decimal": ","}, {"y": [1.5, 2.5]}),
        ("y,x\n1947,5.5,1\n1948,7,2\n", {}, {"y": [5.5, 7], "x": [1, 2]}),
        ("a:b\n1:2\n", {"sep": ":"}, {"a": [1], "b": [2]}),
        ("g,y\nNA,1\nEU,2\n", {"na_strings": "?"}, {"g": ["NA", "EU"], "y": [1, 2]}),
        ("g,y\na,1\nb,2\n", {"row_names": "g"}, {"y": [1, 2]}),
        ("y,x\n12,5,1\n17,7,2\n", {"row_names": 1}, {"y": [5, 7], "x": [1, 2]}),
        (",y\na,1\nb,2\n", {"row_names": False}, {"X1": ["a", "b"], "y": [1, 2]}),
    ],
)
def test_reading(text, options, expected):
    assert read(text, **options).to_dict("list") == expected


@pytest.mark.parametrize("option", ["sep", "header", "skip", "row_names", "decimal"])
def test_nonsense_is_refused(option):
    with pytest.raises(RStyleError, match="banana"):
        read("x,y\n1,2\n", **{option: "banana"})


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(tmp_path, suffix, module):
    path = tmp_path / f"t.csv.{suffix}"
    path.write_bytes(packed := module.compress("x,μ\n1,2\n".encode()))
    assert read_csv(path).to_dict("list") == {"x": [1], "μ": [2]}
    path.write_bytes(packed[:-9])
    with pytest.raises(DataError, match="Cannot read"):
        read_csv(path)


def test_zip_must_hold_one_file(tmp_path):
    path = tmp_path / "t.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.csv", "x,y\n1,2\n")
    assert read_csv(path).shape == (1, 2)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", "")
    with pytest.raises(DataError, match="not one file"):
        read_csv(path)


@pytest.mark.parametrize("reader", [read_csv, read_excel])
def test_address_is_refused(reader, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,2\n")
    with pytest.raises(DataError, match="downloads nothing"):
        reader((tmp_path / "t.csv").as_uri())


def test_sheet_follows_the_same_rules():
    day = datetime.datetime(2020, 1, 28)
    rows = [
        ["Trial 4"],
        [],
        ["g", "n", "y", "ok", "day"],
        ["a", 1, 1.234, True, day],
        [None, 2, "2,5", False, day],
    ]
    table = read_excel(workbook(rows, merged="A4:A5"))
    assert table.to_dict("list") == {
        "g": ["a", "a"],
        "n": [1, 2],
        "y": [1.234, 2.5],
        "ok": [True, False],
        "day": [day, day],
    }
    assert (list(table.index), table["n"].dtype.kind, table["day"].dtype.kind) == ([1, 2], "i", "M")
    with pytest.raises(DataError, match='Line 6 has "Total"'):
        read_excel(workbook([*rows, ["Total", 3]]))


def test_choice_of_sheet():
    sheets = [["x", "y"], [1, 2]], [["x", "y"], [3, None], [4, 5]]
    for sheet in ("S2", 2):
        pd.testing.assert_frame_equal(read_excel(workbook(*sheets), sheet), read("x,y\n3,\n4,5\n"))
    with pytest.warns(ModelWarning, match='"S1" was read'):
        assert len(read_excel(workbook(*sheets))) == 1
    with pytest.raises(DataError, match="no sheet 'S9'"):
        read_excel(workbook(*sheets), "S9")
    with pytest.raises(DataError, match="as a workbook"):
        read_excel(io.BytesIO(b"x,y\n1,2\n"))


@pytest.mark.parametrize("line", [0, 1, 2])
def test_pandas_header_line_is_not_taken_for_true_or_false(line):
    with pytest.raises(RStyleError, match=r"header=True.*skip="):
        read("x,y\n1,2\n3,4\n", header=line)


def test_an_empty_file_draws_no_complaint_about_its_encoding(caplog):
    with pytest.raises(DataError, match="empty"):
        read_csv(io.BytesIO())
    assert not caplog.records


def test_one_column_of_decimal_commas_is_told_its_option():
    text = "y\n1,5\n2,5\n3,25\n"
    with pytest.raises(DataError, match='decimal=","'):
        read(text)
    assert read(text, decimal=",").y.tolist() == [1.5, 2.5, 3.25]


@pytest.mark.parametrize("label", ["a Total", "a Average", "Subtotal", "sub-total:"])
def test_subtotals_among_the_rows_get_a_warning(label):
    with pytest.warns(ModelWarning, match=f'Line 4 has "{label}"'):
        read(f"g,y\na,2\na,4\n{label},6\nb,9\nb,1\n")
    with pytest.warns(ModelWarning, match=f'Line 4 has "{label}"'):
        read_excel(workbook([["g", "y"], ["a", 2], ["a", 4], [label, 6], ["b", 9]]))


@pytest.mark.filterwarnings("error")
def test_a_level_that_ends_in_total_is_no_subtotal():
    assert len(read("assay,y\nIron,2\nProtein Total,4\nIron,6\n")) == 3

"""Files as people save them give the same table, or a message that names the cause."""

import pandas as pd
import pytest

from rstyle.anova import DataError, ModelWarning
from rstyle.datasets import read_csv

CLEAN = "dose,größe,group\n1,2.5,None\n2,NA,café\n3,-0.125,\n"
EXPECTED = {"dose": [1, 2, 3], "größe": [2.5, None, -0.125], "group": ["None", "café", None]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_csv(path, **options)

    return read


def cells(frame):
    return {name: [None if pd.isna(v) else v for v in column] for name, column in frame.items()}


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n\n", "\n,,\n", "\n  \n")),
        *(CLEAN.replace(",", mark) for mark in (";", "\t", " , ", "\u00a0,")),
        EUROPEAN,
        EUROPEAN.replace(";", "\t"),
        "sep=;\n" + EUROPEAN,
        CLEAN.replace("2.5", '"2,5"').replace("-0.125", '"-0,125"'),
        CLEAN.rstrip(),
        CLEAN.replace(",", "|"),
        *(CLEAN.replace(",\n", ",NA\n").replace(",", gap) for gap in (" ", "   ", "\t\t", " \t")),
        "# a, b, c\n" + CLEAN.replace("\n2", '\n# the 5" pots\n2') + "#end\n",
        "|dose|größe|group|\n|--|--|--|\n|1|2.5|None|\n|2|NA|café|\n|3|-0.125||\n",
        CLEAN.replace("-", "−").replace("NA", "#N/A"),
        "Trial 4\n" + CLEAN,
        "Trial 4,,\n,,\n" + CLEAN,
        "Trial 4, spring\n" + CLEAN,
        'The 5" pots\n' + CLEAN,
        "Trial 4, spring, site B\n\n" + CLEAN,
        "\n\n" + "".join("," + line + "\n" for line in CLEAN.splitlines()),
        '"","dose","größe","group"\n"1",1,2.5,"None"\n"2",2,NA,"café"\n"3",3,-0.125,NA\n',
        '"dose"\t"größe"\t"group"\n"1"\t1\t2.5\t"None"\n"2"\t2\tNA\t"café"\n"3"\t3\t-0.125\tNA\n',
    ],
)
def test_same_table(read, content):
    frame = read(content)
    assert cells(frame) == EXPECTED
    assert list(frame.index) == [1, 2, 3]
    assert frame["dose"].dtype.kind == "i"


def test_row_names_become_the_index(read):
    frame = read('"","x"\n"Ben Lomond",1\n"Cairngorm",2\n')
    assert frame["x"].to_dict() == {"Ben Lomond": 1, "Cairngorm": 2}


def test_logicals(read):
    assert cells(read("x,ok,sex\n1,TRUE,F\n2,false,F\n3,,F\n")) == {
        "x": [1, 2, 3],
        "ok": [True, False, None],
        "sex": ["F"] * 3,
    }


def test_thousands_separators(read):
    assert cells(read('x,y\n"1,234.5",1\n"2,000",2\n'))["x"] == [1234.5, 2000]
    assert cells(read("x;y\n1.234;0,5\n12.000;2\n"))["x"] == [1234, 12000]
    unclear = 'x,y\n"1,234",1\n"2,500",2\n'
    assert cells(read(unclear, decimal="."))["x"] == [1234, 2500]
    assert cells(read(unclear, decimal=","))["x"] == [1.234, 2.5]


def test_numbers_are_read_exactly(read):
    assert read("x,y\n0.30000000000000004,1\n")["x"].item() == 0.1 + 0.2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('x,y\n"1,234",1\n', 'Line 2 has "1,234".*thousands'),
        ("x;y\n1,5;1\n2.5;2\n", "mixes decimal marks: line 2.*line 3"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "Line"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells"),
        ("x,y\n1,2\n3,4\nSource: my notebook\n", "Line 4.*If it is a note"),
        ("g,y\na,2\nb,4\nTotal,6\n", 'Line 4 has "Total"'),
        ("1,2.5\n2,3.5\n3,4.5\n", "Line 1 holds numbers"),
        ("x,y\ncm,kg\n1,2\n3,4\n5,6\n", "Lines 1 and 2 both look like headers"),
        ('x,g\n1,"a\n2,b\n', "line 2 is never closed"),
        ("x y\n1 2\n3\n4 5\n", "Line 3 has 1 cell"),
        ("y,x\n12,5,1\n13,7,2\n", "row_names=1"),
        ("name y\nAnn Lee 3\nBob Ray 4\n", "Line 2 has 3 cells"),
        ("g,y\na,2\nb,4\nMean,3\nSD,1.4\n", 'Line 4 has "Mean"'),
        ("# pre, mid, post\nA,3,5,6\nB,4,4,7\n", "header=False"),
        ("x,y\n1,2\n3,4\nx,y\n5,6\n", "Line 4 repeats the header"),
        ('x,g\n1,"a\nb"\n2,c,d\n3,e\n', "Line 4 has 3 cells"),
        ("x,y\n" + "1,2\n" * 600 + "3\n", "Line 602 has 1 cell"),
        ("x,y\n" + "1,2\n" * 600 + "3,4,5\n", "Line 602 has 3 cells"),
        ("By,Bob\nRun,7\n\nx,y,z\n1,2,3\n3,4,5\n", "skip=3"),
        ("x,y\n", "no data"),
        ("", "empty"),
        (b"PK\x03\x04\x00\x00\xff\x81\x00\x01", "not text"),
    ],
)
def test_unclear_file_is_refused(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_levels_that_differ_in_case_get_a_warning(read):
    with pytest.warns(ModelWarning, match='"M" and "m"'):
        assert read("x,g\n1,M\n2,m\n")["g"].tolist() == ["M", "m"]


def test_missing_file(tmp_path):
    with pytest.raises(DataError, match="Cannot read"):
        read_csv(tmp_path / "absent.csv")

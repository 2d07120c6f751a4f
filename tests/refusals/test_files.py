"""Refusals of read_csv() and read_excel()."""

import pytest

CASES = [
    (
        "read_csv(3)",
        "a file's name or an open file: got int",
        'read_csv(io.StringIO("a\\n3\\n")).a.tolist() == [3]',
    ),
    (
        'read_csv(io.TextIOWrapper(io.BytesIO(b"a\\ncaf\\xe9\\n"), "utf-8"))',
        'wrong encoding ... "rb"',
        'read_csv(io.BytesIO(b"a\\ncaf\\xe9\\n")).a.tolist() == ["café"]',
    ),
    (
        'read_csv(io.StringIO("a,b\\nx,1\\ny,2\\n"), row_names=3)',
        "row_names=3, but the table has 2 columns",
        'list(read_csv(io.StringIO("a,b\\nx,1\\ny,2\\n"), row_names=1).index) == ["x", "y"]',
    ),
    (
        'read_csv(io.StringIO("a,b\\nx,1\\nx,2\\n"), row_names="a")',
        'line 3 repeats "x" ... leave out row_names=',
        'read_csv(io.StringIO("a,b\\nx,1\\nx,2\\n")).shape == (2, 2)',
    ),
    (
        'read_csv(io.StringIO("a,b\\nx,1\\nNA,2\\n"), row_names="a")',
        "line 3 is empty ... a different value in each row",
        'list(read_csv(io.StringIO("a,b\\nx,1\\nNA,2\\n"), row_names="b").index.astype(int)) == '
        "[1, 2]",
    ),
    (
        'read_csv(io.StringIO("a\\n1\\n"), skip=5)',
        "empty below the skipped lines",
        'len(read_csv(io.StringIO("a\\n1\\n"), skip=0)) == 1',
    ),
    (
        'read_csv(io.StringIO(""))',
        "The file is empty.",
        'len(read_csv(io.StringIO("a\\n1\\n"))) == 1',
    ),
    (
        'read_csv(io.StringIO("a,b\\n" + "1,2\\n" * 3000 + "1,2,3\\n"))',
        "3002",
        'len(read_csv(io.StringIO("a,b\\n" + "1,2\\n" * 3001))) == 3001',
    ),
    (
        'read_csv("no such folder/t.csv")',
        "Cannot read ... Check the name and the folder",
        'len(read_csv(io.StringIO("a\\n1\\n"))) == 1',
    ),
    (
        'read_excel(io.StringIO("a\\n1\\n"))',
        'opened as text ... "rb"',
        'len(read_csv(io.StringIO("a\\n1\\n"))) == 1',
    ),
]


@pytest.mark.parametrize(("call", "says", "cured"), CASES, ids=[case[0] for case in CASES])
def test_the_cause_is_named_and_the_cure_works(check, call, says, cured):
    check(call, says, cured)

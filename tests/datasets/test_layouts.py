"""Working out a file's separator, header, row names and comments from its first lines."""

import io

import pytest

from rstyle.anova import DataError, ModelWarning, RStyleError
from rstyle.datasets import read_csv


def read(text, **options):
    return read_csv(io.StringIO(text), **options)


def refusal(text, **options):
    with pytest.raises(DataError) as caught:
        read(text, **options)
    return str(caught.value)


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x y\n1,5 2,5\n3,5 4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("x y\n1,5 2\n3,5 4\n", {"x": [1.5, 3.5], "y": [2, 4]}),
        ("g y\na 1,5\nb 2,5\n", {"g": ["a", "b"], "y": [1.5, 2.5]}),
        ("g y\na,b 1\nc,d 2\n", {"g": ["a,b", "c,d"], "y": [1, 2]}),
        ("g y\na,b 1\nc 2\nd 3\n", {"g": ["a,b", "c", "d"], "y": [1, 2, 3]}),
        ("g y\na,b,c 1\nc,d 2\ne,f 3\n", {"g": ["a,b,c", "c,d", "e,f"], "y": [1, 2, 3]}),
        ("Trial\n\ng y\na;b 1\na;b 2\n", {"g": ["a;b", "a;b"], "y": [1, 2]}),
    ],
)
def test_spaces_separate_cells_that_hold_other_marks(text, expected, options):
    assert read(text, **options).to_dict("list") == expected


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
@pytest.mark.parametrize("top", ["", "My trial\n", "Trial 4\n\n"])
@pytest.mark.parametrize("names", [("plot name", "mean y"), ("plot", "y")])
@pytest.mark.parametrize("labels", [("plot 1", "plot 2"), ("1 2", "3 4")])
def test_marks_separate_cells_that_hold_spaces(top, names, labels, options):
    text = top + "{};{}\n{};2\n{};3\n".format(*names, *labels)
    assert read(text, **options).to_dict("list") == {names[0]: list(labels), names[1]: [2, 3]}


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
@pytest.mark.parametrize("top", ["", "Trial\n", "My trial\n"])
@pytest.mark.parametrize("tab", ["\t", "\t\t"])
@pytest.mark.parametrize("labels", [("p 1", "p 2"), ("a;b", "c")])
def test_tabs_separate_cells_whatever_the_title_and_decimal_mark(top, tab, labels, options):
    table = read(f"{top}x{tab}g\n1{tab}{labels[0]}\n2{tab}{labels[1]}\n", **options)
    assert table.to_dict("list") == {"x": [1, 2], "g": list(labels)}


@pytest.mark.parametrize(
    "text", ["plot name,mean y\nplot 1,2\nplot 2,3,4\n", "plot name,mean y\na b,c\nd e,f,g\n"]
)
def test_a_ragged_row_is_no_reason_to_split_at_spaces(text):
    assert "Line 3 has 3 cells" in refusal(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\t\tb\n1\t2\n4\t\t6\n", {"a": [1, 4], "b": [2, 6]}),
        ("a\t\tb\nx y\t2\t\nz\t\t6\n", {"a": ["x y", "z"], "b": [2, 6]}),
        ("a\t\tb\n1\t2\t3\n4\t5\t6\n", {"a": [1, 4], "X2": [2, 5], "b": [3, 6]}),
        ("a\tb\tc\n1\t\t3\n4\t5\t6\n", {"a": [1, 4], "b": [0, 5], "c": [3, 6]}),
    ],
)
def test_doubled_tabs_line_columns_up_or_leave_a_cell_empty(text, expected):
    assert read(text).fillna(0).to_dict("list") == expected


def test_one_column_of_words_warns_only_if_its_name_could_be_split_too():
    with pytest.warns(ModelWarning, match='one column.*sep=" "'):
        assert read("home town\nNew York\nLas Vegas\n").shape == (2, 1)
    assert read("town\nNew York\nLas Vegas\n").town.tolist() == ["New York", "Las Vegas"]


def test_one_column_may_have_an_empty_line_under_its_name():
    assert read("y\n\n1\n2\n").to_dict("list") == {"y": [1, 2]}


@pytest.mark.parametrize(
    ("text", "names", "first"),
    [
        ("x;y\na;1;2\nb;3;4\n", ["a", "b"], [1, 3]),
        ("x;y\na;1;\nb;3;4\nc;5;\n", ["a", "b", "c"], [1, 3, 5]),
        ("x;y;z\na;1;;2\nb;3;4;\n", ["a", "b"], [1, 3]),
        ("x\ty\na\t1\t2\nb\t3\t4\n", ["a", "b"], [1, 3]),
        ("x;y\n1;1;2\n4;3;4\n", [1, 4], [1, 3]),
        ("x\n1 2\n2 5\n", [1, 2], [2, 5]),
        ("x y\nred 3 1\nblue 4 2\n", ["red", "blue"], [3, 4]),
        ("x y\nred u 1\nblue u 2\n", ["red", "blue"], ["u", "u"]),
        ("x;y\nred;u;1\nblue;v;2\n", ["red", "blue"], ["u", "v"]),
        ("x;y\nr;1,5;2,5\ns;3,5;4,5\n", ["r", "s"], [1.5, 3.5]),
        ("x;y\nr;1,5;2\ns;3,5;4\n", ["r", "s"], [1.5, 3.5]),
        ("x,g\nr,1,a;b;c\ns,2,d;e;f\n", ["r", "s"], [1, 2]),
        ("Title,,,\n,x,y,z\nr,1,2,3\n", ["r"], [1]),
        ("\tx\tz z\n1\t4\t5\n\t\t\n3\t6\t7\n", [1, 3], [4, 6]),
        ("Title,\n,x\nr,1\ns,2\n", ["r", "s"], [1, 2]),
    ],
)
def test_row_names_under_no_heading(text, names, first):
    table = read(text)
    assert (list(table.index), table.x.tolist()) == (names, first)


@pytest.mark.parametrize(
    "text",
    [
        "x;y\na;1;2\na;3;4\n",
        "x;y\n;1;2\na;3;4\n",
        "x;y\n1;1;2\n5;3;4\n",
        "x,y\n12,5,1\n13,7,2\n",
        "y\n1,a\n2,b\n",
    ],
)
def test_first_cells_that_may_not_be_row_names_are_asked_about(text):
    message = refusal(text, skip=0)
    assert "row_names=1" in message
    assert "decimal" not in message


def test_a_long_row_of_numbers_is_not_offered_as_the_header():
    assert "skip" not in refusal("x,y\n1,2\n3,4,5\n")
    assert "skip" not in refusal("x,y\n" + "1,2\n" * 600 + "a,b,c\n")


def test_a_title_may_stand_in_any_column():
    assert list(read(",Title,,\nx,a,b,c\nr,1,2,3\n")) == ["x", "a", "b", "c"]
    assert list(read(",Trial,spring,\nx,a,b,c\nr,s,t,u\n")) == ["x", "a", "b", "c"]


def test_a_row_whose_label_comes_again_is_data_and_no_header():
    table = read("g,h\n\na,u\na,1\nb,2\nb,x\n")
    assert table.to_dict("list") == {"g": list("aabb"), "h": list("u12x")}
    assert list(read("h,g\n\nu,a\n1,a\n2,b\nx,b\n")) == ["h", "g"]


WIDE = "g,{}\nab,10,20,15\ncd,12,11,19\n"


@pytest.mark.parametrize("names", ["10,20,30", "1,12,31", "-1,12,26"])
def test_numbers_are_names_if_evenly_spaced_or_further_from_the_data_than_its_range(names):
    assert list(read(WIDE.format(names))) == ["g", *names.split(",")]


@pytest.mark.parametrize("names", ["10,20,25", "15,15,15", "0.5,12,30"])
def test_numbers_like_the_data_are_asked_about(names):
    assert "header=True" in refusal(WIDE.format(names))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("#old,names\nx,y\n1,2\n", {}, {"x": [1], "y": [2]}),
        ("# a note, here\ng,h\na,b\n", {}, {"g": ["a"], "h": ["b"]}),
        ("#id,h\na,b\nc,d\n", {}, {"#id": ["a", "c"], "h": ["b", "d"]}),
        ("g,y\n#a,b\n# c,2\n# a note, here\nd,e\n", {}, {"g": ["#a", "# c", "d"], "y": [*"b2e"]}),
        ("# a note, b\n#1,2\n3,4\n", {"header": False}, {"V1": ["#1", "3"], "V2": [2, 4]}),
    ],
)
def test_a_hash_starts_a_comment_or_a_label(text, options, expected):
    assert read(text, **options).to_dict("list") == expected


def test_a_rare_hash_row_may_have_been_commented_out():
    with pytest.warns(ModelWarning, match="Line 3 starts with #"):
        assert len(read("g,y\na,1\n#b,2\nc,3\n")) == 3


def test_a_quoted_cell_may_run_past_the_lines_that_are_sampled():
    table = read("g,x\n" + "a,1\n" * 497 + '"' + "b\n" * 5 + 'b",2\nc,3\n')
    assert table.tail(2).to_dict("list") == {"g": ["b\nb\nb\nb\nb\nb", "c"], "x": [2, 3]}


@pytest.mark.parametrize("end", ["", "\n"])
def test_line_numbers_allow_for_cells_that_span_lines(end):
    assert 'Line 4 has "Total"' in refusal('g,x\n"a\nb",1\nTotal,2' + end)


def test_a_second_table_is_pointed_to_and_a_mere_gap_is_not():
    two = "x,g\n1,u\n3,v\n\na,b\n5,6\n7,8\n"
    assert "Line 5 looks like the header of another table" in refusal(two)
    assert "skip=4" in refusal(two)
    assert read(two, skip=4).to_dict("list") == {"a": [5, 7], "b": [6, 8]}
    assert len(read("g,h\na,b\n\nc,d\ne,f\n")) == 3


def test_a_lone_column_may_hold_its_own_name():
    assert read("g\na\ng\nb\n").g.tolist() == ["a", "g", "b"]


def test_the_first_of_ten_summary_rows_is_named():
    rows = "Total Mean SD SE Var CV Median Min Max N".replace(" ", ",1\n")
    assert 'Line 4 has "Total"' in refusal(f"g,y\na,1\nb,2\n{rows},1\n")


def test_bad_arguments_get_their_cure():
    assert "The columns are x and y" in refusal("x,y\n1,2\n", row_names="q")
    assert 'Did you mean "dose"' in refusal("dose,y\n1,2\n", row_names="dosee")
    for marks in (True, [None]):
        with pytest.raises(RStyleError, match="na_strings must be text"):
            read("y\n1\n", na_strings=marks)
    with pytest.raises(DataError, match="StringIO"):
        read_csv("x,y\n1,2\n")


def test_only_decimal_commas_can_make_ragged_rows_one_column():
    assert "Line 3 has 2 cells" in refusal("y\n1\n2,500\n3\n4\n", skip=0)
    assert read("y\n1\n2,500\n3\n4\n", decimal=",").y.tolist() == [1, 2.5, 3, 4]


def test_unnamed_column_between_tabs_keeps_its_values():
    """R: read.delim() of the same text, which also gives that column a name of its own."""
    table = read("a\t\tb\n1\t9\t2\n3\t8\t4\n")
    assert table.to_numpy().tolist() == [[1, 9, 2], [3, 8, 4]]
    assert table.columns[[0, 2]].tolist() == ["a", "b"]

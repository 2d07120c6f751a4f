"""The shape of tables in HTML, Markdown and LaTeX."""

import re
import xml.etree.ElementTree as ElementTree
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rstyle.anova.display.blocks import Code, Grid
from rstyle.anova.display.latex import tabulars
from rstyle.anova.display.markup import Html, Markdown


def html_cells(grid):
    return [
        [(cell.tag, cell.get("style").removeprefix("text-align:")) for cell in row]
        for row in ElementTree.fromstring(Html().render([grid])).iter("tr")
    ]


def test_labels_are_headings_and_words_stand_left_of_numbers():
    assert html_cells(Grid(["a"], ["n", "word"], [["1"], ["x"]], worded=[1])) == [
        [("th", "left"), ("th", "right"), ("th", "left")],
        [("th", "left"), ("td", "right"), ("td", "left")],
    ]
    assert html_cells(Grid(None, ["n"], [["1"]])) == [[("th", "right")], [("td", "right")]]


@pytest.mark.parametrize(
    ("rows", "count", "shape"), [(None, 8, (1, 8)), (None, 9, (9, 2)), (["a"], 9, (1, 10))]
)
def test_only_a_long_vector_runs_downwards(rows, count, shape):
    _, *body = html_cells(Grid(rows, [f"b{j}" for j in range(count)], [["1"]] * count))
    assert (len(body), len(body[0])) == shape


@pytest.mark.parametrize(
    ("code", "marked"),
    [("y ~ x", "`y ~ x`"), ("y ~ `a b`", "`` y ~ `a b` ``"), ("a``b", "``` a``b ```")],
)
def test_a_fence_is_longer_than_any_run_of_backticks_inside_it(code, marked):
    assert Markdown().render([Code(code)]) == marked


def latex_parts(header, body, sides):
    """The cells of each tabular, with its header first."""
    return [
        [line.removesuffix(r" \\").split(" & ") for line in part.split("\n") if " & " in line]
        for part in tabulars(header, body, sides).split("\n\n")
    ]


@given(st.integers(1, 30), st.lists(st.integers(1, 25), min_size=1, max_size=20))
def test_latex_fills_the_width_of_the_paper_and_keeps_stars_with_their_p(label, widths):
    """The paper holds 84 characters, and each column takes 2.4 more than its text."""
    row = ["L" * label, *("9" * width for width in widths), "***"]
    parts = [part[1] for part in latex_parts(row, [row], "l" + "r" * len(widths) + "l")]
    assert [cell for part in parts for cell in part[1:]] == row[1:]
    assert parts[-1][-2:] == row[-2:]

    def width(cells):
        return sum(len(cell) + 2.4 for cell in cells)

    assert all(width(part) < 84.01 for part in parts)
    for part, following in pairwise(parts):
        moved = following[1:3] if following[2:3] == ["***"] else following[1:2]
        assert width([*part, *moved]) > 83.99


@pytest.mark.parametrize(
    ("label", "counts"), [(40, [34, 6]), (41, [17, 17, 6]), (79, [11] * 3 + [7])]
)
def test_latex_pages_hold_fewer_rows_where_labels_wrap(label, counts):
    body = [["x" * label, "1"]] * 40
    assert [len(part) - 1 for part in latex_parts(["", "n"], body, "lr")] == counts
    assert bool(re.search(r"\{p\{\d+em\}r\}", tabulars(["", "n"], body, "lr"))) == (label > 40)

"""Which columns of text are categories, and what is said of those that are measurements."""

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import DataError, lm, nobs


def column(levels, times=2, **words):
    cells = [*map(str, levels)] * times + [word for word, n in words.items() for _ in range(n)]
    return pd.DataFrame({"v": cells, "y": np.sin(range(len(cells)))}).rename(lambda at: at + 101)


def refusal(data, term="v"):
    with pytest.raises(DataError) as error:
        lm(f"y ~ {term}", data)
    return str(error.value)


@pytest.mark.parametrize(
    "data",
    [
        column([0, 5, 10, 20], control=2),
        column([0, 5, 10], 6, control=3),
        column(range(6), control=12),
        column([1, 2, "?"], 3),
        column(["5 mg", "10 mg", "20 mg"], 3),
        column([f"{n} mg" for n in range(10)], 3),
        column(["50%"], none=3),
        column(range(12), 3),
        column([], 0, p=1, q=1),
        column([], 0, p=1, q=1, r=2),
    ],
    ids=lambda data: " ".join(data.v.unique()),
)
def test_doses_and_labels_are_categories(data):
    assert nobs(lm("y ~ v", data)) == len(data)


@pytest.mark.parametrize(
    ("data", "row", "word", "could_be_categories"),
    [
        (column([1, 2], oops=1), 105, "oops", True),
        (column([1, 2, 3], 6, oops=2), 119, "oops", True),
        (column(range(5), oops=4), 111, "oops", False),
        (column(range(5), 1, NA=9), 106, "NA", False),
        (column([1, 2], NA=1), 105, "NA", False),
        (column([1, 2, " "]), 103, " ", False),
    ],
)
def test_a_stray_word_among_numbers_is_named_with_its_row(data, row, word, could_be_categories):
    for term in ("v", "log(v)", "I(v * 2)", "I(-v)"):
        message = refusal(data, term)
        assert f'row {row} has "{word}"' in message
        assert ("write factor(v)" in message) == could_be_categories


def test_rows_without_labels_are_counted_from_one():
    assert 'row 5 has "oops"' in refusal(column([1, 2], oops=1).to_dict("list"), "log(v)")


def test_a_shorter_vector_is_counted_by_itself():
    v = ["1", "2", "1", "oops", "2"]  # noqa: F841
    with pytest.raises(DataError, match='row 4 has "oops"'):
        lm("y ~ I(v * 2)", column(range(6)).drop(columns="v"))


@pytest.mark.parametrize(
    ("data", "could_be_categories"),
    [
        (column(["5%", "10%"]), True),
        (column([f"{n}%" for n in range(10)]), True),
        (column([f"{n}%" for n in range(11)]), False),
        (column(["5%", "10%"], NA=1), False),
        (column([f"{n} mg" for n in range(11)], 3), True),
        (column([f"{n} mg" for n in range(11)], 3, other=1), False),
        (column([f"{n} mg" for n in range(6)], 1), False),
    ],
)
def test_numbers_with_units_are_offered_as_categories_only_if_they_could_be(
    data, could_be_categories
):
    message = refusal(data)
    assert "numbers stored as text" in message
    assert ("write factor(v)" in message) == could_be_categories


def test_a_factor_is_never_taken_for_a_measurement():
    data = column([1, 2], oops=1).astype({"v": "category"})
    assert "Numbers are needed here" in refusal(data, "log(v)")


@pytest.mark.parametrize("term", ["I(v == 'oops')", "I(v %in% paste(1))", "factor(v)"])
def test_a_column_with_a_stray_word_can_still_be_used_as_text(term):
    assert nobs(lm(f"y ~ {term}", column([1, 2], oops=1))) == 5


def test_a_function_that_takes_text_reports_its_own_error():
    assert "baseline must be" in refusal(column([1, 2], oops=1), "relevel(v, 'none')")

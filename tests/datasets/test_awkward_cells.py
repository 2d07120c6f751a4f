"""Cells and lines whose reading depends on what is round them."""

import io

import pytest

from rstyle.datasets import read_csv
from rstyle.formulae.errors import DataError


def read(text, **options):
    return read_csv(io.StringIO(text), **options)


def test_invisible_characters_and_wide_digits_do_not_make_text_of_a_number():
    assert read("a,b\n1\u200b,x\n２３,y\n").a.tolist() == [1, 23]


def test_an_accent_is_one_label_however_it_is_stored():
    assert read("a,b\ncaf\u00e9,1\ncafe\u0301,2\n").a.nunique() == 1


def test_a_full_stop_in_a_label_is_no_decimal_point():
    assert read("a;b\n1,500;A1. north\n2,250;A2. south\n").a.tolist() == [1.5, 2.25]


def test_a_late_line_with_an_extra_cell_is_quoted():
    with pytest.raises(DataError, match=r'Line 3002 has 3 cells.*"7 \| 8 \| 9"'):
        read("a,b\n" + "1,2\n" * 3000 + "7,8,9\n")


def test_row_names_with_no_heading_are_found_when_the_first_column_is_empty():
    table = read('"a","b","c"\n"r1",,1,2\n"r2",,3,4\n')
    assert table[["b", "c"]].to_numpy().tolist() == [[1, 2], [3, 4]]


def test_a_header_may_start_with_a_hash_and_a_space():
    table = read("# a note, with a comma\n\n# size,kind\n1,p\n2,q\n")
    assert table.shape == (2, 2)
    assert table.kind.tolist() == ["p", "q"]


def test_a_few_values_repeated_many_times_are_still_numbers():
    assert read("a,b\n" + "1,p\n2,q\n" * 40).a.sum() == 120

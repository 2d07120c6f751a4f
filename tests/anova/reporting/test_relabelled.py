"""`augment` of the fitted table, after it has been given labels of another kind."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import DataError, augment, lm

LABELS = {
    "text": pd.Index(list("abcdef")),
    "times": pd.date_range("2020", periods=6, tz="UTC"),
    "pairs": pd.MultiIndex.from_product([list("ab"), [1, 2, 3]]),
    "triples": pd.MultiIndex.from_product([list("ab"), [1, 2, 3], [0]]),
}


@pytest.mark.parametrize(("before", "after"), list(permutations(LABELS, 2)))
def test_the_same_rows_under_new_labels(before, after):
    d = pd.DataFrame({"x": [1.0, 2, 4, 3, 7, 5], "y": [2.0, 1, 5, 3, 9, 4]})
    table = augment(lm("y ~ x", d.set_axis(LABELS[before])), d.set_axis(LABELS[after]))
    assert table.index.equals(LABELS[after])
    assert list(table[".fitted"]) == approx(np.polyval(np.polyfit(d.x, d.y, 1), d.x))


def test_long_ids_that_differ_only_in_their_last_digit_are_other_rows():
    d = pd.DataFrame({"id": 10**18 + np.array([0, 0, 1, 1]), "y": [2.0, 1, 5, 3]})
    fit = lm("y ~ factor(id)", d)
    assert list(augment(fit, d)[".fitted"]) == approx([1.5, 1.5, 4, 4])
    with pytest.raises(DataError, match="other values than the fit"):
        augment(fit, d.assign(id=d.id.to_numpy()[::-1]))

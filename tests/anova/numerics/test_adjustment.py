"""Adjusted p-values, against p.adjust in R 4.5.3."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova.numerics.adjustment import adjusted

P = np.array([0.012, 0.3, np.nan, 0.04, 0.041, 0.0005, 0.9])
FROM_R = {
    ("holm", None): [0.06, 0.6, 0.16, 0.16, 0.003, 0.9],
    ("holm", 9): [0.096, 1, 0.28, 0.28, 0.0045, 1],
    ("hochberg", None): [0.06, 0.6, 0.123, 0.123, 0.003, 0.9],
    ("hommel", None): [0.06, 0.6, 0.12, 0.123, 0.003, 0.9],
    ("hommel", 9): [0.096, 1, 0.24, 0.246, 0.0045, 1],
    ("bonferroni", None): [0.072, 1, 0.24, 0.246, 0.003, 1],
    ("BH", None): [0.036, 0.36, 0.0615, 0.0615, 0.003, 0.9],
    ("fdr", 9): [0.054, 0.54, 0.09225, 0.09225, 0.0045, 1],
    ("BY", None): [0.0882, 0.882, 0.150675, 0.150675, 0.00735, 1],
    ("none", 9): [0.012, 0.3, 0.04, 0.041, 0.0005, 0.9],
}


@pytest.mark.parametrize(("method", "tests"), FROM_R)
def test_same_as_r(method, tests):
    expected = np.insert(FROM_R[method, tests], 2, np.nan)
    assert adjusted(P, method, tests) == approx(expected, nan_ok=True)

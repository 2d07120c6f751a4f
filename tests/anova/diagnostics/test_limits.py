"""Where a diagnostic has too little to go on, or too much to hold, it says so."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ComparisonError, DataError, bptest, dfbeta, lm, vcovCL, vif
from rstyle.datasets import load_dataset
from rstyle.formulae import limits


def test_inflation_needs_two_terms(d):
    with pytest.raises(DataError, match="two terms or more"):
        vif(lm("y ~ x", d))


def test_a_table_of_deletions_past_the_limit_is_refused(d, monkeypatch):
    fit = lm("y ~ x + z", d)
    monkeypatch.setattr(limits, "MATRIX_ENTRIES", 35)
    with pytest.raises(DataError, match="36 entries, and the limit is 35"):
        dfbeta(fit)


def test_breusch_pagan_needs_residuals_of_several_sizes_and_a_spare_row(d):
    with pytest.raises(ComparisonError, match="all of one size"):
        bptest(lm("y ~ x", {"x": [1, 1, 2, 2, 3, 3], "y": [0, 2, 1, 3, 2, 4]}))
    with pytest.raises(ComparisonError, match="too few"):
        bptest(lm("y ~ x", d.head(4)), "~ factor(x)")


@pytest.mark.parametrize(("period", "variance"), [(5, 0.094818388), (4, 0.095909518)])
def test_crossed_clusters_meet_only_where_both_agree(period, variance):
    # sandwich::vcovCL(m, cluster = data.frame(a = 0:49 %% period, b = 0:49 %/% 10))[2, 2]
    cars, at = load_dataset("cars"), np.arange(50)
    clusters = pd.DataFrame({"a": at % period, "b": at // 10}, cars.index)
    assert vcovCL(lm("dist ~ speed", cars), clusters).iloc[1, 1] == approx(variance)

"""What `update` keeps, and what it takes away."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import coef, gls, lm, nobs, update


@pytest.mark.parametrize("nothing", [None, "NULL"])
def test_none_takes_an_argument_away_and_leaves_the_others(d, nothing):
    m = lm("y ~ x", d, weights="w", subset=d.x > 3)
    kept = d[d.x > 3]
    unweighted, whole = update(m, weights=nothing), update(m, subset=nothing)
    assert coef(unweighted).tolist() == approx(np.polyfit(kept.x, kept.y, 1)[::-1])
    assert coef(whole).tolist() == approx(np.polyfit(d.x, d.y, 1, w=np.sqrt(d.w))[::-1])
    assert whole.call == "lm(formula = y ~ x, data = d, weights = w)"
    assert nobs(update(m)) == 9


def test_none_brings_back_the_default_contrasts(d):
    m = lm("y ~ a", d, contrasts={"a": "contr.sum"})
    p, q = d.groupby("a").y.mean()
    assert coef(update(m, contrasts=None)).to_dict() == approx({"(Intercept)": p, "aq": q - p})


def test_none_takes_away_a_correlation(d):
    m = update(gls("y ~ x", d, correlation="corAR1()"), correlation=None)
    assert coef(m).tolist() == approx(np.polyfit(d.x, d.y, 1)[::-1])
    assert "correlation" not in m.call

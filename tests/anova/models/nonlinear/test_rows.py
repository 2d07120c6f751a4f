"""Rows are chosen first, and the curve is then evaluated on those."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import coef, nls


@pytest.mark.parametrize("response", ["log(y)", "log_y"])
@pytest.mark.parametrize("gap", ["x", "y"])
def test_summary_in_a_curve_is_of_the_complete_rows(decay, response, gap):
    data = decay.assign(x=decay.t / 100)
    data.loc[8, gap] = np.nan
    data["log_y"] = np.log(data.y)
    fit = nls(f"{response} ~ a + b * (x - mean(x))", data, {"a": 1, "b": 1})
    kept = data.dropna()
    assert coef(fit).tolist() == approx([kept.log_y.mean(), np.polyfit(kept.x, kept.log_y, 1)[0]])

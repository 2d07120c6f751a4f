"""Adding and dropping terms where the models are not what they seem."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import ModelWarning, RStyleError, add1, anova, drop1, lm, step


def test_a_term_that_recodes_the_model_is_tested_if_it_still_contains_it(d):
    small, large = lm("y ~ 0 + x + x:a", d), lm("y ~ 0 + x + b + x:a", d)
    table = add1(small, "~ . + b", test="F")
    assert table["F value"].iloc[1] == approx(anova(small, large)["F"].iloc[1])


def test_a_constant_response_has_scores_but_no_tests(d):
    fit = lm("k ~ x + z", d.assign(k=2.0))
    with pytest.warns(ModelWarning):
        assert drop1(fit)["Df"].tolist() == approx([np.nan, 1, 1], nan_ok=True)
    with pytest.raises(RStyleError):
        drop1(fit, test="F")


def test_step_warns_when_it_reaches_a_model_through_every_point(d):
    fit = lm("exact ~ x", d.assign(exact=d.x + 2 * d.z))
    with pytest.warns(ModelWarning, match=r"every point \(3 coefficients for 12 rows\)"):
        step(fit, "~ x + z", trace=0)

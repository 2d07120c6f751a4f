"""Where a search by AIC ends."""

import pytest

from rstyle.anova import ModelWarning, formula, lm, step


def test_perfect_model_brings_a_warning_even_with_rows_to_spare(d):
    with pytest.warns(ModelWarning, match=r"every point \(3 coefficients for 12 rows\)"):
        chosen = step(lm("y ~ 1", d.assign(y=3 * d.x + d.z)), "~ x + z", trace=0)
    assert formula(chosen) == "y ~ x + z"

import pickle

import pytest

from rstyle.anova import (
    DataError,
    FormulaError,
    RStyleError,
    aov,
    eta_squared,
    lm,
    nls,
    predict,
    summary,
)


def test_a_function_that_a_pickle_left_out_is_named_as_that(d):
    def twice(x):
        return 2 * x

    moved = pickle.loads(pickle.dumps(lm("y ~ twice(x)", d)))
    with pytest.raises(DataError, match="could not be pickled"):
        predict(moved, {"x": [0]})


def test_a_parameter_that_is_only_in_the_response(d):
    with pytest.raises(FormulaError, match="response cannot hold a parameter"):
        nls("y - h ~ k * x", d, {"h": 1, "k": 1})


@pytest.mark.filterwarnings("ignore::rstyle.anova.ModelWarning")
def test_effect_sizes_of_a_table_with_no_residual_df(d):
    with pytest.raises(RStyleError, match="residual df"):
        eta_squared(summary(aov("y ~ x", d[:2])))

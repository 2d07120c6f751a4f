import numpy as np
import pytest

from rstyle.anova.models.nonlinear.search.model import Model
from rstyle.anova.screening.pair import Pair
from rstyle.anova.screening.series import Points
from rstyle.formulae.caller import Caller


@pytest.fixture(autouse=True)
def quiet_floats():
    """As the search itself runs."""
    with np.errstate(all="ignore"):
        yield


@pytest.fixture(scope="session")
def posed():
    """The model and the batch for a curve in x, with a column of y for each series."""

    def pose(curve, x, y=None, weights=None, start=None, lower=None, upper=None, **functions):
        pair = Pair("y ~ only", f"y ~ {curve}", start, lower, upper, Caller(functions))
        x, y = (np.reshape(v, (len(x), -1)).astype(float) for v in (x, x if y is None else y))
        model = pair.full.model
        return Model(model.curve, model.bounds, model.start), pair.full.batch(Points(x, y, weights))

    return pose

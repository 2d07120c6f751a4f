"""The space of some error terms, against the projection on their whole model matrix."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova.models.groups import Groups
from rstyle.anova.models.strata.projection import Space
from rstyle.anova.models.strata.units import ErrorTerm

ROWS = 40
SHAPES = st.tuples(st.integers(1, 4), st.integers(0, 3))  # groups, and slopes (or else a mean)


@given(st.lists(SHAPES, min_size=1, max_size=4), st.integers(0, 10**6))
@settings(max_examples=40)
def test_crossed_means_and_slopes_span_what_their_columns_do(shapes, seed):
    rng, terms, columns = np.random.default_rng(seed), [], []
    for count, slopes in shapes:
        codes = rng.integers(0, count, ROWS)
        numbers = rng.normal(size=(ROWS, slopes)) if slopes else None
        terms.append(ErrorTerm(("g",), Groups.by(codes), numbers))
        columns += [(codes == g)[:, None] * (numbers if slopes else 1.0) for g in range(count)]
    matrix, space = np.hstack(columns), Space(terms)
    assert space.rank == np.linalg.matrix_rank(matrix)
    missed = space.project(np.eye(ROWS)) - matrix @ np.linalg.pinv(matrix, 1e-10)
    assert np.abs(missed).max() == approx(0, abs=1e-9)

"""Rows in groups, against pandas' own grouping."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from rstyle.anova.models.groups import Groups


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_crossed_groups_are_the_distinct_pairs_in_order_of_appearance(pairs):
    table = pd.DataFrame(pairs)
    expected = table.groupby([0, 1], sort=False)
    found = Groups.by(table[0].to_numpy()).crossed(Groups.by(table[1].to_numpy()))
    assert found.codes.tolist() == expected.ngroup().tolist()
    assert found.places.tolist() == expected.cumcount().tolist()
    assert found.sizes.tolist() == expected.size().tolist()
    assert found.firsts.tolist() == np.flatnonzero(~table.duplicated()).tolist()

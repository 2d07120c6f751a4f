"""`pairwise_t_test` and `p_adjust`: many tests, with their p-values adjusted together."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from ....formulae.arrays import Floats
from ....formulae.errors import DataError, RStyleError
from ....formulae.inputs import Data, Subset, Vector
from ....formulae.options import choose, flag, whole_number
from ...display.blocks import Block
from ...display.single_tests import pairwise_p_values
from ...display.views import TableView
from ...numerics.adjustment import METHODS, Adjustment, adjusted
from ...results.frames import labels, per_row
from .alternatives import Alternative, p_value, read_alternative
from .groups import Grouped, named_samples, read_groups
from .samples import Sample, column_of, matched, numbers_in

_MOST_GROUPS = 1000
_MOST_FOR_HOMMEL = 20_000


class PairwiseTable(TableView):
    """What `pairwise_t_test` returns: an adjusted p-value for each pair of groups.

    Examples
    --------
    >>> from rstyle.anova import pairwise_t_test
    >>> from rstyle.datasets import load_dataset
    >>> table = pairwise_t_test("weight ~ group", load_dataset("PlantGrowth"))
    >>> round(table["trt2", "trt1"], 3)
    0.013
    """

    def __init__(self, levels: tuple[str, ...], p: Floats, words: tuple[str, str, str]) -> None:
        self._levels, self._p, self._words = levels, p, words

    @property
    def p_value(self) -> pd.DataFrame:
        """The same as `to_frame()`: each row's group against each earlier one."""
        return self.to_frame()

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._p, labels(self._levels[1:]), labels(self._levels[:-1]), copy=True)

    def _blocks(self) -> list[Block]:
        columns = [[None if math.isnan(p) else p for p in each] for each in self._p.T.tolist()]
        return pairwise_p_values(self._levels, columns, *self._words)


def pairwise_t_test(
    x: Grouped,
    g: Vector | Data | None = None,
    p_adjust_method: Adjustment = "holm",
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: Alternative = "two.sided",
) -> PairwiseTable:
    """A t test for each pair of groups, with the p-values adjusted together.

    Parameters
    ----------
    x : str, vector, or list or dict of vectors
        A formula such as ``"y ~ group"``, the values, or a sample for each group.
    g : vector, optional
        Each value's group. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.
    p_adjust_method : str
        As `method` in `p_adjust`.
    pool_sd : bool, optional
        Whether one standard deviation serves all the groups, as it does unless they are paired.
        If not, each test is Welch's.
    paired : bool
        Whether each subject is in every group. `x` then has a column for each group and a row for
        each subject. A subject with a missing value is left out of only the tests that need it.
    alternative : {"two.sided", "less", "greater"}
        Of each row's group, against each column's.

    Returns
    -------
    PairwiseTable

    See Also
    --------
    TukeyHSD, t_test, p_adjust

    Examples
    --------
    >>> from rstyle.anova import pairwise_t_test
    >>> from rstyle.datasets import load_dataset
    >>> round(pairwise_t_test("weight ~ group", load_dataset("PlantGrowth"))["trt1", "ctrl"], 3)
    0.194
    """
    method, side = (
        choose("p_adjust_method", p_adjust_method, list(METHODS)),
        read_alternative(alternative),
    )
    paired = flag("paired", paired)
    pooled = not paired if pool_sd is None else flag("pool_sd", pool_sd)
    if paired and pooled:
        raise RStyleError("Each paired test has its own differences, so leave out pool_sd.")
    if paired and (g is not None or not named_samples(x)):
        raise RStyleError(
            "paired=True needs a column for each group and a row for each subject, because groups "
            "alone do not say which values go together.",
            'Write pairwise_t_test(d.pivot(index="subject", columns="group", values="y"), '
            "paired=True).",
        )
    groups = read_groups(x, g, data, subset).require_several("pairwise_t_test")
    if (count := len(groups.levels)) > _MOST_GROUPS:
        raise DataError(f"There are {count:,} groups, and the limit is {_MOST_GROUPS:,}.")
    if pooled:
        groups.require_pooled_spread("pairwise_t_test")
    elif not paired:
        groups.require_own_spreads("pairwise_t_test", varied=False)
    later, earlier = np.nonzero(np.arange(count)[:, None] > np.arange(count))
    if paired:
        t, df = _paired_t({str(k): v for k, v in named_samples(x).items()}, groups.levels)
    else:
        differences = groups.differences(later, earlier, pooled)
        t, df = differences.t(), np.asarray(differences.df)
    table = np.full((count - 1, count - 1), np.nan)
    raw = p_value(special.stdtr(df, t), special.stdtr(df, -t), side)
    table[later - 1, earlier] = _adjusted(raw, method, len(raw))
    tests = "paired t tests" if paired else f"t tests with {'' if pooled else 'non-'}pooled SD"
    return PairwiseTable(groups.levels, table, (tests, groups.title("and"), method))


def _paired_t(samples: Mapping[str, object], levels: Sequence[str]) -> tuple[Floats, Floats]:
    """The t and the df of each level less each earlier one, on the subjects that have both."""
    first = levels[0]
    columns = [
        Sample(name, numbers_in(matched(samples[first], samples[name], (first, name))[1], name))
        for name in levels
    ]
    t, df = [], []
    for at, later in enumerate(columns):
        for earlier in columns[:at]:
            changes = later.less(earlier).require(2, "pairwise_t_test")
            t.append(changes.mean() / changes.std(ddof=1) * math.sqrt(len(changes)))
            df.append(len(changes) - 1.0)
    return np.array(t), np.array(df)


def p_adjust(p: Vector, method: Adjustment = "holm", n: int | None = None) -> pd.Series[float]:
    """Adjust p-values for the number of tests.

    Parameters
    ----------
    p : vector
        A missing value stays missing, and is not counted.
    method : {"holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"}
        "BH", which is "fdr", and "BY" hold the false discovery rate. The others hold the chance of
        any false alarm.
    n : int, optional
        The number of tests, if `p` has only some of them.

    Returns
    -------
    Series
        With the labels of `p`, if it has any.

    See Also
    --------
    pairwise_t_test, TukeyHSD

    Examples
    --------
    >>> from rstyle.anova import p_adjust
    >>> p_adjust([0.01, 0.04, 0.03]).round(3).tolist()
    [0.03, 0.06, 0.06]
    """
    chosen, values = choose("method", method, list(METHODS)), numbers_in(column_of(p, "p"), "p")
    if len(outside := values[(values < 0) | (values > 1)]):
        raise DataError(f"A p-value lies between 0 and 1, but p has {outside[0]:g}.")
    known = int(np.count_nonzero(~np.isnan(values)))
    tests = known if n is None else whole_number("n", n, known, 10**8)
    index = p.index if isinstance(p, pd.Series) else pd.RangeIndex(len(values))
    return per_row(_adjusted(values, chosen, tests), index)


def _adjusted(p: Floats, method: Adjustment, tests: int) -> Floats:
    if method == "hommel" and tests > _MOST_FOR_HOMMEL:
        raise RStyleError(
            f"Hommel's method takes at most {_MOST_FOR_HOMMEL:,} tests.", 'Use "hochberg".'
        )
    return adjusted(p, method, tests)

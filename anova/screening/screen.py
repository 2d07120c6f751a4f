"""`screen`: the same comparison for every series of an experiment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Ints
from ...formulae.caller import Caller
from ...formulae.errors import check_probability, listing, suggestion
from ..display import curves as layout
from ..display.blocks import Block
from ..display.views import View
from ..numerics.adjustment import adjusted
from .comparison import Comparison
from .pair import BINDING, LINE, Pair
from .series import read_series
from .testing import OK, Tests

_SHOWN = 10


class Screening(View):
    """The comparisons of many series. `result[name]` is one of them.

    Examples
    --------
    >>> from rstyle.anova import screen
    >>> y = [0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0]
    >>> screen(range(11), {"A1": y})["A1"].df
    (2, 7)
    """

    def __init__(self, tests: Tests, alpha: float) -> None:
        self._tests, self.alpha = tests, alpha
        self._q = adjusted(tests.deciding_p, "BH")
        self.names = tests.data.names

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.names)

    def __getitem__(self, name: Hashable) -> Comparison:
        position = int(self.names.get_indexer(pd.Index([name]))[0])
        if position < 0:
            hint = suggestion(str(name), [str(each) for each in self.names])
            raise KeyError(
                f"There is no series {name!r}.{hint or f' They are {listing(self.names)}.'}"
            )
        return Comparison(self._tests, position, self.alpha, float(self._q[position]))

    def _strongest_first(self) -> Ints:
        order = np.lexsort((-self._tests.f, self._tests.deciding_p))
        return order[self._q[order] < self.alpha]

    @property
    def flagged(self) -> list[Hashable]:
        """The names of the significant series, strongest evidence first."""
        return list(self.names[self._strongest_first()].tolist())

    def to_frame(self) -> pd.DataFrame:
        """A row for each series: both fits, the tests, the verdict and the status."""
        tests = self._tests
        return tests.table(slice(None)).assign(
            q_value=self._q, significant=self._q < self.alpha, status=tests.status, note=tests.notes
        )

    def _blocks(self) -> list[Block]:
        tests, flagged = self._tests, self._strongest_first()
        top = flagged[:_SHOWN]
        columns = {
            "F": tests.f,
            "p_value": tests.p_value,
            "p_calibrated": tests.p_calibrated,
            "q_value": self._q,
        }
        return layout.screening(
            (tests.pair.reduced.tree.label, tests.pair.full.tree.label),
            (len(flagged), int(np.isfinite(self._q).sum())),
            "calibrated p" if tests.is_calibrated.any() else "textbook p",
            self.alpha,
            Counter(tests.status[tests.status != OK].tolist()),
            [str(name) for name in self.names[top]],
            {name: values[top].tolist() for name, values in columns.items()},
        )


def screen(
    x: Any,
    y: Any,
    *,
    by: Any = None,
    reduced: str = LINE,
    full: str = BINDING,
    start: Any = None,
    lower: Any = None,
    upper: Any = None,
    weights: Any = None,
    alpha: float = 0.05,
    calibrate: bool = True,
) -> Screening:
    """`compare_models` for many series, with the false discovery rate held at `alpha`.

    `y` has a column for each series, and `x` and `weights` have one column or the same shape. Or
    else `x`, `y` and `by` are long columns, and `by` names each row's series. A series that cannot
    be tested gets a status, and the rest go on.

    >>> x = np.arange(8.0)
    >>> noise = np.array([1, -1, 0, 1, -1, 0, -1, 1]) / 50
    >>> screen(x, {"flat": x + noise, "binder": x + 5 * x / (1 + x) + noise}).flagged
    ['binder']
    """
    from tqdm import tqdm

    check_probability("alpha", alpha, 0.05)
    caller = Caller.capture()
    pair = Pair(reduced, full, start, lower, upper, caller)
    data = read_series(x, y, by, weights, pair.response, caller, single=False)
    with tqdm(total=len(data.names), unit=" series", delay=2, leave=False) as bar:
        return Screening(Tests(pair, data, calibrate, bar.update), alpha)

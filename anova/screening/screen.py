"""`screen`: the same comparison for every series of an experiment."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...formulae.caller import Caller
from ...formulae.errors import listing, suggestion
from ...formulae.inputs import Data, Labels, Vector, Weights
from ...formulae.options import flag, probability
from ..display import curves as layout
from ..display.blocks import Block
from ..display.views import LabelError, View
from ..models.nonlinear.parameters import Bounds, Starts
from ..numerics.adjustment import adjusted
from .comparison import Comparison, comparison_of
from .vocabulary import BINDING, LINE, Status

if TYPE_CHECKING:
    from .results import Results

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

    def __init__(self, results: Results, alpha: float) -> None:
        self._results, self._alpha, self._names = results, alpha, results.experiment.names
        self._q = adjusted(results.deciding_p, "BH")
        flagged = np.flatnonzero(self._q < alpha)
        self._flagged = flagged[np.lexsort((-results.fits.f[flagged], results.deciding_p[flagged]))]
        self._tested = int(np.isfinite(self._q).sum())
        self._troubles = Counter(results.status[results.fits.status != Status.OK].tolist())
        self._assumptions = results.assumptions(bool(results.calibration.on_means.any()))

    @property
    def alpha(self) -> float:
        """The false discovery rate."""
        return self._alpha

    @property
    def names(self) -> Labels:
        """The name of every series. With several `by` columns, each name is a tuple."""
        return self._names.copy(deep=True)

    @property
    def flagged(self) -> list[Hashable]:
        """The names of the significant series, strongest evidence first."""
        return list(self._names[self._flagged].tolist())

    @property
    def tested(self) -> int:
        """How many series could be tested."""
        return self._tested

    @property
    def assumptions(self) -> str:
        """What the calibrated p takes the noise to be."""
        return self._assumptions

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._names)

    def __getitem__(self, name: Hashable) -> Comparison:
        is_known = isinstance(name, Hashable) and name in self._names
        position = self._names.get_loc(name) if is_known else None
        if not isinstance(position, int | np.integer):
            hint = suggestion(str(name), [str(each) for each in self._names])
            raise LabelError(
                f"There is no series {name!r}.", hint or f"They are {listing(self._names)}."
            )
        return comparison_of(self._results, int(position), self._alpha, float(self._q[position]))

    def to_frame(self) -> pd.DataFrame:
        """A row for each series: both fits, the tests, the verdict and the status."""
        verdicts = {"q_value": self._q, "significant": self._q < self._alpha}
        return self._results.table(slice(None), verdicts)

    def _blocks(self) -> list[Block]:
        results, top = self._results, self._flagged[:_SHOWN]
        columns = {
            "F": results.fits.f,
            "p_value": results.fits.p_value,
            "p_calibrated": results.calibration.p,
            "q_value": self._q,
        }
        return [
            *layout.screen_heading(results.pair.reduced.tree.label, results.pair.full.tree.label),
            *layout.screen_verdict(
                (len(self._flagged), self._tested), results.decided_by, self._alpha, self._troubles
            ),
            *(layout.wrapped(self._assumptions) if self._tested else ()),
            *layout.strongest(
                self._names[top].tolist(),
                {name: values[top].tolist() for name, values in columns.items()},
                results.is_outside[top].tolist(),
                len(self._flagged),
            ),
        ]


def screen(
    x: Vector | Data,
    y: Vector | Data,
    *,
    by: Vector | Data | Sequence[Vector] | None = None,
    reduced: str = LINE,
    full: str = BINDING,
    start: Starts | Vector | None = None,
    lower: Bounds | None = None,
    upper: Bounds | None = None,
    weights: Weights | Data | None = None,
    alpha: float = 0.05,
    calibrate: bool = True,
) -> Screening:
    """`compare_models` for many series, with the false discovery rate held at `alpha`.

    The noise is learnt from all the series together. A series that cannot be tested gets a status,
    and the rest go on.

    Parameters
    ----------
    x, y : vector or table
        `y` has a column for each series, and `x` has one column or the same shape. With `by`, both
        are long columns. Rows and columns that have labels are matched by them.
    by : vector, table or list of vectors, optional
        Each row's series, as in `data["well"]` or `data[["plate", "well"]]`.
    reduced, full : str
        Formulas in `x` and `y`, as in `compare_models`.
    start, lower, upper : dict, optional
        By parameter, for all the series.
    weights : str, vector or table, optional
        1/variance, shaped like `x` or `y`; or R code such as "1/y^2", in which a summary such as
        `max(y)` is of one series. Without them, the noise is learnt from the residuals.
    alpha : float
        The false discovery rate.
    calibrate : bool
        False takes the q-values from the textbook p.

    Returns
    -------
    Screening

    See Also
    --------
    compare_models, plot

    Examples
    --------
    >>> import numpy as np
    >>> from rstyle.anova import screen
    >>> x = np.arange(8.0)
    >>> noise = np.array([1, -1, 0, 1, -1, 0, -1, 1]) / 50
    >>> screen(x, {"flat": x + noise, "binder": x + 5 * x / (1 + x) + noise}).flagged
    ['binder']
    """
    from tqdm import tqdm

    from .pair import Pair  # the search is slow to import
    from .reading import read_experiment
    from .results import Results

    alpha, calibrate = probability("alpha", alpha, 0.05), flag("calibrate", calibrate)
    caller = Caller.capture()
    pair = Pair(reduced, full, start, lower, upper, caller)
    experiment = read_experiment(x, y, by, weights, pair.response, caller, single=False)
    has_no_stream = sys.stderr is None or getattr(sys.stderr, "closed", False)
    count = len(experiment.names)
    with tqdm(total=count, unit=" fits", delay=2, leave=False, disable=has_no_stream) as bar:

        def progress(done: int) -> None:
            if bar.total and bar.n + done > bar.total:  # a second pass, with weights
                bar.total += count
            bar.update(done)

        return Screening(Results(pair, experiment, calibrate, progress), alpha)

"""Whether the user's own functions treat each row by itself, as predicting needs.

A function such as `(x/x.max())**a` learns from its whole column, and we cannot see what it learnt.
It gives itself away when it is shown only the lower, or only the upper, half of the rows. They keep
their order, because a function that solves a differential equation may need its times sorted.
"""

from __future__ import annotations

import numpy as np

from ....formulae.arrays import Floats, Mask
from ....formulae.errors import DataError, FormulaError
from ....formulae.syntax import Call
from .curve import Curve
from .graph import Values

_SOLVER_ERROR = 0.005  # of a function's range: an adaptive solver's steps move with the times


def _columns(values: Values) -> Values:
    return {key: a for key, a in values.items() if isinstance(a, np.ndarray) and a.size > 1}


@np.errstate(all="ignore")
def call_that_learns(curve: Curve, values: Values) -> Call | None:
    """The first call whose result for a row depends on other rows, given inputs and estimates."""
    graph, values = curve.graph, curve.by_row(values)[0]
    columns = _columns(values)

    def agrees(step: int, whole: Floats, rows: Mask) -> bool:
        try:
            (part,) = graph.evaluate([step], {**values, **{k: a[rows] for k, a in columns.items()}})
        except FormulaError:
            return False
        margin = _SOLVER_ERROR * np.ptp(whole[np.isfinite(whole)].tolist() or [0])
        return part.size in (1, rows.sum()) and np.allclose(part, whole[rows], 1e-9, margin, True)

    ranks = [np.unique(column, return_inverse=True)[1] for column in columns.values()]
    halves = [half for r in ranks if r.any() for half in (2 * r < r.max(), 2 * r >= r.max())]
    for step in graph.needed_for([curve.value]):
        operation, inputs, _ = graph.steps[step]
        if operation == "call" and halves:
            whole = np.broadcast_to(graph.evaluate([step], values)[0], halves[0].shape)
            if not all(agrees(step, whole, rows) for rows in halves):
                return curve.calls[graph.steps[inputs[0]].value]
    return None


def require_fitted_rows(call: Call, fitted: Values, new: Values) -> None:
    """A call that learns means what it meant in the fit only on the very same rows."""
    if not all(np.array_equal(column, new[key]) for key, column in _columns(fitted).items()):
        raise DataError(
            f"{call.label} depends on the whole column, so it would mean something else on new "
            "data.",
            "Work out in the formula what it needs from the column, and pass that as an argument, "
            f"as in {call.function}(x, max(x), ...): a fit remembers such summaries.",
        )

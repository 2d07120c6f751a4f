"""R code in x and y, such as the weights "1/y^2", evaluated for every series."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.caller import Caller
from ...formulae.columns import check_length
from ...formulae.errors import DataError
from ...formulae.evaluate import r_name
from ...formulae.functions import ELEMENTWISE
from ...formulae.inputs import Labels
from ...formulae.parser import parse
from ...formulae.rows import read_weights
from ...formulae.syntax import Call, Index, Node
from ...formulae.training import TrainingEvaluator
from ...formulae.values import Numbers, Value, as_floats, as_vector
from ..models.nonlinear.rows import columns_in

_POINT_BY_POINT = {*ELEMENTWISE, "log", "I", "ifelse", "pmax", "pmin", "round"}


def is_point_by_point(node: Node) -> bool:
    return not any(
        isinstance(inner, Index)
        or (
            isinstance(inner, Call)
            and r_name(inner.function).removeprefix("np.") not in _POINT_BY_POINT
        )
        for inner in node.walk()
    )


def _evaluator(columns: dict[str, Value], rows: int, caller: Caller) -> TrainingEvaluator:
    evaluator = TrainingEvaluator(None, caller)
    evaluator.columns, evaluator.rows = columns, rows
    return evaluator


@np.errstate(all="ignore")
def response_values(response: Node, y: Floats, caller: Caller) -> Floats:
    return as_floats(as_vector(_evaluator({"y": Numbers(y)}, len(y), caller).evaluate(response)))


@np.errstate(all="ignore")
def weights_from_code(
    code: str, x: Floats, y: Floats, index: Labels, series: Iterable[Ints], caller: Caller
) -> tuple[Floats, dict[int, str]]:
    """A weight for each y, and why any series has none. `series` has the places of each in y.

    A summary such as max(y) is of one series' points, so that no series changes another's weights.
    """
    tree, outside = parse(code), _evaluator({}, len(index), caller)
    outside.index = index
    for node in columns_in(tree):
        if node.label not in ("x", "y"):
            outside.evaluate(node)
    columns = {**outside.columns, "x": Numbers(x), "y": Numbers(y)}

    def on(places: Ints) -> Floats:
        own = {label: column.take(places % len(column)) for label, column in columns.items()}
        weights = read_weights(code, _evaluator(own, len(places), caller))
        if len(weights) != 1:
            check_length(weights, len(places), "weights")
        return weights.values

    weights, errors, tried = np.full(len(y), np.nan), {}, 0
    if is_point_by_point(tree):
        weights[:] = on(np.arange(len(y)))
        return weights, {}
    for position, places in enumerate(series):
        if len(places):
            tried += 1
            try:
                weights[places] = on(places)
            except DataError as error:
                errors[position] = error
    if errors and len(errors) == tried:
        raise next(iter(errors.values()))
    return weights, {position: error.cause.rstrip(".") for position, error in errors.items()}

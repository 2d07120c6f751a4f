"""The rows that a curve is fitted to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import DataError, FormulaError, plural
from ....formulae.evaluate import column_name
from ....formulae.frame import ModelFrame, build_frame
from ....formulae.syntax import Chain, Node
from ....formulae.training import TrainingEvaluator
from .curve import Curve
from .graph import Values
from .optimise import Problem


@np.errstate(all="ignore")
def read_rows(
    tree: Chain, curve: Curve, evaluator: TrainingEvaluator, subset: Any, weights: Any
) -> tuple[ModelFrame, Values]:
    """As in R, rows are chosen by the columns themselves, and the curve is evaluated on those."""
    response = tree.operands[0]
    mentioned = [
        column for node in (response, *curve.inputs.values()) for column in columns_in(node)
    ]
    for node in mentioned:
        try:
            evaluator.evaluate(node)
        except FormulaError as error:
            cure = f"{error.cure} If it is a parameter, add it to start."
            raise FormulaError(error.cause, cure, error.place) from None
    columns = [node for node in mentioned if node.label in evaluator.columns]
    if response.children and 1 < len(evaluator.evaluate(response)) < (evaluator.rows or 0):
        # With a response such as y[-1], it is x[-1] that has a value for each row, and not x.
        columns = [node for node in curve.inputs.values() if len(evaluator.evaluate(node)) > 1]
    frame = build_frame(
        response, [n for n in columns if n.label != response.label], evaluator, subset, weights
    )
    evaluator.columns = dict(frame.columns)
    evaluator.rows, evaluator.index = len(frame), frame.index
    return frame, curve.read_inputs(evaluator)


def problem_of(
    curve: Curve, frame: ModelFrame, inputs: Values, lower: Floats, upper: Floats
) -> Problem:
    if frame.observations < len(curve.names):
        raise DataError(
            f"The curve has {len(curve.names)} parameters, but the data has only "
            f"{plural(frame.observations, 'row')} to fit.",
            "Use more data or a simpler curve.",
        )
    root_weights = None if frame.weights is None else np.sqrt(frame.weights)
    return Problem(curve, inputs, frame.response, root_weights, lower, upper)


def columns_in(node: Node) -> Iterator[Node]:
    if column_name(node) is not None:
        yield node
    else:
        for child in node.children:
            yield from columns_in(child)

"""`nls`: from a formula, data and start values to a fitted curve."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.caller import Caller
from ....formulae.errors import DataError, FormulaError, RStyleError, listing, plural
from ....formulae.evaluate import column_name
from ....formulae.frame import ModelFrame, build_frame, training_evaluator
from ....formulae.parser import parse_formula
from ....formulae.syntax import Chain, Node
from ....formulae.training import TrainingEvaluator
from ..fit import Fit
from ..origin import Origin, Source
from .curve import Curve, curve_of, per_parameter, read_bounds
from .fit import CurveModel, CurveSummary
from .optimise import Problem, optimise


def nls(
    formula: str,
    data: Any = None,
    start: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    lower: Any = None,
    upper: Any = None,
) -> Fit[CurveSummary]:
    """Fit a curve by least squares.

    The right side of `formula` is arithmetic. `start` is a dict with a first guess for each
    parameter; a list of guesses makes a parameter that is indexed by a group, as in `Vm[state]`.
    `lower` and `upper` are dicts too, or lists in the order of `start`. A fit that does not
    converge, or whose parameters the data cannot determine, raises ConvergenceError.

    >>> m = nls("y ~ A * exp(-k * t)", {"t": [0, 1, 2, 3], "y": [8, 4, 2, 1]}, {"A": 5, "k": 1})
    >>> coef(m).round(6).to_dict()
    {'A': 8.0, 'k': 0.693147}
    """
    tree, caller = parse_formula(formula), Caller.capture()
    curve = curve_of(tree.operands[1], _parameter_sizes(start, tree))
    first = per_parameter(start, curve, np.nan, "start")
    if not np.isfinite(first).all():
        raise RStyleError("Every start value must be a finite number.")
    low, high = read_bounds(lower, upper, curve)
    if outside := [
        name for name, *three in zip(curve.names, low, first, high) if sorted(three) != three
    ]:
        raise RStyleError(
            f"The start of {listing(outside)} lies outside its bounds. Move it inside."
        )
    frame, problem = set_up(
        tree, curve, training_evaluator(data, caller), subset, weights, low, high
    )
    point = optimise(problem, first)
    origin = Origin.of("nls", formula, Source(data, caller), subset, weights)
    return Fit(
        CurveModel(
            tree, frame, origin, problem, point.theta, point.rss, point.iterations, point.offset
        )
    )


def set_up(
    tree: Chain,
    curve: Curve,
    evaluator: TrainingEvaluator,
    subset: Any,
    weights: Any,
    lower: Floats,
    upper: Floats,
) -> tuple[ModelFrame, Problem]:
    """As in R, rows are chosen by the columns themselves, and the curve is evaluated on those."""
    response = tree.operands[0]
    mentioned = [column for node in (response, *curve.inputs.values()) for column in _columns(node)]
    for node in mentioned:
        try:
            evaluator.evaluate(node)
        except FormulaError as error:
            cure = f"{error.cure} If it is a parameter, add it to start."
            raise FormulaError(error.cause, cure, error.place) from None
    columns = [node for node in mentioned if node.label in evaluator.columns]
    frame = build_frame(
        response, [n for n in columns if n.label != response.label], evaluator, subset, weights
    )
    if frame.observations < len(curve.names):
        raise DataError(
            f"The curve has {len(curve.names)} parameters, but the data has only "
            f"{plural(frame.observations, 'row')} to fit. Use more data or a simpler curve."
        )
    evaluator.columns, evaluator.rows, evaluator.index = (
        dict(frame.columns),
        len(frame),
        frame.index,
    )
    with np.errstate(all="ignore"):
        inputs = curve.read_inputs(evaluator)
    root_weights = None if frame.weights is None else np.sqrt(frame.weights)
    return frame, Problem(curve, inputs, frame.response, root_weights, lower, upper)


def _columns(node: Node) -> Iterator[Node]:
    if column_name(node) is not None:
        yield node
    else:
        for child in node.children:
            yield from _columns(child)


def _parameter_sizes(start: Any, tree: Chain) -> tuple[tuple[str, int | None], ...]:
    if not hasattr(start, "items") or not len(start):
        raise RStyleError('nls() needs a first guess for each parameter, such as start={"k": 0.1}.')
    right = {name.name for name in tree.operands[1].names}
    if unused := [name for name in start.keys() if name not in right]:  # noqa: SIM118 (a Series)
        raise FormulaError(
            f"start has {listing(unused)}, which the curve does not use. Check the spelling."
        )
    for node in tree.operands[0].names:
        if node.name in start:
            raise node.span.error(
                "The response cannot hold a parameter. Move it to the right side."
            )
    return tuple(
        (name, np.size(value) if np.size(value) > 1 else None) for name, value in start.items()
    )

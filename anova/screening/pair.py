"""The reduced and the full curve of a comparison, as formulas in x and y."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...formulae.arrays import Floats
from ...formulae.caller import Caller
from ...formulae.errors import ComparisonError, FormulaError, listing
from ...formulae.frame import training_evaluator
from ...formulae.parser import parse_formula
from ...formulae.records import record
from ...formulae.syntax import Call, Chain
from ..models.nonlinear.curve import Curve, curve_of
from ..models.nonlinear.graph import Values
from ..models.nonlinear.parameters import is_by_name, per_parameter, read_guesses
from ..models.nonlinear.search.batch import Batch
from ..models.nonlinear.search.model import Model
from ..models.nonlinear.search.structure import Structure, structure_of
from .code import is_point_by_point
from .series import Points
from .vocabulary import BINDING


@record
class Candidate:
    """One of the two curves that are compared."""

    tree: Chain
    model: Model
    functions: Caller

    @property
    def names(self) -> list[str]:
        return self.model.curve.names

    @property
    def has_x(self) -> bool:
        return any(name.name == "x" for name in self.tree.names)

    def batch(self, points: Points) -> Batch:
        root_weights = None if points.weights is None else np.sqrt(points.weights)
        return Batch(points.y, root_weights, self._inputs(points.x))

    def structure(self, batch: Batch) -> Structure:
        return structure_of(self.model.curve, batch.varying)

    def _inputs(self, x: Floats) -> Values:
        curve = self.model.curve

        def read(values: Floats) -> dict[Any, Any]:
            with np.errstate(all="ignore"):
                return curve.read_inputs(training_evaluator({"x": values}, self.functions))

        if x.shape[1] == 1 or all(map(is_point_by_point, curve.inputs.values())):
            inputs = read(x.ravel())
            return {
                k: v.reshape(x.shape) if isinstance(v, np.ndarray) else v for k, v in inputs.items()
            }
        each = [read(column) for column in x.T]  # such as max(x), which differs between series
        return {
            key: np.array([np.atleast_1d(one[key]) for one in each]).T
            if isinstance(first, np.ndarray | np.floating)
            else first
            for key, first in each[0].items()
        }


class Pair:
    """The two curves of a comparison."""

    def __init__(
        self, reduced: str, full: str, start: Any, lower: Any, upper: Any, caller: Caller
    ) -> None:
        trees = parse_formula(reduced), parse_formula(full)
        self.response = trees[0].operands[0]
        if self.response.label != trees[1].operands[0].label:
            raise ComparisonError(
                "The two formulas have different responses.", "Give both the same left side."
            )
        mentioned = [name.name for name in self.response.names]
        if mentioned != ["y"] or not is_point_by_point(self.response):
            raise self.response.span.error(
                "The left side must be y, or a function of it such as log(y)."
            )
        small, large = curves = [_curve_in_x(tree) for tree in trees]
        self.extra_df = len(large.names) - len(small.names)
        if self.extra_df < 1:
            raise ComparisonError(
                f"The full model must have more parameters than the reduced one, but it has "
                f"{len(large.names)} against {len(small.names)}. Are they the right way round?"
            )
        known = list(dict.fromkeys(large.names + small.names))
        start = _by_name(start, large, known, "start", np.nan)
        lower = _by_name(lower, large, known, "lower", -np.inf)
        upper = _by_name(upper, large, known, "upper", np.inf)
        self.is_binding = trees[1].label == BINDING
        functions = Caller({name: caller.get(name) for name in _function_roots(trees)})
        self.reduced, self.full = (
            Candidate(tree, _model(curve, start, lower, upper), functions)
            for tree, curve in zip(trees, curves)
        )

    def is_linear(self, small: Structure, large: Structure) -> bool:
        """Whether both models are linear and unbounded, so that the F test is exact."""
        bounds = [*self.reduced.model.bounds.values(), *self.full.model.bounds.values()]
        return not (small.searched or large.searched) and bool(np.isinf(bounds).all())

    def extra_bounds(self, small: Structure, large: Structure) -> tuple[float, float] | None:
        """The bounds of c, if the extra term is c times a curve in one parameter; else None."""
        graph, bounds = large.curve.graph, self.full.model.bounds
        moving = [name for name, column in large.columns.items() if graph.parameters[column]]
        if small.searched or len(large.searched) != 1 or len(moving) != 1:
            return None
        if graph.parameters[large.rest] or self.extra_df != 2:
            return None
        others = [bounds[name] for name in large.columns if name not in moving]
        if not np.isinf([*self.reduced.model.bounds.values(), *others]).all():
            return None
        low, high = bounds[moving[0]]
        return (low, high) if low <= 0 <= high else None


def _curve_in_x(tree: Chain) -> Curve:
    right = tree.operands[1]
    for name in right.names:
        if name.name == "y":
            raise name.span.error("y is the response, so it cannot be part of the curve too.")
        if name.name == "X":
            raise name.span.error("X would be a parameter. The predictor is x, in lower case.")
    mentioned = [name.name for name in right.names]
    names = [name for name in mentioned if name not in ("x", "pi", "np.pi")]
    if not names:
        raise right.span.error('This curve has no parameter to fit. For a constant, write "y ~ h".')
    if len(names) > 1 and "x" not in mentioned:
        raise right.span.error(
            f"This curve has no x, so {listing(names)} would all be parameters. Call the "
            "predictor x here, whatever its name in the data."
        )
    return curve_of(right, tuple((name, None) for name in names))


def _function_roots(trees: tuple[Chain, Chain]) -> set[str]:
    calls = (node for tree in trees for node in tree.walk() if isinstance(node, Call))
    return {call.function.partition(".")[0] for call in calls}


def _by_name(
    given: Any, full: Curve, known: list[str], what: str, default: float
) -> dict[str, Any]:
    if not is_by_name(given):  # a list, in the order of the full model's parameters
        numbers = per_parameter(given, full, default, what, {})
        return {name: value for name, value in zip(full.names, numbers) if not np.isnan(value)}
    if unknown := [name for name, _ in given.items() if name not in known]:
        raise FormulaError(
            f"{what} names {listing(unknown)}, but the parameters are {listing(known)}."
        )
    return dict(given.items())


def _model(curve: Curve, *given: dict[str, Any]) -> Model:
    start, lower, upper = ({k: v for k, v in each.items() if k in curve.names} for each in given)
    first, low, high = (part.tolist() for part in read_guesses(curve, start, lower, upper, {}))
    known = {name: value for name, value in zip(curve.names, first) if not np.isnan(value)}
    return Model(curve, dict(zip(curve.names, zip(low, high))), known, at_peaks=True)

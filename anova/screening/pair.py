"""The reduced and the full curve of a comparison, as formulas in x and y."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.caller import Caller
from ...formulae.errors import ComparisonError, FormulaError, RStyleError, listing
from ...formulae.evaluate import r_name
from ...formulae.frame import training_evaluator
from ...formulae.functions import ELEMENTWISE
from ...formulae.parser import parse_formula
from ...formulae.syntax import Call, Chain, Index, Node
from ..models.nonlinear.curve import Curve, curve_of, per_parameter, read_bounds
from ..models.nonlinear.fit import CurveModel
from ..models.nonlinear.nls import set_up
from ..models.nonlinear.optimise import point_at
from ..models.nonlinear.search.batch import Batch
from ..models.nonlinear.search.scan import Found, search
from ..models.nonlinear.search.structure import structure_of
from ..models.origin import Origin, Source
from .series import SeriesSet

LINE = "y ~ a * x + h"
BINDING = "y ~ a * x + h + c * x/(d + x)"

_POINT_BY_POINT = {*ELEMENTWISE, "log", "I", "ifelse", "pmax", "pmin", "round"}


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two curves, with its bounds and any start values."""

    tree: Chain
    curve: Curve
    bounds: dict[str, tuple[float, float]]
    start: dict[str, float]
    functions: Caller

    def search(self, x: Floats, y: Floats, root_weights: Floats | None) -> Found:
        return search(
            structure_of(self.curve),
            Batch(x, y, root_weights, self._inputs(x)),
            self.bounds,
            self.start,
        )

    def _inputs(self, x: Floats) -> dict[str, Any]:
        def read(values: Floats) -> dict[str, Any]:
            with np.errstate(all="ignore"):
                return self.curve.read_inputs(training_evaluator({"x": values}, self.functions))

        if x.shape[1] == 1 or all(map(is_point_by_point, self.curve.inputs.values())):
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

    def fit(
        self, data: SeriesSet, position: int, estimates: Floats, rss: float, steps: int
    ) -> CurveModel:
        """One series' result as an ordinary fit."""
        points = data.points_of(position)
        table = pd.DataFrame({name: data.at(name, points) for name in "xy"}, data.labels_at(points))
        weights = data.weights_at(points)
        lower, upper = np.array(list(self.bounds.values())).T
        evaluator = training_evaluator(table, self.functions)
        frame, problem = set_up(self.tree, self.curve, evaluator, None, weights, lower, upper)
        origin = Origin.of("nls", self.tree.label, Source(table), None, weights)
        with np.errstate(all="ignore"):
            point = point_at(problem, estimates)
        return CurveModel(
            self.tree,
            frame,
            origin,
            problem,
            estimates,
            rss,
            steps,
            point.offset if point else np.nan,
        )


def is_point_by_point(node: Node) -> bool:
    return not any(
        isinstance(inner, Index)
        or (
            isinstance(inner, Call)
            and r_name(inner.function).removeprefix("np.") not in _POINT_BY_POINT
        )
        for inner in node.walk()
    )


class Pair:
    """The two curves of a comparison."""

    def __init__(
        self, reduced: str, full: str, start: Any, lower: Any, upper: Any, caller: Caller
    ) -> None:
        trees = parse_formula(reduced), parse_formula(full)
        self.response = trees[0].operands[0]
        if self.response.label != trees[1].operands[0].label:
            raise ComparisonError(
                "The two formulas have different responses. Give both the same left side."
            )
        if [name.name for name in self.response.names] != ["y"] or not is_point_by_point(
            self.response
        ):
            raise self.response.span.error(
                "The left side must be y, or a function of it such as log(y)."
            )
        small, large = curves = [_curve_in_x(tree) for tree in trees]
        if len(large.names) <= len(small.names):
            raise ComparisonError(
                f"The full model must have more parameters than the reduced one, but it has "
                f"{len(large.names)} against {len(small.names)}. Are they the right way round?"
            )
        known = list(dict.fromkeys(large.names + small.names))
        start, lower, upper = (
            _by_name(given, large, known, what)
            for given, what in ((start, "start"), (lower, "lower"), (upper, "upper"))
        )
        self.is_binding = trees[1].label == BINDING
        if self.is_binding:
            lower["d"] = max(lower.get("d", 0), 0)
        functions = Caller({name: caller.get(name) for name in _function_roots(trees)})
        self.reduced, self.full = (
            _side(t, c, start, lower, upper, functions) for t, c in zip(trees, curves)
        )

    @property
    def extra_bounds(self) -> tuple[float, float] | None:
        """The bounds of c, if the extra term is c times a curve in one parameter; else None."""
        small, large = structure_of(self.reduced.curve), structure_of(self.full.curve)
        graph = large.curve.graph
        moving = [name for name, column in large.columns.items() if graph.parameters[column]]
        others = [
            *self.reduced.bounds.values(),
            *(self.full.bounds[n] for n in large.columns if n not in moving),
        ]
        if (
            small.searched
            or len(large.searched) != 1
            or len(moving) != 1
            or graph.parameters[large.rest]
        ):
            return None
        low, high = self.full.bounds[moving[0]]
        fits_formula = len(large.columns) == len(small.columns) + 1 and np.isinf(others).all()
        return (low, high) if fits_formula and low <= 0 <= high else None


def _curve_in_x(tree: Chain) -> Curve:
    right = tree.operands[1]
    for name in right.names:
        if name.name == "y":
            raise name.span.error("y is the response, so it cannot be part of the curve too.")
    names = [name.name for name in right.names if name.name not in ("x", "pi", "np.pi")]
    if not names:
        raise right.span.error('This curve has no parameter to fit. For a constant, write "y ~ h".')
    return curve_of(right, tuple((name, None) for name in names))


def _function_roots(trees: tuple[Chain, Chain]) -> set[str]:
    calls = (node for tree in trees for node in tree.walk() if isinstance(node, Call))
    return {call.function.partition(".")[0] for call in calls}


def _by_name(given: Any, full: Curve, known: list[str], what: str) -> dict[str, float]:
    if given is None:
        return {}
    if not hasattr(given, "items"):  # a list, in the order of the full model's parameters
        return dict(zip(full.names, per_parameter(given, full, np.nan, what).tolist()))
    if unknown := [name for name, _ in given.items() if name not in known]:
        raise FormulaError(
            f"{what} names {listing(unknown)}, but the parameters are {listing(known)}."
        )
    return dict(given.items())


def _side(
    tree: Chain,
    curve: Curve,
    start: Mapping[str, float],
    lower: Mapping[str, float],
    upper: Mapping[str, float],
    functions: Caller,
) -> Side:
    own_start, own_lower, own_upper = (
        {k: v for k, v in given.items() if k in curve.names} for given in (start, lower, upper)
    )
    low, high = read_bounds(own_lower, own_upper, curve)
    first = np.clip(per_parameter(own_start, curve, np.nan, "start"), low, high)
    if any(not np.isfinite(value) for name, value in zip(curve.names, first) if name in own_start):
        raise RStyleError("Every start value must be a finite number.")
    bounds = dict(zip(curve.names, zip(low.tolist(), high.tolist())))
    return Side(
        tree,
        curve,
        bounds,
        {n: v for n, v in zip(curve.names, first.tolist()) if n in own_start},
        functions,
    )

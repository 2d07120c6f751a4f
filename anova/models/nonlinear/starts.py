"""Fitting a curve without start values: the global search finds them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import ConvergenceError
from ....formulae.syntax import Name, Node
from .optimise import Point, Problem, optimise, point_at
from .search.batch import Batch, as_column
from .search.model import PATIENT, Model
from .search.scan import search
from .self_starters import self_starting_calls

_MOST_POINTS = 2000  # are enough to find a start


@np.errstate(all="ignore")
def optimise_without_start(problem: Problem, partial: Floats, tree: Node) -> Point:
    """The best optimum that the search leads to. `partial` has NaN where no start was given."""
    points, failure = [], None
    for start in searched_starts(problem, partial):
        try:
            points.append(optimise(problem, start))
        except ConvergenceError as error:
            failure = failure or error
    if not points:
        raise failure or ConvergenceError(
            "The search found no values at which the curve is defined for every row.",
            "Look for a division by 0, or the log or root of a negative, and check the bounds.",
        )
    best = min(points, key=lambda point: point.rss)
    theta = _in_usual_order(best.theta, problem, tree)
    return best if theta is best.theta else point_at(problem, theta, best.iterations) or best


def searched_starts(
    problem: Problem, partial: Floats, hints: Sequence[Mapping[str, float]] = ()
) -> Iterator[Floats]:
    """The best fit of one curve to all the rows and, if there are groups, of one to each."""
    curve = problem.curve
    places = {name: curve.places_of(name) for name in curve.unknowns}
    model = Model(
        curve,
        {name: (problem.lower[at].min(), problem.upper[at].max()) for name, at in places.items()},
        {name: partial[at].mean() for name, at in places.items() if np.isfinite(partial[at]).all()},
        any_sign=True,
    )
    batch = Batch(problem.y, problem.root_weights, problem.inputs).changed(as_column)

    def best_fit(rows: Batch) -> Floats:
        tries = [{name: np.full(1, value) for name, value in hint.items()} for hint in hints]
        found = search(model, rows.thinned(_MOST_POINTS), tries, PATIENT)
        return np.where(np.isfinite(found.rss), found.estimates, np.nan)[:, 0]

    pooled = partial.copy()
    for at, value in zip(places.values(), best_fit(batch)):
        pooled[at] = value
    if np.isfinite(pooled).all():
        yield np.clip(pooled, problem.lower, problem.upper)
    if curve.grouped:
        selector = next(iter(curve.grouped.values())).selector
        groups = np.broadcast_to(problem.inputs[selector], len(problem.y))
        fits = np.array(
            [best_fit(batch.rows(np.flatnonzero(groups == g))) for g in np.unique(groups)]
        )
        apart = pooled.copy()
        for (name, at), values in zip(places.items(), fits.T):
            is_own = name in curve.grouped and curve.grouped[name].selector == selector
            apart[at] = values if is_own else np.median(values)
        if np.isfinite(apart).all():
            yield np.clip(apart, problem.lower, problem.upper)


def _in_usual_order(theta: Floats, problem: Problem, tree: Node) -> Floats:
    """Two exponentials fit as well in either order. R's self-starters settle which is which."""
    names = problem.curve.names
    for starter, arguments in self_starting_calls(tree):
        nodes = [arguments[slot] for pair in starter.exchangeable for slot in pair]
        if not nodes or not all(isinstance(node, Name) and node.name in names for node in nodes):
            continue
        pairs = np.reshape([names.index(node.label) for node in nodes], (-1, 2))
        other = theta.copy()
        other[pairs] = theta[pairs[:, ::-1]]
        is_same_fit = np.allclose(
            problem.residuals(other), problem.residuals(theta), 1e-6, 1e-9 * problem.size**0.5
        )
        is_allowed = ((problem.lower <= other) & (other <= problem.upper)).all()
        if theta[pairs[0, 0]] < theta[pairs[0, 1]] and is_same_fit and is_allowed:
            theta = other
    return theta

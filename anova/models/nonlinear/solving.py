"""From the arguments of `nls` to its optimum."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ....formulae.errors import FormulaError, plural, quoted
from ....formulae.frame import ModelFrame
from ....formulae.syntax import Chain
from ....formulae.training import TrainingEvaluator
from ....formulae.values import as_factor
from .curve import Size, curve_of
from .optimise import Point, Problem, optimise
from .parameters import parameter_sizes, read_guesses
from .rows import problem_of, read_rows

Levels = Mapping[str, tuple[str, ...]]  # the groups of each parameter that has a value for each


def solve_call(
    tree: Chain, evaluator: TrainingEvaluator, subset: Any, weights: Any, guesses: Mapping[str, Any]
) -> tuple[ModelFrame, Problem, Point, Levels]:
    """`guesses` has the arguments start, lower and upper."""
    sizes = parameter_sizes(guesses["start"], tree)
    curve = curve_of(tree.operands[1], tuple(sizes.items()))
    frame, inputs = read_rows(tree, curve, evaluator, subset, weights)
    levels = {
        each.name: as_factor(evaluator.evaluate(each.factor)).levels
        for each in curve.grouped.values()
    }
    if levels:  # only now is it known how many values such a parameter has
        curve = curve_of(tree.operands[1], tuple(_with_levels(sizes, levels).items()))
    start, lower, upper = read_guesses(curve, **guesses, levels=levels)
    problem = problem_of(curve, frame, inputs, lower, upper)
    if np.isnan(start).any():
        from .starts import optimise_without_start  # the search is slow to import

        return frame, problem, optimise_without_start(problem, start, tree), levels
    return frame, problem, optimise(problem, start), levels


def _with_levels(sizes: Mapping[str, Size], levels: Levels) -> dict[str, Size]:
    for name, own in levels.items():
        if sizes[name] not in ((), len(own)):
            raise FormulaError(
                f"{name} needs {plural(len(own), 'start value')}, one for each of {quoted(own)}.",
                "One number will do for all.",
            )
    return {name: levels[name] if size == () else size for name, size in sizes.items()}

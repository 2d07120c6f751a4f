"""The values of a parameter that bring its landmark among the data. See landmarks.py."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from .....formulae.arrays import Floats
from ..graph import Graph, Values
from .landmarks import Landmark, Role
from .structure import Structure

_LOG_BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}
_GENTLEST, _STEEPEST = 0.25, 8.0  # exponents


def marks(structure: Structure, name: str, values: Values, y: Floats) -> Floats:
    """Values for the parameter, or for exp(m) if it is a log, down the first axis.

    A rate, exponent or frequency gets the two ends of its range. The rest get one for each point.
    """
    landmark, graph = structure.landmarks[name], structure.curve.graph
    path, role = landmark.path[landmark.logged :], landmark.role
    if role is Role.SIZE:
        return _by_units(structure, name, values, y)
    if role is Role.PHASE:
        return _undo(graph, path, _pair(-np.pi, np.pi, y), values)
    if role is Role.EXPONENT:
        return _undo(graph, path, _exponents(structure, landmark, values, y), values)
    if role is Role.LEVEL:
        while len(path) > 1 and graph.steps[path[-1]].operation in ("+", "-"):
            path = path[:-1]
        return _undo(graph, path, y, values)
    if role in (Role.RATE, Role.FREQUENCY):
        return _rates(structure, landmark, values, y)
    operation, inputs, _ = graph.steps[landmark.meeting]
    others = [at for at in inputs if at != path[-1]]
    target = graph.evaluate(others, values)[0] if others else 1.0  # a log is 0 at 1
    is_crossing = role is Role.PLACE and operation == "+"
    return _undo(graph, path, -target if is_crossing else target, values)


def parameter_values(structure: Structure, name: str, sizes: Floats, values: Values) -> Floats:
    """The parameter itself, from values on the scale of its marks."""
    landmark, graph = structure.landmarks[name], structure.curve.graph
    if is_base(structure, name):
        return _undo(graph, landmark.path, np.exp(sizes), values)
    return _undo(graph, landmark.path[: landmark.logged + 1], sizes, values)


def is_base(structure: Structure, name: str) -> bool:
    """Whether the parameter is b in b^x. Its marks are then those of log(b)."""
    landmark = structure.landmarks[name]
    operation, inputs, _ = structure.curve.graph.steps[landmark.meeting]
    return landmark.role is Role.RATE and operation == "^" and inputs[0] == landmark.path[-1]


def extent(values: Any) -> tuple[Floats, Floats]:
    """The least and greatest finite values down the first axis."""
    finite = np.where(np.isfinite(values), values, np.nan)
    return np.fmin.reduce(finite), np.fmax.reduce(finite)


def size_range(values: Floats) -> tuple[Floats, Floats]:
    """The least and greatest sizes that the values tell apart."""
    sizes = np.abs(values)
    least, most = extent(np.where(sizes > 0, sizes, np.nan))
    spacing = (most - extent(sizes)[0]) / len(sizes)
    least = np.where(spacing > 0, np.minimum(least, spacing), least)
    return np.nan_to_num(least, nan=1), np.nan_to_num(most, nan=1)


def _pair(first: Any, second: Any, like: Floats) -> Floats:
    ones = np.ones((1,) * (like.ndim - 1))
    return np.array(np.broadcast_arrays(first * ones, second * ones))


def _steps_of(factor: Floats, is_shifted: bool = False) -> Floats:
    """The least step at either end of a rate's factor, and its greatest size."""
    low, high = extent(factor)
    inward = np.concatenate([factor - low, high - factor])
    least = extent(np.where(inward > 1e-9 * (high - low), inward, np.nan))[0]
    most = np.maximum(high - low, 0 if is_shifted else np.maximum(high, -low))
    least = np.fmin(least, np.where(high > low, (high - low) / len(factor), most))
    return np.array([least, most])


def _span_of(factor: Floats) -> Floats:
    low, high = extent(factor)
    return np.asarray(high - low)[None]


def _rates(structure: Structure, landmark: Landmark, values: Values, y: Floats) -> Floats:
    graph, path = structure.curve.graph, landmark.path[landmark.logged :]
    operation, inputs, _ = graph.steps[landmark.meeting]
    if operation == "^" and inputs[0] == path[-1]:
        return np.asarray(1 / _steps_of(graph.evaluate(inputs[1:], values)[0]))
    # What is added to the argument only shifts the curve, so sums are passed over.
    shifts = {at for at in path if at in structure.varying}
    if landmark.role is Role.RATE:
        unit = 1 / np.log(graph.evaluate(inputs[:1], values)[0]) if operation == "^" else 1.0
        return _undo(
            graph, path, unit, values, partial(_steps_of, is_shifted=landmark.is_shifted), shifts
        )
    x = np.sort(varying_inputs(structure, landmark.meeting, values)[0], axis=0)
    gaps = np.count_nonzero(np.diff(x, axis=0), axis=0)
    # From a quarter of a cycle over the whole range, to half a cycle between two points.
    return _undo(graph, path, _pair(np.pi / 2, np.pi * gaps, y), values, _span_of, shifts)


def varying_inputs(structure: Structure, step: int, values: Values) -> list[Floats]:
    graph = structure.curve.graph
    used = [at for at in graph.needed_for([step]) if at in structure.varying]
    return graph.evaluate([at for at in used if not graph.steps[at].inputs], values)


def _exponents(structure: Structure, landmark: Landmark, values: Values, y: Floats) -> Floats:
    x = varying_inputs(structure, landmark.meeting, values)[0]
    (span,) = _span_of(np.log(np.abs(x)))
    return _pair(_GENTLEST, np.where(span > 0, np.maximum(_STEEPEST, _STEEPEST / span), 8), y)


def _by_units(structure: Structure, name: str, values: Values, y: Floats) -> Floats:
    powers = structure.units[name]
    if powers is None:  # inside the user's own function: it may be like x, like 1/x or like 1
        inputs = varying_inputs(structure, structure.curve.value, values)
        numbers = [each for each in inputs if each.dtype.kind == "f"]
        ends = [np.array(size_range(x)) ** power for x in numbers for power in (1, -1)]
        return np.concatenate(np.broadcast_arrays(_pair(1.0, 1.0, y), *ends))
    low, high = _pair(1.0, 1.0, y)
    for key, power in powers.items():
        given = y if key is None else values[key] * np.ones((1,) * y.ndim)
        least, most = np.array(size_range(given))[:: int(np.sign(power))] ** power
        low, high = low * least, high * most
    return _pair(low, high, y)


def _undo(
    graph: Graph,
    path: Sequence[int],
    target: Any,
    values: Values,
    summary: Callable[[Floats], Floats] | None = None,
    shifts: Collection[int] = (),
) -> Floats:
    """The value of the path's first step that gives its last one the value `target`."""
    for inner, outer in zip(path[-2::-1], path[:0:-1]):
        operation, inputs, _ = graph.steps[outer]
        if outer in shifts and operation in ("+", "-"):
            continue
        others = graph.evaluate([at for at in inputs if at != inner], values)
        if summary and others and np.ndim(others[0]) and len(others[0]) > 1:
            others = [summary(others[0])]
        target = _undo_step(operation, inputs[0] == inner, target, *others)
    return np.asarray(target, float)


def _undo_step(operation: str, is_first: bool, target: Any, other: Any = None) -> Any:
    match operation:
        case "+":
            return target - other
        case "-":
            return target + other if is_first else other - target
        case "*":
            return np.sqrt(np.abs(target)) if other is None else target / other
        case "/":
            return target * other if is_first else other / target
        case "^" if is_first:
            return np.abs(target) ** (1 / other)
        case "^":
            return np.log(np.abs(target)) / np.log(other)
        case "negative":
            return -target
        case "exp":
            return np.log(np.abs(target))
        case "sqrt":
            return target**2
        case "abs":
            return target
    return _LOG_BASES[operation] ** target

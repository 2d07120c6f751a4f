"""Calling and differentiating a user's function, whose formula we cannot see."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ....formulae.arrays import Floats

_RELATIVE_STEP = 6e-6  # the cube root of machine precision suits a central difference


def call_per_series(function: Callable[..., Floats], *arguments: Any) -> Floats:
    """The function sees one series at a time, with each parameter as a plain number."""
    batch = np.broadcast_shapes(*(np.shape(argument)[1:] for argument in arguments))
    if not batch:
        return function(*arguments)
    spread = [np.broadcast_to(a, (len(a), *batch)) if np.ndim(a) > 1 else a for a in arguments]
    results = [
        np.atleast_1d(function(*(_one_series(a, at) for a in spread))) for at in np.ndindex(batch)
    ]
    return np.stack(results, axis=-1).reshape(-1, *batch)


def _one_series(argument: Any, at: tuple[int, ...]) -> Any:
    if np.ndim(argument) < 2:
        return argument
    return argument[(0 if len(argument) == 1 else slice(None), *at)]


def directional_slope(parameter: Any, function: Callable[..., Floats], *both: Any) -> Floats:
    """The slope of function(arguments) in a parameter, given each argument's slope in it."""
    arguments, slopes = both[: len(both) // 2], both[len(both) // 2 :]

    def moved(step: Any) -> Floats:
        shifted = (a + step * s if np.any(s) else a for a, s in zip(arguments, slopes))
        return call_per_series(function, *shifted)

    step = _RELATIVE_STEP * np.where(parameter == 0, 1, np.abs(parameter))
    for _ in range(6):
        above, below = moved(step), moved(-step)
        slope = (above - below) / (2 * step)
        # A parameter that is nearly 0 gives a step that rounding swallows, so it is lengthened.
        change, size = (np.abs(np.atleast_1d(v)).max(axis=0) for v in (above - below, above))
        if not (lost := change < 1e-9 * size).any():
            break
        step = np.where(lost, 1000 * step, step)
    return np.asarray(slope)

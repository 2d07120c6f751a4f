"""Mathematical functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

from ..arrays import Floats
from ..errors import FormulaError, plural, warn
from ..operators import common_length, like
from ..times import in_common_unit, in_unit_of
from ..values import Numbers, Value, as_floats, as_vector
from .registry import Context, r_function

ELEMENTWISE: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("abs", "sign", "sqrt", "floor", "trunc", "exp")},
    **{name: getattr(np, name) for name in ("expm1", "log2", "log10", "log1p")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{"a" + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan")},
    **{"a" + name: getattr(np, "arc" + name) for name in ("sinh", "cosh", "tanh")},
    "ceiling": np.ceil,
    "gamma": special.gamma,
    "lgamma": special.gammaln,
    "pnorm": special.ndtr,
    "qnorm": special.ndtri,
    "plogis": special.expit,
    "qlogis": special.logit,
}


def _elementwise(function: Callable[[Floats], Floats], x: Value, context: Context) -> Value:
    numbers = as_floats(x)
    result = function(numbers)
    if undefined := np.count_nonzero(np.isnan(result)):
        undefined -= np.count_nonzero(np.isnan(numbers))
    if undefined:
        warn(
            f"{context.call.label} is undefined for {plural(int(undefined), 'value')}, "
            "which will count as missing."
        )
    return like(x, result)


def _register_elementwise(name: str) -> None:
    @r_function(name)
    def apply(x: Value, *, context: Context) -> Value:
        return _elementwise(ELEMENTWISE[name], x, context)


@r_function("log")
def log(x: Value, base: float | None = None, *, context: Context) -> Value:
    if base is None:
        return _elementwise(np.log, x, context)
    if base <= 0 or base == 1:
        raise FormulaError("The base of a logarithm must be above 0, and not 1.")
    exact = {10.0: np.log10, 2.0: np.log2}.get(base)
    return _elementwise(exact or (lambda numbers: np.log(numbers) / np.log(base)), x, context)


@r_function("round")
def round_(x: Value, digits: int = 0) -> Value:
    numbers = as_floats(x)
    if digits == 0 or abs(digits) > 300:
        return like(x, numbers if digits > 0 else np.rint(numbers) * (digits == 0))
    # The nearer neighbour wins, and the even one on a tie, measured on the stored values.
    scale = 10.0**digits
    below = np.floor(numbers * scale)
    low, high = below / scale, np.ceil(numbers * scale) / scale
    down, up = numbers - low, high - numbers
    return like(x, np.where((down < up) | ((down == up) & (below % 2 == 0)), low, high))


@r_function("signif")
def signif(x: Value, digits: int = 6) -> Value:
    numbers = as_floats(x)
    # As in R, the scaled value is rounded, so 0.35 is a tie although it is stored as 0.3499...
    places = max(digits, 1) - 1 - np.floor(np.log10(np.abs(numbers)))
    scale = 10.0 ** np.abs(places)
    rounded = np.where(
        places < 0, np.rint(numbers / scale) * scale, np.rint(numbers * scale) / scale
    )
    return like(x, np.where(np.isfinite(rounded) & (digits <= 15), rounded, numbers))


@r_function("atan2")
def atan2(y: Floats, x: Floats) -> Value:
    common_length([y, x])
    return Numbers(np.arctan2(y, x))


@r_function("pmax")
def pmax(*values: Value, na_rm: bool = False) -> Value:
    return _extreme(np.fmax if na_rm else np.maximum, values)


@r_function("pmin")
def pmin(*values: Value, na_rm: bool = False) -> Value:
    return _extreme(np.fmin if na_rm else np.minimum, values)


def _extreme(choose: np.ufunc, values: Sequence[Value]) -> Value:
    common_length(values)
    vectors = in_common_unit([as_vector(value) for value in values])
    return in_unit_of(vectors[0], reduce(choose, map(as_floats, vectors)))


for _name in ELEMENTWISE:
    _register_elementwise(_name)

"""Mathematical functions and summaries."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

from ..arrays import Floats
from ..errors import DataError, FormulaError, plural, warn
from ..operators import common_length, like
from ..values import Numbers, Value, as_floats, scalar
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
def signif(x: Floats, digits: int = 6) -> Value:
    places = min(max(digits, 1), 17) - 1
    return Numbers(np.array([float(f"{number:.{places}e}") for number in x.tolist()]))


@r_function("atan2")
def atan2(y: Floats, x: Floats) -> Value:
    common_length([y, x])
    return Numbers(np.arctan2(y, x))


@r_function("pmax")
def pmax(*values: Floats, na_rm: bool = False) -> Value:
    common_length(values)
    return Numbers(reduce(np.fmax if na_rm else np.maximum, values))


@r_function("pmin")
def pmin(*values: Floats, na_rm: bool = False) -> Value:
    common_length(values)
    return Numbers(reduce(np.fmin if na_rm else np.minimum, values))


def _present(x: Floats, na_rm: bool) -> Floats:
    x = x[~np.isnan(x)] if na_rm else x
    return x if len(x) else np.array([np.nan])


def _variance(x: Floats) -> float:
    return float(np.var(x, ddof=1)) if len(x) > 1 else np.nan


def _register_summary(name: str, summarise: Callable[[Floats], Any]) -> None:
    @r_function(name)
    def apply(*x: Floats, na_rm: bool = False) -> Value:
        if len(x) > 1 and name not in ("min", "max", "sum", "range"):
            raise FormulaError(f"{name}() takes one variable, and perhaps na.rm = TRUE.")
        return Numbers(np.atleast_1d(summarise(_present(np.concatenate(x), na_rm))))


_SUMMARIES: dict[str, Callable[[Floats], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "var": _variance,
    "sd": lambda x: np.sqrt(_variance(x)),
    "range": lambda x: np.array([x.min(), x.max()]),
    "IQR": lambda x: np.diff(np.quantile(x, [0.25, 0.75])),
}


@r_function("quantile")
def quantile(x: Floats, probs: Floats | None = None, na_rm: bool = False) -> Value:
    probs = np.linspace(0, 1, 5) if probs is None else probs
    if not ((probs >= 0) & (probs <= 1)).all():
        raise FormulaError("The probabilities of quantile() must lie between 0 and 1.")
    if not na_rm and np.isnan(x).any():
        raise DataError("quantile() is given missing values. Add na.rm = TRUE.")
    return Numbers(np.quantile(_present(x, na_rm), probs))


@r_function("length")
def length(x: Value) -> Value:
    return scalar(len(x), "integer")


@r_function("rank")
def rank(x: Floats) -> Value:
    ordered = np.sort(x)
    ranks = (np.searchsorted(ordered, x) + np.searchsorted(ordered, x, "right") + 1) / 2
    missing = np.isnan(x)
    ranks[missing] = np.arange(len(x) - missing.sum(), len(x)) + 1  # R ranks them last
    return Numbers(ranks)


@r_function("cumsum")
def cumsum(x: Floats) -> Value:
    return Numbers(np.cumsum(x))


for _name in ELEMENTWISE:
    _register_elementwise(_name)
for _name, _summarise in _SUMMARIES.items():
    _register_summary(_name, _summarise)

"""Functions of a whole column: summaries, ranks, running totals and differences."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import DataError, FormulaError
from ..operators import apply_binary
from ..options import choose
from ..times import in_unit_of
from ..values import Numbers, Value, as_floats, as_vector, scalar
from .registry import r_function
from .vectors import combine


def _variance(x: Floats) -> float:
    return float(np.var(x, ddof=1)) if len(x) > 1 else np.nan


SUMMARIES: dict[str, Callable[[Floats], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "var": _variance,
    "sd": lambda x: np.sqrt(_variance(x)),
    "IQR": lambda x: np.diff(np.quantile(x, [0.25, 0.75]))[0],
}


def _present(x: Value, na_rm: bool) -> Floats:
    numbers = as_floats(x).ravel()
    return numbers[~np.isnan(numbers)] if na_rm else numbers


def _register_summary(name: str) -> None:
    @r_function(name, reach="summary")
    def apply(x: Value, *, na_rm: bool = False) -> Value:
        numbers = _present(as_vector(x), na_rm)
        result = np.array([SUMMARIES[name](numbers) if len(numbers) else np.nan])
        return in_unit_of(x, result) if name in ("mean", "median") else Numbers(result)


@r_function("sum", reach="summary")
def sum_(*x: Value, na_rm: bool = False) -> Value:
    return scalar(_present(combine(*x), na_rm).sum())


@r_function("range", reach="summary")
def range_(*x: Value, na_rm: bool = False) -> Value:
    joined = combine(*x)
    numbers = _present(joined, na_rm)
    if not len(numbers):
        return Numbers(np.array([np.inf, -np.inf]))
    if (
        isinstance(joined, Numbers)
        and joined.remainders is not None
        and not np.isnan(numbers).any()
    ):
        return joined.take(np.argsort(joined.exactly())[[0, len(numbers) - 1]])
    return in_unit_of(joined, np.array([numbers.min(), numbers.max()]))


@r_function("min", reach="summary")
def min_(*x: Value, na_rm: bool = False) -> Value:
    return range_(*x, na_rm=na_rm).take(slice(1))


@r_function("max", reach="summary")
def max_(*x: Value, na_rm: bool = False) -> Value:
    return range_(*x, na_rm=na_rm).take(slice(1, 2))


@r_function("quantile", reach="summary")
def quantile(x: Value, probs: Floats | None = None, na_rm: bool = False) -> Value:
    probs = np.linspace(0, 1, 5) if probs is None else probs
    if not ((probs >= 0) & (probs <= 1)).all():
        raise FormulaError("The probabilities of quantile() must lie between 0 and 1.")
    numbers = _present(as_vector(x), na_rm)
    if np.isnan(numbers).any():
        raise DataError("quantile() is given missing values.", "Add na.rm = TRUE.")
    return in_unit_of(x, np.quantile(numbers if len(numbers) else [np.nan], probs))


@r_function("length", reach="summary")
def length(x: Value) -> Value:
    return scalar(len(x), "integer")


@r_function("rank", reach="column")
def rank(x: Value, *, ties_method: str = "average") -> Value:
    method = choose("ties.method", ties_method, ("average", "first", "min", "max"))
    x = as_vector(x)
    numbers = as_floats(x)
    if isinstance(x, Numbers) and x.remainders is not None:
        numbers = np.where(x.missing(), np.nan, np.unique(x.exactly(), return_inverse=True)[1])
    ranks = pd.Series(numbers).rank(method=method).to_numpy(copy=True)  # type: ignore[arg-type]
    missing = np.isnan(numbers)
    ranks[missing] = np.arange(len(x) - missing.sum(), len(x)) + 1  # R ranks them last
    return Numbers(ranks)


@r_function("cumsum", reach="column")
def cumsum(x: Floats) -> Value:
    return Numbers(np.cumsum(x))


@r_function("diff", reach="column")
def diff(x: Value, lag: int = 1, differences: int = 1) -> Value:
    if min(lag, differences) < 1 or lag * differences >= len(x):
        raise FormulaError(
            "lag and differences must be 1 or more, and must leave some values to compare."
        )
    for _ in range(differences):
        x = apply_binary("-", x.take(slice(lag, None)), x.take(slice(-lag)))
    return x


for _name in ("mean", "median", "var", "sd", "IQR"):
    _register_summary(_name)

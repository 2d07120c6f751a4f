"""Users' x, y and weights, wide or long, as one list of points grouped into series."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.caller import Caller
from ...formulae.columns import Table, is_table, lined_up, to_value
from ...formulae.errors import DataError, plural, quoted
from ...formulae.frame import training_evaluator
from ...formulae.parser import parse
from ...formulae.stray_text import check_not_measurement
from ...formulae.syntax import Node
from ...formulae.values import Factor, as_floats

_BATCH_POINTS = 2**15


@dataclass(frozen=True, eq=False)
class SeriesSet:
    """The complete points of every series, one series after another."""

    names: pd.Index[Any]
    sizes: Ints
    x: Floats
    y: Floats
    response: Floats  # the left side of the formulas
    weights: Floats | None
    rows: Ints  # of each point, in `index`
    index: pd.Index[Any]
    faults: dict[int, str]  # series that cannot be read, and why
    x_name: str
    y_name: str

    def points_of(self, position: int) -> slice:
        start = int(self.sizes[:position].sum())
        return slice(start, start + int(self.sizes[position]))

    def batches(self) -> Iterator[tuple[Ints, Ints]]:
        """Series of one length, a few at a time, and their points as a (points, series) table."""
        starts = np.cumsum(self.sizes) - self.sizes
        for size in np.unique(self.sizes):
            alike = np.flatnonzero(self.sizes == size)
            for series in np.array_split(
                alike, min(len(alike), 1 + len(alike) * size // _BATCH_POINTS)
            ):
                yield series, starts[series] + np.arange(size)[:, None]


def read_series(
    x: Any, y: Any, by: Any, weights: Any, response: Node, caller: Caller, single: bool
) -> SeriesSet:
    faults: dict[int, str] = {}
    index = next(
        (given.index for given in (y, x) if isinstance(given, pd.Series | pd.DataFrame)), None
    )
    names, table = _columns_of(y, "y", index, None if single or by is not None else faults)
    index = pd.RangeIndex(1, len(table) + 1) if index is None or len(index) != len(table) else index
    if (single or by is not None) and table.shape[1] != 1:
        raise DataError("y must be one column here. For a column per series, use screen(x, y).")
    if not table.size:
        raise DataError("y has no values.")

    def flat(given: Any, name: str) -> Floats:
        own_names, numbers = _columns_of(given, name, index, None)
        if len(numbers) != len(table) or numbers.shape[1] not in (1, table.shape[1]):
            raise DataError(
                f"{name} has {plural(len(numbers), 'row')} and "
                f"{plural(numbers.shape[1], 'column')}, "
                f"but y has {len(table):,} and {table.shape[1]:,}. y needs a row for each x, and a "
                "column for each series."
            )
        if not own_names.equals(names) and names.is_unique and set(own_names) == set(names):
            numbers = numbers[:, own_names.get_indexer(names)]
        return np.broadcast_to(numbers, table.shape).ravel(order="F")

    columns = {"x": flat(x, "x"), "y": table.ravel(order="F")}
    evaluator = training_evaluator(columns, caller)
    with np.errstate(all="ignore"):
        columns["response"] = as_floats(evaluator.evaluate(response))
        if weights is not None:
            given = (
                as_floats(evaluator.evaluate(parse(weights)))
                if isinstance(weights, str)
                else flat(weights, "weights")
            )
            columns["weights"] = np.broadcast_to(given, table.size)
    if by is None:
        series = np.repeat(np.arange(table.shape[1]), len(table))
    else:
        series, names = _groups(by, index)
    if not names.is_unique:
        raise DataError(
            f"Two series are both named {quoted(names[names.duplicated()][:1])}. Rename one."
        )

    complete = ~np.isnan(columns["x"]) & ~np.isnan(columns["response"])
    if weights is not None:
        if (columns["weights"][complete] < 0).any():
            raise DataError("Weights cannot be negative. A weight is a precision: 1/variance.")
        complete &= columns["weights"] > 0
    points = np.flatnonzero(complete)
    points = points if by is None else points[np.argsort(series[points], kind="stable")]
    return SeriesSet(
        names,
        np.bincount(series[points], minlength=len(names)),
        columns["x"][points],
        columns["y"][points],
        columns["response"][points],
        None if weights is None else columns["weights"][points],
        points % len(table),
        index,
        faults,
        _name_of(x, "x"),
        _name_of(y, "y"),
    )


def _name_of(given: Any, default: str) -> str:
    name = getattr(given, "name", None)
    return name if isinstance(name, str) and name else default


def _columns_of(
    given: Any, name: str, index: pd.Index[Any] | None, faults: dict[int, str] | None
) -> tuple[pd.Index[Any], Floats]:
    """Column names and a (rows, columns) table. Text is an error, or is noted in `faults`."""
    given = lined_up(given, index)
    if isinstance(given, str):
        raise DataError(f'{name} must hold the values themselves, such as data["{given}"].')
    if isinstance(given, pd.DataFrame) and all(dtype.kind in "fiub" for dtype in set(given.dtypes)):
        return given.columns, given.to_numpy(float, na_value=np.nan)
    if not is_table(given):
        numbers = _numbers(given, name, index)
        numbers = numbers[:, None] if numbers.ndim == 1 else numbers
        return pd.RangeIndex(numbers.shape[1]), numbers
    source = Table(given)
    table = np.full((source.length, len(source.names)), np.nan)
    for position, label in enumerate(source.names):
        try:
            numbers = _numbers(source.raw(label), label, index)
            table[: len(numbers), position] = numbers
        except DataError as error:
            if faults is None:
                raise
            faults[position] = str(error).split(". ")[0]
    return pd.Index(
        list(given) if isinstance(given, pd.DataFrame | Mapping) else source.names
    ), table


def _numbers(given: Any, name: str, index: pd.Index[Any] | None) -> Floats:
    value = to_value(given, name)
    if isinstance(value, Factor):
        check_not_measurement(value, name, index)
        raise DataError(f"{name} must hold numbers, but it holds text ({quoted(value.levels)}).")
    return value.values


def _groups(by: Any, index: pd.Index[Any]) -> tuple[Ints, pd.Index[Any]]:
    if isinstance(by, str) or not hasattr(by, "__len__") or len(by) != len(index):
        raise DataError('by must hold the series of each row, such as data["sample"].')
    series, names = pd.factorize(
        lined_up(by, index) if isinstance(by, pd.Series) else pd.Series(np.asarray(by, object))
    )
    if (series < 0).any():
        raise DataError(
            f"by is missing in row {index[series < 0][0]}. Say which series it belongs to."
        )
    return series, pd.Index(names.tolist(), name=_name_of(by, "series"))

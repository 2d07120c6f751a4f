"""Users' x, y and weights, wide or long, as one list of points grouped into series."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints, Mask
from ...formulae.caller import Caller
from ...formulae.columns import Table, check_length, is_table, to_value
from ...formulae.errors import DataError, plural, quoted
from ...formulae.frame import training_evaluator
from ...formulae.labels import lined_up
from ...formulae.parser import parse
from ...formulae.stray_text import check_not_measurement
from ...formulae.syntax import Node
from ...formulae.values import Factor, as_floats, as_vector

_BATCH_POINTS = 2**15


@dataclass(frozen=True, eq=False)
class SeriesSet:
    """The complete points of every series, numbered one series after another."""

    names: pd.Index[Any]
    sizes: Ints
    # x, y, the formulas' response and any weights, each flat. One that the series share is short.
    columns: dict[str, Floats]
    places: Ints | None  # of the points in the columns; None if they are all there, in order
    index: pd.Index[Any]
    faults: dict[int, str]  # series that cannot be read, and why
    x_name: str
    y_name: str

    def _places_of(self, points: Ints) -> Ints:
        return points if self.places is None else self.places[points]

    def at(self, name: str, points: Ints) -> Floats:
        column = self.columns[name]
        return column[self._places_of(points) % len(column)]

    def weights_at(self, points: Ints) -> Floats | None:
        return self.at("weights", points) if "weights" in self.columns else None

    def labels_at(self, points: Ints) -> pd.Index[Any]:
        return self.index[self._places_of(points) % len(self.index)]

    def points_of(self, position: int) -> Ints:
        return np.arange(self.sizes[position]) + int(self.sizes[:position].sum())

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
        return numbers.flatten(order="F")

    def computed(code: Node) -> Floats:
        used = {name.name for name in code.names}
        given = {name: np.resize(columns[name], table.size) for name in used & {"x"}} | {
            "y": columns["y"]
        }
        with np.errstate(all="ignore"):
            value = training_evaluator(given, caller).evaluate(code)
        if len(value) != len(table):
            check_length(value, 1 if len(value) == 1 else table.size, code.label)
        return as_floats(as_vector(value))

    columns = {"x": flat(x, "x"), "y": table.flatten(order="F")}
    columns["response"] = computed(response)
    if weights is not None:
        columns["weights"] = (
            computed(parse(weights)) if isinstance(weights, str) else flat(weights, "weights")
        )
    complete = _complete(columns, len(table))
    places = None if by is None and complete.all() else np.flatnonzero(complete)
    if by is None:
        sizes = complete.sum(axis=1)
    else:
        series, names = _groups(by, index)
        series = series[complete[0]]
        sizes, places = (
            np.bincount(series, minlength=len(names)),
            np.flatnonzero(complete)[np.argsort(series, kind="stable")],
        )
    if not names.is_unique:
        raise DataError(
            f"Two series are both named {quoted(names[names.duplicated()][:1])}. Rename one."
        )
    return SeriesSet(
        names, sizes, columns, places, index, faults, _name_of(x, "x"), _name_of(y, "y")
    )


def _complete(columns: Mapping[str, Floats], rows: int) -> Mask:
    """Which points count, with a row for each column of y."""
    complete = ~np.isnan(columns["response"].reshape(-1, rows)) & ~np.isnan(
        columns["x"].reshape(-1, rows)
    )
    if "weights" in columns:
        weights = columns["weights"].reshape(-1, min(rows, len(columns["weights"])))
        if (complete & (weights < 0)).any():
            raise DataError("Weights cannot be negative. A weight is a precision: 1/variance.")
        complete &= weights > 0
    return complete


def _name_of(given: Any, default: str) -> str:
    name = getattr(given, "name", None)
    return name if isinstance(name, str) and name else default


def _columns_of(
    given: Any, name: str, index: pd.Index[Any] | None, faults: dict[int, str] | None
) -> tuple[pd.Index[Any], Floats]:
    """Column names and a (rows, columns) table. Text is an error, or is noted in `faults`."""
    given = lined_up(given, index, name)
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
            faults[position] = error.cause.removesuffix(".")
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
        lined_up(by, index, "by")
        if isinstance(by, pd.Series)
        else pd.Series(np.asarray(by, object))
    )
    if (series < 0).any():
        raise DataError(
            f"by is missing in row {index[series < 0][0]}. Say which series it belongs to."
        )
    return series, pd.Index(names.tolist(), name=_name_of(by, "series"))

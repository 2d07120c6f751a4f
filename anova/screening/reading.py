"""Users' x, y, by and weights, wide or long, as series of points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.caller import Caller
from ...formulae.columns import Table, is_table, to_value
from ...formulae.errors import DataError, plural, quoted
from ...formulae.inputs import Labels
from ...formulae.labels import lined_up, match_labels
from ...formulae.records import record
from ...formulae.stray_text import check_not_measurement
from ...formulae.syntax import Node
from ...formulae.values import Factor
from .code import response_values, weights_from_code
from .series import SeriesSet


@record
class Experiment:
    """The series, with what the user calls them and their points."""

    series: SeriesSet
    names: Labels
    y: Floats  # every y that was given, before the formulas' left side is applied
    places: Ints  # of the series' points among those
    index: Labels  # of the rows that were given
    faults: dict[int, str]  # series that cannot be read, and why
    x_name: str
    y_name: str


class _Columns(NamedTuple):
    names: Labels | None
    numbers: Floats  # (rows, columns)
    errors: dict[int, DataError]  # for each column that holds something else


def read_experiment(
    x: Any, y: Any, by: Any, weights: Any, response: Node, caller: Caller, single: bool
) -> Experiment:
    labels = _first_labels(y, x, by, weights)
    given = _columns_of(y, "y", labels)
    rows, width = given.numbers.shape
    if (single or by is not None) and width != 1:
        raise DataError("y must be one column here.", "For a column per series, use screen(x, y).")
    if not given.numbers.size:
        raise DataError("y has no values.")
    index = pd.RangeIndex(1, rows + 1) if labels is None or len(labels) != rows else labels
    errors = dict(given.errors)

    def like_y(values: Any, name: str) -> Floats:
        own = _matched(_columns_of(values, name, labels), given, name)
        errors.update(own.errors)
        return np.broadcast_to(own.numbers, (rows, width)).flatten(order="F")

    xs, ys = like_y(x, "x"), given.numbers.flatten(order="F")
    if by is None:
        names = pd.RangeIndex(width) if given.names is None else given.names.copy(deep=True)
        owners = np.repeat(np.arange(width), rows)
    else:
        owners, names = _groups(by, index, labels)
    if not names.is_unique:
        repeated = names[names.duplicated()][:1]
        raise DataError(f"Two series are both named {quoted(repeated)}.", "Rename one.")
    responses = response_values(response, ys, caller)
    places = np.flatnonzero(~(np.isnan(xs) | np.isnan(responses)))
    if by is not None:
        places = places[np.argsort(owners[places], kind="stable")]
    ws, faults = None, dict[int, str]()
    if isinstance(weights, str):
        ends = np.cumsum(np.bincount(owners[places], minlength=len(names)))
        each = (places[start:end] for start, end in zip([0, *ends], ends))
        ws, faults = weights_from_code(weights, xs, ys, index, each, caller)
    elif weights is not None:
        ws = like_y(weights, "weights")
    if errors and width == 1 and (single or by is not None):
        raise errors[0]
    if ws is not None:
        places = places[np.abs(ws[places]) > 0]  # a weight of 0 or NaN leaves its point out
    sizes = np.bincount(owners[places], minlength=len(names))
    series = SeriesSet(sizes, xs, responses, ws).at(places, sizes)
    faults |= {position: error.cause.rstrip(".") for position, error in errors.items()}
    return Experiment(series, names, ys, places, index, faults, _name_of(x, "x"), _name_of(y, "y"))


def _first_labels(*arguments: Any) -> Labels | None:
    for given in arguments:
        parts = given.values() if isinstance(given, Mapping) else [given]
        for part in given if _is_list_of_columns(given) else parts:
            if isinstance(part, pd.Series | pd.DataFrame):
                return part.index.copy()
    return None


def _is_list_of_columns(given: Any) -> bool:
    if not isinstance(given, list | tuple) or not given:
        return False
    return hasattr(given[0], "__len__") and not isinstance(given[0], str | bytes | tuple)


def _name_of(given: Any, default: str) -> str:
    name = getattr(given, "name", None)
    return name if isinstance(name, str) and name else default


def _matched(own: _Columns, y: _Columns, name: str) -> _Columns:
    """One column for all the series, or one for each, in the order of y's."""
    (rows, width), shape = own.numbers.shape, y.numbers.shape
    if rows != shape[0] or width not in (1, shape[1]):
        raise DataError(
            f"{name} has {plural(rows, 'row')} and {plural(width, 'column')}, but y has "
            f"{shape[0]:,} and {shape[1]:,}.",
            "y needs a row for each x, and a column for each series.",
        )
    if width == 1 and own.errors:
        raise own.errors[0]
    if width == 1 or own.names is None or y.names is None:
        return own
    order = match_labels(own.names, y.names, f"Each column of {name}", "the columns of y")
    if order is None:
        return own
    errors = {new: own.errors[old] for new, old in enumerate(order) if old in own.errors}
    return _Columns(y.names, own.numbers[:, order], errors)


def _columns_of(given: Any, name: str, labels: Labels | None) -> _Columns:
    if isinstance(given, str):
        raise DataError(f'{name} must hold the values themselves, such as data["{given}"].')
    given = lined_up(given, labels, name, "y")
    if isinstance(given, pd.DataFrame) and all(dtype.kind in "fiub" for dtype in set(given.dtypes)):
        return _Columns(given.columns, given.to_numpy(float, na_value=np.nan), {})
    if not is_table(given):
        numbers = _numbers(given, name, labels)
        return _Columns(None, numbers[:, None] if numbers.ndim == 1 else numbers, {})
    if isinstance(given, Mapping):
        given = {key: lined_up(column, labels, str(key), "y") for key, column in given.items()}
    source, errors = Table(given), {}
    table = np.full((source.length, len(source.names)), np.nan)
    for position, label in enumerate(source.names):
        try:
            numbers = _numbers(source.raw(label), label, labels)
            table[: len(numbers), position] = numbers
        except DataError as error:
            errors[position] = error
    names = list(given) if isinstance(given, pd.DataFrame | Mapping) else source.names
    return _Columns(pd.Index(names), table, errors)


def _numbers(given: Any, name: str, labels: Labels | None) -> Floats:
    if type(given) is np.ndarray and given.dtype == float and given.ndim == 2:
        return given  # to_value would read its thousands of columns one by one
    value = to_value(given, name)
    if isinstance(value, Factor):
        check_not_measurement(value, name, labels)
        raise DataError(f"{name} must hold numbers, but it holds text ({quoted(value.levels)}).")
    return value.values


def _groups(by: Any, index: Labels, labels: Labels | None) -> tuple[Ints, Labels]:
    """Each row's series, and the series' names, in the order of their first rows."""
    if is_table(by):
        table = Table(lined_up(by, labels, "by", "y"))
        columns = [(name, table.raw(name)) for name in table.names]
    elif _is_list_of_columns(by):
        columns = [(_name_of(each, f"by{j}"), each) for j, each in enumerate(by, 1)]
    else:
        columns = [(_name_of(by, "series"), by)]
    owners, keys = np.zeros(len(index), np.intp), []
    for _, given in columns or [("", None)]:
        column: Any = lined_up(given, labels, "by", "y")
        if isinstance(column, str) or not hasattr(column, "__len__") or len(column) != len(index):
            raise DataError(
                "by must hold the series of each row.",
                'Give data["sample"], or for several columns data[["plate", "well"]].',
            )
        if not isinstance(column, pd.Series):
            column = pd.Series(column if isinstance(column, list) else np.asarray(column, object))
        codes, levels = pd.factorize(column)
        if (codes < 0).any():
            raise DataError(
                f"by is missing in row {index[codes < 0][0]}.", "Say which series it belongs to."
            )
        owners = pd.factorize(owners * len(levels) + codes)[0]
        keys.append((codes, pd.Index(levels.tolist(), tupleize_cols=False)))
    first = np.unique(owners, return_index=True)[1]
    parts = [levels[codes[first]].rename(name) for (codes, levels), (name, _) in zip(keys, columns)]
    return owners, parts[0] if len(parts) == 1 else pd.MultiIndex.from_arrays(parts)

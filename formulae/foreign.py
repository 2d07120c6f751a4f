"""polars and Arrow tables and columns, read without importing either library."""

from __future__ import annotations

from typing import Any

import pandas as pd

from .inputs import Series
from .precision import LARGEST_EXACT


def is_foreign(thing: object) -> bool:
    return type(thing).__module__.partition(".")[0] in ("polars", "pyarrow")


def foreign_names(table: Any) -> list[str]:
    is_arrow = hasattr(table, "column_names")
    return list(table.column_names if is_arrow else table.collect_schema())


def foreign_series(column: Any) -> Series:
    """A column as a pandas Series, with its order of levels, its time zone and all its digits."""
    is_arrow = hasattr(column, "to_pylist")
    cells = column.to_pylist if is_arrow else column.to_list
    if is_arrow and hasattr(column.type, "index_type"):
        return _from_dictionary(column)
    if is_arrow:
        series: Series = column.to_pandas()
    elif str(column.dtype).startswith("Enum"):
        return pd.Series(pd.Categorical(column.to_numpy(), column.dtype.categories.to_list()))
    elif str(column.dtype).endswith("Int128"):  # numpy has no such type
        return pd.Series(cells(), dtype=object)
    else:
        array = column.to_numpy()
        series = pd.Series(array if array.ndim == 1 else list(array), copy=False)
        if zone := getattr(column.dtype, "time_zone", None):
            series = series.dt.tz_localize("UTC").dt.tz_convert(zone)
    # Both libraries turn integers into floats to make room for a missing value.
    if series.dtype.kind == "f" and series.abs().max() >= LARGEST_EXACT:
        return pd.Series(cells(), dtype=object)
    return series


def _from_dictionary(column: Any) -> Series:
    """pandas refuses a dictionary that has a null among its entries."""
    chunks = getattr(column, "chunks", [column])
    if not any(chunk.dictionary.null_count for chunk in chunks):
        return pd.Series(column.to_pandas())
    entries = (entry for chunk in chunks for entry in chunk.dictionary.drop_null().to_pylist())
    levels = list(dict.fromkeys(entries))
    return pd.Series(pd.Categorical(column.to_pylist(), levels, column.type.ordered))

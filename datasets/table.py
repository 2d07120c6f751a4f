"""From columns of values to the data frame: empty rows, totals, column kinds and row names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..formulae.arrays import Ints
from ..formulae.errors import DataError, listing, plural, suggestion, warn
from .cells import Column, cell_text, is_whole, looks_numeric
from .header import Header
from .settings import Settings

_TOTAL = re.compile(r"(?:(?:grand |overall )?(?:totals?|mean|average)|sum|avg):?", re.I)
_SUBTOTAL = re.compile(r"sub[- ]?totals?:?", re.I)
# One of these alone may be a label: SD is also a state.
_STATISTIC = re.compile(
    r"(?:s\.?[de]\.?m?|(?:st|std|standard)\.? ?(?:dev|deviation|err|error)?\.?|var|variance|cv|"
    r"median|min|minimum|max|maximum|range|n|count):?",
    re.I,
)
_MOST_SUMMARY_ROWS = 10


def column_names(header: Header, width: int) -> list[str]:
    names = [*header.names, *[""] * width][:width]
    return [" ".join(name.split()) or f"X{at + 1}" for at, name in enumerate(names)]


def build_table(
    columns: Sequence[Column], lines: Ints, header: Header, settings: Settings
) -> pd.DataFrame:
    """`columns` hold every line below the header, empty or not, and `lines` numbers them."""
    present = np.array([~pd.isna(column) for column in columns]).reshape(len(columns), len(lines))
    for row in np.flatnonzero(present[header.width :].any(axis=0))[:1]:
        cells = [cell_text(c[row]) if there else "" for c, there in zip(columns, present[:, row])]
        header.check_row(int(lines[row]), cells)
    used = present.any(axis=0)
    if not used.any():
        raise DataError(f"The file has a header on line {header.line}, but no data below it.")
    rows = slice(None) if used.all() else used
    kept = {
        at: columns[at][rows]
        for at, name in enumerate(header.names[: header.width])
        if name or present[at].any()
    }
    lines, names = lines[rows], column_names(header, len(columns))
    _check_one_table(kept, lines, header)
    for column in kept.values():
        _check_last_rows(column, lines)
    _warn_of_subtotals(header)
    kept = {at: _narrowed(column, at, header) for at, column in kept.items()}
    index: pd.Index[Any] = pd.RangeIndex(1, len(lines) + 1)
    if settings.row_names:
        at = _find_column(settings.row_names, {at: names[at] for at in kept})
        index = _row_names(pd.Index(kept.pop(at)), names[at], lines)
    elif settings.row_names is None and not header.names[min(kept)]:
        index = pd.Index(kept.pop(min(kept)))
    frame = pd.DataFrame(kept, index, copy=False)
    frame.columns = pd.Index([names[at] for at in kept])
    return frame


def _narrowed(column: Column, at: int, header: Header) -> Any:
    """Empty rows, now gone, kept whole numbers as floats and logicals as objects."""
    contents = pd.api.types.infer_dtype(column) if column.dtype == object else ""
    if contents == "boolean":
        return pd.array(column, "boolean") if pd.isna(column).any() else column.astype(bool)
    if contents == "integer" and all(abs(n) < 2**63 for n in column if n is not None):
        return pd.array(column, "Int64") if pd.isna(column).any() else column.astype(np.int64)
    if column.dtype.kind != "f" or not all(is_whole(row[at]) for row in header.sample.values()):
        return column
    fits = (np.abs(column) < 2**63) & (np.rint(column) == column)
    return column.astype(np.int64) if fits.all() else column


def _find_column(wanted: str | int, names: dict[int, str]) -> int:
    if isinstance(wanted, int):
        if wanted > len(names):
            raise DataError(
                f"row_names={wanted}, but the table has {plural(len(names), 'column')}."
            )
        return list(names)[wanted - 1]
    for at, name in names.items():
        if name == wanted:
            return at
    raise DataError(
        f'There is no column "{wanted}" to take the row names from.',
        suggestion(wanted, list(names.values())) or f"The columns are {listing(names.values())}.",
    )


def _row_names(index: pd.Index[Any], name: str, lines: Ints) -> pd.Index[Any]:
    for row in np.flatnonzero(index.isna() | index.duplicated())[:1]:
        fault = "is empty" if pd.isna(index[row]) else f'repeats "{index[row]}"'
        raise DataError(
            f"Column {name} cannot name the rows: line {lines[row]} {fault}.",
            "Choose a column with a different value in each row, or leave out row_names=.",
        )
    return index


def _check_one_table(columns: dict[int, Column], lines: Ints, header: Header) -> None:
    """A header among the rows would turn every column of numbers into text."""
    if len(columns) < 2 or any(column.dtype != object for column in columns.values()):
        return
    repeats = np.all([c == header.names[at] for at, c in columns.items() if header.names[at]], 0)
    for row in np.flatnonzero(repeats)[:1]:
        raise DataError(f"Line {lines[row]} repeats the header.", "Delete that line.")
    for row in np.flatnonzero(np.diff(lines[:-1]) > 1)[:100] + 1:
        words, below = ([str(c[r]) for c in columns.values()] for r in (row, row + 1))
        if not any(map(looks_numeric, words)) and sum(map(looks_numeric, below)) > 1:
            raise DataError(
                f"Line {lines[row]} looks like the header of another table.",
                f"To read from there, say skip={lines[row] - 1}. Or give each table its own file.",
            )


def _check_last_rows(column: Column, lines: Ints) -> None:
    """A spreadsheet's rows of totals and means would pass for more observations."""
    tail: list[str] = []
    for cell in column[: -_MOST_SUMMARY_ROWS - 1 : -1]:
        is_named = isinstance(cell, str) and (_TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell))
        if not is_named or (column == cell).sum() > 1:
            break
        tail.insert(0, cell)
    is_summary = any(map(_TOTAL.fullmatch, tail)) or len(tail) > 1
    if is_summary and len(tail) < len(column):
        raise DataError(
            f'Line {lines[-len(tail)]} has "{tail[0]}", so it looks like a summary and not an '
            "observation.",
            "Delete the summary lines or, if they are observations, rename them.",
        )


def _warn_of_subtotals(header: Header) -> None:
    """Spreadsheets label the sum of group A as "A Total". That could also be a level's name."""
    above: list[str] = []
    for line, row in header.sample.items():
        for cell, before in zip(row, above):
            names_group = cell.startswith(f"{before} ") and _TOTAL.fullmatch(cell, len(before) + 1)
            if names_group or _SUBTOTAL.fullmatch(cell):
                warn(
                    f'Line {line} has "{cell}", and was read as an observation. If it sums up the '
                    "lines above it, delete it and the others like it."
                )
                return
        above = row


def warn_of_hash_rows(header: Header) -> None:
    """A row that has been commented out cannot be told from one whose label starts with #."""
    marked = [line for line, row in header.sample.items() if re.match("#(?!N/A)", row[0])]
    if marked and len(marked) < len(header.sample) / 2:
        warn(
            f"Line {marked[0]} starts with #, but has a cell for each column, so it was read as "
            "data. If it is a comment, delete it."
        )

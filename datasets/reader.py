"""`read_csv`: a CSV file, as R, Excel or a person saved it, as a data frame."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..formulae.errors import DataError, check_choice, plural
from .cells import MISSING, Column, convert, evident_marks
from .layout import Layout, cell_counts, find_layout, records

# From pandas 3.1 on, every number is read to its last digit without being asked.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}
_WORKBOOKS = {".xlsx", ".xls", ".xlsm", ".ods", ".numbers"}
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}


def read_csv(path: str | os.PathLike[str], *, decimal: str | None = None) -> pd.DataFrame:
    """Read a table with a header line. Rows are numbered from 1, unless the file names them.

    The separator, decimal mark, encoding and any title above the header are worked out. An empty
    cell or NA is missing; "None" is a label. What could be read in two ways is a DataError that
    names the line. `decimal`, "." or ",", settles whether 1,234 is about one or about a thousand.

    >>> from pathlib import Path
    >>> _ = Path("doses.csv").write_text("Trial 4\\n\\ndose;yield\\n0,5;12\\n1,5;17\\n")
    >>> read_csv("doses.csv")["dose"].to_dict()
    {1: 0.5, 2: 1.5}
    """
    check_choice("decimal", decimal, (None, ".", ","))
    text = _read_text(Path(path).expanduser())
    try:
        layout = find_layout(text)
        decimal = decimal or _file_decimal(layout)
        body = _read_body(text, layout, decimal)
    except (csv.Error, pd.errors.ParserError):
        opened = [n for n, line in enumerate(text.split("\n"), 1) if line.count('"') % 2]
        raise DataError(
            f"A quotation mark on line {opened[0]} is never closed. Close it or remove it."
            if opened
            else "The file is not a table of text. Save it as CSV."
        ) from None
    return _named(body, layout)


def _read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    if path.suffix.lower() in _WORKBOOKS:
        raise DataError(f"{path} is a spreadsheet, not a CSV file. Use Save As, and choose CSV.")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(
            f"Cannot read {path}: {error.strerror}. Check the name and the folder."
        ) from error
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)):
        raise DataError(f'{path} is not text that can be read. Save it as "CSV UTF-8".')
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (
        re.sub(r"(?m)^```.*$", "", text) if text.startswith("```") else text
    )  # pasted from a page


def _file_decimal(layout: Layout) -> str | None:
    cells = {cell for row in layout.sample for cell in row}
    if not any("," in cell for cell in cells):
        return None
    marks = evident_marks(cells)
    if len(marks) == 1:
        return marks.pop()
    # Semicolons are used where the comma is the decimal mark.
    has_points = any("." in cell and cell[-1].isdigit() for cell in cells)
    return "," if layout.separator == ";" and not marks and not has_points else None


def _read_body(text: str, layout: Layout, decimal: str | None) -> dict[int, Column]:
    """The columns below the header, by position, without empty rows or empty unnamed columns."""
    widths = cell_counts(text, layout.separator)[layout.header_line :]
    width = max(widths.max(initial=0), len(layout.names))
    body: pd.DataFrame = pd.read_csv(
        io.StringIO(text),
        sep=layout.separator,
        header=None,
        names=range(width),
        index_col=False,
        skiprows=layout.header_line,
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=list(MISSING),
        decimal="," if decimal == "," and layout.separator != "," else ".",
        dtype=object if decimal == "," and layout.separator == "," else None,
        **_EXACT_FLOATS,
        low_memory=False,
    )
    lines = np.arange(len(body)) + layout.header_line + 1
    names = [*layout.names, *map(str, range(len(layout.names) + 1, width + 1))]
    columns = [
        column.to_numpy() if column.dtype.kind in "fib" else convert(column, lines, name, decimal)
        for name, (_, column) in zip(names, body.items())
    ]
    present = np.array([~pd.isna(column) for column in columns]).reshape(width, len(body))
    filled = present.any(axis=0)
    named = max(at for at, name in enumerate(layout.names) if name) + 1
    if len(uneven := lines[filled & ((widths[: len(body)] < named) | present[named:].any(axis=0))]):
        raise _uneven_line(text, layout, int(uneven[0]), named)
    if not filled.any():
        raise DataError(
            f"The file has a header on line {layout.header_line}, but no data below it."
        )
    kept = {
        at: columns[at][filled] for at, name in enumerate(layout.names) if name or present[at].any()
    }
    _check_last_row(kept.values(), int(lines[filled][-1]))
    return kept


def _uneven_line(text: str, layout: Layout, line: int, named: int) -> DataError:
    cells = next(islice(records(text, layout.separator), line - 1, None))
    cure = (
        "If it is a note, delete it. If values are missing, mark each with NA."
        if len(cells) < named
        else "Name every column, and put quotation marks round any value that holds the separator."
    )
    return DataError(
        f"Line {line} has {plural(len(cells), 'cell')}, but the header on line "
        f"{layout.header_line} "
        f'names {plural(named, "column")}: "{layout.separator.join(cells)[:60]}". {cure}'
    )


def _named(body: dict[int, Column], layout: Layout) -> pd.DataFrame:
    columns = {at: _narrowed(column, at, layout) for at, column in body.items()}
    first = min(columns)
    index = (
        pd.RangeIndex(1, len(columns[first]) + 1)
        if layout.names[first]
        else pd.Index(columns.pop(first))
    )
    frame = pd.DataFrame(columns, index, copy=False)
    frame.columns = pd.Index([" ".join(layout.names[at].split()) or f"X{at + 1}" for at in columns])
    return frame


def _narrowed(column: Column, at: int, layout: Layout) -> Any:
    """Empty rows, now gone, kept whole numbers as floats and logicals as objects."""
    if column.dtype == object and pd.api.types.infer_dtype(column) == "boolean":
        return pd.array(column, "boolean") if pd.isna(column).any() else column.astype(bool)
    written = (row[at] for row in layout.sample if at < len(row))
    if column.dtype.kind != "f" or not all(cell.lstrip("+-").isdigit() for cell in written):
        return column
    is_whole = (np.abs(column) < 2**53) & (np.rint(column) == column)
    return column.astype(np.int64) if is_whole.all() else column


def _check_last_row(columns: Iterable[Column], line: int) -> None:
    """A spreadsheet's row of totals would pass for one more observation."""
    for column in columns:
        cell = column[-1]
        if (
            isinstance(cell, str)
            and cell.rstrip(":").lower() in _SUMMARY_WORDS
            and (column == cell).sum() == 1
        ):
            raise DataError(
                f'Line {line} has "{cell}", so it looks like a summary and not an observation. '
                "Delete that line or, if it is an observation, rename it."
            )

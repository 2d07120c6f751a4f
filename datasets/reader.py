"""`read_csv`: a table of text, as R, Excel or a person saved it, as a data frame."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..formulae.arrays import Ints
from ..formulae.errors import DataError, RStyleError
from .cells import Column, clean, convert, evident_marks, looks_missing, looks_numeric
from .delimiting import SPACES, records
from .header import Header
from .separators import split_table
from .settings import MissingMarks, Settings
from .sources import FileSource, read_text
from .table import build_table, column_names, warn_of_hash_rows

# From pandas 3.1 on, every number is read to its last digit without being asked.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def read_csv(
    path: FileSource,
    *,
    sep: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    na_strings: MissingMarks = "NA",
    row_names: str | int | Literal[False] | None = None,
    decimal: Literal[".", ","] | None = None,
) -> pd.DataFrame:
    """Read a table of text, as R's read.csv, read.csv2, read.delim and read.table do.

    The separator, decimal mark, encoding, comments and any title above the header are worked
    out. What could be read in two ways is a DataError that names the line and the option to give.

    Parameters
    ----------
    path : str, path or open file
        A name that ends in .gz, .bz2, .xz or .zip is unpacked. A web address is refused.
    sep : str, optional
        The character between cells. " ", or "" as in R, means any run of spaces and tabs.
    header : bool, optional
        False if no line names the columns, which become V1, V2 and so on. True if the names are
        numbers.
    skip : int, optional
        How many lines come before the table. No title is then looked for.
    na_strings : str or list of str
        What marks a missing value, in place of "NA". An empty cell is always missing.
    row_names : str, int or False, optional
        The column that names the rows, by name or counted from 1. By default it is a first column
        that has no name; False keeps that as a column.
    decimal : {".", ","}, optional
        Settles whether 1,234 is about one or about a thousand.

    Returns
    -------
    DataFrame
        Its rows count from 1, unless the file names them.

    See Also
    --------
    read_excel, load_dataset

    Examples
    --------
    >>> from io import StringIO
    >>> from rstyle.datasets import read_csv
    >>> read_csv(StringIO("Trial 4\\n\\ndose;yield\\n0,5;12\\n1,5;17\\n"))["dose"].to_dict()
    {1: 0.5, 2: 1.5}
    >>> read_csv(StringIO("a  1.5\\nb  ?\\n"), header=False, na_strings="?")
      V1   V2
    1  a  1.5
    2  b  NaN
    """
    settings = Settings.checked(header, skip, na_strings, row_names, decimal)
    separator = _separator(sep)
    text = read_text(path)
    try:
        table, delimiter, head = split_table(text, separator, settings)
        settings = replace(settings, decimal=settings.decimal or _file_decimal(head, delimiter))
        columns, lines = _read_body(table, delimiter, head, settings)
    except (csv.Error, pd.errors.ParserError):
        opened = [n for n, line in enumerate(text.split("\n"), 1) if line.count('"') % 2]
        if not opened:
            raise DataError("The file is not a table of text.", "Save it as CSV.") from None
        raise DataError(
            f"A quotation mark on line {opened[0]} is never closed.", "Close it or remove it."
        ) from None
    warn_of_hash_rows(head)
    return build_table(columns, lines, head, settings)


def _separator(sep: object) -> str | None:
    if sep is None:
        return None
    if isinstance(sep, str):
        sep = {"": SPACES, r"\s+": SPACES, r"\t": "\t"}.get(sep, sep)
        if len(sep) == 1 and sep.isascii() and not sep.isalnum() and sep not in '"\n\r\0':
            return sep
    raise RStyleError(f'sep must be one character, such as ";", or " " for spaces: got {sep!r}.')


def _file_decimal(header: Header, delimiter: str) -> str | None:
    cells = {cell for row in header.sample.values() for cell in row}
    if not any("," in cell for cell in cells):
        return None
    marks = evident_marks(cells)
    if len(marks) == 1:
        return marks.pop()
    # Semicolons are used where the comma is the decimal mark.
    has_points = any("." in cell and cell[-1].isdigit() for cell in cells)
    return "," if delimiter == ";" and not marks and not has_points else None


def _read_body(
    text: str, delimiter: str, header: Header, settings: Settings
) -> tuple[list[Column], Ints]:
    """Every line below the header as columns, and the number of each line."""
    body = "".join(text.split("\n", header.line)[header.line :])
    content = body.encode(errors="replace")
    width = max(map(len, [header.names, *header.sample.values()]))
    labels = dict.fromkeys(_label_columns(header, settings), "category")

    def parse(width: int, dtype: Any) -> pd.DataFrame:
        table: pd.DataFrame = pd.read_csv(
            # pandas would cut a long first row short, so it is given one of the right width.
            io.BytesIO(delimiter.join("x" * width).encode() + b"\n" + content),
            sep=delimiter,
            header=0,
            names=range(width),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=sorted(settings.missing),
            decimal="," if settings.decimal == "," and delimiter != "," else ".",
            dtype=object if settings.decimal == "," and delimiter == "," else dtype,
            low_memory=False,
            **_EXACT_FLOATS,
        )
        return table

    try:
        table = parse(width, labels)
    except pd.errors.ParserError:  # a later row is longer than the first ones
        _check_rows(body, delimiter, header)
        width = max(width, *(len(cells) for _, cells in records(body, delimiter)))
        table = parse(width, labels)
    if merged := _may_be_merged(table, content, delimiter):
        table = parse(width, labels | dict.fromkeys(merged, object))
    lines = np.arange(len(table)) + 1
    if len(table) < content.count(b"\n") + (not body.endswith("\n")):  # cells span lines
        lines = np.array([line for line, _ in records(body, delimiter, strict=True)], np.intp)
    lines += header.line
    if table[header.width - 1].hasnans:  # pandas fills a short row with missing values
        _check_rows(body, delimiter, header)
    return [
        column.to_numpy() if column.dtype.kind in "fib" else convert(column, lines, name, settings)
        for name, (_, column) in zip(column_names(header, width), table.items())
    ], lines


def _label_columns(header: Header, settings: Settings) -> list[int]:
    """The columns that plainly hold a few labels, which pandas reads fastest as categories."""
    columns = map(set, zip(*header.sample.values()))
    return [
        at
        for at, cells in enumerate(columns)
        if len(cells) < len(header.sample) / 4
        and not any(looks_numeric(cell) or looks_missing(cell) for cell in cells - settings.missing)
        and cells - settings.missing
    ]


def _may_be_merged(table: pd.DataFrame, content: bytes, delimiter: str) -> list[int]:
    """The columns of whole numbers that may have lost their last digits, or leading zeros."""
    largest = {}
    for at, (_, column) in enumerate(table.items()):
        if column.dtype.kind in "fi":
            values = column.to_numpy()
            values = values[np.isfinite(values)]
            if len(values) and (values == np.rint(values)).all():
                largest[at] = np.abs(values).max() if column.dtype.kind == "f" else 0
    # The pattern starts with the 0, and looks back from there, because that is quicker to find.
    edge = f'{re.escape(delimiter)}\\s"'
    if largest and re.search(f"0(?<![^{edge}]0)[0-9]+(?![^{edge}])".encode(), content):
        return list(largest)
    return [at for at, size in largest.items() if size >= 2**53]


def _check_rows(body: str, delimiter: str, header: Header) -> None:
    width = header.width
    for line, cells in records(body, delimiter):
        if len(cells) != width and any(cleaned := [clean(cell) for cell in cells]):
            header.check_row(header.line + line, cleaned)

"""`read_excel`: one sheet of a workbook, by the same rules as a table of text."""

from __future__ import annotations

import datetime
import io
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from ..formulae.arrays import Ints
from ..formulae.errors import DataError, plural, quoted, suggestion, warn
from ..formulae.options import whole_number
from .cells import Column, cell_text, convert, looks_missing
from .header import SAMPLE_ROWS, find_header
from .settings import MissingMarks, Settings
from .sources import FileSource, name_of, read_content
from .table import build_table, column_names

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook


def read_excel(
    path: FileSource,
    sheet: str | int | None = None,
    *,
    header: bool | None = None,
    skip: int | None = None,
    na_strings: MissingMarks = "NA",
    row_names: str | int | Literal[False] | None = None,
    decimal: Literal[".", ","] | None = None,
) -> pd.DataFrame:
    """Read a sheet of an Excel or OpenDocument workbook.

    The header is found, and cells of text are read, as `read_csv` does it. Dates stay dates, a
    formula gives its saved value, and a cell merged down several rows counts for each of them.

    Parameters
    ----------
    path : str, path or file opened with "rb"
        An .xlsx, .xlsm, .xlsb, .xls or .ods file.
    sheet : str or int, optional
        Its name, or its place counted from 1. By default it is the first visible sheet that holds
        anything, with a warning if there are more.
    header, skip, na_strings, row_names : optional
        As in `read_csv`. A line is a row of the sheet.
    decimal : {".", ","}, optional
        The decimal mark of numbers that are stored as text.

    Returns
    -------
    DataFrame
        Its rows count from 1, unless the sheet names them.

    See Also
    --------
    read_csv

    Examples
    --------
    pandas needs openpyxl to write this example's file. Reading does not.

    >>> import pandas as pd
    >>> from rstyle.datasets import read_excel
    >>> doses = pd.DataFrame({"dose": [0.5, 1.5], "yield": [12, 17]})
    >>> doses.to_excel("doses.xlsx", sheet_name="Spring", index=False)
    >>> read_excel("doses.xlsx", sheet="Spring")
       dose  yield
    1   0.5     12
    2   1.5     17
    """
    settings = Settings.checked(header, skip, na_strings, row_names, decimal)
    if not (sheet is None or isinstance(sheet, str)):
        sheet = whole_number("sheet", sheet, 1)
    cells = _read_cells(path, sheet)
    texts = (
        (line, [cell_text(cell) for cell in row])
        for line, row in enumerate(cells, 1)
        if line > (settings.skip or 0)
    )
    used = ((line, row) for line, row in texts if any(row) and not _is_comment(row))
    head = find_header(dict(islice(used, SAMPLE_ROWS)), settings)
    if settings.header is False:  # a table need not start in column A
        margin = min(
            next(at for at, cell in enumerate(row) if cell) for row in head.sample.values()
        )
        head = replace(head, names=[""] * margin + head.names[: len(head.names) - margin])
    numbered = [
        pair for pair in enumerate(cells, 1) if pair[0] > head.line and not _is_comment(pair[1])
    ]
    lines = np.array([line for line, _ in numbered], np.intp)
    names = column_names(head, len(head.names))
    columns = [
        _column([row[at] for _, row in numbered], lines, name, settings)
        for at, name in enumerate(names)
    ]
    return build_table(columns, lines, head, settings)


def _is_comment(row: list[Any]) -> bool:
    return isinstance(row[0], str) and row[0].startswith("# ") and set(row[1:]) == {""}


def _read_cells(path: FileSource, wanted: str | int | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = read_content(path)
    if isinstance(content, str):
        raise DataError("The file was opened as text.", 'Give its path, or open it with "rb".')
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _choose_sheet(book, wanted)
        cells: list[list[Any]] = sheet.to_python(skip_empty_area=False) if sheet.height else []
    except CalamineError as error:
        raise DataError(
            f"Cannot read {name_of(path)} as a workbook: {error}.",
            "If it has a password, save a copy without one. If it is text, use read_csv().",
        ) from error
    if not cells:
        raise DataError(f'The sheet "{sheet.name}" is empty.')
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in cells[top + 1 : bottom + 1] if left < len(cells[0]) else ():
            row[left] = cells[top][left]
    return cells


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> CalamineSheet:
    from python_calamine import MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

    def load(name: str) -> CalamineSheet:
        try:
            return book.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:  # as in .ods
            return book.get_sheet_by_name(name, load_merged_cells=False)

    names = book.sheet_names
    if wanted is None:
        sheets = (
            load(about.name)
            for about in book.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
        )
        used = list(islice((sheet for sheet in sheets if sheet.height), 2))
        if len(used) > 1:
            warn(
                f'The sheet "{used[0].name}" was read. The workbook has {quoted(names)}: '
                "choose one with sheet=."
            )
        return used[0] if used else load(names[0])
    if isinstance(wanted, str) and wanted in names:
        return load(wanted)
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return load(names[int(wanted) - 1])
    raise DataError(
        f"There is no sheet {wanted!r}. The workbook has {plural(len(names), 'sheet')}: "
        f"{quoted(names)}.",
        suggestion(str(wanted), names),
    )


def _column(values: list[Any], lines: Ints, name: str, settings: Settings) -> Column:
    kinds = set(map(type, values))
    if kinds & {datetime.date, datetime.datetime, datetime.timedelta}:
        gaps = [
            isinstance(v, str) and (v.strip() in settings.missing or looks_missing(v))
            for v in values
        ]
        times = [None if gap else value for value, gap in zip(values, gaps)]
        kinds = set(map(type, times)) - {type(None)}
        if kinds <= {datetime.date, datetime.datetime}:
            return np.array(times, "datetime64[us]")
        if kinds == {datetime.timedelta}:
            return np.array(times, "timedelta64[us]")
    # Python counts True as equal to 1, so logicals go as text.
    plain = [float(v) if type(v) in (int, float) else str(v) for v in values]
    return convert(pd.Series(plain, dtype=object), lines, name, settings)

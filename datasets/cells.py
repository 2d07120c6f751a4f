"""From the text of cells to numbers, logicals or labels."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..formulae.arrays import Ints
from ..formulae.errors import DataError, quoted, warn
from .settings import Settings

Column: TypeAlias = NDArray[Any]

# Among numbers these can only mean "missing"; among labels they are labels.
_MISSING_NUMBER = {"na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "—", "–"}
_WHOLE = re.compile("[-+]?[0-9]{1,40}")
_LOGICALS = {"TRUE": True, "FALSE": False, "T": True, "F": False}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
_INVISIBLE = str.maketrans("\u00a0\u202f\u2009", "   ", "\ufeff\u200b")


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9][0-9]{{0,2}}(?:[{grouping} '’][0-9]{{3}})+|[0-9]+"
    digits = rf"(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return re.compile(rf"[-+−]?(?:(?:{digits})(?:[eE][-+]?[0-9]+)?|Inf)")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {
    ".": str.maketrans("−", "-", ", '’"),
    ",": str.maketrans("−,", "-.", ". '’"),
}


def clean(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(_INVISIBLE)
        if looks_numeric(narrow := cell.translate(_FULL_WIDTH).strip()):
            return narrow
    return cell.strip()


def _marks(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number."""
    return {mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)}


def looks_numeric(cell: str) -> bool:
    return bool(_NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def looks_missing(cell: str) -> bool:
    return cell.lower() in _MISSING_NUMBER


def as_number(cell: str, marks: str = ".,") -> float:
    """The number under the first decimal mark that makes it one, or NaN."""
    for mark in marks:
        if _NUMBER[mark].fullmatch(cell):
            return float(cell.translate(_PLAIN[mark]))
    return math.nan


def evident_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves to be in use: 1,5 does, but 1,500 does not."""
    return {marks.pop() for marks in map(_marks, cells) if len(marks) == 1}


def cell_text(value: object) -> str:
    """A cell as text. A sheet's cells can also be numbers, logicals and dates."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return clean(str(value))


def convert(column: pd.Series[Any], lines: Ints, name: str, settings: Settings) -> Column:
    """Numbers if every cell is one, else logicals if every cell is one, else labels."""
    codes, distinct = column.array.factorize()
    raw = np.asarray(distinct).tolist()
    cells = ["" if cell in settings.missing else cell for cell in map(cell_text, raw)]
    # The numbers in a sheet have no decimal mark to doubt.
    written = [
        cell
        for cell, value in zip(cells, raw)
        if cell and not looks_missing(cell) and not isinstance(value, float)
    ]

    def spread(values: list[Any], dtype: type) -> Column:
        return np.asarray(np.array([*values, None], dtype)[codes])

    def line_of(cell: str) -> int:
        return int(lines[(codes == cells.index(cell)).argmax()])

    if all(map(is_whole, written)) and (alike := _same_but_for_zeros(cells)):
        warn(
            f"Column {name} has {quoted(alike)}, which would be one number, so it was read as "
            "labels. If they mean the same, spell them the same."
        )
        return spread(
            [cell if cell and not looks_missing(cell) else None for cell in cells], object
        )
    if all(map(looks_numeric, written)):
        mark = _decimal_mark(written, name, settings.decimal, line_of)
        if any(map(_is_too_long_for_float, written)) and all(map(is_whole, written)):
            return spread([int(cell) if is_whole(cell) else None for cell in cells], object)
        numbers = spread(
            [v if isinstance(v, float) else as_number(c, mark) for c, v in zip(cells, raw)], float
        )
        codes_for_missing = [as_number(cell, mark + ".") for cell in settings.missing]
        return np.where(np.isin(numbers, codes_for_missing), np.nan, numbers)
    present = {cell for cell in cells if cell and not looks_missing(cell)}
    if {cell.upper() for cell in present} <= {"TRUE", "FALSE"} or present == {"T", "F"}:
        return spread([_LOGICALS.get(cell.upper()) for cell in cells], object)
    _warn_of_letter_case(cells, name)
    return spread([cell or None for cell in cells], object)


def is_whole(cell: str) -> bool:
    return bool(_WHOLE.fullmatch(cell))


def _same_but_for_zeros(cells: list[str]) -> tuple[str, str] | None:
    """Two IDs that only their leading zeros tell apart, as 001 and 01."""
    first_spelling: dict[str, str] = {}
    for cell in filter(str.isdecimal, cells):
        if (first := first_spelling.setdefault(cell.lstrip("0"), cell)) != cell:
            return first, cell
    return None


def _is_too_long_for_float(cell: str) -> bool:
    """Rounding would merge IDs that differ in their last digits."""
    return len(cell) > 15 and is_whole(cell) and int(cell) != float(cell)


def _decimal_mark(
    cells: list[str], name: str, decimal: str | None, line_of: Callable[[str], int]
) -> str:
    """The column's own decimal mark, or failing that the file's."""
    examples = {"".join(sorted(_marks(cell))): cell for cell in reversed(cells)}
    if "," in examples and "." in examples:
        comma, point = examples[","], examples["."]
        raise DataError(
            f'Column {name} mixes decimal marks: line {line_of(comma)} has "{comma}", and line '
            f'{line_of(point)} has "{point}". Use one of them throughout.'
        )
    if own := {",", "."} & set(examples):
        return own.pop()
    unclear = next((cell for cell in cells if "," in cell or "." in cell), None)
    if decimal is None and unclear is not None and "," in "".join(cells):
        raise DataError(
            f'Line {line_of(unclear)} has "{unclear}" in column {name}: is the comma a decimal '
            "mark or a thousands separator?",
            'Name the decimal mark, with decimal="," or decimal=".".',
        )
    return decimal or "."


def _warn_of_letter_case(cells: list[str], name: str) -> None:
    if len(set(map(str.casefold, cells))) == len(set(cells)):
        return
    spellings: dict[str, dict[str, None]] = {}
    for cell in cells:
        spellings.setdefault(cell.casefold(), {})[cell] = None
    if alike := next((group for group in spellings.values() if len(group) > 1), None):
        warn(
            f"Column {name} has {quoted(alike)}, which differ only in letter case and will be "
            "separate levels. If they mean the same, spell them the same."
        )

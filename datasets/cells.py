"""From the text of cells to numbers, logicals or labels."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..formulae.arrays import Ints
from ..formulae.errors import DataError, quoted, warn

Column: TypeAlias = NDArray[Any]

MISSING = ("", "NA")
# Among numbers these can only mean "missing"; among labels they are labels.
_MISSING_NUMBER = {"na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "—", "–"}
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


def evident_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves to be in use: 1,5 does, but 1,500 does not."""
    return {marks.pop() for marks in map(_marks, cells) if len(marks) == 1}


def convert(column: pd.Series[Any], lines: Ints, name: str, decimal: str | None) -> Column:
    """A column that pandas could not read as plain numbers."""
    codes, raw = column.array.factorize()
    cells = [clean(str(cell)) for cell in raw.tolist()]
    present = [cell for cell in cells if cell.lower() not in _MISSING_NUMBER and cell]

    def spread(values: list[Any], dtype: type) -> Column:
        return np.asarray(np.array([*values, None], dtype)[codes])

    def line_of(cell: str) -> int:
        return int(lines[(codes == cells.index(cell)).argmax()])

    if all(map(looks_numeric, present)):
        mark = _decimal_mark(present, name, decimal, line_of)
        numbers = [
            float(cell.translate(_PLAIN[mark])) if _NUMBER[mark].fullmatch(cell) else None
            for cell in cells
        ]
        return spread(numbers, float)
    words = {cell.upper() for cell in present}
    if words <= {"TRUE", "FALSE"} or set(present) == {"T", "F"}:
        return spread([_LOGICALS.get(cell.upper()) for cell in cells], object)
    _warn_of_letter_case(cells, name)
    return spread([None if cell in MISSING else cell for cell in cells], object)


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
            "mark "
            'or a thousands separator? Say which with decimal="," or decimal="." (--decimal on '
            "the command line)."
        )
    return decimal or "."


def _warn_of_letter_case(cells: list[str], name: str) -> None:
    spellings: dict[str, dict[str, None]] = {}
    for cell in cells:
        spellings.setdefault(cell.casefold(), {})[cell] = None
    if alike := next((group for group in spellings.values() if len(group) > 1), None):
        warn(
            f"Column {name} has {quoted(alike)}, which differ only in letter case and will be "
            "separate levels. If they mean the same, spell them the same."
        )

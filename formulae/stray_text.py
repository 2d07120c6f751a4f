"""Telling a column of categories from measurements, dates or names that are held as text."""

from __future__ import annotations

import re

import numpy as np

from .errors import DataError
from .inputs import Labels
from .values import Factor

_SIGN, _CURRENCY = r"[-+−]?", r"(?:[A-Z]{0,2}[$€£¥₹₩₽¢])"
_DIGITS = r"(?:[0-9][0-9.,'\s]*|[.,][0-9]+)"
_LOOKS_NUMERIC = re.compile(
    rf"\s*{_SIGN}(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?\s*"
)
# A percentage, a price, a temperature, or a number with its thousands set apart.
_HAS_SYMBOL = re.compile(
    rf"\s*\(?{_SIGN}(?:{_CURRENCY}\s*{_SIGN}{_DIGITS}[kKmMbB]?"
    rf"|{_DIGITS}(?:[%‰]|°\s?[CF]?|{_CURRENCY})"
    r"|[0-9]{1,3}(?:[,'\s][0-9]{3})+(?:[.,][0-9]+)?)\)?\s*"
)
_HAS_UNIT = re.compile(rf"\s*{_SIGN}{_DIGITS}([a-zA-Zµμ/²³]{{1,7}})\s*")
_MEANS_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "missing", ".", "-", "--", "?"}
# Doses such as 0, 5, 10, 20 and "control" are categories; with more numbers than this they are not.
_FEW_NUMBERS = 4
# Nor are more than this of "5 mg" and "10 mg", or of "0.5" and "1.5".
_FEW_DOSES = 10
_RARE = 0.1
_SAMPLE = 10_000


def check_is_categories(column: Factor, name: str, index: Labels | None) -> None:
    """Refuse a text column that cannot be meant as a factor."""
    check_not_measurement(column, name, index)
    if len(column.levels) >= len(column) > 2 and len(column.used_levels()) == len(column):
        example = column.levels[column.codes[0]]
        is_date = re.match(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}", example)
        raise DataError(
            f'{name} has different text in every row, such as "{example}", so as a factor it would '
            "fit each row exactly and leave nothing to test.",
            f"If it holds dates, write as.Date({name})."
            if is_date
            else f'If it is an ID column, leave it out, as in "y ~ . - {name}".',
        )


def check_not_measurement(column: Factor, name: str, index: Labels | None) -> None:
    """Refuse text that is really numbers, and name the cell that spoils it."""
    if column.kind != "text" or not any(map(_could_be_number, column.levels[:_SAMPLE])):
        return
    counts = np.bincount(column.codes[column.codes >= 0], minlength=len(column.levels))
    used = {level: int(n) for level, n in zip(column.levels[:_SAMPLE], counts) if n}
    cells = sum(used.values())
    numbers = [level for level in used if _could_be_number(level)]
    is_mostly_numbers = sum(used[level] for level in numbers) > cells / 2
    if is_mostly_numbers and (marked := list(filter(_HAS_SYMBOL.fullmatch, numbers))):
        has_gaps = any(map(_means_missing, used))
        raise _stored_as_text(name, marked[0], len(used) <= _FEW_DOSES and not has_gaps)

    plain = set(filter(_LOOKS_NUMERIC.fullmatch, numbers))
    words = [level for level in used if level not in plain]
    word_cells = sum(used[level] for level in words)
    are_gaps = all(map(_means_missing, words))
    are_blank = not any(word.strip() for word in words)
    many, rare = len(plain) > _FEW_NUMBERS, word_cells == 1 or word_cells <= _RARE * cells
    is_stray = word_cells < cells / 2 and (many or rare)
    if plain and words and (is_stray or are_blank or (are_gaps and many)):
        raise _stray_cell(column, name, index, words, are_gaps, could_be_categories=not many)

    units = {match[1] for level in numbers if (match := _HAS_UNIT.fullmatch(level))}
    is_measured = len(units) == 1 or any(re.search("[.,]", level) for level in numbers)
    mostly_distinct = len(numbers) > max(_FEW_NUMBERS, cells / 2)
    if is_mostly_numbers and (mostly_distinct or (is_measured and len(numbers) > _FEW_DOSES)):
        raise _stored_as_text(name, numbers[0], len(used) == len(numbers) and not mostly_distinct)


def _means_missing(cell: str) -> bool:
    return cell.strip().lower() in _MEANS_MISSING


def _could_be_number(cell: str) -> bool:
    return len(cell) < 50 and any(
        p.fullmatch(cell) for p in (_LOOKS_NUMERIC, _HAS_SYMBOL, _HAS_UNIT)
    )


def _or_categories(name: str) -> str:
    return f" If the values really are categories, write factor({name})."


def _stored_as_text(name: str, example: str, could_be_categories: bool) -> DataError:
    cure = "Remove any unit or symbol from the cells, and convert them with pd.to_numeric."
    if "," in example:
        cure += " Remove a comma that marks thousands, and make a decimal comma a point."
    return DataError(
        f'{name} holds numbers stored as text, such as "{example}".',
        cure + _or_categories(name) if could_be_categories else cure,
    )


def _stray_cell(
    column: Factor,
    name: str,
    index: Labels | None,
    words: list[str],
    are_gaps: bool,
    could_be_categories: bool,
) -> DataError:
    row = int(np.argmax(column.codes == column.levels.index(words[0])))
    label = index[row] if index is not None and len(index) == len(column) else row + 1
    if are_gaps:  # factor() would make a level of the missing values
        cure = 'If that marks a missing value, use pd.to_numeric(column, errors="coerce").'
    else:
        cure = "Correct that cell, or make it None if the value is missing, and convert the column "
        cure += "with pd.to_numeric."
        if could_be_categories and not any(map(_means_missing, words)):
            cure += _or_categories(name)
    return DataError(
        f'{name} holds numbers, but row {label} has "{words[0]}", which turns the whole column '
        "into text.",
        cure,
    )

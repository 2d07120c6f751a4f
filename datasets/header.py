"""Finding the header among the first rows of a text file or a sheet."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..formulae.errors import DataError, plural
from .cells import as_number, looks_missing, looks_numeric
from .settings import Settings

SAMPLE_ROWS = 500
Rows: TypeAlias = dict[int, list[str]]  # the rows that hold anything, by the line that each ends on


@dataclass(frozen=True)
class Header:
    line: int  # from 1; the data start on the next
    names: list[str]  # "" where a column has none
    sample: Rows  # the first rows of data

    @property
    def width(self) -> int:
        """How many cells a row needs, to reach the last name."""
        return max(at for at, name in enumerate(self.names) if name) + 1

    def check_row(self, line: int, cells: Sequence[str]) -> None:
        is_short = len(cells) < self.width
        if not (is_short or any(cells[self.width :])):
            return
        cure = (
            "Name every column, and put quotation marks round any value that holds the separator."
        )
        if is_short:
            cure = "If it is a note, delete it. If values are missing, mark each with NA."
        elif all(len(row) == self.width + 1 for row in self.sample.values()):
            if self.width == 1 and all(cell.isdecimal() for cell in cells[1:]):
                cure += ' If these are numbers with decimal commas, say decimal=",".'
            cure += " If each line starts with the row's name, say so with row_names=1."
        elif line in self.sample and not any(map(looks_numeric, cells)):
            cure += f" If the table starts on this line, say skip={line - 1}."
        raise DataError(
            f"Line {line} has {plural(len(cells), 'cell')}, but the table has "
            f'{plural(self.width, "column")}: "{" | ".join(cells)[:60]}".',
            cure,
        )


def usual(counts: Iterable[int]) -> int:
    return max(Counter(counts).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]


def filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def find_header(
    rows: Rows, settings: Settings, separator: str = "", quoted: bool = False
) -> Header:
    """`quoted` says whether the rows of data start with a quotation mark, as R's row names do."""
    if not rows:
        raise DataError(
            "The file is empty" + (" below the skipped lines." if settings.skip else ".")
        )
    lines = list(rows)
    if settings.header is False:
        return Header(lines[0] - 1, [f"V{at + 1}" for at in range(len(rows[lines[0]]))], rows)
    start = _below_titles(rows) if settings.skip is None else 0
    names, body = rows[lines[start]], [rows[line] for line in lines[start + 1 :]]
    is_one_short = all(len(row) == len(names) + 1 for row in body) and any(row[-1] for row in body)
    if is_one_short and (settings.row_names in (0, 1) or _are_row_names(body, separator, quoted)):
        names = ["", *names]  # R's write.table gives the row names no heading at all
    header = Header(lines[start], names, {line: rows[line] for line in lines[start + 1 :]})
    _check_names(header, settings)
    for line, cells in header.sample.items():
        header.check_row(line, cells)
    return header


def _holds_data(row: list[str], below: list[list[str]]) -> bool:
    """Names are not numbers, are not missing, and do not come again in their own column."""
    return any(
        looks_numeric(cell) or looks_missing(cell) or any(cell in r[at : at + 1] for r in below)
        for at, cell in enumerate(row)
        if cell
    )


def _below_titles(rows: Rows) -> int:
    """The header is the first row that is about as full as the data. Above it are titles."""
    lines, cells = list(rows), list(rows.values())
    full = usual(map(filled, cells[-50:]))
    needed = 1 if full == 1 else max(2, full - 1)
    full_enough = (filled(row) + (not row[0] and all(row[1:])) >= needed for row in cells)
    start = next((at for at, is_full in enumerate(full_enough) if is_full), 0)
    # A title can hold a separator. It still has fewer cells than the header, or a gap below it.
    for at in range(start + 1, min(start + 10, len(cells) - 1)):
        if _holds_data(cells[at], cells[at + 1 :]):
            break
        fuller = filled(cells[at]) > filled(cells[start]) and filled(cells[at]) >= full
        enough = filled(cells[start]) if len(cells[at]) == len(cells[start]) else full
        after_gap = lines[at] > lines[at - 1] + 1 and filled(cells[at]) >= enough
        if (fuller or after_gap) and any(map(looks_numeric, cells[at + 1])):
            return at
    if start and cells[start - 1] == cells[start - 1][:1] and len(cells[start]) == 2:
        # Above two columns, one word is no title if there is no other header.
        return start - any(map(looks_numeric, cells[start]))
    return start


def _are_row_names(body: list[list[str]], separator: str, quoted: bool) -> bool:
    """Whether the first cells are as R writes them, and not half of a value that was split."""
    firsts, seconds = [row[0] for row in body], [row[1] for row in body]
    if len(set(firsts)) < len(firsts) or not all(firsts):
        return False
    if quoted:
        return True
    if separator == "\t" and not any(map(all, body)):  # the extra cell may be a doubled tab
        return False
    is_lone_column = len(body[0]) == 2
    if all(cell.isdecimal() for cell in firsts):
        least, most = min(map(int, firsts)), max(map(int, firsts))
        has_points = any("." in cell and looks_numeric(cell) for row in body for cell in row)
        if separator == "," and not has_points:  # 12,5 may be one number
            return (least, most) == (1, len(body)) and not is_lone_column
        return most <= 2 * len(body) or most - least == len(body) - 1
    if any(map(looks_numeric, firsts)):
        return False
    may_be_split = is_lone_column or (
        not _holds_data(seconds[:1], []) and len(set(seconds)) == len(body)
    )
    return separator not in ", " or not may_be_split


def _check_names(header: Header, settings: Settings) -> None:
    names = header.names
    body = [row + [""] * len(names) for row in list(header.sample.values())[:10]]
    numeric = [
        at
        for at, name in enumerate(names)
        if name and 2 * sum(looks_numeric(row[at]) for row in body) > len(body)
    ]
    numbers = [names[at] for at in numeric if not looks_missing(names[at])]
    if (
        settings.header is None
        and numbers
        and names[0]
        and all(map(looks_numeric, numbers))
        and (0 in numeric or len(numbers) < 3 or _is_like_the_data(names, numeric, body))
    ):
        raise DataError(
            f'Line {header.line} holds numbers, such as "{numbers[0]}", where the column names '
            "should be.",
            "If the file has no names, say header=False. If these are its names, say header=True.",
        )
    second = [body[0][at] for at in numeric if body[0][at] not in settings.missing]
    words = {cell for cell in second if not looks_missing(cell)}
    if len(words) > 1 and not any(map(looks_numeric, second)):
        line = next(iter(header.sample))
        raise DataError(
            f"Lines {header.line} and {line} both look like headers (line {line} has "
            f'"{second[0]}" above a column of numbers).',
            f"If line {line} holds the names, say skip={line - 1}. If it holds units, delete it.",
        )


def _is_like_the_data(names: list[str], numeric: list[int], body: list[list[str]]) -> bool:
    """A label and some numbers may head a wide table, as years or doses do, or be its first row."""

    def shape(label: str) -> str:
        return re.sub(r"\d+", "0", re.sub("^[A-Z]$", "A", re.sub("^[a-z]$", "a", label)))

    if any(shape(row[0]) == shape(names[0]) for row in body):
        return True
    heads = np.array([as_number(names[at]) for at in numeric])
    values = np.array([as_number(row[at]) for row in body for at in numeric])
    if not np.isfinite(heads).all():
        return True
    least, most = np.nanmin(values), np.nanmax(values)
    is_apart = (heads < 2 * least - most) | (heads > 2 * most - least)
    steps = np.diff(heads)
    return not (is_apart.any() or (steps[0] and np.allclose(steps, steps[0], atol=0)))

"""Finding the table in a file's text: its separator, its header and its width."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from operator import methodcaller

import numpy as np

from ..formulae.arrays import Ints
from ..formulae.errors import DataError
from .cells import clean, looks_numeric

SAMPLE_LINES = 500
_SEPARATORS = "\t;,"  # in order of preference: a comma may also be a decimal mark


@dataclass(frozen=True)
class Layout:
    separator: str
    header_line: int  # from 1
    names: list[str]  # "" where a column has none
    sample: list[list[str]]  # the first rows of data


def records(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def cell_counts(text: str, separator: str) -> Ints:
    """The number of cells on each line. Without quotation marks, counting separators will do."""
    if '"' in text:
        return np.fromiter(map(len, records(text, separator)), np.intp)
    lines = text.removesuffix("\n").split("\n")
    return np.fromiter(map(methodcaller("count", separator), lines), np.intp) + 1


def find_layout(text: str) -> Layout:
    samples = {mark: _sample(text, mark) for mark in _SEPARATORS if mark in text or mark == ","}
    separator = max(samples, key=lambda mark: _lines_that_agree(samples[mark]))
    rows = samples[separator]
    if not rows:
        raise DataError("The file is empty.")
    if all(len(cells) == 1 for cells in rows.values()) and re.search(r"\d[ |]+[\d.]", text[:2000]):
        raise DataError(
            "The columns seem to be separated by spaces or bars. Save the file with commas, "
            "semicolons or tabs between them."
        )
    lines = list(rows)
    start = _header_position(rows)
    names, body = rows[lines[start]], [rows[line] for line in lines[start + 1 :]]
    if body and all(len(cells) == len(names) + 1 and cells[-1] for cells in body[:5]):
        firsts = [cells[0] for cells in body]
        if len(set(firsts)) == len(firsts) and (len(names) > 1 or separator != ","):
            names = ["", *names]  # R's write.table gives the row names no heading at all
    _check_header(names, body[:10], lines[start:])
    return Layout(separator, lines[start], names, body)


def _sample(text: str, separator: str) -> dict[int, list[str]]:
    """The first rows that hold anything, by line number."""
    rows = enumerate(islice(records(text[:1_000_000], separator), SAMPLE_LINES), 1)
    cleaned = {line: [clean(cell) for cell in cells] for line, cells in rows}
    return {line: cells for line, cells in cleaned.items() if any(cells)}


def _lines_that_agree(rows: dict[int, list[str]]) -> int:
    widths = Counter(len(cells) for cells in rows.values() if len(cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return count + min(widths[width - 1], 1)  # a header may be one short


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _header_position(rows: dict[int, list[str]]) -> int:
    """The header is the first row that is about as full as the data. Above it are titles."""
    lines, cells = list(rows), list(rows.values())
    usual = Counter(map(_filled, cells[-50:])).most_common(1)[0][0]
    needed = 1 if usual == 1 else max(2, usual - 1)
    full_enough = (_filled(row) + (not row[0] and all(row[1:])) >= needed for row in cells)
    start = next((at for at, is_full in enumerate(full_enough) if is_full), 0)
    # A title can hold a separator. It still has fewer cells than the header, or a gap below it.
    for at in range(start + 1, min(start + 10, len(cells) - 1)):
        if any(map(looks_numeric, cells[at])):
            break
        fuller = _filled(cells[at]) > _filled(cells[start]) and _filled(cells[at]) >= usual
        after_gap = lines[at] > lines[at - 1] + 1 and _filled(cells[at]) >= _filled(cells[start])
        if (fuller or after_gap) and any(map(looks_numeric, cells[at + 1])):
            return at
    return start


def _check_header(names: list[str], body: list[list[str]], lines: list[int]) -> None:
    numeric = [
        at
        for at, name in enumerate(names)
        if name and 2 * sum(looks_numeric(row[at]) for row in body if at < len(row)) > len(body)
    ]
    if (
        numeric
        and all(looks_numeric(names[at]) for at in numeric)
        and names[0]
        and (0 in numeric or len(numeric) < 3)
    ):
        raise DataError(
            f'Line {lines[0]} holds numbers, such as "{names[numeric[0]]}", where the column names '
            "should be. Add a first line that names each column."
        )
    second = [body[0][at] for at in numeric if at < len(body[0]) and body[0][at] not in ("", "NA")]
    if len(second) > 1 and not any(map(looks_numeric, second)) and len(set(second)) > 1:
        raise DataError(
            f"Lines {lines[0]} and {lines[1]} both look like headers (line {lines[1]} has "
            f'"{second[0]}" '
            "above a column of numbers). Keep one line of column names, and delete the other."
        )

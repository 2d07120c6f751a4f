"""Bringing every layout of text to one form, with a single character between cells.

Comments are emptied, never removed, so that messages can give the file's line numbers.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from .cells import clean, looks_numeric
from .header import SAMPLE_ROWS, Rows, filled, usual
from .settings import Settings

SPACES = " "  # as a separator: any run of spaces and tabs
TAB_RUNS = "\t+"
# An error value from a spreadsheet is no comment, nor is a line inside a quoted cell.
_QUOTED_OR_COMMENT = re.compile(r'"[^"]*"|^[ \t]*#(?!N/A|[A-Z/0]+[!?]).*', re.M)
_SPACED_CELL = re.compile(r"""("(?:[^"\\]|\\.|"")*"(?!\S))|'([^']*)'(?!\S)|#(?:\s.*|$)|(\S+)""")


def delimiter_of(separator: str) -> str:
    return "\t" if separator in (SPACES, TAB_RUNS) else separator


def records(text: str, delimiter: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it ends on."""
    lines = io.StringIO(text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    return ((reader.line_num, cells) for cells in reader)


def first_rows(text: str, delimiter: str) -> Rows:
    cleaned = ((line, [clean(cell) for cell in cells]) for line, cells in records(text, delimiter))
    return dict(islice(((line, cells) for line, cells in cleaned if any(cells)), SAMPLE_ROWS - 1))


def delimited(text: str, separator: str, settings: Settings) -> str:
    if "#" in text:
        text = _without_comments(text, separator, settings)
    if separator == TAB_RUNS:
        return re.sub(r"^[ \t]+|(?<=\t)[ \t]+", "", text, flags=re.M)
    if separator == SPACES:
        split = _spaced_cells if any(sign in text for sign in "\"'#") else str.split
        return "\n".join(["\t".join(split(line)) for line in text.split("\n")])
    if '\\"' in text:  # write.table's way to put a quotation mark in a cell
        end = f"(?:[{re.escape(separator)}\n]|$)"
        return re.sub(rf'\\"(?:(?!"|{end})|(?="{end}))', '""', text)
    return text


def _spaced_cells(line: str) -> list[str]:
    """As read.table: either kind of quotation mark keeps words together, and # ends the line."""
    return [
        double.replace('\\"', '""') or word or '"' + single.replace('"', '""') + '"'
        for double, single, word in _SPACED_CELL.findall(line)
        if double or single or word
    ]


def _without_comments(text: str, separator: str, settings: Settings) -> str:
    """Between marks, # can also start a name or a label. Such a line has the table's width."""
    if "\n#" not in text and "\n #" not in text and not text.lstrip().startswith("#"):
        return text
    bare = without_hash_lines(text)
    if separator in (SPACES, TAB_RUNS):
        return bare
    rows = first_rows(bare, separator)
    if not rows:
        return text
    first_line, first = next(iter(rows.items()))
    is_headed = not any(map(looks_numeric, first))
    has_numbers = any(looks_numeric(cell) for row in rows.values() for cell in row)
    above = sum(len(line) + 1 for line in text.split("\n", first_line)[: first_line - 1])

    def kept(found: re.Match[str]) -> str:
        line = found[0]
        if line[0] == '"':
            return line
        cells = [clean(cell) for _, row in records(line, separator) for cell in row]
        is_prose = line.lstrip().startswith(("# ", "##"))
        if len(cells) != usual(map(len, rows.values())) or (is_prose and filled(cells) == 1):
            return ""
        if found.start() >= above or settings.header is False:
            return line if not is_prose or any(map(looks_numeric, cells)) else ""
        if is_headed and (has_numbers or is_prose):
            return ""
        return line if not is_prose or found.end() + 1 == above else ""

    return _QUOTED_OR_COMMENT.sub(kept, text)


def without_hash_lines(text: str) -> str:
    return _QUOTED_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else "", text)

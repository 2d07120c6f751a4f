"""Working out what separates the cells of a text, by trying each reading on its first lines."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress

from ..formulae.errors import DataError, warn
from .cells import looks_numeric
from .delimiting import (
    SPACES,
    TAB_RUNS,
    delimited,
    delimiter_of,
    first_rows,
    records,
    without_hash_lines,
)
from .header import SAMPLE_ROWS, Header, filled, find_header, usual
from .settings import Settings

_MARKS = "\t;,|"  # in order of preference: a comma may also be a decimal mark
# Excel's hint, the fence round a pasted table, and the rule under a typed header.
_FURNITURE = re.compile(r"^(?:sep=.|```.*|(?=.*(?:--|==).*(?:--|==)|\|:?-)[-=+|: \t]+)$", re.M)


def split_table(text: str, separator: str | None, settings: Settings) -> tuple[str, str, Header]:
    """The text with one character between its cells, that character, and the header."""
    skipped = min(settings.skip or 0, len(text))
    text = "\n" * skipped + "".join(text.split("\n", skipped)[skipped:])
    text = text.removesuffix("\x1a")  # DOS ended its files so
    top = _top(text, skipped + SAMPLE_ROWS)
    tidied = _FURNITURE.sub("", top.removeprefix("\ufeff"))
    if tidied != top:
        text = (tidied + text[len(top) :]).rstrip("`\n")
    if separator is None:
        separator = _find_separator(tidied, settings)
    text = delimited(text, separator, settings)
    header = _header(_top(text, skipped + SAMPLE_ROWS), separator, settings)
    return text, delimiter_of(separator), header


def _top(text: str, lines: int) -> str:
    """The first lines, and as many more as it takes to pass comments and close a quoted cell."""
    end = counted = quotes = 0
    while counted < lines or (quotes % 2 and counted < 2 * lines):
        start, end = end, text.find("\n", end) + 1
        if not end:
            return text
        quotes += text.count('"', start, end)
        counted += text[start] not in "#\n"
    return text[:end]


def _header(top: str, separator: str, settings: Settings) -> Header:
    rows = first_rows(top, delimiter_of(separator))
    lines = top.split("\n")
    quoted = all(lines[line - 1].startswith('"') for line in list(rows)[-5:])
    return find_header(rows, settings, separator, quoted)


def _find_separator(top: str, settings: Settings) -> str:
    """The mark that divides the lines most evenly, unless only runs of blanks make a table."""
    bare = without_hash_lines(top)
    scores = {mark: _evenness(bare, mark) for mark in _MARKS if mark in bare}
    mark = max(scores, key=scores.__getitem__, default=",")

    def reading(separator: str) -> Header:
        return _header(delimited(top, separator, settings), separator, settings)

    marked, failure = None, None
    try:
        marked = reading(mark)
    except DataError as error:
        failure = error
    if mark == "\t" and "\t\t" in bare and (marked is None or _has_strays(marked)):
        with suppress(DataError):
            if (aligned := reading(TAB_RUNS)).width > 1 and all(aligned.names):
                return TAB_RUNS
    is_decimal = mark == settings.decimal
    if marked and not _may_be_spaced(marked, is_decimal) and _is_first_line(marked.line, bare):
        return mark
    words = list(first_rows(delimited(bare, SPACES, settings), "\t").values())
    is_divided = usual(map(len, words)) > 1
    data = words if settings.header is False else words[1:]
    has_numbers = any(looks_numeric(cell) for row in data for cell in row)
    is_marked = any(2 * score[1] > len(words) for score in scores.values())
    if is_divided and not is_marked and (has_numbers or '" "' in bare):
        return mark if _is_one_column_of_labels(words, bare) else SPACES
    if is_divided:
        with suppress(DataError):
            if _is_better(reading(SPACES), marked, is_decimal):
                return SPACES
    if failure and is_decimal and not is_divided and words and mark not in words[0][0]:
        with suppress(DataError):
            if all(looks_numeric(row[0]) for row in reading(";").sample.values()):
                return ";"  # one column, whose commas are decimal marks
    if failure:
        raise failure
    if marked and marked.width == 1 and is_divided and len(set(map(len, words))) == 1:
        warn('The file was read as one column. If spaces separate its columns, say sep=" ".')
    return mark


def _is_one_column_of_labels(words: list[list[str]], text: str) -> bool:
    """Such as "plot 1" and "plot 2" under the single name "plot"."""
    starts_with_words = not any(looks_numeric(row[0]) for row in words) and '" ' not in text
    return len(words[0]) == 1 and starts_with_words and any(map(looks_numeric, words[1]))


def _evenness(text: str, mark: str) -> tuple[int, int]:
    """How many lines have the usual number of cells, with and without a header one short."""
    widths = Counter(len(cells) for _, cells in records(text, mark) if any(cells))
    width = usual(count for count in widths.elements() if count > 1)
    return widths[width] + min(widths[width - 1], 1), widths[width]


def _has_strays(header: Header) -> bool:
    """Cells that tabs have pushed under no name, in rows that have just a cell for each name."""
    rows = header.sample.values()
    unnamed = [at for at, name in enumerate(header.names[: header.width]) if not name]
    is_complete = all(filled(row) == filled(header.names) for row in rows)
    return is_complete and any(row[at] for row in rows for at in unnamed if at)


def _is_first_line(line: int, text: str) -> bool:
    return text.lstrip().count("\n") <= text.count("\n") - line + 1


def _may_be_spaced(marked: Header, is_decimal: bool) -> bool:
    """Signs that the marks are inside cells: the header has none, or numbers are run together."""
    first = next(iter(marked.sample.values()), [])
    has_no_mark = marked.width == 1 or _is_one_name(marked)
    return is_decimal or has_no_mark or any(map(_is_run_together, first))


def _is_one_name(marked: Header) -> bool:
    """The header has no mark in it at all."""
    return marked.width == 2 and not marked.names[0]


def _is_run_together(cell: str) -> bool:
    return " " in cell and not looks_numeric(cell) and all(map(looks_numeric, cell.split()))


def _is_better(spaced: Header, marked: Header | None, is_decimal: bool) -> bool:
    def numbers(header: Header) -> int:
        return sum(map(looks_numeric, next(reversed(header.sample.values()), [])))

    is_plain = not any(mark in name for name in spaced.names for mark in _MARKS)
    if not (is_plain and numbers(spaced)) or marked is None:
        return is_plain and numbers(spaced) > 0
    if spaced.line == marked.line and not _may_be_spaced(marked, is_decimal):
        return False  # the lines above are a title to both readings
    wins_a_tie = is_decimal or (_is_one_name(marked) and all(spaced.names))
    return spaced.line <= marked.line and numbers(spaced) + wins_a_tie > numbers(marked)

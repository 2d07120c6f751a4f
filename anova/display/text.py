"""Blocks as R prints them on an 80-column console."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from .blocks import Block, Code, Grid, Sentence, Title
from .numbers import STAR_LEGEND

_CONSOLE = 80
_NO_BREAK = "\0"


def as_text(blocks: Sequence[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        match block:
            case str():
                lines.append(block)
            case Title():
                lines.append(block.text)
            case Code():
                lines.append(block.lead + block.text)
            case Sentence():
                lines.append(_wrapped(block))
            case Grid():
                lines += _vector(block) if block.rows is None else _matrix(block, block.rows)
    return "\n".join(lines)


def _wrapped(sentence: Sentence) -> str:
    # A short piece of notation, such as "p = 0.05", stays on one line.
    words = "".join(
        piece
        if isinstance(piece, str)
        else piece.text.replace(" ", _NO_BREAK if len(piece.text) < _CONSOLE - 10 else " ")
        for piece in sentence.pieces
    )
    indent = "     " if sentence.item else "   "
    text = textwrap.fill(
        words,
        _CONSOLE,
        initial_indent=indent,
        subsequent_indent=indent + "  " * sentence.item,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return text.replace(_NO_BREAK, " ")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (c for c in text if not unicodedata.combining(c))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in visible)


def _right(text: str, width: int) -> str:
    return text.rjust(width) if text.isascii() else " " * (width - _width(text)) + text


def _vector(grid: Grid) -> Iterator[str]:
    cells = [column[0] for column in grid.columns]
    width = max(map(_width, [*grid.headers, *cells]))
    per_line = max(_CONSOLE // (width + grid.gap), 1)
    for start in range(0, len(cells), per_line):
        for line in (grid.headers, cells):
            yield "".join(_right(c, width) + " " * grid.gap for c in line[start : start + per_line])


def _matrix(grid: Grid, rows: Sequence[str]) -> Iterator[str]:
    columns = [[header, *cells] for header, cells in zip(grid.headers, grid.columns)]
    for column in (columns[at] for at in grid.worded):
        widest = max(map(_width, column))
        column[:] = [cell + " " * (widest - _width(cell)) for cell in column]
    if grid.stars:
        longest = max(1, *map(len, grid.stars))
        columns.append([mark.ljust(longest) for mark in ("", *grid.stars)])
    margin = max(map(_width, rows), default=0)
    corner, above = "", []
    if grid.names:
        corner, indent = grid.names[0], max(_width(grid.names[0]) - margin, 2)
        rows, margin = [" " * indent + row for row in rows], margin + indent
        above = [" " * margin + grid.names[1]]
    labels = [label + " " * (margin - _width(label)) for label in (corner, *rows)]
    lines, used = labels, margin
    for column in columns:
        width = max(map(_width, column)) + grid.gap
        if used > margin and used + width >= _CONSOLE:  # the rest goes underneath
            yield from (*above, *lines)
            lines, used = labels, margin
        lines = [line + _right(cell, width) for line, cell in zip(lines, column)]
        used += width
    yield from (*above, *lines)
    if grid.stars:
        yield from ("---", STAR_LEGEND)

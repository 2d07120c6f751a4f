"""What a result is laid out in. Every view is rendered from the same list of blocks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Code:
    """A formula or a call, with the plain words that introduce it."""

    text: str
    lead: str = ""


@dataclass(frozen=True)
class Math:
    """Our own notation, in both spellings. Users' names never go in here."""

    text: str
    latex: str


@dataclass(frozen=True)
class Sentence:
    pieces: Sequence[str | Code | Math]
    item: bool = False  # one of a list


@dataclass(frozen=True)
class Grid:
    """Formatted cells, column by column. With no row labels it is a named vector."""

    rows: Sequence[str] | None
    headers: Sequence[str]
    columns: Sequence[Sequence[str]]
    gap: int = 1
    stars: Sequence[str] | None = None
    worded: Collection[int] = ()  # the columns that hold words, which stand to the left
    names: tuple[str, str] | None = None  # of what the rows and the columns are levels of


# A plain string is a line of text, and an empty one is R's blank line.
Block: TypeAlias = str | Title | Code | Sentence | Grid

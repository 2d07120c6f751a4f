"""The options that the readers share, checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Self, TypeAlias

from ..formulae.errors import RStyleError
from ..formulae.options import choose, flag, whole_number

MissingMarks: TypeAlias = str | float | Iterable[str | float]


@dataclass(frozen=True)
class Settings:
    """None means that the file is to decide."""

    header: bool | None
    skip: int | None
    missing: frozenset[str]
    row_names: str | int | None  # a column's name or its place from 1; 0 for no row names
    decimal: str | None

    @classmethod
    def checked(
        cls, header: object, skip: object, na_strings: object, row_names: object, decimal: object
    ) -> Self:
        return cls(
            _header(header),
            None if skip is None else whole_number("skip", skip),
            _missing_marks(na_strings),
            _row_names(row_names),
            choose("decimal", decimal, (None, ".", ",")),
        )


def _header(given: object) -> bool | None:
    """pandas takes a line's number here, so its 0 means the opposite of False."""
    if isinstance(given, Integral) and not isinstance(given, bool):
        raise RStyleError(
            f"header must be True or False: got {given}.",
            "Say header=True if a line names the columns, and skip= for any lines above it.",
        )
    return None if given is None else flag("header", given)


def _missing_marks(given: object) -> frozenset[str]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes | dict)
    marks = list(given) if is_several and isinstance(given, Iterable) else [given]
    if not all(isinstance(mark, str | Real) and not isinstance(mark, bool) for mark in marks):
        raise RStyleError(f'na_strings must be text or a list, such as ["NA", "?"]: got {given!r}.')
    return frozenset(["", *(str(mark).strip() for mark in marks)])


def _row_names(given: object) -> str | int | None:
    if given is None or isinstance(given, str):
        return given
    return 0 if given is False else whole_number("row_names", given, 1)

"""How a factor's levels become numeric columns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from . import limits
from .arrays import Floats
from .errors import DataError, quoted
from .polynomials import learn_polynomials

# What follows the factor's name in a column's name: a level's position, or else the text itself.
Suffix: TypeAlias = int | str


class Contrast(NamedTuple):
    """One row for each level, and one named column for each design column."""

    matrix: Floats
    names: tuple[Suffix, ...]


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(str(number + 1) for number in range(count))


def indicators(count: int) -> Contrast:
    return Contrast(np.eye(count), tuple(range(count)))


def _treatment(count: int, base: int = 0) -> Contrast:
    others = (*range(base), *range(base + 1, count))
    return Contrast(np.eye(count).take(others, axis=1), others)


def _sum_to_zero(count: int) -> Contrast:
    matrix = np.eye(count, count - 1)
    matrix[-1] = -1
    return Contrast(matrix, _numbered(count - 1))


def _helmert(count: int) -> Contrast:
    matrix = np.diag(np.arange(count, dtype=float)) - np.triu(np.ones((count, count)), 1)
    return Contrast(matrix[:, 1:], _numbered(count - 1))


def _polynomial(count: int) -> Contrast:
    if count > limits.ORDERED_LEVELS:
        raise DataError(
            f"Polynomial contrasts take at most {limits.ORDERED_LEVELS} levels, but this ordered "
            f"factor has {count:,}. Use it as a number, or write factor(x, ordered = FALSE)."
        )
    names = (".L", ".Q", ".C", *(f"^{power}" for power in range(4, count)))
    matrix = learn_polynomials(np.arange(float(count)), count - 1)[0]
    # Entries that are zero by symmetry must be exactly zero, or aliased columns would not show.
    matrix = (matrix + matrix[::-1] * (-1) ** np.arange(1, count)) / 2
    return Contrast(np.where(np.abs(matrix) < 1e-15, 0.0, matrix), names[: count - 1])


SCHEMES: dict[str, Callable[[int], Contrast]] = {
    "treatment": _treatment,
    "sum": _sum_to_zero,
    "helmert": _helmert,
    "poly": _polynomial,
    "sas": lambda count: _treatment(count, count - 1),
}


def scheme_named(name: str) -> str | None:
    """The scheme that `contr.sum`, `sum` or patsy's `Sum` stands for."""
    scheme = name.lower().removeprefix("contr.").removeprefix("contr_")
    return scheme if scheme in SCHEMES else None


@dataclass(frozen=True)
class ContrastRule:
    """A user's choice of coding, to be applied once the levels are known."""

    choice: str | Contrast
    base: int | None = None  # position of the baseline level, from 0
    numbered: bool = False  # contr.treatment(3) does not know the levels, so it numbers them
    columns: int | None = None

    @classmethod
    def read(cls, given: Any, name: str) -> ContrastRule:
        """The rule for an entry of `contrasts=`: a scheme's name, or a matrix."""
        if isinstance(given, ContrastRule):
            return given
        if isinstance(given, str):
            if scheme := scheme_named(given):
                return cls(scheme)
            known = ["contr." + ("SAS" if scheme == "sas" else scheme) for scheme in SCHEMES]
            raise DataError(f'"{given}" is not a kind of contrast. Use {quoted(known, "or")}.')
        try:
            matrix = np.array(given, float)
        except (TypeError, ValueError):
            matrix = np.empty(0)
        if matrix.ndim not in (1, 2) or not matrix.size or not np.isfinite(matrix).all():
            raise DataError(
                f'The contrasts of {name} must be a name like "contr.sum", or a matrix.'
            )
        if matrix.ndim == 1:
            return cls(Contrast(matrix[:, None], ("1",)))
        named = isinstance(given, pd.DataFrame) and not isinstance(given.columns, pd.RangeIndex)
        names = tuple(map(str, given.columns)) if named else _numbered(matrix.shape[1])
        return cls(Contrast(matrix, names), columns=matrix.shape[1])

    def width(self, level_count: int) -> int:
        return level_count - 1 if self.columns is None else min(self.columns, level_count)

    def apply(self, count: int, name: str) -> Contrast:
        width = self.width(count)
        if isinstance(self.choice, Contrast):
            matrix, names = _completed(self.choice, count, width, name)
        else:
            matrix, names = (
                SCHEMES[self.choice](count) if self.base is None else _treatment(count, self.base)
            )
        if self.numbered:
            names = tuple(str(each + 1) if isinstance(each, int) else each for each in names)
        return Contrast(matrix[:, :width], names[:width])


def _completed(given: Contrast, level_count: int, width: int, name: str) -> Contrast:
    """Too few contrasts are filled up with ones orthogonal to them and to the mean, as in R."""
    rows, columns = given.matrix.shape
    if rows != level_count:
        raise DataError(
            f"The contrast matrix of {name} has {rows} rows, but {name} has {level_count} levels "
            "in the rows used. Give one row for each level."
        )
    if columns >= width:
        return given
    known = np.column_stack([np.ones(rows), given.matrix])
    if np.linalg.matrix_rank(known) <= columns:
        raise DataError(f"The contrasts of {name} repeat each other or the mean. Remove one.")
    rest = np.linalg.qr(known, mode="complete")[0][:, columns + 1 :]
    unnamed = given.names == _numbered(columns)
    names = _numbered(rows - 1) if unnamed else given.names + ("",) * rest.shape[1]
    return Contrast(np.column_stack([given.matrix, rest]), names)

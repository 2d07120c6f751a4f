"""How a factor's levels become numeric columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from . import limits
from .arrays import Floats
from .errors import DataError, quoted
from .labels import match_labels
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


def _ones_at(count: int, rows: Sequence[int]) -> Floats:
    matrix = np.zeros((count, len(rows)))
    matrix[rows, np.arange(len(rows))] = 1
    return matrix


def _others(count: int, width: int, left_out: int) -> list[int]:
    return [level for level in range(min(width + 1, count)) if level != left_out][:width]


# Each scheme makes only the columns that are wanted: all of them could take gigabytes.
def _treatment(count: int, width: int, rule: ContrastRule) -> Contrast:
    usual = count - 1 if rule.choice == "sas" else 0
    others = _others(count, width, usual if rule.base is None else rule.base)
    return Contrast(_ones_at(count, others), tuple(others))


def _sum_to_zero(count: int, width: int, rule: ContrastRule) -> Contrast:
    omitted = count - 1 if rule.base is None else rule.base
    others = _others(count, width, omitted)
    matrix = _ones_at(count, others)
    matrix[omitted] = -1
    return Contrast(matrix, tuple(str(level + 1) for level in others))


def _helmert(count: int, width: int, rule: ContrastRule) -> Contrast:
    level, column = np.ogrid[:count, 1 : width + 1]
    matrix = np.where(level == column, column, np.where(level < column, -1.0, 0.0))
    return Contrast(matrix, _numbered(width))


def _polynomial(count: int, width: int, rule: ContrastRule) -> Contrast:
    if width >= limits.ORDERED_LEVELS:
        raise DataError(
            f"Polynomial contrasts take at most {limits.ORDERED_LEVELS} levels, but this ordered "
            f"factor has {count:,}.",
            "Use it as a number, or write factor(x, ordered = FALSE).",
        )
    names = (".L", ".Q", ".C", *(f"^{power}" for power in range(4, width + 1)))
    scores = np.arange(float(count)) if rule.scores is None else np.array(rule.scores)
    matrix = learn_polynomials(scores, width)[0]
    if np.ptp(scores + scores[::-1]) == 0:
        # Entries that are zero by symmetry must be exactly zero, or aliased columns would not show.
        matrix = (matrix + matrix[::-1] * (-1) ** np.arange(1, width + 1)) / 2
    return Contrast(np.where(np.abs(matrix) < 1e-15, 0.0, matrix), names[:width])


SCHEMES: dict[str, Callable[[int, int, ContrastRule], Contrast]] = {
    "treatment": _treatment,
    "sum": _sum_to_zero,
    "helmert": _helmert,
    "poly": _polynomial,
    "sas": _treatment,
}


def scheme_named(name: str) -> str | None:
    """The scheme that `contr.sum`, `sum` or patsy's `Sum` stands for."""
    scheme = name.lower().removeprefix("contr.").removeprefix("contr_")
    return scheme if scheme in SCHEMES else None


@dataclass(frozen=True)
class ContrastRule:
    """A user's choice of coding, to be applied once the levels are known."""

    choice: str | Contrast
    base: int | None = None  # position, from 0, of the level that gets no column
    numbered: bool = False  # contr.treatment(3) does not know the levels, so it numbers them
    columns: int | None = None
    scores: tuple[float, ...] | None = None  # where each level stands, for polynomials

    @classmethod
    def named(cls, name: str) -> ContrastRule:
        if scheme := scheme_named(name):
            return cls(scheme)
        known = ["contr." + ("SAS" if scheme == "sas" else scheme) for scheme in SCHEMES]
        raise DataError(f'"{name}" is not a kind of contrast.', f"Use {quoted(known, 'or')}.")

    @classmethod
    def of_matrix(cls, matrix: Floats, names: tuple[str, ...] | None) -> ContrastRule:
        if not matrix.size or not np.isfinite(matrix).all():
            raise DataError("A contrast matrix needs a number in every cell.")
        matrix = matrix.reshape(len(matrix), -1).copy()
        return cls(Contrast(matrix, names or _numbered(matrix.shape[1])))

    def width(self, level_count: int) -> int:
        most = level_count if isinstance(self.choice, Contrast) else level_count - 1
        return level_count - 1 if self.columns is None else min(self.columns, most)

    def apply(self, count: int, name: str) -> Contrast:
        width = self.width(count)
        if isinstance(self.choice, Contrast):
            matrix, names = _completed(self.choice, count, width, name)
        else:
            matrix, names = SCHEMES[self.choice](count, width, self)
        if self.numbered:
            names = tuple(str(each + 1) if isinstance(each, int) else each for each in names)
        return Contrast(matrix[:, :width], names[:width])


def by_level(
    rows: Floats, labels: Sequence[str] | None, levels: Sequence[str], name: str
) -> Floats:
    """One row for each level, put in the levels' order if the rows have labels."""
    if labels is None or len(labels) != len(levels):
        return rows
    cure = f"Label its rows {quoted(levels)}."
    order = match_labels(pd.Index(labels), pd.Index(levels), name, "the levels", cure)
    return rows if order is None else rows[order]


def _completed(given: Contrast, level_count: int, width: int, name: str) -> Contrast:
    """Too few contrasts are filled up with ones orthogonal to them and to the mean, as in R."""
    rows, columns = given.matrix.shape
    if rows != level_count:
        raise DataError(
            f"The contrast matrix of {name} has {rows} rows, but {name} has {level_count} levels "
            "in the rows used.",
            "Give one row for each level.",
        )
    if columns >= width:
        return given
    known = np.column_stack([np.ones(rows), given.matrix])
    if np.linalg.matrix_rank(known) <= columns:
        raise DataError(f"The contrasts of {name} repeat each other or the mean.", "Remove one.")
    rest = np.linalg.qr(known, mode="complete")[0][:, columns + 1 :]
    unnamed = given.names == _numbered(columns)
    names = _numbered(rows - 1) if unnamed else given.names + ("",) * rest.shape[1]
    return Contrast(np.column_stack([given.matrix, rest]), names)

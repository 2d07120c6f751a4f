"""The three kinds of value in a formula, and the conversions between them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from . import limits
from .arrays import Floats, Ints, Mask, Rows
from .collation import collation_key
from .errors import DataError, quoted
from .number_text import format_number

if TYPE_CHECKING:
    from .contrasts import ContrastRule

NumberKind: TypeAlias = Literal["double", "integer", "logical", "days", "seconds"]
FactorKind: TypeAlias = Literal["text", "factor", "ordered"]

SECONDS_PER_DAY = 86_400
LOGICAL_LEVELS = ("FALSE", "TRUE")
_NO_NUMBERS, _NO_CODES = np.empty(0), np.empty(0, np.int8)
_NUMBER = re.compile(r"\s*[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|Inf)\s*")


@dataclass(frozen=True, eq=False)
class Numbers:
    """A float64 vector with NaN for a missing value. A logical one holds 0 and 1."""

    values: Floats
    kind: NumberKind = "double"

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Numbers:
        return Numbers(_own(self.values, rows), self.kind)

    def emptied(self) -> Numbers:
        return Numbers(_NO_NUMBERS, self.kind)

    def missing(self) -> Mask:
        return np.isnan(self.values)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Several numeric columns that enter a model as one variable, such as poly(x, 2)."""

    values: Floats
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Matrix:
        return Matrix(np.asfortranarray(_own(self.values, rows)), self.names)

    def emptied(self) -> Matrix:
        return self.take(slice(0))

    def missing(self) -> Mask:
        return np.asarray(np.isnan(self.values).any(axis=1))


@dataclass(frozen=True, eq=False)
class Factor:
    """Codes into `levels`, with -1 for a missing value. Text has levels in no special order."""

    codes: Ints
    levels: tuple[str, ...]
    kind: FactorKind = "factor"
    contrast: ContrastRule | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Rows) -> Factor:
        codes = self.codes[rows].astype(np.min_scalar_type(-len(self.levels) - 1))
        return Factor(codes, self.levels, self.kind, self.contrast)

    def emptied(self) -> Factor:
        return Factor(_NO_CODES, self.levels, self.kind)

    def missing(self) -> Mask:
        return self.codes < 0

    def lookup(self, per_level: Sequence[float] | Floats) -> Floats:
        """Each row's entry in a table that has one number per level."""
        return np.append(np.asarray(per_level, float), np.nan)[self.codes]

    def with_levels(self, levels: Sequence[str]) -> Factor:
        """The same labels under other levels. A label that is not among them becomes missing."""
        position = {level: code for code, level in enumerate(levels)}
        new_codes = [position.get(level, -1) for level in self.levels]
        table = np.array([*new_codes, -1], np.min_scalar_type(-len(levels) - 1))
        return Factor(table[self.codes], tuple(levels), self.kind, self.contrast)

    def used_levels(self) -> tuple[str, ...]:
        used = np.zeros(len(self.levels) + 1, bool)
        used[self.codes] = True
        return tuple(compress(self.levels, used.tolist()))

    def labels(self) -> list[str | None]:
        table = [*self.levels, None]
        return [table[code] for code in self.codes.tolist()]


Value: TypeAlias = Numbers | Matrix | Factor


def _own(values: Floats, rows: Rows) -> Floats:
    """The rows in memory of their own, so that later edits to the data cannot reach them."""
    return values[rows].copy(order="F") if isinstance(rows, slice) else values[rows]


def scalar(number: float, kind: NumberKind = "double") -> Numbers:
    return Numbers(np.array([number], float), kind)


def text(labels: Iterable[str | None]) -> Factor:
    position: dict[str, int] = {}
    codes = [-1 if word is None else position.setdefault(word, len(position)) for word in labels]
    return Factor(np.array(codes, np.intp), tuple(position), "text")


def logical(truth: Mask, missing: Mask) -> Numbers:
    return Numbers(np.where(missing, np.nan, truth), "logical")


def read_number(word: str) -> float:
    """The number that a piece of text spells, or NaN."""
    return float(word) if _NUMBER.fullmatch(word) else np.nan


def as_floats(value: Value) -> Floats:
    """The numbers in a value. Categories have none."""
    if isinstance(value, Factor):
        raise DataError(
            f"Numbers are needed here, but the values are categories ({quoted(value.levels)})."
        )
    return value.values


def as_vector(value: Value) -> Numbers | Factor:
    if not isinstance(value, Matrix):
        return value
    if len(value.names) != 1:
        raise DataError(f"One column is needed here, but there are {len(value.names)}.")
    return Numbers(value.values[:, 0])


def as_factor(value: Value) -> Factor:
    """R's `as.factor`: numbers and text become levels, in sorted order."""
    value = as_vector(value)
    if isinstance(value, Factor):
        if value.kind != "text":
            return value
        levels = value.used_levels()
        _check_level_count(len(levels))
        return replace(value.with_levels(sorted(levels, key=collation_key)), kind="factor")
    _check_level_count(len(pd.unique(value.values[: 2 * limits.FACTOR_LEVELS])))
    codes, distinct = pd.factorize(value.values, sort=True)
    _check_level_count(len(distinct))
    labels = number_labels(distinct, value.kind)
    # Numbers that differ only beyond the 15th digit share a label, and so a level.
    return Factor(codes, tuple(labels)).with_levels(list(dict.fromkeys(labels)))


def as_labelled(value: Value) -> Factor:
    """Any vector as labels, where the order of the levels does not matter."""
    return value if isinstance(value, Factor) else as_factor(value)


def number_labels(numbers: Floats, kind: NumberKind) -> list[str]:
    if kind == "logical":
        return [LOGICAL_LEVELS[int(number)] for number in numbers]
    if kind == "integer":
        return [f"{number:.0f}" for number in numbers.tolist()]
    if kind == "double":
        return [format_number(number, 15) for number in numbers.tolist()]
    moments = numbers.astype(np.int64).astype(
        "datetime64[D]" if kind == "days" else "datetime64[s]"
    )
    return [str(moment).replace("T", " ") for moment in moments]


def match_levels(value: Value, levels: Sequence[str], name: str) -> Factor:
    """New data under the levels that a fit knows. A level that it never saw is an error."""
    factor = as_labelled(value)
    if isinstance(value, Numbers) and value.kind != "logical":
        spelling = {read_number(level): level for level in levels}
        respelt = tuple(spelling.get(read_number(level), level) for level in factor.levels)
        factor = replace(factor, levels=respelt)
    known = set(levels)
    if unseen := [level for level in factor.used_levels() if level not in known]:
        raise DataError(
            f"In the new data, {name} has {quoted(unseen)}, which the model never saw. "
            f"Its levels are {quoted(levels)}."
        )
    return factor.with_levels(levels)


def same_values(first: Value, second: Value) -> bool:
    if isinstance(first, Factor) and isinstance(second, Factor):
        if first.levels != second.levels:
            return False
        return np.array_equal(first.codes, second.codes)
    if isinstance(first, Factor) or isinstance(second, Factor):
        return False
    left, right = first.values, second.values
    return np.array_equal(left, right) or np.array_equal(left, right, equal_nan=True)


def _check_level_count(count: int) -> None:
    if count > limits.FACTOR_LEVELS:
        raise DataError(
            f"A factor can have at most {limits.FACTOR_LEVELS:,} levels, and this one has more. "
            "It is probably an ID column or a measurement: leave it out, or use it as a number."
        )

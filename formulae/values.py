"""The three kinds of value in a formula, and the conversions between them."""

from __future__ import annotations

import cmath
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import tzinfo
from decimal import Decimal
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import limits
from .arrays import Floats, Ints, Mask, Rows
from .clock import SECONDS_PER_DAY as SECONDS_PER_DAY
from .clock import moment_labels, moments_of
from .collation import collation_key
from .contrasts import ContrastRule
from .errors import DataError, quoted
from .number_text import format_number
from .records import record

# Dates and times count "days" or "seconds" since 1970, in UTC. Durations are so many units long.
NumberKind: TypeAlias = Literal[
    "double", "integer", "logical", "days", "seconds", "days long", "seconds long"
]
FactorKind: TypeAlias = Literal["text", "factor", "ordered"]

_UNITS = {"days": SECONDS_PER_DAY, "days long": SECONDS_PER_DAY, "seconds": 1, "seconds long": 1}
ID_OR_MEASUREMENT = (
    "If it is an ID column, leave it out. If it is a measurement, use it as a number."
)
LOGICAL_LEVELS = ("FALSE", "TRUE")
_NO_NUMBERS, _NO_CODES = np.empty(0), np.empty(0, np.int8)
_NUMBER = re.compile(r"\s*[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,9})?|Inf)\s*")


@record
class Numbers:
    """A float64 vector with NaN for a missing value. A logical one holds 0 and 1."""

    values: Floats
    kind: NumberKind = "double"
    zone: tzinfo | None = None
    remainders: Floats | None = None  # what rounding to a float took from each long integer

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Numbers:
        remainders = None if self.remainders is None else _own(self.remainders, rows)
        return Numbers(_own(self.values, rows), self.kind, self.zone, remainders)

    def emptied(self) -> Numbers:
        return Numbers(_NO_NUMBERS, self.kind, self.zone)

    @property
    def unit(self) -> int | None:
        """The seconds that 1 stands for, in a date, a time or a duration."""
        return _UNITS.get(self.kind)

    @property
    def is_moment(self) -> bool:
        return self.kind in ("days", "seconds")

    @property
    def seconds(self) -> Floats:
        return self.values * (self.unit or 1)

    def exactly(self) -> NDArray[np.complex128]:
        """Each number with its remainder as the imaginary part, which numpy sorts by second."""
        return np.asarray(self.values + 1j * (0 if self.remainders is None else self.remainders))

    def integers(self) -> list[int | None]:
        pairs = self.exactly().tolist()
        return [int(z.real) + int(z.imag) if cmath.isfinite(z) else None for z in pairs]

    def missing(self) -> Mask:
        return np.isnan(self.values)


@record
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


@record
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
        ordered = value.with_levels(sorted(levels, key=collation_key))
        return Factor(ordered.codes, ordered.levels, "factor", value.contrast)
    _check_level_count(len(pd.unique(value.values[: 2 * limits.FACTOR_LEVELS])))
    if value.remainders is None:
        codes, numbers = pd.factorize(value.values, sort=True)
        distinct = replace(value, values=numbers)
    else:
        codes, pairs = pd.factorize(value.exactly(), sort=True)
        distinct = replace(value, values=pairs.real, remainders=pairs.imag)
    _check_level_count(len(distinct))
    labels = _number_labels(distinct)
    # Numbers that differ only beyond the 15th digit share a label, and so a level.
    return Factor(codes, tuple(labels)).with_levels(list(dict.fromkeys(labels)))


def as_labelled(value: Value) -> Factor:
    """Any vector as labels, where the order of the levels does not matter."""
    return value if isinstance(value, Factor) else as_factor(value)


def _number_labels(numbers: Numbers) -> list[str]:
    if numbers.kind == "logical":
        return [LOGICAL_LEVELS[int(number)] for number in numbers.values]
    if numbers.is_moment:
        return moment_labels(moments_of(numbers.seconds, numbers.zone))
    if numbers.kind == "integer" and np.isfinite(numbers.values).all():
        return list(map(str, numbers.integers()))
    # R's 15 digits would give 16-digit IDs, held as floats, the same label.
    return [
        f"{number:.0f}" if 1e15 < abs(number) < 1e19 and number % 1e4 else format_number(number, 15)
        for number in numbers.values.tolist()
    ]


def match_levels(value: Value, levels: Sequence[str], name: str) -> Factor:
    """New data under the levels that a fit knows. A level that it never saw is an error."""
    factor = as_labelled(value)
    if isinstance(value, Numbers):
        factor = spelt_like(factor, levels)
    known = set(levels)
    if unseen := [level for level in factor.used_levels() if level not in known]:
        raise DataError(
            f"In the new data, {name} has {quoted(unseen)}, which the model never saw.",
            f"Its levels are {quoted(levels)}.",
        )
    return factor.with_levels(levels)


def spelt_like(numbers: Factor, levels: Sequence[str]) -> Factor:
    """Labels of numbers, spelt as `levels` spell the same numbers: 1e+05 as 100000."""
    spelling = {Decimal(level): level for level in levels if _NUMBER.fullmatch(level)}
    known = set(levels)
    respelt = [
        spelling.get(Decimal(own), own) if own not in known and _NUMBER.fullmatch(own) else own
        for own in numbers.levels
    ]
    return replace(numbers, levels=tuple(respelt))


def same_values(first: Value, second: Value) -> bool:
    if isinstance(first, Factor) and isinstance(second, Factor):
        if first.levels != second.levels:
            return False
        return np.array_equal(first.codes, second.codes)
    if isinstance(first, Factor) or isinstance(second, Factor):
        return False
    left, right = first.values, second.values
    if isinstance(first, Numbers) and isinstance(second, Numbers) and first.remainders is not None:
        return np.array_equal(first.exactly(), second.exactly(), equal_nan=True)
    return np.array_equal(left, right) or np.array_equal(left, right, equal_nan=True)


def same_cells(first: Value, second: Value) -> bool:
    """Whether each row reads the same, whatever the order of the levels or the unit of time."""
    if isinstance(first, Factor) or isinstance(second, Factor):
        mine, theirs = as_labelled(first), as_labelled(second)
        levels = list(dict.fromkeys(mine.levels + theirs.levels))
        return same_values(mine.with_levels(levels), theirs.with_levels(levels))
    if isinstance(first, Numbers) and isinstance(second, Numbers) and first.unit:
        return same_values(Numbers(first.seconds), Numbers(second.seconds))
    return same_values(first, second)


def _check_level_count(count: int) -> None:
    if count > limits.FACTOR_LEVELS:
        raise DataError(
            f"A factor can have at most {limits.FACTOR_LEVELS:,} levels, and this one has more.",
            ID_OR_MEASUREMENT,
        )

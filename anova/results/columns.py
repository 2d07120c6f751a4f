"""A table's columns say what they hold. Formats, `tidy`, plots and reports go by that."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from ..display.numbers import Values


class Role(Enum):
    ESTIMATE = auto()
    STD_ERROR = auto()
    LOWER = auto()
    UPPER = auto()
    DF = auto()
    RESIDUAL_DF = auto()
    SQUARES = auto()
    RSS = auto()
    MEAN_SQUARE = auto()
    F = auto()
    STATISTIC = auto()  # of any test but an F test
    P_VALUE = auto()
    ADJUSTED_P = auto()
    CP = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Column:
    label: str  # R's
    role: Role
    values: Values  # None where the column does not apply to a row


def only_where(values: Iterable[float], applies: Iterable[object]) -> tuple[float | None, ...]:
    return tuple(value if wanted else None for value, wanted in zip(values, applies))

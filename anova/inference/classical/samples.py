"""What a test is given, as numbers: a vector, two matched vectors, or the residuals of a fit."""

from __future__ import annotations

from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from ....formulae.arrays import Floats
from ....formulae.caller import Caller
from ....formulae.columns import check_length, is_table, to_value
from ....formulae.errors import DataError, RStyleError, plural, quoted, rows_named
from ....formulae.inputs import Data, Labels, Subset
from ....formulae.labels import lined_up
from ....formulae.model import read_frame
from ....formulae.stray_text import check_not_measurement
from ....formulae.syntax import Node
from ....formulae.values import Factor, Value, as_vector
from ...models.capabilities import HasFittedValues
from ...models.fit import Fit, require
from ...numerics.rounding import is_constant


class Sample(NamedTuple):
    name: str
    values: Floats

    def require(self, least: int, function: str, varied: bool = True) -> Floats:
        """The values, if there are enough of them and they are not all the same."""
        if len(self.values) < least:
            raise DataError(
                f"{function}() needs at least {least} values of {self.name}, but has only "
                f"{len(self.values)}, not counting missing ones."
            )
        if varied and is_constant(self.values):
            raise all_the_same(self.name)
        return self.values

    def less(self, other: Sample) -> Sample:
        """The differences within the pairs that are complete."""
        differences = self.values - other.values
        complete = ~np.isnan(differences)
        differences, own = differences[complete], self.values[complete]
        # Differences that vary only by the rounding of what was subtracted are constant.
        if len(differences) > 1 and np.ptp(differences) <= 1e-15 * np.abs(own).max():
            differences[:] = differences[0]
        return Sample(f"{self.name} - {other.name}", differences)


def all_the_same(name: str) -> DataError:
    return DataError(
        f"The values of {name} are all the same, so there is no variation to test against.",
        "Check that it is the right column.",
    )


def name_of(given: object, default: str) -> str:
    """What the user calls something: a variable, or else the name of a Series."""
    own = getattr(given, "name", None) if isinstance(given, pd.Series) else None
    return Caller.capture().name_of(given, own if isinstance(own, str) and own else default)


def column_of(given: object, name: str) -> Value:
    if isinstance(given, str):
        raise DataError(
            f"{name} must hold the values themselves, but it is the text {given!r}.",
            f"For a column, write data[{given!r}].",
        )
    return as_vector(to_value(given, name))


def numbers_in(value: Value, name: str, index: Labels | None = None) -> Floats:
    """With NaN for a missing value."""
    if isinstance(value, Factor):
        check_not_measurement(value, name, index)
        raise DataError(f"{name} must hold numbers, but it holds text ({quoted(value.levels)}).")
    if (infinite := np.isinf(value.values)).any():
        rows = np.flatnonzero(infinite) + 1 if index is None else index[infinite]
        raise DataError(
            f"{name} is infinite in {rows_named(rows)}.", "Correct it, or leave it out."
        )
    return value.values.ravel()


def _vector(given: object, name: str) -> Floats:
    index = given.index if isinstance(given, pd.Series) else None
    return numbers_in(column_of(given, name), name, index)


def read_sample(given: object, default: str = "x") -> Sample:
    """A vector, without its missing values."""
    name = name_of(given, default)
    values = _vector(given, name)
    return Sample(name, values[~np.isnan(values)])


def read_residuals(given: object, function: str, in_order: bool = False) -> Sample:
    """A vector, or a fit's residuals on a common scale. A series `in_order` can have no gap."""
    if isinstance(given, Fit):
        fit = require(given, HasFittedValues, function)
        fit.require_residuals()
        return Sample(
            f"residuals({name_of(given, 'model')})", fit.scaled_residuals[fit.frame.counted]
        )
    name = name_of(given, "x")
    values = _vector(given, name)
    if not (missing := np.isnan(values)).any():
        return Sample(name, values)
    if in_order and (inner := np.trim_zeros(~missing)).sum() < len(inner):
        raise DataError(
            f"{name} has {plural(int((~inner).sum()), 'gap')}, and closing up a gap would make "
            "neighbours of values that are not.",
            f"Give {function}() a stretch with no missing value.",
        )
    return Sample(name, values[~missing])


def matched(first: object, second: object, names: tuple[str, str]) -> tuple[Floats, Value]:
    """The numbers of one vector, and the other's value in each of the same rows."""
    values = _vector(first, names[0])
    other = column_of(second, names[1])
    check_length(other, len(values), names[1], names[0])
    labels = first.index if isinstance(first, pd.Series) else None
    in_order = lined_up(second, labels, names[1], names[0])
    return values, other if in_order is second else column_of(in_order, names[1])


def read_pairs(x: object, y: object) -> tuple[Sample, Sample]:
    """Two vectors, on the rows where neither is missing."""
    names = name_of(x, "x"), name_of(y, "y")
    apart = (f"the first {names[0]}", f"the second {names[1]}") if names[0] == names[1] else names
    first, other = matched(x, y, apart)
    second = numbers_in(other, names[1])
    complete = ~(np.isnan(first) | np.isnan(second))
    return Sample(names[0], first[complete]), Sample(names[1], second[complete])


def evaluate_pairs(
    first: Node, second: Node, data: Data | None, subset: Subset | None
) -> tuple[Sample, Sample]:
    """Two expressions, on the rows where neither is missing."""
    label = f"I({second.label})"
    _, frame = read_frame(f"{first.label} ~ {label}", data, Caller.capture(), subset)
    values = numbers_in(as_vector(frame.variables[label]), second.label, frame.index)
    return Sample(first.label, frame.response), Sample(second.label, values)


def data_for(x: object, second: object, data: Data | None, subset: Subset | None) -> Data | None:
    """A formula's data, which may come second, as in R. Vectors take neither data nor a subset."""
    if not isinstance(x, str):
        if data is not None or subset is not None:
            raise RStyleError(
                "data= and subset= go with a formula, but the first argument holds values.",
                'Write a formula such as "y ~ group", or leave them out.',
            )
        return None
    if second is not None and (data is not None or not is_table(second)):
        raise RStyleError(
            "After a formula comes only its data.",
            'Write "y ~ group", data=d; or pass the columns themselves, such as d["y"].',
        )
    return data if second is None else cast(Data, second)

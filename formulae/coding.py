"""R's rule for which factors of a term get contrasts, and which get a column for every level.

In `y ~ a + a:b`, the term `a:b` without `b` is `a`, which the model has already, so `b` needs only
contrasts. Without `a` it is `b`, which the model lacks, so `a` keeps a column for every level.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import product, repeat
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from . import limits
from .arrays import Floats
from .cells import own_labels
from .columns import to_value
from .contrasts import ContrastRule, Suffix, by_level, indicators
from .errors import DataError, listing, suggestion, warn
from .frame import ModelFrame
from .inputs import ContrastChoice, Contrasts
from .records import record
from .stray_text import check_is_categories
from .syntax import backticked
from .terms import Term, Terms
from .values import ID_OR_MEASUREMENT, LOGICAL_LEVELS, Factor, Matrix, Numbers, Value, as_factor

# A term, and those of its factors that get a column for every level.
_Plan: TypeAlias = tuple[Term, tuple[str, ...]]

INTERCEPT = "(Intercept)"
_TREATMENT, _POLYNOMIAL = ContrastRule("treatment"), ContrastRule("poly")


class Part(NamedTuple):
    """One variable's share of a term."""

    variable: str
    suffixes: tuple[Suffix, ...]  # one for each of its columns
    coding: Floats | None  # levels by columns, for a factor


@record
class CodedTerm:
    """A term's columns: every way to multiply one column from each part."""

    parts: tuple[Part, ...]

    @property
    def label(self) -> str:
        return ":".join(part.variable for part in self.parts) or INTERCEPT

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(part.variable for part in self.parts)

    @cached_property
    def width(self) -> int:
        return math.prod([len(part.suffixes) for part in self.parts])

    @cached_property
    def key(self) -> frozenset[tuple[str, int]]:
        """Within one model frame, terms with equal keys span the same space."""
        return frozenset((part.variable, len(part.suffixes)) for part in self.parts)

    def coded_like(self, other: CodedTerm) -> bool:
        """Whether a term of the same variables codes each factor in the same way."""
        theirs = {part.variable: part.coding for part in other.parts}
        return all(
            part.coding is None or np.array_equal(part.coding, np.asarray(theirs[part.variable]))
            for part in self.parts
        )

    def column_names(self, values: Mapping[str, Value]) -> list[str]:
        names = []
        for variable, suffixes, _ in self.parts:
            levels = getattr(values[variable], "levels", ())
            names.append([variable + (levels[s] if isinstance(s, int) else s) for s in suffixes])
        # The first part varies fastest.
        return [":".join(reversed(choice)) or INTERCEPT for choice in product(*reversed(names))]


class Shape(NamedTuple):
    """All that coding needs to know about a variable."""

    levels: int = 0  # 0 for numbers
    rule: ContrastRule = _TREATMENT
    suffixes: tuple[str, ...] = ("",)

    @classmethod
    def of(cls, value: Value) -> Shape:
        if isinstance(value, Factor):
            default = _POLYNOMIAL if value.kind == "ordered" else _TREATMENT
            return cls(len(value.levels), value.contrast or default)
        return (
            cls(suffixes=value.names)
            if isinstance(value, Matrix) and len(value.names) > 1
            else _PLAIN
        )

    def width(self, every_level: bool) -> int:
        if not self.levels:
            return len(self.suffixes)
        return self.levels if every_level else self.rule.width(self.levels)


_PLAIN = Shape()


def model_variables(
    frame: ModelFrame, terms: Terms, contrasts: Contrasts | None = None
) -> dict[str, Value]:
    """The predictors as a design takes them: text and logicals as factors, with no unused level."""
    values = {label: _predictor(frame, label) for label in terms.predictors}
    if contrasts is not None and not isinstance(contrasts, Mapping):
        raise DataError('contrasts must be a dict, such as {"group": "contr.sum"}.')
    for name, given in (contrasts or {}).items():
        label = name if name in values else backticked(str(name))
        factor = values.get(label)
        if not isinstance(factor, Factor):
            factors = [label for label, value in values.items() if isinstance(value, Factor)]
            raise DataError(
                f'contrasts names "{name}", which is not a factor of the model.',
                suggestion(str(name), factors) or f"Its factors are: {listing(factors) or 'none'}.",
            )
        values[label] = replace(factor, contrast=_read_contrast(given, factor, label))
    return values


def _read_contrast(given: ContrastChoice, factor: Factor, label: str) -> ContrastRule:
    """The rule for an entry of `contrasts=`: a scheme's name, or a matrix."""
    if isinstance(given, str):
        return ContrastRule.named(given)
    name = f'contrasts["{label}"]'
    value = to_value(given, name)
    if isinstance(value, Factor) or len(value) == 1:
        raise DataError(f'The contrasts of {label} must be a name like "contr.sum", or a matrix.')
    names = None
    if isinstance(given, pd.DataFrame) and not isinstance(given.columns, pd.RangeIndex):
        names = tuple(map(str, given.columns))
    matrix = by_level(value.values, own_labels(given), factor.levels, name)
    rule = ContrastRule.of_matrix(matrix, names)
    return replace(rule, columns=len(value.names)) if isinstance(value, Matrix) else rule


def _predictor(frame: ModelFrame, label: str) -> Value:
    value = frame.variables[label]
    if isinstance(value, Numbers) and value.kind == "logical":
        return Factor(value.values.astype(np.int8), LOGICAL_LEVELS)
    if not isinstance(value, Factor):
        return value
    if value.kind == "text":
        if label in frame.columns:
            check_is_categories(value, label, frame.index)
        try:
            value = as_factor(value)
        except DataError as error:
            raise error.about(label) from None
    elif len(used := value.used_levels()) < len(value.levels):
        if value.contrast:
            warn(f"{label} lost a level with the rows left out, so its contrasts were dropped.")
            value = replace(value, contrast=None)
        value = value.with_levels(used)
    if len(value.levels) < 2:
        raise DataError(
            f'{label} has only one level, "{value.levels[0]}", in the rows used, so there is '
            "nothing to compare it with.",
            "Leave it out of the formula, or keep more rows.",
        )
    return value


class Coder:
    """Codes terms over one set of variables."""

    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self.shapes = shapes
        self._coded: dict[_Plan, CodedTerm] = {}
        self._parts: dict[tuple[str, bool], Part] = {}

    def code(self, terms: tuple[Term, ...], intercept: bool) -> tuple[CodedTerm, ...]:
        factors = {label for label, shape in self.shapes.items() if shape.levels}
        chosen = _with_every_level(terms, intercept, factors) if factors else repeat(())
        plans: list[_Plan] = [((), ())] * intercept + list(zip(terms, chosen))
        if new := [plan for plan in plans if plan not in self._coded]:
            self._check_size(plans)
            for plan in new:
                term, full = plan
                parts = [self._parts.get((v, v in full)) or self._part(v, v in full) for v in term]
                self._coded[plan] = CodedTerm(tuple(parts))
        return tuple(map(self._coded.__getitem__, plans))

    def _check_size(self, plans: list[_Plan]) -> None:
        own = {v: (shape.width(False), shape.width(True)) for v, shape in self.shapes.items()}
        widths = [math.prod([own[v][v in full] for v in term]) for term, full in plans]
        if sum(widths) > limits.DESIGN_COLUMNS:
            widest = ":".join(plans[widths.index(max(widths))][0])
            raise DataError(
                f"The model would have {sum(widths):,} columns, and the limit is "
                f"{limits.DESIGN_COLUMNS:,}. {widest} alone makes {max(widths):,}.",
                ID_OR_MEASUREMENT,
            )

    def _part(self, label: str, every_level: bool) -> Part:
        levels, rule, suffixes = self.shapes[label]
        part = Part(label, suffixes, None)
        if levels:
            contrast = indicators(levels) if every_level else rule.apply(levels, label)
            part = Part(label, contrast.names, contrast.matrix)
        self._parts[label, every_level] = part
        return part


def _with_every_level(
    terms: tuple[Term, ...], intercept: bool, factors: set[str]
) -> Iterator[tuple[str, ...]]:
    """For each term, those of its factors that get a column for every level."""
    earlier: set[frozenset[str]] = {frozenset()}
    has_constant = intercept
    for term in terms:
        whole, every_level = frozenset(term), []
        for label in filter(factors.__contains__, term):
            rest = whole - {label}
            covered = rest in earlier or any(rest < other for other in earlier)
            # With no intercept, the first factor stands in for it.
            if not (covered and has_constant):
                every_level.append(label)
            has_constant = True
        earlier.add(whole)
        yield tuple(every_level)

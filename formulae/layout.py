"""What a design's columns are made of. It depends on the formula and on how many levels each
factor has, but on nothing else about the data."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from .arrays import Floats, Ints
from .coding import CodedTerm, Coder, Shape
from .patsy_bridge import build_matrix
from .terms import Terms
from .values import Value

# The numeric columns that are multiplied, each as (variable, column of that variable).
Product: TypeAlias = tuple[tuple[str, int], ...]

_FEW_CELLS = 256
_FEW_TERMS = 100


class Layout:
    def __init__(self, terms: tuple[CodedTerm, ...]) -> None:
        self.terms = terms
        numbering: dict[Product, int] = {}
        product_of: list[int] = []
        self.term_columns: list[range] = []
        # A numeric part gives a product one of its columns, and a factor gives it nothing.
        numeric: dict[str, list[tuple[str, int] | None]] = {}
        for term in terms:
            choices = []
            for label, suffixes, coding in reversed(term.parts):  # the first part varies fastest
                if coding is None and label not in numeric:
                    numeric[label] = [(label, column) for column in range(len(suffixes))]
                choices.append(numeric[label] if coding is None else [None] * len(suffixes))
            first = len(product_of)
            for choice in itertools.product(*choices):
                product = tuple(sorted(filter(None, choice)))
                product_of.append(numbering.setdefault(product, len(numbering)))
            self.term_columns.append(range(first, len(product_of)))
        self.products = list(numbering)
        self.product_of: Ints = np.array(product_of, np.intp)  # for each design column
        self.width = len(product_of)

        self.level_counts = {
            p.variable: len(p.coding) for term in terms for p in term.parts if p.coding is not None
        }
        self.cell_count = math.prod(self.level_counts.values())
        self.every_coding: Floats | None = None  # of every possible cell, if there are few
        if self.cell_count <= _FEW_CELLS:
            grid = np.indices(tuple(self.level_counts.values())).reshape(-1, self.cell_count)
            self.every_coding = self.coding(dict(zip(self.level_counts, grid)))

    def coding(self, levels: Mapping[str, Ints]) -> Floats:
        """One row of constants for each cell, given each factor's level in each cell."""
        if not levels:
            return np.ones((1, self.width))
        return build_matrix(self.terms, levels, {}, max(map(len, levels.values()), default=1))


def layout_for(terms: Terms, values: Mapping[str, Value]) -> Layout:
    """A simulation fits one small formula many times, so small layouts are kept."""
    shapes = tuple(map(Shape.of, values.values()))
    is_small = (
        len(terms.terms) <= _FEW_TERMS
        and math.prod(s.levels or len(s.suffixes) for s in shapes) <= _FEW_CELLS
    )
    by_name = all(isinstance(shape.rule.choice, str) for shape in shapes)
    return (_kept_layout if is_small and by_name else _new_layout)(terms, shapes)


def _new_layout(terms: Terms, shapes: tuple[Shape, ...]) -> Layout:
    return Layout(Coder(dict(zip(terms.predictors, shapes))).code(terms.terms, terms.intercept))


_kept_layout = lru_cache(maxsize=64)(_new_layout)

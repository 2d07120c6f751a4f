"""The one module that imports patsy. It is handed R's terms and codings, never formula text."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import patsy

from .arrays import Floats, Ints
from .coding import CodedTerm

_KEEP_EVERY_ROW = patsy.NAAction(on_NA="raise", NA_types=[])


class _Lookup:
    """patsy's factor protocol, for a variable that is evaluated already."""

    origin = None

    def __init__(self, label: str) -> None:
        self.label = label

    def name(self) -> str:
        return self.label

    def eval(self, state: object, data: Mapping[str, Any]) -> Any:
        return data[self.label]


@lru_cache(maxsize=64)
def _numbered_levels(count: int) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.RangeIndex(count))


def build_matrix(
    terms: Sequence[CodedTerm], codes: Mapping[str, Ints], numbers: Mapping[str, Floats], rows: int
) -> Floats:
    """The design matrix for these level codes and numeric variables.

    A numeric variable that `numbers` lacks counts as 1, which gives a cell's coding.
    """
    lookups: dict[str, _Lookup] = {}
    infos, data, subterms = {}, {}, []
    for term in terms:
        factors, matrices = [], {}
        for label, suffixes, coding in term.parts:
            if coding is None and label not in numbers and len(suffixes) == 1:
                continue
            if label not in lookups:
                lookup = lookups[label] = _Lookup(label)
                infos[lookup], data[label] = _describe(
                    lookup, len(suffixes), coding, codes, numbers, rows
                )
            factors.append(lookups[label])
            if coding is not None:
                matrices[lookups[label]] = patsy.ContrastMatrix(coding, list(map(str, suffixes)))
        subterms.append(patsy.SubtermInfo(factors, matrices, term.width))
    width = sum(term.width for term in terms)
    if not lookups:  # with no variable, patsy cannot know how many rows there are
        return np.ones((rows, width))
    # Each of R's terms is a subterm of one patsy term: patsy keeps subterms in the order given.
    codings = OrderedDict({patsy.Term(lookups.values()): subterms})
    info = patsy.DesignInfo([str(column) for column in range(width)], infos, codings)
    return np.asarray(patsy.build_design_matrices([info], data, _KEEP_EVERY_ROW)[0])


def _describe(
    lookup: _Lookup,
    width: int,
    coding: Floats | None,
    codes: Mapping[str, Ints],
    numbers: Mapping[str, Floats],
    rows: int,
) -> tuple[Any, Any]:
    if coding is None:
        values = numbers[lookup.label] if lookup.label in numbers else np.ones((rows, width))
        return patsy.FactorInfo(lookup, "numerical", {}, num_columns=width), values
    dtype = _numbered_levels(len(coding))
    levels = pd.Categorical.from_codes(codes[lookup.label], dtype=dtype, validate=False)
    return patsy.FactorInfo(lookup, "categorical", {}, categories=range(len(coding))), levels

"""Many models scored from one factorisation: each is a choice of the triangle's columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...formulae.arrays import Floats
from ...formulae.coding import CodedTerm
from ...formulae.design import Design
from ...formulae.values import Value
from ..models.linear.fit import LinearModel
from ..models.linear.sequential import Gain
from ..numerics.solve import Solution, solve_columns


class Submodels:
    def __init__(self, fit: LinearModel, variables: Mapping[str, Value] | None = None) -> None:
        """`variables` has the fit's predictors and any others, on the same rows."""
        self.fit, design = fit, fit.model.design
        self._adopt(replace(design, values=variables or design.values), fit.solution.triangle)
        self._latest = (list(range(design.width)), fit.solution)

    def _adopt(self, design: Design, triangle: Floats) -> None:
        self.design, self.triangle, self.scales = design, triangle, design.time_scales()
        self.columns = {term.key: span for term, span in zip(design.terms, design.term_columns)}

    def include(self, terms: Sequence[CodedTerm]) -> None:
        """Go back to the data if some of these terms are new, or coded anew."""
        if new := [term for term in terms if term.key not in self.columns]:
            design = self.design.with_terms((*self.design.terms, *new))
            self._adopt(design, self.fit.factorise(design))

    def solve(self, terms: Sequence[CodedTerm]) -> Solution:
        self.include(terms)
        columns = [column for term in terms for column in self.columns[term.key]]
        if columns != self._latest[0]:
            tol, rows = self.fit.tol, self.fit.frame.observations
            self._latest = (columns, solve_columns(self.triangle, columns, tol, rows, self.scales))
        return self._latest[1]

    def gain(self, smaller: Sequence[CodedTerm], larger: Solution) -> Gain:
        """What a solved model adds to the model with only these of its terms."""
        without = self.solve(smaller)
        df = larger.rank - without.rank
        return Gain(df, max(without.rss - larger.rss, 0.0) if df else 0.0)

    def losses(self, terms: Sequence[CodedTerm], dropped: Sequence[CodedTerm]) -> list[Gain]:
        """What each of `dropped` adds to all the rest of `terms`."""
        whole = self.solve(terms)
        if len(whole.aliased):
            return [self.gain([t for t in terms if t is not term], whole) for term in dropped]
        # At full rank, the rows of R^-1 for a term span just what that term alone contributes.
        ends = dict(zip(terms, np.cumsum([term.width for term in terms]).tolist()))
        gains = []
        for term in dropped:
            rows = whole.r_inverse[ends[term] - term.width : ends[term]]
            basis = np.linalg.qr(rows.T)[0].T if len(rows) > 1 else rows / np.hypot.reduce(rows[0])
            own = basis @ whole.effects
            gains.append(Gain(term.width, float(own @ own)))
        return gains

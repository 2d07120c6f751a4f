"""`report`: of one fit, or of a nested comparison, whose every number is the ANOVA table's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import overload

from ...formulae.caller import Caller
from ...formulae.errors import ComparisonError, RStyleError
from ...formulae.options import probability
from ..display import reports as layout
from ..display.blocks import Block
from ..display.views import WriteUp
from ..inference.anova import f_tests
from ..models.capabilities import HasFittedValues
from ..models.fit import AnyFit, require
from ..models.least_squares import LeastSquares
from ..models.linear.fit import LinearModel
from ..results.columns import Role
from ..screening.comparison import Comparison
from .equations import equations
from .fit_report import FitReport
from .wording import terms_only_in, wording_for

_BORDERLINE = 0.1  # within this share of alpha


class Report(WriteUp):
    """A comparison in five steps.

    Examples
    --------
    >>> from rstyle.anova import lm, report
    >>> from rstyle.datasets import load_fat
    >>> Fat = load_fat()
    >>> report(lm("Percent.Fat ~ 1", Fat), lm("Percent.Fat ~ Age", Fat)).retained.formula
    'Percent.Fat ~ Age'
    """

    def __init__(self, fits: Sequence[AnyFit], alpha: float, comparison: Comparison | None) -> None:
        given = {require(fit, LeastSquares, "report"): fit for fit in fits}
        reduced, full = sorted(
            (require(fit, LeastSquares, "report") for fit in fits), key=lambda fit: fit.rank
        )
        self._reduced, self._full, self.alpha = reduced, full, alpha
        self.table = f_tests(reduced, full)
        if reduced.rank == full.rank:
            raise ComparisonError(
                "The two models have the same number of coefficients, so there is nothing to test."
            )
        full.require_noise("The full model")
        if full.is_perfect:
            raise ComparisonError(
                "The full model fits perfectly, so there is no noise to test against or to report."
            )
        self.F, self.p_value = self.table.number(Role.F, 1), self.table.number(Role.P_VALUE, 1)
        self._evidence = ("p", self.p_value)
        if comparison and comparison.q_value is not None:
            self._evidence = ("q", comparison.q_value)
        elif comparison and comparison.decided_by == "calibrated p":
            self._evidence = ("calibrated p", comparison.p_calibrated)
        is_calibrated = comparison and comparison.decided_by == "calibrated p"
        self._assumptions = comparison.assumptions if comparison and is_calibrated else ""
        self.significant = self._evidence[1] < alpha
        self.retained = given[full if self.significant else reduced]
        self.question, self._claim = wording_for(reduced, full)
        self._written = tuple(self._write())

    def _under_test(self) -> tuple[list[str], list[str]]:
        """The added terms and their coefficients. The latter is empty unless H0 sets them to 0."""
        reduced, full = self._reduced, self._full
        if not (isinstance(reduced, LinearModel) and isinstance(full, LinearModel)):
            same_kind = type(reduced) is type(full)  # a term's name says nothing about a parameter
            return [name for name in full.names if same_kind and name not in reduced.names], []
        added = set(map(frozenset, terms_only_in(full, reduced)))
        if full.model.terms.intercept and not reduced.model.terms.intercept:
            added.add(frozenset())
        design = full.model.design
        spans = {
            t.label: span
            for t, span in zip(design.terms, design.term_columns)
            if t.variables in added
        }
        names = [
            full.names[j]
            for span in spans.values()
            for j in span
            if not math.isnan(full.coefficients[j])
        ]
        # Setting them to 0 gives the reduced model only if it has all the other columns.
        kept = [name for name, b in zip(full.names, full.coefficients) if not math.isnan(b)]
        simple = len(names) == full.rank - reduced.rank and not terms_only_in(reduced, full)
        simple = simple and reduced.model.terms.offsets == full.model.terms.offsets
        simple = simple and {frozenset(n.split(":")) for n in kept if n not in names} <= {
            frozenset(n.split(":")) for n in reduced.names
        }
        return list(spans), names if simple else []

    def _t_statistic(self, names: list[str]) -> tuple[str | None, float] | None:
        """The t whose square is this F, and its coefficient if the full model has one for it."""
        if self._full.rank - self._reduced.rank != 1 or not isinstance(self._full, LinearModel):
            return None
        t = dict(zip(self._full.names, self._full.estimates.coefficients.t().tolist()))
        for name in names or reversed(self._full.names):
            if math.isclose((value := t[name]) ** 2, self.F, rel_tol=1e-6):
                return name, value
        return None, math.sqrt(self.F)

    def _replaced(self) -> list[str]:
        if isinstance(self._reduced, LinearModel) and isinstance(self._full, LinearModel):
            return [":".join(term) for term in terms_only_in(self._reduced, self._full)]
        return [name for name in self._reduced.names if name not in self._full.names]

    def _write(self) -> list[Block]:
        terms, names = self._under_test()
        is_linear = isinstance(self._reduced, LinearModel) and isinstance(self._full, LinearModel)
        before, after = self.table.printed(0), self.table.printed(1)
        cells = layout.TableCells(
            *(row[role] for role in (Role.RESIDUAL_DF, Role.RSS) for row in (before, after)),
            *(after[role] for role in (Role.DF, Role.SQUARES, Role.F)),
        )
        kind, value = self._evidence
        borderline = abs(value - self.alpha) <= _BORDERLINE * self.alpha
        return [
            *layout.models(
                self._reduced.formula, self._full.formula, self._full.frame.observations
            ),
            *layout.hypotheses(
                self.question,
                "term" if is_linear else "parameter",
                terms,
                self._replaced(),
                names,
            ),
            *layout.arithmetic(
                cells, layout.p_text(self.p_value, self.alpha), self._t_statistic(names), is_linear
            ),
            *layout.conclusion(
                kind,
                layout.p_text(value, self.alpha),
                self.alpha,
                self.significant,
                borderline,
                self._claim,
                self._assumptions,
            ),
            *layout.retained(self.retained.formula, self.significant),
            *equations(self.retained).as_items(),
        ]


@overload
def report(reduced: AnyFit, *, alpha: float | None = ...) -> FitReport: ...
@overload
def report(reduced: AnyFit, full: AnyFit, *, alpha: float | None = ...) -> Report: ...
@overload
def report(reduced: Comparison, *, alpha: float | None = ...) -> Report: ...
def report(
    reduced: AnyFit | Comparison, full: AnyFit | None = None, *, alpha: float | None = None
) -> FitReport | Report:
    """Write up one fit, or the F test between two nested fits.

    Parameters
    ----------
    reduced : Fit or Comparison
        The one fit, or the smaller of two. A result of `compare_models` stands for both of its
        fits, and keeps its own verdict.
    full : Fit, optional
        The larger fit.
    alpha : float, optional
        The significance level, 0.05 by default. Intervals have the level 1 - alpha.

    Returns
    -------
    FitReport or Report
        For one fit: its equation, each coefficient in words, the overall fit and the checks of its
        assumptions. For two: the models, the hypotheses, the arithmetic, the conclusion and the
        retained model's equations.

    See Also
    --------
    anova, equations, check_model

    Examples
    --------
    >>> from rstyle.anova import lm, report
    >>> from rstyle.datasets import load_samara
    >>> Samara = load_samara()
    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load + TreeF", Samara)
    >>> report(m1, m2).question
    'Does mean Velocity differ between levels of TreeF, after allowing for Load?'
    """
    comparison = None
    if isinstance(reduced, Comparison):
        if full is not None:
            raise RStyleError("A comparison holds both of its fits. Write report(comparison).")
        comparison = reduced
        reduced, full = comparison.reduced, comparison.full
    if alpha is None:
        alpha = comparison.alpha if comparison else 0.05
    alpha = probability("alpha", alpha, 0.05)
    if full is None:
        fit = require(reduced, HasFittedValues, "report")
        return FitReport(fit, Caller.capture().name_of(reduced, "m"), alpha)
    return Report((reduced, full), alpha, comparison)

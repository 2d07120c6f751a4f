"""`report`: the write-up of a nested comparison. Every number in it is the ANOVA table's."""

from __future__ import annotations

import math

from ...formulae.errors import ComparisonError, RStyleError, check_probability
from ..display import reports as layout
from ..display.blocks import Block
from ..display.views import View
from ..inference.anova import anova
from ..models.fit import Fit, require_fit
from ..models.linear.fit import LinearFit
from ..screening.comparison import Comparison
from .equations import equations
from .wording import terms_only_in, wording_for

_BORDERLINE = 0.1  # within this share of alpha


class Report(View):
    """A comparison in five steps. A notebook shows it as Markdown, with the mathematics set."""

    def __init__(
        self, reduced: Fit, full: Fit, alpha: float, comparison: Comparison | None
    ) -> None:
        self.reduced, self.full, self.alpha = reduced, full, alpha
        self.table = anova(reduced, full)
        if reduced.rank == full.rank:
            raise ComparisonError(
                "The two models have the same number of coefficients, so there is nothing to test."
            )
        full.require_residual_df("The full model")
        if full.is_perfect:
            raise ComparisonError(
                "The full model fits perfectly, so there is no noise to test against or to report."
            )
        self.F, self.p_value = (float(v[1] or 0) for v in list(self.table.columns.values())[-2:])
        self._evidence = ("p", self.p_value)
        if comparison and comparison.q_value is not None:
            self._evidence = ("q", comparison.q_value)
        elif comparison and comparison.decided_by == "calibrated p":
            self._evidence = ("calibrated p", comparison.p_calibrated)
        self.significant = self._evidence[1] < alpha
        self.retained = full if self.significant else reduced
        self.question, self._claim = wording_for(reduced, full)

    def _under_test(self) -> tuple[list[str], list[str]]:
        """The added terms and their coefficients. The latter is empty unless H0 sets them to 0."""
        reduced, full = self.reduced, self.full
        if not (isinstance(reduced, LinearFit) and isinstance(full, LinearFit)):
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
            if not math.isnan(full.estimates[j])
        ]
        # Setting them to 0 gives the reduced model only if it has all the other columns.
        kept = [name for name, b in zip(full.names, full.estimates) if not math.isnan(b)]
        simple = len(names) == full.rank - reduced.rank and not terms_only_in(reduced, full)
        simple = simple and reduced.model.terms.offsets == full.model.terms.offsets
        simple = simple and {frozenset(n.split(":")) for n in kept if n not in names} <= {
            frozenset(n.split(":")) for n in reduced.names
        }
        return list(spans), names if simple else []

    def _t_statistic(self, names: list[str]) -> tuple[str | None, float] | None:
        """The t whose square is this F, and its coefficient if the full model has one for it."""
        if self.full.rank - self.reduced.rank != 1 or not isinstance(self.full, LinearFit):
            return None
        t = dict(zip(self.full.names, self.full.coefficient_tests()["t value"]))
        for name in names or reversed(self.full.names):
            if math.isclose((value := t[name] or 0) ** 2, self.F, rel_tol=1e-6):
                return name, value
        return None, math.sqrt(self.F)

    def _replaced(self) -> list[str]:
        if isinstance(self.reduced, LinearFit) and isinstance(self.full, LinearFit):
            return [":".join(term) for term in terms_only_in(self.reduced, self.full)]
        return [name for name in self.reduced.names if name not in self.full.names]

    def _blocks(self) -> list[Block]:
        terms, names = self._under_test()
        is_linear = isinstance(self.reduced, LinearFit) and isinstance(self.full, LinearFit)
        cells = layout.TableCells.of(self.table)
        kind, value = self._evidence
        borderline = abs(value - self.alpha) <= _BORDERLINE * self.alpha
        return [
            *layout.models(self.reduced.formula, self.full.formula, self.full.frame.observations),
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
            ),
            *layout.retained(self.retained.formula, self.significant),
            *equations(self.retained).as_items(),
        ]

    def _repr_html_(self) -> None:
        """A notebook prefers HTML to Markdown, so a report offers none."""

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def report(
    reduced: Fit | Comparison, full: Fit | None = None, *, alpha: float | None = None
) -> Report:
    """Write up the F test between two nested fits, at the level `alpha` (0.05 by default).

    It gives the models, the hypotheses, the arithmetic, the conclusion and the retained model's
    equations. A result of `compare_models` can stand for both fits, and keeps its own verdict.

    >>> m2, m3 = lm("Velocity ~ Load + TreeF", Samara), lm("Velocity ~ Load * TreeF", Samara)
    >>> report(m2, m3).question
    'Does the slope of Load differ between levels of TreeF?'
    """
    comparison = reduced if isinstance(reduced, Comparison) else None
    if alpha is None:
        alpha = comparison.alpha if comparison else 0.05
    check_probability("alpha", alpha, 0.05)
    if comparison:
        return Report(comparison.reduced, comparison.full, alpha, comparison)
    if full is None:
        raise RStyleError("report() compares two fits. Write report(reduced, full).")
    first, second = sorted(
        (require_fit(fit, "report") for fit in (reduced, full)), key=lambda fit: fit.rank
    )
    return Report(first, second, alpha, None)

"""The question that a comparison asks, worked out from the structure of the terms under test."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...formulae.errors import listing
from ...formulae.syntax import Name
from ...formulae.terms import Term
from ...formulae.values import Matrix
from ..models.least_squares import LeastSquares
from ..models.linear.fit import LinearModel


class Wording(NamedTuple):
    question: str
    claim: str  # completes "there is evidence that ..."


_GENERAL = Wording(
    "Does the full model describe the data better than the reduced one, by more than chance?",
    "the full model describes the data better than the reduced one",
)


def terms_only_in(fit: LinearModel, other: LinearModel) -> list[Term]:
    theirs = set(map(frozenset, other.model.terms.terms))
    return [term for term in fit.model.terms.terms if frozenset(term) not in theirs]


def wording_for(reduced: LeastSquares, full: LeastSquares) -> Wording:
    if isinstance(reduced, LinearModel) and isinstance(full, LinearModel):
        if reduced.model.terms.offsets != full.model.terms.offsets:
            return _GENERAL
        return _Change(reduced, full).wording() or _GENERAL
    extra = [name for name in full.names if name not in reduced.names]
    if len(extra) != full.rank - reduced.rank:
        return _GENERAL
    what = f"the extra parameter{'s' * (len(extra) > 1)} {listing(extra)}"
    return Wording(f"Does the curve need {what}?", f"the curve needs {what}")


class _Change:
    """What the full linear model adds to the reduced one."""

    def __init__(self, reduced: LinearModel, full: LinearModel) -> None:
        self.reduced, self.full = reduced, full
        self.y = full.frame.response_label
        self.added, self.removed = terms_only_in(full, reduced), terms_only_in(reduced, full)
        self.factors = {*full.model.design.factors, *reduced.model.design.factors}
        self.variables = reduced.model.terms.variables | full.model.terms.variables

    def sources(self, labels: Sequence[str]) -> list[str]:
        """The columns that some variables are computed from."""
        columns = {*self.full.frame.columns, *self.reduced.frame.columns}
        nodes = (node for label in labels for node in self.variables[label].walk())
        return list(dict.fromkeys(node.label for node in nodes if node.label in columns))

    def allowing_for(self, *about: str) -> str:
        others = [
            name
            for name in self.sources(self.reduced.model.terms.predictors)
            if name not in self.sources(about)
        ]
        return f", after allowing for {listing(others)}" if others else ""

    def wording(self) -> Wording | None:
        mine, theirs = self.reduced.model.terms, self.full.model.terms
        if not self.added and not self.removed and theirs.intercept and not mine.intercept:
            return Wording("Does the intercept differ from 0?", "the intercept differs from 0")
        if curved := self.curvature():
            return curved
        if self.removed or not self.added or mine.intercept != theirs.intercept:
            return None
        if len(self.added) == 1:
            return self.one_term(self.added[0])
        return self.separate_lines() or self.several_terms()

    def curvature(self) -> Wording | None:
        """Terms in one covariate, which the reduced model has already, give way to richer ones."""
        changed = [*self.added, *self.removed]
        if not self.added or any(len(term) > 1 for term in changed):
            return None
        x = self.sources([term[0] for term in changed])
        before = [term[0] for term in self.reduced.model.terms.terms if self.sources(term) == x]
        if len(x) != 1 or not before or self.factors.intersection(before):
            return None
        subject = f"the relationship between {self.y} and {x[0]}"
        straight = len(before) == 1 and isinstance(self.variables[before[0]], Name)
        if self.factors.intersection(term[0] for term in self.added):
            shape = "a straight line" if straight else "the reduced model's curve"
            return Wording(
                f"Does {subject} depart from {shape}?", f"{subject} departs from {shape}"
            )
        ending = "curved" if straight else "more curved than the reduced model allows"
        return Wording(f"Is {subject} {ending}?", f"{subject} is {ending}")

    def one_term(self, term: Term) -> Wording:
        groups = [label for label in term if label in self.factors]
        numeric = [label for label in term if label not in self.factors]
        if len(term) == 1:
            rest = self.allowing_for(*term)
            if groups:
                where = f"between levels of {term[0]}{rest}"
                return Wording(
                    f"Does mean {self.y} differ {where}?", f"mean {self.y} differs {where}"
                )
            return Wording(
                f"Is {self.y} related to {term[0]}{rest}?",
                f"{self.y} is related to {term[0]}{rest}",
            )
        present = set(map(frozenset, self.reduced.model.terms.terms))
        if len(term) == 2 and numeric and groups and frozenset(numeric) in present:
            is_curve = isinstance(self.full.model.design.values[numeric[0]], Matrix)
            subject = f"the {'curve in' if is_curve else 'slope of'} {numeric[0]}"
            where = f"between levels of {groups[0]}"
            return Wording(f"Does {subject} differ {where}?", f"{subject} differs {where}")
        if not all(frozenset(term) - {label} in present for label in term):
            return self.several_terms()
        if len(term) == 2:
            subject = f"the {'effect' if groups else 'slope'} of {term[0]}"
            on = f"the level of {term[1]}" if groups else term[1]
        else:
            subject, on = f"the interaction of {listing(term[:-1])}", term[-1]
        return Wording(f"Does {subject} depend on {on}?", f"{subject} depends on {on}")

    def separate_lines(self) -> Wording | None:
        """A factor and its interaction with a covariate arrive together."""
        first, second, *more = self.added
        others = [label for label in second if label not in first]
        if more or len(first) != 1 or first[0] not in self.factors or first[0] not in second:
            return None
        if (
            len(others) != 1
            or others[0] in self.factors
            or (others[0],) not in self.reduced.model.terms.terms
        ):
            return None
        subject = f"the line relating {self.y} to {others[0]}"
        where = f"between levels of {first[0]}, in intercept, slope or both"
        return Wording(f"Does {subject} differ {where}?", f"{subject} differs {where}")

    def several_terms(self) -> Wording:
        labels = [":".join(term) for term in self.added]
        rest = self.allowing_for(*(label for term in self.added for label in term))
        subject = f"at least one of {listing(labels)}" if len(labels) > 1 else labels[0]
        return Wording(
            f"Does {subject} help to explain {self.y}{rest}?",
            f"{subject} helps to explain {self.y}{rest}",
        )

"""The question that a comparison asks, worked out from the structure of the terms under test.

A sentence such as "the slopes differ" is used only where the reduced model is wrong in no other
way that the new terms could make up for. Anything else gets a general sentence.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...formulae.errors import listing
from ...formulae.syntax import Call, Chain, Name, Number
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
        if reduced.model.terms.offsets or full.model.terms.offsets:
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
        self.values = {**reduced.model.design.values, **full.model.design.values}
        self.variables = reduced.model.terms.variables | full.model.terms.variables

    def sources(self, labels: Sequence[str]) -> list[str]:
        """The columns that some variables are computed from."""
        columns = {*self.full.frame.columns, *self.reduced.frame.columns}
        nodes = (node for label in labels for node in self.variables[label].walk())
        return list(dict.fromkeys(node.label for node in nodes if node.label in columns))

    def terms_using(self, *labels: str) -> list[Term]:
        """The reduced model's terms that draw on the columns of every one of these variables."""
        return [
            term
            for term in self.reduced.model.terms.terms
            if all(set(self.sources(term)) & set(self.sources([label])) for label in labels)
        ]

    @property
    def allowing_for(self) -> str:
        others = self.sources(self.reduced.model.terms.predictors)
        return f", after allowing for {listing(others)}" if others else ""

    def wording(self) -> Wording | None:
        if not self.reduced.model.design.has_constant:
            # Through the origin, any new term can stand in for the intercept that is missing.
            if self.added or self.removed:
                return None
            return Wording("Does the intercept differ from 0?", "the intercept differs from 0")
        if curved := self.curvature():
            return curved
        if self.removed or not self.added:
            return None
        specific = self.one_term(self.added[0]) if len(self.added) == 1 else self.separate_lines()
        return specific or self.several_terms()

    def curvature(self) -> Wording | None:
        """Terms in one covariate, which the reduced model has already, give way to richer ones."""
        changed = [*self.added, *self.removed]
        if not self.added or any(len(term) > 1 for term in changed):
            return None
        x = self.sources([term[0] for term in changed])
        using = self.terms_using(changed[0][0])
        before = {label for term in using for label in term if set(x) & set(self.sources([label]))}
        if len(x) != 1 or self.sources(list(before)) != x or self.factors & before:
            return None
        if not all((label,) in using for label in before):
            return None
        subject = f"the relationship between {self.y} and {x[0]}"
        powers = self.powers(before)
        higher = self.powers(term[0] for term in self.added)
        if powers and higher and len(powers) == max(powers) < max(higher):
            ending = "curved" if powers == {1} else "more curved than the reduced model allows"
            return Wording(f"Is {subject} {ending}?", f"{subject} is {ending}")
        shape = "a straight line" if powers == {1} else "the reduced model's curve"
        return Wording(f"Does {subject} depart from {shape}?", f"{subject} departs from {shape}")

    def powers(self, labels: Iterable[str]) -> set[int]:
        """The powers of a column that some variables are; none if any is not a polynomial."""
        found: set[int] = set()
        for label in labels:
            value = self.values[label]
            match self.variables[label]:
                case Name() if label not in self.factors:
                    found.add(1)
                case Call(function="poly", arguments=(Name(), *_)) if isinstance(value, Matrix):
                    found.update(range(1, len(value.names) + 1))
                case Call(
                    function="I",
                    arguments=(Chain(operators=("^",), operands=(Name(), Number(value=power))),),
                ) if power.is_integer() and power > 0:
                    found.add(int(power))
                case _:
                    return set()
        return found

    def one_term(self, term: Term) -> Wording | None:
        groups = [label for label in term if label in self.factors]
        numeric = [label for label in term if label not in self.factors]
        present = {frozenset(), *map(frozenset, self.reduced.model.terms.terms)}
        if self.terms_using(*term) or not all(frozenset(term) - {v} in present for v in term):
            return None
        if len(term) == 1 and groups:
            where = f"between levels of {term[0]}{self.allowing_for}"
            return Wording(f"Does mean {self.y} differ {where}?", f"mean {self.y} differs {where}")
        if len(term) == 1:
            related = f"related to {term[0]}{self.allowing_for}"
            return Wording(f"Is {self.y} {related}?", f"{self.y} is {related}")
        if len(term) == 2 and numeric and groups:
            subject = f"the {'curve in' if self.is_curve(numeric[0]) else 'slope of'} {numeric[0]}"
            where = f"between levels of {groups[0]}"
            return Wording(f"Does {subject} differ {where}?", f"{subject} differs {where}")
        if len(term) == 2:
            subject = (
                f"the {'effect' if groups or self.is_curve(term[0]) else 'slope'} of {term[0]}"
            )
            on = f"the level of {term[1]}" if groups else term[1]
        else:
            subject, on = f"the interaction of {listing(term[:-1])}", term[-1]
        return Wording(f"Does {subject} depend on {on}?", f"{subject} depends on {on}")

    def is_curve(self, label: str) -> bool:
        """Whether a covariate's effect takes more than one slope to describe."""
        value = self.values[label]
        has_several = isinstance(value, Matrix) and len(value.names) > 1
        return has_several or sum(len(term) == 1 for term in self.terms_using(label)) > 1

    def separate_lines(self) -> Wording | None:
        """A factor and its interaction with a covariate arrive together."""
        first, second, *more = self.added
        others = [label for label in second if label not in first]
        if more or len(first) != 1 or first[0] not in self.factors or first[0] not in second:
            return None
        if len(others) != 1 or others[0] in self.factors or self.terms_using(*first):
            return None
        if (others[0],) not in self.reduced.model.terms.terms:
            return None
        line, part = (
            ("curve", "height, shape") if self.is_curve(others[0]) else ("line", "intercept, slope")
        )
        subject = f"the {line} relating {self.y} to {others[0]}"
        where = f"between levels of {first[0]}, in {part} or both"
        return Wording(f"Does {subject} differ {where}?", f"{subject} differs {where}")

    def several_terms(self) -> Wording:
        labels = [":".join(term) for term in self.added]
        is_entangled = any(self.terms_using(label) for term in self.added for label in term)
        rest = ", beyond the terms of the reduced model" if is_entangled else self.allowing_for
        subject = f"at least one of {listing(labels)}" if len(labels) > 1 else labels[0]
        return Wording(
            f"Does {subject} help to explain {self.y}{rest}?",
            f"{subject} helps to explain {self.y}{rest}",
        )

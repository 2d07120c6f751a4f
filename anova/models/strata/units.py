"""What `Error()` names: the blocks, plots or subjects that the rows come in."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.errors import DataError, plural, quoted
from ....formulae.model import Model
from ....formulae.records import record
from ....formulae.syntax import Call, Name, Node, string_literal
from ....formulae.terms import Term, Terms, error_terms
from ....formulae.values import Factor, Matrix, Numbers, Value, as_floats
from ..groups import Groups, group_names, labels_at

_MOST_SPELT_OUT = 100


@record
class ErrorTerm:
    """It gives each of its groups a mean, or a slope in each of its `numbers`."""

    variables: Term
    groups: Groups
    numbers: Floats | None = None

    @property
    def label(self) -> str:
        return ":".join(self.variables)


class Units:
    def __init__(self, model: Model, error: Call) -> None:
        self.model, self.values = model, model.frame.variables
        self.written: Terms = error_terms(model.terms.response, error)
        nodes = {label: self.written.variables[label] for label in self.written.predictors}
        self.slopes = {label for label, node in nodes.items() if self._is_slope(node)}
        self.treatments = {label for label, node in nodes.items() if self._uses(node)}
        self._groups = {label: Groups.of((), len(model.frame)) for label in nodes}
        for label in nodes:
            if not isinstance(self.values[label], Matrix):
                self._groups[label] = Groups.of([self.values[label]], len(model.frame))
        self.terms = [self._term(variables) for variables in self.written.terms]

    def _uses(self, node: Node) -> list[str]:
        """The model's predictors that are made from the same columns as this."""
        names, terms = {name.name for name in node.names}, self.model.terms
        return [k for k in terms.predictors if names & {n.name for n in terms.variables[k].names}]

    def _is_slope(self, node: Node) -> bool:
        """A column of numbers labels groups, unless the model itself uses it as a number."""
        value = self.values[node.label]
        if isinstance(value, Factor) or (isinstance(value, Numbers) and value.kind == "logical"):
            return False
        if isinstance(value, Matrix):
            return True
        if uses := self._uses(node):
            is_grouping = all(label in self.model.design.factors for label in uses)
            return not (is_grouping and isinstance(node, Name))
        return isinstance(node, Call)

    def groups_by(self, labels: Iterable[str]) -> Groups:
        whole = Groups.of((), len(self.model.frame))
        return reduce(Groups.crossed, (self._groups[label] for label in labels), whole)

    def _term(self, variables: Term) -> ErrorTerm:
        length, numbers = len(self.model.frame), None
        for label in (label for label in variables if label in self.slopes):
            own = as_floats(self.values[label]).reshape(length, 1, -1)
            numbers = (
                own[:, 0] if numbers is None else (numbers[:, :, None] * own).reshape(length, -1)
            )
        groups = self.groups_by(label for label in variables if label not in self.slopes)
        return ErrorTerm(variables, groups, numbers)

    def require_complete(self, subset: object) -> None:
        """Refuse subjects that lack some of the treatments or times that Error() gives them."""
        for unit in (term for term in self.terms if term.numbers is None):
            for term in (t for t in self.terms if set(unit.variables) < set(t.variables)):
                if not (inner := [k for k in term.variables if self._is_crossed(k, unit.groups)]):
                    continue
                cells = self.groups_by(inner)
                filled = np.bincount(unit.groups.codes[unit.groups.crossed(cells).firsts])
                lacking = np.flatnonzero(filled < cells.count)
                # Slopes may rest on different values in each subject, unless most share one set.
                is_by_design = self.slopes & set(inner) and 2 * len(lacking) >= len(filled)
                if len(lacking) and not is_by_design:
                    raise self._incomplete(unit, inner, lacking, subset)

    def _is_crossed(self, label: str, units: Groups) -> bool:
        """Whether a treatment changes within the units, and is no mere label of their parts."""
        own = self._groups[label]
        return label in self.treatments and not (units.lies_within(own) or own.lies_within(units))

    def _incomplete(
        self, unit: ErrorTerm, inner: list[str], lacking: Ints, subset: object
    ) -> DataError:
        values = [self.values[label] for label in unit.variables]
        rows, cells = unit.groups.firsts[lacking], ":".join(inner)
        names = quoted(group_names(values, rows[:9], ":"))
        cause = (
            f"Error() needs every {unit.label} to have every level of {cells}, but {names} "
            f"{'lacks' if len(rows) == 1 else 'lack'} some"
            f"{f' ({len(rows):,} in all)' * (len(rows) > 8)}. Its tests would mix the strata."
        )
        if self.model.frame.omitted:
            cause += f" Missing values cost {plural(self.model.frame.omitted, 'row')}."
        if len(lacking) == unit.groups.count:
            cure = f"If that is by design, as with incomplete blocks, leave {cells} out of Error()"
            return DataError(cause, f"{cure}, or name in its place a column that labels the plots.")
        if len(rows) > _MOST_SPELT_OUT:
            cure = f"keep only the rows of each {unit.label} that is complete"
        else:
            condition = _other_than(unit.variables, values, rows)
            if isinstance(subset, str):
                condition = f"({subset}) & {condition}"
            cure = f"add subset={condition!r}"
        return DataError(cause, f"To leave them out, {cure}. To keep every row, use gls().")


def _other_than(labels: Term, values: list[Value], rows: Ints) -> str:
    """R code that is true outside the groups of these rows."""
    columns = [
        [str(word) if _is_plain(value) else string_literal(str(word)) for word in words]
        for value, words in zip(values, labels_at(values, rows))
    ]
    if len(labels) == 1:
        return f"!({labels[0]} %in% c({', '.join(columns[0])}))"
    tests = (" & ".join(map("{} == {}".format, labels, words)) for words in zip(*columns))
    return " & ".join(f"!({test})" for test in tests)


def _is_plain(value: Value) -> bool:
    return isinstance(value, Numbers) and not value.is_moment

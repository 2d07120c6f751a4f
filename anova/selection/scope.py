"""Which terms may leave or join a model, and the wider fit that scores them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...formulae.caller import Caller
from ...formulae.errors import FormulaError, listing, plural, warn
from ...formulae.model import Model, read_frame
from ...formulae.terms import Term, Terms, model_terms, term_text, updated_formula
from ...formulae.values import same_values
from ..models.linear.fit import LinearFit
from ..models.origin import changed_since_fit


def scope_terms(current: Terms, scope: str | Sequence[str] | LinearFit) -> list[Term]:
    """The terms of a scope: a formula, where "." is the current model, a fit, or term labels."""
    if isinstance(scope, LinearFit):
        return list(scope.model.terms.terms)
    if not isinstance(scope, str):
        if not isinstance(scope, Sequence) or not all(isinstance(label, str) for label in scope):
            raise FormulaError('scope must be a formula, such as "~ . + z", or a list of terms.')
        return [term for label in scope for term in scope_terms(current, label)]
    text = updated_formula(current, scope if "~" in scope else "~ " + scope)
    return list(model_terms(text, None).terms)


def droppable(terms: Sequence[Term], kept: Iterable[Term] = ()) -> list[Term]:
    """Marginality: a term cannot leave while an interaction that contains it stays."""
    fixed = set(map(frozenset, kept))
    wholes = [frozenset(term) for term in terms]
    interactions = [whole for whole in wholes if len(whole) > 1]
    return [
        term
        for term, whole in zip(terms, wholes)
        if whole not in fixed and not any(whole < other for other in interactions)
    ]


def addable(terms: Sequence[Term], upper: Sequence[Term]) -> list[Term]:
    """Marginality: an interaction cannot join before the terms that it contains."""
    present = set(map(frozenset, terms))
    absent = {frozenset(term): term for term in upper if frozenset(term) not in present}
    return [
        term
        for whole, term in absent.items()
        if len(whole) == 1 or not any(other < whole for other in absent)
    ]


def widened(fit: LinearFit, extra: Sequence[Term], data: Any) -> LinearFit:
    """The fit with these terms too, on the rows that are complete for all of them."""
    origin, terms = fit.origin, fit.model.terms
    present = set(map(frozenset, terms.terms))
    added = [term_text(term) for term in extra if frozenset(term) not in present]
    if not added and data is None and origin.source.caller is None:
        return fit
    source = origin.source_now(data, fit.frame, check_given=True)
    if not added:
        return fit
    text = f"{terms.response.label} ~ ({terms.formula.operands[1].label}) + {' + '.join(added)}"
    wide, frame = read_frame(
        text, source.data, source.caller or Caller(), origin.subset, origin.weights
    )
    if fit.frame.rows is not None:  # the fit may itself be on a common row set, from step()
        rows = np.arange(frame.data_length) if frame.rows is None else frame.rows
        frame = frame.on_rows(np.isin(rows, fit.frame.rows))
    if lost := len(fit.frame) - len(frame):
        causes = [label for label in frame.missing if label not in fit.frame.variables]
        warn(
            f"{listing(causes, last='or')} is missing in {plural(lost, 'row')}, so every model "
            f"here uses the {len(frame):,} rows that are complete for all the candidates."
        )
    else:
        for label, before in fit.frame.variables.items():
            if label not in fit.frame.columns and not same_values(before, frame.variables[label]):
                raise changed_since_fit(label)
    return LinearFit(Model.of(wide, frame, origin.contrasts), origin, fit.tol)

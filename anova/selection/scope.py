"""Which terms may leave or join a model, and the variables that they need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ...formulae.caller import Caller
from ...formulae.coding import model_variables
from ...formulae.errors import FormulaError, listing, plural, warn
from ...formulae.frame import ModelFrame
from ...formulae.inputs import Data
from ...formulae.terms import Term, Terms, model_terms, term_text, updated_formula
from ...formulae.values import Value, same_values
from ..models.fit import AnyFit, Fit, require
from ..models.linear.fit import LinearModel, read_call
from ..models.origin import changed_since_fit, names_in

Scope: TypeAlias = str | Sequence[str] | AnyFit


def scope_terms(current: Terms, scope: Scope) -> list[Term]:
    """The terms of a scope: a formula, where "." is the current model, a fit, or term labels."""
    if isinstance(scope, Fit):
        return list(require(scope, LinearModel, "scope").model.terms.terms)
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


def absent_from(terms: Sequence[Term], wanted: Sequence[Term]) -> list[Term]:
    present = set(map(frozenset, terms))
    return [term for term in wanted if frozenset(term) not in present]


def addable(terms: Sequence[Term], upper: Sequence[Term]) -> list[Term]:
    """Marginality: an interaction cannot join before the terms that it contains."""
    absent = {frozenset(term): term for term in absent_from(terms, upper)}
    return [
        term
        for whole, term in absent.items()
        if len(whole) == 1 or not any(other < whole for other in absent)
    ]


def _names_of_fits(scope: object) -> Iterator[Mapping[str, object]]:
    """A fit that serves as a scope lends its names the values that they had in it."""
    for bound in scope.values() if isinstance(scope, Mapping) else [scope]:
        if isinstance(bound, Fit):
            fit = require(bound, LinearModel, "scope")
            yield fit.origin.names_kept(fit.frame)


class Pool(NamedTuple):
    """A fit and its candidates' variables, on the rows that are complete for all of them."""

    fit: LinearModel
    frame: ModelFrame
    predictors: Mapping[str, Value]

    @classmethod
    def of(cls, fit: LinearModel) -> Pool:
        return cls(fit, fit.frame, fit.model.design.values)


def widened(fit: LinearModel, extra: Sequence[Term], data: Data | None, scope: object) -> Pool:
    """Read the variables of some new terms too. No columns are made: most may never be needed."""
    origin, terms = fit.origin, fit.model.terms
    # One term for each variable is enough to have it read.
    bearers = {label: term for term in extra for label in term}
    added = list(map(term_text, bearers.values()))
    if not added and data is None and origin.source.caller is None:
        return Pool.of(fit)
    caller = Caller(*_names_of_fits(scope), *Caller.capture().namespaces)
    source = origin.source_now(data, fit.frame, True, names_in(added), caller=caller)
    if not added:
        return Pool.of(fit)
    text = f"{terms.response.label} ~ ({terms.formula.operands[1].label}) + {' + '.join(added)}"
    wide, frame = read_call(replace(origin, formula=text, source=source))
    if fit.frame.rows is not None:  # the fit may itself be on a common row set, from step()
        frame = frame.on_rows(np.isin(frame.positions, fit.frame.rows))
    if lost := len(fit.frame) - len(frame):
        causes = [label for label in frame.missing if label not in fit.frame.variables]
        warn(
            f"{listing(causes, last='or')} is missing in {plural(lost, 'row')}, so every model "
            f"here uses the {len(frame):,} rows that are complete for all the candidates."
        )
        fit = fit.refit_on(terms, frame.keeping(terms.variables))
    else:
        for label, before in fit.frame.variables.items():
            if label not in fit.frame.columns and not same_values(before, frame.variables[label]):
                raise changed_since_fit(label)
    return Pool(fit, frame, model_variables(frame, wide, origin.contrasts))

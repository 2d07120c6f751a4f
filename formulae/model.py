"""From a formula and data to everything that a linear fit needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from .arrays import Floats, Ints
from .caller import Caller
from .coding import model_variables
from .design import Design
from .errors import DataError
from .frame import ModelFrame, NewData, build_frame, training_evaluator
from .inputs import Contrasts, Data, Subset, Weights
from .layout import layout_for
from .parser import parse_formula
from .records import record
from .syntax import Node
from .terms import Terms, error_terms, model_terms
from .values import Value, as_floats, as_vector


@record
class Model:
    terms: Terms
    frame: ModelFrame
    design: Design

    @classmethod
    def of(cls, terms: Terms, frame: ModelFrame, contrasts: Contrasts | None) -> Model:
        values = model_variables(frame, terms, contrasts)
        return cls(terms, frame, Design(layout_for(terms, values), values, len(frame)))

    @property
    def offset(self) -> Floats | None:
        return _total_offset(self.terms, self.frame.variables)

    def on(self, new: NewData) -> tuple[Ints, Design, Floats | None]:
        """The complete rows of new data, with their design and their offset."""
        needed = (*self.terms.predictors, *self.terms.offsets)
        values = new.values_of({label: self.terms.variables[label] for label in needed})
        incomplete = np.zeros(len(new), bool)
        for value in values.values():
            incomplete |= value.missing()
        rows = np.flatnonzero(~incomplete)
        offset = _total_offset(self.terms, values)
        return rows, self.design.on(values, rows), None if offset is None else offset[rows]


def read_frame(
    formula: str,
    data: Data | None,
    caller: Caller,
    subset: Subset | None = None,
    weights: Weights | None = None,
    also: Iterable[Node] = (),
    strata: bool = False,
) -> tuple[Terms, ModelFrame]:
    """`also` has variables from outside the formula, which a row must have too.

    `strata` says whether the fit can take an Error() term.
    """
    parse_formula(formula)  # a fault in the formula is reported before any in the data
    evaluator = training_evaluator(data, caller)
    terms = model_terms(formula, evaluator.table)
    if terms.error and not strata:
        raise terms.error.span.error(
            "Only aov() fits Error() strata.", "Write aov(formula, data), and print its summary()."
        )
    if terms.error:
        also = [*also, *error_terms(terms.response, terms.error).variables.values()]
    variables = [*terms.variables.values(), *(n for n in also if n.label not in terms.variables)]
    return terms, build_frame(terms.response, variables, evaluator, subset, weights)


def _total_offset(terms: Terms, values: Mapping[str, Value]) -> Floats | None:
    total = None
    for label in terms.offsets:
        try:
            numbers = as_floats(as_vector(values[label]))
        except DataError as error:
            raise error.about(label) from None
        total = numbers if total is None else total + numbers
    return total

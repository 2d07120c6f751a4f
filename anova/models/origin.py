"""Where a fit came from: the call that made it, and the data that the call was given."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import field
from functools import lru_cache
from typing import Any

import pandas as pd

from ...formulae.caller import Caller, snapshot
from ...formulae.columns import Table, check_length, is_table, to_series, to_value
from ...formulae.errors import DataError, FormulaError, RStyleError
from ...formulae.evaluate import r_name
from ...formulae.frame import ModelFrame, fingerprint, training_evaluator
from ...formulae.functions import FUNCTIONS
from ...formulae.inputs import Contrasts, Data, Subset, Vector, Weights
from ...formulae.labels import lined_up
from ...formulae.parser import parse
from ...formulae.records import record
from ...formulae.syntax import Call, Name, Node, Span, String, deparse
from ...formulae.values import Factor, Matrix, Numbers, Value, same_values

_NOWHERE = Span("", 0, 0)


class Source:
    """The data, by reference, and the caller's names, for refitting. Pickles leave them out."""

    def __init__(self, data: Data | None = None, caller: Caller | None = None) -> None:
        self.data = data
        self.caller = caller

    def __reduce__(self) -> tuple[type[Source], tuple[()]]:
        return Source, ()

    def __deepcopy__(self, memo: object) -> Source:
        return self


@record
class Origin:
    function: str
    formula: str
    data_name: str | None
    subset: Subset | None
    weights: Weights | None
    array_names: Mapping[str, str]  # what the caller calls a subset or weights that are not text
    source: Source
    contrasts: Contrasts | None = None
    code: Mapping[str, str] = field(default_factory=dict)  # the call's other arguments, as R code

    @classmethod
    def of(
        cls,
        function: str,
        formula: str,
        source: Source,
        subset: Subset | None,
        weights: Weights | None,
        contrasts: Contrasts | None = None,
        code: Mapping[str, str] | None = None,
    ) -> Origin:
        """The call, which keeps of the caller's variables only the values that it names."""
        caller = source.caller or Caller()
        given = {"subset": subset, "weights": weights}
        names = {
            argument: caller.name_of(value, argument)
            for argument, value in given.items()
            if value is not None and not isinstance(value, str)
        }
        data_name = None if source.data is None else caller.name_of(source.data, "data")
        code = dict(code or {})
        used = _values_used((formula, subset, weights, *code.values()), source.data, caller)
        return cls(
            function,
            formula,
            data_name,
            snapshot(subset),
            snapshot(weights),
            names,
            Source(source.data, source.caller and Caller(used)),
            contrasts and copy.deepcopy(contrasts),
            code,
        )

    def text(self) -> str:
        """The call as R would show it."""
        arguments: dict[str, Node] = {"formula": parse(self.formula)}
        if self.data_name:
            arguments["data"] = Name(_NOWHERE, self.data_name)
        for name, value in (("subset", self.subset), ("weights", self.weights)):
            if isinstance(value, str):
                arguments[name] = parse(value)
            elif value is not None:
                arguments[name] = Name(_NOWHERE, self.array_names[name])
        arguments |= {name: parse(text) for name, text in self.code.items()}
        if self.contrasts:
            choices = tuple(
                String(_NOWHERE, given) if isinstance(given, str) else Name(_NOWHERE, "matrix")
                for given in self.contrasts.values()
            )
            arguments["contrasts"] = Call(_NOWHERE, "list", choices, tuple(self.contrasts))
        return deparse(
            Call(_NOWHERE, self.function, tuple(arguments.values()), tuple(arguments)), True
        )

    def source_now(
        self,
        data: Data | None,
        frame: ModelFrame,
        check_given: bool,
        typed: Collection[str] = (),
        inherited: Collection[str] | None = None,
        caller: Caller | None = None,
    ) -> Source:
        """The data to refit on: `data`, or else the fit's own, provided that it is unchanged.

        A name that the fit used keeps its value, and any other means what it does at this call.
        `typed` has the names in code given in this call, and `inherited` those in the fit's code
        that still applies: by default, all of it. A name in both cannot have two values.
        """
        if self.source.caller is None and data is None and self.data_name:
            raise DataError(
                "This fit came from a pickle, which leaves the data out.", "Pass data=."
            )
        caller, kept = caller or Caller.capture(), self.names_kept(frame)
        source = self.source.data if data is None else data
        if data is None or check_given:
            _check_unchanged(frame, source, Caller(kept, *caller.namespaces))
        if data is None:
            _check_same_meaning(frame, source, kept)
        for name, now in caller.values_of(kept.keys() & set(typed)).items():
            if now is None:
                continue
            if inherited is not None and name not in inherited:
                del kept[name]
            elif kept[name] is not None and _differ(now, kept[name]):
                raise FormulaError(
                    f"{name} has another value here than it had when the model was fitted, and the "
                    "model still uses the old one.",
                    "Give the new value another name, or fit the whole model again.",
                )
        return Source(source, Caller(kept, *caller.namespaces))

    def names_kept(self, frame: ModelFrame) -> dict[str, Any]:
        """What names meant in the fit. The memory serves a pickle, and terms that `step` added."""
        memory = frame.memory
        kept: dict[str, Any] = {n: f.function for n, f in memory.functions.items() if f.function}
        for label, value in memory.constants.items():
            if isinstance(node := parse(label), Name):
                labels = memory.labels.get(label)
                kept[node.name] = value if labels is None else _labelled(value, labels)
        return kept | dict(self.source.caller.namespaces[0] if self.source.caller else {})

    def on_fit_rows(self, given: str | Vector, frame: ModelFrame, name: str) -> Value:
        """R code on the fit's data, or a vector, with a value for each row that the fit uses.

        A vector is matched by label if it has labels. If not, it needs a value for each row of
        the data, or for each row of the fit. Missing values are left for the caller to judge.
        """
        if isinstance(given, str):
            node = parse(given)
            if node.label in frame.columns:
                return frame.columns[node.label]
            source = self.source_now(None, frame, False, names_in([given]), inherited=())
            value = training_evaluator(source.data, source.caller or Caller()).evaluate(node)
        elif isinstance(given, pd.Series | pd.DataFrame) and len(given) != frame.data_length:
            return to_value(lined_up(given, frame.index, name, "the fit"), name)
        else:
            value = to_value(lined_up(given, frame.data_index, name), name)
            if len(value) == len(frame) != frame.data_length:
                return value
        check_length(value, frame.data_length, name)
        return value if frame.rows is None else value.take(frame.rows)


def names_in(code: Iterable[object]) -> set[str]:
    """The variables and functions in some pieces of R code. What is not text has none."""
    trees = [parse(text) for text in code if isinstance(text, str)]
    return {name for tree in trees for name in (*tree.functions, *(n.name for n in tree.names))}


def _values_used(code: Iterable[object], data: Data | None, caller: Caller) -> dict[str, Any]:
    """The value of each name in some R code; None where it is not one of the caller's."""
    variables, functions = _names_by_kind(*[text for text in code if isinstance(text, str)])
    table = () if data is None else Table(data)
    own = [*functions, *[name for name in variables if name not in table]]
    return dict.fromkeys(variables) | caller.values_of(own)


@lru_cache(maxsize=256)
def _names_by_kind(*code: str) -> tuple[frozenset[str], frozenset[str]]:
    """The variables in some R code, and the functions that are not R's."""
    trees = list(map(parse, code))
    functions = (name for tree in trees for name in tree.functions if r_name(name) not in FUNCTIONS)
    return frozenset(node.name for tree in trees for node in tree.names), frozenset(functions)


def _labelled(value: Value, labels: tuple[str, ...]) -> pd.Series[Any] | pd.DataFrame:
    if isinstance(value, Matrix):
        return pd.DataFrame(value.values, list(labels), list(value.names))
    return to_series(value, pd.Index(labels))


def _differ(now: Any, before: Any) -> bool:
    if now is before or is_table(now) or is_table(before):
        return now is not before
    if callable(now) or callable(before):
        return (now == before) is not True  # each look-up of a method makes a new, equal object
    values = [
        v if isinstance(v, Numbers | Factor | Matrix) else to_value(v, "") for v in (now, before)
    ]
    return not same_values(*values)


def _check_unchanged(frame: ModelFrame, data: Data | None, caller: Caller) -> None:
    evaluator = training_evaluator(data, caller)
    for label in frame.columns | frame.fingerprints:
        if label in frame.memory.derived:  # the columns that it comes from are checked
            continue
        try:
            now = evaluator.evaluate(parse(label))
        except RStyleError:
            raise changed_since_fit(label) from None
        if len(now) != frame.data_length or not _is_as_fitted(now, label, frame):
            raise changed_since_fit(label)


def _is_as_fitted(now: Value, label: str, frame: ModelFrame) -> bool:
    if label in frame.fingerprints:
        return fingerprint(now) == frame.fingerprints[label]
    before = frame.columns[label]
    now = now if frame.rows is None else now.take(frame.rows)
    if isinstance(now, Factor) and isinstance(before, Factor) and before.kind == "text":
        now = now.with_levels(before.levels)
    return same_values(now, before)


def _check_same_meaning(frame: ModelFrame, data: Data | None, kept: Mapping[str, Any]) -> None:
    """Edits that leave the fit's columns alone, but would change what a refit reads."""
    if data is None:
        return
    table = Table(data)
    if table.index is not None and not table.index.equals(frame.data_index):
        raise changed_since_fit("The data's index")
    for name, value in kept.items():
        if (
            value is not None
            and not callable(value)
            and name in table
            and name not in frame.columns
        ):
            raise DataError(
                f"{name} was one of your variables when the model was fitted, and the data has "
                "gained a column of that name since.",
                "Rename the column, or fit the model again.",
            )


def changed_since_fit(label: str) -> DataError:
    return DataError(
        f"{label} has changed since the model was fitted.",
        "Fit the model again, or pass the data that it was fitted to as data=.",
    )

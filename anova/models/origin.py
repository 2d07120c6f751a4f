"""Where a fit came from: the call that made it, and the data that the call was given."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.caller import Caller
from ...formulae.errors import DataError, RStyleError
from ...formulae.frame import ModelFrame, training_evaluator
from ...formulae.parser import parse
from ...formulae.syntax import Call, Name, Node, Span, String, deparse
from ...formulae.values import Factor, Value, same_values

_NOWHERE = Span("", 0, 0)


class Source:
    """The data and the caller's names, held by reference for refitting. Pickles leave them out."""

    def __init__(self, data: Any = None, caller: Caller | None = None) -> None:
        self.data = data
        self.caller = caller

    def __reduce__(self) -> tuple[type[Source], tuple[()]]:
        return Source, ()

    def __deepcopy__(self, memo: object) -> Source:
        return self


@dataclass(frozen=True, eq=False)
class Origin:
    function: str
    formula: str
    data_name: str | None
    subset: Any
    weights: Any
    array_names: Mapping[str, str]  # what the caller calls a subset or weights that are not text
    source: Source
    contrasts: Mapping[str, Any] | None = None

    @classmethod
    def of(
        cls,
        function: str,
        formula: str,
        source: Source,
        subset: Any,
        weights: Any,
        contrasts: Mapping[str, Any] | None = None,
    ) -> Origin:
        caller = source.caller or Caller()
        given = {"subset": subset, "weights": weights}
        names = {
            argument: caller.name_of(value, argument)
            for argument, value in given.items()
            if value is not None and not isinstance(value, str)
        }
        data_name = None if source.data is None else caller.name_of(source.data, "data")
        kept = _kept(subset), _kept(weights)
        return cls(
            function,
            formula,
            data_name,
            *kept,
            names,
            source,
            contrasts and copy.deepcopy(contrasts),
        )

    def text(self) -> str:
        """The call as R would show it."""
        arguments: dict[str, Node] = {"formula": parse(self.formula)}
        if self.data_name:
            arguments["data"] = Name(_NOWHERE, self.data_name)
        for name, value in (("subset", self.subset), ("weights", self.weights)):
            if value is not None:
                is_code = isinstance(value, str)
                arguments[name] = (
                    parse(value) if is_code else Name(_NOWHERE, self.array_names[name])
                )
        if self.contrasts:
            choices = tuple(
                String(_NOWHERE, given) if isinstance(given, str) else Name(_NOWHERE, "matrix")
                for given in self.contrasts.values()
            )
            arguments["contrasts"] = Call(_NOWHERE, "list", choices, tuple(self.contrasts))
        return deparse(
            Call(_NOWHERE, self.function, tuple(arguments.values()), tuple(arguments)), True
        )

    def source_now(self, data: Any, frame: ModelFrame, check_given: bool) -> Source:
        """The data to refit on: `data`, or else the fit's own, provided that it is unchanged."""
        caller = Caller.capture()
        if self.source.caller:
            caller = caller.with_fallback(self.source.caller)
        elif data is None and self.data_name:
            raise DataError("This fit came from a pickle, which leaves the data out. Pass data=.")
        source = Source(self.source.data if data is None else data, caller)
        if data is None or check_given:
            _check_unchanged(frame, source.data, caller)
        return source


def _kept(argument: Any) -> Any:
    """An argument that later edits cannot reach."""
    return argument.copy() if isinstance(argument, np.ndarray | pd.Series | list) else argument


def _check_unchanged(frame: ModelFrame, data: Any, caller: Caller) -> None:
    evaluator = training_evaluator(data, caller)
    for label, before in frame.columns.items():
        try:
            now: Value | None = evaluator.evaluate(parse(label))
        except RStyleError:
            now = None
        if now is None or len(now) != frame.data_length:
            raise changed_since_fit(label)
        now = now if frame.rows is None else now.take(frame.rows)
        if isinstance(now, Factor) and isinstance(before, Factor) and before.kind == "text":
            now = now.with_levels(before.levels)
        if not same_values(now, before):
            raise changed_since_fit(label)


def changed_since_fit(label: str) -> DataError:
    return DataError(
        f"{label} has changed since the model was fitted. Fit the model again, "
        "or pass the data that it was fitted to as data=."
    )

"""The scale of a transformed response: what it is called, and the way back from it."""

from __future__ import annotations

import numpy as np

from ....formulae.errors import RStyleError
from ....formulae.evaluate import r_name
from ....formulae.records import record
from ....formulae.syntax import Call, Chain, Name, Node, Number
from ....formulae.values import Numbers
from ...display.numbers import format_signif
from ...models.capabilities import FittedModel
from ..transformation import Step, Transformation


@record
class Scale:
    name: str
    way_back: Transformation | None
    undone: bool  # whether results are shown on the response scale

    @property
    def is_logarithm(self) -> bool:
        return self.way_back is not None and self.way_back.log_base is not None

    @classmethod
    def of(cls, fit: FittedModel, undone: bool) -> Scale | None:
        """None if there is nothing to say about the response."""
        response = fit.tree.operands[0]
        name = _name_in_r(response)
        if not (name or undone) or isinstance(response, Name):
            return None
        back = Transformation.of(fit, partly=True)
        if name == "scale" and (standardised := _standardised(fit)):
            name, back = standardised
        if not undone:
            return cls(str(name), back if back.steps else None, undone)
        if back.steps:
            return cls(_true_name(response, name, back), back, undone)
        if name not in (None, "identity"):
            raise RStyleError(
                f'type="response" cannot undo {response.label}.',
                "Leave it out, for results on the scale on which the model was fitted.",
            )
        return None


def _standardised(fit: FittedModel) -> tuple[str, Transformation] | None:
    """The name of scale(y), with the centre and the spread that it used, and the way back."""
    label, scaled = fit.tree.operands[0].children[0].label, fit.frame.response
    if not isinstance(column := fit.frame.columns.get(label), Numbers) or not np.ptp(scaled):
        return None
    spread = float(np.ptp(column.values) / np.ptp(scaled))
    centre = float(np.mean(column.values - spread * scaled))
    step = Step(lambda v: centre + spread * v, lambda v: np.full(np.shape(v), spread))
    name = f"scale({format_signif(centre, 3)}, {format_signif(spread, 3)})"
    return name, Transformation(label, (step,))


def _name_in_r(response: Node) -> str | None:
    """emmeans names the outermost function, with any multiple of it or constant added within."""
    match response:
        case Chain(operands=(Number() as multiple, Call() as call), operators=("*",)):
            return f"{multiple.label}*{_name_in_r(call)}"
        case Call(function="I"):
            return "identity"
        case Call(arguments=(Chain(operands=(Name(), Number() as added), operators=("+",)),)):
            return f"{_function(response)}(mu + {added.label})"
        case Call(function="asin", arguments=(Call(function="sqrt"),)):
            return "asin(sqrt(mu))"
        case Call():
            return _function(response)
    return None


def _function(call: Call) -> str:
    return r_name(call.function).removeprefix("np.")


def _true_name(response: Node, name: str | None, back: Transformation) -> str:
    """R sees no transformation in 1/y or I(y^2), so it has no name for what is undone."""
    if name not in (None, "identity"):
        return str(name)
    inner = response.children[0] if name else response
    return "inverse" if inner.label == f"1/{back.column}" else inner.label

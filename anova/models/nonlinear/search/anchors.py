"""Searching in parameters that do not move with the units of x.

The K of `x^n/(K + x^n)` has the unit of x^n. In molar units, K must change by a factor of 1e9 for
each unit of n to keep the half-way point still, and no search follows so narrow a valley far. So K
is written as `K * exp(tilt * n)`, where exp(tilt) is a typical x, and the search is for the new K.
The same goes for the k of `exp(-k * x^n)`, and for a parameter that is the log of either.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .....formulae.arrays import Floats
from ..curve import Curve
from ..graph import Input, Step
from .batch import Batch
from .landmarks import Role
from .marks import is_base, marks, parameter_values
from .model import Model
from .structure import Structure, structure_of

_FLAT = 1e-9  # a tilt that is only rounding error, as K's is in K^n + x^n


class Anchor(NamedTuple):
    """A parameter whose unit depends on an exponent."""

    name: str
    exponent: str
    is_log: bool

    @property
    def key(self) -> Input:
        return Input(f"tilt of {self.name} with {self.exponent}")

    def moved(self, value: Floats, shift: Floats) -> Floats:
        return value + shift if self.is_log else value * np.exp(shift)


class Anchored:
    """A model and a batch in the new parameters, with the ways there and back."""

    def __init__(self, model: Model, batch: Batch) -> None:
        structure = structure_of(model.curve, batch.varying)
        tilts = {each: _tilt(structure, each, model, batch) for each in _anchors(structure, model)}
        self.tilts = {each: tilt for each, tilt in tilts.items() if (np.abs(tilt) > _FLAT).any()}
        self.model, self.batch = model, batch
        if self.tilts:
            start = dict(model.start)
            for name, _, is_log in self.tilts:
                if name in start:  # its size is now about 1, and only its sign is worth knowing
                    start[name] = 0.0 if is_log else float(np.sign(start[name]))
            curve = _rewritten(model.curve, tuple(self.tilts))
            inputs = {each.key: tilt[None] for each, tilt in self.tilts.items()}
            self.model = replace(model, curve=curve, start=start)
            self.batch = replace(batch, inputs={**batch.inputs, **inputs})

    def hints(self, given: Sequence[Mapping[str, Floats]]) -> list[dict[str, Floats]]:
        hints = [dict(hint) for hint in given]
        for hint in hints:
            for each, tilt in self.tilts.items():
                if (value := hint.pop(each.name, None)) is not None and each.exponent in hint:
                    hint[each.name] = each.moved(value, -tilt * hint[each.exponent])
        return hints

    def restore(self, estimates: Floats) -> None:
        """Turn estimates of shape (unknowns, series) into those of the formula as written."""
        place = self.model.curve.unknowns.index
        for each, tilt in self.tilts.items():
            shift = tilt * estimates[place(each.exponent)]
            estimates[place(each.name)] = each.moved(estimates[place(each.name)], shift)


def _anchors(structure: Structure, model: Model) -> Iterator[Anchor]:
    landmarks, graph = structure.landmarks, structure.curve.graph
    exponents = [name for name, own in landmarks.items() if own.role is Role.EXPONENT]
    for name, own in landmarks.items():
        is_log = bool(own.logged)
        is_free = all(np.isinf(end) or (end == 0 and not is_log) for end in model.bounds[name])
        if is_free and own.role in (Role.BALANCE, Role.RATE) and not is_base(structure, name):
            met = graph.parameters[own.meeting]
            yield from (Anchor(name, each, is_log) for each in exponents if each in met)


def _tilt(structure: Structure, anchor: Anchor, model: Model, batch: Batch) -> Floats:
    """For each series, how far the log of the parameter's marks moves with the exponent."""
    others = {name: np.float64(model.start.get(name) or 1) for name in structure.curve.unknowns}

    def logs(exponent: float) -> Floats:
        values = {**batch.inputs, **others, anchor.exponent: np.float64(exponent)}
        sizes = np.abs(marks(structure, anchor.name, values, batch.y)) * np.ones((1, 1))
        if anchor.is_log:
            return parameter_values(structure, anchor.name, sizes, values)
        return np.asarray(np.log(sizes))

    moves = logs(2) - logs(1)
    known = np.isfinite(moves)
    return np.asarray(np.where(known, moves, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1))


@lru_cache(maxsize=128)
def _rewritten(curve: Curve, anchors: tuple[Anchor, ...]) -> Curve:
    graph, steps = curve.graph, dict[str, int]()
    for each in anchors:
        tilt = graph.add(Step("input", value=each.key))
        shift = graph.apply("*", tilt, graph.parameter(each.exponent))
        own = steps.get(each.name, graph.parameter(each.name))
        change = ("+", own, shift) if each.is_log else ("*", own, graph.apply("exp", shift))
        steps[each.name] = graph.apply(*change)
    return curve.with_value(graph.substituted(curve.value, steps))

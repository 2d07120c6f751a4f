"""Measuring an exponential's coefficient where the exponential peaks.

With x in calendar years, the best b of `b * exp(k * x)` may be exp(-2000), which is no float. So
the term is fitted as `b * exp(k * x - peak)`, where the peak is the largest k * x of the series.
That is the same family of curves, and no column of it overflows. The b of the formula as written
is this one over exp(peak). A power such as r^x or x^n counts as an exponential.
"""

from __future__ import annotations

import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from .....formulae.arrays import Floats, Mask
from .....formulae.parser import parse, parse_formula
from .....formulae.syntax import Chain, Name
from ..curve import Curve
from ..graph import ONE, ZERO, Input, Step, Values
from .batch import Batch
from .landmarks import Role
from .marks import varying_inputs
from .model import Model
from .structure import Structure, structure_of

LARGEST_PEAK = 650  # beyond it, the formula as written and its slopes cannot be evaluated
_FAR = 10  # spans of x: so far from 0, exp(k * x) overflows while k still changes its shape


def fitted_structure(model: Model, batch: Batch) -> Structure:
    """The structure that the model's estimates belong to."""
    structure = structure_of(model.curve, batch.varying)
    if not model.at_peaks:
        return structure
    # Only a bound on the sign means the same for both coefficients.
    free = [n for n in structure.columns if all(e == 0 or np.isinf(e) for e in model.bounds[n])]
    return _at_peaks(structure, tuple(free))


def peaks_of(structure: Structure, values: Values) -> dict[Any, Floats]:
    """The inputs that the structure's curve needs besides `values`."""
    exponents = structure.curve.graph.evaluate(list(structure.exponents.values()), values)
    return {peak_key(n): e.max(axis=0)[None] for n, e in zip(structure.exponents, exponents)}


def peak_key(name: str) -> Input:
    return Input(f"peak for {name}")


@np.errstate(all="ignore")
def as_written(values: Floats, peaks: Floats) -> Floats:
    """Coefficients, or their errors, for the formula as written: 0 or infinite if out of range."""
    half = np.exp(-np.maximum(peaks / 2, -700))
    return np.asarray(values * half * half)


def spelt_out(tree: Chain, structure: Structure, peaks: Floats) -> tuple[Chain, Curve]:
    """The formula with (b * exp(-peak)) for b, and a curve that evaluates it without overflow."""
    own, text = dict(zip(structure.curve.unknowns, peaks.tolist())), tree.label
    for node in reversed(list(parse_formula(text).walk())):
        if isinstance(node, Name) and own.get(node.name):
            scaled = f"({node.label} * exp({-own[node.name]:.0f}))"
            text = text[: node.span.start] + scaled + text[node.span.end :]
    curve = copy.copy(structure.curve)
    curve.inputs = curve.inputs | {peak_key(n): parse(repr(own[n])) for n in structure.exponents}
    return parse_formula(text), curve


def is_out_of_reach(structure: Structure, batch: Batch) -> Mask:
    """Where overflow hides much of a rate's range, as in 1/(1 + b * exp(k * x)) with years."""
    hidden = np.zeros(batch.y.shape[1], bool)
    steps = structure.curve.graph.needed_for([structure.curve.value])
    for own in structure.landmarks.values():
        if own.role is Role.RATE and own.meeting in steps and not (own.is_shifted or own.logged):
            x = varying_inputs(structure, own.meeting, batch.inputs)[0]
            hidden |= np.abs(x).min(axis=0) > _FAR * np.ptp(x, axis=0)
    return hidden


@lru_cache(maxsize=128)
def _at_peaks(structure: Structure, names: tuple[str, ...]) -> Structure:
    """The landmarks stay those of the formula as written, whose steps are in the same graph."""
    graph, value = structure.curve.graph, structure.curve.value
    columns, exponents = dict(structure.columns), {}
    for name in names:
        factor, exponent = _split(structure, columns[name])
        moving = graph.parameters[exponent]
        is_placed = any(structure.landmarks[each].is_location for each in moving)
        if moving and not is_placed and moving.isdisjoint(graph.parameters[factor]):
            lowered = graph.apply("-", exponent, graph.add(Step("input", value=peak_key(name))))
            columns[name] = graph.apply("*", factor, graph.apply("exp", lowered))
            term = graph.apply("*", graph.parameter(name), columns[name])
            value = graph.apply("+", graph.substituted(value, {name: ZERO}), term)
            exponents[name] = exponent
    curve = structure.curve.with_value(value)
    return replace(structure, curve=curve, columns=columns, exponents=exponents)


def _split(structure: Structure, step: int) -> tuple[int, int]:
    """The step as factor * exp(exponent)."""
    graph = structure.curve.graph
    operation, inputs, _ = graph.steps[step]
    if operation in ("*", "/", "negative"):
        factors, exponents = zip(*(_split(structure, each) for each in inputs))
        total = graph.apply("-" if operation == "/" else "+", *(*exponents, ZERO)[:2])
        return graph.apply(operation, *factors), total
    if step in structure.varying and graph.parameters[step]:
        if operation == "exp":
            return ONE, inputs[0]
        if operation == "^" and (inputs[1] in structure.varying or graph.parameters[inputs[1]]):
            return ONE, graph.apply("*", inputs[1], graph.apply("log", inputs[0]))
    return step, ZERO

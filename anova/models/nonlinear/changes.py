"""What `update` does to the formula and the start values of a curve."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....formulae.parser import parse_formula
from ....formulae.syntax import Chain, Name, Node
from .curve import Curve
from .parameters import is_by_name, self_started


def with_dots_filled(old: Chain, change: str) -> str:
    """Each "." becomes that side of the old formula. It is arithmetic, so nothing is simplified."""
    text = "." + change if isinstance(change, str) and change.lstrip().startswith("~") else change
    for before, side in reversed(list(zip(old.operands, parse_formula(text).operands))):
        for node in reversed(list(side.walk())):
            if isinstance(node, Name) and node.name == ".":
                is_safe = _leads_a_sum(node, side) or not isinstance(before, Chain)
                filled = before.label if is_safe else f"({before.label})"
                text = text[: node.span.start] + filled + text[node.span.end :]
    return text


def _leads_a_sum(node: Node, side: Node) -> bool:
    if isinstance(side, Chain) and side.operators[0] in ("+", "-"):
        return side.operands[0] is node
    return side is node


def carried_over(
    old: Mapping[str, Any], given: Mapping[str, Any], curve: Curve, before: Chain, after: Chain
) -> dict[str, Any]:
    """start, lower and upper for the new formula: what still applies, under what was given."""
    mentioned, known = ({name.name for name in tree.names} for tree in (after, before))
    guesses = {}
    for what, value in given.items():
        kept = {
            n: v for n, v in _by_name(old[what], curve).items() if _owner(n, curve) in mentioned
        }
        if what == "start":
            unstarted = [name for name in self_started(after) if name not in known]
            kept = (
                {n: None for n in curve.places if n in mentioned} | dict.fromkeys(unstarted) | kept
            )
        if value is old[what]:
            guesses[what] = kept
        else:
            guesses[what] = kept | dict(value.items()) if is_by_name(value) else value
    return guesses


def _owner(name: str, curve: Curve) -> str:
    """Vm, for Vm1."""
    if name in curve.places:
        return name
    return next(key for key, places in curve.places.items() if curve.names.index(name) in places)


def _by_name(given: Any, curve: Curve) -> dict[str, Any]:
    if given is None or is_by_name(given):
        return {} if given is None else dict(given.items())
    numbers = list(given) if hasattr(given, "__len__") else [given]
    return dict(zip(curve.names, numbers * len(curve.names) if len(numbers) == 1 else numbers))

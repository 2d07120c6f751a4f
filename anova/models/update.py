"""`update`: the same kind of fit, with some of its call changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from types import EllipsisType
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from ...formulae.columns import Table
from ...formulae.errors import RStyleError, listing
from ...formulae.inputs import Contrasts, Data, Labels, Subset, Weights
from ...formulae.parser import parse, parse_formula
from ...formulae.syntax import Brackets, Chain, Node
from ...formulae.terms import model_terms
from .capabilities import FittedModel
from .fit import Fit, Summarised, require
from .linear.fit import with_contrasts_for
from .nonlinear.parameters import Bounds, Starts
from .origin import Origin, names_in

_Given = TypeVar("_Given")


def update(
    model: Fit[Summarised],
    formula: str | None = None,
    *,
    data: Data | None = None,
    subset: Subset | EllipsisType | None = ...,
    weights: Weights | EllipsisType | None = ...,
    contrasts: Contrasts | EllipsisType | None = ...,
    tol: float | None = None,
    correlation: str | EllipsisType | None = ...,
    method: Literal["REML", "ML"] | None = None,
    start: Starts | None = None,
    lower: Bounds | None = None,
    upper: Bounds | None = None,
) -> Fit[Summarised]:
    """Fit a model again with changes. What is not given is kept.

    Parameters
    ----------
    model : Fit
    formula : str, optional
        The new formula, in which "." stands for that side of the old one.
    data, tol, method : optional
        As in the function that made the fit.
    subset, weights, contrasts, correlation : optional
        Likewise. None, or R's "NULL", takes the old one away.
    start, lower, upper : dict, optional
        For an `nls` fit. A parameter that they leave out keeps the value that it was given before.

    Returns
    -------
    Fit
        A new fit of the same kind. The old one is unchanged.

    See Also
    --------
    lm, add1, drop1, step

    Examples
    --------
    >>> from rstyle.anova import formula, lm, update
    >>> from rstyle.datasets import load_samara
    >>> formula(update(lm("Velocity ~ Load", load_samara()), ". ~ . + TreeF"))
    'Velocity ~ Load + TreeF'
    """
    fit = require(model, FittedModel, "update")
    subset, weights = _unless_null(subset), _unless_null(weights)
    contrasts, correlation = _unless_null(contrasts), _unless_null(correlation)
    asked = {"tol": tol, "method": method, "start": start, "lower": lower, "upper": upper}
    options: dict[str, object] = {name: value for name, value in asked.items() if value is not None}
    if correlation is not ...:
        options["correlation"] = correlation
    if foreign := [name + "=" for name in options if name not in fit.options]:
        raise RStyleError(f"{listing(foreign)} does not apply to {fit.description}. Leave it out.")
    old = fit.origin
    text = old.formula if formula is None else fit.changed_formula(formula)
    typed, inherited_names = _sources_of_names(fit.tree, formula, text)
    code = dict(old.code)
    if isinstance(correlation, str):
        code["correlation"] = correlation
    elif correlation is None:
        code.pop("correlation", None)
    pairs = (subset, old.subset), (weights, old.weights), (correlation, old.code.get("correlation"))
    for given, before in pairs:
        typed |= names_in([given])
        inherited_names |= names_in([before] if given is ... else [])
    source = old.source_now(data, fit.frame, False, typed, inherited_names)
    new = Origin.of(
        old.function,
        text,
        source,
        _carried_over(old.subset, fit.frame.data_index, data) if subset is ... else subset,
        _carried_over(old.weights, fit.frame.data_index, data) if weights is ... else weights,
        old.contrasts if contrasts is ... else contrasts,
        code,
    )
    inherited = {"subset": subset is ..., "weights": weights is ...}
    names = {**new.array_names, **{k: name for k, name in old.array_names.items() if inherited[k]}}
    new = replace(
        new, array_names=names, data_name=old.data_name if data is None else new.data_name
    )
    if contrasts is ... and old.contrasts:
        table = None if source.data is None else Table(source.data)
        new = with_contrasts_for(model_terms(text, table), new)
    return Fit(fit.refit(new, fit.options | options))


def _unless_null(given: _Given) -> _Given | None:
    return None if isinstance(given, str) and given.strip() == "NULL" else given


def _carried_over(given: Weights | None, labels: Labels, data: Data | None) -> Weights | None:
    """An array of weights, or a mask, stays with its rows if `data` has them in another order."""
    if given is None or isinstance(given, str | pd.Series | pd.DataFrame) or data is None:
        return given
    now = Table(data).index
    is_reordered = now is not None and not now.equals(labels) and now.isin(labels).all()
    return (
        pd.Series(np.ravel(np.asarray(given)), labels)
        if is_reordered and len(given) == len(labels)
        else given
    )


def _sources_of_names(old: Chain, change: str | None, text: str) -> tuple[set[str], set[str]]:
    """The names in the new formula that were typed in `change`, and those that a "." brought."""
    if change is None:
        return set(), names_in([old.label])
    sides = parse(change).children
    changes = [".", sides[0].label] if len(sides) == 1 else [side.label for side in sides]
    typed, inherited = set[str](), set[str]()
    for before, written, after in zip(old.operands, changes, parse_formula(text).operands):
        if "." in names_in([written]):
            known = {node.label for node in before.walk()}
            typed |= names_in([written]) & names_in(_new_parts(after, known))
            inherited |= names_in([before.label]) & names_in([after.label])
        else:
            typed |= names_in([written])
    return typed, inherited


def _new_parts(node: Node, known: set[str]) -> Iterator[str]:
    if isinstance(node, Chain | Brackets):
        for child in node.children:
            yield from _new_parts(child, known)
    elif node.label not in known:
        yield node.label

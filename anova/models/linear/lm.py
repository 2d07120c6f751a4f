"""`lm`, `aov` and `update`: from a formula and data to a fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....formulae.caller import Caller
from ....formulae.errors import RStyleError
from ....formulae.model import Model, read_frame
from ....formulae.syntax import backticked
from ....formulae.terms import Terms, updated_formula
from ..origin import Origin, Source
from .aov import AovFit
from .fit import LinearFit, require_linear


def lm(
    formula: str,
    data: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    tol: float = 1e-7,
) -> LinearFit:
    """Fit a linear model by least squares.

    `formula` is R's, as text. `data` is a pandas, polars or Arrow table, or a dict of columns;
    without it, names are the caller's variables. `subset` and `weights` are R code or arrays.
    `contrasts` maps a factor to a name such as "contr.sum", or to a matrix. A column is aliased
    when less than `tol` of its length is left after the columns before it.

    >>> coef(lm("Percent.Fat ~ Gender + Age", data=Fat)).round(4).to_dict()
    {'(Intercept)': 15.0708, 'GenderM': -9.7914, 'Age': 0.3392}
    """
    source = Source(data, Caller.capture())
    return _fit(Origin.of("lm", formula, source, subset, weights, contrasts), tol)


def aov(
    formula: str,
    data: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    tol: float = 1e-7,
) -> LinearFit:
    """Fit a linear model as `lm` does, but with an analysis of variance as its `summary`.

    >>> summary(aov("Velocity ~ TreeF", Samara))["Df"].to_dict()
    {'TreeF': 2.0, 'Residuals': 32.0}
    """
    source = Source(data, Caller.capture())
    return _fit(Origin.of("aov", formula, source, subset, weights, contrasts), tol)


def update(
    model: LinearFit,
    formula: str | None = None,
    *,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    tol: float | None = None,
) -> LinearFit:
    """Refit with changes. In `formula`, "." is the old formula's side; what is not given is kept.

    >>> formula(update(lm("Velocity ~ Load", Samara), ". ~ . + TreeF"))
    'Velocity ~ Load + TreeF'
    """
    old = require_linear(model, "update").origin
    text = old.formula if formula is None else updated_formula(model.model.terms, formula)
    source = old.source_now(data, model.frame, check_given=False)
    new = Origin.of(
        old.function,
        text,
        source,
        old.subset if subset is None else subset,
        old.weights if weights is None else weights,
        old.contrasts if contrasts is None else contrasts,
    )
    inherited = {"subset": subset is None, "weights": weights is None}
    names = {**new.array_names, **{k: name for k, name in old.array_names.items() if inherited[k]}}
    new = replace(
        new, array_names=names, data_name=old.data_name if data is None else new.data_name
    )
    return _fit(new, model.tol if tol is None else tol, inherited_contrasts=contrasts is None)


def _fit(origin: Origin, tol: float, inherited_contrasts: bool = False) -> LinearFit:
    if not (isinstance(tol, int | float) and 0 <= tol < 1):
        raise RStyleError(f"tol must be a small number, such as 1e-7: got {tol!r}.")
    source = origin.source
    terms, frame = read_frame(
        origin.formula, source.data, source.caller or Caller(), origin.subset, origin.weights
    )
    if inherited_contrasts:
        origin = with_contrasts_for(terms, origin)
    return fit_model(Model.of(terms, frame, origin.contrasts), origin, tol)


def fit_model(model: Model, origin: Origin, tol: float) -> LinearFit:
    return (AovFit if origin.function == "aov" else LinearFit)(model, origin, tol)


def with_contrasts_for(terms: Terms, origin: Origin) -> Origin:
    """The call without the contrasts of factors that have left the model."""
    kept = {
        name: given
        for name, given in (origin.contrasts or {}).items()
        if name in terms.predictors or backticked(name) in terms.predictors
    }
    return replace(origin, contrasts=kept or None)

"""Names for fits that share a panel: each is named by what sets it apart from the others."""

from __future__ import annotations

from collections.abc import Sequence

from ...formulae.errors import plural, rows_named
from ..models.capabilities import FittedModel

_FEW_ROWS = 4


def names_by_difference(fits: Sequence[FittedModel]) -> list[str]:
    aspects = [
        [fit.formula for fit in fits],
        [_rows(fit, fits) for fit in fits],
        [_weights(fit) for fit in fits],
        *(
            [f"{name} = {fit.origin.code.get(name, 'default')}" for fit in fits]
            for name in dict.fromkeys(name for fit in fits for name in fit.origin.code)
        ),
    ]
    differing = [aspect for aspect in aspects if len(set(aspect)) > 1] or aspects[:1]
    names = [", ".join(parts) for parts in zip(*differing)]
    if len(set(names)) == len(names):
        return names
    return [f"Model {number}: {name}" for number, name in enumerate(names, 1)]


def _rows(fit: FittedModel, fits: Sequence[FittedModel]) -> str:
    own, *everyone = (each.frame.index[each.frame.counted] for each in (fit, *fits))
    most = max(everyone, key=len)
    lacking = most[~most.isin(own)]
    if not len(lacking) and all(index.isin(own).all() for index in everyone):
        return f"all {plural(len(own), 'row')}"
    if 0 < len(lacking) <= _FEW_ROWS and len(own) + len(lacking) == len(most):
        return f"without {rows_named(lacking)}"
    subset = fit.origin.subset
    return (
        subset if isinstance(subset, str) else f"{fit.origin.data_name}: {plural(len(own), 'row')}"
    )


def _weights(fit: FittedModel) -> str:
    weights = fit.origin.weights
    if weights is None:
        return "unweighted"
    return f"weights = {weights if isinstance(weights, str) else fit.origin.array_names['weights']}"

"""Things about a design that break no assumption, but that a reader of its tests should know."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ....formulae.errors import listing, rows_named
from ....formulae.syntax import string_literal
from ....formulae.values import Numbers
from ...models.linear.fit import LinearModel
from ..collinearity import inflation_factors
from ..influence import Influence
from .evidence import covariates

_COOK, _INFLATION, _FEW_VALUES = 0.5, 10, 6


def remarks(fit: LinearModel, influence: Influence, name: str) -> Iterator[tuple[str, str]]:
    """Each remark, and the call to try next."""
    distances = np.nan_to_num(influence.cooks_distance())
    if (large := np.flatnonzero(distances > _COOK)).size:
        rows = fit.frame.index[large[np.argsort(-distances[large])]]
        yield (
            f"Cook's distance is above {_COOK} in {rows_named(rows)} (the largest is "
            f"{distances.max():.3g}), so the estimates lean heavily on few rows.",
            f"dfbetas({name})",
        )
    if (exact := influence.leverage == 1).any():
        yield (
            f"The leverage is 1 in {rows_named(fit.frame.index[exact])}. The fit must pass through "
            "such a row, so no check can see a fault in it.",
            f"hatvalues({name})",
        )
    if len(aliased := fit.solution.aliased):
        yield (
            f"{listing(fit.names[at] for at in aliased)} cannot be estimated, because the other "
            "columns already account for it.",
            f"alias({name})",
        )
    elif inflated := _inflated(fit):
        yield (
            f"The variance inflation is above {_INFLATION} for {listing(inflated)}, so such a term "
            "may look unimportant only because others overlap with it.",
            f"vif({name})",
        )
    for label, count in _possible_codes(fit):
        as_groups = string_literal(f". ~ . + factor({label})")
        yield (
            f"{label} has only {count} values, all whole numbers, and is fitted as a line. "
            f"If they are codes for groups, write factor({label}).",
            f"anova({name}, update({name}, {as_groups}))",
        )


def _inflated(fit: LinearModel) -> list[str]:
    """Terms that share a column, such as x and x:g, overlap by design and are passed over."""
    terms = fit.model.terms
    if len(terms.terms) < 2 or not terms.intercept:
        return []
    sources = {
        ":".join(term): {name.name for label in term for name in terms.variables[label].names}
        for term in terms.terms
    }
    uses = Counter(name for names in sources.values() for name in names)
    return [
        f"{label} ({factor ** (1 / df):.3g})"
        for label, (factor, df) in inflation_factors(fit).items()
        if factor ** (1 / df) > _INFLATION and all(uses[name] == 1 for name in sources[label])
    ]


def _possible_codes(fit: LinearModel) -> Iterator[tuple[str, int]]:
    variables = fit.model.terms.variables.items()
    for label, values in covariates(fit).items():
        column = fit.frame.columns.get(label)
        is_alone = not any(
            k != label and label in (n.label for n in v.walk()) for k, v in variables
        )
        if isinstance(column, Numbers) and not column.unit and is_alone:
            distinct = pd.unique(values[fit.frame.counted])
            is_repeated = 2 < len(distinct) <= min(_FEW_VALUES, fit.frame.observations / 2)
            if is_repeated and (distinct % 1 == 0).all():
                yield label, len(distinct)

"""Is one curve a special case of another? Then the larger can reproduce the smaller's fit.

That covers a curve that is reached only in a limit, as Michaelis-Menten is when Ki grows in
V * x/(K + x * (1 + x/Ki)): the search goes near enough to leave next to nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import RStyleError
from ..least_squares import negligible
from .optimise import Problem, gauss_newton, trust_region
from .starts import searched_starts


@np.errstate(all="ignore")
def can_reproduce(
    problem: Problem, estimates: Floats, fitted: Floats, rss: float, theirs: Mapping[str, float]
) -> bool:
    """Whether the problem's curve can take another fit's values. `theirs` are its estimates."""
    copying, curve = replace(problem, y=fitted), problem.curve
    allowed = negligible(rss, copying.size)
    borrowed = estimates.copy()
    for name, places in curve.places.items():
        for at in places:
            borrowed[at] = theirs.get(curve.names[at], theirs.get(name, estimates[at]))
    borrowed = np.clip(borrowed, problem.lower, problem.upper)

    def starts() -> Iterator[Floats]:
        yield from (borrowed, estimates)
        for partial in (np.full(len(estimates), np.nan), estimates):
            try:
                yield from searched_starts(copying, partial, [theirs])
            except RStyleError:  # too many parameters to search for without a start
                continue

    tried = []
    for start in starts():
        tried.append(start)
        point = gauss_newton(copying, start)
        if min(copying.rss(start), point.rss if point else np.inf) <= allowed:
            return True
    return any((point := trust_region(copying, start)) and point.rss <= allowed for start in tried)

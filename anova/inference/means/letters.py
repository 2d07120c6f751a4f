"""`cld`: letters beside the means, shared by those that the tests cannot tell apart."""

from __future__ import annotations

import string
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....formulae.errors import ComparisonError, RStyleError
from ....formulae.options import flag, probability
from .contrasts import contrasts_of, regrouped
from .family import Adjust, Family
from .result import Letters as LetterColumn
from .result import Means, quantities_of
from .specs import Names

_MOST_SETS = 500


def cld(
    means: Means,
    *,
    by: Names | None = None,
    alpha: float = 0.05,
    adjust: Adjust | None = None,
    Letters: Sequence[str] = string.ascii_letters,
    sort: bool = True,
    reversed: bool = False,
) -> Means:
    """A compact letter display: two means share a letter unless they differ significantly.

    Parameters
    ----------
    means : Means
    by, adjust
        As in `pairs`. An adjustment that is given applies to the intervals too, as in R.
    alpha : float
        The significance level.
    Letters : str or list of str
        The single characters to use.
    sort : bool
        Whether to put the means of each group in rising order.
    reversed : bool
        Whether the largest mean comes first, and gets the first letter.

    Returns
    -------
    Means
        With the letters in a column named ".group".

    See Also
    --------
    pairs, emmeans

    Examples
    --------
    >>> from rstyle.anova import cld, emtrends, lm
    >>> from rstyle.datasets import load_samara
    >>> slopes = emtrends(lm("Velocity ~ Load * TreeF", load_samara()), "~ TreeF", var="Load")
    >>> cld(slopes)[".group"].tolist()
    ['a', 'ab', 'b']
    """
    source = regrouped(quantities_of(means, "cld"), by)
    alpha, symbols = probability("alpha", alpha, 0.05), _symbols(Letters)
    sign = -1 if flag("reversed", reversed) else 1
    if flag("sort", sort):
        if len(source.by) > 1:  # R sorts the groups too, by the first variable first
            source = replace(regrouped(source, source.by[::-1]), by=source.by)
        shown = np.array(replace(source, adjust="none").columns[0].values, float)
        orders = [np.argsort(sign * shown[rows], kind="stable") for rows in source.groups]
        order = np.concatenate([rows[at] for rows, at in zip(source.groups, orders)])
        source = replace(
            source,
            families=[family.written_out(at) for family, at in zip(source.families, orders)],
            labels={name: value.take(order) for name, value in source.labels.items()},
        )
    elif sign < 0:
        raise RStyleError("reversed=True is an order of sorting, so leave out sort=False.")
    tests = contrasts_of(source, "pairwise", None, False).adjusted_by(adjust)
    compared, marks = iter(tests.families), []
    for family in source.families:
        different = _different(next(compared), tests.adjust, alpha) if len(family) > 1 else []
        everyone = sum(1 << at for at in np.flatnonzero(family.known).tolist())
        marks += _marks(_sets(everyone, different), len(family), symbols)
    width = max(map(len, marks))
    letters = LetterColumn([f" {m:{width}}" for m in marks], alpha, tests.footer())
    method = source.adjust if adjust is None else tests.adjust
    return Means(
        replace(
            source,
            letters=letters,
            adjust="sidak" if method == "tukey" else method,
            shows_intervals=True,
            shows_tests=False,
        )
    )


def _symbols(given: object) -> list[str]:
    symbols = list(given) if isinstance(given, Sequence) else []
    are_single = all(isinstance(s, str) and len(s) == len(s.strip()) == 1 for s in symbols)
    if not symbols or not are_single or len(set(symbols)) < len(symbols):
        raise RStyleError(f'Letters must be distinct characters, as in "ABCDEF": got {given!r}.')
    return symbols


def _different(differences: Family, adjust: Adjust, alpha: float) -> list[tuple[int, int]]:
    assert differences.pairs is not None
    p = differences.p_values(adjust)
    if np.isnan(p[differences.known]).any():
        raise ComparisonError("The fit leaves no noise to test against, so there are no letters.")
    first, second = (at[p < alpha].tolist() for at in differences.pairs)
    return list(zip(first, second))


def _sets(everyone: int, different: Sequence[tuple[int, int]]) -> list[int]:
    """The largest sets of means in which no two differ, each with a bit for every mean.

    This is Piepho's (2004) method: a set that holds a differing pair is split into one without
    each of the two, and a set that lies within another is dropped.
    """
    sets = [everyone]
    for first, second in different:
        pair, split = 1 << first | 1 << second, []
        whole = [members for members in sets if members & pair != pair]
        for members in sets:
            if members & pair != pair:
                split.append(members)
                continue
            halves = (members ^ 1 << second, members ^ 1 << first)
            split += [half for half in halves if all(half & other != half for other in whole)]
        if len(sets := split) > _MOST_SETS:
            raise ComparisonError(
                "The differences are too tangled to show as letters.", "Read them from pairs()."
            )
    return sorted(sets, key=lambda members: members & -members)  # by the first mean in each


def _marks(sets: Sequence[int], count: int, symbols: Sequence[str]) -> list[str]:
    if len(sets) > len(symbols):
        raise ComparisonError(
            f"The means need {len(sets)} letters, and there are {len(symbols)}.",
            "Give more in Letters=, or read the comparisons from pairs().",
        )
    return [
        "".join(symbol if members >> at & 1 else " " for symbol, members in zip(symbols, sets))
        for at in range(count)
    ]

"""The named sets of contrasts, and a user's own: their labels, weights and usual adjustment."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ....formulae.arrays import Floats, Ints
from ....formulae.cells import own_labels
from ....formulae.columns import to_value
from ....formulae.errors import ComparisonError, RStyleError, plural, quoted, suggestion
from ....formulae.options import whole_number
from ....formulae.values import Numbers
from .family import MOST_MEANS, Adjust, every_pair
from .specs import as_list

Method: TypeAlias = Literal[
    "pairwise",
    "revpairwise",
    "poly",
    "eff",
    "del.eff",
    "consec",
    "dunnett",
    "trt.vs.ctrl",
    "trt.vs.ctrl1",
    "trt.vs.ctrlk",
    "helmert",
    "mean_chg",
]
_DEGREES = ("linear", "quadratic", "cubic", "quartic", "degree 5", "degree 6")


class Levels(NamedTuple):
    """The means of one group."""

    labels: Sequence[str]  # as contrasts write them, such as "dose2"
    spellings: Sequence[Sequence[str]]  # the ways in which a user may name each
    minus: str  # what stands between two labels: " - ", or " / " in a ratio

    def position(self, name: object, argument: str) -> int:
        for spelt in self.spellings:
            if str(name) in spelt:
                return spelt.index(str(name))
        raise RStyleError(
            f'{argument} has "{name}", but the means are {quoted(self.spellings[0])}.',
            suggestion(str(name), self.spellings[0]),
        )


class Scheme(NamedTuple):
    labels: Sequence[str]
    weights: Floats | tuple[Ints, Ints]  # a row for each contrast, or all the pairs
    adjust: Adjust = "none"


def pairwise(levels: Levels, reverse: bool) -> Scheme:
    if (count := len(levels.labels)) > MOST_MEANS:
        raise ComparisonError(
            f"There are {count:,} means to compare in pairs, and the limit is {MOST_MEANS:,}.",
            'Compare them within groups, as in "~ a | b".',
        )
    first, second = every_pair(count)
    if reverse:
        order = np.lexsort((first, second))
        first, second = second[order], first[order]
    names = levels.labels
    labels = [names[i] + levels.minus + names[j] for i, j in zip(first.tolist(), second.tolist())]
    return Scheme(labels, (first, second), "tukey")


def _differences(
    levels: Levels,
    sides: Sequence[tuple[Sequence[int], Sequence[int]]],
    reverse: bool,
    adjust: Adjust,
) -> Scheme:
    """Each is the mean of some means, less the mean of others."""
    weights, labels = np.zeros((len(sides), len(levels.labels))), []
    for row, both in zip(weights, sides):
        added, taken = both[::-1] if reverse else both
        row[list(added)], row[list(taken)] = 1 / len(added), -1 / len(taken)
        names = [[levels.labels[at] for at in side] for side in (added, taken)]
        labels.append(levels.minus.join(f"avg({','.join(n)})" if n[1:] else n[0] for n in names))
    return Scheme(labels, weights, adjust)


def against_control(levels: Levels, ref: object, reverse: bool) -> Scheme:
    count = len(levels.labels)
    controls = list(dict.fromkeys(_control(levels, r) for r in as_list(ref)))
    if not 0 < len(controls) < count:
        raise RStyleError(
            "ref must name at least one control, and leave a mean to compare with it."
        )
    sides = [([at], controls) for at in range(count) if at not in controls]
    return _differences(levels, sides, reverse, "dunnett")


def _control(levels: Levels, ref: object) -> int:
    """A number is R's position, from 1, unless it could be taken for another mean's label."""
    if isinstance(ref, str):
        return levels.position(ref, "ref")
    plain = levels.spellings[0]
    named = [
        at for at, label in enumerate(plain) if label in (str(ref), str(ref).removesuffix(".0"))
    ]
    if named and ref != named[0] + 1:
        raise RStyleError(
            f"ref={ref} could be a position or a level.",
            f'Name the control in quotes, as in ref="{plain[named[0]]}".',
        )
    return whole_number("ref", ref, 1, len(plain)) - 1


def consecutive(levels: Levels, reverse: bool) -> Scheme:
    sides = [([at + 1], [at]) for at in range(len(levels.labels) - 1)]
    return _differences(levels, sides, reverse, "mvt")


def mean_changes(levels: Levels, reverse: bool) -> Scheme:
    names, count = levels.labels, len(levels.labels)
    sides = [(range(at, count), range(at)) for at in range(1, count)]
    labels = [f"{before}|{after}" for before, after in itertools.pairwise(names)]
    return _differences(levels, sides, reverse, "mvt")._replace(labels=labels)


def _effects(levels: Levels, others_only: bool) -> Scheme:
    count = len(levels.labels)
    weights = (count * np.eye(count) - 1) / (count - others_only)
    return Scheme([f"{label} effect" for label in levels.labels], weights, "fdr")


def _helmert(levels: Levels) -> Scheme:
    count = len(levels.labels)
    weights = np.diag(np.arange(count)) - np.tri(count, k=-1)
    return Scheme([f"{label} vs earlier" for label in levels.labels[1:]], weights[1:])


def _polynomials(levels: Levels) -> Scheme:
    """Orthogonal polynomials on equal steps, in the smallest whole numbers, as tables give them."""
    n = len(levels.labels)
    steps = [Fraction(2 * at - n + 1, 2) for at in range(n)]
    before, now, rows = [Fraction(1)] * n, steps, []
    for degree in range(1, min(n - 1, len(_DEGREES)) + 1):
        common = math.lcm(*(value.denominator for value in now))
        whole = [int(value * common) for value in now]
        divisor = math.gcd(*whole)
        rows.append([value // divisor for value in whole])
        back = Fraction(degree**2 * (n**2 - degree**2), 4 * (4 * degree**2 - 1))
        before, now = now, [x * p - back * q for x, p, q in zip(steps, now, before)]
    return Scheme(_DEGREES[: len(rows)], np.array(rows, float))


REVERSIBLE: dict[str, Callable[[Levels, bool], Scheme]] = {
    "pairwise": pairwise,
    "revpairwise": lambda levels, reverse: pairwise(levels, not reverse),
    "consec": consecutive,
    "mean_chg": mean_changes,
    "trt.vs.ctrl1": lambda levels, reverse: against_control(levels, levels.labels[0], reverse),
    "trt.vs.ctrlk": lambda levels, reverse: against_control(levels, levels.labels[-1], reverse),
}
ONE_WAY: dict[str, Callable[[Levels], Scheme]] = {
    "poly": _polynomials,
    "eff": lambda levels: _effects(levels, others_only=False),
    "del.eff": lambda levels: _effects(levels, others_only=True),
    "helmert": _helmert,
}


def own_scheme(levels: Levels, given: Mapping[object, object] | pd.DataFrame) -> Scheme:
    rows = {str(name): _own_weights(levels, given[name], f'Contrast "{name}"') for name in given}
    if not rows:
        raise RStyleError('The dict of contrasts is empty. Write {"name": [-1, 0, 1]}.')
    return Scheme(list(rows), np.array(list(rows.values())))


def _own_weights(levels: Levels, given: object, name: str) -> Floats:
    """Weights with labels are matched by label, and a mean that they leave out gets 0."""
    series = pd.Series(given) if isinstance(given, Mapping) and given else given
    value, count = to_value(series, name), len(levels.labels)
    if not isinstance(value, Numbers) or not np.isfinite(value.values).all():
        raise RStyleError(f"{name} must be a list of numbers, one for each mean.")
    if not value.values.any():
        raise RStyleError(f"{name} has no weight but 0.")
    if (labels := own_labels(series)) is not None:
        weights = np.zeros(count)
        np.add.at(weights, [levels.position(label, name) for label in labels], value.values)
        return weights
    if len(value) != count:
        raise RStyleError(
            f"{name} has {plural(len(value), 'weight')}, but there are {count} means.",
            f"Give one for each of {quoted(levels.spellings[0])}, in that order.",
        )
    return value.values

"""Which means are wanted, what they average over, and their rows of the design."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.errors import DataError, listing, warn
from ....formulae.options import choose, flag, probability
from ....formulae.records import record
from ....formulae.values import Matrix, text
from ...models.capabilities import HasDesign
from ...models.covariance import Covariance, under_covariance
from ..frequencies import Weighting
from ..grid import ReferenceGrid
from .family import Family
from .result import Quantities
from .specs import grid_for, plain_name, read_specs, variable_named

_MOST_ROWS = 10_000


@record
class Question:
    fit: HasDesign
    grid: ReferenceGrid
    chosen: list[str]  # ending with `by`
    by: list[str]
    averaged: set[str]
    weighting: Weighting

    @classmethod
    def of(cls, fit: HasDesign, specs: object, by: object, at: object, weights: object) -> Question:
        own, groups = read_specs(specs, by)
        grid = grid_for(fit, [*own, *groups], at)
        known = list(grid.settings)
        groups = list(dict.fromkeys(variable_named(name, known) for name in groups))
        own = [variable_named(name, known) for name in own]
        # A level of a nested factor has a meaning only within its outer factor.
        nested = [k for k in (*own, *groups) if _outer_factors(grid, [k])]
        first = [*nested, *_outer_factors(grid, nested)]
        groups = list(dict.fromkeys([*_outer_factors(grid, groups), *groups]))
        chosen = [k for k in dict.fromkeys([*first, *own]) if k not in groups] + groups
        for label in (k for k in chosen if isinstance(grid.settings[k], Matrix)):
            raise DataError(f"{label} has several columns, so it cannot label the means.")
        if (count := math.prod(len(grid.settings[label]) for label in chosen)) > _MOST_ROWS:
            raise DataError(
                f"That makes {count:,} means, and the limit is {_MOST_ROWS:,}.",
                "Name fewer variables, or keep some of their levels with at=.",
            )
        averaged = {k for k, values in grid.settings.items() if len(values) > 1} - set(chosen)
        weighting = choose("weights", weights, get_args(Weighting))
        return cls(fit, grid, chosen, groups, averaged, weighting)

    def rows(self, chosen: Sequence[str]) -> tuple[Floats, Floats]:
        return self.grid.mean_rows(self.fit.model, chosen, self.weighting)

    def answered(
        self, rows: Floats, offsets: Floats, vcov: Covariance | None, level: float, infer: bool
    ) -> Quantities:
        estimates = under_covariance(self.fit, vcov, self.fit.estimates_for_means)
        settings, places = self.grid.settings, self.grid.combinations(self.chosen)
        kept = np.flatnonzero(self._exist(places, len(rows)))
        if not len(kept):
            raise DataError("The levels in at never occur together, so there is no mean to give.")
        group = kept // (len(rows) // math.prod(len(settings[label]) for label in self.by))
        members = np.split(kept, np.flatnonzero(np.diff(group)) + 1)
        labels = {plain_name(k): settings[k].take(at[kept]) for k, at in places.items()}
        if len(self.chosen) == len(self.by) and not _outer_factors(self.grid, self.by):
            labels = {"1": text(["overall"] * len(kept)), **labels}
        outers = [outer for outer, _ in self.grid.nesting]  # they are averaged over last
        inside_out = sorted((k for k in settings if k in self.averaged), key=outers.count)
        over = ", ".join(map(plain_name, inside_out))
        notes = [f"Results are averaged over the levels of: {over}"] if over else []
        return Quantities(
            [Family(estimates, rows[at], offsets[at]) for at in members],
            labels,
            tuple(map(plain_name, self.by)),
            "emmean",
            self.fit.frame.response_label,
            (*notes, *self.fit.notes_on_means),
            level=probability("level", level, 0.95),
            shows_tests=flag("infer", infer),
        )

    def _exist(self, places: Mapping[str, Ints], count: int) -> Sequence[bool]:
        """Whether nesting allows each combination."""
        exist = [True] * count
        for family in self.grid.families:
            if len(family.places) > 1 and (shown := [k for k in family.places if k in places]):
                allowed = set(zip(*(family.places[label].tolist() for label in shown)))
                cells = zip(*(places[label].tolist() for label in shown))
                exist = [so_far and cell in allowed for so_far, cell in zip(exist, cells)]
        return exist

    def warn_of_interactions(self, slope_in: str | None = None) -> None:
        """Comparisons that change with another variable are misread if it goes unmentioned."""
        grid, shown = self.grid, set(self.chosen)
        compared = {k for k in shown - {*self.by, slope_in} if len(grid.settings[k]) > 1}
        hidden: set[str] = set()
        for used in grid.term_variables:
            if used & compared and (slope_in is None or slope_in in used):
                hidden |= used - shown - {slope_in}
        hidden -= {inner for _, inner in grid.nesting}
        if not (others := [label for label in grid.settings if label in hidden]):
            return
        how = [
            f"averaged over {plain_name(label)}"
            if len(grid.settings[label]) > 1
            else f"at one value of {plain_name(label)}"
            for label in others
        ]
        own = [label for label in self.chosen if label not in self.by]
        setting = "" if set(others) <= grid.groups.keys() else ", with values in at="
        warn(
            f"These results are {listing(how)}, and an interaction lets the differences in "
            f"{listing(map(plain_name, own))} change with that. To see how, ask for "
            f'"~ {" * ".join(own)} | {" * ".join([*self.by, *others])}"{setting}.'
        )


def _outer_factors(grid: ReferenceGrid, labels: Sequence[str]) -> list[str]:
    return [outer for label in labels for outer, inner in grid.nesting if inner == label]

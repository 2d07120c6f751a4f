"""`Means`: the table that `emmeans`, `emtrends`, `pairs`, `contrast` and `cld` return."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from ....formulae.arrays import Floats, Ints
from ....formulae.errors import RStyleError, warn
from ....formulae.number_text import format_number
from ....formulae.options import choose
from ....formulae.records import record
from ....formulae.values import Value
from ...display.blocks import Block
from ...display.views import TableView
from ...results.columns import Column, Role
from ...results.labelled import labelled_frame
from ...results.means_layout import means_grids
from ..transformation import Transformation
from .family import ADJUSTMENTS, Adjust, Family, for_intervals
from .scale import Scale

_SAME_LETTER = (
    "NOTE: If two or more means share the same grouping symbol,\n"
    "      then we cannot show them to be different.\n"
    "      But we also did not show them to be the same."
)


@record
class Letters:
    marks: Sequence[str]  # of each row
    alpha: float
    notes: Sequence[str]  # on the comparisons behind the letters


@record
class Quantities:
    """Labelled combinations of a fit's coefficients, and what is to be shown of them."""

    families: Sequence[Family]  # one for each group of the `by` variables; its rows are together
    labels: Mapping[str, Value]  # of each row
    by: tuple[str, ...]
    heading: str  # of the estimates
    subject: str  # what is estimated, as an axis would name it
    notes: tuple[str, ...]
    scale: Scale | None = None
    compared: str | None = None  # for contrasts: the variables whose means they compare
    level: float = 0.95
    adjust: Adjust = "none"
    shows_intervals: bool = True
    shows_tests: bool = False
    letters: Letters | None = None

    def adjusted_by(self, adjust: object) -> Quantities:
        if adjust is None:
            return self
        method = choose("adjust", adjust, ADJUSTMENTS)
        if method == "tukey" and any(family.pairs is None for family in self.families):
            warn('adjust="tukey" is only for all the pairs of some means, so "sidak" was used.')
            method = "sidak"
        return replace(self, adjust=method)

    @property
    def groups(self) -> list[Ints]:
        """The rows of each family."""
        ends = np.cumsum([0, *map(len, self.families)]).tolist()
        return [np.arange(start, end) for start, end in pairwise(ends)]

    @property
    def back(self) -> Transformation | None:
        return self.scale.way_back if self.scale and self.scale.undone else None

    @property
    def null(self) -> float:
        """The value against which each row is tested, on the scale that is shown."""
        return float(self.back.undo(np.zeros(1))[0]) if self.back else 0.0

    @cached_property
    def columns(self) -> list[Column]:
        each, back = [family.each for family in self.families], self.back
        values, errors = _joined(e.values for e in each), _joined(e.std_errors for e in each)
        heading = self.heading
        if back:
            values, errors = back.undo(values), np.abs(back.slope(values)) * errors
            heading = "response" if self.compared is None else "ratio"
        found = [
            (heading, Role.ESTIMATE, values),
            ("SE", Role.STD_ERROR, errors),
            ("df", Role.DF, _joined(e.df for e in each)),
        ]
        if self.shows_intervals:
            ends = [family.limits(self.level, self.adjust) for family in self.families]
            lower, upper = map(_joined, zip(*ends))
            lower, upper = back.undo_limits(lower, upper) if back else (lower, upper)
            found += [("lower.CL", Role.LOWER, lower), ("upper.CL", Role.UPPER, upper)]
        if self.shows_tests:
            p = _joined(family.p_values(self.adjust) for family in self.families)
            found += [("null", Role.OTHER, np.full(len(p), self.null))] if back else []
            found += [
                ("t.ratio", Role.STATISTIC, _joined(e.t() for e in each)),
                ("p.value", Role.ADJUSTED_P if self.adjusts else Role.P_VALUE, p),
            ]
        return [Column(label, role, tuple(numbers.tolist())) for label, role, numbers in found]

    @property
    def adjusts(self) -> bool:
        return self.adjust != "none" and any(len(family) > 1 for family in self.families)

    def adjustment_line(self, of_intervals: bool) -> list[str]:
        if not self.adjusts:
            return []
        method = for_intervals(self.adjust) if of_intervals else self.adjust
        lead, unit = ("Conf-level", "estimates") if of_intervals else ("P value", "tests")
        size, *others = {family.size(method) for family in self.families}
        # R gives no size either if there are several groups, and something is not estimable.
        varies = others or (self.families[1:] and not all(f.known.all() for f in self.families))
        if method == "tukey":
            extent = "varying family sizes" if varies else f"comparing a family of {size} estimates"
        else:
            extent = f"varying numbers of {unit}" if varies else f"{size} {unit}"
        rank = "varying rank" if varies else f"rank {size}"
        phrase = f"with {rank}" if method == "scheffe" else f"for {extent}"
        return [f"{lead} adjustment: {method} method {phrase}"]

    def footer(self) -> list[str]:
        lines, undone = list(self.notes), self.scale.name if self.scale and self.back else None
        if self.scale and not undone:
            lines.append(f"Results are given on the {self.scale.name} (not the response) scale.")
        if self.shows_intervals:
            lines.append(f"Confidence level used: {format_number(self.level, 15)}")
            lines += self.adjustment_line(of_intervals=True)
            lines += [f"Intervals are back-transformed from the {undone} scale"] if undone else []
        if self.shows_tests:
            lines += self.adjustment_line(of_intervals=False)
            lines += [f"Tests are performed on the {undone} scale"] if undone else []
        if self.letters:
            lines += [note for note in self.letters.notes if note not in lines]
            alpha = format_number(self.letters.alpha, 15)
            lines += [f"significance level used: alpha = {alpha}", _SAME_LETTER]
        return lines


def _joined(parts: Iterable[float | Floats]) -> Floats:
    return np.concatenate([np.atleast_1d(part) for part in parts])


class Means(TableView):
    """Marginal means, slopes, or contrasts of them. `pairs`, `contrast` and `confint` take it on.

    `to_frame()` has the labels and then the numbers, with NaN for what is not estimable.

    Examples
    --------
    >>> from rstyle.anova import emmeans, lm
    >>> from rstyle.datasets import load_samara
    >>> list(emmeans(lm("Velocity ~ TreeF", load_samara()), "~ TreeF"))
    ['TreeF', 'emmean', 'SE', 'df', 'lower.CL', 'upper.CL']
    """

    def __init__(self, quantities: Quantities) -> None:
        self._quantities = quantities

    def to_frame(self) -> pd.DataFrame:
        shown = self._quantities
        frame = labelled_frame(shown.labels, shown.columns)
        if shown.letters:
            frame[".group"] = [marks.replace(" ", "") for marks in shown.letters.marks]
        return frame

    def _blocks(self) -> list[Block]:
        shown = self._quantities
        marks = shown.letters.marks if shown.letters else None
        grids = means_grids(shown.labels, shown.columns, shown.by, shown.groups, marks)
        return [*grids, *"".join(note + " \n" for note in shown.footer()).splitlines()]


def quantities_of(means: object, function: str) -> Quantities:
    if isinstance(means, Means):
        return means._quantities
    raise RStyleError(
        f"{function}() needs the result of emmeans() or emtrends(): got {type(means).__name__}.",
        f'Write {function}(emmeans(m, "~ group")).',
    )

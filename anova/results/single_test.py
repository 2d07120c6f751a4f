"""The result of any single test."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..display import single_tests as layout
from ..display.blocks import Block
from ..display.views import TableView
from .frames import data_frame, named


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TestResult(TableView):
    """One test: its `statistic`, `df` and `p_value`, and any `estimate` and `conf_int`.

    Examples
    --------
    >>> from rstyle.anova import lm, summary
    >>> from rstyle.datasets import load_samara
    >>> summary(lm("Velocity ~ Load", load_samara())).overall_test.df
    (1, 33)
    """

    __test__ = False  # its name would make pytest take it for a suite of tests

    method: str
    data_name: str
    statistic_name: str
    statistic: float
    p_value: float
    parameters: tuple[tuple[str, float], ...] = ()  # the df, under R's names
    alternative: str | None = None  # completes "alternative hypothesis: "
    estimates: tuple[tuple[str, float], ...] = ()
    conf_int: tuple[float, float] | None = None
    conf_level: float = 0.95

    @property
    def df(self) -> float | tuple[float, ...] | None:
        """One number, two for an F test, or None for a test that has no df."""
        values = tuple(value for _, value in self.parameters)
        return values[0] if len(values) == 1 else values or None

    @property
    def estimate(self) -> float | pd.Series[float] | None:
        """One number, or a Series if there are several."""
        if len(self.estimates) < 2:
            return self.estimates[0][1] if self.estimates else None
        names, values = zip(*self.estimates)
        return named(np.array(values), names)

    def to_frame(self) -> pd.DataFrame:
        """One row, with the column names of R's broom package."""
        figures = {
            **_numbered("estimate", self.estimates),
            "statistic": self.statistic,
            "p.value": self.p_value,
            **_numbered("parameter", self.parameters),
            **dict(zip(("conf.low", "conf.high"), self.conf_int or ())),
        }
        return data_frame(range(1, 2), {name: [value] for name, value in figures.items()})

    def _blocks(self) -> list[Block]:
        return [
            *layout.heading(self.method, self.data_name),
            *layout.evidence(
                (self.statistic_name, self.statistic), dict(self.parameters), self.p_value
            ),
            *([f"alternative hypothesis: {self.alternative}"] if self.alternative else []),
            *(layout.interval(self.conf_int, self.conf_level) if self.conf_int else []),
            *(layout.estimates(dict(self.estimates)) if self.estimates else []),
            "",
        ]


def _numbered(stem: str, figures: tuple[tuple[str, float], ...]) -> dict[str, float]:
    if len(figures) == 1:
        return {stem: figures[0][1]}
    return {f"{stem}{number}": value for number, (_, value) in enumerate(figures, 1)}

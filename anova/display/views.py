"""One result, several views."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from ...formulae.errors import quoted
from .blocks import Block
from .markup import Html, Latex, Markdown
from .text import as_text


class View(ABC):
    """A result that lays itself out once, and shows as text, HTML, Markdown or LaTeX."""

    @abstractmethod
    def _blocks(self) -> list[Block]: ...

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str | None:
        return Html().render(self._blocks())

    def to_markdown(self) -> str:
        """The result as Markdown."""
        return Markdown().render(self._blocks())

    def to_latex(self) -> str:
        """The result as a LaTeX fragment."""
        return Latex().render(self._blocks())


class TableView(View):
    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The numbers at full precision, under R's labels."""

    def __getitem__(self, column: str) -> pd.Series[Any]:
        frame = self.to_frame()
        if column not in frame.columns:
            raise KeyError(f"The table has no column {column!r}. It has {quoted(frame.columns)}.")
        return frame[column]

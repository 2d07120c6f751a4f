"""One result, several views."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, overload

import pandas as pd
from numpy.typing import DTypeLike, NDArray

from ...formulae.errors import RStyleError, quoted, suggestion
from .blocks import Block
from .markup import Html, Latex, Markdown
from .spellings import SPELLINGS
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

    if not TYPE_CHECKING:  # a type checker would take this to mean that every name exists

        def __getattr__(self, name):
            if hasattr(type(self), name):  # a property failed: let its own error through
                return object.__getattribute__(self, name)
            hint = f" Write {SPELLINGS[name]}." if name in SPELLINGS else ""
            raise AttributeError(f"A {type(self).__name__} has no {name!r}.{hint}")


class WriteUp(View):
    """A result in sentences. A notebook shows it as Markdown, with the mathematics set."""

    _written: tuple[Block, ...]

    def _blocks(self) -> list[Block]:
        return list(self._written)

    def _repr_html_(self) -> None:
        """A notebook prefers HTML to Markdown, so a write-up offers none."""

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


class TableView(View):
    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The numbers at full precision, under R's labels."""

    @overload
    def __getitem__(self, key: str) -> pd.Series[float]: ...
    @overload
    def __getitem__(self, key: tuple[Hashable, str]) -> float: ...
    def __getitem__(self, key: str | tuple[Hashable, str]) -> pd.Series[float] | float:
        """A column, or with a row's label before the column's, one number."""
        frame = self.to_frame()
        if not (isinstance(key, tuple) and len(key) == 2):
            return frame.iloc[:, _position(key, frame.columns, "column")]
        row, column = (
            _position(key[0], frame.index, "row"),
            _position(key[1], frame.columns, "column"),
        )
        return float(frame.iloc[:, column].iloc[row])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """numpy and pandas would otherwise take the labels of the columns for the contents."""
        return self.to_frame().to_numpy(dtype, copy=True)

    def __iter__(self) -> Iterator[str]:
        """The labels of the columns."""
        return iter(self.to_frame().columns)


class LabelError(RStyleError, KeyError):
    """A table has no such row or column."""

    __str__ = Exception.__str__  # KeyError would show the message in quotation marks


def _position(label: object, labels: Iterable[object], what: str) -> int:
    known = [str(each) for each in labels]
    if (count := known.count(str(label))) == 1:
        return known.index(str(label))
    if count:
        raise LabelError(f"The table has {count} {what}s named {label!r}. Pick from to_frame().")
    hint = f" It has {quoted(known)}.{suggestion(str(label), known) if len(known) > 8 else ''}"
    raise LabelError(f"The table has no {what} {label!r}.{hint}")

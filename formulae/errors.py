"""The errors and the warning that rstyle raises, and the pieces their messages share."""

from __future__ import annotations

import difflib
import sys
import warnings
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from types import FrameType
from typing import Self


class RStyleError(ValueError):
    """Base class of every error that rstyle raises about its input.

    Parameters
    ----------
    cause : str
        What is wrong.
    cure : str
        What to do about it, if that can be said.
    place : str
        The formula with the faulty part underlined, if the fault is in one.

    See Also
    --------
    FormulaError, DataError, ComparisonError, ConvergenceError

    Examples
    --------
    >>> from rstyle.anova import RStyleError, lm
    >>> try:
    ...     lm("y ~ dos", {"y": [1, 3, 2], "dose": [1, 2, 3]})
    ... except RStyleError as error:
    ...     print(error.cause, error.cure, sep="\\n")
    The data has no column "dos".
    Did you mean "dose"?
    """

    def __init__(self, cause: str, cure: str = "", place: str = "") -> None:
        self.cause, self.cure, self.place = cause, cure.strip(), place
        super().__init__(f"{cause} {self.cure}".rstrip() + place)

    def at(self, place: str) -> Self:
        """The same error, pointing at a place unless it points at one already."""
        return type(self)(self.cause, self.cure, self.place or place)

    def about(self, subject: str) -> Self:
        """The same error, led by the name of what it concerns."""
        return type(self)(f"{subject}: {self.cause}", self.cure, self.place)


class FormulaError(RStyleError):
    """A formula cannot be read, or does not mean what it seems to.

    See Also
    --------
    RStyleError : The parts that every error has.

    Examples
    --------
    >>> from rstyle.anova import lm
    >>> lm("y ~ x + x^2", {"x": [1, 2, 3], "y": [1, 3, 2]})  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.FormulaError: In a formula ^ crosses terms...
    """


class DataError(RStyleError):
    """The data cannot support the model or the prediction.

    See Also
    --------
    RStyleError : The parts that every error has.

    Examples
    --------
    >>> from rstyle.anova import lm
    >>> lm("g ~ x", {"x": [1, 2, 3], "g": ["a", "b", "a"]})  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.DataError: The response g holds categories...
    """


class ComparisonError(RStyleError):
    """The models cannot validly be compared.

    See Also
    --------
    RStyleError : The parts that every error has.

    Examples
    --------
    >>> from rstyle.anova import anova, lm
    >>> from rstyle.datasets import load_samara
    >>> fits = [lm(f"Velocity ~ {term}", load_samara()) for term in ("Load", "TreeF")]
    >>> anova(*fits)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.ComparisonError: Models 1 and 2 are not nested...
    """


class ConvergenceError(RStyleError):
    """A nonlinear fit did not reach a well-defined optimum.

    See Also
    --------
    RStyleError : The parts that every error has.

    Examples
    --------
    >>> from rstyle.anova import nls
    >>> from rstyle.datasets import load_samara
    >>> nls("Velocity ~ a * b * Load", load_samara(), {"a": 1, "b": 2})  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.ConvergenceError: The parameters a and b cannot be told apart...
    """


class ModelWarning(UserWarning):
    """A result stands, but something about it needs the reader's attention.

    See Also
    --------
    RStyleError : Raised when no result stands.

    Examples
    --------
    >>> import warnings
    >>> from rstyle.anova import ModelWarning, anova, lm
    >>> with warnings.catch_warnings(action="ignore", category=ModelWarning):
    ...     table = anova(lm("y ~ x", {"x": [1, 2, 3], "y": [3, 5, 7]}))
    """


def warn(message: str) -> None:
    """Issue a ModelWarning that points at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    not_theirs = "rstyle.", "functools", "contextlib", "numpy."  # the last three hold decorators
    while frame and frame.f_globals.get("__name__", "").startswith(not_theirs):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ModelWarning, stacklevel=level)


def listing(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """Items as a phrase, such as `a, b and c`; a long list is cut short."""
    words = [str(item) for item in islice(items, most + 1)]
    if len(words) > most:
        return ", ".join(words[:most]) + ", ..."
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(items: Iterable[object], last: str = "and") -> str:
    return listing((f'"{item}"' for item in items), last=last)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def rows_named(labels: Collection[object]) -> str:
    return f"{'row' if len(labels) == 1 else 'rows'} {listing(labels, 5)}"


def suggestion(word: str, choices: Sequence[str]) -> str:
    """A sentence that offers the closest choice, or nothing when none is close."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower()[:100], by_lower_case, n=1)
    return f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""

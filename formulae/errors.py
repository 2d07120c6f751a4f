"""The errors and the warning that rstyle raises, and the pieces their messages share."""

from __future__ import annotations

import difflib
import sys
import warnings
from collections.abc import Iterable, Sequence
from itertools import islice
from numbers import Real
from types import FrameType


class RStyleError(ValueError):
    """Base class of every error that rstyle raises about its input.

    >>> issubclass(FormulaError, RStyleError)
    True
    """


class FormulaError(RStyleError):
    """A formula cannot be read, or does not mean what it seems to.

    >>> lm("Velocity ~ Laod", Samara)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.FormulaError: The data has no column "Laod". Did you mean "Load"?...
    """


class DataError(RStyleError):
    """The data cannot support the model or the prediction.

    >>> lm("Gender ~ Age", Fat)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.DataError: The response Gender holds categories...
    """


class ComparisonError(RStyleError):
    """The models cannot validly be compared.

    >>> anova(lm("Velocity ~ Load", Samara), lm("Velocity ~ TreeF", Samara))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.ComparisonError: Models 1 and 2 are not nested...
    """


class ConvergenceError(RStyleError):
    """A nonlinear fit did not reach a well-defined optimum.

    >>> nls("Velocity ~ a * b * Load", Samara, {"a": 1, "b": 2})  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    rstyle.formulae.errors.ConvergenceError: The parameters a and b cannot be told apart...
    """


class ModelWarning(UserWarning):
    """A result stands, but something about it needs the reader's attention.

    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=ModelWarning):
    ...     table = anova(lm("y ~ x", {"x": [1, 2, 3], "y": [3, 5, 7]}))
    """


def warn(message: str) -> None:
    """Issue a ModelWarning that points at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(("rstyle.", "functools")):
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
    return f"{count:,} {noun}" + "s" * (count != 1)


def suggestion(word: str, choices: Sequence[str]) -> str:
    """A sentence that offers the closest choice, or nothing when none is close."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower()[:100], by_lower_case, n=1)
    return f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise RStyleError(
            f"{name} must be {listing(map(repr, choices), last='or')}: got {value!r}."
        )


def check_probability(name: str, value: object, example: float) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise RStyleError(f"{name} must lie between 0 and 1, such as {example}: got {value!r}.")

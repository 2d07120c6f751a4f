"""Comparisons that R would carry out, but that cannot pick the rows that were meant."""

from __future__ import annotations

import re

from .errors import FormulaError, warn
from .syntax import Call, Node, String
from .values import Factor, Numbers, Value

_DATE = re.compile(r"\(?\d{1,4} ?([-/]) ?\d{1,2} ?\1 ?\d{1,4}\)?")
# 2024, 2024-03 and 20240312.
_YEAR = re.compile(r"(?:1[89]|2[01])\d\d(?: - \d\d?|\d{4})?")


def check_comparison(left: Node, left_value: Value, right: Node, right_value: Value) -> None:
    for column, other in (left_value, right), (right_value, left):
        is_list = isinstance(other, Call) and other.function == "c"
        for typed in other.children if is_list else [other]:
            if isinstance(column, Numbers) and column.is_moment:
                refuse_unquoted_date(typed)
                _refuse_year(typed)
            elif isinstance(column, Factor) and isinstance(typed, String):
                _warn_of_near_miss(column, typed.value)


def refuse_unquoted_date(typed: Node) -> None:
    if _DATE.fullmatch(typed.label):
        raise FormulaError(
            "Without quotation marks, a date is read as arithmetic.",
            'Quote it, with the year first, as in "2024-01-31".',
        )


def _refuse_year(typed: Node) -> None:
    if _YEAR.fullmatch(typed.label):
        raise FormulaError(
            f"Beside a date, {typed.label} would count days or seconds since 1970.",
            f'Write a whole date in quotation marks, as in "{typed.label[:4]}-01-01".',
        )


def _warn_of_near_miss(column: Factor, word: str) -> None:
    if word in column.levels:
        return
    plain = word.strip().casefold()
    if meant := next((name for name in column.levels if name.strip().casefold() == plain), None):
        warn(f'No value is "{word}", because letter case and spaces count. Did you mean "{meant}"?')

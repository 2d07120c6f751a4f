"""R code in the names of a fit's coefficients, such as "Load:TreeF2 - 2 I(x^2)"."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ...formulae.errors import FormulaError, quoted, suggestion
from ...formulae.parser import parse
from ...formulae.syntax import Node, backticked
from ..models.capabilities import Parametric

_TOKENS = (
    r"(?P<quoted>`(?:[^`\\]|\\.)+`)"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<function>[^\W\d][\w.]*(?=\())"
    r"|(?P<word>(?:[^\W\d]|\.)[\w.:]*)"
    r"|(?P<equals>(?<![<>!])==?)"
    r"|(?P<other>\S)"
)
_INTERCEPT = "(Intercept)"


def read_sides(
    text: str, names: Sequence[str], fit: Parametric, constants: Collection[str] = ()
) -> list[Node]:
    """The code on each side of any "=". Each coefficient is a `Name`, whatever it is made of.

    As in R's car package, a number next to a name multiplies it.
    """
    squeezed = _squeezed(text)
    spellings = {name: name for name in names if _squeezed(name) in squeezed}
    if _INTERCEPT in names and "Intercept" not in names:  # its brackets may be a function's too
        spellings.pop(_INTERCEPT, None)
        spellings["Intercept"] = _INTERCEPT
    longest_first = sorted(filter(str.strip, spellings), key=len, reverse=True)
    known = "|".join(f"(?P<c{at}>{_pattern(name)})" for at, name in enumerate(longest_first))
    sides, after_number, depth = [""], False, 0
    for token in re.finditer(f"{known}|{_TOKENS}" if known else _TOKENS, text):
        kind, word = str(token.lastgroup), token[0]
        depth += (word == "(") - (word == ")")
        if kind[0] == "c":
            word = backticked(spellings[longest_first[int(kind[1:])]])
        elif kind in ("word", "quoted") and word.strip("`") not in (*names, *constants, "pi"):
            raise no_coefficient(_whole_name(word.strip("`"), text), names, fit)
        if word in (",", ";", "&") and not depth:
            raise FormulaError(
                f'"{text}" has several parts.',
                'Pass equations to linearHypothesis() as a list, as in ["x1 = 0", "x2 = 0"].',
            )
        if kind == "equals" and not depth:
            sides.append("")
        else:
            multiplies = after_number and (
                kind[0] == "c" or kind in ("quoted", "word") or word == "("
            )
            sides[-1] += (
                "*" if multiplies else " " * text[token.start() - 1 : token.start()].isspace()
            ) + word
        after_number = kind == "number"
    if not all(side.strip() for side in sides):
        raise FormulaError(f'"{text}" is incomplete.', 'Write it like "x = 0", or "x1 = 2*x2".')
    return [parse(side.strip()) for side in sides]


def no_coefficient(name: str, names: Sequence[str], fit: Parametric) -> FormulaError:
    reordered = [own for own in names if sorted(own.split(":")) == sorted(name.split(":"))]
    hint = _factor_hint(name, fit) or suggestion(reordered[0] if reordered else name, list(names))
    return FormulaError(f'The model has no coefficient "{name}".', f"It has {quoted(names)}.{hint}")


def _factor_hint(name: str, fit: Parametric) -> str:
    """The nearest spelling to a factor or its baseline is another level: another question."""
    for label, factor in fit.factors.items():
        if name == label:
            return f" {label} is a factor. To test all its coefficients, use anova(m)."
        is_level = name.startswith(label) and name.removeprefix(label) in factor.levels
        if is_level and name not in fit.estimates.names:
            return (
                " That level has none of its own. To compare levels, use "
                f'pairs(emmeans(m, "~ {label}")).'
            )
    return ""


def _whole_name(word: str, text: str) -> str:
    """A word with any call round it, since log(x) may be meant as one name."""
    call = re.search(rf"[\w.:]+\([^()]*(?<![\w.]){re.escape(word)}(?![\w.])[^()]*\)[\w.:]*", text)
    return call[0] if call else word


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _pattern(name: str) -> str:
    """Spaces within a name are optional, and a name is not the start of a longer one."""
    pieces = re.findall(r"[\w.]+|\S", name)
    ending = r"(?![\w.:(])" if re.match(r"[\w.]", name[-1]) else r"(?![\w.:])"
    return r"\s*".join(map(re.escape, pieces)) + ending

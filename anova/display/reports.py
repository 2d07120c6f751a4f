"""The sentences of a written report."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...formulae.errors import listing
from ...formulae.number_text import format_number
from .blocks import Block, Code, Math, Sentence, Title
from .numbers import format_p_values

_H0, _H1 = Math("H0", "H_0"), Math("H1", "H_1")


class TableCells(NamedTuple):
    """A two-model table's numbers, as it prints them."""

    df_reduced: str
    df_full: str
    rss_reduced: str
    rss_full: str
    df: str
    squares: str
    f: str


def p_text(p: float, alpha: float) -> str:
    """Such as "= 0.05011", with more digits if fewer would seem to cross or to meet alpha."""
    for digits in range(4, 17):
        text = format_p_values([p], digits)[0]
        if text.startswith("<"):
            return text
        if (float(text) - alpha) * (p - alpha) > 0:
            break
    return "= " + text


def _math(text: str, latex: str | None = None) -> Math:
    powers = re.sub(
        r"e([-+])0*(\d+)", lambda m: rf" \times 10^{{{m[1].strip('+')}{m[2]}}}", latex or text
    )
    return Math(text, powers.replace("<", r"\mathrel{<}"))


def models(reduced: str, full: str, rows: int) -> list[Block]:
    return [
        Title("1. Models"),
        Sentence([f"Both are fitted to the same {rows:,} observations."]),
        Sentence(["Reduced: ", Code(reduced)], item=True),
        Sentence(["Full: ", Code(full)], item=True),
        "",
    ]


def hypotheses(
    question: str, noun: str, added: Sequence[str], replaced: Sequence[str], zeros: Sequence[str]
) -> list[Block]:
    null, alternative = "the reduced model is adequate.", "the full model is needed."
    if len(zeros) == 1:
        null, alternative = f"the coefficient {zeros[0]} is 0.", "it is not 0."
    elif zeros:
        null = f"the coefficients {listing(zeros)} are {'both' if len(zeros) == 2 else 'all'} 0."
        alternative = "at least one of them is not 0."
    if added and replaced:
        question += f" The full model has {listing(added)} in place of {listing(replaced)}."
    elif added:
        subject = f"{noun}s under test are" if len(added) > 1 else f"{noun} under test is"
        question += f" The {subject} {listing(added)}."
    return [
        Title("2. Hypotheses"),
        Sentence([question]),
        Sentence([_H0, ": " + null], item=True),
        Sentence([_H1, ": " + alternative], item=True),
        "",
    ]


def arithmetic(
    cells: TableCells, p: str, t: tuple[str | None, float] | None, is_linear: bool
) -> list[Block]:
    c = cells
    above, below = f"{c.squares} / {c.df}", f"{c.rss_full} / {c.df_full}"
    blocks: list[Block] = [
        Title("3. Test"),
        Sentence(
            [
                f"The residual sum of squares falls by {c.squares}, from {c.rss_reduced} to "
                f"{c.rss_full}, and the residual df by {c.df}, from {c.df_reduced} to {c.df_full}."
            ]
        ),
        Sentence(
            [
                _math(
                    f"F = ({above}) / ({below}) = {c.f}",
                    rf"F = \displaystyle\frac{{{above}}}{{{below}}} = {c.f}",
                ),
                f" on {c.df} and {c.df_full} df, which gives ",
                _math(f"p {p}"),
                ".",
            ]
        ),
    ]
    if t:
        name, value = t[0], format_number(t[1], 5)
        subject = f"{name} in the full model" if name else "the one restriction that H0 makes"
        blocks.append(
            Sentence(
                [
                    f"One coefficient is added, so this is the t test of {subject}: ",
                    _math(f"F = t² = ({value})²", f"F = t^2 = ({value})^2"),
                    ".",
                ]
            )
        )
    if not is_linear:
        blocks.append(Sentence(["For nonlinear models the F distribution is an approximation."]))
    return [*blocks, ""]


def conclusion(
    kind: str,
    p: str,
    alpha: float,
    significant: bool,
    borderline: bool,
    claim: str,
    basis: str = "",
) -> list[Block]:
    qualifier, _, symbol = kind.rpartition(" ")
    relation = "just " * borderline + ("below" if significant else "above")
    pieces: list[str | Math] = [
        f"The test gives {qualifier + ' ' if qualifier else ''}",
        _math(f"{symbol} {p}"),
        f", which is {relation} ",
        _math(f"alpha = {alpha:g}", rf"\alpha = {alpha:g}"),
        ", so we reject " if significant else ", so we do not reject ",
        _H0,
        f". There is {'' if significant else 'insufficient '}evidence that {claim}.",
    ]
    if basis:
        pieces.append(f" The decision does not rest on the table's p. {basis}")
    if borderline:
        pieces.append(" The result is borderline: slightly different data could reverse it.")
    if not significant:
        pieces.append(" This does not prove that the reduced model is right.")
    return [Title("4. Conclusion"), Sentence(pieces), ""]


def retained(formula: str, is_full: bool) -> list[Block]:
    which = "full" if is_full else "reduced"
    return [
        Title("5. Retained model"),
        Sentence([f"We keep the {which} model, ", Code(formula), ":"]),
    ]

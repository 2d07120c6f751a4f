"""`drop1` and `add1`: the effect of one term at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from scipy import special

from ...formulae.coding import Coder, Shape
from ...formulae.errors import FormulaError, check_choice, listing
from ...formulae.syntax import deparse
from ...formulae.terms import Term, Terms
from ..display.blocks import Block, Code, Title
from ..display.numbers import Column
from ..display.tables import AnovaTable
from ..inference.likelihood import selection_score
from ..inference.submodels import Submodels
from ..models.linear.fit import LinearFit, require_linear
from ..numerics.distributions import f_test
from .scope import addable, droppable, scope_terms, widened

NO_CHANGE = "<none>"


class Move(NamedTuple):
    """A model one term away from the current one, or the current one itself."""

    label: str
    df: int | None
    squares: float | None
    rss: float
    rank: int
    term: Term = ()
    nested: bool = True  # whether it can be tested against the current model


class Moves:
    """Scores the neighbours of any model whose terms a wider fit has."""

    def __init__(self, widest: LinearFit, scale: float, k: float) -> None:
        self.submodels = Submodels(widest)
        self.coder = Coder({k: Shape.of(v) for k, v in widest.model.design.values.items()})
        self.frame, self.scale, self.k = widest.frame, scale, k

    def deletions(self, model: Terms, dropped: Sequence[Term]) -> list[Move]:
        coded = self.coder.code(model.terms, model.intercept)
        by_variables = {term.variables: term for term in coded}
        leaving = [by_variables[frozenset(term)] for term in dropped]
        now = self.submodels.solve(coded)
        losses = self.submodels.losses(coded, leaving) if leaving else []
        return [Move(NO_CHANGE, None, None, now.rss, now.rank)] + [
            Move(coded.label, df, squares, now.rss + squares, now.rank - df, term)
            for term, coded, (df, squares) in zip(dropped, leaving, losses)
        ]

    def additions(self, model: Terms, added: Sequence[Term]) -> list[Move]:
        coded = self.coder.code(model.terms, model.intercept)
        now = self.submodels.solve(coded)
        moves = [Move(NO_CHANGE, None, None, now.rss, now.rank)]
        for term in added:
            # A new term can change how others are coded, so each candidate model is coded whole.
            candidate = self.coder.code(
                tuple(sorted((*model.terms, term), key=len)), model.intercept
            )
            after = self.submodels.solve(candidate)
            # Without an intercept or a main effect, that can even cost the model some columns.
            recoded = set(coded).difference(candidate)
            nested = not recoded or self.submodels.solve([*candidate, *recoded]).rank == after.rank
            df, rss = after.rank - now.rank, after.rss
            if nested:
                rss = min(rss, now.rss) if df else now.rss
            moves.append(Move(":".join(term), df, now.rss - rss, rss, after.rank, term, nested))
        return moves

    def score(self, move: Move) -> float:
        return selection_score(move.rss, move.rank, len(self.frame), self.scale, self.k)

    def extracted_aic(self, move: Move) -> float:
        """The score as `extractAIC` gives it, which counts rows with weight 0 as coefficients."""
        return self.score(move) + self.k * (len(self.frame) - self.frame.observations)

    def table(
        self, heading: Sequence[Block], moves: Sequence[Move], test: str | None
    ) -> AnovaTable:
        columns: dict[str, Column] = {
            "Df": [move.df for move in moves],
            "Sum of Sq": [move.squares for move in moves],
            "RSS": [move.rss for move in moves],
            "Cp" if self.scale > 0 else "AIC": [self.score(move) for move in moves],
        }
        current = next(move for move in moves if move.df is None)
        larger = [max(current, move, key=lambda model: model.rank) for move in moves]
        residual_df = [self.frame.observations - model.rank for model in larger]
        df, squares = [move.df or 0 for move in moves], [move.squares or 0.0 for move in moves]
        tests: dict[str, list[float]] = {}
        if test == "F":
            f, p = f_test(squares, df, [model.rss for model in larger], residual_df)
            tests = {"F value": f.tolist(), "Pr(>F)": p.tolist()}
        elif test == "Chisq":
            changes = [self._deviance_change(ss, model.rss) for ss, model in zip(squares, larger)]
            tests = {"Pr(>Chi)": special.chdtrc(df, changes).tolist()}
        for name, values in tests.items():
            columns[name] = [
                v if move.df and move.nested else None for v, move in zip(values, moves)
            ]
        return AnovaTable(heading, [move.label for move in moves], columns, residual_df)

    def _deviance_change(self, squares: float, rss: float) -> float:
        if self.scale > 0:
            return squares / self.scale
        return len(self.frame) * math.log1p(max(squares, 0) / rss) if rss else math.inf


def check_test(test: str | None, fit: LinearFit) -> None:
    check_choice("test", test, (None, "none", "F", "Chisq"))
    fit.warn_if_perfect()


def _heading(title: str, fit: LinearFit, scale: float) -> list[Block]:
    lines: list[Block] = [Title(title), "", "Model:", Code(deparse(fit.tree, wrap=True))]
    return [*lines, "", f"scale:  {scale:.7g} ", ""] if scale > 0 else lines


def drop1(
    model: LinearFit,
    scope: str | Sequence[str] | None = None,
    *,
    scale: float = 0,
    test: str | None = None,
    k: float = 2,
) -> AnovaTable:
    """The fit without each term in turn, leaving out terms that an interaction contains.

    `scope` names the terms instead. `test` is "F" or "Chisq". A known error variance, `scale`,
    gives Mallows' Cp in place of AIC, and `k` is the penalty for each coefficient.

    >>> table = drop1(lm("Velocity ~ Load * TreeF", Samara), test="F")
    >>> table["F value"].round(3).dropna().to_dict()
    {'Load:TreeF': 3.325}
    """
    fit = require_linear(model, "drop1")
    check_test(test, fit)
    terms = fit.model.terms
    dropped = droppable(terms.terms) if scope is None else scope_terms(terms, scope)
    require_in_model(dropped, terms, "scope")
    moves = Moves(fit, scale, k)
    return moves.table(
        _heading("Single term deletions", fit, scale), moves.deletions(terms, dropped), test
    )


def add1(
    model: LinearFit,
    scope: str | Sequence[str] | LinearFit,
    *,
    scale: float = 0,
    test: str | None = None,
    k: float = 2,
    data: Any = None,
) -> AnovaTable:
    """The fit with each term of `scope` added in turn; an interaction waits for its main effects.

    All the models use the rows that are complete for every candidate. The other arguments are
    those of `drop1`, and `data` is needed only for a fit that came from a pickle.

    >>> add1(lm("Velocity ~ Load", Samara), "~ Load * TreeF", test="F").to_frame().index.tolist()
    ['<none>', 'TreeF']
    """
    fit = require_linear(model, "add1")
    check_test(test, fit)
    terms = fit.model.terms
    added = addable(terms.terms, scope_terms(terms, scope))
    if not added:
        raise FormulaError(
            'The scope has no term that the model lacks. Write one such as "~ . + z".'
        )
    moves = Moves(widened(fit, added, data), scale, k)
    return moves.table(
        _heading("Single term additions", fit, scale), moves.additions(terms, added), test
    )


def require_in_model(wanted: Sequence[Term], terms: Terms, what: str) -> None:
    present = set(map(frozenset, terms.terms))
    if absent := [":".join(term) for term in wanted if frozenset(term) not in present]:
        raise FormulaError(
            f"The {what} has {listing(absent)}, which the model lacks. "
            f"The model's terms are: {listing(terms.labels) or 'none'}."
        )

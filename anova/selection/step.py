"""`step`: adding and dropping one term at a time for as long as the AIC falls."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ...formulae.errors import ComparisonError, FormulaError, check_choice
from ...formulae.model import Model
from ...formulae.number_text import format_number
from ...formulae.syntax import deparse
from ...formulae.terms import Term, Terms, model_terms, term_text, updated_formula
from ..models.linear.fit import LinearFit, require_linear
from ..models.linear.lm import fit_model, with_contrasts_for
from .scope import addable, droppable, scope_terms, widened
from .single_terms import Move, Moves, check_test, require_in_model

_NO_IMPROVEMENT = 1e-7


def step(
    model: LinearFit,
    scope: str | LinearFit | Mapping[str, str | LinearFit] | None = None,
    *,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    steps: int = 1000,
    k: float = 2,
    test: str | None = None,
    data: Any = None,
) -> LinearFit:
    """Choose terms by AIC, as R's `step` does, and return the chosen fit.

    `scope` is the largest model, or {"lower": ..., "upper": ...}. `direction` is "both",
    "backward" or "forward"; it defaults to "both" with a scope and "backward" without one.
    `k=log(n)` gives BIC, and `trace=0` prints nothing. The result's `anova` is the path taken.

    >>> chosen = step(lm("Velocity ~ Load + TreeF", Samara), trace=0)
    >>> formula(chosen), chosen.anova["Step"].tolist()
    ('Velocity ~ Load', ['', '- TreeF'])
    """
    fit = require_linear(model, "step")
    check_choice("direction", direction, (None, "both", "backward", "forward"))
    if fit.is_perfect and scale <= 0:
        raise ComparisonError(
            "The fit is essentially perfect, so its AIC has no meaning. Start from fewer terms."
        )
    check_test(test, fit)
    direction = direction or ("backward" if scope is None else "both")
    terms = fit.model.terms
    lower, upper = _limits(terms, scope)
    widest = widened(fit, [] if direction == "backward" else upper, data)
    moves = Moves(widest, scale, k)

    def visit(title: str, terms: Terms, change: str) -> Move:
        current = moves.deletions(terms, [])[0]._replace(label=change)
        if trace:
            score = format_number(round(moves.extracted_aic(current), 2))
            print(f"{title}:  AIC={score}\n{deparse(terms.formula, wrap=True)}\n")
        return current

    path = [visit("Start", terms, "")]
    for _ in range(steps):
        options = _options(moves, terms, lower, upper, direction)
        # A term that adds no column of its own leaves first, without a contest.
        idle = [move for move in options if move.df == 0 and move.label.startswith("-")]
        options = sorted((move for move in options if move.df != 0), key=moves.score)
        if not idle and trace and options:
            print(moves.table([], options, test))
        if not idle and (not options or options[0].df is None):
            break
        move = idle[-1] if idle else options[0]
        terms = model_terms(
            updated_formula(terms, f". ~ . {move.label[0]} {term_text(move.term)}"), None
        )
        after = visit("\nStep", terms, move.label)
        if moves.score(after) >= moves.score(path[-1]) + _NO_IMPROVEMENT:
            break
        path.append(after)

    chosen = copy.copy(fit)
    if terms is not fit.model.terms or len(widest.frame) < len(fit.frame):
        origin = with_contrasts_for(terms, replace(fit.origin, formula=terms.formula.label))
        frame = widest.frame.keeping(terms.variables)
        chosen = fit_model(Model.of(terms, frame, origin.contrasts), origin, fit.tol)
    chosen.anova = _path_table(path, moves)
    return chosen


def _limits(terms: Terms, scope: Any) -> tuple[list[Term], list[Term]]:
    if scope is None:
        return [], list(terms.terms)
    if not isinstance(scope, Mapping):
        return [], scope_terms(terms, scope)
    if not set(scope) <= {"lower", "upper"}:
        raise FormulaError('A dict for scope takes the keys "lower" and "upper".')
    lower, upper = (scope_terms(terms, scope.get(key, "~ 1")) for key in ("lower", "upper"))
    require_in_model(lower, terms, "lower scope")
    return lower, upper


def _options(
    moves: Moves, terms: Terms, lower: list[Term], upper: list[Term], direction: str
) -> list[Move]:
    """The current model and each allowed move from it; nothing if no move is allowed."""
    dropped = [] if direction == "forward" else droppable(terms.terms, lower)
    added = [] if direction == "backward" else addable(terms.terms, upper)
    options: list[Move] = []
    for sign, candidates, score in (("-", dropped, moves.deletions), ("+", added, moves.additions)):
        if candidates:
            current, *others = score(terms, candidates)
            options = (options or [current]) + [
                m._replace(label=f"{sign} {m.label}") for m in others
            ]
    return options


def _path_table(path: list[Move], moves: Moves) -> pd.DataFrame:
    rss = pd.Series([move.rss for move in path], range(1, len(path) + 1))
    residual_df = pd.Series([moves.frame.observations - move.rank for move in path], rss.index)
    return pd.DataFrame(
        {
            "Step": [move.label for move in path],
            "Df": residual_df.diff(),
            "Deviance": rss.diff().abs(),
            "Resid. Df": residual_df,
            "Resid. Dev": rss,
            "Cp" if moves.scale > 0 else "AIC": [moves.extracted_aic(move) for move in path],
        }
    )

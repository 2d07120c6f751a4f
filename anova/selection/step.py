"""`step`: adding and dropping one term at a time for as long as the AIC falls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, TypeAlias, get_args

import pandas as pd

from ...formulae.errors import ComparisonError, FormulaError, warn
from ...formulae.inputs import Data
from ...formulae.number_text import format_number
from ...formulae.options import choose, whole_number
from ...formulae.syntax import deparse
from ...formulae.terms import Term, Terms, model_terms, term_text, updated_formula
from ..models.fit import Fit, Summarised, require
from ..models.linear.fit import LinearModel
from ..results.frames import own_table
from .criterion import Criterion
from .scope import Scope, absent_from, addable, droppable, scope_terms, widened
from .single_terms import Move, Moves, Test, chosen_test, require_in_model

Direction: TypeAlias = Literal["both", "backward", "forward"]

_NO_IMPROVEMENT = 1e-7


class SelectedFit(Fit[Summarised]):
    """The fit that `step` chose. It is a `Fit` that also knows how it was reached.

    Examples
    --------
    >>> from rstyle.anova import lm, step
    >>> from rstyle.datasets import load_samara
    >>> step(lm("Velocity ~ Load + TreeF", load_samara()), trace=0).anova["Step"].tolist()
    ['', '- TreeF']
    """

    def __init__(self, fitted: LinearModel, path: pd.DataFrame) -> None:
        super().__init__(fitted)
        self._path = path

    @property
    def anova(self) -> pd.DataFrame:
        """The path that was taken, with a row for each step."""
        return own_table(self._path)


def step(
    model: Fit[Summarised],
    scope: Scope | Mapping[str, Scope] | None = None,
    *,
    scale: float = 0,
    direction: Direction | None = None,
    trace: int = 1,
    steps: int = 1000,
    k: float = 2,
    test: Test | None = None,
    data: Data | None = None,
) -> SelectedFit[Summarised]:
    """Choose terms by AIC, one at a time, as R's `step` does.

    Parameters
    ----------
    model : Fit
        Where the search starts.
    scope : str, Fit or dict, optional
        The largest model, or ``{"lower": ..., "upper": ...}``.
    scale : float
        A known error variance, which gives Mallows' Cp in place of AIC.
    direction : {"both", "backward", "forward"}, optional
        By default "both" with a scope, and "backward" without one.
    trace : int
        0 prints nothing.
    steps : int
        The most steps to take.
    k : float
        The penalty for each coefficient. log(n) gives BIC.
    test : {"F", "Chisq"}, optional
        A test to add to each row.
    data : data frame, optional
        Needed only for a fit that came from a pickle.

    Returns
    -------
    SelectedFit
        The chosen fit, with the path taken as its `anova`.

    See Also
    --------
    drop1, add1, extractAIC

    Examples
    --------
    >>> from rstyle.anova import formula, lm, step
    >>> from rstyle.datasets import load_samara
    >>> formula(step(lm("Velocity ~ Load + TreeF", load_samara()), trace=0))
    'Velocity ~ Load'
    """
    fit = require(model, LinearModel, "step")
    way = choose("direction", direction, (None, *get_args(Direction)))
    criterion, steps = Criterion.of(scale, k), whole_number("steps", steps)
    trace = trace if isinstance(trace, bool) else whole_number("trace", trace)
    if fit.is_perfect and not criterion.scale:
        raise ComparisonError(
            "The fit is essentially perfect, so its AIC has no meaning. Start from fewer terms."
        )
    test = chosen_test(test, fit)
    way = way or ("backward" if scope is None else "both")
    terms = fit.model.terms
    lower, upper = _limits(terms, scope)
    extra = [] if way == "backward" else absent_from(terms.terms, upper)
    pool = widened(fit, extra, data, scope)
    moves = Moves(pool, criterion)
    moves.expect(terms, extra)

    def visit(title: str, terms: Terms, change: str) -> Move:
        current = moves.deletions(terms, [])[0]._replace(label=change)
        if trace:
            score = format_number(round(moves.score(current), 2))
            print(f"{title}:  AIC={score}\n{deparse(terms.formula, wrap=True)}\n")
        return current

    path = [visit("Start", terms, "")]
    for _ in range(steps):
        options = _options(moves, terms, lower, upper, way)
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

    chosen = pool.fit
    if terms is not fit.model.terms:
        chosen = fit.refit_on(terms, pool.frame.keeping(terms.variables))
    if not chosen.df_residual or chosen.is_perfect:
        warn(
            f"step() reached a model that passes through every point ({chosen.rank} coefficients "
            f"for {moves.rows} rows), so its {criterion.name} and its tests mean nothing. Give it "
            "fewer candidates than the data can judge."
        )
    return SelectedFit(chosen, _path_table(path, moves))


def _limits(
    terms: Terms, scope: Scope | Mapping[str, Scope] | None
) -> tuple[list[Term], list[Term]]:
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
    residual_df = pd.Series([moves.rows - move.rank for move in path], rss.index)
    return pd.DataFrame(
        {
            "Step": [move.label for move in path],
            "Df": residual_df.diff(),
            "Deviance": rss.diff().abs(),
            "Resid. Df": residual_df,
            "Resid. Dev": rss,
            moves.criterion.name: [moves.score(move) for move in path],
        }
    )

"""`drop1` and `add1`: the effect of one term at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, cast, get_args

from scipy import special

from ...formulae.coding import CodedTerm, Coder, Shape
from ...formulae.errors import FormulaError, listing
from ...formulae.inputs import Data
from ...formulae.options import choose
from ...formulae.syntax import deparse
from ...formulae.terms import Term, Terms
from ..display.blocks import Block, Code, Title
from ..inference.submodels import Submodels
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..numerics.distributions import f_test
from ..results.columns import Column, Role, only_where
from ..results.table import Table
from .criterion import Criterion
from .scope import Pool, Scope, absent_from, addable, droppable, scope_terms, widened

Test: TypeAlias = Literal["none", "F", "Chisq"]

NO_CHANGE = "<none>"
_NARROW_SCOPE = 128  # columns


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
    """Scores the neighbours of any model whose variables are in a pool."""

    def __init__(self, pool: Pool, criterion: Criterion) -> None:
        self.submodels = Submodels(pool.fit, pool.predictors)
        self.coder = Coder({label: Shape.of(value) for label, value in pool.predictors.items()})
        self.rows, self.criterion = pool.frame.observations, criterion

    def _coded_with(self, model: Terms, added: Sequence[Term]) -> tuple[CodedTerm, ...]:
        return self.coder.code(tuple(sorted((*model.terms, *added), key=len)), model.intercept)

    def expect(self, model: Terms, added: Sequence[Term]) -> None:
        """A narrow scope is best factorised whole. In a wide one, most terms are never reached."""
        widths = {label: shape.width(False) for label, shape in self.coder.shapes.items()}
        if sum(math.prod(map(widths.__getitem__, term)) for term in added) <= _NARROW_SCOPE:
            self.submodels.include(self._coded_with(model, added))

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
        self.submodels.include(self._coded_with(model, added))  # one pass over the rows for all
        for term in added:
            # A new term can change how others are coded, so each candidate model is coded whole.
            candidate = self._coded_with(model, [term])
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
        return self.criterion.score(move.rss, move.rank, self.rows)

    def table(self, heading: Sequence[Block], moves: Sequence[Move], test: Test) -> Table:
        scores = tuple(map(self.score, moves))
        columns = [
            Column("Df", Role.DF, tuple(move.df for move in moves)),
            Column("Sum of Sq", Role.SQUARES, tuple(move.squares for move in moves)),
            Column("RSS", Role.RSS, tuple(move.rss for move in moves)),
            Column(self.criterion.name, Role.CP if self.criterion.scale else Role.OTHER, scores),
        ]
        current = next(move for move in moves if move.df is None)
        larger = [max(current, move, key=lambda model: model.rank) for move in moves]
        residual_df = tuple(self.rows - model.rank for model in larger)
        df, squares = [move.df or 0 for move in moves], [move.squares or 0.0 for move in moves]
        tested = [move.df and move.nested for move in moves]
        if test == "F":
            f, p = f_test(squares, df, [model.rss for model in larger], residual_df)
            columns.append(Column("F value", Role.F, only_where(f.tolist(), tested)))
            columns.append(Column("Pr(>F)", Role.P_VALUE, only_where(p.tolist(), tested)))
        elif test == "Chisq":
            changes = [self._deviance_change(ss, model.rss) for ss, model in zip(squares, larger)]
            p = special.chdtrc(df, changes)
            columns.append(Column("Pr(>Chi)", Role.P_VALUE, only_where(p.tolist(), tested)))
        rows = tuple(move.label for move in moves)
        return Table(rows, tuple(columns), tuple(heading), denominator_df=residual_df)

    def _deviance_change(self, squares: float, rss: float) -> float:
        if self.criterion.scale:
            return squares / self.criterion.scale
        return self.rows * math.log1p(max(squares, 0) / rss) if rss else math.inf


def chosen_test(test: Test | None, fit: LinearModel) -> Test:
    chosen = choose("test", test, (None, *get_args(Test))) or "none"
    if chosen != "none" and fit.has_nothing_to_explain:
        fit.require_noise()
    fit.warn_if_perfect()
    return cast(Test, chosen)


def _heading(title: str, fit: LinearModel, scale: float) -> list[Block]:
    lines: list[Block] = [Title(title), "", "Model:", Code(deparse(fit.tree, wrap=True))]
    return [*lines, "", f"scale:  {scale:.7g} ", ""] if scale > 0 else lines


def drop1(
    model: AnyFit,
    scope: Scope | None = None,
    *,
    scale: float = 0,
    test: Test | None = None,
    k: float = 2,
) -> Table:
    """The fit without each term in turn.

    Parameters
    ----------
    model : Fit
    scope : str or list of str, optional
        The terms to drop. By default, all that no interaction contains.
    scale : float
        A known error variance, which gives Mallows' Cp in place of AIC.
    test : {"F", "Chisq"}, optional
        A test to add to each row.
    k : float
        The penalty for each coefficient. log(n) gives BIC.

    Returns
    -------
    Table

    See Also
    --------
    add1, step, Anova

    Examples
    --------
    >>> from rstyle.anova import drop1, lm
    >>> from rstyle.datasets import load_samara
    >>> table = drop1(lm("Velocity ~ Load * TreeF", load_samara()), test="F")
    >>> round(table["Load:TreeF", "F value"], 3)
    3.325
    """
    fit = require(model, LinearModel, "drop1")
    test, criterion = chosen_test(test, fit), Criterion.of(scale, k)
    terms = fit.model.terms
    dropped = droppable(terms.terms) if scope is None else scope_terms(terms, scope)
    require_in_model(dropped, terms, "scope")
    moves = Moves(Pool.of(fit), criterion)
    return moves.table(
        _heading("Single term deletions", fit, scale), moves.deletions(terms, dropped), test
    )


def add1(
    model: AnyFit,
    scope: Scope,
    *,
    scale: float = 0,
    test: Test | None = None,
    k: float = 2,
    data: Data | None = None,
) -> Table:
    """The fit with each of some terms added in turn.

    Parameters
    ----------
    model : Fit
    scope : str, list of str or Fit
        The candidates, such as ``"~ . + z"``. An interaction waits for its main effects.
    scale : float
        A known error variance, which gives Mallows' Cp in place of AIC.
    test : {"F", "Chisq"}, optional
        A test to add to each row.
    k : float
        The penalty for each coefficient. log(n) gives BIC.
    data : data frame, optional
        Needed only for a fit that came from a pickle.

    Returns
    -------
    Table
        All its models use the rows that are complete for every candidate.

    See Also
    --------
    drop1, step, update

    Examples
    --------
    >>> from rstyle.anova import add1, lm
    >>> from rstyle.datasets import load_samara
    >>> m = lm("Velocity ~ Load", load_samara())
    >>> add1(m, "~ Load * TreeF", test="F").to_frame().index.tolist()
    ['<none>', 'TreeF']
    """
    fit = require(model, LinearModel, "add1")
    test, criterion = chosen_test(test, fit), Criterion.of(scale, k)
    terms = fit.model.terms
    added = addable(terms.terms, scope_terms(terms, scope))
    if not added:
        raise FormulaError(
            'The scope has no term that the model lacks. Write one such as "~ . + z".'
        )
    moves = Moves(widened(fit, added, data, scope), criterion)
    return moves.table(
        _heading("Single term additions", fit, scale), moves.additions(terms, added), test
    )


def require_in_model(wanted: Sequence[Term], terms: Terms, what: str) -> None:
    if absent := [":".join(term) for term in absent_from(terms.terms, wanted)]:
        raise FormulaError(
            f"The {what} has {listing(absent)}, which the model lacks. "
            f"The model's terms are: {listing(terms.labels) or 'none'}."
        )

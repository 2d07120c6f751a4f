"""`Anova`: Type II and Type III tests, which do not depend on the order of the terms."""

from __future__ import annotations

from itertools import product
from typing import Literal

from ...formulae.errors import ComparisonError, RStyleError, listing, warn
from ...formulae.model import Model
from ..models.covariance import Covariance
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..models.linear.sequential import Gain, response_heading
from ..results.columns import Column, Role, only_where
from ..results.table import Table
from .nesting import is_special_case
from .submodels import Submodels
from .wald import WaldTests

_TYPES = {"2": "II", "II": "II", "3": "III", "III": "III"}


def Anova(
    model: AnyFit, type: Literal[2, 3, "II", "III"] = 2, *, vcov: Covariance | None = None
) -> Table:
    """Type II or Type III tests, as in R's car package.

    Parameters
    ----------
    model : Fit
    type : {2, 3}
        Type II tests each term after all the terms that do not contain it. Type III tests it after
        every other term, with factors coded to sum to zero whatever contrasts the fit has.
    vcov : DataFrame or function, optional
        Another covariance of the coefficients, such as `vcovHC(m)`, for Wald tests.

    Returns
    -------
    Table

    See Also
    --------
    anova, drop1

    Examples
    --------
    >>> from rstyle.anova import Anova, lm
    >>> from rstyle.datasets import load_samara
    >>> round(Anova(lm("Velocity ~ TreeF + Load", load_samara()))["TreeF", "Pr(>F)"], 4)
    0.4319
    """
    fit = require(model, LinearModel, "Anova")
    if str(type) not in _TYPES:
        raise RStyleError(f"type must be 2 or 3: got {type!r}. For Type I tests, use anova().")
    fit.require_noise()
    fit.warn_if_perfect()
    kind = _TYPES[str(type)]
    if kind == "II" and not fit.model.terms.terms:
        warn("The model has only an intercept, so the Type III test is shown.")
        kind = "III"
    if vcov is not None:
        return _wald_table(fit, kind, vcov)
    gains = _type_two(fit) if kind == "II" else _type_three(fit)
    df, squares = [gain.df for gain in gains.values()], [gain.squares for gain in gains.values()]
    f, p = fit.f_test(squares, df)
    return Table(
        (*gains, "Residuals"),
        (
            Column("Sum Sq", Role.SQUARES, (*only_where(squares, df), fit.rss)),
            Column("Df", Role.DF, (*df, fit.df_residual)),
            Column("F value", Role.F, (*only_where(f.tolist(), df), None)),
            Column("Pr(>F)", Role.P_VALUE, (*only_where(p.tolist(), df), None)),
        ),
        response_heading(f"Anova Table (Type {kind} tests)", fit.model),
        denominator_df=(fit.df_residual,) * (len(df) + 1),
        sums_type=kind,
    )


def _wald_table(fit: LinearModel, kind: str, vcov: Covariance) -> Table:
    coded = fit if kind == "II" else _summing_to_zero(fit)
    if coded is not fit and not is_special_case(coded, fit):
        raise ComparisonError(
            "The model lacks terms that its interactions contain, so another coding makes it "
            "another model, to which vcov does not belong. Use type=2."
        )
    tests, terms, gains = WaldTests(fit, vcov, coded), coded.model.design.terms, {}
    for term in terms:
        if kind == "III":
            gains[term.label] = tests.gain(term, [t for t in terms if t is not term])
        elif term.parts:
            unrelated = [t for t in terms if not term.variables <= t.variables]
            gains[term.label] = tests.gain(term, unrelated)
    return tests.table(kind, gains)


def _type_two(fit: LinearModel) -> dict[str, Gain]:
    submodels, terms = Submodels(fit), fit.model.design.terms
    tested = [term for term in terms if term.parts]
    highest = [term for term in tested if not any(term.variables < t.variables for t in terms)]
    gains = dict(zip(highest, submodels.losses(terms, highest)))
    for term in tested:
        if term not in gains:
            unrelated = [other for other in terms if not term.variables < other.variables]
            (gains[term],) = submodels.losses(unrelated, [term])
    return {term.label: gains[term] for term in tested}


def _type_three(fit: LinearModel) -> dict[str, Gain]:
    fit = _summing_to_zero(fit)
    terms = fit.model.design.terms
    return {term.label: gain for term, gain in zip(terms, Submodels(fit).losses(terms, terms))}


def _summing_to_zero(fit: LinearModel) -> LinearModel:
    if len(fit.solution.aliased):
        raise ComparisonError(f"Type III tests are undefined here: {_why_aliased(fit)} Use type=2.")
    if factors := fit.model.design.factors:
        summed = Model.of(fit.model.terms, fit.frame, dict.fromkeys(factors, "contr.sum"))
        if summed.design.width != fit.model.design.width:
            raise ComparisonError(
                "Type III tests need a full set of contrasts for each factor. Use type=2."
            )
        return LinearModel(summed, fit.origin, fit.tol)
    return fit


def _why_aliased(fit: LinearModel) -> str:
    design = fit.model.design
    for term in design.terms:
        factors = {
            p.variable: design.factors[p.variable] for p in term.parts if p.coding is not None
        }
        seen = set(zip(*(factor.codes[fit.frame.counted].tolist() for factor in factors.values())))
        for cell in product(*(range(len(f.levels)) for f in factors.values())) if factors else ():
            if cell not in seen:
                levels = (
                    f"{name} = {f.levels[at]}" for (name, f), at in zip(factors.items(), cell)
                )
                return f"the cell with {listing(levels)} is empty."
    return f"{listing(fit.names[j] for j in fit.solution.aliased)} cannot be estimated."

"""`Anova`: Type II and Type III tests, which do not depend on the order of the terms."""

from __future__ import annotations

from itertools import product

from ...formulae.errors import ComparisonError, RStyleError, listing, warn
from ...formulae.model import Model
from ..display.tables import AnovaTable
from ..models.linear.fit import LinearFit, require_linear
from ..models.linear.sequential import response_heading
from ..numerics.distributions import f_test
from .submodels import Gain, Submodels

_TYPES = {"2": "II", "II": "II", "3": "III", "III": "III"}


def Anova(model: LinearFit, type: int | str = 2) -> AnovaTable:
    """Type II or Type III tests, as in R's car package.

    Type II tests each term after all the terms that do not contain it. Type III tests it after
    every other term, with factors coded to sum to zero whatever contrasts the fit has.

    >>> Anova(lm("Velocity ~ TreeF + Load", Samara))["Pr(>F)"].round(4).to_dict()["TreeF"]
    0.4319
    """
    fit = require_linear(model, "Anova")
    if str(type) not in _TYPES:
        raise RStyleError(f"type must be 2 or 3: got {type!r}. For Type I tests, use anova().")
    fit.require_residual_df()
    fit.warn_if_perfect()
    kind = _TYPES[str(type)]
    if kind == "II" and not fit.model.terms.terms:
        warn("The model has only an intercept, so the Type III test is shown.")
        kind = "III"
    gains = _type_two(fit) if kind == "II" else _type_three(fit)
    df, squares = [gain.df for gain in gains.values()], [gain.squares for gain in gains.values()]
    f, p = f_test(squares, df, fit.rss, fit.df_residual)

    def where_tested(values: list[float]) -> list[float | None]:
        return [value if count else None for value, count in zip(values, df)]

    return AnovaTable(
        response_heading(f"Anova Table (Type {kind} tests)", fit),
        [*gains, "Residuals"],
        {
            "Sum Sq": [*where_tested(squares), fit.rss],
            "Df": [*df, fit.df_residual],
            "F value": [*where_tested(f.tolist()), None],
            "Pr(>F)": [*where_tested(p.tolist()), None],
        },
        denominator_df=[fit.df_residual] * (len(df) + 1),
    )


def _type_two(fit: LinearFit) -> dict[str, Gain]:
    submodels, terms = Submodels(fit), fit.model.design.terms
    tested = [term for term in terms if term.parts]
    highest = [term for term in tested if not any(term.variables < t.variables for t in terms)]
    gains = dict(zip(highest, submodels.losses(terms, highest)))
    for term in tested:
        if term not in gains:
            unrelated = [other for other in terms if not term.variables < other.variables]
            (gains[term],) = submodels.losses(unrelated, [term])
    return {term.label: gains[term] for term in tested}


def _type_three(fit: LinearFit) -> dict[str, Gain]:
    if len(fit.solution.aliased):
        raise ComparisonError(f"Type III tests are undefined here: {_why_aliased(fit)} Use type=2.")
    if factors := fit.model.design.factors:
        summed = Model.of(fit.model.terms, fit.frame, dict.fromkeys(factors, "contr.sum"))
        if summed.design.width != fit.model.design.width:
            raise ComparisonError(
                "Type III tests need a full set of contrasts for each factor. Use type=2."
            )
        fit = LinearFit(summed, fit.origin, fit.tol)
    terms = fit.model.design.terms
    return {term.label: gain for term, gain in zip(terms, Submodels(fit).losses(terms, terms))}


def _why_aliased(fit: LinearFit) -> str:
    design = fit.model.design
    for term in design.terms:
        factors = {
            p.variable: design.factors[p.variable] for p in term.parts if p.coding is not None
        }
        seen = set(zip(*(factor.codes.tolist() for factor in factors.values())))
        for cell in product(*(range(len(f.levels)) for f in factors.values())) if factors else ():
            if cell not in seen:
                levels = (
                    f"{name} = {f.levels[at]}" for (name, f), at in zip(factors.items(), cell)
                )
                return f"the cell with {listing(levels)} is empty."
    return f"{listing(fit.names[j] for j in fit.solution.aliased)} cannot be estimated."

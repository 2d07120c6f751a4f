"""`sphericity`: whether the differences between repeated measures all vary alike.

A within-subject term has d orthonormal contrasts among each subject's cells. Its F test is exact
if their errors are uncorrelated and have one variance. Otherwise its df are too many, by a factor
epsilon that lies between 1/d and 1.
"""

from __future__ import annotations

import math
from functools import reduce

import numpy as np
from scipy import linalg, special

from ...formulae.arrays import Floats
from ...formulae.errors import DataError, quoted
from ...formulae.values import Factor, as_floats
from ..display.blocks import Title
from ..models.fit import AnyFit, require
from ..models.groups import Groups, group_names
from ..models.linear.sequential import Gain
from ..models.strata.fit import StrataModel
from ..models.strata.stratum import Columns
from ..models.strata.units import ErrorTerm
from ..numerics.distributions import f_tail, f_test
from ..results.columns import Column, Role
from ..results.layouts import PlainLayout
from ..results.table import Table

_LABELS = ("W", "p[W]", "GG eps", "p[GG]", "HF eps", "p[HF]")
_TITLE = "Mauchly's test of sphericity, with Greenhouse-Geisser and Huynh-Feldt corrections"


def sphericity(model: AnyFit) -> Table:
    """Mauchly's test for each within-subject term, and its F test corrected in two ways.

    Parameters
    ----------
    model : Fit
        From `aov` with `Error(subject)`, or with `Error(subject/(a * b))`. Every subject needs
        every combination of the within-subject factors.

    Returns
    -------
    Table
        `W` and `p[W]` are Mauchly's test. `GG eps` and `HF eps` are the factors by which Greenhouse
        and Geisser, and Huynh and Feldt, shrink the df, and `p[GG]` and `p[HF]` are the term's
        p-values then. An epsilon above 1 counts as 1. A term on two levels needs no correction,
        and has no `p[W]`.

    See Also
    --------
    aov, gls

    Examples
    --------
    >>> from rstyle.anova import aov, sphericity
    >>> from rstyle.datasets import load_dataset
    >>> m = aov("uptake ~ Type * factor(conc) + Error(Plant)", load_dataset("CO2"))
    >>> list(sphericity(m).to_frame().index)
    ['factor(conc)', 'Type:factor(conc)']
    """
    fit = require(model, StrataModel, "sphericity")
    subject, within = _subjects_and_factors(fit)
    columns, terms = Columns(fit.model, fit.tol), fit.model.terms
    cells = _by_subject_and_cell(fit, columns.values, subject, within)
    parts = {label: within.keys() & term for label, term in zip(terms.labels, terms.terms)}
    found: dict[str, tuple[float | None, ...]] = {}
    for part in dict.fromkeys(frozenset(own) for own in parts.values() if own):
        contrasts = reduce(np.kron, (_contrasts(f, k in part) for k, f in within.items()))
        scores, d = contrasts @ cells, len(contrasts)
        rows = scores.reshape(-1, scores.shape[2])
        stratum = columns.stratum("", None, rows.copy(), len(rows))
        solution, error = stratum.solution, stratum.residual
        if not (error.df and error.squares) or error.df % d:
            raise DataError(
                f"The model leaves no error to test {':'.join(k for k in within if k in part)} "
                "against, subject by subject.",
                "It needs more subjects than between-subject coefficients.",
            )
        residuals = scores[..., -1] - scores[..., solution.kept] @ solution.back_substitute(
            solution.effects
        )
        sizes = linalg.eigvalsh(residuals.T @ residuals)
        test = _mauchly(sizes, error.df // d, contrasts.shape[1])
        for label, gain in stratum.gains.items():
            if parts[label] == part:
                found[label] = (*test, *_corrections(sizes, gain, error))
    labels = [label for label in terms.labels if label in found]
    values = zip(*(found[label] for label in labels))
    shown = tuple(Column(label, Role.OTHER, own) for label, own in zip(_LABELS, values))
    return Table(labels, shown, (Title(_TITLE), ""), layout=PlainLayout(4))


def _subjects_and_factors(fit: StrataModel) -> tuple[ErrorTerm, dict[str, Factor]]:
    """The subjects are the smallest groups that Error() names without naming a treatment."""
    units, design = fit.units, fit.model.design
    plain = [term for term in units.terms if term.numbers is None]
    if not plain:
        raise DataError("Error() names no subjects.", "Write Error(subject), with a factor.")
    treatments = units.treatments - set(plain[0].variables)
    candidates = [
        term
        for term in plain
        if not treatments & set(term.variables) and term.groups.lies_within(plain[0].groups)
    ]
    repeated = [term for term in candidates if term.groups.count < design.length]
    subject = max(repeated or candidates, key=lambda term: term.groups.count)
    groups, within = subject.groups, {}
    for label, value in design.values.items():
        own = value.codes if isinstance(value, Factor) else as_floats(value)
        # poly() can give equal values slightly different columns.
        if np.abs(own - own[groups.firsts][groups.codes]).max() <= 1e-9 * np.ptp(own):
            continue
        if not isinstance(value, Factor):
            raise DataError(
                f"Sphericity is about the levels of factors, but {label} is a number that changes "
                f"within each {subject.label}.",
                "If it marks the occasions, put it in factor(). If it is a covariate, use gls().",
            )
        within[label] = value
    if not within:
        raise DataError(
            f"No factor of the model changes within any {subject.label}, so no test needs "
            "sphericity."
        )
    return subject, within


def _by_subject_and_cell(
    fit: StrataModel, columns: Floats, subject: ErrorTerm, within: dict[str, Factor]
) -> Floats:
    """The means of the columns: subjects by cells by columns."""
    groups, cells = subject.groups, Groups.of(within.values(), len(columns))
    both, count = groups.crossed(cells), math.prod(len(f.levels) for f in within.values())
    usual = both.sizes == np.bincount(both.sizes).argmax()
    lacking = np.bincount(groups.codes[both.firsts], usual) < count
    if lacking.any():
        values = [fit.frame.variables[label] for label in subject.variables]
        raise DataError(
            f"Sphericity needs each {subject.label} to have every level of {':'.join(within)} "
            f"equally often, which is not so for "
            f"{quoted(group_names(values, groups.firsts[lacking][:9], ':'))}.",
            "Leave those out with subset=, or use gls().",
        )
    keys = [factor.codes[both.firsts] for factor in reversed(within.values())]
    order = both.firsts[np.lexsort([*keys, groups.codes[both.firsts]])]
    return both.means(columns)[order].reshape(groups.count, count, -1)


def _contrasts(factor: Factor, is_compared: bool) -> Floats:
    """Orthonormal rows: the comparisons between the levels, or else their mean."""
    rows = linalg.helmert(len(factor.levels), full=True)
    return np.asarray(rows[1:] if is_compared else rows[:1])


def _mauchly(sizes: Floats, n: int, cells: int) -> tuple[float | None, float | None]:
    """W and its p-value, from the eigenvalues of the errors' covariance on n df.

    The p-value is Box's expansion to its second term, in which R counts the cells.
    """
    if (d := len(sizes)) == 1:
        return 1.0, None
    if n < d:  # too few subjects to estimate the covariance
        return None, None
    if sizes.min() <= 0:
        return 0.0, 0.0
    log_w = min(float(np.log(sizes / sizes.mean()).sum()), 0.0)
    rho = 1 - (2 * d**2 + d + 2) / (6 * d * n)
    second = (d + 2) * (d - 1) * (d - 2) * (2 * d**3 + 6 * d**2 + 3 * cells + 2)
    df = d * (d + 1) / 2 - 1
    first, further = special.chdtrc([df, df + 4], -n * rho * log_w)
    p = first + second / (288 * (n * d * rho) ** 2) * (further - first)
    return math.exp(log_w), min(float(p), 1.0)


def _corrections(sizes: Floats, term: Gain, error: Gain) -> tuple[float, float, float, float]:
    d, n = len(sizes), error.df / len(sizes)
    gg = float(sizes.sum() ** 2 / (d * sizes @ sizes))
    hf = ((n + 1) * d * gg - 2) / (d * (n - d * gg)) if n - d * gg > 1e-9 else gg
    f, _ = f_test(term.squares, term.df, error.squares, error.df)
    p_gg, p_hf = (float(f_tail(f, e * term.df, e * error.df)) for e in (gg, min(hf, 1.0)))
    return gg, p_gg, hf, p_hf

"""`vcovHC` and `vcovCL`: covariances that allow unequal variances, or errors alike in clusters."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints, order_by_code
from ...formulae.errors import DataError, FormulaError, RStyleError, rows_named, warn
from ...formulae.inputs import Vector
from ...formulae.options import choose, flag
from ...formulae.parser import parse
from ...formulae.syntax import Chain
from ...formulae.values import Factor
from ..models.capabilities import HasDesign
from ..models.covariance import covariance_frame
from ..models.fit import AnyFit
from ..models.least_squares import LeastSquares
from ..models.linear.factorise import triangle_of
from ..numerics.triangle import triangle_of_blocks, triangle_of_matrix
from ..results.estimates import root_of
from .influence import MOST_LEVERAGE_FOR_HC3, leverages
from .scores import counted_rows, fit_with_noise, row_variable, scores, with_noise

HCType: TypeAlias = Literal["HC3", "HC0", "HC1", "HC2", "HC4", "const"]
_MOST_WAYS = 4


def vcovHC(model: AnyFit, type: HCType = "HC3") -> pd.DataFrame:
    """A covariance of the coefficients that holds when the errors' variances differ.

    Parameters
    ----------
    model : Fit
    type : {"HC3", "HC0", "HC1", "HC2", "HC4", "const"}
        HC0 takes each squared residual as its row's variance, and HC1 scales that by n/df. HC2
        divides it by 1 - leverage, HC3 by the square of that, and HC4 by up to the fourth power.
        "const" is the usual covariance.

    Returns
    -------
    DataFrame
        Pass it as `vcov=`. Aliased coefficients are left out.

    See Also
    --------
    coeftest, vcovCL, NeweyWest

    Examples
    --------
    >>> from rstyle.anova import lm, vcovHC
    >>> from rstyle.datasets import load_samara
    >>> round(float(vcovHC(lm("Velocity ~ Load", load_samara())).loc["Load", "Load"]), 4)
    0.2725
    """
    fit, kind = fit_with_noise(model, "vcovHC"), choose("type", type, get_args(HCType))
    if kind == "const":
        return covariance_frame(fit.estimates, complete=False)
    variances = fit.weighted_residuals**2 * _inflation(fit, kind)
    weights = variances if fit.frame.weights is None else variances * fit.frame.weights
    # With T'T = X' diag(weights) X, the effects have the covariance (T R^-1)'(T R^-1).
    if isinstance(fit, HasDesign):
        triangle = triangle_of(fit.model.design, np.zeros(len(weights)), weights)[:-1, :-1]
    else:
        blocks = (block * np.sqrt(weights[rows, None]) for rows, block in fit.slopes())
        triangle = triangle_of_blocks(blocks, len(fit.names))
    noise = fit.solution.rotate(triangle)
    return with_noise(fit, (triangle_of_matrix(noise) if len(noise) > fit.rank else noise).T)


def _inflation(fit: LeastSquares, kind: str) -> float | Floats:
    """What each squared residual is multiplied by."""
    n, is_plain = fit.frame.observations, kind in ("HC0", "HC1")
    plain = n / fit.df_residual if kind == "HC1" else 1.0
    if is_plain and np.abs(fit.scaled_residuals[fit.frame.counted]).min() > 1e-6:
        return plain  # a row of leverage 1 would have no residual
    leverage = leverages(fit)
    if (alone := leverage > MOST_LEVERAGE_FOR_HC3).any():
        cause = (
            f"The leverage is 1 in {rows_named(fit.frame.index[alone])}, so the fit passes through "
            "the response there, and no residual tells of its variance."
        )
        cure = "If a group has only one row, merge it with another or leave it out."
        if not is_plain:
            raise DataError(f"{cause} {kind} would divide by 0.", cure)
        warn(f"{cause} The standard errors that depend on it are too small. {cure}")
    if is_plain:
        return plain
    power = {"HC2": 1, "HC3": 2}.get(kind) or np.minimum(4, n * leverage / fit.rank)
    return np.asarray((1 - leverage) ** -power)


def vcovCL(
    model: AnyFit,
    cluster: str | Vector | pd.DataFrame | None = None,
    type: Literal["HC0", "HC1"] | None = None,
    *,
    cadjust: bool = True,
    fix: bool = False,
) -> pd.DataFrame:
    """A covariance of the coefficients that allows errors to be alike within clusters.

    Parameters
    ----------
    model : Fit
    cluster : str, vector or DataFrame, optional
        "~ school", or "~ firm + year" for clusters that cross. A Series is matched to the fit's
        rows by label. By default, each row is its own cluster.
    type : {"HC1", "HC0"}, optional
        HC1 multiplies by (n - 1)/df. As in R, it is the default for linear fits only.
    cadjust : bool
        Whether to multiply by G/(G - 1), for G clusters.
    fix : bool
        Crossed clusters can give a combination a negative variance. This sets it to 0.

    Returns
    -------
    DataFrame
        Pass it as `vcov=`. It is reliable only with many clusters.

    See Also
    --------
    coeftest, vcovHC, NeweyWest

    Examples
    --------
    >>> from rstyle.anova import lm, vcovCL
    >>> from rstyle.datasets import load_dataset
    >>> m = lm("uptake ~ log(conc)", load_dataset("CO2"))
    >>> round(float(vcovCL(m, cluster="~ Plant").iloc[1, 1]), 4)
    1.0221
    """
    fit = fit_with_noise(model, "vcovCL")
    kind = choose("type", type, ("HC0", "HC1", None)) or f"HC{isinstance(fit, HasDesign):d}"
    cadjust, fix, ways = flag("cadjust", cadjust), flag("fix", fix), list(_ways(fit, cluster))
    if not 0 < len(ways) <= _MOST_WAYS:
        raise RStyleError(f"cluster must have from 1 to {_MOST_WAYS} variables.")
    total = np.zeros((fit.rank, fit.rank))
    # Rows that share several clusters would be counted twice, so their intersections come off.
    for size in range(1, len(ways) + 1):
        for crossed in combinations(ways, size):
            codes = _crossed(crossed)
            count = int(codes.max()) + 1
            scale = count / (count - 1) if cadjust else 1
            total -= (-1) ** size * scale * _sum_over_clusters(fit, codes)
    if kind == "HC1":
        total *= (fit.frame.observations - 1) / fit.df_residual
    frame, sizes = with_noise(fit, root_of(total)), np.linalg.eigvalsh(total)
    if sizes[0] < -1e-10 * abs(sizes[-1]):
        matrix = fit.solution.r_inverse @ total @ fit.solution.r_inverse.T
        frame.iloc[:] = (root := root_of(matrix)) @ root.T if fix else matrix
        if not fix:
            warn(
                "The crossed clusters give some combination of the coefficients a negative "
                "variance, as they can when they are few. For tests, pass fix=True."
            )
    return frame


def _ways(fit: LeastSquares, cluster: str | Vector | pd.DataFrame | None) -> Iterator[Ints]:
    """For each way of clustering, the number of each row's cluster."""
    given: list[str | Vector]
    if cluster is None:
        yield np.arange(fit.frame.observations)
        return
    if isinstance(cluster, str):
        node = parse(cluster.strip().removeprefix("~").strip())
        if isinstance(node, Chain) and set(node.operators) & {*"~*:-/"}:
            raise FormulaError(
                f'cluster must be like "~ a" or "~ a + b": got "{cluster}".',
                'For each combination of two variables, write "~ interaction(a, b)".',
            )
        is_sum = isinstance(node, Chain) and "+" in node.operators
        given = [part.label for part in (node.children if is_sum else [node])]
    elif isinstance(cluster, pd.DataFrame):
        given = [column for _, column in cluster.items()]
    else:
        given = [cluster]
    for each in given:
        value = row_variable(fit, each, "cluster")
        if isinstance(value, Factor):
            codes = pd.factorize(value.codes)[0]
        else:
            codes = pd.factorize(value.values if value.remainders is None else value.exactly())[0]
        if not codes.any():
            raise DataError("All the rows are in one cluster, so no variance can be estimated.")
        yield codes


def _crossed(ways: tuple[Ints, ...]) -> Ints:
    codes = ways[0]
    for other in ways[1:]:
        codes = pd.factorize(codes * len(other) + other)[0]
    return codes


def _sum_over_clusters(fit: LeastSquares, codes: Ints) -> Floats:
    """The sum of s s', where s is a cluster's total score. Clusters are read one after another."""
    order = order_by_code(codes, int(codes.max()))
    starts = np.diff(codes[order], prepend=-1) != 0
    total, open_sum = np.zeros((fit.rank, fit.rank)), np.zeros(fit.rank)
    for stretch, block in scores(fit, counted_rows(fit)[order]):
        sums = np.add.reduceat(block, np.flatnonzero(np.append(True, starts[stretch][1:])))
        if starts[stretch.start]:
            total += np.outer(open_sum, open_sum)
        else:  # the last block's last cluster goes on
            sums[0] += open_sum
        total += sums[:-1].T @ sums[:-1]
        open_sum = sums[-1]
    return total + np.outer(open_sum, open_sum)

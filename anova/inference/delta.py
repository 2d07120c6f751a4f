"""`deltaMethod`: any function of the coefficients, with a standard error from its slopes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...formulae.caller import Caller
from ...formulae.errors import DataError, FormulaError, RStyleError, plural
from ...formulae.frame import training_evaluator
from ...formulae.options import number, probability
from ...formulae.syntax import backticked
from ..display.blocks import Grid
from ..display.fits import percent_labels
from ..models.capabilities import Parametric
from ..models.covariance import Covariance, under_covariance
from ..models.fit import AnyFit, require
from ..models.nonlinear.curve import Curve
from ..results.columns import Column, Role
from ..results.estimates import Combinations
from ..results.layouts import StarredLayout
from ..results.table import Table
from .coefficient_code import read_sides
from .hypothesis import inestimable


def deltaMethod(
    model: AnyFit,
    g: str,
    *,
    vcov: Covariance | None = None,
    level: float = 0.95,
    rhs: float | None = None,
    func: str | None = None,
    constants: Mapping[str, float] | None = None,
    parameterNames: Sequence[str] | None = None,
) -> Table:
    """A function of the coefficients, with its standard error and a normal interval.

    Parameters
    ----------
    model : Fit
    g : str
        R code in the coefficients' names, such as "log(2)/k" or "-(Intercept)/x".
    vcov : DataFrame or function, optional
        Another covariance of the coefficients, such as `vcovHC(m)`.
    level : float
        The confidence level.
    rhs : float, optional
        A value to test the function against.
    func : str, optional
        A label for the row. By default, `g`.
    constants : dict, optional
        Numbers for other names in `g`.
    parameterNames : list of str, optional
        Other names for all the coefficients, in order, such as ["b0", "b1"].

    Returns
    -------
    Table

    See Also
    --------
    linearHypothesis, confint, inverse_predict

    Examples
    --------
    >>> from rstyle.anova import deltaMethod, lm
    >>> from rstyle.datasets import load_dataset
    >>> deltaMethod(lm("mpg ~ wt + hp + I(hp^2)", load_dataset("mtcars")), "wt/hp")
          Estimate      SE   2.5 % 97.5 %
    wt/hp  26.1571 12.3346  1.9817 50.333
    """
    fit = require(model, Parametric, "deltaMethod")
    estimates, level = under_covariance(fit, vcov), probability("level", level, 0.95)
    names, given = _names(parameterNames, estimates.names), _constants(constants)
    if both := given.keys() & set(names):
        raise RStyleError(f"constants has {min(both)}, which is the name of a coefficient.")
    if not isinstance(g, str) or not isinstance(func, str | None):
        raise RStyleError('g and func must be text, as in deltaMethod(m, "a/b", func="ratio").')
    tree, *others = read_sides(g, names, fit, given)
    if others:
        raise FormulaError(f'g must have no "=": got "{g}".', "To test a value, pass it as rhs=.")
    used = {name.name: names.index(name.name) for name in tree.names if name.name in names}
    if not used:
        raise FormulaError(f'"{g}" has no coefficient in it.')
    curve = Curve(tree, dict.fromkeys(used))
    inputs = curve.read_inputs(
        training_evaluator(None, Caller(given, *Caller.capture().namespaces))
    )
    with np.errstate(all="ignore"):
        at = {name: estimates.values_or_0[place] for name, place in used.items()}
        *slopes, value = curve.with_gradient(inputs | at, 1)[0]
    row = np.zeros((1, len(names)))
    row[0, list(used.values())] = slopes
    is_finite = np.isfinite([value, *slopes]).all()
    if not is_finite and not np.isnan(estimates.values[list(used.values())]).any():
        raise DataError(f'"{g}" has no finite value, or no finite slope, at the estimates.')
    if not is_finite or not estimates.estimable(row)[0]:
        raise inestimable(f'"{g}"', estimates)
    found = Combinations(np.array([value]), estimates.of(row).std_errors, np.inf)
    columns = [
        ("Estimate", Role.ESTIMATE, found.values),
        ("SE", Role.STD_ERROR, found.std_errors),
        *zip(percent_labels(level), (Role.LOWER, Role.UPPER), found.limits(level)),
    ]
    if rhs is not None:
        null = number("rhs", rhs)
        columns += [
            ("Hypothesis", Role.OTHER, np.array([null])),
            ("z value", Role.STATISTIC, found.t(null)),
            ("Pr(>|z|)", Role.P_VALUE, found.p_values(null)),
        ]
    return Table(
        (func or _label(tree.label, used),),
        tuple(Column(label, role, tuple(values.tolist())) for label, role, values in columns),
        layout=_DeltaLayout(),
    )


def _names(given: object, own: Sequence[str]) -> list[str]:
    if given is None:
        return list(own)
    names = list(given) if isinstance(given, list | tuple) else []
    if not all(isinstance(name, str) for name in names) or not len(set(names)) == len(names) == len(
        own
    ):
        raise RStyleError(f"parameterNames must be a list of {plural(len(own), 'distinct name')}.")
    return names


def _constants(given: object) -> dict[str, float]:
    if not isinstance(given, Mapping | None):
        raise RStyleError(f'constants must be a dict, as in {{"dose": 5}}: got {given!r}.')
    return {str(name): number(str(name), value) for name, value in (given or {}).items()}


def _label(code: str, names: Mapping[str, int]) -> str:
    code = re.sub(r"(?<![\w.])\(`\(Intercept\)`\)", "Intercept", code)
    for name in names:
        code = code.replace(backticked(name), name.replace("(Intercept)", "Intercept"))
    return code


@dataclass(frozen=True)
class _DeltaLayout(StarredLayout):
    """R formats by position: the last column before any p-value as a test, the rest together."""

    def grid(self, rows: Sequence[str], columns: Sequence[Column]) -> Grid:
        tested = [column for column in columns if column.role is Role.P_VALUE]
        *shared, last = columns[: len(columns) - len(tested)]
        alike = [replace(column, role=Role.ESTIMATE) for column in shared]
        # A test is rounded to a few decimals, which would turn a limit in molar units into 0.
        is_tiny = last.role is Role.UPPER and abs(last.values[0] or 0) < 1e-3
        last = replace(last, role=Role.ESTIMATE if is_tiny else Role.STATISTIC)
        return super().grid(rows, [*alike, last, *tested])

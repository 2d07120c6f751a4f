"""`rstyle anova` and `rstyle summary`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pandas as pd

from rstyle.anova import Fit, LinearSummary, anova, plot, plot_fits, report, summary
from rstyle.anova.models.linear.fit import TOLERANCE
from rstyle.anova.models.linear.lm import lm_on_common_rows
from rstyle.anova.models.origin import Origin, Source
from rstyle.anova.models.strata.fit import fitted_by_aov
from rstyle.formulae.caller import Caller
from rstyle.formulae.columns import Table
from rstyle.formulae.errors import RStyleError, plural, warn
from rstyle.formulae.terms import Terms, model_terms

from .subcommands import Commands, Outcome, add_alpha, add_command, add_subset


def add_commands(commands: Commands) -> None:
    table = add_command(
        commands,
        "anova",
        _anova,
        about="the table of one model, or tests between several",
        example='rstyle anova samara "Velocity ~ Load" "Velocity ~ Load + TreeF" --report',
        picture="the fits",
    )
    table.add_argument("formulas", metavar="FORMULA", nargs="+", help='such as "y ~ x + g"')
    table.add_argument("--report", action="store_true", help="write up each comparison")
    add_subset(table)
    add_alpha(table)
    table.set_defaults(alpha=None)
    one = add_command(
        commands,
        "summary",
        _summary,
        about="the coefficients of one model",
        example='rstyle summary fat "Percent.Fat ~ Gender + Age" --plot checks.png',
        picture="the diagnostics",
    )
    one.add_argument("formulas", metavar="FORMULA", nargs=1, help='such as "y ~ x + g"')
    add_subset(one)


def fit_all(
    args: argparse.Namespace, data: pd.DataFrame, formulas: Sequence[str] = ()
) -> list[Fit[LinearSummary]]:
    """The command's formulas, or these in their place."""
    name = Path(args.data).stem
    return lm_on_common_rows(formulas or args.formulas, data, name, args.subset, args.weights)


def _anova(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    if args.report and len(args.formulas) < 2:
        raise RStyleError("--report writes up a comparison, so it needs two formulas or more.")
    if args.alpha is not None and not args.report:
        raise RStyleError("--alpha changes nothing in the table.", "Add --report, or leave it out.")
    if len(args.formulas) == 1 and (terms := model_terms(args.formulas[0], Table(data))).error:
        return _strata(args, data, terms)
    fits = fit_all(args, data)
    parts: list[object] = [anova(*fits)]
    if args.report and len(fits) > 2:
        parts.append(
            "Each report tests two models on their own, so its F may differ from the table's."
        )
    if args.report:
        alpha = 0.05 if args.alpha is None else args.alpha
        parts += [report(*pair, alpha=alpha) for pair in pairwise(fits)]
    return "\n\n".join(map(str, parts)), lambda: plot_fits(*fits)


def _strata(args: argparse.Namespace, data: pd.DataFrame, terms: Terms) -> Outcome:
    origin = Origin.of("aov", args.formulas[0], Source(data, Caller()), args.subset, args.weights)
    model = fitted_by_aov(origin, TOLERANCE)
    if model.frame.omitted:
        warn(f"{plural(model.frame.omitted, 'row')} dropped, for missing values.")
    without_strata = replace(terms, error=None).written_out()
    return model.summary(), lambda: plot_fits(*fit_all(args, data, [without_strata]))


def _summary(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    (fit,) = fit_all(args, data)
    return summary(fit), lambda: plot(fit)

"""`rstyle check`."""

from __future__ import annotations

import argparse

import pandas as pd

from rstyle.anova import plot
from rstyle.anova.diagnostics.checks.check import ModelCheck
from rstyle.anova.models.fit import require
from rstyle.anova.models.linear.fit import LinearModel
from rstyle.formulae.options import probability

from .linear_commands import fit_all
from .subcommands import Commands, Outcome, add_alpha, add_command, add_subset


def add_commands(commands: Commands) -> None:
    sub = add_command(
        commands,
        "check",
        _check,
        about="the assumptions of one model",
        example='rstyle check trees "Volume ~ Girth" --plot checks.png',
        picture="each check",
    )
    sub.add_argument("formulas", metavar="FORMULA", nargs=1, help='such as "y ~ x + g"')
    sub.add_argument("--order", metavar="COL", help="each row's time, to check independence")
    add_subset(sub)
    add_alpha(sub)


def _check(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    (fit,) = fit_all(args, data)
    alpha = probability("alpha", args.alpha, 0.05)
    check = ModelCheck(require(fit, LinearModel, "check"), "m", args.order, alpha)
    return check, lambda: plot(check)

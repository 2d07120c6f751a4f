"""`rstyle anova` and `rstyle summary`."""

from __future__ import annotations

import argparse
from functools import reduce
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from rstyle.anova import anova, plot, plot_fits, report, summary
from rstyle.anova.models.linear.fit import LinearFit
from rstyle.anova.models.origin import Origin, Source
from rstyle.formulae.caller import Caller
from rstyle.formulae.errors import DataError, RStyleError, listing, plural, warn
from rstyle.formulae.model import Model, read_frame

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


def _fit_all(args: argparse.Namespace, data: pd.DataFrame) -> list[LinearFit]:
    """Every formula, on the rows that are complete for all of them."""
    read = [read_frame(text, data, Caller(), args.subset, args.weights) for text in args.formulas]
    rows = [np.arange(len(data)) if frame.rows is None else frame.rows for _, frame in read]
    common = rows[0] if len(rows) == 1 else reduce(np.intersect1d, rows)
    if not len(common):
        raise DataError("No row is complete for all the formulas. Leave out the emptiest variable.")
    frames = [frame.on_rows(np.isin(own, common)) for (_, frame), own in zip(read, rows)]
    if frames[0].omitted:
        causes = dict.fromkeys(label for frame in frames for label in frame.missing)
        warn(
            f"{plural(frames[0].omitted, 'row')} dropped, for missing "
            f"{listing(causes, last='or') or 'values'}. "
            f"{'Every' if len(frames) > 1 else 'The'} model uses the other {len(frames[0]):,}."
        )
    source = Source(data, Caller({Path(args.data).stem: data}))
    return [
        LinearFit(
            Model.of(terms, frame, None),
            Origin.of("lm", text, source, args.subset, args.weights),
            1e-7,
        )
        for text, (terms, _), frame in zip(args.formulas, read, frames)
    ]


def _anova(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    if args.report and len(args.formulas) < 2:
        raise RStyleError("--report writes up a comparison, so it needs two formulas or more.")
    fits = _fit_all(args, data)
    parts: list[object] = [anova(*fits)]
    if args.report and len(fits) > 2:
        parts.append(
            "Each report tests two models on their own, so its F may differ from the table's."
        )
    if args.report:
        parts += [report(*pair, alpha=args.alpha) for pair in pairwise(fits)]
    return "\n\n".join(map(str, parts)), lambda: plot_fits(*fits)


def _summary(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    (fit,) = _fit_all(args, data)
    return summary(fit), lambda: plot(fit)

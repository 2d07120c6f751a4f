"""`rstyle compare` and `rstyle screen`."""

from __future__ import annotations

import argparse
from typing import Any

import pandas as pd

from rstyle.anova import compare_models, plot, screen
from rstyle.anova.screening.pair import BINDING, LINE
from rstyle.formulae.caller import Caller
from rstyle.formulae.columns import Table
from rstyle.formulae.errors import RStyleError
from rstyle.formulae.frame import training_evaluator
from rstyle.formulae.parser import parse
from rstyle.formulae.rows import read_weights
from rstyle.formulae.training import no_column

from .subcommands import Commands, Outcome, add_alpha, add_command, add_parameter_options


def add_commands(commands: Commands) -> None:
    single = add_command(
        commands,
        "compare",
        _compare,
        about="two nested curves, for one series",
        example="rstyle compare titration.csv --x conc --y signal --plot curves.png",
        picture="the curves",
    )
    many = add_command(
        commands,
        "screen",
        _screen,
        about="two nested curves, for every series",
        example="rstyle screen plate.csv --x conc --out results.csv",
        picture="the flagged series",
    )
    for sub in (single, many):
        sub.add_argument("--x", metavar="COL", required=True, help="such as the concentration")
        sub.add_argument("--y", metavar="COL", required=sub is single, help="the signal")
        sub.add_argument("--reduced", metavar="FORMULA", default=LINE, help="default: %(default)s")
        sub.add_argument("--full", metavar="FORMULA", default=BINDING, help="default: %(default)s")
        add_parameter_options(sub)
        sub.add_argument("--textbook", action="store_true", help="decide by the uncalibrated p")
        add_alpha(sub)
    many.add_argument(
        "--by", metavar="COL", help="each row's series; without it, each other column is one"
    )
    many.add_argument("--out", metavar="FILE.csv", help="save a row of results for each series")


def _column_name(data: pd.DataFrame, name: str) -> str:
    table = Table(data)
    if (found := table.find(name)) is None:
        raise no_column(name, table)
    return found


def _curve_options(args: argparse.Namespace, data: pd.DataFrame) -> dict[str, Any]:
    weights = args.weights
    if weights and not {name.name for name in parse(weights).names} <= {"x", "y"} - set(data):
        weights = read_weights(weights, training_evaluator(data, Caller())).values
    return {
        "reduced": args.reduced,
        "full": args.full,
        **{name: dict(getattr(args, name)) for name in ("start", "lower", "upper")},
        "weights": weights,
        "alpha": args.alpha,
        "calibrate": not args.textbook,
    }


def _compare(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    x, y = (data[_column_name(data, name)] for name in (args.x, args.y))
    result = compare_models(x, y, **_curve_options(args, data))
    return result, lambda: plot(result)


def _screen(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    if bool(args.y) != bool(args.by):
        raise RStyleError(
            "Give --y and --by together for long data, or neither for a column per series."
        )
    x = _column_name(data, args.x)
    if args.by:
        y, by = (data[_column_name(data, name)] for name in (args.y, args.by))
        result = screen(data[x], y, by=by, **_curve_options(args, data))
    else:
        in_weights = [Table(data).find(name.name) for name in parse(args.weights or "1").names]
        series = data.drop(columns=[x, *filter(None, in_weights)])
        result = screen(data[x], series, **_curve_options(args, data))
    if args.out:
        table = result.to_frame().rename(index=_as_spreadsheet_text)
        table.to_csv(args.out, index_label="series", encoding="utf-8-sig")
    return result, lambda: plot(result)


def _as_spreadsheet_text(name: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if isinstance(name, str) and name.startswith(tuple("=+-@\t\r")) else name

"""`rstyle nls`, `rstyle compare` and `rstyle screen`."""

from __future__ import annotations

import argparse
from typing import Any

import pandas as pd

from rstyle.anova import anova, compare_models, confint, nls, plot, plot_fits, screen, summary
from rstyle.anova.models.nonlinear.parameters import self_started
from rstyle.anova.screening.vocabulary import BINDING, LINE
from rstyle.formulae.caller import Caller
from rstyle.formulae.columns import Table
from rstyle.formulae.errors import DataError, FormulaError, RStyleError, listing
from rstyle.formulae.frame import training_evaluator
from rstyle.formulae.parser import parse, parse_formula
from rstyle.formulae.rows import read_weights
from rstyle.formulae.syntax import Chain
from rstyle.formulae.training import no_column

from .subcommands import (
    Commands,
    Outcome,
    add_alpha,
    add_command,
    add_parameter_options,
    add_subset,
)


def add_commands(commands: Commands) -> None:
    curve = add_command(
        commands,
        "nls",
        _nls,
        about="the parameters of one curve, or tests between several",
        example='rstyle nls kinetics.csv "rate ~ Vm * conc/(K + conc)" --plot curve.png',
        picture="the fits",
    )
    curve.add_argument(
        "formulas", metavar="FORMULA", nargs="+", help="a name that is no column is a parameter"
    )
    add_parameter_options(curve)
    add_subset(curve)
    curve.add_argument("--confint", action="store_true", help="add 95%% profile intervals")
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
        "--by",
        metavar="COL",
        action="append",
        help="each row's series; can be repeated. Without it, each other column is one",
    )
    many.add_argument("--out", metavar="FILE.csv", help="save a row of results for each series")


def _column_name(data: pd.DataFrame, name: str) -> str:
    table = Table(data)
    if (found := table.find(name)) is None:
        raise no_column(name, table)
    return found


def _by_columns(data: pd.DataFrame, given: list[str]) -> list[str]:
    """`--by plate --by well`, or `--by plate,well`."""
    names = (part for text in given for part in ([text] if text in data else text.split(",")))
    return list(dict.fromkeys(_column_name(data, name.strip()) for name in names))


def _parameters(tree: Chain, data: pd.DataFrame, named: set[str]) -> list[str]:
    """The names on the right that are not columns, and those that an option or a slot names."""
    table, named = Table(data), named | set(self_started(tree))
    responses = {table.find(node.name) for node in tree.operands[0].names}
    return [
        name
        for name in (node.name for node in tree.operands[1].names)
        if name in named or (name != "pi" and table.find(name) in {None, *responses})
    ]


def _nls(args: argparse.Namespace, data: pd.DataFrame) -> Outcome:
    options = {name: dict(getattr(args, name)) for name in ("start", "lower", "upper")}
    named = {name for given in options.values() for name in given}
    parameters = [_parameters(parse_formula(text), data, named) for text in args.formulas]
    if unused := sorted(named.difference(*parameters)):
        raise FormulaError(f"No formula has a parameter {listing(unused, last='or')}.")
    fits = []
    for text, names in zip(args.formulas, parameters):
        if not names:
            raise FormulaError(
                f"Every name in {text} is a column, so there is nothing to fit.",
                "Write each parameter, as in y ~ a + b * x, or use rstyle summary.",
            )
        start, lower, upper = ({n: given.get(n) for n in names} for given in options.values())
        fits.append(
            nls(
                text,
                data,
                start,
                subset=args.subset,
                weights=args.weights,
                lower=lower,
                upper=upper,
            )
        )
    parts: list[object] = [*map(summary, fits), *([anova(*fits)] if len(fits) > 1 else [])]
    if args.confint:
        parts += [confint(fit).to_string() for fit in fits]
    return "\n".join(map(str, parts)), lambda: plot_fits(*fits)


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
        y, by = data[_column_name(data, args.y)], data[_by_columns(data, args.by)]
        result = screen(data[x], y, by=by, **_curve_options(args, data))
    else:
        in_weights = [Table(data).find(name.name) for name in parse(args.weights or "1").names]
        series = data.drop(columns=[x, *filter(None, in_weights)])
        result = screen(data[x], series, **_curve_options(args, data))
    if args.out:
        table = result.to_frame().rename(index=_as_spreadsheet_text)
        several = [_as_spreadsheet_text(name) for name in table.index.names]
        heads = several if len(several) > 1 else "series"
        table.to_csv(args.out, index_label=heads, encoding="utf-8-sig")
    if not result.tested:
        counts = result.to_frame()["status"].value_counts()
        reasons = listing((f"{status} ({count:,})" for status, count in counts.items()), 3)
        cure = "" if args.by else "If the file has a row for each point, give --y and --by."
        raise DataError(f"No series could be tested: {reasons}.", cure)
    return result, lambda: plot(result)


def _as_spreadsheet_text(name: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if isinstance(name, str) and name.startswith(tuple("=+-@\t\r")) else name

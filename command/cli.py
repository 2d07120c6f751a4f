"""The `rstyle` command."""

from __future__ import annotations

import argparse
import io
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rstyle import __version__
from rstyle.anova import anova, compare_models, plot, plot_fits, report, screen, summary
from rstyle.anova.models.linear.fit import LinearFit
from rstyle.anova.models.origin import Origin, Source
from rstyle.anova.screening.pair import BINDING, LINE
from rstyle.datasets import load_fat, load_samara, read_csv
from rstyle.formulae.caller import Caller
from rstyle.formulae.columns import Table
from rstyle.formulae.errors import DataError, ModelWarning, RStyleError, listing, plural, warn
from rstyle.formulae.evaluate import no_column
from rstyle.formulae.frame import read_weights, training_evaluator
from rstyle.formulae.model import Model, read_frame
from rstyle.formulae.parser import parse

_BUNDLED = {"samara": load_samara, "fat": load_fat}
_EXAMPLES = {
    "anova": 'rstyle anova samara "Velocity ~ Load" "Velocity ~ Load + TreeF" --report',
    "summary": 'rstyle summary fat "Percent.Fat ~ Gender + Age" --plot checks.png',
    "compare": "rstyle compare titration.csv --x conc --y signal --plot curves.png",
    "screen": "rstyle screen plate.csv --x conc --out results.csv",
}


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ModelWarning)
        try:
            _check_outputs(args)
            data = (
                _BUNDLED[args.data]()
                if args.data in _BUNDLED
                else read_csv(args.data, decimal=args.decimal)
            )
            result, draw = args.run(args, data)
            if args.plot:
                _save_plot(draw, args.plot)
            print(result)
            failure = None
        except (RStyleError, OSError) as error:
            failure = str(error)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"Note: {message}", file=sys.stderr)
    if failure:
        print(f"Error: {failure}", file=sys.stderr)
    return 1 if failure else 0


Outcome = tuple[object, Callable[[], Any]]  # what to print, and how to draw it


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


def _check_outputs(args: argparse.Namespace) -> None:
    for path in map(Path, filter(None, (args.plot, getattr(args, "out", None)))):
        if path.resolve() == Path(args.data).resolve():
            raise RStyleError(
                f"{path} is the data file, and would be overwritten. Choose another name."
            )
        if not path.resolve().parent.is_dir():
            raise RStyleError(f"Cannot write {path}: there is no folder {path.parent}.")
    if args.plot and Path(args.plot).suffix.lower() not in (
        ".png",
        ".pdf",
        ".svg",
        ".jpg",
        ".jpeg",
    ):
        raise RStyleError("The name given to --plot must end in .png, .pdf, .svg or .jpg.")


def _save_plot(draw: Callable[[], Any], path: str) -> None:
    import matplotlib

    matplotlib.use("agg")
    draw().savefig(path, dpi=150)


def _assignment(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"write a parameter and a number, such as k=0.5: got {text!r}"
        ) from None


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="rstyle",
        description="R's linear-model tables, and F tests between nested models.",
        epilog="examples:\n  " + "\n  ".join(_EXAMPLES.values()),
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"rstyle {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def command(
        name: str, run: Callable[..., Outcome], about: str, picture: str
    ) -> argparse.ArgumentParser:
        example = f"example:\n  {_EXAMPLES[name]}"
        sub = commands.add_parser(
            name, help=about, description=about, epilog=example, formatter_class=layout
        )
        sub.set_defaults(run=run)
        sub.add_argument("data", metavar="DATA", help="a CSV file, or the bundled samara or fat")
        sub.add_argument("--weights", metavar="CODE", help='a column, or R code such as "1/x^2"')
        sub.add_argument(
            "--decimal", choices=(".", ","), help="the file's decimal mark, if unclear"
        )
        sub.add_argument("--plot", metavar="FILE", help=f"save a picture of {picture}")
        return sub

    table = command("anova", _anova, "the table of one model, or tests between several", "the fits")
    table.add_argument("formulas", metavar="FORMULA", nargs="+", help='such as "y ~ x + g"')
    table.add_argument("--report", action="store_true", help="write up each comparison")
    one = command("summary", _summary, "the coefficients of one model", "the diagnostics")
    one.add_argument("formulas", metavar="FORMULA", nargs=1, help='such as "y ~ x + g"')
    for sub in (table, one):
        sub.add_argument("--subset", metavar="CODE", help='the rows to use, such as "x > 0"')

    single = command("compare", _compare, "two nested curves, for one series", "the curves")
    many = command("screen", _screen, "two nested curves, for every series", "the flagged series")
    for sub in (single, many):
        sub.add_argument("--x", metavar="COL", required=True, help="such as the concentration")
        sub.add_argument("--y", metavar="COL", required=sub is single, help="the signal")
        sub.add_argument("--reduced", metavar="FORMULA", default=LINE, help="default: %(default)s")
        sub.add_argument("--full", metavar="FORMULA", default=BINDING, help="default: %(default)s")
        for option, what in (
            ("start", "start value"),
            ("lower", "lower bound"),
            ("upper", "upper bound"),
        ):
            sub.add_argument(
                f"--{option}",
                metavar="NAME=NUMBER",
                type=_assignment,
                action="append",
                default=[],
                help=f"a {what}; can be repeated",
            )
        sub.add_argument("--textbook", action="store_true", help="decide by the uncalibrated p")
    many.add_argument(
        "--by", metavar="COL", help="each row's series; without it, each other column is one"
    )
    many.add_argument("--out", metavar="FILE.csv", help="save a row of results for each series")
    for sub in (table, single, many):
        sub.add_argument("--alpha", type=float, default=0.05, help="the significance level (0.05)")
    return parser

"""The `rstyle` command."""

from __future__ import annotations

import argparse
import io
import sys
import warnings
from collections.abc import Sequence

from rstyle import __version__
from rstyle.formulae.errors import ModelWarning, RStyleError

from . import curve_commands, linear_commands
from .reading import read_data
from .writing import check_outputs, save_plot

_MODULES = (linear_commands, curve_commands)  # subcommands.py says how to add one


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ModelWarning)
        try:
            check_outputs(args)
            data = read_data(args)
            result, draw = args.run(args, data)
            if args.plot:
                save_plot(draw, args.plot)
            print(result)
            failure = None
        except (RStyleError, OSError) as error:
            failure = str(error)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"Note: {message}", file=sys.stderr)
    if failure:
        print(f"Error: {failure}", file=sys.stderr)
    return 1 if failure else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rstyle",
        description="R's linear-model tables, and F tests between nested models.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rstyle {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in _MODULES:
        module.add_commands(commands)
    examples = (sub.get_default("example") for sub in commands.choices.values())
    parser.epilog = "examples:\n  " + "\n  ".join(examples)
    return parser

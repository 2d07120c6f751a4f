"""What every command shares.

To add a command, write a module with `add_commands(commands)`, which calls `add_command` and
adds the command's own options, and list that module in `cli._MODULES`. Do not name the module
after a public function: `from rstyle import nls` must keep giving its hint.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any, TypeAlias

import pandas as pd

from .reading import add_data_options

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Outcome: TypeAlias = tuple[object, Callable[[], Any]]  # what to print, and how to draw it


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[argparse.Namespace, pd.DataFrame], Outcome],
    *,
    about: str,
    example: str,
    picture: str,
) -> argparse.ArgumentParser:
    """A command that takes DATA with the reader's options, --weights and --plot."""
    sub = commands.add_parser(
        name,
        help=about,
        description=about,
        epilog=f"example:\n  {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    sub.set_defaults(run=run, example=example, command=sub)
    add_data_options(sub)
    sub.add_argument("--weights", metavar="CODE", help='a column, or R code such as "1/x^2"')
    sub.add_argument("--plot", metavar="FILE", help=f"save a picture of {picture}")
    return sub


def add_subset(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--subset", metavar="CODE", help='the rows to use: "x > 0" or "-c(1,2)"')


def add_alpha(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--alpha", type=float, default=0.05, help="the significance level (0.05)")


def add_parameter_options(sub: argparse.ArgumentParser) -> None:
    """--start, --lower and --upper, each a list of (name, number)."""
    meanings = {"start": "start value", "lower": "lower bound", "upper": "upper bound"}
    for option, what in meanings.items():
        sub.add_argument(
            f"--{option}",
            metavar="NAME=NUMBER",
            type=_assignment,
            action="append",
            default=[],
            help=f"a parameter's {what}; can be repeated",
        )


def _assignment(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"write a parameter and a number, such as k=0.5: got {text!r}"
        ) from None

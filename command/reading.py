"""From DATA and its options to a data frame."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import pandas as pd

from rstyle.datasets import load_dataset, read_csv, read_excel
from rstyle.datasets.bundled import NAMES
from rstyle.datasets.sources import is_workbook
from rstyle.formulae.errors import DataError, RStyleError, suggestion

_OPTIONS = ("sheet", "sep", "header", "skip", "na_strings", "row_names", "decimal")


def add_data_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument(
        "data",
        metavar="DATA",
        help="a text file, a workbook, - for standard input, or a bundled table such as mtcars",
    )
    add = sub.add_argument_group("reading DATA, if the file leaves it unclear").add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or counted from 1")
    add("--sep", metavar="MARK", help=r'what separates cells, such as ";", "\t" or " "')
    add("--header", action=argparse.BooleanOptionalAction, help="whether a line names the columns")
    add("--skip", metavar="N", type=int, help="how many lines come before the table")
    add("--na-strings", metavar="TEXT", action="append", help="marks a missing value; repeatable")
    add("--row-names", metavar="COL", type=_column, help="by name or counted from 1")
    add("--decimal", metavar="MARK", choices=(".", ","), help='"." or ","')


def _column(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def read_data(args: argparse.Namespace) -> pd.DataFrame:
    given = {name: value for name in _OPTIONS if (value := getattr(args, name)) is not None}
    name, path = args.data, Path(args.data)
    if name in ("samara", "fat") or (name in NAMES and not path.is_file()):
        if unused := [option for option in given if option != "decimal"]:
            raise RStyleError(f"{name} is a bundled table, so {unused[0]}= does not apply to it.")
        return load_dataset(name)
    if name.isalnum() and not path.exists() and (cure := suggestion(name, NAMES)):
        raise DataError(f"There is no file or bundled table called {name}.", cure)
    if name == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise DataError("DATA is -, but nothing is piped in.", "Pipe a table in, or name a file.")
    source = sys.stdin.buffer if name == "-" else name
    if not (is_workbook(name) or "sheet" in given):
        return read_csv(source, **given)
    if "sep" in given:
        raise RStyleError("--sep is for text files, and does not apply to a workbook.")
    return read_excel(source, **given)

"""From DATA and its options to a data frame."""

from __future__ import annotations

import argparse
from pathlib import Path

import pandas as pd

from rstyle.datasets import load_dataset, read_csv
from rstyle.datasets.bundled import NAMES


def add_data_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("data", metavar="DATA", help="a CSV file, or a bundled table such as mtcars")
    sub.add_argument("--decimal", choices=(".", ","), help="the file's decimal mark, if unclear")


def read_data(args: argparse.Namespace) -> pd.DataFrame:
    if args.data in ("samara", "fat") or (args.data in NAMES and not Path(args.data).is_file()):
        return load_dataset(args.data)
    return read_csv(args.data, decimal=args.decimal)

"""The files that a command writes."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rstyle.formulae.errors import RStyleError


def check_outputs(args: argparse.Namespace) -> None:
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


def save_plot(draw: Callable[[], Any], path: str) -> None:
    import matplotlib

    matplotlib.use("agg")
    try:
        draw().savefig(path, dpi=150)
    except (ValueError, OSError) as error:
        raise RStyleError(f"The plot was not saved. {error}") from error

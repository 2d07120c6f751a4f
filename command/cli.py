"""The `rstyle` command."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from rstyle import __version__
from rstyle.formulae.errors import ModelWarning, RStyleError

from .messages import for_command
from .writing import check_outputs, save_plot

# subcommands.py says how to add one. They load late, so that Ctrl-C is quiet while they do.
_MODULES = ("linear_commands", "check_command", "curve_commands")
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # what a shell reports for those signals


def main(argv: Sequence[str] | None = None) -> int:
    try:
        try:
            return _run(_parser().parse_args(_joined(sys.argv[1:] if argv is None else argv)))
        finally:
            print(end="", flush=True)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED


def _run(args: argparse.Namespace) -> int:
    from .reading import read_data

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    failure = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ModelWarning)
        try:
            check_outputs(args)
            result, draw = args.run(args, read_data(args))
            print(result, flush=True)
            if args.plot:
                save_plot(draw, args.plot)
        except BrokenPipeError:
            raise
        except (RStyleError, OSError) as error:
            failure = str(error)
    messages = list(dict.fromkeys(f"Note: {warning.message}" for warning in caught))
    for message in [*messages, f"Error: {failure}"] if failure else messages:
        if sys.stderr:
            print(for_command(message, vars(args)), file=sys.stderr)
    return 1 if failure else 0


def _joined(argv: Sequence[str]) -> list[str]:
    """argparse would take the value in `--subset -c(1,2)` for an option, but not after `=`."""
    words: list[str] = []
    for word in argv:
        if words and re.fullmatch(r"--[\w-]+", words[-1]) and re.match(r"-(?!h$)[^-]", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rstyle",
        description="R's linear-model tables, and F tests between nested models.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rstyle {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in _MODULES:
        import_module(f"rstyle.{module}").add_commands(commands)
    examples = (sub.get_default("example") for sub in commands.choices.values())
    parser.epilog = "examples:\n  " + "\n  ".join(examples)
    return parser

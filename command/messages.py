"""The library's messages, reworded for someone who typed a command."""

from __future__ import annotations

import re
from collections.abc import Collection

_PHRASES = {
    "header=False": "--no-header",
    "header=True": "--header",
    "calibrate=False": "--textbook",
    "use read_csv()": "give it a name that ends in .csv, and no --sheet",
    "Only aov() fits": "Only rstyle anova fits",
    "Write aov(formula, data), and print its summary().": "Give it this formula alone.",
    ", or use data.dropna()": "",
}
# Keywords that only Python has. Advice to pass one is of no use here.
_PYTHON_ONLY = {"data", "tol", "which", "x", "by", "weights", "subset", "start", "lower", "upper"}
# Quoted text and the underlined formula are the user's own, and stay as they are.
_KEYWORD = re.compile(r"""\n.*|"[^"]*"|(?<![\w(-])(\w+)(?:=(\{[^{}]*\})?|(?= must ))""", re.S)


def for_command(message: str, options: Collection[str]) -> str:
    """`options` are the names under which argparse keeps the command's options."""
    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)
    own = set(options) - {"data"}
    lacking = rf"(?<![\w(])(?:{'|'.join(sorted(_PYTHON_ONLY - own))})="
    within = r"(?:(?!\. )[^\n])*"
    message = re.sub(rf", or (?:(?!, or |\. )[^\n])*{lacking}{within}(?=\.(?:\s|$))", "", message)
    message = re.sub(rf"(?<=\.) {within}{lacking}{within}\.(?=\s|$)", "", message)

    def as_option(found: re.Match[str]) -> str:
        name, values = found[1], found[2]
        is_subject = not found[0].count("=") and message[: found.start()].endswith("Error: ")
        if name not in own or not ("=" in found[0] or is_subject):
            return found[0]
        option = "--" + name.replace("_", "-")
        if values:
            pairs = re.findall(r"""["']([^"']+)["']: *([^,}]+)""", values)
            return " ".join(f"{option} {key}={value}" for key, value in pairs) or option
        has_value = re.match(r"[^\s.,;:)]", message[found.end() :])
        return f"{option} " if has_value else option

    return _KEYWORD.sub(as_option, message)

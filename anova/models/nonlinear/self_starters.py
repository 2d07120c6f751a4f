"""R's self-starting curves. Each is only a named formula: the search finds its start values."""

from __future__ import annotations

from collections.abc import Iterator

from ....formulae.errors import listing
from ....formulae.evaluate import r_name
from ....formulae.parser import parse
from ....formulae.records import record
from ....formulae.syntax import Call, Node


@record
class SelfStarter:
    inputs: tuple[str, ...]
    parameters: tuple[str, ...]
    text: str
    # Where exchanging these pairs gives the same curve, the first pair is put in falling order.
    exchangeable: tuple[tuple[str, str], ...] = ()

    @property
    def formula(self) -> Node:
        return parse(self.text)

    def slots_of(self, call: Call) -> list[str]:
        """The name of each of the call's arguments. Those without one fill the rest in order."""
        slots = [*self.inputs, *self.parameters]
        unnamed = (slot for slot in slots if slot not in call.keywords)
        filled = [keyword or next(unnamed, "") for keyword in call.keywords]
        if sorted(filled) != sorted(slots):
            raise call.span.error(f"{call.function}() takes the arguments {listing(slots)}.")
        return filled

    def arguments_of(self, call: Call) -> dict[str, Node]:
        return dict(zip(self.slots_of(call), call.arguments))


def _starter(parameters: str, text: str) -> SelfStarter:
    return SelfStarter(("input",), tuple(parameters.split()), text)


SELF_STARTERS = {
    "SSasymp": _starter("Asym R0 lrc", "Asym + (R0 - Asym) * exp(-exp(lrc) * input)"),
    "SSasympOff": _starter("Asym lrc c0", "Asym * (1 - exp(-exp(lrc) * (input - c0)))"),
    "SSasympOrig": _starter("Asym lrc", "Asym * (1 - exp(-exp(lrc) * input))"),
    "SSbiexp": SelfStarter(
        ("input",),
        ("A1", "lrc1", "A2", "lrc2"),
        "A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input)",
        (("lrc1", "lrc2"), ("A1", "A2")),
    ),
    "SSfol": SelfStarter(
        ("Dose", "input"),
        ("lKe", "lKa", "lCl"),
        "Dose * exp(lKe + lKa - lCl) * (exp(-exp(lKe) * input) - exp(-exp(lKa) * input))"
        "/(exp(lKa) - exp(lKe))",
        (("lKa", "lKe"),),
    ),
    "SSfpl": _starter("A B xmid scal", "A + (B - A)/(1 + exp((xmid - input)/scal))"),
    "SSgompertz": SelfStarter(("x",), ("Asym", "b2", "b3"), "Asym * exp(-b2 * b3^x)"),
    "SSlogis": _starter("Asym xmid scal", "Asym/(1 + exp((xmid - input)/scal))"),
    "SSmicmen": _starter("Vm K", "Vm * input/(K + input)"),
    "SSweibull": SelfStarter(
        ("x",), ("Asym", "Drop", "lrc", "pwr"), "Asym - Drop * exp(-exp(lrc) * x^pwr)"
    ),
}


def self_starting_calls(tree: Node) -> Iterator[tuple[SelfStarter, dict[str, Node]]]:
    """Each self-starter in a formula, with its arguments by name."""
    for node in tree.walk():
        if isinstance(node, Call) and (starter := SELF_STARTERS.get(r_name(node.function))):
            yield starter, starter.arguments_of(node)

"""`correlation=` and `weights=`, which are calls in R code, before any data is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ....formulae.errors import FormulaError, listing, suggestion
from ....formulae.parser import parse
from ....formulae.syntax import Brackets, Call, Chain, Keyword, Name, Node, Number, Unary

FITTED = "fitted(.)"

# The arguments of each function, in R's order.
_CORRELATIONS = dict.fromkeys(("corAR1", "corCAR1"), ("value", "form", "fixed"))
_VARIANCES = {
    "varIdent": ("value", "form"),
    "varPower": ("value", "form", "fixed"),
    "varExp": ("value", "form", "fixed"),
    "varFixed": ("form",),
}
_EXAMPLES = {
    "correlation": '"corAR1(form = ~ time | subject)"',
    "weights": '"varIdent(form = ~ 1 | group)" or "varPower(form = ~ x)"',
}
_INSTEAD = {
    "weights": ' For known weights w, as in lm(), write "varFixed(~ 1/w)".',
    "correlation": " For equal correlations within groups, use aov() with Error().",
}


@dataclass(frozen=True)
class Specification:
    """One call, such as `corAR1(form = ~ covariate | groups)`."""

    function: str
    form: str
    covariate: Node | None
    groups: tuple[Node, ...]
    value: float | None  # where the search for the parameter starts
    is_fixed: bool  # whether it stays there

    @property
    def uses_fitted(self) -> bool:
        return self.covariate is not None and self.covariate.label == FITTED

    @property
    def variables(self) -> tuple[Node, ...]:
        is_read = self.covariate is not None and not self.uses_fitted
        return (self.covariate, *self.groups) if is_read and self.covariate else self.groups


def read_correlation(text: object) -> Specification | None:
    if (node := _tree("correlation", text)) is None:
        return None
    call = _known_call(node, list(_CORRELATIONS), "correlation")
    given = _arguments(call, _CORRELATIONS[call.function])
    value = _constant(given["value"]) if "value" in given else None
    least = 0 if call.function == "corCAR1" else -1
    if value is not None and not least < value < 1:
        raise given["value"].span.error(f"This correlation must lie between {least} and 1.")
    is_fixed = "fixed" in given and _truth(given["fixed"])
    if is_fixed and value is None:
        raise call.span.error("fixed = TRUE needs a value.", f"Write {call.function}(0.5, ...).")
    found = Specification(call.function, *_form(given.get("form", parse("~1"))), value, is_fixed)
    if found.uses_fitted:
        raise call.span.error("A correlation needs times, not fitted values.")
    return found


def read_variances(text: object) -> tuple[Specification, ...]:
    """The variance functions, whose standard deviations multiply."""
    if (node := _tree("weights", text)) is None:
        return ()
    if isinstance(node, Unary) and node.operator == "~":  # R's short way to write varFixed
        node = Call(node.span, "varFixed", (node,), (None,))
    call = _known_call(node, [*_VARIANCES, "varComb"], "weights")
    if call.function != "varComb":
        return (_variance(call),)
    if not call.arguments or any(call.keywords):
        raise call.span.error("varComb() takes variance functions, without names.")
    return tuple(_variance(_known_call(n, list(_VARIANCES), "weights")) for n in call.arguments)


def _variance(call: Call) -> Specification:
    given = _arguments(call, _VARIANCES[call.function])
    form, covariate, groups = _form(given.get("form", parse(f"~{FITTED}")))
    if call.function == "varIdent":
        if covariate or not groups or "value" in given:
            raise call.span.error(
                "varIdent() takes just the groups that each have a variance of their own.",
                "Write varIdent(form = ~ 1 | group).",
            )
        return Specification(call.function, form, None, groups, None, False)
    if covariate is None:
        raise call.span.error(
            f"{call.function}() needs a variable that the variance depends on.",
            f"Write {call.function}(form = ~ x), or varIdent(form = ~ 1 | group) for groups.",
        )
    if call.function == "varFixed":
        if groups or covariate.label == FITTED:
            raise call.span.error("varFixed() takes one variable, as in varFixed(~ x).")
        return Specification(call.function, form, covariate, (), 0.5, True)
    if "value" in given and "fixed" in given:
        raise call.span.error("Give a value to start from, or a fixed one, but not both.")
    number = given.get("fixed") or given.get("value")
    value = None if number is None else _constant(number)
    return Specification(call.function, form, covariate, groups, value, "fixed" in given)


def _tree(argument: str, text: object) -> Node | None:
    if text is None:
        return None
    if not isinstance(text, str) or not text.strip():
        raise FormulaError(
            f"In gls(), {argument} is R code in a string, such as {_EXAMPLES[argument]}.",
            _INSTEAD[argument] if argument == "weights" else "",
        )
    node = parse(text)
    return None if node.label == "NULL" else node


def _known_call(node: Node, known: list[str], argument: str) -> Call:
    name = node.function.removeprefix("nlme::") if isinstance(node, Call) else node.label
    if not (isinstance(node, Call) and name in known):
        is_slip = name.lower() in map(str.lower, known) and name not in known
        raise node.span.error(
            f"In gls(), {argument} must be a call of {listing(known, last='or')}, such as "
            f"{_EXAMPLES[argument]}.",
            suggestion(name, known) if is_slip else _INSTEAD[argument],
        )
    return Call(node.span, name, node.arguments, node.keywords)


def _arguments(call: Call, names: Sequence[str]) -> dict[str, Node]:
    """By name, and then by position. A formula can only be the form, wherever it stands."""
    given: dict[str, Node] = {}
    pairs = sorted(zip(call.keywords, call.arguments), key=lambda pair: pair[0] is None)
    for keyword, node in pairs:
        is_form = isinstance(node, Unary) and node.operator == "~"
        free = [name for name in names if name not in given]
        name = keyword or ("form" if is_form else next(iter(free), None))
        if name is None or name not in free:
            raise node.span.error(f"{call.function}() takes {listing(names)}, once each.")
        given[name] = node
    return given


def _form(node: Node) -> tuple[str, Node | None, tuple[Node, ...]]:
    """The text, the covariate and the grouping variables of `~ covariate | groups`."""
    if not (isinstance(node, Unary) and node.operator == "~"):
        raise node.span.error('The form starts with "~", as in form = ~ x or form = ~ 1 | group.')
    covariate, groups = node.inner, []
    if isinstance(covariate, Chain) and covariate.operators[0] == "|":
        if len(covariate.operands) > 2:
            raise node.span.error('A form has one "|".', "For nested groups, write a/b after it.")
        groups = _grouping(covariate.operands[1])
        covariate = covariate.operands[0]
    if isinstance(covariate, Chain) and "+" in covariate.operators:
        raise covariate.span.error("A form has one variable here.", "For a sum, use I().")
    if covariate.label != FITTED and any(name.name == "." for name in node.names):
        raise node.span.error(f'The only use of "." here is ~ {FITTED}.')
    return node.label, None if covariate.label == "1" else covariate, tuple(groups)


def _grouping(node: Node) -> list[Node]:
    if isinstance(node, Brackets):
        return _grouping(node.inner)
    if isinstance(node, Chain) and set(node.operators) <= {"/", "*", ":"}:
        return [inner for operand in node.operands for inner in _grouping(operand)]
    if isinstance(node, Number) or (isinstance(node, Chain) and node.operators[0] in "+-"):
        raise node.span.error("Groups are named as in | g, or | a/b for each combination of two.")
    return [node]


def _constant(node: Node) -> float:
    if isinstance(node, Unary) and node.operator == "-":
        return -_constant(node.inner)
    if not isinstance(node, Number):
        raise node.span.error("This must be one number, such as 0.5.")
    return node.value


def _truth(node: Node) -> bool:
    if not (isinstance(node, Keyword | Name) and node.label in ("TRUE", "FALSE", "T", "F")):
        raise node.span.error("fixed must be TRUE or FALSE.")
    return node.label.startswith("T")

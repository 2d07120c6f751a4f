"""The algebra of model formulas: from `a * b - 1` to R's terms, in R's order."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Protocol, TypeAlias

from . import limits
from .errors import FormulaError, warn
from .parser import parse, parse_formula
from .records import record
from .syntax import (
    Brackets,
    Call,
    Chain,
    Keyword,
    Name,
    Node,
    Number,
    String,
    Unary,
    backticked,
    marks_as_letters,
)

# A term is the labels of its variables, in the order in which the formula first names them.
Term: TypeAlias = tuple[str, ...]

_FORMULA_OPERATORS = {"+", "-", "*", "/", ":", "^", "%in%"}


@record
class Terms:
    """What a formula asks for, before any data is read."""

    formula: Chain
    variables: dict[str, Node]  # by label; like R's, it includes those removed with "-"
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[str, ...]
    error: Call | None = None  # the Error() term, whose variables are not among those above

    @property
    def response(self) -> Node:
        return self.formula.operands[0]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(":".join(term) for term in self.terms)

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The variables that some term uses."""
        used = {label for term in self.terms for label in term}
        return tuple(label for label in self.variables if label in used)

    def written_out(self) -> str:
        """The formula as a plain sum of its terms."""
        error = [self.error.label] if self.error else []
        right = " + ".join([*map(term_text, self.terms), *self.offsets, *error]) or "1"
        return f"{self.response.label} ~ {right}{'' if self.intercept else ' - 1'}"


def term_text(term: Term) -> str:
    """A term as it must be typed. Like R, it brackets one that holds a "|" anywhere."""
    text = ":".join(f"({v})" if isinstance(parse(v), Chain | Unary) else v for v in term)
    return f"({text})" if "|" in text else text


class HasNames(Protocol):
    @property
    def names(self) -> list[str]: ...


def model_terms(text: str, table: HasNames | None) -> Terms:
    """The terms of a formula, with "." standing for the columns that the response leaves."""
    formula = parse_formula(text)
    response, right = formula.operands
    if "." in text and (dots := _dots(right)):
        if table is None:
            raise dots[0][0].span.error('"." stands for the other columns, so it needs data=.')
        taken = {name_key(name.name) for name in response.names}
        exact = {name.name for name in response.names}
        names = table.names
        taken -= {name_key(name) for name in names if name in exact}
        others = [backticked(n) for n in names if n not in exact and name_key(n) not in taken]
        _check_count(len(others), dots[0][0])
        formula = parse_formula(_replace_dots(text, dots, " + ".join(others) or "1"))
    terms, repeats_response = _expand(formula)
    if repeats_response:
        warn(f"The response {response.label} is also on the right of the formula: it was dropped.")
    return terms


def _error_calls(node: Node) -> list[Call]:
    if "Error" not in node.functions:
        return []
    return [inner for inner in node.walk() if isinstance(inner, Call) and inner.function == "Error"]


def error_terms(response: Node, error: Call) -> Terms:
    """The terms inside Error(), each of which makes a stratum."""
    if error.keywords != (None,):
        raise error.span.error("Error() takes one argument, as in Error(block/plot).")
    if inner := _error_calls(error.arguments[0]):
        raise inner[0].span.error("Error() cannot hold another Error().")
    terms, has_response = _expand(Chain(error.span, (response, error.arguments[0]), ("~",)))
    if has_response or terms.offsets or not terms.intercept or _dots(error.arguments[0]):
        raise error.span.error(
            "Error() names the groups that the rows come in, as in Error(block/plot).",
            'It takes no response, offset, "." or "- 1".',
        )
    return terms


def updated_formula(old: Terms, change: str) -> str:
    """R's `update`: each "." in `change` is that side of the old formula."""
    if isinstance(change, str) and change.lstrip().startswith("~"):
        change = ". " + change
    left, right = parse_formula(change).operands
    old_left, old_right = old.formula.operands
    text = _replace_dots(change, [(dot, True) for dot, _ in _dots(right, True)], old_right.label)
    bracket = isinstance(old_left, Chain | Unary)
    left_dots = [(dot, bracket and needed) for dot, needed in _dots(left, True)]
    # A dot inside a function stands for an expression, so it takes no brackets there.
    text = _replace_dots(text, left_dots, old_left.label)
    new, _ = _expand(parse_formula(text))
    return new.written_out()


def name_key(name: str) -> str:
    """What is left of a name apart from letter case and R's `make.names`."""
    name = unicodedata.normalize("NFC", name)  # an accent can be stored in two ways
    pairs = zip(name.strip(), marks_as_letters(name.strip()))
    dotted = "".join(c if letter.isalnum() or c == "_" else "." for c, letter in pairs)
    starts_well = dotted[:1].isalpha() or (name[:1] == "." and not name[1:2].isdigit())
    return (dotted if starts_well else "X" + dotted).casefold()


def _dots(node: Node, in_calls: bool = False, tight: bool = False) -> list[tuple[Node, bool]]:
    """Each "." in order, and whether a sum put in its place needs brackets."""
    if isinstance(node, Name):
        return [(node, tight)] if node.name == "." else []
    if isinstance(node, Call) and not in_calls:
        return []
    tight = isinstance(node, Unary) or (isinstance(node, Chain) and node.operators[0] not in "+-")
    found = []
    for position, child in enumerate(node.children):
        beside = node.operators[max(position - 1, 0)] if isinstance(node, Chain) else ""
        found += _dots(child, in_calls, tight or beside == "-")
    return found


def _replace_dots(text: str, dots: Sequence[tuple[Node, bool]], replacement: str) -> str:
    if len(dots) * len(replacement) > limits.FORMULA_CHARACTERS:
        raise dots[0][0].span.error('With "." written out, the formula is too long.')
    for dot, bracket in reversed(dots):
        compound = bracket and not replacement.isidentifier()
        filling = f"({replacement})" if compound else replacement
        text = text[: dot.span.start] + filling + text[dot.span.end :]
    return text


@lru_cache(maxsize=512)
def _expand(formula: Chain) -> tuple[Terms, bool]:
    response, right = formula.operands
    algebra = _Algebra(response)
    found = algebra.expand(right, adding=True)
    labels = list(algebra.nodes)
    offsets = [label for label in labels[1:] if _is_offset(algebra.nodes[label])]
    errors = {call.label: call for call in _error_calls(right)}
    terms, error = [], None
    for bits in sorted(found, key=int.bit_count):
        term = tuple(labels[position] for position in _positions(bits))
        if call := next((errors[label] for label in term if label in errors), None):
            if error or len(term) > 1:
                raise call.span.error(
                    "A formula has one Error(), added to the other terms.",
                    "Put all the strata inside it, as in y ~ a * b + Error(block/plot).",
                )
            error = call
        elif bits != 1 and not any(label in offsets for label in term):
            terms.append(term)
    variables = {label: node for label, node in algebra.nodes.items() if label not in errors}
    expanded = Terms(formula, variables, tuple(terms), algebra.intercept, tuple(offsets), error)
    return expanded, 1 in found


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"


def _positions(bits: int) -> Iterable[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def _union(terms: Iterable[int]) -> int:
    bits = 0
    for term in terms:
        bits |= term
    return bits


def _check_count(count: int, node: Node) -> None:
    if count > limits.TERMS:
        raise _too_many_terms(node)


def _too_many_terms(node: Node) -> FormulaError:
    return node.span.error(
        f"The formula expands past the limit of {limits.TERMS:,} terms.",
        "Powers and * multiply the number of terms: lower the power, or cross fewer variables.",
    )


# An ordered set of terms. A term has one bit for each of its variables, so `|` crosses two.
_TermSet: TypeAlias = dict[int, None]


class _Algebra:
    def __init__(self, response: Node) -> None:
        self.nodes = {response.label: response}
        self.bits = {response.label: 1}
        self.intercept = True
        self.products = 0

    def expand(self, node: Node, adding: bool) -> _TermSet:
        """The terms of `node`. `adding` is false under a minus sign, where 1 and 0 swap roles."""
        match node:
            case Brackets():
                return self.expand(node.inner, adding)
            case Number(value=0 | 1):
                self.intercept = bool(node.value) == adding
                return {}
            case Number() | String() | Keyword():
                raise node.span.error(
                    "A constant cannot be a term, apart from 0 and 1 for the intercept.",
                    "Put arithmetic inside I(), as in I(2 * x), and odd names in `backticks`.",
                )
            case Unary(operator="+"):
                return self.expand(node.inner, adding)
            case Unary(operator="-"):
                self.expand(node.inner, not adding)
                return {}
            case Chain() if node.operators[0] == "^":
                return self.power(node, adding)
            case Chain() if _FORMULA_OPERATORS.issuperset(node.operators):
                return self.chain(node, adding)
        _refuse_unsupported(node)
        self.nodes.setdefault(node.label, node)
        return {self.bits.setdefault(node.label, 1 << len(self.bits)): None}

    def chain(self, node: Chain, adding: bool) -> _TermSet:
        left = self.expand(node.operands[0], adding)
        for operator, operand in node.steps():
            right = self.expand(operand, adding != (operator == "-"))
            if operator in ("*", "/", ":") and not (left and (right or operator != ":")):
                raise node.span.error(
                    f'"{operator}" combines variables here; it is not arithmetic.',
                    f"For arithmetic, write I({node.label}).",
                )
            if operator == "+":
                left |= right
            elif operator == "-":
                for term in right:
                    left.pop(term, None)
            elif operator == ":":
                left = self.cross(left, right, node)
            elif operator == "*":
                left = left | right | self.cross(left, right, node)
            elif operator == "/":
                left |= self.cross([_union(left)], right, node)
            else:
                left = self.cross(left, [_union(right)], node)
            _check_count(len(left), node)
        return left

    def power(self, node: Chain, adding: bool) -> _TermSet:
        base, exponent = node.operands
        terms = self.expand(base, adding)
        whole = isinstance(exponent, Number) and exponent.value >= 1 and exponent.value % 1 == 0
        if len(terms) == 1:
            curve = f" or poly({base.label}, {exponent.label})" if whole else ""
            raise node.span.error(
                f"In a formula ^ crosses terms, so {node.label} would be just {base.label}.",
                f"For a power, write I({node.label}){curve}.",
            )
        if not (whole and isinstance(exponent, Number)):
            raise exponent.span.error(
                "The power of a sum of terms must be a whole number, as in (a + b + c)^2.",
                f"For arithmetic, write I({node.label}).",
            )
        result = terms
        for _ in range(min(int(exponent.value), len(terms)) - 1):
            result = self.cross(terms, result, node)
        return result

    def cross(self, left: Iterable[int], right: Iterable[int], node: Node) -> _TermSet:
        result: _TermSet = {}
        for first in left:
            for second in right:
                result[first | second] = None
                self.products += 1
            if len(result) > limits.TERMS or self.products > limits.TERM_PRODUCTS:
                raise _too_many_terms(node)
        return result


def _refuse_unsupported(node: Node) -> None:
    if isinstance(node, Chain) and node.operators[0] == "|":
        raise node.span.error(
            "Random effects such as (1 | g) are not supported: they need a mixed model.",
            "If g marks blocks or subjects, and each has the same treatments or times, "
            'aov("y ~ ... + Error(g)") gives the right tests. If you mean "or", write I(a | b).',
        )

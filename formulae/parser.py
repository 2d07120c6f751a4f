"""R's expression syntax, from text to a tree. Nothing here runs any code."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from . import limits
from .errors import FormulaError
from .syntax import (
    NAME_PATTERN,
    Brackets,
    Call,
    Chain,
    Field,
    Index,
    Keyword,
    Name,
    Node,
    Number,
    Span,
    String,
    Unary,
    marks_as_letters,
)

_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\n]*)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>{NAME_PATTERN}(?:::{NAME_PATTERN})?)
    |(?P<backticked>`(?:[^`\\]|\\.)+`)
    |(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>%[^%\s]*%|\*\*|<-|[<>=!]=|&&|\|\||[-+*/^:~<>=!&|()\[\],$])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = {word: word for word in ("TRUE", "FALSE", "NA", "NaN", "Inf", "NULL")}
_KEYWORDS |= {"True": "TRUE", "False": "FALSE", "None": "NULL"}
_SYNONYMS = {"**": "^", "&&": "&", "||": "|"}

# How tightly each operator binds, as on R's ?Syntax page.
_BINARY = {"~": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 9, "^": 11}
_COMPARING = 5
_BINARY |= dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), _COMPARING)
_BINARY |= dict.fromkeys(("%in%", "%%", "%/%"), 8)
_UNARY = {"~": 1, "!": 4, "-": 10, "+": 10}

_HINTS = {
    "=": 'Use "~" between the response and the predictors, and "==" to compare.',
    "%": "The remainder operator is %%, and a column name that holds % needs `backticks`.",
    "<-": 'In R that assigns. To compare with a negative number, leave a space, as in "x < -3".',
    "and": 'Write & for "and".',
    "or": 'Write | for "or".',
    "not": 'Write ! for "not", as in !(x > 3) or !(g %in% c("a", "b")).',
    "in": 'Write %in%, as in g %in% c("a", "b").',
    "is": "To test for a missing value, write is.na(x).",
    **dict.fromkeys(("if", "else"), "To choose between values, write ifelse(test, yes, no)."),
    "`": "This backtick is never closed.",
    **dict.fromkeys("\"'", "This quotation mark is never closed."),
    **dict.fromkeys("“”‘’", "Retype the curly quotation marks as straight ones."),
    **dict.fromkeys("∼˜", 'Retype it as a plain "~".'),
    **dict.fromkeys("−–—", 'Retype it as a plain "-".'),
    **dict.fromkeys(")]", "No bracket is open here, or something is missing before it."),
}
_JOIN = (
    "Put `backticks` round a name that holds spaces or starts with a digit. Otherwise an operator "
    "or a comma is missing."
)


class _Token(NamedTuple):
    kind: str
    text: str
    span: Span


def parse(text: str) -> Node:
    """The tree of one R expression."""
    if not isinstance(text, str):
        raise FormulaError(
            f'The formula comes first, as text such as "y ~ x": got {type(text).__name__}.'
        )
    if len(text) > limits.FORMULA_CHARACTERS:
        raise FormulaError(
            f"The formula has {len(text):,} characters, and the limit is "
            f"{limits.FORMULA_CHARACTERS:,}.",
            'Use "." to stand for all the other columns.',
        )
    return _parse(text)


def parse_formula(text: str) -> Chain:
    """The tree of `response ~ predictors`."""
    node = parse(text)
    if not (isinstance(node, Chain) and node.operators == ("~",)):
        raise node.span.error(
            'A formula has the response, one "~", and then the predictors, as in "y ~ x".'
        )
    return node


@lru_cache(maxsize=512)
def _parse(text: str) -> Node:
    parser = _Parser(text)
    if parser.next.kind == "end":
        raise FormulaError("The formula is empty.", 'Write one such as "y ~ x".')
    node = parser.expression(0)
    if parser.next.kind != "end":
        raise parser.unexpected()
    return node


def _tokens(source: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(marks_as_letters(source)):
        kind, text = str(match.lastgroup), source[match.start() : match.end()]
        if kind in ("string", "backticked"):
            text = re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), text[1:-1])
        elif kind == "symbol":
            kind = text = _SYNONYMS.get(text, text)
        if kind != "space":
            tokens.append(_Token(kind, text, Span(source, *match.span())))
    return [*tokens, _Token("end", "", Span(source, len(source), len(source)))]


class _Parser:
    """Precedence climbing: `expression(n)` takes the operators that bind more tightly than n."""

    def __init__(self, source: str) -> None:
        self.tokens = _tokens(source)
        self.position = 0
        self.nesting = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def since(self, first: Span) -> Span:
        return first._replace(end=self.tokens[self.position - 1].span.end)

    def close(self, kind: str, opening: _Token) -> None:
        if self.next.kind == "end":
            raise opening.span.error(f'This bracket is never closed: a "{kind}" is missing.')
        if self.next.kind != kind:
            raise self.unexpected()
        self.take()

    def unexpected(self) -> FormulaError:
        kind, text, span = self.next
        if kind == "end":
            return span.error("The formula ends too soon: something must follow here.")
        hint = _HINTS.get(text, "")
        if kind in ("name", "number", "backticked", "string"):
            before = self.tokens[self.position - 1]
            words = [token.text for token in (before, self.next) if token.kind == "name"]
            hint = next((_HINTS[word.lower()] for word in words if word.lower() in _HINTS), _JOIN)
        return span.error(f'"{text}" is not expected here.', hint)

    def check_depth(self, depth: int) -> None:
        if depth > limits.FORMULA_DEPTH:
            raise self.next.span.error(
                f"The formula is nested more than {limits.FORMULA_DEPTH} levels deep.",
                "Look for repeated brackets.",
            )

    def expression(self, floor: int) -> Node:
        self.nesting += 1
        self.check_depth(self.nesting)
        node = self.operand()
        while (precedence := _BINARY.get(self.next.kind, 0)) > floor:
            operands, operators = [node], []
            while _BINARY.get(self.next.kind) == precedence:
                operators.append(self.take().kind)
                # Powers alone group from the right: a^b^c is a^(b^c).
                operands.append(self.expression(precedence - (operators[-1] == "^")))
            node = Chain(self.since(node.span), tuple(operands), tuple(operators))
            if precedence == _COMPARING and len(operators) > 1:
                pairs = zip(operands, operators, operands[1:])
                joined = " & ".join(f"{a.label} {sign} {b.label}" for a, sign, b in pairs)
                raise node.span.error(
                    "Comparisons cannot be chained.",
                    f"Join them with &: {joined}",
                )
        self.check_depth(node.depth)
        self.nesting -= 1
        return node

    def operand(self) -> Node:
        if self.next.kind in _UNARY:
            sign = self.take()
            inner = self.expression(_UNARY[sign.kind])
            return Unary(self.since(sign.span), inner, sign.kind)
        node = self.atom()
        while self.next.kind in ("$", "["):
            node = self.field(node) if self.next.kind == "$" else self.index(node)
            self.check_depth(node.depth)
        return node

    def atom(self) -> Node:
        if self.next.kind not in ("number", "string", "name", "backticked", "(", "["):
            raise self.unexpected()
        token = self.take()
        if token.kind == "number":
            written = token.text.rstrip("L")
            is_long = written.isdigit() and 15 < len(written) < 40
            return Number(token.span, float(written), int(written) if is_long else None)
        if token.kind == "string":
            return String(token.span, token.text)
        if token.kind == "(":
            inner = self.expression(0)
            self.close(")", token)
            return Brackets(self.since(token.span), inner)
        if token.kind == "[":  # a Python list
            return self.call("c", token, token, "]")
        if token.kind == "name" and token.text in _KEYWORDS:
            return Keyword(token.span, _KEYWORDS[token.text])
        if self.next.kind == "(" and token.kind == "name" and token.text in ("not", "if"):
            raise token.span.error(f'"{token.text}" cannot be used here.', _HINTS[token.text])
        if self.next.kind == "(":
            return self.call(token.text, token, self.take(), ")")
        return Name(token.span, token.text)

    def call(self, function: str, first: _Token, opening: _Token, closing: str) -> Call:
        arguments: list[Node] = []
        keywords: list[str | None] = []
        while self.next.kind not in (closing, "end"):
            named = self.next.kind in ("name", "backticked", "string")
            if named and self.tokens[self.position + 1].kind == "=":
                keywords.append(self.take().text)
                self.take()
            else:
                keywords.append(None)
            arguments.append(self.expression(0))
            if self.next.kind != ",":
                break
            self.take()
        self.close(closing, opening)
        return Call(self.since(first.span), function, tuple(arguments), tuple(keywords))

    def field(self, node: Node) -> Field:
        self.take()
        if self.next.kind not in ("name", "backticked", "string") or not self.next.text:
            raise self.unexpected()
        name = self.take().text
        return Field(self.since(node.span), node, name)

    def index(self, node: Node) -> Index:
        opening = self.take()
        double = self.next.kind == "["
        self.position += double
        of_columns = not double and self.next.kind == ","
        self.position += of_columns
        index = self.expression(0)
        if self.next.kind == ",":
            raise self.next.span.error(
                "Indexing by row and column at once is not supported.",
                "Take the column, then its rows, as in x[, 2][1:5], or choose rows with subset=.",
            )
        for _ in range(1 + double):
            self.close("]", opening)
        return Index(self.since(node.span), node, index, double, of_columns)

"""The tree that R code is parsed into, and the way R writes such a tree back as text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from .errors import FormulaError
from .number_text import format_number
from .records import record

NAME_PATTERN = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "next", "break", "in"),
    *("TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"),
}
_UNSPACED = {"/", "^", ":", "%%", "%/%"}
_R_LINE_LENGTH = 60
_EXCERPT = 70


class Span(NamedTuple):
    """A stretch of the text that the user typed."""

    source: str
    start: int
    end: int

    def underlined(self) -> str:
        left = max(0, self.start - _EXCERPT)
        end = min(self.end, self.start + _EXCERPT)
        before = ("..." if left else "") + self.source[left : self.start]
        after = self.source[self.start : end + _EXCERPT]
        if end + _EXCERPT < len(self.source):
            after += "..."
        line = re.sub(r"\s", " ", before + after)
        return f"\n    {line}\n    {' ' * len(before)}{'^' * max(1, end - self.start)}"

    def error(self, cause: str, cure: str = "") -> FormulaError:
        return FormulaError(cause, cure, self.underlined())


@record
class Node:
    span: Span

    @property
    def children(self) -> tuple[Node, ...]:
        return ()

    @cached_property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=0)

    @cached_property
    def label(self) -> str:
        """The node as R writes it. Equal labels mean equal expressions."""
        return deparse(self)

    @cached_property
    def names(self) -> tuple[Name, ...]:
        """The variables that the expression mentions, each once."""
        return tuple({n.name: n for n in self.walk() if isinstance(n, Name)}.values())

    @cached_property
    def functions(self) -> frozenset[str]:
        """The functions that the expression calls."""
        return frozenset(node.function for node in self.walk() if isinstance(node, Call))

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


@record
class Number(Node):
    value: float
    digits: int | None = None  # of a whole number too long for R's 15, such as an ID


@record
class String(Node):
    value: str


@record
class Keyword(Node):
    """TRUE, FALSE, NA, NaN, Inf or NULL."""

    word: str


@record
class Name(Node):
    name: str


@record
class Wrapper(Node):
    inner: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.inner,)


@record
class Brackets(Wrapper):
    pass


@record
class Unary(Wrapper):
    operator: str


@record
class Field(Wrapper):
    """`frame$column`."""

    name: str


@record
class Index(Wrapper):
    """`x[i]`; `x[[i]]` when `double`; `x[, i]` when `of_columns`."""

    index: Node
    double: bool
    of_columns: bool = False

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.inner, self.index)


@record
class Chain(Node):
    """Operands joined left to right by operators of one precedence, such as `a + b - c`.

    Kept flat, so that a formula of thousands of terms is not thousands of levels deep.
    """

    operands: tuple[Node, ...]
    operators: tuple[str, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.operands

    def steps(self) -> Iterator[tuple[str, Node]]:
        """Each operator with the operand on its right."""
        return zip(self.operators, self.operands[1:])


@record
class Call(Node):
    function: str
    arguments: tuple[Node, ...]
    keywords: tuple[str | None, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.arguments


def marks_as_letters(text: str) -> str:
    """Text with "a" for each vowel sign, accent or joiner, which to `re` is no letter."""
    if text.isascii():
        return text
    return "".join(
        "a" if unicodedata.category(c) in ("Mn", "Mc") or c in "\u200c\u200d" else c for c in text
    )


@lru_cache(maxsize=1024)
def backticked(name: str) -> str:
    """A name as it must be typed in a formula."""
    if (
        re.fullmatch(NAME_PATTERN, marks_as_letters(name))
        and name not in _RESERVED
        and name[0] != "_"
    ):
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def string_literal(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def deparse(node: Node, wrap: bool = False) -> str:
    """The tree as text; with `wrap`, broken over lines where R breaks it."""
    writer = _Writer(wrap)
    writer.write(node)
    return "".join(writer.pieces)


class _Writer:
    def __init__(self, wrap: bool) -> None:
        self.wrap = wrap
        self.pieces: list[str] = []
        self.length = 0
        self.indent = 0

    def put(self, text: str) -> None:
        self.pieces.append(text)
        self.length += len(text)

    def break_if_long(self, indented: bool) -> bool:
        """Start a new line if this one is full. Says whether the construct is now indented."""
        if not self.wrap or self.length <= _R_LINE_LENGTH:
            return indented
        self.indent += not indented
        self.pieces.append("\n")
        self.length = 0
        self.put("    " * min(self.indent, 4) + "  " * max(self.indent - 4, 0))
        return True

    def write(self, node: Node) -> None:
        match node:
            case Number():
                short = format_number(node.value, 15)
                is_exact = node.digits is None or Decimal(short) == node.digits
                self.put(short if is_exact else str(node.digits))
            case String():
                self.put(string_literal(node.value))
            case Keyword():
                self.put(node.word)
            case Name():
                self.put(backticked(node.name))
            case Brackets():
                self.enclose("(", node.inner, ")")
            case Unary():
                self.enclose(node.operator, node.inner, "")
            case Field():
                self.enclose("", node.inner, "$" + backticked(node.name))
            case Index():
                self.write(node.inner)
                opening, closing = ("[[", "]]") if node.double else ("[", "]")
                self.enclose("[, " if node.of_columns else opening, node.index, closing)
            case Chain():
                self.write_chain(node)
            case Call():
                self.write_call(node)

    def enclose(self, before: str, node: Node, after: str) -> None:
        self.put(before)
        self.write(node)
        self.put(after)

    def write_chain(self, node: Chain) -> None:
        self.write(node.operands[0])
        for operator, operand in node.steps():
            indented = False
            if operator in _UNSPACED:
                self.put(operator)
            else:
                self.put(f" {operator} ")
                indented = self.break_if_long(False)
            self.write(operand)
            self.indent -= indented

    def write_call(self, node: Call) -> None:
        self.put("::".join(map(backticked, node.function.split("::"))) + "(")
        indented = False
        for position, (keyword, argument) in enumerate(zip(node.keywords, node.arguments)):
            if position:
                self.put(", ")
                indented = self.break_if_long(indented)
            self.enclose(f"{backticked(keyword)} = " if keyword else "", argument, "")
        self.indent -= indented
        self.put(")")

"""Blocks as HTML, Markdown and LaTeX. Every name that a user chose is escaped here."""

from __future__ import annotations

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from . import latex
from .blocks import Block, Code, Grid, Math, Sentence, Title
from .numbers import STAR_LEGEND

_VECTOR_COLUMNS = 8
# In an element of its own, a dollar sign cannot pair up with another to start mathematics.
_DOLLAR = "<span>&#36;</span>"


class Markup(ABC):
    separator = "\n\n"

    def render(self, blocks: Sequence[Block]) -> str:
        parts: list[str] = []
        for block in blocks:
            match block:
                case str() if block.strip():
                    parts.append(self.paragraph(self.piece(block)))
                case Title():
                    parts.append(self.paragraph(self.bold(self.piece(block.text))))
                case Code():
                    parts.append(self.paragraph(self.piece(block)))
                case Sentence():
                    line = "".join(self.piece(piece, strip=False) for piece in block.pieces)
                    parts.append(self.item(line) if block.item else self.paragraph(line))
                case Grid():
                    parts.append(self.grid(block))
                    if block.stars:
                        parts.append(self.paragraph(self.code(STAR_LEGEND)))
        return self.separator.join(parts)

    def piece(self, piece: str | Code | Math, strip: bool = True) -> str:
        if isinstance(piece, Math):
            return self.math(piece)
        if isinstance(piece, Code):
            lead = self.escape(piece.lead.lstrip())
            return lead + self.code(re.sub(r" ?\n *", " ", piece.text).strip())
        return self.escape(re.sub(r"\s+", " ", piece.strip() if strip else piece))

    def grid(self, grid: Grid) -> str:
        headers, columns, rows = list(grid.headers), list(grid.columns), grid.rows
        if rows is None and len(headers) > _VECTOR_COLUMNS:  # a long vector reads better downwards
            headers, columns, rows = [""], [[column[0] for column in columns]], headers
        sides = "".join("l" if at in grid.worded else "r" for at in range(len(columns)))
        if rows is not None and any(rows):
            corner = " by ".join(grid.names or ())
            headers, columns, sides = [corner, *headers], [rows, *columns], "l" + sides
        if grid.stars:
            headers, columns, sides = [*headers, ""], [*columns, grid.stars], sides + "l"
        lines = [[self.piece(cell) for cell in line] for line in (headers, *zip(*columns))]
        return self.table(lines[0], lines[1:], sides)

    def paragraph(self, text: str) -> str:
        return text

    def item(self, text: str) -> str:
        return self.paragraph(text)

    def math(self, math: Math) -> str:
        return f"${math.latex}$"

    @abstractmethod
    def escape(self, text: str) -> str: ...

    @abstractmethod
    def bold(self, text: str) -> str: ...

    @abstractmethod
    def code(self, text: str) -> str: ...

    @abstractmethod
    def table(self, header: list[str], body: list[list[str]], sides: str) -> str: ...


class Html(Markup):
    """It sets no colour, so it follows the notebook's theme."""

    separator = "\n"

    def render(self, blocks: Sequence[Block]) -> str:
        return (
            f'<div class="rstyle tex2jax_ignore mathjax_ignore">\n{super().render(blocks)}\n</div>'
        )

    def escape(self, text: str) -> str:
        return html.escape(text).replace("$", _DOLLAR).replace("\\", "<span>\\</span>")

    def paragraph(self, text: str) -> str:
        return f'<div style="margin:0.2em 0">{text}</div>'

    def bold(self, text: str) -> str:
        return f"<strong>{text}</strong>"

    def code(self, text: str) -> str:
        return f'<span style="font-family:monospace">{self.escape(text)}</span>'

    def math(self, math: Math) -> str:
        return self.escape(math.text)

    def table(self, header: list[str], body: list[list[str]], sides: str) -> str:
        def row(cells: list[str], heading: bool) -> str:
            parts = []
            for at, (cell, side) in enumerate(zip(cells, sides)):
                tag = "th" if heading or (at == 0 and side == "l") else "td"
                align = "left" if side == "l" else "right"
                parts.append(f'<{tag} style="text-align:{align}">{cell}</{tag}>')
            return f"<tr>{''.join(parts)}</tr>"

        rows = "\n".join(row(cells, False) for cells in body)
        return (
            '<table style="margin:0.4em 0;width:auto;font-variant-numeric:tabular-nums">\n'
            f"<thead>{row(header, True)}</thead>\n<tbody>\n{rows}\n</tbody>\n</table>"
        )


class Markdown(Markup):
    _SPECIAL = str.maketrans(
        {character: "\\" + character for character in "`*_|~^#"}
        | {"&": "&amp;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
        | {"$": _DOLLAR, "\\": "<span>&#92;</span>"}
    )

    def escape(self, text: str) -> str:
        return text.translate(self._SPECIAL)

    def paragraph(self, text: str) -> str:
        return re.sub(
            r"^([-+])|^(\d+)\.(?= )", lambda m: f"\\{m[1]}" if m[1] else f"{m[2]}\\.", text
        )

    def item(self, text: str) -> str:
        return "- " + self.paragraph(text)

    def bold(self, text: str) -> str:
        return f"**{text}**"

    def code(self, text: str) -> str:
        if "$" in text:  # some notebooks look for mathematics even between backticks
            return f"<code>{self.escape(text)}</code>"
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"

    def table(self, header: list[str], body: list[list[str]], sides: str) -> str:
        rule = [":--" if side == "l" else "--:" for side in sides]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *body))


class Latex(Markup):
    """Plain LaTeX, with no package needed."""

    def escape(self, text: str) -> str:
        return latex.escape(text)

    def paragraph(self, text: str) -> str:
        return r"\noindent " + text

    def item(self, text: str) -> str:
        return r"\noindent\quad " + text

    def bold(self, text: str) -> str:
        return rf"\textbf{{{text}}}"

    def code(self, text: str) -> str:
        return rf"\texttt{{{self.escape(text)}}}"

    def table(self, header: list[str], body: list[list[str]], sides: str) -> str:
        return latex.tabulars(header, body, sides)

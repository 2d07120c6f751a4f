"""Text and tables for pdflatex with no package loaded."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator


def _commands(characters: str, names: str, form: str) -> dict[str, str]:
    return {c: form.format(name) for c, name in zip(characters, names.split(), strict=True)}


_SPELLINGS = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {"~": r"$\sim$", "[": "{[}", "]": "{]}", "*": "{*}", '"': r"\texttt{\char34}"}
    | _commands(
        "^\\<>|`'°µ€£¥¢‰§¶©®™…–—‘’“”¿¡†‡•½¼¾",
        "asciicircum backslash less greater bar asciigrave quotesingle degree mu euro sterling "
        "yen cent perthousand section paragraph copyright registered trademark ellipsis endash "
        "emdash quoteleft quoteright quotedblleft quotedblright questiondown exclamdown dagger "
        "daggerdbl bullet onehalf onequarter threequarters",
        r"\text{}{{}}",
    )
    | _commands("ßæÆœŒøØłŁı", "ss ae AE oe OE o O l L i", r"\{}{{}}")
    | _commands(
        "αβγδεϵζηθϑικλμνξπρσςτυφϕχψωΓΔ∆ΘΛΞΠΣΥΦΨΩ",
        "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu "
        "nu xi pi rho sigma varsigma tau upsilon varphi phi chi psi omega Gamma Delta Delta Theta "
        "Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
        r"$\{}$",
    )
    | _commands(
        "≥≤⩾⩽≠≈≡∼∝±∓×÷·⋅∞√∑∏∫∂∇∈∩∪∅→←↔↑↓⇒≪≫«»ℓ¬",
        "geq leq geq leq neq approx equiv sim propto pm mp times div cdot cdot infty surd sum "
        "prod int partial nabla in cap cup emptyset rightarrow leftarrow leftrightarrow uparrow "
        "downarrow Rightarrow ll gg ll gg ell neg",
        r"$\{}$",
    )
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο‐‑⁄‚", "ABEZHIKMNOPTXo--/,"))
    | {"−": "$-$", "′": "$'$", "″": "$''$", "„": ",,"}
    # The default fonts lack these letters, so they get their usual spellings.
    | {"ð": "dh", "Ð": "Dh", "þ": "th", "Þ": "Th", "đ": "dj", "Đ": "Dj"}
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328",
        "`'^~=u.\"rHvdccc",
    )
)
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}

_ROWS_TO_A_PAGE = 36  # at 12 points, the standard classes hold 37 lines
_LONGEST_LABEL = 40
# In characters of a 10-point font: what fits on the paper, and the space between two columns.
_PAGE_WIDTH, _GAP = 84, 2.4


def escape(text: str) -> str:
    letters: list[str] = []
    takes_accent = False
    for character in unicodedata.normalize("NFC", text):
        parts = unicodedata.normalize("NFD", character)
        for part in parts if _is_letter(parts[0]) else character:
            if part in _ACCENTS and takes_accent:
                base = r"\i" if letters[-1] == "i" else letters[-1]
                letters[-1] = rf"\{_ACCENTS[part]}{{{base}}}"
            else:
                letters.append(_spelling(part))
                takes_accent = _is_letter(part)
    return re.sub("-(?=-)", "-{}", "".join(letters))


def _is_letter(character: str) -> bool:
    return character.isalpha() and (character.isascii() or character in _SPELLINGS)


def _spelling(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if " " <= character <= "~":
        return character
    if unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return ""
    if (plain := unicodedata.normalize("NFKC", character)) != character:
        script = _SCRIPTS.get(unicodedata.decomposition(character).split()[0])
        return rf"\{script}{{{escape(plain)}}}" if script else escape(plain)
    # XeLaTeX and LuaLaTeX can set any character. pdflatex shows its code, and does not stop.
    return rf"{{\ifdefined\Umathchar {character}\else[U+{ord(character):04X}]\fi}}"


def tabulars(header: list[str], body: list[list[str]], sides: str) -> str:
    """A tabular cannot break, so a large table becomes several, each with the header and labels."""
    widths = [max(map(_width, column)) for column in zip(header, *body)]
    formats, heights = list(sides), [1] * len(body)
    if sides.startswith("l") and widths[0] > _LONGEST_LABEL:
        formats[0], widths[0] = f"p{{{_LONGEST_LABEL // 2}em}}", _LONGEST_LABEL
        heights = [math.ceil(1.5 * _width(row[0]) / _LONGEST_LABEL) or 1 for row in body]
        body = [[_breakable(row[0]), *row[1:]] for row in body]
    labels = [0] if sides.startswith("l") else []
    room = _PAGE_WIDTH - sum(widths[at] + _GAP for at in labels)
    sizes = [width + _GAP for width in widths]
    if sides.endswith("rl"):  # stars stay beside their p-values
        sizes[-2:] = sizes[-2] + sizes[-1], 0
    parts = []
    for columns in _runs(sizes, room, len(labels)):
        shown = [*labels, *columns]
        for rows in _runs([*map(float, heights)], _ROWS_TO_A_PAGE - 2, 0):
            cells = [header, *(body[row] for row in rows)]
            first, *rest = (" & ".join(line[at] for at in shown) + r" \\" for line in cells)
            begin = rf"\noindent\begin{{tabular}}{{{''.join(formats[at] for at in shown)}}}"
            rule = r"\hline"
            parts.append("\n".join([begin, rule, first, rule, *rest, rule, r"\end{tabular}"]))
    return "\n\n".join(parts)


def _runs(sizes: list[float], room: float, start: int) -> Iterator[range]:
    """Neighbours that fit in the room together."""
    used = 0.0
    for at in range(start, len(sizes)):
        if used and sizes[at] and used + sizes[at] > room:
            yield range(start, at)
            start, used = at, 0.0
        used += sizes[at]
    yield range(start, len(sizes))


def _width(cell: str) -> int:
    """About how many characters show."""
    return len(re.sub(r"[{}$]", "", re.sub(r"\\(?:[A-Za-z]+|.)", "x", cell)))


def _breakable(label: str) -> str:
    return r"\raggedright " + re.sub(r"(:|\\_|(?<!\\)\.)", r"\1\\allowbreak{}", label)

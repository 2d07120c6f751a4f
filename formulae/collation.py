"""The order in which R sorts text in an English locale, the same on every machine."""

from __future__ import annotations

import unicodedata

_PUNCTUATION = "\t\n\r _-–—,;:!?.'\"()[]{}@*/\\&#%`^°+±÷×<=>|~−≤≥$£¥€"
_LETTER_FORMS = {"ø": "o", "æ": "ae", "œ": "oe", "đ": "d", "ł": "l"}
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0327\u0328\u0304"
# Punctuation is moved below the digits, in its own order, and accents are left out.
_BASE_FORM = str.maketrans(
    {mark: chr(rank) for rank, mark in enumerate(_PUNCTUATION)}
    | {str(digit): chr(len(_PUNCTUATION) + digit) for digit in range(10)}
    | _LETTER_FORMS
    | dict.fromkeys(_ACCENTS, "")
)
_ACCENT_RANK = str.maketrans({mark: chr(0x300 + rank) for rank, mark in enumerate(_ACCENTS)})


def collation_key(text: str) -> tuple[str, str, str]:
    """Letters decide first, then accents, then case, with lower case first: a A b B."""
    split = unicodedata.normalize("NFKD", text)
    folded = split.casefold()
    return folded.translate(_BASE_FORM), folded.translate(_ACCENT_RANK), split.swapcase()

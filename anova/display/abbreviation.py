"""Short column names, as R's tables make them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

# Which characters go, and whether only from the end of a word. No word loses its first.
_ROUNDS = (
    ("[aeiou]", True),
    ("[aeiou]", False),
    ("[a-z]", True),
    ("[a-z]", False),
    ("[^ ]", False),
)


def abbreviated(names: Sequence[str], length: int = 4) -> list[str]:
    """Each name cut down towards `length`, or less far where two would then be the same."""
    short = [_shortened(name, length) for name in names]
    for longer in range(length + 1, max(map(len, names), default=0) + 1):
        counts = Counter(short)
        short = [_shortened(n, longer) if counts[s] > 1 else s for n, s in zip(names, short)]
    return short


@lru_cache(maxsize=1024)
def _shortened(name: str, length: int) -> str:
    letters = list(name.strip())
    for droppable, only_last in _ROUNDS:
        for at in range(len(letters) - 1, 0, -1):
            is_last = letters[at + 1 : at + 2] in ([], [" "])
            is_long = len(letters) - letters.count(" ") > length
            may_go = letters[at - 1] != " " and (is_last or not only_last)
            if is_long and may_go and re.match(droppable, letters[at]):
                del letters[at]
    while len(letters) > length and " " in letters:
        del letters[len(letters) - 1 - letters[::-1].index(" ")]
    return "".join(letters)

"""The default curves, and how a series can end.

They stand apart from the search, which is slow to import and is loaded when first needed.
"""

from __future__ import annotations

from enum import IntEnum

LINE = "y ~ a * x + h"
BINDING = "y ~ a * x + h + c * x/(d + x)"


class Status(IntEnum):
    OK = 0
    NOT_CONVERGED = 1
    TOO_FEW_POINTS = 2
    TOO_FEW_X = 3
    NOT_FINITE = 4
    NEGATIVE_X = 5
    NEGATIVE_WEIGHT = 6
    UNDEFINED = 7
    WORSE = 8

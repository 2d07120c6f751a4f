"""The functions that a formula can call.

To add one, write it in the module that suits it, under `@r_function("name")`.
"""

from . import bases, contrasts, conversions, factors, maths, summaries, vectors
from .maths import ELEMENTWISE
from .registry import FUNCTIONS, State

__all__ = [
    "ELEMENTWISE",
    "FUNCTIONS",
    "State",
    "bases",
    "contrasts",
    "conversions",
    "factors",
    "maths",
    "summaries",
    "vectors",
]

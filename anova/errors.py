"""The errors that users catch. They are defined beside the formulas, which raise them too."""

from ..formulae.errors import (
    ComparisonError,
    ConvergenceError,
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
)

__all__ = [
    "ComparisonError",
    "ConvergenceError",
    "DataError",
    "FormulaError",
    "ModelWarning",
    "RStyleError",
]

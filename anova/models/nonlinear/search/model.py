"""What the search is asked to fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..curve import Curve


@dataclass(frozen=True, eq=False)
class Model:
    """A curve, with bounds for all its unknowns and start values for any."""

    curve: Curve
    bounds: Mapping[str, tuple[float, float]]
    start: Mapping[str, float]
    any_sign: bool = False  # whether d in x/(d + x) may be negative without being told so

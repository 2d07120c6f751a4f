"""What the search is asked to fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .....formulae.records import record
from ..curve import Curve


@record
class Model:
    """A curve, with bounds for all its unknowns and start values for any."""

    curve: Curve
    bounds: Mapping[str, tuple[float, float]]
    start: Mapping[str, float]
    any_sign: bool = False  # whether d in x/(d + x) may be negative without being told so
    at_peaks: bool = False  # whether b in b * exp(k * x) is measured as peaks.py says


class Effort(NamedTuple):
    """How hard the search tries."""

    patience: int = 1  # multiplies the number of dips that are polished
    settled: float = 1e-12  # the relative fall in RSS at which a series is done


USUAL = Effort()
PATIENT = Effort(patience=5)
ROUGH = Effort(settled=1e-5)  # where only the RSS is wanted, for a p-value

"""A curve near its estimates, for many series at once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .....formulae.arrays import Floats, Mask
from ..curve import Curve, settle_limits
from ..graph import Values
from .batch import Basis, Batch
from .landmarks import Role
from .marks import extent, marks, parameter_values
from .structure import structure_of


def _values(curve: Curve, batch: Batch, estimates: Floats) -> Values:
    return {**batch.inputs, **dict(zip(curve.unknowns, estimates[:, None]))}


def _columns(curve: Curve, steps: Sequence[int], batch: Batch, estimates: Floats) -> list[Floats]:
    results = curve.graph.evaluate(steps, _values(curve, batch, estimates))
    return [result + np.zeros((len(batch.y), 1)) for result in results]


@np.errstate(all="ignore")
def values_at(curve: Curve, batch: Batch, estimates: Floats) -> Floats:
    """The fitted values, given estimates of shape (unknowns, series)."""
    return _columns(curve, [curve.value], batch, estimates)[0]


@np.errstate(all="ignore")
def slope_basis(curve: Curve, batch: Batch, estimates: Floats) -> Basis:
    """The QR factors of the weighted slopes, which are a curve's design matrix."""
    slopes = [settle_limits(slope) for slope in _columns(curve, curve.gradient, batch, estimates)]
    return Basis(slopes if batch.root_weights is None else [s * batch.root_weights for s in slopes])


@np.errstate(all="ignore")
def outside_range(curve: Curve, batch: Batch, estimates: Floats) -> dict[str, Mask]:
    """For each parameter that places a half-way point or a peak: is that beyond the data?"""
    structure, values = structure_of(curve, batch.varying), _values(curve, batch, estimates)
    outside = {}
    for name, landmark in structure.landmarks.items():
        if landmark.role in (Role.BALANCE, Role.PLACE):
            own = values[name][0]
            at_points = parameter_values(
                structure, name, marks(structure, name, values, batch.y), values
            )
            if not (landmark.is_location or landmark.logged):
                own, at_points = np.abs(own), np.abs(at_points)
            least, most = extent(np.nan_to_num(at_points, nan=np.nan))
            outside[name] = (own < least) | (own > most)
    return outside

"""A curve near its estimates, for many series at once."""

from __future__ import annotations

import numpy as np

from .....formulae.arrays import Floats, Mask
from ..curve import settle_limits
from ..graph import Values
from .batch import Basis, Batch
from .landmarks import Role
from .marks import extent, marks, parameter_values
from .model import Model
from .peaks import fitted_structure, peak_key, peaks_of
from .structure import Structure


def _at(model: Model, batch: Batch, estimates: Floats) -> tuple[Structure, Values]:
    structure = fitted_structure(model, batch)
    values = {**batch.inputs, **dict(zip(model.curve.unknowns, estimates[:, None]))}
    return structure, values | peaks_of(structure, values)


def _columns(model: Model, batch: Batch, estimates: Floats, of_slopes: bool) -> list[Floats]:
    structure, values = _at(model, batch, estimates)
    curve = structure.curve
    results = curve.graph.evaluate(curve.gradient if of_slopes else [curve.value], values)
    return [result + np.zeros((len(batch.y), 1)) for result in results]


@np.errstate(all="ignore")
def peaks_at(model: Model, batch: Batch, estimates: Floats) -> Floats:
    """The peak at which each estimate is measured, or 0 for one that is as written."""
    values, none = _at(model, batch, estimates)[1], np.zeros_like(estimates[:1])
    return np.concatenate([values.get(peak_key(name), none) for name in model.curve.unknowns])


@np.errstate(all="ignore")
def values_at(model: Model, batch: Batch, estimates: Floats) -> Floats:
    """The fitted values, given estimates of shape (unknowns, series)."""
    return _columns(model, batch, estimates, of_slopes=False)[0]


@np.errstate(all="ignore")
def slope_basis(model: Model, batch: Batch, estimates: Floats) -> Basis:
    """The QR factors of the weighted slopes, which are a curve's design matrix."""
    slopes = [settle_limits(slope) for slope in _columns(model, batch, estimates, of_slopes=True)]
    return Basis(slopes if batch.root_weights is None else [s * batch.root_weights for s in slopes])


@np.errstate(all="ignore")
def outside_range(model: Model, batch: Batch, estimates: Floats) -> dict[str, Mask]:
    """For each parameter that places a half-way point or a peak: is that beyond the data?"""
    structure, values = _at(model, batch, estimates)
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

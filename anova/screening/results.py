"""Everything that a comparison or a screen reports, computed once."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...formulae.arrays import Floats, Mask
from ...formulae.errors import ComparisonError, ConvergenceError, DataError, RStyleError
from ...formulae.frame import training_evaluator
from ..display import curves as layout
from ..models.nonlinear.fit import CurveModel
from ..models.nonlinear.optimise import point_at
from ..models.nonlinear.rows import problem_of, read_rows
from ..models.nonlinear.search.grid import Limit
from ..models.nonlinear.search.local import outside_range
from ..models.nonlinear.search.peaks import LARGEST_PEAK, as_written, fitted_structure, spelt_out
from ..models.origin import Origin, Source
from .calibration import calibrate
from .fitting import CurveFits, PairFits, Progress
from .nesting import require_nested
from .pair import Pair
from .reading import Experiment
from .series import Points
from .uncertainty import standard_errors
from .vocabulary import Status

_STATUS_WORDS = {
    Status.OK: "ok",
    Status.NOT_CONVERGED: "not converged",
    Status.TOO_FEW_POINTS: "too few points",
    Status.TOO_FEW_X: "too few distinct x",
    Status.NOT_FINITE: "infinite value",
    Status.NEGATIVE_X: "negative x",
    Status.NEGATIVE_WEIGHT: "negative weight",
    Status.UNDEFINED: "curve undefined",
    Status.WORSE: "full model fits worse",
}
_FAILURES = {
    Status.TOO_FEW_POINTS: DataError(
        "There are too few points: the test needs more complete ones than the full model has "
        "parameters."
    ),
    Status.TOO_FEW_X: DataError(
        "There are too few distinct x: the full model needs at least as many as it has parameters."
    ),
    Status.NOT_FINITE: DataError(
        "x, y or a weight is infinite.",
        "Correct that value. If the weights divide by 0, leave weights out: the noise is then "
        "learnt from the data.",
    ),
    Status.NEGATIVE_X: DataError(
        "x has negative values, which would put the pole of x/(d + x) among the data.",
        "If x is a log concentration, give the concentration itself, such as 10**x for log10.",
    ),
    Status.NEGATIVE_WEIGHT: DataError(
        "Weights cannot be negative.",
        "A weight is a precision: 1/variance. Without weights, the noise is learnt from the data.",
    ),
    Status.UNDEFINED: ConvergenceError(
        "A curve is undefined for these x, whatever its parameters.",
        "Check the formulas, the bounds and the start.",
    ),
    Status.WORSE: ComparisonError(
        "The full model fits worse than the reduced one, so it does not contain that fit.",
        "Check that the bounds allow the reduced curve, or give a start.",
    ),
}
_LIMIT_WORDS = {
    Limit.ZERO: "-> 0",
    Limit.INFINITY: "-> infinity",
    Limit.MINUS_INFINITY: "-> -infinity",
    Limit.FASTEST: "at the fastest rhythm that x can show",
}


class Results:
    """Both fits, the tests and the notes, for every series."""

    def __init__(self, pair: Pair, experiment: Experiment, calibrated: bool, progress: Progress):
        self.pair, self.experiment = pair, experiment
        self.fits = fits = PairFits(pair, experiment.series, progress)
        require_nested(fits)
        self.calibration = calibrate(fits, progress)
        fits.status[self.calibration.is_doubtful] = Status.NOT_CONVERGED
        self.decided_by = "calibrated p" if calibrated else "textbook p"
        self.deciding_p = self.calibration.p if calibrated else fits.p_value
        self.status = np.array(list(_STATUS_WORDS.values()), object)[fits.status]
        self.status[list(experiment.faults)] = list(experiment.faults.values())
        self.at_limit = np.asarray(fits.full.limits.any(axis=0) & ~_on_bound(fits.full).any(axis=0))
        outside = self._outside_range()
        self.is_outside = np.any([np.zeros(len(self.status), bool), *outside.values()], axis=0)
        self.notes = _notes(fits.full, outside)

    @cached_property
    def errors(self) -> Floats:
        peaks = self.fits.full.peaks
        errors = as_written(standard_errors(self.fits, self.calibration), peaks)
        return np.where(self.at_limit | (np.abs(peaks) > LARGEST_PEAK), np.nan, errors)

    def _outside_range(self) -> dict[str, Mask]:
        """Where each half-way point is beyond the data."""
        fits, full, tested = self.fits, self.pair.full, self.fits.tested
        outside: dict[str, Mask] = {}
        for some, _, points in fits.data.take(tested).batches():
            series, batch = tested[some], full.batch(points)
            at = full.model, batch, fits.full.estimates[:, series]
            for name, beyond in outside_range(*at).items():
                outside.setdefault(name, np.zeros(len(fits.data), bool))[series] = beyond
        return outside

    def failure(self, position: int) -> RStyleError | None:
        """Why a series has no test."""
        if position in self.experiment.faults:
            return DataError(self.experiment.faults[position] + ".")
        error = _FAILURES.get(Status(self.fits.status[position]))
        return error and type(error)(error.cause, error.cure)

    def assumptions(self, on_means: bool) -> str:
        """What the calibrated p takes the noise to be."""
        return layout.assumptions(self.calibration.noise, on_means, self.calibration.is_simulated)

    def table(self, series: slice, verdicts: dict[str, Any]) -> pd.DataFrame:
        fits = self.fits
        columns: dict[str, Any] = {"n": fits.data.sizes}
        for role, own in (("reduced", fits.reduced), ("full", fits.full)):
            estimates = own.written(slice(None))
            columns |= {f"{role}_{n}": row for n, row in zip(own.candidate.names, estimates)}
            columns[f"rss_{role}"] = own.rss
        columns |= {"F": fits.f, "p_value": fits.p_value, "p_calibrated": self.calibration.p}
        columns |= verdicts | {"status": self.status, "note": self.notes}
        columns |= {f"se_full_{name}": row for name, row in zip(self.pair.full.names, self.errors)}
        columns["outside_range"] = self.is_outside
        return pd.DataFrame(
            {
                name: values[series] if np.ndim(values) else values
                for name, values in columns.items()
            },
            self.experiment.names[series].copy(deep=True),
            copy=True,
        )

    def model(self, own: CurveFits, position: int) -> CurveModel:
        """One series' fit, as `nls` would have made it."""
        experiment, candidate, model = self.experiment, own.candidate, own.candidate.model
        data, points = experiment.series, experiment.series.places_of(np.array([position]))
        places = experiment.places[points]
        table = pd.DataFrame(
            {"x": data.x[points], "y": experiment.y[places]},
            experiment.index[places % len(experiment.index)],
        )
        weights = None if data.weights is None else data.weights[points]
        evaluator = training_evaluator(table, candidate.functions)
        tree, curve, peaks = candidate.tree, model.curve, own.peaks[:, position]
        if (kept := np.round(peaks) * (np.abs(peaks) > LARGEST_PEAK)).any():
            batch = candidate.batch(Points(data.x[points, None], data.y[points, None], None))
            tree, curve = spelt_out(tree, fitted_structure(model, batch), kept)
        frame, inputs = read_rows(tree, curve, evaluator, None, weights)
        problem = problem_of(curve, frame, inputs, *np.array(list(model.bounds.values())).T)
        source = Source(table, candidate.functions)
        origin = Origin.of("nls", tree.label, source, None, weights)
        estimates = as_written(own.estimates[:, position], peaks - kept)
        with np.errstate(all="ignore"):
            point = point_at(problem, estimates)
        return CurveModel(
            tree,
            frame,
            origin,
            problem,
            estimates,
            float(own.rss[position]),
            int(own.iterations[position]),
            point.offset if point else np.nan,
        )


def _on_bound(fits: CurveFits) -> Mask:
    bounds: Floats = np.array(list(fits.candidate.model.bounds.values()))
    return np.asarray((fits.estimates == bounds[:, :1]) | (fits.estimates == bounds[:, 1:]))


def _notes(fits: CurveFits, outside: dict[str, Mask]) -> NDArray[np.object_]:
    """For each series, the parameters that ended at a limit or beyond the data, in words."""
    notes = np.full(len(fits.rss), "", object)
    each = zip(fits.candidate.names, fits.limits, _on_bound(fits), fits.peaks)
    for name, limits, on_bound, peaks in each:
        cases = {words: (limits == limit) & ~on_bound for limit, words in _LIMIT_WORDS.items()}
        cases["at its bound"] = on_bound
        cases["outside the tested range"] = outside.get(name, False) & (limits == 0) & ~on_bound
        cases["too near 0 to show"] = (peaks > LARGEST_PEAK) & ~on_bound
        cases["too large to show"] = (peaks < -LARGEST_PEAK) & ~on_bound
        for words, there in cases.items():
            if there.any():
                notes[there] += f", {name} {words}"
    notes[:] = [note[2:] for note in notes]
    notes[fits.rss == 0] = "perfect fit"
    notes[np.isnan(fits.rss)] = ""
    return notes

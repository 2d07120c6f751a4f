"""The parameters of the errors: the best ones, and how well the data determine them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import ConvergenceError, quoted, warn
from ....formulae.records import record
from ...numerics.rounding import EPSILON
from .errors import Errors
from .likelihood import Profile

_STEP = 1e-4  # for differences, in units of a parameter's scale
_FLAT = 1e-5  # a change in the log-likelihood that is as good as none
_RESTARTS = 3
_FEW_ROWS = 20_000  # with more, the likelihood has one sharp peak, and climbing is dear
_NEAR_ENOUGH = 0.05


@np.errstate(all="ignore")
def best_parameters(profile: Profile, start: Floats | None = None) -> Floats:
    errors, trials = profile.errors, profile.errors.trials
    if not errors.is_free.any():
        return trials[0]
    if start is not None or len(trials) == 1:
        return _climb(profile, trials[0] if start is None else start)
    first = max(trials, key=profile.value)
    found = [_climb(profile, first)]
    # The trials were judged under other variances than the best, which can hide a second peak.
    if errors.is_free[1:].any() and len(profile.now) <= _FEW_ROWS:
        for other in _other_starts(errors):
            with contextlib.suppress(ConvergenceError):
                found.append(_climb(profile, other))
    return max(found, key=profile.value)


def _other_starts(errors: Errors) -> Iterator[Floats]:
    """A strong correlation, and then with it each of a few groups as the most precise."""
    by_size = sorted(errors.trials, key=lambda trial: trial[0])
    strong = by_size[-1 - len(by_size) // 5]
    yield strong
    for each, own in errors.parts:
        for group in range(len(each.names) if each.is_ratio and len(each.names) <= 4 else 0):
            logs, start = -1.0 * (np.arange(len(each.names)) == group), strong.copy()
            start[own] = logs - logs[0]
            yield start


def _climb(profile: Profile, start: Floats) -> Floats:
    from scipy.optimize import minimize

    errors, free = profile.errors, profile.errors.is_free
    parameters, scales = start.copy(), errors.scales[free]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        parameters[free] = scaled * scales
        value, slopes = profile.value_and_slopes(parameters)
        if not (np.isfinite(value) and np.isfinite(slopes).all()):
            return 1e10, np.zeros(len(scaled))
        return -value / errors.length, -slopes[free] * scales / errors.length

    bounds = errors.bounds[free] / scales[:, None]
    at = np.clip(parameters[free] / scales, *bounds.T)
    for _ in range(_RESTARTS):
        found = minimize(
            loss,
            at,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds.tolist(),
            options={"ftol": 1e-15, "gtol": 1e-9, "maxcor": 30, "maxiter": 1000},
        )
        at = found.x
        pushed = np.clip(at - found.jac, *bounds.T) - at
        if np.abs(pushed).max() < 1e-5 and found.fun < 1e10:
            break
    else:
        raise _no_maximum(profile, int(np.flatnonzero(free)[np.abs(pushed).argmax()]))
    parameters[free] = at * scales
    return parameters


@np.errstate(all="ignore")
def check_maximum(profile: Profile, parameters: Floats) -> None:
    """Refuse a variance that the data do not fix, and warn of a correlation that runs off to 1."""
    errors, best = profile.errors, profile.value(parameters)
    for each, own in errors.parts:
        steps = np.diag(errors.scales * np.where(parameters > 0, 1, -1) * errors.is_free)[own]
        is_few = np.bincount(each.group) < profile.width
        for at in np.flatnonzero(is_few | (np.abs(parameters[own]) > 5 * each.scale)).tolist():
            # The first group's sd is sigma itself, so it changes when all the other ratios do.
            step = np.abs(steps).sum(axis=0) if each.is_ratio and not at else steps[at]
            if step.any() and not profile.value(parameters + step) < best - _FLAT:
                raise _no_maximum(profile, own.start + at)
    if errors.correlation and errors.is_free[0]:
        nearest = np.abs(errors.between(parameters, profile.gaps)[0]).max()
        further = parameters.copy()
        further[0] += np.sign(further[0])
        if nearest > 0.99 and not profile.value(further) < best - _FLAT:
            warn(
                "The correlation is estimated at its limit, as for errors that wander and never "
                "return. The intercept and sigma then have no meaning. Look for a missing trend, "
                "or model the changes from one time to the next."
            )


def _no_maximum(profile: Profile, at: int) -> ConvergenceError:
    for each, own in profile.errors.parts:
        if own.start <= at < own.stop:
            name = each.names[at - own.start]
            return ConvergenceError(
                f"The likelihood has no maximum in {quoted([name])} of "
                f"{each.specification.function}(): the model can fit some rows exactly, so their "
                "variance is undetermined, or shrinks towards 0.",
                "Look for a group with one row or with equal responses, and use fewer variances.",
            )
    return ConvergenceError(
        "The likelihood has no maximum in the correlation.", "The series may be too short."
    )


@record
class Uncertainty:
    """For the free parameters and then log sigma."""

    covariance: Floats
    std_errors: Floats  # R's, unless its numerical error is more than slight
    slopes: Floats  # in each of them, of the effects' covariance matrix over its present value

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, profile: Profile, parameters: Floats) -> Uncertainty | None:
        """From the curvature of the likelihood; None if it is flat in some direction."""
        errors, centre = profile.errors, profile.whitened(parameters)
        free, r = errors.is_free, centre.triangle[:-1, :-1]

        def slopes_of(function: Callable[[Floats], Floats | float]) -> Floats:
            steps = np.diag(_STEP * errors.scales)[free]
            changes = [
                np.subtract(function(parameters + s), function(parameters - s)) for s in steps
            ]
            shape = np.shape(function(parameters))
            return np.asarray(np.reshape(changes, (len(steps), *shape)) / (2 * _STEP))

        def unscaled_covariance(at: Floats) -> Floats:
            there = profile.whitened(at)
            root = np.linalg.solve(there.triangle[:-1, :-1].T, r.T)
            return np.asarray(root.T @ root * np.exp(2 * (there.level - centre.level)))

        scales = errors.scales[free]
        curvature = -slopes_of(lambda at: profile.value_and_slopes(at)[1][free] * scales)
        curvature = (curvature + curvature.T) / 2
        if not np.isfinite(curvature).all() or (np.linalg.eigvalsh(curvature) < _FLAT).any():
            return None
        # Sigma holds the parameters only through the gap between its log and its best value.
        length, reml = errors.length, profile.reml
        lean = np.append(slopes_of(lambda at: profile.whitened(at).log_sigma(length, reml)), -1)
        own = np.pad(curvature, (0, 1))
        shared = 2 * centre.observations(length, reml) * np.outer(lean, lean)
        scales = np.append(scales, 1)
        covariance = np.linalg.inv(own + shared) * np.outer(scales, scales)
        point = np.append(parameters[free], centre.log_sigma(length, reml))
        stepped = np.linalg.pinv(own + shared * _step_effect(point, lean / scales), hermitian=True)
        exact, as_in_r = np.sqrt(covariance.diagonal()), np.sqrt(stepped.diagonal()) * scales
        slopes = slopes_of(unscaled_covariance) / scales[:-1, None, None]
        return cls(
            covariance,
            as_in_r if np.allclose(as_in_r, exact, _NEAR_ENOUGH, 0) else exact,
            np.concatenate([slopes, [2 * np.eye(len(r))]]),
        )

    @np.errstate(all="ignore")
    def satterthwaite(self, spread: Floats) -> Floats:
        """The df of the chi-square that varies as much as each row's estimated variance does."""
        slopes = np.einsum("kij,ij->ik", spread @ self.slopes, spread)
        variances = np.einsum("ij,ij->i", spread, spread)
        return np.asarray(
            2 * variances**2 / np.einsum("ik,ik->i", slopes @ self.covariance, slopes)
        )


def _step_effect(point: Floats, lean: Floats) -> Floats:
    """The factor by which one-sided differences, with nlme's steps, change each mixed derivative.

    ?glsControl and ?fdHess give the steps. The effect is tiny, but a power and sigma can be so
    closely tied that it moves their intervals by a percent or two, and lectures show those.
    """
    moves = lean * EPSILON ** (1 / 3) * np.maximum(np.abs(point), 0.05)
    return np.asarray(1 + np.add.outer(moves, moves) * (1 - np.eye(len(point))))

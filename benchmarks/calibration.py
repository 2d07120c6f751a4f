"""The size and power of the calibrated p, by curve pair, design and noise, on simulated series.

    python benchmarks/calibration.py [screens] [singles] [--seed N] [--times N]

Size is the share of null series with p < 0.05. Power is for an effect that is 4.2 standard errors
long, beside the reduced curve, under the true variances. It takes about five minutes on one core.
"""

import argparse
import itertools
from typing import NamedTuple

import numpy as np
from measure import print_table

from rstyle.anova import compare_models, screen

NULLS, EFFECTS = 4000, 500  # in each screen
ALONE_BY_FORMULA, ALONE_BY_SIMULATION = 300, 50  # null series of each design, compared one by one


class Case(NamedTuple):
    reduced: str
    full: str
    null: object  # the reduced curve, in u = x/max(x)
    extra: object  # the shape that an effect adds to it
    tangents: object  # the reduced model's slopes, which absorb part of the effect
    by_formula: bool = False


def line(u):
    return [u**0, u]


PAIRS = {
    "Line, binding": Case(
        "y ~ a * x + h",
        "y ~ a * x + h + c * x/(d + x)",
        lambda u: 0.1 + u,
        lambda u: u / (0.1 + u),
        line,
        True,
    ),
    "Line, exponential": Case(
        "y ~ a * x + h",
        "y ~ a * x + h + c * exp(-k * x)",
        lambda u: 0.1 + u,
        lambda u: 1 - np.exp(-6 * u),
        line,
        True,
    ),
    "Flat, logistic": Case(
        "y ~ h",
        "y ~ b + (t - b)/(1 + (x/E)^n)",
        lambda u: 1 + 0 * u,
        lambda u: -(u**2) / (0.04 + u**2),
        lambda u: [u**0],
    ),
    "Line, peak": Case(
        "y ~ a * x + h",
        "y ~ a * x + h + A * exp(-(x - m)^2/(2 * s^2))",
        lambda u: 0.1 + u,
        lambda u: np.exp(-((u - 0.3) ** 2) / 0.03),
        line,
    ),
    "Michaelis-Menten, inhibition": Case(
        "y ~ V * x/(K + x)",
        "y ~ V * x/(K + x * (1 + x/Ki))",
        lambda u: u / (0.1 + u),
        lambda u: -(u**3) / (0.1 + u) ** 2,
        lambda u: [u / (0.1 + u), u / (0.1 + u) ** 2],
    ),
    "Decay, plateau": Case(
        "y ~ A * exp(-k * x)",
        "y ~ A * exp(-k * x) + h",
        lambda u: np.exp(-3 * u),
        lambda u: u**0,
        lambda u: [np.exp(-3 * u), u * np.exp(-3 * u)],
    ),
}
DESIGNS = {
    "12 dilutions": 2.0 ** np.arange(12) / 20,
    "16 even": np.arange(1.0, 17),
    "8 in triplicate": np.repeat(np.geomspace(1, 100, 8), 3),
}
NOISES = {  # the standard deviation at each mean, and the share of variance that replicates share
    "constant": (lambda mean: 0.02 + 0 * mean, 0),
    "proportional": (lambda mean: 0.05 * mean, 0),
    "counts": (lambda mean: 0.03 * np.sqrt(mean), 0),
    "floor and share": (lambda mean: np.hypot(0.008, 0.04 * mean), 0),
    "shared": (lambda mean: 0.02 + 0 * mean, 0.5),
}
LENGTH = 4.2  # of the effect, in standard errors


def simulate(case, x, noise, nulls, effects, rng):
    """A column for each series, the nulls first."""
    u, (spread, share) = x / x.max(), noise
    _, place, counts = np.unique(x, return_inverse=True, return_counts=True)
    sd = spread(case.null(u)) * np.sqrt(1 + share * (counts[place] - 1))
    design, extra = np.column_stack(case.tangents(u)) / sd[:, None], case.extra(u) / sd
    left = extra - design @ np.linalg.lstsq(design, extra, rcond=None)[0]
    sizes = LENGTH / np.linalg.norm(left) * (np.arange(nulls + effects) >= nulls)
    mean = case.null(u)[:, None] + case.extra(u)[:, None] * sizes
    own, common = rng.normal(size=(2, *mean.shape))
    return mean + spread(mean) * (np.sqrt(1 - share) * own + np.sqrt(share) * common[place])


def settings(noise):
    """The designs that a kind of noise applies to."""
    return {name: x for name, x in DESIGNS.items() if not noise[1] or len(set(x)) < len(x)}


def cell(is_flagged, is_null):
    return f"{np.mean(is_flagged[is_null]):.1%} / {np.mean(is_flagged[~is_null]):.0%}"


def screen_rows(rng):
    for (pair, case), (design, x) in itertools.product(PAIRS.items(), DESIGNS.items()):
        cells = []
        for noise in (noise for noise in NOISES.values() if design in settings(noise)):
            y = simulate(case, x, noise, NULLS, EFFECTS, rng)
            p = screen(x, y, reduced=case.reduced, full=case.full).to_frame()["p_calibrated"]
            cells.append(cell(p.to_numpy() < 0.05, np.arange(len(p)) < NULLS))
        yield pair, design, *cells, *[""] * (len(NOISES) - len(cells))


def single_rows(rng, times):
    """A simulated p takes too long for a cell to each design, so the designs are pooled."""
    for pair, case in PAIRS.items():
        total, cells = (
            3 * times * (ALONE_BY_FORMULA if case.by_formula else ALONE_BY_SIMULATION),
            [],
        )
        for noise in NOISES.values():
            said, is_null, nulls = [], [], total // len(settings(noise))
            for x in settings(noise).values():
                for j, y in enumerate(simulate(case, x, noise, nulls, nulls // 10, rng).T):
                    said.append(
                        compare_models(x, y, reduced=case.reduced, full=case.full).significant
                    )
                    is_null.append(j < nulls)
            cells.append(cell(np.array(said), np.array(is_null)))
        yield pair, f"{total:,}", *cells


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="screens|singles")
    parser.add_argument("--seed", type=int, default=33550336)
    parser.add_argument("--times", type=int, default=1, help="multiplies the single series")
    args = parser.parse_args()
    if not set(args.parts) <= {"screens", "singles"}:
        parser.error("the parts are screens and singles")
    first, second = np.random.default_rng(args.seed).spawn(2)
    if "screens" in args.parts or not args.parts:
        print_table("Screens: size / power", ("Curves", "Design", *NOISES), screen_rows(first))
    if "singles" in args.parts or not args.parts:
        header = "Curves", "Nulls in a cell", *NOISES
        print_table("One series: size / power", header, single_rows(second, args.times))


if __name__ == "__main__":
    main()

"""How often `check_model` flags a sound model, and how often it finds a planted fault.

python benchmarks/assumptions.py
"""

import argparse

import numpy as np
import pandas as pd

from rstyle.anova import check_model, lm

# The formula's right side, the number of rows, and any weights.
SHAPES = [
    ("x", 12, None),
    ("x", 50, None),
    ("x + z + u", 30, None),
    ("x * g + z", 60, None),
    ("g", 18, None),
    ("g * h", 24, None),
    ("g + block", 36, None),
    ("poly(x, 2) + log(u)", 120, None),
    ("x + g", 40, "1/u"),
    ("x + z + g * h", 400, None),
]


def simulate(rng, rows):
    at = np.arange(rows)
    return pd.DataFrame(
        {
            "t": at,
            "x": rng.uniform(0, 10, rows),
            "z": rng.normal(size=rows),
            "u": rng.lognormal(size=rows),
            "g": np.array(list("abc"))[at % 3],
            "h": np.array(list("pqrs"))[at // 3 % 4],
            "block": [f"b{number}" for number in at // 3],
        }
    )


def is_flagged_though_sound(rng, right, rows, weights):
    d = simulate(rng, rows)
    mean = 2 * d.x * ("x" in right) + 3 * (d.g == "b") * ("g" in right.replace("log", ""))
    d["y"] = mean + rng.normal(size=rows) * (np.sqrt(d.u) if weights else 1)
    return bool(check_model(lm(f"y ~ {right}", d, weights=weights), order="t").flagged)


def autocorrelated(d, e):
    for at in range(1, len(e)):
        e[at] += 0.6 * e[at - 1]
    return e


FAULTS = {
    "A curve that bends by 2.5 SD over the range of x": (
        "linearity",
        lambda d, e: e + (d.x - 5) ** 2 / 10,
    ),
    "A spread that grows tenfold over the range of x": (
        "equal spread",
        lambda d, e: e * (1 + 0.9 * d.x),
    ),
    "One row that is 6 SD out": ("outliers", lambda d, e: e + 6 * (d.t == 7)),
    "A correlation of 0.6 between neighbours": ("independence", autocorrelated),
}


def is_found(rng, assumption, errors):
    d = simulate(rng, 80)
    d["y"] = 2 * d.x + d.z + 3 * (d.g == "b") + errors(d, rng.normal(size=len(d)))
    return assumption in check_model(lm("y ~ x + z + g", d), order="t").flagged


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=1000, help="fits for each row of the tables")
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    print("| Sound model | Rows | Flagged |\n|---|---|---|")
    rates = []
    for right, rows, weights in SHAPES:
        rates.append(
            np.mean([is_flagged_though_sound(rng, right, rows, weights) for _ in range(args.each)])
        )
        print(f"| `y ~ {right}`{', weighted' if weights else ''} | {rows} | {rates[-1]:.1%} |")
    print(
        f"| All | | {np.mean(rates):.1%} |\n\n| Planted fault | Flagged as | Found |\n|---|---|---|"
    )
    for name, (assumption, errors) in FAULTS.items():
        rate = np.mean([is_found(rng, assumption, errors) for _ in range(args.each)])
        print(f"| {name} | {assumption} | {rate:.1%} |")


if __name__ == "__main__":
    main()

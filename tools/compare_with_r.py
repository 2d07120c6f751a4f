"""Put random formulas and data to R and to rstyle, and list where the answers differ.

    python tools/compare_with_r.py --draws 2000 --seed 1

It needs Rscript with the packages car and jsonlite, and an en_US.UTF-8 locale.

`--topic NAME` asks the questions of topic_NAME.py instead of those about fits and their tables.
That module has its own `random_draw` and `known_cause`. A draw's "prelude" is R code to run
first, such as library() calls, and a question may have a "tolerance".
"""

import argparse
import importlib
import sys
import warnings
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import numpy as np
from draws import random_draw  # noqa: F401 (the topic that is asked by default)
from questions import ask_r, ask_rstyle, difference, rebuild

from rstyle.anova import ModelWarning, RStyleError, coef, deviance, model_matrix, update
from rstyle.anova.models.fit import inside

BATCH = 50
TOPICS = [path.stem.removeprefix("topic_") for path in Path(__file__).parent.glob("topic_*.py")]


def verdict(asked, answer, data):
    try:
        result, text = ask_rstyle(asked["python"], data)
    except RStyleError as error:
        return ("both refuse", "") if "error" in answer else ("DIFFERENT", f"refused: {error}")
    if "unsteady" in answer:
        return "R's own numbers change with the order of the rows", ""
    if "error" in answer:
        return "only R fails", answer["error"]
    if why := difference(answer, result, text, asked.get("tolerance", 1e-6)):
        return "DIFFERENT", why
    return "same text and numbers" if "text" in answer else "same numbers", ""


def their_numbers(answer, shape):
    values = [float(value.replace("NA", "nan")) for value in answer["numbers"]["values"]]
    return np.reshape(values, shape, order="F")


def is_outside(fit, wider):
    """Whether some direction of one fit's columns is beyond another's, by numpy's own QR."""
    weights = inside(fit).frame.weights
    root = np.sqrt(1 if weights is None else weights)
    small, large = (
        np.linalg.qr((model_matrix(m).to_numpy()[:, coef(m).notna()].T * root).T)[0]
        for m in (fit, wider)
    )
    return np.abs(small - large @ (large.T @ small)).max() > 1e-4


def differs_by_ties(theirs, ours, result):
    """Whether each number that differs is, at full precision, midway between the two versions."""
    exact = np.ravel(result.to_frame() if hasattr(result, "to_frame") else result.coefficients)
    if hasattr(result, "residuals"):  # a summary prints them, or their quartiles
        exact = np.r_[exact, result.residuals, np.quantile(result.residuals, [0.25, 0.5, 0.75])]
    pairs = [pair for pair in zip_longest(theirs.split(), ours.split()) if pair[0] != pair[1]]
    try:
        middles = [(float(a) + float(b)) / 2 for a, b in pairs]
    except (TypeError, ValueError):
        return False
    return bool(middles) and all(np.isclose(exact, middle, 1e-11, 0).any() for middle in middles)


def known_cause(position, draw, answers, verdicts, data):
    """The entry of "Differences from R" that explains a difference, if one provably does."""
    code, answer = draw["questions"][position]["python"], answers[position]
    if "numbers" not in answer:
        return None
    fit = ask_rstyle(draw["questions"][0]["python"], data)[0]
    if verdicts[position][1].startswith("refused"):
        if "not nested" not in verdicts[position][1]:
            return None
        wider = ask_rstyle(code.removeprefix("anova") + "[1]", data)[0]
        return "the models are not nested" if is_outside(fit, wider) else None
    if code.startswith("Anova(") and "to_frame" not in code:
        theirs, refitted = (
            answers[at].get("numbers", {}).get("values", []) for at in (position, position + 1)
        )
        car, refit = (
            np.array([float(v.replace("NA", "0")) for v in vs[: len(refitted)]])
            for vs in (theirs, refitted)
        )
        if verdicts[position + 1][0] == "same numbers" and not np.allclose(car, refit, 1e-7, 0):
            return "car disagrees with R's own refits, which rstyle matches"
    result, text = ask_rstyle(code, data)
    if verdicts[position][1].startswith("text") and differs_by_ties(answer["text"], text, result):
        return "a tie in the last printed digit"
    if code.startswith("add1("):
        fit = ask_rstyle(draw["questions"][0]["python"].replace("'w0'", "'w'"), data)[0]
        refits = [update(fit, f". ~ . + {term}") for term in result.rows[1:]]
        true = [deviance(each) for each in (fit, *refits)]
        theirs = their_numbers(answer, result.to_frame().shape)[:, 2]
        if np.allclose(result["RSS"], true, 1e-9, 0) and not np.allclose(theirs, true, 1e-6, 0):
            return "R's add1 does not score the models that it names"
    if code.startswith("drop1("):
        theirs = their_numbers(answer, result.to_frame().shape)
        tested = theirs[:, 0] != 0
        if (
            np.allclose(theirs[tested], result.to_frame()[tested], 1e-6, 0, equal_nan=True)
            and not tested.all()
        ):
            return "a sum of squares on 0 df is exactly 0"
    if code.startswith("rstudent(") and fit.df_residual == 1:
        return "rstudent on 1 residual df is NaN"
    if code.startswith("predict(") and fit.coefficients.isna().any():
        theirs = their_numbers(answer, result.shape)
        both = ~np.isnan(theirs) & result.notna().to_numpy()
        if np.allclose(theirs[both], result.to_numpy()[both], 1e-6, 0):
            return "R draws the line for a non-estimable row elsewhere"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="the first draw's; each has its own")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--verbose", action="store_true", help="also list the known differences")
    parser.add_argument("--topic", choices=sorted(TOPICS))
    args = parser.parse_args()
    topic = importlib.import_module(f"topic_{args.topic}") if args.topic else sys.modules[__name__]
    warnings.simplefilter("ignore", ModelWarning)
    tally = Counter()
    seeds = range(args.seed, args.seed + args.draws)
    for start in range(0, len(seeds), BATCH):
        draws = [topic.random_draw(seed) for seed in seeds[start : start + BATCH]]
        reply = ask_r(draws, args.rscript)
        for draw, answers in zip(draws, reply["answers"]):
            data = {name: rebuild(columns) for name, columns in draw["data"].items()}
            verdicts = [verdict(q, a, data) for q, a in zip(draw["questions"], answers)]
            for position, (asked, (kind, detail)) in enumerate(zip(draw["questions"], verdicts)):
                if kind == "DIFFERENT":
                    kind = topic.known_cause(position, draw, answers, verdicts, data) or kind
                tally[kind] += 1
                if kind == "DIFFERENT" or (args.verbose and detail):
                    print(f"{kind}, seed {draw['seed']}: {asked['r']}\n    {detail}", flush=True)
    print(f"{args.draws} draws against {reply['version']}")
    for kind, count in tally.most_common():
        print(f"{count:7} {kind}")
    return 1 if tally["DIFFERENT"] else 0


if __name__ == "__main__":
    sys.exit(main())

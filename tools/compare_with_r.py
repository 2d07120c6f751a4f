"""Put random formulas and data to R and to rstyle, and list where the answers differ.

    python tools/compare_with_r.py --draws 2000 --seed 1

It needs Rscript with the packages car and jsonlite, and an en_US.UTF-8 locale.
"""

import argparse
import sys
from collections import Counter

from draws import random_draw
from questions import ask_r, ask_rstyle, difference, rebuild

from rstyle.anova import RStyleError

BATCH = 50


def verdict(code, answer, data):
    try:
        result, text = ask_rstyle(code, data)
    except RStyleError as error:
        return ("both refuse", "") if "error" in answer else ("DIFFERENT", f"refused: {error}")
    if "unsteady" in answer:
        return "R's own numbers change with the order of the rows", ""
    if "error" in answer:
        return "only R fails", answer["error"]
    if why := difference(answer, result, text):
        return "DIFFERENT", why
    return "same text and numbers" if "text" in answer else "same numbers", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="the first draw's; each has its own")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--verbose", action="store_true", help="also list the known differences")
    args = parser.parse_args()
    tally = Counter()
    seeds = range(args.seed, args.seed + args.draws)
    for start in range(0, len(seeds), BATCH):
        draws = [random_draw(seed) for seed in seeds[start : start + BATCH]]
        reply = ask_r(draws, args.rscript)
        for draw, answers in zip(draws, reply["answers"]):
            data = {name: rebuild(columns) for name, columns in draw["data"].items()}
            for asked, answer in zip(draw["questions"], answers):
                kind, detail = verdict(asked["python"], answer, data)
                tally[kind] += 1
                if kind == "DIFFERENT" or (args.verbose and detail):
                    print(f"{kind}, seed {draw['seed']}: {asked['r']}\n    {detail}", flush=True)
    print(f"{args.draws} draws against {reply['version']}")
    for kind, count in tally.most_common():
        print(f"{count:7} {kind}")
    return 1 if tally["DIFFERENT"] else 0


if __name__ == "__main__":
    sys.exit(main())

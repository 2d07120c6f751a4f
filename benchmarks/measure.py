"""Timing and memory, measured in the same way in Python and in R."""

import json
import statistics
import subprocess
import tempfile
import time
import timeit
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

SECONDS_PER_SAMPLE = 0.2


def seconds(work, samples=5):
    """The median time of a call, and its result. A quick call is repeated within each sample."""
    result = work()  # imports and first-call costs are left out, for every library alike
    start = time.perf_counter()
    work()
    once = time.perf_counter() - start
    calls = max(1, int(SECONDS_PER_SAMPLE / once))
    times = [once] if once > 1 else []
    while len(times) < (samples if once <= 1 else 3):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times), result


def seconds_in_turn(works, rounds=21):
    """The median time of each, taken in turn so that a drift in the machine's speed hits all."""
    times = [[timeit.timeit(work, number=1) for work in works] for _ in range(rounds)]
    return [statistics.median(own) for own in zip(*times)]


def peak_bytes(work):
    """The most memory that a call holds at once, on top of what was held before."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def in_r(frame, jobs, rscript):
    """Time R jobs, each a dict of `setup`, `work` and `check` code, on `frame` as `d`."""
    with tempfile.TemporaryDirectory() as folder:
        columns = []
        for number, (name, column) in enumerate(frame.items()):
            described = {"name": name, "file": str(Path(folder, str(number)))}
            if column.dtype.kind not in "fi":
                as_factor = pd.Categorical(column)
                described["levels"] = [str(level) for level in as_factor.categories]
                described["text"] = not isinstance(column.dtype, pd.CategoricalDtype)
                column = as_factor.codes + 1.0
            np.asarray(column, float).tofile(described["file"])
            columns.append(described)
        request = Path(folder, "request.json")
        request.write_text(json.dumps({"rows": len(frame), "columns": columns, "jobs": jobs}))
        script = Path(__file__).with_name("time_in_r.R")
        reply = subprocess.run([rscript, script, request], check=True, stdout=subprocess.PIPE)
    return json.loads(reply.stdout)


def duration(value):
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def ratio(value):
    return f"{value:,.{0 if value >= 10 else 1 if value >= 0.1 else 2}f}x"


def print_table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def check_agreement(work, ours, theirs, who, tolerance=1e-6):
    if not np.allclose(ours, theirs, rtol=tolerance, atol=0):
        raise SystemExit(f"{work}: rstyle has {ours}, but {who} has {theirs}")

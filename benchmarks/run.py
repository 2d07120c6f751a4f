"""Run rstyle beside its peers, check that the answers agree, and print Markdown tables.

    pip install ".[benchmark]"
    python benchmarks/run.py [fits] [corners] [everyday] [curves] [structure] [growth]

It needs Rscript, linked to OpenBLAS, with the packages broom, car, effectsize, emmeans, jsonlite,
lmtest, multcomp, multcompView, sandwich and tseries.
"""

import argparse
import os
import platform
import subprocess
from importlib.metadata import version

import corners
import curves
import everyday
import fits
import growth
import structure

PARTS = {
    "fits": fits,
    "corners": corners,
    "everyday": everyday,
    "curves": curves,
    "structure": structure,
    "growth": growth,
}
LIBRARIES = "numpy", "scipy", "pandas", "patsy", "statsmodels", "pyfixest", "lmfit"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    parser.add_argument("--rscript", default="Rscript")
    args = parser.parse_args()
    if not set(args.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    code = (
        'cat(R.version.string, "with", basename(extSoftVersion()["BLAS"]), basename(La_library()))'
    )
    r = subprocess.run([args.rscript, "-e", code], check=True, capture_output=True, text=True)
    print(
        f"{os.cpu_count()} cores, {platform.machine()}; Python {platform.python_version()}; "
        f"{r.stdout}"
    )
    print(", ".join(f"{name} {version(name)}" for name in LIBRARIES))
    for name in args.parts or PARTS:
        PARTS[name].run(args.rscript)


if __name__ == "__main__":
    main()

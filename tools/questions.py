"""Questions to put to both R and rstyle, and the comparison of their answers."""

import contextlib
import difflib
import io
import json
import os
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import rstyle.anova

API = {name: getattr(rstyle.anova, name) for name in rstyle.anova.__all__}


def question(python, r=None, printed=True, shuffles=3):
    """Most R code is the Python code without its quotation marks, which are written here as «»."""
    quoted = re.sub("«(.*?)»", lambda match: repr(match[1]), python)
    r = r or re.sub("[«»]", "", python)
    if r.startswith(("drop1(", "step(", "extractAIC(")):  # R would count rows of weight 0 in these
        r = r.replace("weights = w0", "weights = w0, subset = w0 > 0")
    return {
        "python": quoted,
        "r": r,
        "printed": printed,
        "shuffles": shuffles,
    }


def describe(frame):
    """A data frame as plain JSON."""
    columns = {}
    for name, column in frame.items():
        values = [None if pd.isna(value) else value for value in column.tolist()]
        columns[name] = {
            "kind": "double" if column.dtype.kind == "f" else "plain",
            "values": values,
        }
        if isinstance(column.dtype, pd.CategoricalDtype):
            columns[name]["kind"] = "ordered" if column.cat.ordered else "factor"
            columns[name]["levels"] = [str(level) for level in column.cat.categories]
            columns[name]["values"] = [None if value is None else str(value) for value in values]
    return columns


def rebuild(columns):
    frame = pd.DataFrame(
        {
            name: pd.Categorical(column["values"], column["levels"], column["kind"] == "ordered")
            if "levels" in column
            else pd.Series(column["values"], dtype=float if column["kind"] == "double" else None)
            for name, column in columns.items()
        }
    )
    return frame.set_axis(range(1, len(frame) + 1))


def ask_r(draws, rscript):
    with tempfile.TemporaryDirectory() as folder:
        questions, answers = Path(folder, "questions.json"), Path(folder, "answers.json")
        questions.write_text(json.dumps(draws), encoding="utf-8")
        script = Path(__file__).with_name("answer_in_r.R")
        locale = {"LANG": "en_US.UTF-8", "LC_ALL": "en_US.UTF-8"}
        subprocess.run([rscript, script, questions, answers], check=True, env=os.environ | locale)
        return json.loads(answers.read_text(encoding="utf-8"))


def ask_rstyle(code, data):
    """The result, and all that R would print for it."""
    quiet = warnings.catch_warnings(action="ignore", category=rstyle.anova.ModelWarning)
    with quiet, contextlib.redirect_stdout(io.StringIO()) as printed:
        result = eval(code, {**API, **data})
        print(result)
    return result, printed.getvalue().removesuffix("\n")


def difference(answer, result, text, tolerance=1e-6):
    """How a result differs from R's answer, or None."""
    if "numbers" in answer and (why := _number_difference(answer["numbers"], result, tolerance)):
        return why
    if "text" in answer and answer["text"] != text:
        lines = answer["text"].split("\n"), text.split("\n")
        return "text\n" + "\n".join(difflib.unified_diff(*lines, "R", "rstyle", lineterm="", n=1))
    return None


def _number_difference(expected, result, tolerance):
    if isinstance(result, rstyle.anova.Fit):
        result = result.coefficients
    if not isinstance(result, pd.Series) and hasattr(result, "to_frame"):
        result = result.to_frame().select_dtypes("number")
    for axis, attribute in (("rows", "index"), ("columns", "columns")):
        ours = (
            [str(label).strip() for label in getattr(result, attribute)]
            if expected.get(axis)
            else None
        )
        if ours is not None and ours != expected[axis]:
            return f"{axis}: R has {expected[axis]}, rstyle has {ours}"
    got = np.atleast_1d(np.asarray(result, float))
    want = np.array([float(value.replace("NA", "nan")) for value in expected["values"]])
    if got.size != want.size:
        return f"size: R has {want.size}, rstyle has {got.size}"
    want = want.reshape(got.shape, order="F")
    # A value that is zero but for rounding is judged against the largest in its column.
    floor = 1e-3 * np.nan_to_num(np.abs(want), posinf=0).max(axis=0, initial=0)
    with np.errstate(invalid="ignore"):
        close = np.abs(got - want) <= tolerance * (np.abs(want) + floor)
        close |= (got == 0) & (np.abs(want) < 1e-9 * np.max(floor))
    if not (same := close | (got == want) | (np.isnan(got) & np.isnan(want))).all():
        at = tuple(np.argwhere(~same)[0].tolist())
        return f"value {at}: R has {want[at]}, rstyle has {got[at]}"
    return None

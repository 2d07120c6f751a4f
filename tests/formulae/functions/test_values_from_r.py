"""Code in formulas against R's values, which tools/record_functions.py recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from questions import rebuild

from rstyle.anova import lm, model_matrix
from rstyle.formulae.caller import Caller
from rstyle.formulae.frame import training_evaluator
from rstyle.formulae.parser import parse
from rstyle.formulae.values import Factor

RECORDED = json.loads(Path(__file__).with_name("values_from_r.json").read_text("utf-8"))
DATA = rebuild(RECORDED["data"])


def numbers_in(answer):
    numbers = np.array([float(word.replace("NA", "nan")) for word in answer["values"]])
    return numbers.reshape(answer["columns"], -1).T if "columns" in answer else numbers


@pytest.mark.parametrize("code", RECORDED["values"])
def test_value(code):
    answer = RECORDED["values"][code]
    with np.errstate(all="ignore"):
        value = training_evaluator(DATA, Caller()).evaluate(parse(code))
    assert isinstance(value, Factor) == (answer["kind"] == "words")
    if isinstance(value, Factor):
        assert value.labels() == answer["values"]
        assert (value.kind == "ordered") == answer.get("ordered", False)
        assert (None if value.kind == "text" else list(value.levels)) == answer.get("levels")
        return
    expected = numbers_in(answer).squeeze()
    assert value.values.squeeze() == approx(expected, rel=1e-12, abs=1e-13, nan_ok=True)
    assert (getattr(value, "kind", "") == "logical") == (answer["kind"] == "logical")
    if expected.ndim == 2:
        assert list(value.names) == answer.get("names", ["1", "2"])


@pytest.mark.parametrize("code", RECORDED["codings"])
def test_coding(code):
    answer = RECORDED["codings"][code]
    columns = model_matrix(lm(f"x ~ {code}", DATA)).iloc[:, 1:]
    assert columns.to_numpy() == approx(numbers_in(answer), abs=1e-12)
    assert [name.replace(code, "g", 1) for name in columns] == answer["names"]

"""Error() and gls() against R's answers, which tools/record_structure.py recorded."""

import json
from pathlib import Path

import pytest
from pytest import approx
from questions import ask_rstyle, difference
from topic_gls import NUMBER

from rstyle.datasets import load_dataset

CASES = json.loads(Path(__file__).with_name("structure_from_r.json").read_text("utf-8"))["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["r"])
def test_answer(case):
    result, text = ask_rstyle(case["python"], {"d": load_dataset(case["data"])})
    answer, tolerance = case["answer"], case.get("tolerance", 1e-6)
    assert {"text", "numbers"} & set(answer)
    if case["printed"] and "tolerance" in case:  # the last digits are those of an iteration
        texts = text, answer["text"]
        ours, theirs = (NUMBER.sub(" ", each).split() for each in texts)
        assert ours == theirs
        ours, theirs = ([float(x) for x in NUMBER.findall(each)] for each in texts)
        assert ours == approx(theirs, rel=tolerance, abs=1e-4)
    else:
        assert difference(answer, result, text, tolerance) is None

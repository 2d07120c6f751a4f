"""The less usual options against R's answers, which tools/record_options.py recorded."""

import json
from pathlib import Path

import pytest
from questions import ask_rstyle, difference

from rstyle.datasets import load_dataset

CASES = json.loads(Path(__file__).with_name("options_from_r.json").read_text("utf-8"))["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["r"])
def test_answer(case):
    assert {"text", "numbers"} & set(case["answer"])
    result, text = ask_rstyle(case["python"], {"d": load_dataset(case["data"])})
    assert difference(case["answer"], result, text) is None

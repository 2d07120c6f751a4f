"""R's answers on means, hypotheses and robust errors, as tools/topic_means.py recorded them."""

import json
from pathlib import Path

import pytest
from questions import ask_rstyle, difference, rebuild

DRAWS = json.loads(Path(__file__).with_name("means_from_r.json").read_text("utf-8"))["draws"]


@pytest.mark.parametrize("draw", DRAWS, ids=lambda draw: draw["fit"])
def test_same_as_r(draw):
    data = {name: rebuild(columns) for name, columns in draw["data"].items()}
    found = {
        case["r"]: difference(case["answer"], *ask_rstyle(case["python"], data), case["tolerance"])
        for case in draw["questions"]
    }
    assert len(found) > 15
    assert {code: why for code, why in found.items() if why} == {}

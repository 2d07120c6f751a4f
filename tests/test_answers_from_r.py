"""R's printed text and numbers, as tools/record_answers.py recorded them."""

import json
from pathlib import Path

import pytest
from questions import ask_rstyle, difference, rebuild

RECORDED = json.loads(Path(__file__).with_name("answers_from_r.json").read_text(encoding="utf-8"))
GROUPS = {group["name"]: group for group in RECORDED["groups"]}
CASES = [
    pytest.param(group, case, id=f"{name}: {case['r'][:80]}")
    for name, group in GROUPS.items()
    if name != "lecture"
    for case in group["questions"]
]


@pytest.mark.parametrize("case", GROUPS["lecture"]["questions"], ids=lambda case: case["r"])
def test_lecture_on_the_bundled_data(case, samara, fat):
    _, text = ask_rstyle(case["python"], {"Samara": samara, "Fat": fat})
    assert text == case["answer"]["text"]


@pytest.mark.parametrize(("group", "case"), CASES)
def test_same_as_r(group, case):
    data = {name: rebuild(columns) for name, columns in group["data"].items()}
    result, text = ask_rstyle(case["python"], data)
    assert difference(case["answer"], result, text, case.get("tolerance", 1e-6)) is None

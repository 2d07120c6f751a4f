"""Each sentence of `report(m)` is read back, and held to `predict`."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import DataError, confint, gls, lm, nls, predict, report

_rng = np.random.default_rng(0)
D = pd.DataFrame({name: _rng.uniform(1, 6, 90) for name in ("x", "z", "w")})
D["g"], D["h"] = _rng.choice(list("abc"), 90), _rng.choice(list("uv"), 90)
D["k"] = _rng.choice([1, 2, 4], 90)
D["y"] = np.exp(1 + D.x / 5 + (D.g == "b") * D.z / 4 + _rng.normal(0, 0.2, 90))

VALUE = r"(\w+) = (-?[\w.]*\w)"


def read_back(sentence):
    """The conditions that a sentence states, and each step as a pair of changes to a row."""

    def to(name, text):
        return lambda row: row | {name: text if text.isalpha() else float(text)}

    when = re.match(r"When (.*?), the", sentence)
    steps = []
    for name in re.findall(r"slope of .* against (\w+)", sentence):
        steps.append((dict, lambda row, name=name: row | {name: row[name] + 1}))
    for name, size, percent in re.findall(r"where (\w+) is ([\d.]+)(%?) higher", sentence):
        times, plus = (1 + float(size) / 100, 0) if percent else (1, float(size))
        steps.append((dict, lambda row, n=name, a=times, b=plus: row | {n: a * row[n] + b}))
    for name, low, _, high in re.findall(f"from {VALUE} to {VALUE}", sentence):
        steps.append((to(name, low), to(name, high)))
    for name, high, _, low in re.findall(f"at {VALUE} than at {VALUE}", sentence):
        steps.append((to(name, low), to(name, high)))
    return [to(*pair) for pair in re.findall(VALUE, when[1] if when else "")], steps


@pytest.mark.parametrize("response", ["y", "log(y)", "log10(y)", "sqrt(y)"])
@pytest.mark.parametrize(
    ("right", "options"),
    [
        *((right, {}) for right in ("x + z + g", "x * g", "g * h", "x * z", "x * g * h", "0 + x")),
        *((right, {}) for right in ("0 + g + x", "g/x", "x + g:x", "g:h", "log(x) * log2(z) + g")),
        *((right, {}) for right in ("poly(x, 2) * h", "x + I(x^2) + z", "ns(x, 3) + factor(k)")),
        ("ordered(k) * h", {}),
        ("x * g", {"contrasts": {"g": "contr.sum"}}),
        ("x * g", {"contrasts": {"g": "contr.SAS"}, "weights": "w"}),
    ],
)
def test_each_sentence_is_what_predict_gives(response, right, options):
    fit = lm(f"{response} ~ {right}", D, **options)
    base = {"log(y)": np.e, "log10(y)": 10}.get(response)
    table = report(fit).to_frame()
    assert len(table) >= 1
    anywhere = [
        {"x": 2.2, "z": 3.1, "g": "c", "h": "v", "k": 2},
        {"x": 4.7, "z": 1.4, "g": "a", "h": "u", "k": 4},
    ]
    for (estimate, sentence), start in product(zip(table.estimate, table.sentence), anywhere):
        claim = sentence.partition(" (95%")[0]
        conditions, steps = read_back(claim)
        total = 0
        for corner in product((0, 1), repeat=len(steps)):
            row = start
            for change in (*conditions, *(step[end] for step, end in zip(steps, corner))):
                row = change(row)
            total += (-1) ** (len(steps) - sum(corner)) * predict(fit, row).item()
        if base:
            total = 100 * (base**total - 1) if steps else base**total
        assert estimate == approx(total, rel=1e-8, abs=1e-9), sentence
        said = (
            r" is ([\d.e-]+)%? (higher|lower) (?:at|where) " if steps else r" is (-?[\d.e+-]+)()$"
        )
        size, direction = re.findall(said, claim)[-1]
        assert float(size) * (-1 if direction == "lower" else 1) == approx(total, rel=6e-3)


def words(result):
    return " ".join(str(result).split())


def test_lecture_report(fat):
    fit = lm("Percent.Fat ~ Gender + Age", fat)
    text = words(report(fit))
    for expected in (
        "Gender = F: Percent.Fat = 15.07 + 0.34 * Age",
        "9.79 lower at Gender = M than at Gender = F (95% CI 1.91 to 17.7 lower)",
        "do not reach the point where Age = 0",
        "74.6% of the variation",
        "F = 22.04 on 2 and 15 df",
        "need not be causes",
        "does not prove",
    ):
        assert expected in text
    limits = report(fit, alpha=0.1).to_frame()[["lwr", "upr"]]
    assert limits.to_numpy() == approx(confint(fit, level=0.9).to_numpy())


def test_what_the_structure_does_not_prove_is_not_said():
    table = report(lm("y ~ x + z + I(x * z) + w + offset(log(w)) + h", D)).to_frame()
    assert table.sentence.str.contains("no plain reading").tolist() == [True] * 5 + [False]
    assert "about 0, since there is no intercept" in words(report(lm("y ~ 0 + x", D)))
    gap = lm("y ~ g * h", D.query("not (g == 'b' and h == 'v')"))
    assert "do not determine" in report(gap).to_frame().sentence.iloc[-2]
    assert "offset(z) = 0" in report(lm("y ~ x + offset(z)", D)).to_frame().sentence.iloc[0]


def test_flags_and_other_kinds(decay):
    assert "Linearity is flagged" in words(report(lm("y ~ z", D.assign(y=D.z**3))))
    curve = nls("y ~ A * exp(-k * t)", decay, {"A": 10, "k": 0.002})
    assert "A: The estimate is 9.639 (95% CI 9.29 to 9.991)" in words(report(curve))
    with pytest.raises(DataError, match="every point"):
        report(lm("I(2 * x) ~ x", D))


@pytest.mark.parametrize(("right", "name"), [("s * h", "hv"), ("poly(s, 2) * h", "h = v")])
def test_a_comparison_outside_one_groups_range_is_an_extrapolation(right, name):
    apart = D.assign(s=D.x - 3 + 20 * (D.h == "v")).sort_values("h").iloc[:-30]
    sentence = report(lm(f"y ~ {right}", apart)).to_frame().loc[name, "sentence"]
    assert re.search(r"do not reach the point where s = [\d.]+ and h = v\.$", sentence)
    assert "extrapolation" not in str(report(lm(f"y ~ {right}", D.assign(s=D.x - 3))))


def test_each_cell_mean_is_given_once():
    means = report(lm("y ~ g:h", D)).to_frame()["estimate"]
    assert means.tolist() == approx(D.groupby(["g", "h"]).y.mean().tolist())


def test_the_fit_is_described_with_its_offset_and_variance_function():
    def text(fit):
        return " ".join(str(report(fit)).split())

    assert "only an intercept besides the offset" in text(lm("y ~ x + offset(z)", D))
    assert "variance function is 1" in text(gls("y ~ x", D, weights="varPower(form = ~ x)"))
    assert "variance function" not in text(gls("y ~ x", D))
    assert "other variables" not in text(lm("y ~ x + I(x^2)", D))


@pytest.mark.parametrize(("step", "unit", "per_unit"), [("h", "day", 24), ("s", "minute", 60)])
def test_a_time_moves_by_a_unit_that_suits_its_range(step, unit, per_unit):
    data = D.assign(t=pd.date_range("2024-01-01 00:00:01", periods=90, freq=step))
    sentence = report(lm("y ~ t", data)).to_frame()["sentence"].iloc[1]
    size = float(re.search(rf"is ([\d.]+) \w+ where t is 1 {unit} later", sentence)[1])
    assert size == approx(abs(np.polyfit(range(90), D.y, 1)[0]) * per_unit, rel=0.01)

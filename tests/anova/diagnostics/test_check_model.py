"""`check_model`: its false alarms, what it finds, and whether its advice can be followed."""

import inspect

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import rstyle.anova
from rstyle.anova import DataError, check_model, dwtest, lm, outlierTest, plot, rstandard, tidy
from rstyle.cli import main
from rstyle.datasets import load_dataset


def simulated(seed, errors=lambda d, e: e, rows=80):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"t": range(rows), "x": rng.uniform(0, 10, rows), "z": rng.normal(size=rows)})
    d["g"], d["pair"] = np.resize(list("abcd"), rows), [f"p{t // 2}" for t in d.t]
    return d.assign(y=50 + 2 * d.x + errors(d, rng.normal(size=rows)))


@pytest.mark.parametrize("right", ["x + z + g", "x + pair"])
def test_sound_models_are_seldom_flagged(right):
    flags = [
        bool(check_model(lm(f"y ~ {right}", simulated(seed)), "t").flagged) for seed in range(150)
    ]
    assert sum(flags) <= stats.binom.ppf(0.995, 150, 0.05)


@pytest.mark.parametrize(
    ("assumption", "words", "errors"),
    [
        ("linearity", "curve against z", lambda d, e: e + d.z**2),
        ("equal spread", "grows with", lambda d, e: e * np.exp(d.x / 3) / 5),
        ("equal spread", "between levels of g", lambda d, e: e * (1 + 7 * (d.g == "b"))),
        ("normality", "skewed to the right", lambda d, e: np.exp(e)),
        ("outliers", "Row 7 lies far below", lambda d, e: e - 8 * (d.t == 7)),
        ("independence", "tend to be alike", lambda d, e: np.convolve(e, np.ones(4), "same")),
        ("independence", "tend to be opposite", lambda d, e: e - np.roll(e, 1)),
    ],
)
def test_planted_fault_is_named_and_its_advice_runs(assumption, words, errors):
    d = simulated(1, errors).sample(frac=1, random_state=0)
    fit = lm("y ~ x + z + g", d)
    check = check_model(fit, order="t")
    assert assumption in check.flagged
    assert words in check.to_frame().loc[assumption, "meaning"]
    for call in check.to_frame()["next"]:
        assert (
            eval(call, {**dict(inspect.getmembers(rstyle.anova)), "fit": fit, "d": d}) is not None
        )


def test_evidence_is_that_of_the_single_tests():
    fit = lm("y ~ x + z", simulated(2))
    table = check_model(fit, "t").to_frame()
    assert table.loc["normality", "p_value"] == approx(stats.shapiro(rstandard(fit)).pvalue)
    assert table.loc["outliers", "statistic"] == outlierTest(fit)["rstudent"].iloc[0]
    assert table.loc["independence", "p_value"] == dwtest(fit, "t", "two.sided").p_value
    assert table.p_adjusted.min() == approx(min(5 * table.p_value.min(), 1))
    assert list(tidy(check_model(fit)))[:2] == ["assumption", "test"]


def test_notes_name_their_thresholds():
    notes = " ".join(check_model(lm("mpg ~ wt + cyl + disp + hp", load_dataset("mtcars"))).notes)
    assert "above 10 for disp (10.4)" in notes  # car::vif gives 10.373
    assert "cyl has only 3 values" in notes
    assert (
        "above 0.5 in row 31" in check_model(lm("Volume ~ Girth", load_dataset("trees"))).notes[0]
    )
    assert not check_model(lm("y ~ x + I(x^2)", simulated(0))).notes


def test_what_cannot_be_tested_is_said(d):
    assert "Not tested: the model fits a mean" in str(check_model(lm("y ~ a", d)))
    tiny = check_model(lm("y ~ x", d.head(4)))
    assert tiny.to_frame().p_value.isna().all()
    assert len(plot(tiny).axes) == 4
    with pytest.raises(DataError, match="one series"):
        check_model(lm("y ~ x", d), "dose")


@pytest.mark.parametrize("rows", [40, 6000])
def test_band_of_the_normal_plot(rows):
    """Far from the ends, a normal order statistic has SD sqrt(p(1 - p)/n)/density."""
    figure = plot(check_model(lm("y ~ x", simulated(3, rows=rows)), "t"))
    x, y = figure.axes[2].collections[0].get_paths()[0].vertices.T
    middle = np.abs(x) <= np.abs(x).min() + 1e-9
    assert 0.5 < np.ptp(y[middle]) / (2 * 1.96 * np.sqrt(np.pi / 2 / rows)) < 1.3
    assert len(figure.axes) == 5


def test_command(capsys, tmp_path):
    assert main(["check", "trees", "Volume ~ Girth", "--plot", str(tmp_path / "a.png")]) == 0
    assert "Flagged: linearity" in capsys.readouterr().out
    assert (tmp_path / "a.png").exists()
    assert main(["check", "longley", "Employed ~ GNP", "--order", "Year"]) == 0
    assert "Durbin-Watson" in capsys.readouterr().out


def test_a_line_forced_through_the_origin_is_told_to_try_an_intercept():
    row = check_model(lm("y ~ x - 1", simulated(0))).to_frame().loc["linearity"]
    assert row["flagged"] and row["next"] == 'summary(update(m, ". ~ . + 1"))'


def test_a_spread_that_follows_the_mean_is_traced_to_it():
    d = simulated(3, rows=600).assign(z=lambda d: np.random.default_rng(4).uniform(0, 10, 600))
    d["y"] = (d.x + d.z) * (1 + np.random.default_rng(5).normal(0, 0.1, 600))
    meaning = check_model(lm("y ~ x + z", d)).to_frame().loc["equal spread", "meaning"]
    assert "grows with the fitted values" in meaning

"""`rstyle nls`, and screens of long files."""

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import anova, nls, summary
from rstyle.cli import main

CURVE = "rate ~ Vm * conc/(K + conc)"


@pytest.fixture
def kinetics(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    conc = np.tile(2.0 ** np.arange(6), 4)
    plate, well = np.repeat([1, 2], 12), np.tile(np.repeat(["A", "=B"], 6), 2)
    rate = (10 * plate * conc / (4 + conc) + np.sin(np.arange(24)) / 10).round(3)
    data = pd.DataFrame({"conc": conc, "rate": rate, "plate": plate, "well": well})
    data.to_csv("kinetics.csv", index=False)
    return data


def test_nls_needs_no_start(kinetics, capsys):
    options = "--subset", "plate == 1", "--confint", "--plot", "fit.png"
    assert main(["nls", "kinetics.csv", CURVE, *options]) == 0
    expected = summary(nls(CURVE, kinetics, {"Vm": None, "K": None}, subset="plate == 1"))
    assert capsys.readouterr().out.startswith(str(expected))


def test_nls_tests_several_curves(kinetics, capsys):
    grouped = CURVE.replace("Vm", "Vm[plate]")
    assert main(["nls", "kinetics.csv", CURVE, grouped, "--start", "K=3"]) == 0
    fits = (nls(text, kinetics, {"Vm": 10, "K": 3}) for text in (CURVE, grouped))
    assert str(anova(*fits)) in capsys.readouterr().out


def test_screen_by_several_columns(kinetics):
    options = "--x", "conc", "--y", "rate", "--by", "plate", "--by", "well", "--out", "out.csv"
    assert main(["screen", "kinetics.csv", *options]) == 0
    names = pd.read_csv("out.csv")[["plate", "well"]].to_numpy().tolist()
    assert names == [[1, "A"], [1, "'=B"], [2, "A"], [2, "'=B"]]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["nls", "kinetics.csv", CURVE, "--start", "k=1"], "No formula has a parameter k"),
        (["nls", "kinetics.csv", "rate ~ conc"], "nothing to fit"),
        (["screen", "kinetics.csv", "--x", "plate"], "No series could be tested"),
    ],
)
def test_errors(kinetics, capsys, args, message):
    assert main(args) == 1
    assert message in capsys.readouterr().err

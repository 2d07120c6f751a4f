"""Reading a standard curve backwards."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    DataError,
    ModelWarning,
    RStyleError,
    coef,
    inverse_predict,
    lm,
    nls,
    predict,
    sigma,
)

STANDARDS = pd.DataFrame({"conc": [0.5, 1, 2, 4, 8, 16], "od": [1.9, 3.4, 4.9, 6.8, 7.9, 9.0]})


@pytest.mark.parametrize(
    ("options", "own"), [({}, 1), ({"weights": 4}, 0.25), ({"interval": "conf"}, 0)]
)
def test_line_has_fiellers_interval(d, options, own):
    fit = lm("y ~ x", d)
    slope, margin = coef(fit)["x"], (stats.t.ppf(0.95, 10) * sigma(fit)) ** 2
    gap, spread = 9 - d.y.mean(), ((d.x - d.x.mean()) ** 2).sum()
    ends = np.roots(
        [slope**2 - margin / spread, -2 * slope * gap, gap**2 - margin * (own + 1 / 12)]
    )
    expected = d.x.mean() + np.array([gap / slope, *sorted(ends)])
    found = inverse_predict(fit, 9, level=0.9, **options)
    assert list(found) == ["x", "lwr", "upr"]
    assert found.iloc[0].tolist() == approx(expected)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e6])
@pytest.mark.parametrize(
    "text", ["od ~ SSmicmen(conc, V, K)", "od ~ log(conc)", "I(-od) ~ log(conc)"]
)
def test_limits_are_where_the_band_meets_the_response(text, unit):
    fit = (nls if "SS" in text else lm)(text, STANDARDS.assign(conc=STANDARDS.conc * unit))
    y = pd.Series([3, 7.5], index=["b", "a"]) * (-1 if "I(" in text else 1)
    found = inverse_predict(fit, y)
    assert list(found.index) == ["b", "a"]
    edges = ["fit", "lwr", "upr"] if "I(" in text else ["fit", "upr", "lwr"]
    for column, edge in zip(found, edges):
        band = predict(fit, {"conc": found[column].to_numpy()}, interval="prediction")
        assert band[edge].tolist() == approx(y.tolist())


def test_table_holds_the_other_variables_and_the_raw_response(d):
    fit = lm("log(y) ~ x * a", d)
    found = inverse_predict(fit, {"y": [6, 12], "a": ["p", "q"]})
    back = predict(fit, {"x": found["x"].to_numpy(), "a": ["p", "q"]})
    assert np.exp(back).tolist() == approx([6, 12])
    with pytest.raises(DataError, match="the fit has x and a"):
        inverse_predict(fit, 2)


@pytest.mark.parametrize(
    ("y", "message", "known"),
    [
        (12, "never gives", [False] * 3),
        (9.3, "outside the fitted range", [True] * 3),
        (9.9, "no limit on one side", [True, True, False]),
    ],
)
@pytest.mark.filterwarnings("ignore::rstyle.anova.ModelWarning")
def test_responses_near_the_plateau(y, message, known):
    with pytest.warns(ModelWarning, match=message):
        found = inverse_predict(nls("od ~ SSmicmen(conc, V, K)", STANDARDS), [y, np.nan])
    assert found.notna().to_numpy().tolist() == [known, [False] * 3]


def test_two_solutions_give_none():
    x = np.arange(-4.0, 5)
    with pytest.warns(ModelWarning, match="more than one x"):
        found = inverse_predict(lm("y ~ poly(x, 2)", {"x": x, "y": x**2 + np.sin(9 * x)}), 5)
    assert found.isna().all(axis=None)


@pytest.mark.parametrize(
    ("text", "y", "options"),
    [
        ("y ~ a", 5, {}),
        ("y ~ factor(dose)", 5, {}),
        ("y ~ 1", 5, {}),
        ("y ~ x", "five", {}),
        ("y ~ x", 5, {"level": 95}),
        ("y ~ x", 5, {"interval": "wide"}),
        ("y ~ x", 5, {"interval": "confidence", "weights": 2}),
    ],
)
def test_refusals(d, text, y, options):
    with pytest.raises(RStyleError):
        inverse_predict(lm(text, d), y, **options)


@pytest.mark.parametrize("code", ["1/conc^2", "1/od"])
def test_measurement_gets_the_fits_own_weights(code):
    fit = nls("od ~ SSmicmen(conc, V, K)", STANDARDS, weights=code)
    found = inverse_predict(fit, [3, 5])
    for column, edge in (("lwr", "upr"), ("upr", "lwr")):
        new = {"conc": found[column].to_numpy(), "od": [3, 5]}
        band = predict(fit, new, interval="prediction", weights=code)
        assert band[edge].tolist() == approx([3, 5])

"""What `check_model` tells a user to try next must suit the model, and must run."""

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import ModelWarning, check_model, coeftest, lm, vcovHC
from rstyle.datasets import load_dataset

_rng = np.random.default_rng(0)
T = np.arange(72)
D = pd.DataFrame({"t": T, "x": _rng.uniform(1, 3, 72), "z": _rng.uniform(1, 3, 72)})
D["i"], D["j"], D["e"] = T % 3 + 1, T // 3 % 4 + 1, _rng.normal(0, 0.05, 72)
D["g"], D["h"], D["k"] = D.i.astype(str), D.j.astype(str), np.where(T < 36, "u", "v")


def advice(m, assumption, order=None):
    row = check_model(m, order).to_frame().loc[assumption]
    assert row.flagged
    return row.meaning, row["next"]


@pytest.mark.parametrize(
    ("formula", "y", "words", "call"),
    [
        ("y ~ g + h", D.i * D.j, "do not simply add up", "boxcox(m)"),
        ("y ~ g + h", D.i * D.j - 5, "do not simply add up", "plot_fits(m)"),
        ("I(y) ~ g + h", D.i * D.j, "do not simply add up", "plot_fits(m)"),
        ("y ~ g + h + offset(e)", D.i * D.j, "do not simply add up", "plot_fits(m)"),
        ("y ~ g * k + h", D.i * D.j, "curve against the fitted values", "boxcox(m)"),
        ("y ~ x + z", D.x * D.z * 3, "curve against the fitted values", "boxcox(m)"),
        ("y ~ x + z", D.x * D.z * 3 - 9, "curve against the fitted values", "plot(m, which=1)"),
    ],
)
def test_a_power_is_advised_only_for_a_plain_positive_response(formula, y, words, call):
    meaning, advised = advice(lm(formula, D.assign(y=y + D.e)), "linearity")
    assert words in meaning
    assert advised == call


@pytest.mark.parametrize(
    ("order", "options", "call"),
    [
        ("t", {}, 'gls("y ~ x", waves, correlation="corAR1(form = ~ t)")'),
        ("t + 0.5", {}, 'dwtest(m, "t + 0.5")'),
        ("2 * t", {}, 'dwtest(m, "2 * t")'),
        ("t", {"weights": "z"}, 'dwtest(m, "t")'),
        ("t", {"subset": "t > 3"}, 'dwtest(m, "t")'),
    ],
)
def test_gls_is_advised_only_where_its_call_would_be_the_same_model(order, options, call):
    waves = D.assign(y=D.x + np.sin(T / 5) + D.e)
    assert advice(lm("y ~ x", waves, **options), "independence", order)[1] == call


@pytest.mark.parametrize("others", [0, 1e-7])
def test_robust_errors_that_are_advised_can_be_had_with_a_row_of_leverage_1(others):
    data = D.assign(y=D.x + D.e * D.x**4, lone=np.where(T == 7, 1, others * D.z))
    m = lm("y ~ x + lone", data)
    meaning, call = advice(m, "equal spread")
    assert "leverage is 1 in row 7" in meaning
    with pytest.warns(ModelWarning, match="leverage is 1 in row 7"):
        table = eval(call, {"coeftest": coeftest, "vcovHC": vcovHC, "m": m})
    assert table["x", "Std. Error"] > 0
    assert advice(lm("y ~ x", data), "equal spread")[1] == "coeftest(m, vcov=vcovHC(m))"


def test_inflation_is_judged_for_each_dimension_of_a_term():
    # car::vif gives 12.90 for disp, and 8.99 on 2 df for factor(cyl).
    cars = load_dataset("mtcars")
    (note,) = check_model(lm("mpg ~ factor(cyl) + disp + hp + wt", cars)).notes
    assert "above 10 for disp (12.9), so" in note
    assert not check_model(lm("mpg ~ 0 + disp + wt", cars)).notes

    # With x all but fixed by g, both have the GVIF of x, which g shares between its 2 df.
    for noise, named in ((3, "for x ("), (0.1, "for g (")):
        data = D.assign(x=D.i + noise * D.e, y=D.z)
        inflation = data.x.var() / (data.x - data.groupby("g").x.transform("mean")).var()
        (note,) = check_model(lm("y ~ g + x", data)).notes
        assert named in note
        assert f"x ({inflation:.3g})" in note
    assert f"g ({np.sqrt(inflation):.3g})" in note


@pytest.mark.parametrize(
    ("values", "is_noted"),
    [
        ([1, 2, 3] * 2, True),
        ([1, 2, 3, 4, 5, 6] * 2, True),
        ([1, 2, 3, 4, 5, 6, 7] * 2, False),
        ([1, 2, 3, 4, 1, 2, 3], False),
        ([1, 2, 3.5] * 4, False),
        ([1, 2] * 6, False),
    ],
)
def test_a_few_repeated_whole_numbers_may_be_codes(values, is_noted):
    notes = check_model(lm("y ~ x", {"x": values, "y": D.e[: len(values)]})).notes
    assert any("write factor(x)" in note for note in notes) == is_noted

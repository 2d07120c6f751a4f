"""A fit means the same on new data as it did on its own."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import DataError, ModelWarning, RStyleError, fitted, lm, predict, sigma


def test_training_mean_is_remembered(d):
    fit = lm("y ~ I(x - mean(x))", d)
    assert predict(fit, {"x": [20, 21]}).tolist() == approx([24.030, 25.151], abs=5e-4)


@pytest.mark.parametrize(
    "right",
    [
        *("cut(x, 3)", "scale(x)", "poly(x, 3)", "bs(x, df = 4)", "ns(x, 2)", "I(x/max(x))"),
        *("as.numeric(factor(dose))", "relevel(factor(dose), '2')", "interaction(a, b)"),
        *("factor(dose, labels = c('u', 'v', 'w'))", "I(x - x[1])", "I(x > median(x))"),
        *("reorder(b, z)", "d$x", "x + offset(z)", "I(x - np.mean(x))"),
    ],
)
def test_one_row_at_a_time(d, right):
    fit = lm(f"y ~ {right}", d)
    alone = [predict(fit, d.loc[[row]]).item() for row in d.index]
    assert alone == approx(fitted(fit).tolist())


def test_unseen_level_is_refused(d):
    with pytest.raises(DataError, match=r'"r", which the model never saw.*"p" and "q"'):
        predict(lm("y ~ a", d), {"a": ["r"]})


def test_row_that_cannot_be_estimated_is_nan(d):
    fit = lm("y ~ x + x2", d.assign(x2=2 * d.x))
    with pytest.warns(ModelWarning, match="cannot estimate 1 new row"):
        predicted = predict(fit, {"x": [5, 5], "x2": [0, 10]})
    assert np.isnan(predicted[1])
    assert predicted[2] == approx(fitted(fit)[6])


def test_missing_column_is_not_taken_from_the_caller(d):
    z = np.array([1.0])  # noqa: F841
    with pytest.raises(DataError, match='no column "z"'):
        predict(lm("y ~ x + z", d), {"x": [1]})


def test_incomplete_rows_keep_their_place(d):
    new = pd.DataFrame({"x": [1, None, 3], "a": ["p", "q", None]}, index=list("uvw"))
    table = predict(lm("y ~ poly(x, 2) + a", d), new, interval="confidence", se_fit=True)
    assert table.notna().all(axis=1).to_dict() == {"u": True, "v": False, "w": False}
    assert list(table) == ["fit", "lwr", "upr", "se_fit"]


def test_standard_error_at_the_mean(d):
    fit = lm("y ~ x", d)
    assert fit.predict({"x": 6.5}, se_fit=True)["se_fit"].item() == approx(sigma(fit) / np.sqrt(12))


def test_numbers_match_numeric_levels(samara):
    fit = lm("Velocity ~ TreeF", samara)
    mean = samara.Velocity[samara.Tree == 3].mean()
    for level in (3, 3.0, "3"):
        assert predict(fit, {"TreeF": [level]}).item() == approx(mean)


def test_weights_of_new_rows(d):
    fit, new = lm("y ~ x", d, weights="w"), pd.DataFrame({"x": [5, 5], "w": [1, 1e12]})
    wide, narrow = predict(fit, new, interval="prediction", weights="w")["upr"]
    assert narrow == approx(predict(fit, new, interval="confidence")["upr"][0])
    with pytest.warns(ModelWarning, match="weight 1"):
        assert predict(fit, new, interval="prediction")["upr"][0] == approx(wide)


def test_function_that_learns_from_the_column_is_caught(d):
    def centred(values):
        return values - values.mean()

    with pytest.raises(DataError, match="depends on the whole column"):
        predict(lm("y ~ centred(x)", d), {"x": [20, 21]})


def test_no_new_rows(d):
    assert predict(lm("y ~ x * a", d), d.head(0), interval="confidence").shape == (0, 3)


@pytest.mark.parametrize("option", [{"interval": "credible"}, {"level": 95}])
def test_bad_options(d, option):
    with pytest.raises(RStyleError, match="must"):
        predict(lm("y ~ x", d), **option)


def test_a_warning_points_at_the_users_line():
    fit = lm("y ~ x + z", {"x": [1, 2, 3, 4], "z": [2, 4, 6, 8], "y": [1.0, 3.0, 2.0, 5.0]})
    with pytest.warns(ModelWarning, match="cannot estimate") as caught:
        predict(fit, {"x": [1], "z": [0]})
    assert caught[0].filename == __file__

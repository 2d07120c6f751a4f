"""The formula language: names, Python habits, errors and limits."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    DataError,
    FormulaError,
    ModelWarning,
    coef,
    deviance,
    df_residual,
    fitted,
    formula,
    lm,
    model_matrix,
    nobs,
    predict,
    summary,
    update,
)


def test_caret_is_a_power_inside_i(d):
    assert coef(lm("y ~ x + I(x^2)", d)).tolist() == approx([2.41136, 0.77490, 0.026648], rel=2e-5)


def test_bare_power_is_refused(d):
    with pytest.raises(FormulaError, match=r"I\(x\^2\) or poly\(x, 2\)"):
        lm("y ~ x + x^2", d)


def test_integers_do_not_wrap_round(d):
    assert model_matrix(lm("y ~ I(k^3)", d.assign(k=3_000_000 * d.x))).iloc[0, 1] == 2.7e19


def test_timestamps_fit(d):
    assert summary(lm("y ~ ts", d.assign(ts=1.7e12 + d.x * 8.64e7))).r_squared == approx(
        0.98271, abs=5e-6
    )


def test_nearly_aliased_column_is_explained(d):
    d["t"] = d.x + 2000
    with pytest.warns(ModelWarning, match=r"nearly, but not exactly.*poly\(\), centre.*tol="):
        assert np.isnan(coef(lm("y ~ t + I(t^2) + I(t^3)", d)).iloc[-1])
    assert deviance(lm("y ~ t + I(t^2) + I(t^3)", d, tol=1e-12)) == approx(2.069419, abs=5e-7)
    assert deviance(lm("y ~ poly(t, 3)", d)) == approx(2.069419, abs=5e-7)


def test_empty_level_is_not_the_baseline(d):
    d["dose"] = pd.Categorical(d.dose)
    assert coef(lm("y ~ dose", d[d.dose != 1])).tolist() == approx([8.975, 0.775])


def test_missing_values_spread_as_in_r(d):
    fit = lm("y ~ scale(z)", d.assign(z=d.z.mask(d.index == 12)))
    assert (nobs(fit), coef(fit).iloc[1]) == approx((11, 0.40308), abs=5e-6)
    assert nobs(lm("y ~ I(z > 4)", d.assign(z=d.z.mask(d.index == 2)))) == 11


def test_expressions_on_the_left(d):
    assert coef(lm("I(y > 8) ~ x", d)).tolist() == approx([-0.31818, 0.12587], abs=5e-6)
    assert coef(lm("y + z ~ x", d)).tolist() == approx([6.7394, 1.0619], abs=5e-5)


def test_zero_weights_are_not_observations(d):
    assert df_residual(lm("y ~ x", d, weights=np.where(d.index <= 3, 0, d.w))) == 7


@pytest.mark.parametrize("name", ["C", "I", "lambda", "class", "log", "pi", "T"])
def test_awkward_column_names_are_ordinary(d, name):
    fit = lm(f"y ~ {name} + I({name}^2)", d.rename(columns={"x": name}))
    assert coef(fit).tolist() == approx([2.41136, 0.77490, 0.026648], rel=2e-5)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_copied_fit_predicts(d, duplicate):
    fit = lm("y ~ poly(x, 2) * a + np.log(z)", d)
    assert predict(duplicate(fit), d).tolist() == approx(fitted(fit).tolist())
    assert str(summary(duplicate(fit))) == str(summary(fit))


def test_pickle_leaves_out_the_source_data(d):
    fit = pickle.loads(pickle.dumps(lm("y ~ x", d.assign(secret="do not pickle"))))
    assert b"do not pickle" not in pickle.dumps(fit)
    with pytest.raises(DataError, match="Pass data="):
        update(fit, ". ~ . + z")
    assert formula(update(fit, ". ~ . + z", data=d)) == "y ~ x + z"


def test_editing_the_data_does_not_change_a_fit():
    data = {"x": np.array([1.0, 2, 3, 4]), "y": np.array([1.0, 3, 2, 5])}
    fit = lm("y ~ x", data)
    data["x"][:] = data["y"][:] = 0
    assert fitted(fit).tolist() == approx([1.1, 2.2, 3.3, 4.4])
    with pytest.raises(DataError, match="has changed since"):
        update(fit, ". ~ . + I(x^2)")


def test_update_keeps_the_rest_of_the_call(d):
    fit = lm("y ~ x + a", d, weights=d.w, subset="z > 1", contrasts={"a": "contr.sum"})
    same = lm("y ~ x + z", d, weights="w", subset="z > 1")
    assert coef(update(fit, "~ . - a + z")).to_dict() == approx(coef(same).to_dict())
    assert formula(update(lm("y ~ (x > 5)", d), ". ~ . + z")) == "y ~ (x > 5) + z"


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("C(dose)", "factor(dose)"),
        ("C(dose, Sum)", "C(factor(dose), contr.sum)"),
        ("C(a, Treatment('q'))", "relevel(a, 'q')"),
        ("C(dose, levels=[3, 1, 2])", "factor(dose, levels = c(3, 1, 2))"),
        ("np.log(x)", "log(x)"),
        ("I(x**2)", "I(x^2)"),
        ("I(x - np.mean(x))", "scale(x, scale = False)"),
        ("Q('x')", "x"),
        ("d['x'] + d.z", "d$x + z"),
    ],
)
def test_python_habits(d, python, r):
    assert coef(lm(f"y ~ {python}", d)).tolist() == approx(coef(lm(f"y ~ {r}", d)).tolist())


def test_callers_variables_and_functions(d):
    def hinge(values, at):
        return np.maximum(values - at, 0)

    height, age, knot = d.y.to_numpy(), d.x.tolist(), 5  # noqa: F841
    fit = lm("height ~ hinge(age, at = knot)")
    expected = lm("y ~ pmax(x - 5, 0)", d)
    assert coef(fit).tolist() == approx(coef(expected).tolist())
    assert predict(fit, {"age": [20]}).tolist() == approx(predict(expected, {"x": [20]}).tolist())
    assert [len(coef(lm("y ~ poly(x, degree)", d))) for degree in (1, 3)] == [2, 4]


def test_order_in_which_names_are_found(d):
    x, Z = np.zeros(12), d.x.to_numpy()  # noqa: F841
    assert coef(lm("y ~ x", d)).iloc[1] == approx(1.12133, abs=5e-6)
    assert coef(lm("y ~ Z", d)).iloc[1] == approx(1.12133, abs=5e-6)
    renamed = d.rename(columns={"y": "percent fat"})[["percent fat", "x"]]
    assert list(coef(lm("Percent.Fat ~ .", renamed)).index) == ["(Intercept)", "x"]


def test_call_line_names_the_data(d):
    trial = d.copy()
    assert "data = trial, subset = x > 2, weights = 1/w)" in str(
        lm("y~x", trial, subset="x>2", weights="1/w")
    )
    assert "data = data)" in str(lm("y ~ x", d.copy()))


def test_text_levels_sort_as_in_english():
    data = {"g": ["B", "b", "A", "a", "é", "f"] * 2, "y": range(12)}
    assert list(coef(lm("y ~ 0 + g", data)).index) == ["ga", "gA", "gb", "gB", "gé", "gf"]


def test_contrast_matrix(d):
    d["dose"] = d.dose.map("d{}".format)
    matrix = pd.DataFrame({"first": [1, -1, 0], "second": [1, 1, -2]})
    means = d.groupby("dose").y.mean()
    estimates = coef(lm("y ~ dose", d, contrasts={"dose": matrix}))
    assert estimates["dosefirst"] == approx((means["d1"] - means["d2"]) / 2)


def test_error_underlines_the_faulty_part(d):
    with pytest.raises(FormulaError) as caught:
        lm("y ~ x + log(dos)", d)
    assert str(caught.value) == (
        'The data has no column "dos". Did you mean "dose"?\n    y ~ x + log(dos)\n              '
        "  ^^^"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = x", 'Use "~"'),
        ("y ~ (x + z", "never closed"),
        ("y ~ x +", "ends too soon"),
        ("y ~ x z", "backticks"),
        ("y ~ 2 * x", r"inside I\(\)"),
        ("y ~ 1/x", r"I\(1/x\)"),
        ("y ~ lg(x)", 'Did you mean "log"'),
        ("y ~ poly(x, power = 2)", 'no argument "power"'),
        ("y ~ x + Error(a)", r"Only aov\(\) fits Error"),
        ("y ~ x + (1 | a)", "Random effects"),
        ("cbind(y, z) ~ x", "matrix response"),
        ("~ x", "has the response"),
        ("", "empty"),
        ("y ~ __import__('os')", "no function"),
    ],
)
def test_formula_errors(d, text, message):
    with pytest.raises(FormulaError, match=message):
        lm(text, d)


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda d: lm("y ~ x", d.head(0)), "no rows"),
        (lambda d: lm("y ~ x", d.assign(x=np.nan)), "No row is complete: x is missing in 12 rows"),
        (lambda d: lm("y ~ a", d.head(4)), 'only one level, "p"'),
        (lambda d: lm("y ~ log(x - 1)", d), "infinite in row 1,"),
        (lambda d: lm("y ~ x", d, weights="w - 2"), "cannot be negative"),
        (lambda d: lm("y ~ x", d, weights=[1, 2]), "2 values, but the data has 12 rows"),
        (lambda d: lm("a ~ x", d), "response a holds categories"),
        (lambda d: lm("y ~ x", d, subset="x > 99"), "leaves no rows"),
        (lambda d: lm("y ~ x", d, subset="-13"), "no row 13"),
        (lambda d: lm("y ~ x", d, contrasts={"x": "contr.sum"}), "not a factor"),
        (lambda d: lm("y ~ x", "trial.csv"), "read_csv"),
        (lambda d: lm("y ~ I(a == c('p', 'q'))", d), "%in%"),
    ],
)
def test_data_errors(d, fit, message):
    with pytest.raises(DataError, match=message):
        fit(d)


def test_row_numbers_on_another_index_are_ambiguous(d):
    with pytest.raises(
        DataError, match=r"data.drop\(data.index\[\[6, 8\]\]\).*data.drop\(\[7, 9\]\)"
    ):
        lm("y ~ x", d.reset_index(drop=True), subset="-c(7, 9)")


def test_positions_from_which_are_never_ambiguous(d):
    assert nobs(lm("y ~ x", d.reset_index(drop=True), subset="-which(x > 10)")) == 10


def test_two_thousand_terms_fit():
    x = np.random.default_rng(0).normal(size=(2100, 2000))
    data = pd.DataFrame(x).add_prefix("x").assign(y=x @ np.arange(2000))
    fit = lm("y ~ " + " + ".join(data.columns[:-1]), data)
    assert coef(fit).to_numpy()[1:] == approx(np.arange(2000), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ .^10", "5,000 terms"),
        ("y ~ " + "(" * 10_000 + "x1" + ")" * 10_000, "nested more than"),
        ("y ~ " + "-" * 10_000 + "x1", "nested more than"),
        ("y ~ x1" + "[1]" * 10_000, "nested more than"),
        ("y ~ " + "x1 + " * 30_000 + "x2", "characters"),
        ("y ~ poly(x1, 1e9)", "degree must be"),
        ("y ~ ns(x1, 1e9)", "too many"),
        ("y ~ I(1:1e12)", "sequence"),
    ],
    ids=range(8),
)
def test_formula_limits(text, message):
    data = pd.DataFrame(np.arange(300.0).reshape(5, 60)).add_prefix("x").assign(y=1.0)
    with pytest.raises(FormulaError, match=message):
        lm(text, data)


@pytest.mark.parametrize("rows", [6_000, 100_000])
def test_id_column_is_refused(rows):
    data = pd.DataFrame({"id": [f"s{row}" for row in range(rows)], "y": np.arange(rows) % 7})
    with pytest.raises(DataError, match=r"id\b.*ID column"):
        lm("y ~ .", data)
    assert nobs(lm("y ~ . - id", data)) == rows

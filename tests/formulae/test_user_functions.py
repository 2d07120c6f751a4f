"""What a user's function is given, and when it may be applied to new rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import DataError, FormulaError, coef, fitted, lm, predict


def test_a_function_gets_columns_as_series_and_constants_as_plain_python(d):
    seen = []

    def f(x, *others):
        seen[:] = others
        return x

    lm("y ~ f(x, 3, 'p', TRUE, c(1, 2), z > 4, ordered(a), factor(a), a, 1:12)", d)
    number, word, truth, pair, test, ordered, plain, text, counts = seen
    assert [(type(each), each) for each in (number, word, truth)] == [
        (int, 3),
        (str, "p"),
        (bool, True),
    ]
    assert isinstance(pair, np.ndarray)
    assert pair.tolist() == [1, 2]
    assert test.equals(d.z > 4)
    assert (ordered.cat.ordered, plain.cat.ordered) == (True, False)
    assert text.to_dict() == d.a.to_dict()
    assert counts.dtype == float


def test_a_function_that_gives_labels_can_be_applied_to_new_rows(d):
    def size(x):
        return np.where(x > 6, "large", "small")

    def side(x):
        return np.where(x > x.median(), "above", "below")

    new = {"x": [20, 30, 40]}
    assert predict(lm("y ~ size(x)", d), new).tolist() == approx([d.y[d.x > 6].mean()] * 3)
    with pytest.raises(DataError, match="depends on the whole column"):
        predict(lm("y ~ side(x)", d), new)


def test_a_factor_reaches_a_function_with_the_same_codes_on_new_rows(d):
    def code(g):
        return g.cat.codes

    def is_q(words):
        return words.str.upper() == "Q"

    d["g"] = pd.Categorical(d.a, ["q", "p"])
    for term in ("code(g)", "is_q(a)"):
        fit = lm(f"y ~ {term}", d)
        assert predict(fit, d[:2]).tolist() == approx(fitted(fit)[:2].tolist())


@pytest.mark.parametrize("unit", [1e-12, 1.0, 1e12])
def test_a_function_of_the_whole_column_is_known_in_any_units(d, unit):
    def centred(x):
        return x - x.mean()

    with pytest.raises(DataError, match="depends on the whole column"):
        predict(lm("y ~ centred(x)", d.assign(x=d.x * unit)), {"x": [7 * unit]})


def test_a_function_that_gives_dates_keeps_its_unit_on_new_rows(d):
    def dated(x):
        return pd.Timestamp("2024-01-01") + pd.to_timedelta(x, "D")

    expected = predict(lm("y ~ x", d), {"x": [2.5]}).tolist()
    assert predict(lm("y ~ dated(x)", d), {"x": [2.5]}).tolist() == approx(expected)


def test_a_function_that_gives_one_number_is_a_constant_of_the_fit(d):
    def middle(x):
        return x.median()

    expected = predict(lm("y ~ x", d), {"x": [20, 30]}).tolist()
    assert predict(lm("y ~ I(x - middle(x))", d), {"x": [20, 30]}).tolist() == approx(expected)


def test_a_function_beside_a_shortened_response_keeps_the_rows_labels(d):
    def doubled(x):
        return 2 * x[::-1]

    expected = coef(lm("diff(y) ~ diff(2 * x)", d)).tolist()
    assert coef(lm("diff(y) ~ diff(doubled(x))", d)).tolist() == approx(expected)


def test_a_series_beside_a_shortened_response_is_matched_by_label(d):
    backwards = d.x[::-1]  # noqa: F841
    expected = coef(lm("diff(y) ~ diff(x)", d)).tolist()
    assert coef(lm("diff(y) ~ diff(backwards)", d)).tolist() == approx(expected)


def test_a_comprehension_in_executed_code_sees_that_codes_variables(d):
    names = {"d": d, "k": 2}
    exec("fits = list(lm('y ~ I(k * x)', data) for data in [d])", {"lm": lm}, names)
    assert coef(names["fits"][0]).iloc[1] == approx(coef(lm("y ~ x", d)).iloc[1] / 2)


def test_a_lambda_made_by_a_lambda_that_has_returned_cannot_borrow_a_global(d):
    names = {"lm": lm, "k": 5, "j": 2}
    exec("make = lambda k: lambda formula, data: lm(formula, data)", names)
    assert len(coef(names["make"](2)("y ~ I(j * x)", d))) == 2
    with pytest.raises(FormulaError, match='"k" cannot be read from here'):
        names["make"](2)("y ~ I(k * x)", d)


def test_a_closure_from_another_call_does_not_see_this_calls_variables(d):
    def outer(k, *, made=None):
        def inner():
            return lm("y ~ I(k * x)", d)

        return inner if made is None else made()

    with pytest.raises(FormulaError, match='"k" cannot be read from here'):
        outer(3, made=outer(2))


def test_a_function_of_the_fit_gets_columns_in_code_that_only_new_rows_have(d):
    def rising(x):
        return x.rank()

    fit, new = lm("y ~ x", d, weights="rising(w)"), pd.DataFrame({"x": [8, 3, 5]})
    found = predict(fit, new, interval="prediction", weights="rising(x)")
    assert found.equals(predict(fit, new, interval="prediction", weights=[3, 1, 2]))


def test_the_first_variable_that_is_no_single_number_sets_the_rows(d):
    k, y, x = 2, d.y.to_numpy(), d.x.to_numpy()  # noqa: F841
    assert coef(lm("I(k * y) ~ x")).tolist() == approx(2 * np.polyfit(x, y, 1)[::-1])

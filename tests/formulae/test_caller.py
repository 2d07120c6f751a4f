"""A name means what Python would find at the call, and keeps that meaning."""

import functools
import gc
import pickle
import weakref
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    DataError,
    FormulaError,
    add1,
    coef,
    fitted,
    lm,
    model_matrix,
    plot_fits,
    predict,
    step,
    update,
)

k = 1  # left over, as in any notebook
TEXT = "y ~ I(x^k)"


def power(fit):
    """The k that a fit used: x is 2 in row 2."""
    return np.log2(model_matrix(fit).loc[2].iloc[1])


def in_lambda(d, k):
    return d.pipe(lambda part: lm(TEXT, part))


def in_generator(d, k):
    return pd.Series(lm(TEXT, d) for _ in range(1))[0]


def in_inner_function(d, k):
    def middle():
        return [(lambda: lm(TEXT, d))() for _ in range(1)][0]  # noqa: RUF015

    return middle()


def in_pipe(d, k):
    return d.pipe((lm, "data"), TEXT)


def in_apply(d, k):
    return d.groupby(np.zeros(12)).apply(functools.partial(lm, TEXT)).iloc[0]


def in_recursion(d, k, depth=2):
    return in_recursion(d, k + 1, depth - 1) if depth else [lm(TEXT, d) for _ in "a"].pop()


def in_innermost_call(d, k):
    return in_recursion(d, k - 2)


@pytest.mark.parametrize(
    "fit", [in_lambda, in_generator, in_inner_function, in_pipe, in_apply, in_innermost_call]
)
def test_enclosing_function_comes_before_a_global(d, fit):
    assert power(fit(d, 3)) == 3


def plain(d):
    return lm(TEXT, d)


def without_k():
    return lambda d: lm(TEXT, d)


def test_variables_of_an_unrelated_caller_are_not_seen(d):
    k = 3  # noqa: F841
    assert power(plain(d)) == power(without_k()(d)) == 1


def returned(k):
    return lambda d: lm(TEXT, d)


def undocumented(function):
    return lambda *arguments: function(*arguments)


@undocumented
def decorated(k):
    return lambda d: lm(TEXT, d)


class Study:
    def fitter(self, k):
        return lambda d: lm(TEXT, d)


def handed_on(k, fitter=None, d=None):
    return fitter(d) if fitter else lambda d: lm(TEXT, d)


def not_yet_set(d):
    fit = lm(TEXT, d)
    k = 2
    return fit, k


@pytest.mark.parametrize(
    "fit",
    [
        returned(3),
        decorated(3),
        Study().fitter(3),
        lambda d: handed_on(2, handed_on(3), d),
        not_yet_set,
    ],
)
def test_global_never_stands_in_for_a_variable_out_of_reach(d, fit):
    with pytest.raises(FormulaError, match=r'"k" cannot be read from here.*k=k'):
        fit(d)


def test_name_is_normalised_as_python_does(d):
    variables = {"lm": lm, "d": d}
    exec('\u00b5 = 2; fit = lm("y ~ I(x^\u00b5)", d)', variables)
    assert power(variables["fit"]) == 2


def test_fit_keeps_only_the_values_that_it_used(d):
    def fit():
        unused, x, k = np.zeros(5), np.zeros(12), 2  # noqa: F841
        return lm(TEXT, d), weakref.ref(unused), weakref.ref(x)

    model, *references = fit()
    gc.collect()
    assert [reference() for reference in references] == [None, None]
    assert power(update(model, ". ~ . + z")) == 2


def test_later_edits_do_not_reach_a_name(d):
    knots, options = [4, 8], SimpleNamespace(k=2)
    fit = lm("y ~ I(x^options.k) + ns(z, knots = knots)", d)
    knots[0] = options.k = 3
    assert coef(update(fit)).tolist() == coef(fit).tolist()


@pytest.mark.parametrize("revive", [lambda fit: fit, lambda fit: pickle.loads(pickle.dumps(fit))])
def test_refit_keeps_the_fits_value(d, revive):
    k = 2  # noqa: F841
    assert power(update(revive(in_lambda(d, 3)), ". ~ . + z", data=d)) == 3


def test_column_is_not_replaced_by_a_variable(d):
    x = d.z  # noqa: F841
    with pytest.raises(FormulaError, match='no column "x"'):
        update(lm("y ~ x", d), data=d.drop(columns="x"))


@pytest.mark.parametrize(
    ("text", "options", "column", "row"),
    [
        ("y ~ x", {"subset": "z > 2"}, "z", 1),
        ("y ~ x", {"weights": "1/w"}, "w", 1),
        ("y ~ scale(x)", {"subset": "z > 2"}, "x", 1),
        ("y ~ gap", {}, "gap", 3),
        ("diff(y) ~ diff(x)", {}, "x", 1),
    ],
)
def test_any_column_that_was_read_counts_as_changed(d, text, options, column, row):
    d["gap"] = d.x.mask(d.index == 3)
    fit = lm(text, d, **options)
    assert coef(update(fit)).tolist() == coef(fit).tolist()
    d.loc[row, column] = 50
    for refit in (lambda: update(fit), lambda: add1(fit, "~ . + a")):
        with pytest.raises(DataError, match=f"{column} has changed"):
            refit()


def test_new_column_cannot_take_over_a_name(d):
    fit = plain(d)
    d["k"] = 2
    with pytest.raises(DataError, match="gained a column"):
        update(fit)


@pytest.mark.parametrize(
    "learn",
    [
        lambda x: x.clip(upper=x.quantile(0.9)),
        lambda x: x - x.mean(),
        lambda x: x / x.max(),
        lambda x: x.rank(),
        lambda x: x.cumsum(),
        lambda x: x.shift(-1).fillna(0),
        lambda x: x > x.median(),
    ],
)
def test_function_that_learns_is_caught(d, learn):
    fit = lm("y ~ learn(x)", d)
    assert predict(fit, d).tolist() == approx(fitted(fit).tolist())
    with pytest.raises(DataError, match="whole column"):
        predict(fit, {"x": [20, 30]})


def test_function_that_learns_is_caught_in_a_plot(d):
    def cap(x):
        return x.clip(upper=x.quantile(0.7))

    with pytest.raises(DataError, match="whole column"):
        plot_fits(lm("y ~ cap(x)", d))


def test_function_cannot_lend_new_rows_the_training_values(d):
    def adjust(x):
        return x - d.z

    with pytest.raises(DataError, match="something outside it"):
        predict(lm("y ~ adjust(x)", d), {"x": [20, 30]})


@pytest.mark.parametrize("term", ["rank(x)", "cumsum(x)", "c(NA, diff(x))", "x[12:1]"])
def test_rs_functions_of_a_whole_column_are_caught(d, term):
    fit = lm(f"y ~ {term}", d)
    assert predict(fit, d).dropna().tolist() == approx(fitted(fit).tolist())
    with pytest.raises(DataError, match="whole column"):
        predict(fit, d.assign(x=d.z))
    assert predict(fit, {term: [2]}).iloc[0] == approx(coef(fit) @ [1, 2])


def test_name_typed_in_a_refit_has_its_value_there(d):
    fit, k = in_lambda(d, 3), 2  # noqa: F841
    assert power(update(fit, ". ~ I(x^k)")) == 2
    assert power(update(fit, "log(.) ~ . + z")) == power(update(fit, "~ .", subset="x > 1")) == 3
    assert power(update(update(fit, "~ . + z"), "~ . - z")) == 3
    assert list(coef(update(fit, "~ . - I(x^k)")).index) == ["(Intercept)"]
    for refit in (
        lambda: update(fit, ". ~ . + I(z^k)"),
        lambda: update(fit, subset="x > k"),
        lambda: add1(fit, "~ . + I(z^k)"),
    ):
        with pytest.raises(FormulaError, match="k has another value"):
            refit()


def test_selection_keeps_the_names_of_its_fits(d):
    def chosen(j):
        return step(lm("y ~ 1", d), "~ I(x^j)", trace=0)

    j = 3  # noqa: F841
    assert power(update(chosen(2), "~ . + z")) == 2
    assert power(step(lm("y ~ 1", d), in_lambda(d, 2), trace=0)) == 2

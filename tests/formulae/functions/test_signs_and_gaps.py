"""Falling sequences, closed ends, missing values and negated terms."""

import re

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import RStyleError, coef, lm, model_matrix, nobs, step, t_test


def column(code, data):
    return model_matrix(f"~ 0 + {code}", data).iloc[:, 0].tolist()


def test_a_sequence_falls_when_its_end_is_below_its_start(d):
    assert column("seq(12, 1)", d) == list(range(12, 0, -1))


def test_include_lowest_closes_the_last_interval_when_the_right_ends_are_open(d):
    # levels(cut(x, c(1, 3, 6, 12), right = FALSE, include.lowest = TRUE))
    term = "cut(x, c(1, 3, 6, 12), right = FALSE, include.lowest = TRUE)"
    counts = model_matrix(f"~ 0 + {term}", d).sum()
    assert dict(counts) == {term + "[1,3)": 2, term + "[3,6)": 3, term + "[6,12]": 7}


@pytest.mark.parametrize(("name", "kept"), [("pmax", [3, 2, 5]), ("pmin", [2, 2, 4])])
def test_a_parallel_extreme_skips_missing_values_only_when_asked(name, kept):
    data = {"u": [3, np.nan, 4], "v": [2, 2, 5]}
    assert column(f"{name}(u, v, na.rm = TRUE)", data) == kept
    assert column(f"{name}(u, v)", data) == kept[::2]


def test_an_interaction_is_missing_where_either_factor_is(d):
    d.loc[3, "b"] = None
    fit = lm("y ~ 0 + interaction(a, b)", d)
    assert nobs(fit) == 11
    assert coef(fit).tolist() == pytest.approx(d.groupby(["b", "a"]).y.mean().tolist())


@pytest.mark.parametrize("name", ["mean", "median"])
def test_the_middle_of_some_dates_is_a_date(name):
    data = {"t": pd.to_datetime(["2024-01-01", "2024-01-03", "2024-01-05"])}
    assert column(f"as.numeric({name}(t) == '2024-01-03' & t > {name}(t))", data) == [0, 0, 1]


def test_long_integers_may_be_added_to_0_but_not_divided_by_it():
    data = {"u": [2**60 + 1, 2**60 + 2, 2**60 + 7], "v": [0, 5, 4]}
    assert column("I((u + v) %% 2)", data) == [1, 1, 1]
    assert column("I(u %% v)", data) == [(2**60 + 2) % 5, 3]


@pytest.mark.parametrize(
    ("terms", "has_intercept"),
    [("-1 + x", False), ("-0 + x", True), ("x + (-1)", False), ("x - (-1)", True)],
)
def test_a_leading_minus_turns_the_intercept_round(d, terms, has_intercept):
    # names(coef(lm(y ~ <terms>, d)))
    assert ("(Intercept)" in coef(lm(f"y ~ {terms}", d))) == has_intercept


@pytest.mark.parametrize(
    ("term", "message"),
    [("log(x, bass = 2)", "It takes x and base."), ("pmax()", "needs at least one argument")],
)
def test_a_wrong_call_is_told_what_the_function_takes(d, term, message):
    with pytest.raises(RStyleError, match=re.escape(message)):
        lm(f"y ~ {term}", d)


def test_an_option_states_its_least_value_only_if_it_has_one(d):
    with pytest.raises(RStyleError, match="number of 0 or more"):
        step(lm("y ~ x", d), k=-1)
    with pytest.raises(RStyleError, match="mu must be a") as refusal:
        t_test(d.y, mu="none")
    assert "or more" not in str(refusal.value)


def test_a_limit_may_be_a_date_for_a_column_of_times():
    data = {"t": pd.to_datetime(["2024-01-01 12:00", "2024-01-03 12:00", "2024-01-05 12:00"])}
    latest = column("as.numeric(pmax(t, as.Date('2024-01-04')) == t)", data)
    assert latest == [0, 0, 1]


def test_a_number_matches_its_label_on_either_side_of_a_comparison():
    # R compares with the text "1e+05", and so finds no match. The numbers are equal.
    data = {"g": pd.Categorical(["100000", "none"])}
    assert column("as.numeric(g == 1e5)", data) == column("as.numeric(1e5 == g)", data) == [1, 0]


def test_a_missing_label_in_a_vector_is_no_level():
    fit = lm("y ~ c('p', 'q', NA, 'p', 'q')", {"y": [1, 5, 99, 3, 7]})
    assert coef(fit).tolist() == pytest.approx([2, 4])

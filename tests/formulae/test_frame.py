"""What is said of columns, rows and names that cannot make a model frame."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

from rstyle.anova import (
    DataError,
    FormulaError,
    RStyleError,
    augment,
    coef,
    emmeans,
    lm,
    nobs,
    predict,
    step,
    update,
)
from rstyle.formulae import limits
from rstyle.formulae.options import flag, number, whole_number


def refusal(formula, data, **options):
    with pytest.raises(RStyleError) as error:
        lm(formula, data, **options)
    return str(error.value)


def test_only_a_response_of_two_categories_is_offered_as_0_and_1(d):
    assert 'write I(a == "p")' in refusal("a ~ x", d)
    assert "For 0 and 1" not in refusal("paste(a, b) ~ x", d)


def test_na_rm_is_suggested_only_for_a_missing_summary(d):
    d.loc[1, "x"], d["empty"] = np.nan, np.nan
    assert "mean(x) is missing. A summary" in refusal("y ~ I(x - mean(x))", d)
    assert "na.rm" not in refusal("y ~ I(empty - mean(z))", d)


def test_an_infinite_value_is_named_with_its_row(d):
    assert "log(x - 1) is infinite in row 1" in refusal("y ~ log(x - 1)", d)
    assert "The weight is infinite in row 2" in refusal("y ~ x", d, weights="1 / (x - 2)^2")


def test_a_response_shorter_than_the_data_is_refused(d):
    assert "c(1, 2, 4) has 3 values, but the data has 12 rows" in refusal("c(1, 2, 4) ~ 1", d)


def test_weights_of_another_length_are_called_weights(d):
    assert refusal("y ~ x", d, weights=[1, 2]).startswith("weights has 2 values")


def test_rows_of_weight_0_do_not_move_a_covariates_mean(d):
    weighted, fewer = lm("y ~ a + x", d, weights="1 * (x > 2)"), lm("y ~ a + x", d[2:])
    assert str(emmeans(weighted, "~ a")) == str(emmeans(fewer, "~ a"))


def test_a_column_that_changes_its_kind_has_changed(d):
    for name, other in (("a", d.x), ("x", d.a)):
        data = d.copy()
        fit = lm("y ~ a + x", data)
        data[name] = other
        with pytest.raises(DataError, match=f"{name} has changed"):
            update(fit)


def test_a_gap_that_the_formula_fills_is_no_change(d):
    d.loc[3, "x"] = np.nan
    assert nobs(update(lm("y ~ ifelse(is.na(x), 0, x)", d))) == 12


def test_the_fits_data_are_known_by_what_their_cells_read(d):
    d["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(d.x, "D")
    fit = lm("y ~ a + day + factor(dose)", d, subset="x > 1")
    same = d.assign(a=pd.Categorical(d.a, ["q", "p"]), dose=pd.Categorical(d.dose))
    same.loc[1, "day"] += pd.Timedelta(hours=1)  # so the column now counts seconds
    assert augment(fit, same)[".fitted"].dropna().tolist() == approx(predict(fit).tolist())


def test_a_shortened_response_may_be_fitted_again_until_its_column_changes(d):
    fit = lm("diff(y) ~ 1", d)
    assert coef(update(fit)).tolist() == approx([(15.9 - 3.1) / 11])
    d.loc[1, "y"] = 0
    with pytest.raises(DataError, match="y has changed"):
        update(fit)


def test_only_the_columns_that_step_kept_must_stay_unchanged(d):
    d["noise"] = np.resize([1.0, -1, -1], 12)
    chosen = step(lm("y ~ x + noise", d, subset="z > 1"), k=10, trace=0)
    d["noise"] = 0.0
    assert list(coef(update(chosen)).index) == ["(Intercept)", "x"]
    d["z"] += 1
    with pytest.raises(DataError, match="z has changed"):
        update(chosen)


def test_new_data_without_a_column_are_told_the_nearest_or_else_all(d):
    fit = lm("y ~ dose", d)
    with pytest.raises(DataError, match=r'no column "dose".*"doses"'):
        predict(fit, {"doses": [1], "other": [2]})
    with pytest.raises(DataError, match="It has left and right"):
        predict(fit, {"left": [1], "right": [2]})


def test_a_subset_of_a_few_numbers_is_rows_even_if_they_are_all_1(d):
    assert nobs(lm("y ~ 1", d, subset="c(1, 1, 1)")) == 3
    assert "Rows are picked by a condition" in refusal("y ~ 1", d, subset="a")
    assert "no row nan" in refusal("y ~ 1", d.reset_index(), subset="c(1, NA)")


def test_dropping_labels_is_suggested_only_where_the_lengths_agree(d):
    other = d.w.rename(lambda label: label + 100)
    assert "to_numpy()" in refusal("y ~ x", d, weights=other)
    assert "to_numpy()" not in refusal("y ~ x", d, weights=other[:5])


def test_unlabelled_columns_go_with_series_only_if_those_agree_in_order(d):
    plain = {"y": d.y, "x": d.x, "z": d.z.tolist()}
    assert coef(lm("y ~ x + z", plain)).tolist() == approx(coef(lm("y ~ x + z", d)).tolist())
    turned = plain | {"x": d.x[::-1], "k": 2, "name": "p", "unit": np.array(3.0)}
    assert "z has no labels" in refusal("y ~ x + z", turned)
    assert nobs(lm("y ~ I(k * unit * x) + I(a == name)", turned | {"a": d.a})) == 12


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({1, 2, 3}, "is a set, but a column"),
        ({"p": 1}, "is a dict, but a column"),
        (pd.DataFrame({"p": [1, 2, 3], "q": list("uvu")}), "all its columns must hold numbers"),
        (pd.DataFrame(index=range(3)), "all its columns must hold numbers"),
    ],
)
def test_what_is_no_column_is_refused(given, words):
    assert words in refusal("y ~ v", {"y": [1, 2, 4], "v": given})


def test_a_polars_column_of_arrays_is_refused():
    data = pl.DataFrame({"y": [1, 2, 4], "v": np.arange(6).reshape(3, 2)})
    assert "hold lists" in refusal("y ~ v", data)


@pytest.mark.parametrize(
    ("column", "name"), [(".x y", ".x.y"), ("2nd", "X2nd"), (".2 x", "X.2.x"), ("%fat", "X.fat")]
)
def test_a_column_is_found_by_the_name_that_r_would_give_it(d, column, name):
    # make.names(column)
    assert list(coef(lm(f"y ~ {name}", d.rename(columns={"x": column}))).index)[1] == name


def test_labels_that_are_other_numbers_make_an_index_ambiguous(d):
    assert "could mean labels or positions" in refusal("y ~ c('3' = 1, '2' = 5, '1' = 2)[dose]", d)


@pytest.mark.parametrize("field", ["1", '""', "(x)"])
def test_a_dollar_is_followed_by_a_name(d, field):
    assert "is not expected here" in refusal(f"y ~ d${field}", d)


def test_formulas_that_grow_without_bound_are_refused(d, monkeypatch):
    wide = d.assign(**{f"v{at}": d.x + at for at in range(13)})
    assert "terms" in refusal("y ~ " + " * ".join(f"v{at}" for at in range(13)), wide)
    fit = lm("y ~ x + z + w", d)
    monkeypatch.setattr(limits, "FORMULA_CHARACTERS", 40)
    with pytest.raises(FormulaError, match="written out, the formula is too long"):
        update(fit, "~ . + . + . + . + . + .")


@pytest.mark.parametrize(
    ("check", "value"),
    [
        (flag, 2),
        (flag, 1.0),
        (number, True),
        (number, "1"),
        (number, np.inf),
        (whole_number, 1.5),
        (whole_number, -1),
    ],
)
def test_an_option_of_the_wrong_kind_is_refused(check, value):
    with pytest.raises(RStyleError, match="steps must be"):
        check("steps", value)


def test_crossing_the_same_terms_over_and_over_is_refused(d, monkeypatch):
    monkeypatch.setattr(limits, "TERM_PRODUCTS", 200)
    assert "terms" in refusal("y ~ (x * z * w * dose):(x * z * w * dose)", d)


def test_a_term_may_be_crossed_with_1_but_not_interact_with_it(d):
    assert list(coef(lm("y ~ x * 1", d)).index) == ["(Intercept)", "x"]
    assert "write I(x:1)" in refusal("y ~ x:1", d)


def test_the_top_level_of_nested_column_names_is_no_column(d):
    summaries = d.groupby("dose").agg({"y": ["mean"], "x": ["mean"]})
    assert 'no column "y"' in refusal("y ~ x", summaries)


def test_a_model_of_a_shortened_response_has_means(d):
    means = emmeans(lm("diff(y) ~ a[-1]", d), "~ a[-1]").to_frame()["emmean"]
    assert means.tolist() == approx(d.y.diff().groupby(d.a).mean().tolist())

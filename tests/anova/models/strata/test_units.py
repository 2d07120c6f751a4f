"""What the terms of `Error()` span, and the advice when subjects are incomplete."""

import ast
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import DataError, anova, aov, emmeans, lm, nobs, sphericity, summary


def crossing(**levels):
    data = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    return data.assign(y=np.random.default_rng(1).normal(size=len(data)))


def totals(fit):
    """The df and the sum of squares of each stratum."""
    parts = summary(fit).strata.values()
    return np.array([part.to_frame()[["Df", "Sum Sq"]].sum() for part in parts])


@pytest.mark.parametrize(
    "inner", ["poly(x, 2)", "log(x):sqrt(z)", "poly(x, 2):poly(z, 2)", "log(x) + sqrt(z)"]
)
def test_strata_of_slopes_split_the_variation_as_the_same_terms_do(inner):
    data = crossing(s=list("pqrs"), x=[1, 2, 4, 7], z=[1, 3, 4])
    expected = anova(lm(f"y ~ s/({inner})", data)).to_frame()[["Df", "Sum Sq"]]
    assert totals(aov(f"y ~ Error(s/({inner}))", data)) == approx(expected.to_numpy())


def test_crossed_strata_of_slopes_split_the_variation_as_the_same_terms_do():
    data, terms = crossing(s=list("pqr"), t=list("uv"), x=[1, 2, 4, 7]), "(s + t):poly(x, 2)"
    expected = anova(lm(f"y ~ {terms}", data)).to_frame()[["Df", "Sum Sq"]]
    assert totals(aov(f"y ~ Error({terms})", data)) == approx(expected.to_numpy())


@pytest.mark.parametrize(
    ("formula", "df"),
    [
        ("y ~ factor(x) + Error(s/x)", [3, 8, 12]),
        ("y ~ x + Error(s/x)", [3, 4, 16]),
        ("y ~ factor(x) + Error(s/log(x))", [3, 4, 16]),
    ],
)
def test_a_number_in_error_is_a_factor_only_if_it_stands_bare_and_the_model_groups_by_it(
    formula, df
):
    assert (
        totals(aov(formula, crossing(s=list("pqrs"), x=[1, 2, 4], z=[1, 2])))[:, 0].tolist() == df
    )


def test_slopes_may_rest_on_other_times_in_each_subject_but_not_on_a_lost_row():
    data = crossing(s=list("pqrs"), x=[1.0, 2, 4])
    own_times = data.assign(x=data.x + data.index / 100)
    assert nobs(aov("y ~ x + Error(s/x)", own_times)) == 12
    with pytest.raises(DataError, match='"p" lacks some'):
        aov("y ~ x + Error(s/x)", data[1:])


def test_every_subject_lacking_a_level_of_a_factor_is_an_incomplete_block_design():
    data = crossing(s=list("pqr"), t=list("uvw")).drop([0, 4, 8])
    with pytest.raises(DataError, match="incomplete blocks, leave t out of Error"):
        aov("y ~ t + Error(s/t)", data)


@pytest.mark.parametrize(
    "names", [[3, 10, 11, 20], list("pqrs"), pd.date_range("2024-01-01", periods=4)], ids=str
)
@pytest.mark.parametrize("unit", ["s", "g:s"])
def test_the_suggested_subset_leaves_out_just_the_incomplete_subjects(names, unit):
    data = crossing(s=names, g=list("AB"), t=list("uvw"))
    data = data.drop([0, 3]) if unit == "s" else data.drop([0, 9])
    formula = f"y ~ t + Error(({unit})/t)"
    with pytest.raises(DataError, match="every level of t") as error:
        aov(formula, data)
    subset = ast.literal_eval(re.search(r"subset=(.*)\. To keep", str(error.value))[1])
    assert nobs(aov(formula, data, subset=subset)) == 18
    assert ("%in%" in subset) == (unit == "s")


def test_crossed_groups_that_vary_less_than_rows_add_nothing_to_a_means_variance():
    data = crossing(row=list("pqrs"), column=list("tuvw"))
    for name in ("row", "column"):
        data["y"] -= 0.99 * data.groupby(name).y.transform("mean")
    within = anova(lm("y ~ row + column", data))["Mean Sq"].iloc[-1]
    mean = emmeans(aov("y ~ Error(row + column)", data), "~ 1").to_frame().iloc[0]
    assert mean["SE"] == approx(np.sqrt(within / 16))
    assert mean["df"] == 9


def test_df_from_a_single_stratum_are_whole_numbers():
    for subjects in range(4, 30):
        data = crossing(s=range(subjects), t=list("uv"))
        means = emmeans(aov("y ~ t + Error(s)", data), "~ 1")
        assert means.to_frame()["df"].tolist() == [subjects - 1]


@pytest.mark.parametrize(("rows", "groups"), [(12_000, 6_000), (200_000, 1_000)])
def test_too_many_crossed_groups_are_refused(rows, groups):
    at = np.arange(rows)
    data = {"y": np.sin(at), "a": at % groups, "b": at % (groups + 1)}
    with pytest.raises(DataError, match=r"cuts across(?s:.*)Error\(outer/inner\)"):
        aov("y ~ Error(a + b)", data)


def test_too_large_a_design_is_refused():
    at = np.arange(400_000)
    with pytest.raises(DataError, match="2,000 columns are too many for 400,000 rows"):
        aov("y ~ factor(g) + Error(s)", {"y": np.sin(at), "g": at % 2000, "s": at % 7})


def test_sphericity_finds_the_subjects_among_blocks_and_single_rows():
    data = crossing(s=range(8), t=list("uvw"))
    data = data.assign(block=data.s % 2, row=data.index)
    expected = sphericity(aov("y ~ t + Error(s)", data)).to_frame().to_numpy()
    for error in ("s/row", "block/s"):
        found = sphericity(aov(f"y ~ t + Error({error})", data))
        assert found.to_frame().to_numpy() == approx(expected)


@pytest.mark.parametrize("unit", [1e-12, 1.0, 1e12])
def test_sphericity_tells_a_subjects_covariate_from_one_that_changes_in_any_units(unit):
    data = crossing(s=range(8), t=list("uvw"))
    data = data.assign(age=unit * np.sqrt(data.s), load=unit * np.cos(data.index))
    assert len(sphericity(aov("y ~ age + t + Error(s)", data)).to_frame()) == 1
    with pytest.raises(DataError, match="load is a number that changes within each s"):
        sphericity(aov("y ~ load + t + Error(s)", data))


def test_sphericity_needs_an_error_within_subjects():
    data = crossing(s=range(4), t=list("uvw"))
    with pytest.raises(DataError, match="no error to test t against"):
        sphericity(aov("y ~ t + Error(s)", data.assign(y=data.s + (data.t == "u"))))


def test_two_subjects_give_no_huynh_feldt_epsilon_of_their_own():
    found = sphericity(aov("y ~ t + Error(s)", crossing(s=range(2), t=list("uvw")))).to_frame()
    assert found[["GG eps", "HF eps"]].iloc[0].tolist() == approx([0.5, 0.5])

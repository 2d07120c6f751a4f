"""Which means are asked for: names, settings, nesting and scales. Expected values are by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    ComparisonError,
    DataError,
    ModelWarning,
    RStyleError,
    aov,
    cld,
    coef,
    contrast,
    emmeans,
    emtrends,
    lm,
    model_tables,
    predict,
)
from rstyle.anova.inference.grid import ReferenceGrid
from rstyle.anova.models.fit import inside
from rstyle.datasets import load_dataset


def estimates(means, column="emmean"):
    return means.to_frame()[column].tolist()


def test_a_factor_is_held_at_its_commonest_level_and_a_number_at_its_mean(d):
    grid = ReferenceGrid(inside(lm("y ~ a + x", d)))
    assert grid.typical("a").labels() == ["q"]
    assert grid.typical("x").values.tolist() == [6.5]


def test_a_variable_is_found_as_a_formula_finds_it(d):
    d = d.rename(columns={"a": "Soil type", "x": "depth (cm)"})
    fit = lm("y ~ `Soil type` + `depth (cm)` + b", d)
    for name in ("soil.type", "`Soil type`"):
        assert emmeans(fit, name).to_frame()["Soil type"].tolist() == ["p", "q"]
    slopes = emtrends(fit, "b", "depth (cm)")
    assert estimates(slopes, "depth (cm).trend") == approx([coef(fit)["`depth (cm)`"]] * 2)


def test_a_name_with_odd_signs_needs_no_backticks_as_a_covariate(d):
    fit = lm("y ~ a + `dose - mg`", d.rename(columns={"x": "dose - mg"}))
    for name in ("dose - mg", "`dose - mg`"):
        slopes = estimates(emtrends(fit, "a", name), "dose - mg.trend")
        assert slopes == approx([coef(fit).iloc[-1]] * 2)


def test_an_expression_with_backticks_labels_its_means_as_written(d):
    fit = lm("y ~ cut(`x 1`, 2)", d.rename(columns={"x": "x 1"}))
    assert emmeans(fit, "~ cut(`x 1`, 2)").to_frame().columns[0] == "cut(`x 1`, 2)"


def test_a_covariate_that_varies_only_late_in_the_data_is_held_at_its_mean():
    x = np.r_[np.arange(100) % 2, np.arange(20)]
    data = pd.DataFrame({"x": x, "g": list("pq") * 2 + list("ppqq") * 29, "y": np.sin(range(120))})
    fit = lm("y ~ g + x", data)
    expected = predict(fit, {"g": ["p", "q"], "x": [x.mean()] * 2})
    assert estimates(emmeans(fit, "~ g")) == approx(expected.tolist())


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([], "one or more values"),
        ([1, np.nan], "none missing"),
        ([1, np.inf], "finite numbers"),
        (["low"], "finite numbers"),
        ([pd.Timestamp("2024-01-01")], "finite numbers"),
        ([[1, 2], [3, 4]], "single column"),
    ],
)
def test_a_covariate_is_set_only_to_finite_numbers(d, values, words):
    with pytest.raises(DataError, match=words):
        emmeans(lm("y ~ a + x", d), "~ a", at={"x": values})


@pytest.mark.parametrize("term", ["factor(dose)", "cut(x, 3)", "b"])
def test_groups_have_no_slope(d, term):
    name = {"factor(dose)": "dose", "cut(x, 3)": "x"}.get(term, term)
    with pytest.raises(DataError, match=f"no slope in {name}"):
        emtrends(lm(f"y ~ a + {term}", d), "~ a", name)


def test_a_slope_in_a_date_is_per_day(d):
    d["day"] = (pd.Timestamp("2024-01-01") + pd.to_timedelta(d.x, "D")).dt.date
    slopes = emtrends(lm("y ~ a * day", d), "~ a", "day")
    by_hand = [np.polyfit(part.x, part.y, 1)[0] for _, part in d.groupby("a")]
    assert estimates(slopes, "day.trend") == approx(by_hand)


@pytest.mark.parametrize(
    ("other", "how", "ending"),
    [("b", "averaged over b", '"~ a | b".'), ("x", "at one value of x", "with values in at=.")],
)
def test_a_hidden_interaction_is_mentioned_with_the_question_that_shows_it(d, other, how, ending):
    with pytest.warns(ModelWarning, match=how) as caught:
        emmeans(lm(f"y ~ a * {other}", d), "~ a")
    assert str(caught[0].message).endswith(ending)


@given(st.integers(0, 999))
def test_weights_follow_the_counts_of_the_other_factors(seed):
    rng = np.random.default_rng(seed)
    cells = pd.MultiIndex.from_product([list("pq"), list("uvw"), list("ijkl")], names=list("abc"))
    data = cells.repeat(rng.integers(1, 5, len(cells))).to_frame(index=False)
    data = data.assign(y=rng.normal(size=len(data))).sample(frac=1, random_state=seed)
    fit, means = lm("y ~ a + b * c", data), data.groupby(list("abc")).y.size()
    table = predict(fit, cells.to_frame(index=False)).to_numpy().reshape(2, 3, 4)
    joint = means.to_numpy().reshape(2, 3, 4).sum(axis=0) / len(data)
    outer = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    for weights, shares in (("proportional", joint), ("outer", outer)):
        found = estimates(emmeans(fit, "~ a", weights=weights))
        assert found == approx((table * shares).sum(axis=(1, 2)))


def test_a_number_with_two_values_is_weighted_by_their_counts(d):
    fit = lm("y ~ b + dummy", d.assign(dummy=5.0 * (d.x > 3)))
    expected = predict(fit, {"b": ["u", "v"], "dummy": [5 * 9 / 12] * 2})
    assert estimates(emmeans(fit, "~ b", weights="proportional")) == approx(expected.tolist())


def test_each_level_of_nesting_counts_its_own_groups_equally():
    data = pd.DataFrame(
        {
            "site": list("AAAABB") * 2,
            "plot": list("pppqrs") * 2,
            "pot": list("ijkiii") * 2,
            "y": [1.0, 2, 6, 11, 20, 30, 3, 4, 8, 13, 22, 32],
        }
    )
    fit = lm("y ~ site/plot/pot", data)
    assert estimates(emmeans(fit, "~ site")) == approx([(4 + 12) / 2, 26])
    assert estimates(emmeans(fit, "~ 1")) == approx([(8 + 26) / 2])


def test_a_contrast_is_lost_only_if_it_uses_a_mean_of_no_cell(d):
    d = d[(d.a != "p") | (d.b != "v")]
    means = emmeans(lm("y ~ a + b + factor(dose)", d), "~ a * b", weights="cells")
    found = contrast(means, {"seen": [1, -1, 0, 0], "unseen": [1, 0, -1, 0]})
    known = estimates(means)
    assert estimates(found, "estimate") == approx([known[0] - known[1], np.nan], nan_ok=True)


def test_a_control_may_be_a_number_that_is_both_its_label_and_its_place(d):
    means = emmeans(lm("y ~ factor(dose)", d), "~ dose")
    found = contrast(means, "dunnett", ref=2).to_frame()
    assert found["contrast"].tolist() == ["dose1 - dose2", "dose3 - dose2"]


@pytest.mark.parametrize("weights", [["p", "q"], [1, np.nan], [1, np.inf]])
def test_own_weights_are_finite_numbers(d, weights):
    with pytest.raises(RStyleError, match="must be a list of numbers"):
        contrast(emmeans(lm("y ~ a", d), "~ a"), {"own": weights})


@pytest.mark.parametrize("letters", [["ab", "c"], "a b", [1, 2], "aa", ""])
def test_letters_are_distinct_single_characters(d, letters):
    with pytest.raises(RStyleError, match="distinct characters"):
        cld(emmeans(lm("y ~ a", d), "~ a"), Letters=letters)


@pytest.mark.parametrize(
    ("response", "forward", "back", "name"),
    [
        ("1/y", np.reciprocal, np.reciprocal, "inverse"),
        ("I(y^2)", np.square, np.sqrt, "y^2"),
        ("log(y, 3)", np.log, np.exp, "log"),
        ("log(base = 3, x = y)", np.log, np.exp, "log"),
        ("log(y - 3.1 + 1e-9)", lambda y: np.log(y - 3.1 + 1e-9), lambda v: np.exp(v) + 3.1, "log"),
    ],
)
def test_means_on_the_response_scale_undo_the_transformation(d, response, forward, back, name):
    means = emmeans(lm(f"{response} ~ a", d), "~ a", type="response")
    expected = back(forward(d.y).groupby(d.a).mean())
    assert estimates(means, "response") == approx(expected.tolist())
    assert f"back-transformed from the {name} scale" in str(means)


@pytest.mark.parametrize("response", ["pmax(y, 5)", "atan2(y, 2)"])
def test_a_function_without_an_inverse_is_not_undone(d, response):
    with pytest.raises(RStyleError, match="cannot undo"):
        emmeans(lm(f"{response} ~ a", d), "~ a", type="response")


def test_a_remainder_is_not_undone_even_where_it_changes_nothing(d):
    assert "response" not in emmeans(lm("I(y %% 20) ~ a", d), "~ a", type="response").to_frame()


def test_a_square_of_values_of_both_signs_is_not_undone_in_any_units(d):
    for unit in (1e-6, 1.0, 1e6):
        means = emmeans(lm("I(v^2) ~ a", d.assign(v=(d.y - 5) * unit)), "~ a", type="response")
        assert "response" not in means.to_frame()


def test_arithmetic_in_the_response_gets_no_note_on_the_scale(d):
    assert "scale" not in str(emmeans(lm("y / x ~ a", d), "~ a"))


def test_a_standardised_expression_is_named_without_a_centre(d):
    assert "on the scale (not" in str(emmeans(lm("scale(y + x) ~ a", d), "~ a"))


def test_tables_of_means_need_every_contrast_of_a_factor():
    breaks = load_dataset("warpbreaks")
    with pytest.raises(ComparisonError, match=r"only some contrasts of C\(tension"):
        model_tables(aov("breaks ~ C(tension, contr.poly, 1)", breaks))
    whole = model_tables(aov("breaks ~ C(tension, contr.sum)", breaks), "means")
    assert "36.39" in str(whole)  # tapply(breaks, tension, mean)


def test_tables_of_means_refuse_a_balanced_incomplete_block_design():
    data = {"block": list("112233"), "g": list("pqqrpr"), "y": [1, 3, 4, 8, 2, 6.5]}
    with pytest.raises(ComparisonError, match="more than one stratum"):
        model_tables(aov("y ~ g + Error(block)", data))


@pytest.mark.parametrize("response", ["scale(y)", "scale(y, center = FALSE)", "scale(y, 2, 5)"])
def test_a_standardised_response_is_undone_on_any_of_its_rows(d, response):
    means = emmeans(lm(f"{response} ~ a", d, subset="x > 2"), "~ a", type="response")
    assert estimates(means, "response") == approx(d[d.x > 2].groupby("a").y.mean().tolist())


def test_the_footer_gives_no_family_size_where_nested_groups_differ_in_size():
    data = {"site": list("AAABB") * 2, "plot": list("pqrst") * 2, "y": np.sin(range(10))}
    means = emmeans(lm("y ~ site/plot", data), "~ plot | site", adjust="sidak")
    assert "sidak method for varying numbers of estimates" in str(means)


def test_a_slope_in_a_time_counted_from_a_date_is_per_second(d):
    d["t"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(d.x, "h")
    fit = lm("y ~ a + as.numeric(t - as.Date('2024-01-01'))", d)
    assert estimates(emtrends(fit, "~ a", "t"), "t.trend") == approx([coef(fit).iloc[-1]] * 2)


def test_a_response_is_undone_as_far_as_it_has_an_inverse(d):
    means = emmeans(lm("log(y %% 3) ~ a", d), "~ a", type="response")
    expected = np.exp(np.log(d.y % 3).groupby(d.a).mean())
    assert estimates(means, "response") == approx(expected.tolist())


def test_tables_of_means_refuse_a_term_with_contrasts_in_two_strata():
    data = {"block": list("11223344"), "g": list("pqrspqrs"), "y": np.sin(range(8))}
    with pytest.raises(ComparisonError, match="more than one stratum"):
        model_tables(aov("y ~ g + Error(block)", data))

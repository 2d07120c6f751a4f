"""Labelled input is matched by label, or refused."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    DataError,
    augment,
    coef,
    fitted,
    lm,
    model_matrix,
    predict,
    residuals,
    update,
)
from rstyle.anova.models.fit import inside
from rstyle.formulae.labels import lined_up, match_labels


def estimates(fit):
    return coef(fit).tolist()


def test_places_of_labels():
    assert match_labels(pd.Index([1, 1, 2]), pd.Index([1, 1, 2]), "w") is None
    assert match_labels(pd.Index(list("cab")), pd.Index(list("ac")), "w").tolist() == [1, 0]
    assert lined_up([3, 1], pd.Index([7, 8]), "w") == [3, 1]


def test_levels_of_a_multi_index_are_matched_by_name():
    wanted = pd.MultiIndex.from_product([[1, 2], [1, 2]], names=["site", "plot"])
    given = pd.Series([11, 12, 21, 22], wanted).swaplevel().sort_index()
    assert lined_up(given, wanted, "w").tolist() == [11, 12, 21, 22]


@pytest.mark.parametrize(
    ("given", "wanted", "message"),
    [
        ([0, 1, 2], [1, 2, 3], "nothing labelled 3.*to_numpy"),
        ([1, 2], [1, 2, 3], "w has 2 values, but the data has 3"),
        ([1, 2, 1], [1, 1, 2], "w repeats 1"),
        ([1, 2, 3], [1, 1, 2], "the data repeats 1"),
        ([0, 1, 2, 3], [0, 1, 2], "w has 4 values"),
        ([(1, 2), (3, 4)], [1, 3], "nothing labelled 1 or 3"),
        ([1, 3], [(1, 2), (3, 4)], r"nothing labelled \(1, 2\)"),
    ],
)
def test_labels_that_cannot_be_matched(given, wanted, message):
    with pytest.raises(DataError, match=message):
        match_labels(pd.Index(given), pd.Index(wanted), "w")


def test_column_of_the_whole_table_serves_a_filtered_one(d):
    part = d[d.z > 2]
    assert estimates(lm("y ~ x", part, weights=d.w)) == estimates(lm("y ~ x", part, weights="w"))


@pytest.mark.parametrize(
    "fit",
    [
        lambda d, other: lm("y ~ x", d, weights=other),
        lambda d, other: lm("y ~ x", d, subset=other > 1),
        lambda d, other: lm("y ~ other", d),
        lambda d, other: lm("d.y ~ other"),
        lambda d, other: lm("y ~ x", {"y": d.y, "x": other}),
        lambda d, other: predict(lm("y ~ x + w", d), {"x": d.x, "w": other}),
    ],
)
def test_series_numbered_from_0_is_refused(d, fit):
    with pytest.raises(DataError, match="by label"):
        fit(d, d.w.reset_index(drop=True))


def test_list_between_series_in_two_orders_is_refused(d):
    with pytest.raises(DataError, match="z has no labels"):
        lm("y ~ x + z", {"y": d.y, "x": d.x[::-1], "z": d.z.tolist()})


@pytest.mark.parametrize("first", [0, 1])
def test_new_rows_are_numbered_as_the_data_were(d, first):
    d.index = pd.RangeIndex(first, first + 12)
    fit = lm("y ~ x", d)
    for x in (d.x.tolist(), d.x, d.x[::-1]):
        assert d.assign(p=predict(fit, {"x": x})).p.tolist() == approx(fitted(fit).tolist())


def test_prediction_weights_follow_the_fits_rows(d):
    d = d.sort_values("z")
    fit = lm("y ~ x", d, weights="w")
    given = predict(fit, interval="prediction", weights=d.w.sort_index())
    assert given.upr.tolist() == approx(predict(fit, interval="prediction").upr.tolist())


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.log(x).sort_values(),
        lambda x: np.log(x).sort_index(),
        lambda x: pd.Series(np.log(x.to_numpy())),
        lambda x: np.log(x.to_numpy()),
    ],
)
def test_result_of_a_function_on_shuffled_rows(d, function):
    d = d.reset_index(drop=True).sort_values("z")
    assert estimates(lm("y ~ function(x)", d)) == approx(estimates(lm("y ~ log(x)", d)))


def test_function_that_groups_its_rows(d):
    def centre(x, g):
        return x.groupby(g).apply(lambda s: s - s.mean()).droplevel(0)

    expected = d.x - d.groupby("b").x.transform("mean")
    assert model_matrix(lm("y ~ centre(x, b)", d)).iloc[:, 1].tolist() == approx(expected.tolist())


def test_function_that_loses_the_labels_is_refused(d):
    def scramble(x):
        return x.sort_values().reset_index(drop=True)

    def running(x):
        return pd.Series(x.to_numpy().cumsum())

    with pytest.raises(DataError, match=r"scramble\(x\) cannot be matched"):
        lm("y ~ scramble(x)", d)
    with pytest.raises(DataError, match="labelled 0, 1, 2"):
        lm("y ~ running(x)", d.reset_index(drop=True).sort_values("z"))


def test_lookup_in_a_labelled_vector(d):
    size = pd.Series({"v": 10.0, "w": 0.0, "u": 3.0})  # noqa: F841
    for term in ("size[b]", "c(v = 10, u = 3)[b]", "c(3, 10)[b]"):
        fit = lm(f"y ~ I({term})", d[::-1])
        assert model_matrix(fit).iloc[:, 1].to_dict() == d.b.map({"u": 3, "v": 10}).to_dict()
        assert predict(fit, {"b": ["u"]}).iloc[0] == approx(d.y[d.b == "u"].mean())


def test_lookup_by_numbers_that_could_be_labels(d):
    size = pd.Series({3: 30.0, 2: 20.0, 1: 10.0})  # noqa: F841
    with pytest.raises(DataError, match=r"size\[factor\(dose\)\]"):
        lm("y ~ I(size[dose])", d)
    assert (model_matrix(lm("y ~ I(size[factor(dose)])", d)).iloc[:, 1] == 10 * d.dose).all()


def test_contrast_matrix_is_matched_to_the_levels(d):
    d["dose"] = pd.Categorical(d.dose)
    matrix = pd.DataFrame({"rest": [1, -2, 1], "last": [1, 0, -1]}, [3, 1, 2])
    expected = estimates(lm("y ~ dose", d, contrasts={"dose": [[-2, 0], [1, -1], [1, 1]]}))
    assert estimates(lm("y ~ dose", d, contrasts={"dose": matrix})) == approx(expected)
    assert estimates(lm("y ~ C(dose, matrix)", d)) == approx(expected)
    with pytest.raises(DataError, match='Label its rows "1", "2" and "3"'):
        lm("y ~ dose", d, contrasts={"dose": matrix.set_axis(list("abc"))})


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("diff(y) ~ diff(x)", range(2, 13)),
        ("y[-12] ~ y[-1]", range(1, 12)),
        ("tail(y, -1) ~ head(y, -1)", range(2, 13)),
        ("head(y, 5) ~ tail(x, 5)", range(1, 6)),
        ("diff(y, 2)[-1] ~ 1", range(4, 13)),
    ],
)
def test_shortened_response_keeps_the_labels_of_its_rows(d, text, rows):
    assert list(residuals(lm(text, d)).index) == list(rows)


def test_more_values_for_a_fits_rows(d):
    d["z"] = d.z.mask(d.index == 3)
    fit = inside(lm("y ~ z", d, subset="x < 12"))
    expected = d.w.drop([3, 12])
    for given in ("w", "2 * w/2", d.w[::-1], expected[::-1], d.w.tolist(), expected.tolist()):
        assert fit.origin.on_fit_rows(given, fit.frame, "w").values.tolist() == expected.tolist()
    for given in (d.w.head(6), [1, 2]):
        with pytest.raises(DataError, match=r"\d values"):
            fit.origin.on_fit_rows(given, fit.frame, "w")


@pytest.mark.parametrize(
    "change",
    [lambda d: d.sort_values("z"), lambda d: d.dropna()[::-1], lambda d: d.reset_index(drop=True)],
)
def test_augment_matches_rows(d, change):
    d["x"] = d.x.mask(d.index == 3)
    given = change(d)
    table = augment(lm("y ~ x + a", d), given)
    assert list(table.index) == list(given.dropna().index)
    assert (table[".fitted"] + table[".resid"]).tolist() == approx(table.y.tolist())


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.sort_values("z").set_axis(d.index),
        lambda d: d[::-1].reset_index(drop=True),
        lambda d: d.head(5),
    ],
)
def test_augment_refuses_other_rows(d, change):
    with pytest.raises(DataError, match="newdata="):
        augment(lm("y ~ x", d), change(d))


def test_array_of_weights_stays_with_its_rows_in_a_refit(d):
    fit = lm("y ~ x", d, weights=d.w.to_numpy(), subset=(d.z > 1).tolist())
    assert estimates(update(fit, data=d.sort_values("z"))) == approx(estimates(fit))

"""The factored design against the whole matrix, on data large enough to be worked in stretches."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import (
    DataError,
    coef,
    contr_poly,
    fitted,
    hatvalues,
    is_nested,
    lm,
    model_matrix,
    predict,
)
from rstyle.formulae import limits


def random_data(rows, **levels):
    rng = np.random.default_rng(rows)
    data = pd.DataFrame(rng.normal(size=(rows, 5)), columns=list("yxzuv"))
    return data.assign(**{k: pd.Categorical(rng.integers(n, size=rows)) for k, n in levels.items()})


@pytest.mark.parametrize(
    ("terms", "rows", "levels"),
    [
        ("g * x + h", 6_000, {"g": 8, "h": 2}),
        ("g + h + x", 3_000, {"g": 20, "h": 20}),
        ("g + h + x", 600, {"g": 16, "h": 16}),
        ("g * x", 70_000, {"g": 3}),
        ("x * z * u + x:v:z", 2_000, {}),
    ],
)
def test_coefficients_fitted_values_and_leverages_are_those_of_the_matrix(terms, rows, levels):
    data = random_data(rows, **levels)
    fit = lm(f"y ~ {terms}", data)
    q, r = np.linalg.qr(model_matrix(fit).to_numpy())
    effects = q.T @ data.y.to_numpy()
    assert coef(fit).to_numpy() == approx(np.linalg.solve(r, effects), abs=1e-10)
    np.testing.assert_allclose(fitted(fit), q @ effects, atol=1e-10)
    np.testing.assert_allclose(hatvalues(fit), np.square(q).sum(axis=1), rtol=1e-9)


@pytest.mark.parametrize("count", [127, 128, 129, 130])
def test_every_level_keeps_its_rows_where_codes_outgrow_a_byte(count):
    data = random_data(2 * count).assign(g=pd.Categorical(np.arange(2 * count) // 2))
    means = data.groupby("g", observed=True).y.mean()
    assert coef(lm("y ~ 0 + g", data)).tolist() == approx(means.tolist())


def test_a_matrix_too_large_to_show_is_refused(d, monkeypatch):
    fit = lm("y ~ x + z", d)
    monkeypatch.setattr(limits, "MATRIX_ENTRIES", 35)
    with pytest.raises(DataError, match="would have 36 entries"):
        model_matrix(fit)


def test_fewer_contrasts_of_another_kind_are_another_model(d):
    def with_one(scheme):
        return lm("y ~ f", d.assign(f=d.dose.astype(str) + "a"), contrasts={"f": scheme})

    linear, curved = (with_one(contr_poly(3).to_numpy()[:, [at]]) for at in (0, 1))
    assert is_nested(linear, linear)
    assert not is_nested(linear, curved)


def test_polynomial_contrasts_are_exactly_symmetric():
    matrix = contr_poly(9).to_numpy()
    assert (matrix[::-1] == matrix * np.resize([-1, 1], 8)).all()


@pytest.mark.parametrize("given", [3, ["p", "q"]])
def test_contrasts_are_a_name_or_a_matrix(d, given):
    with pytest.raises(DataError, match=r'a name like "contr\.sum", or a matrix'):
        lm("y ~ a", d, contrasts={"a": given})


def test_contrasts_for_what_is_no_factor_list_the_factors(d):
    with pytest.raises(DataError, match="Its factors are: a and b"):
        lm("y ~ a + b + dose", d, contrasts={"dose": "contr.sum"})


def test_new_data_must_give_a_term_as_many_columns_as_it_had(d):
    fit = lm("y ~ m", {"y": d.y.to_numpy(), "m": d[["x", "z"]].to_numpy()})
    with pytest.raises(DataError, match=r"\bm\b"):
        predict(fit, {"m": d[["x", "z", "w"]].to_numpy()})


def test_a_column_times_a_matrix_multiplies_each_of_its_columns(d):
    columns = model_matrix(lm("y ~ 0 + I(scale(x, 0, 1) * cbind(z, w))", d))
    assert columns.to_numpy() == approx(d[["z", "w"]].mul(d.x, axis=0).to_numpy())
    assert [name[-1] for name in columns] == ["z", "w"]


def test_a_branch_that_only_new_data_take_gives_its_value_or_is_refused(d):
    capped = lm("y ~ ifelse(x > 20, 20, x)", d)
    assert predict(capped, {"x": [30]}).tolist() == approx(predict(capped, {"x": [20]}).tolist())
    with pytest.raises(DataError, match="of another kind in the new data"):
        predict(lm("y ~ ifelse(x > 20, 'far', x)", d), {"x": [30]})


def test_numbers_stay_labels_in_new_data_that_never_take_the_branch_of_text(d):
    fit = lm("y ~ ifelse(x > 6, 'late', dose)", d)
    assert predict(fit, d[:3]).tolist() == approx(fitted(fit)[:3].tolist())

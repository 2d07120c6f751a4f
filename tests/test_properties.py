"""What mathematics requires of any fit, on seeded random formulas and data."""

import contextlib
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from draws import FACTORS, NUMERIC, random_frame, random_terms
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    Anova,
    RStyleError,
    anova,
    coef,
    deviance,
    fitted,
    hatvalues,
    lm,
    model_matrix,
    nls,
    predict,
    summary,
)
from rstyle.anova.models.fit import inside

pytestmark = pytest.mark.filterwarnings("ignore::rstyle.anova.ModelWarning")
seeds = st.integers(0, 10**6)


def random_fit(seed):
    rng = np.random.default_rng(seed)
    data = random_frame(rng, 200)
    pool = [*rng.choice(NUMERIC, 2, replace=False), *rng.choice(FACTORS, 2, replace=False)]
    fit = lm("y ~ " + random_terms(rng, pool, 2), data)
    assume(fit.df_residual > 20 and not len(inside(fit).solution.nearly_aliased))
    return fit, data


@given(seeds)
def test_sequential_sums_of_squares_add_up(seed):
    fit, data = random_fit(seed)
    y = data.y[fitted(fit).index]
    assert anova(fit)["Sum Sq"].sum() == approx(((y - y.mean()) ** 2).sum())


@given(seeds)
def test_f_is_t_squared(seed):
    fit, data = random_fit(seed)
    wider = lm(fit.formula + " + w", data)
    assert anova(fit, wider)["F"][2] == approx(summary(wider)["t value"]["w"] ** 2, abs=1e-7)


@given(seeds, st.sampled_from(["contr.sum", "contr.helmert", "contr.poly", "contr.SAS"]))
def test_row_order_and_contrasts_change_no_test(seed, scheme):
    data = random_frame(np.random.default_rng(seed), 200)
    first = lm("y ~ a * b + x * t", data)
    second = lm(
        "y ~ a * b + x * t",
        data.sample(frac=1, random_state=seed),
        contrasts=dict.fromkeys("abt", scheme),
    )
    for table in (anova, Anova, lambda fit: Anova(fit, type=3)):
        assert table(first)["F value"].tolist() == approx(
            table(second)["F value"].tolist(), nan_ok=True
        )


@given(seeds, st.sampled_from([range(40), range(1, 41), [f"plot {n}" for n in range(40)]]))
def test_shuffling_labelled_input_changes_no_result(seed, labels):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.uniform(1, 2, (40, 5)), labels, list("yxzvw"))
    data["g"] = np.resize(list("abc"), 40)
    matrix = pd.DataFrame(rng.normal(size=(3, 2)), list("abc"))

    def results(shuffle):
        def within(x, g):
            return shuffle(x * g.map({"a": 1, "b": 2, "c": 4}))

        z, other = shuffle(data.z), shuffle(data)  # noqa: F841
        fit = lm(
            "y ~ g + within(x, g) + z + other$v",
            {name: shuffle(data[name]) for name in "yxg"},
            weights=shuffle(data.w),
            subset=shuffle(data.v < 1.9),
            contrasts={"g": shuffle(matrix)},
        )
        new = {name: shuffle(data[name].head(9)) for name in "xgzv"}
        bands = predict(fit, new, interval="prediction", weights=shuffle(data.w.head(9)))
        return [coef(fit), fitted(fit), hatvalues(fit), bands.upr]

    shuffled = results(lambda given: given.sample(frac=1, random_state=rng))
    for got, expected in zip(shuffled, results(lambda given: given)):
        assert got.to_dict() == approx(expected.to_dict())


@given(seeds)
def test_predict_on_the_training_data_is_fitted(seed):
    fit, data = random_fit(seed)
    assert predict(fit, data).dropna().to_dict() == approx(fitted(fit).to_dict(), abs=1e-6)


@given(seeds)
def test_factored_form_is_patsys_matrix(seed):
    fit, _ = random_fit(seed)
    blocks = np.vstack([block for _, block in inside(fit).model.design.blocks()])
    np.testing.assert_allclose(blocks, model_matrix(fit), rtol=1e-13)


@settings(max_examples=15)
@given(seeds, st.sampled_from([2, 7, 30]), st.sampled_from([300, 5_000, 40_000]))
def test_shrinking_cells_changes_no_answer(seed, levels, rows):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({name: rng.normal(size=rows) for name in "xyz"})
    data["g"], data["h"] = (rng.geometric(3 / (levels + 3), rows) % levels for _ in range(2))
    data["w"] = rng.uniform(0.1, 2, rows)
    fit = lm("y ~ factor(g) + x * z + factor(h)", data, weights="w")
    root = np.sqrt(data.w.to_numpy())
    x = model_matrix(fit).to_numpy() * root[:, None]
    expected = x @ np.linalg.lstsq(x, data.y * root, rcond=None)[0]
    np.testing.assert_allclose(fitted(fit) * root, expected, atol=1e-9)
    assert deviance(fit) == approx(((data.y * root - expected) ** 2).sum())
    assert hatvalues(fit).sum() == approx(coef(fit).count())


def exact_least_squares(x, y):
    """The normal equations in rational arithmetic, which has no rounding."""
    table = np.array([[Fraction(v) for v in row] for row in np.column_stack([x, y]).tolist()])
    system = table[:, :-1].T @ table
    for pivot in range(len(system)):
        system[pivot] /= system[pivot, pivot]
        for row in set(range(len(system))) - {pivot}:
            system[row] -= system[row, pivot] * system[pivot]
    return [float(value) for value in system[:, -1]]


@settings(max_examples=10)
@given(seeds, st.sampled_from([0, 1e-3, 1e6]))
def test_ill_conditioned_fit_keeps_its_digits(seed, noise):
    rng = np.random.default_rng(seed)
    x = np.arange(10.0, 40)
    y = np.polyval(rng.uniform(1, 2, 7), x) + noise * rng.normal(size=30)
    fit = lm("y ~ poly(x, 6, raw = TRUE)", {"x": x, "y": y})
    assert coef(fit).tolist() == approx(exact_least_squares(model_matrix(fit), y), rel=1e-12)


def test_large_mean_costs_no_digits():
    data = {"g": list("aaabbb"), "y": 2.0**40 + np.array([1, 2, 3, 4, 6, 8]) / 8}
    assert anova(lm("y ~ g", data))["F value"].iloc[0] == approx(9.6, rel=1e-13)


PIECES = [
    *"~+-*/:^(),=<>!&|$[].`'\"",
    *("x", "y", "a", "gap", "flag", "o", "1", "0", "2", "-1", "1e308", "NA", "TRUE", "NULL", "'u'"),
    *("%in%", "%%", "==", " ", "k", "Inf", "c(", "I(", "log(", "poly(", "factor(", "cut(", "bs("),
]
DATA = random_frame(np.random.default_rng(0), 30)


def expressions():
    from rstyle.formulae.functions import FUNCTIONS

    atoms = st.sampled_from([piece for piece in PIECES if piece[-1].isalnum() or piece == "'u'"])
    return st.recursive(
        atoms,
        lambda inner: st.one_of(
            st.builds(
                "{}({})".format,
                st.sampled_from(sorted(FUNCTIONS)),
                st.lists(inner, max_size=3).map(", ".join),
            ),
            st.builds(
                "({} {} {})".format,
                inner,
                st.sampled_from([*"+-*/:^<&|", "==", "%in%", "%%"]),
                inner,
            ),
            st.builds("{}[{}]".format, inner, inner),
        ),
        max_leaves=6,
    )


@settings(max_examples=600)
@given(
    st.one_of(
        st.text(),
        st.lists(st.sampled_from(PIECES), max_size=12).map(lambda pieces: "y ~ " + "".join(pieces)),
        expressions().map("y ~ {}".format),
        expressions().map("{} ~ x".format),
    )
)
def test_random_text_raises_only_our_errors(text):
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        with contextlib.suppress(RStyleError):
            fit = lm(text, DATA)
            assert "Call:" in str(summary(fit))
            assert len(predict(fit, DATA.head(3))) == 3
        with contextlib.suppress(RStyleError):
            assert np.isfinite(deviance(nls(text, DATA.drop(columns="k"), {"k": 1})))

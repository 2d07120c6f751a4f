"""Nothing typed in a formula is ignored. Expected values are what R gives for the same code."""

import pickle

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import FormulaError, RStyleError, coef, lm, model_matrix, nobs, predict
from rstyle.formulae.caller import Caller
from rstyle.formulae.frame import training_evaluator
from rstyle.formulae.functions import ELEMENTWISE, FUNCTIONS
from rstyle.formulae.functions.contrasts import CONTRAST_CALLS
from rstyle.formulae.parser import parse
from rstyle.formulae.values import Factor


def value_of(code, data=None):
    with np.errstate(all="ignore"):
        value = training_evaluator(data, Caller()).evaluate(parse(code))
    return value.labels() if isinstance(value, Factor) else value.values.tolist()


# The arguments of a call that works, where that is not just (x).
WORKING = {
    **dict.fromkeys(ELEMENTWISE, "x = x/20"),
    **dict.fromkeys(("pmax", "pmin", "sum", "min", "max", "range", "c", "cbind"), "x"),
    **dict.fromkeys(("paste", "paste0", "interaction"), "a, b"),
    "acosh": "x = x",
    "atan2": "y = y, x = x",
    "relevel": "x = a, ref = 2",
    "reorder": "x = a, by = y",
    "cut": "x = x, breaks = 3",
    "C": "object = factor(dose), contr = contr.sum",
    "seq": "from = 1, to = 9",
    "ifelse": "test = x > 3, yes = 1, no = 0",
    "which": "x = x > 3",
    "as.Date": "x = '2020-01-01'",
    **dict.fromkeys(
        ("contr.treatment", "contr.sum", "contr.helmert", "contr.SAS", "contr.poly"), "n = 3"
    ),
    **dict.fromkeys(("Treatment", "Sum", "Helmert", "Poly"), ""),
}
# Arguments for which any text has a meaning, and those for which any vector has.
TAKES_ANY_TEXT = {"sep", "labels", "levels", "yes", "no"}
TAKES_ANY_VECTOR = {"x", "object", "from", "levels", "test"}
EVERY_FUNCTION = FUNCTIONS | CONTRAST_CALLS


def call(name, keyword=None, nonsense=None):
    arguments = [str(a) for a in WORKING.get(name, "x = x").split(", ") if a]
    if nonsense:
        arguments = [a for a in arguments if not a.startswith(f"{keyword} = ")]
        arguments.append(f"{keyword} = {nonsense}" if keyword else nonsense)
    code = f"{name}({', '.join(arguments)})"
    return f"C(factor(dose), {code})" if name in CONTRAST_CALLS else code


@pytest.mark.parametrize("name", EVERY_FUNCTION)
def test_every_function_refuses_nonsense(d, name):
    function = EVERY_FUNCTION[name]
    assert value_of(call(name), d)
    faulty = [] if function.takes_names else [call(name, "banana", "1")]
    if not function.rest:
        faulty.append(call(name, None, ", ".join("1" * 9)))
    for parameter, details in function.named.items():
        keyword = parameter.strip("_").replace("_", ".")
        if keyword not in TAKES_ANY_VECTOR:
            faulty.append(call(name, keyword, "c(-7.5, NA, 2, 2, 2)"))
        if keyword not in TAKES_ANY_TEXT | TAKES_ANY_VECTOR:
            faulty.append(call(name, keyword, "'banana'"))
        if details.annotation.split()[0] in ("bool", "int"):
            faulty += [call(name, keyword, "2.5"), call(name, keyword, "NA")]
    for code in faulty:
        with pytest.raises(RStyleError):
            print(code, value_of(code, d))


@pytest.mark.parametrize(
    "term",
    [
        "poly(x, 2.5)",
        "poly(x, 2, degree = 3)",
        "bs(x, df = 7, knots = 5)",
        "cut(x, 2.5)",
        "cut(x, 3, labels = TRUE)",
        "relevel(a, 1.5)",
        "log(x, -2)",
        "seq(1, 12, by = 1, length.out = 12)",
        "paste0(a, b, collapse = '')",
        "C(dose, contr.sum(7))",
        "C(dose, contr.poly(c(1, 2, 5)))",
        "C(dose, contr.poly(3, scores = c(1, 1, 2)))",
        "C(dose, contr.sum, scores = 1:3)",
        "C(dose, contr.treatment(3, base = 2), base = 3)",
        "C(dose, contr.treatment(c(3, 2, 1)))",
        "C(dose, contr.sum(3, contrasts = FALSE))",
        "C(a, Sum('r'))",
        "I(x > '5')",
    ],
)
def test_arguments_that_would_be_lost(d, term):
    with pytest.raises(RStyleError):
        lm(f"y ~ {term}", d)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "signif(c(0.15, 0.25, 0.35, 0.45, 0.65, 25, 350, 0), 1)",
            [0.2, 0.2, 0.4, 0.4, 0.6, 20, 400, 0],
        ),
        ("signif(c(1.005, 2.675, 1.115, 1.125), 3)", [1, 2.68, 1.12, 1.12]),
        ("sum(NA, na.rm = TRUE)", [0]),
        ("max(NA, na.rm = TRUE)", [-np.inf]),
        ("ifelse(c(T, F), TRUE, 'a')", ["TRUE", "a"]),
        ("ifelse(c(T, F), 1e5, 'a')", ["1e+05", "a"]),
        ("ifelse(c(T, T), 1.5, 'a')", [1.5, 1.5]),
        ("ifelse(c(T, F, NA), factor(c('u', 'v', 'u')), 'a')", ["1", "a", None]),
        ("seq(to = 20, by = 2, length.out = 3)", [16, 18, 20]),
        ("seq(0, 0.3, 0.1)[4]", [0.3]),
        ("seq(0.1, 1, length.out = 4)[4]", [1]),
        ("seq(-3, by = 2)", [-3, -1, 1]),
        ("seq(c(4, 7, 9))", [1, 2, 3]),
        ("c(head(1:5, -3), tail(1:5, 2), tail(1:5, -4), tail(1:5, 0))", [1, 2, 4, 5, 5]),
        ("rep(1:2, c(2, 1))", [1, 1, 2]),
        ("rep(1:2, each = 2, length.out = 5)", [1, 1, 2, 2, 1]),
        ("diff(c(1, 4, 9, 16), 2)", [8, 12]),
        ("diff(c(1, 4, 9, 16), differences = 2)", [2, 2]),
        ("rank(c(2, 1, 2), ties = 'mi')", [2, 1, 2]),
        ("as.logical(c('T', 'false'))", [1, 0]),
        ("cbind(a = 1:2, b = 3:4)[, 'b']", [3, 4]),
        ("levels(reorder(rep(c('a', 'b'), 3), c(1, 2, 1, 2, 9, 2), median))", ["a", "b"]),
    ],
)
def test_as_in_r(code, expected):
    assert value_of(code) == expected


@pytest.mark.parametrize(
    "contrast",
    ["contr.poly(3, scores = c(1, 2, 5))", "contr.poly, scores = c(1, 2, 5)", "Poly([1, 2, 5])"],
)
def test_scores_of_polynomial_contrasts(d, contrast):
    coding = model_matrix(lm(f"y ~ C(dose, {contrast})", d)).iloc[:3, 1:].T.to_numpy().ravel()
    assert coding == approx(
        [-0.5661385, -0.2264554, 0.7925939, 0.5883484, -0.7844645, 0.1961161], abs=1e-7
    )


@pytest.mark.parametrize("omit", ["1", "-3", "'1'"])
def test_level_that_sum_omits(d, omit):
    means = d.groupby("dose").y.mean()
    estimates = coef(lm(f"y ~ C(dose, Sum({omit}))", d)).tolist()
    assert estimates[1:] == approx((means - means.mean()).tolist()[1:])


@pytest.mark.parametrize("scheme", ["sum", "treatment", "helmert", "poly", "SAS"])
def test_few_contrasts_of_many_levels(scheme):
    data = {"g": np.arange(50_000), "y": np.sin(np.arange(50_000))}
    assert len(coef(lm(f"y ~ C(g, contr.{scheme}, 2)", data))) == 3


def test_differences_and_lags(d):
    x, y = d.x.to_numpy(), d.y.to_numpy()
    for text, data in (
        ("diff(y) ~ diff(x)", d),
        ("diff(y) ~ diff(x)", None),
        ("I(y[-1] - y[-12]) ~ diff(d$x)", d),
    ):
        assert coef(lm(text, data)).tolist() == approx(np.polyfit(np.diff(x), np.diff(y), 1)[::-1])
    fit = lm("y[-1] ~ y[-length(y)]", d)
    line = np.polyfit(y[:-1], y[1:], 1)
    assert predict(fit, {"y[-length(y)]": [5]}).iloc[0] == approx(np.polyval(line, 5))
    with pytest.raises(RStyleError, match=r"x has 12 values, but diff\(y\) has 11"):
        lm("diff(y) ~ x", d)


def test_column_of_a_basis(d):
    whole, first = (lm(f"y ~ poly(x, 2){pick}", d) for pick in ("", "[,1]"))
    assert coef(first)["poly(x, 2)[, 1]"] == approx(coef(whole).iloc[1])
    assert predict(first, {"x": [20]}).iloc[0] == approx(24.030, abs=5e-4)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("வயது", "வயது"),
        ("उम्र", "उम्र"),
        ("d\u00e9bit", "de\u0301bit"),
        ("de\u0301bit", "d\u00e9bit"),
    ],
)
def test_names_in_any_script(d, typed, stored):
    assert list(coef(lm(f"y ~ {typed}", d.rename(columns={"x": stored}))).index)[1] == typed


def test_numpy_integers_as_arguments(d):
    degree = np.int32(2)  # noqa: F841
    assert len(coef(lm("y ~ poly(x, degree)", d))) == 3


@pytest.mark.parametrize(
    ("subset", "cure", "cured", "rows"),
    [
        ("3 < x <= 7", "3 < x & x <= 7", "3 < x & x <= 7", 4),
        ("x > 3 and z > 3", "Write &", "x > 3 & z > 3", 5),
        ("x < 3 or x > 11", "Write |", "x < 3 | x > 11", 3),
        ("not x > 3", "Write !", "!(x > 3)", 3),
        ("not (x > 3)", "Write !", "!(x > 3)", 3),
        ("~(x > 3)", "write !", "!(x > 3)", 3),
        ("x in [1, 2]", "Write %in%", "x %in% [1, 2]", 2),
        ("dose == 1 | 2", "%in% c(1, 2)", "dose %in% c(1, 2)", 8),
        ("-x<-10", "leave a space", "-x < -10", 2),
        ("as.numeric(x > 3)", "keep == 1", "as.numeric(x > 3) == 1", 9),
    ],
)
def test_advice_on_conditions_works(d, subset, cure, cured, rows):
    with pytest.raises(RStyleError) as caught:
        lm("y ~ 1", d, subset=subset)
    assert cure in caught.value.cure
    assert nobs(lm("y ~ 1", d, subset=cured)) == rows


def test_error_carries_its_parts(d):
    with pytest.raises(FormulaError) as caught:
        lm("y ~ log(dos)", d)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.cause, error.cure) == ('The data has no column "dos".', 'Did you mean "dose"?')
    assert error.place.split("\n")[1:] == ["    y ~ log(dos)", "            ^^^"]
    assert str(error) == str(caught.value)


@pytest.mark.parametrize("base", [2, 3, 10, 0.5])
def test_logarithm_to_any_base(base):
    assert value_of(f"log({base}^3, {base})") == approx([3])

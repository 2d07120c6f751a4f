"""`regression_table`, and that names from the data stay text in every newer view."""

import inspect

import pytest
from pytest import approx

import rstyle.anova
from rstyle.anova import (
    ComparisonError,
    coeftest,
    confint,
    lm,
    regression_table,
    vcovHC,
)


def test_lecture_table(fat):
    """The figures are those of R's summaries and AIC."""
    age, both = lm("Percent.Fat ~ Age", fat), lm("Percent.Fat ~ Gender + Age", fat)
    assert [line.split() for line in str(regression_table(age, both)).split("\n")[3:12]] == [
        ["age", "both"],
        ["(Intercept)", "3.221", "15.071*"],
        ["(5.076)", "(6.224)"],
        ["Age", "0.548***", "0.339*"],
        ["(0.106)", "(0.120)"],
        ["GenderM", "-9.791*"],
        ["(3.697)"],
        ["Observations", "18", "18"],
        ["R", "squared", "0.627", "0.746"],
    ]


def test_covariances_and_intervals(d):
    m = lm("y ~ x + a", d)
    table = regression_table(m, m, vcov=[None, vcovHC], conf_int=True, conf_level=0.9)
    numbers = table.to_frame().loc["x"]
    assert numbers.loc["std.error", "(2)"] == approx(coeftest(m, vcovHC(m))["x", "Std. Error"])
    assert numbers.loc[["conf.low", "conf.high"], "(1)"].tolist() == approx(
        confint(m, "x", 0.9).iloc[0].tolist()
    )
    assert "90% confidence intervals" in str(table)
    assert "supplied for (2)" in str(table)
    with pytest.raises(ComparisonError):
        regression_table(m, lm("y ~ x", d), vcov=vcovHC(m))


def test_no_aic_across_responses_and_na_for_aliased(d):
    text = str(regression_table(lm("y ~ x + I(2 * x)", d), lm("log(y) ~ x", d), names=["A", "B"]))
    assert "There is no AIC" in text
    assert "I(2 * x) NA" in " ".join(text.split())


@pytest.mark.parametrize(
    "code",
    [
        "regression_table(m, names=[odd])",
        "report(m)",
        "check_model(m)",
        "outlierTest(m)",
        "influence_measures(m)",
        "t_test('y ~ a', d)",
        "pairwise_t_test('y ~ a', d)",
        "acf(d[odd])",
    ],
)
def test_names_stay_text(d, code):
    odd = "<b>$x_1%&"
    d = d.assign(a=d.a.replace("p", odd)).rename(columns={"x": odd}).set_axis([odd] * 12)
    result = eval(
        code,
        dict(inspect.getmembers(rstyle.anova)),
        {"odd": odd, "d": d, "m": lm(f"y ~ `{odd}` + a", d)},
    )
    assert odd in str(result)
    assert odd not in (result._repr_html_() or "")
    assert odd not in result.to_latex()
    assert "<b>$" not in result.to_markdown()

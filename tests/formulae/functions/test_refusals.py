"""Arguments that a function in a formula cannot use are refused, with the reason."""

import re

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import RStyleError, lm, nobs

REFUSED = {
    "scale(x, c(TRUE, FALSE))": "TRUE, FALSE or one number for each column",
    "scale(x, NA)": "TRUE, FALSE or one number for each column",
    "scale(x, Inf)": "TRUE, FALSE or one number for each column",
    "scale(x, c(1, 2))": "TRUE, FALSE or one number for each column",
    "poly(dose, 3)": "less than the number of distinct values, 3",
    "poly(x, z, degree = 99, raw = TRUE)": "5,049 columns, which is too many",
    "bs(x, knots = c(4, 8), df = 4)": "These knots make 5 columns, but df is 4",
    "ns(x, knots = 4, df = 2, intercept = TRUE)": "These knots make 3 columns, but df is 2",
    "C(factor(dose), contr.poly, scores = c(1, 2))": "3 different numbers",
    "C(factor(dose), contr.poly, scores = c(1, 2, Inf))": "3 different numbers",
    "C(factor(dose), c('contr.sum', 'contr.poly'))": "Numbers are needed here",
    "C(a, 'contr.none')": '"contr.helmert", "contr.poly" or "contr.SAS"',
    "interaction(1:300, 300:1)": "more than 50,000 levels",
    "as.Date(day, format = '%Y-%m-%d')": "dates already",
    "as.Date(day, origin = '2020-01-01')": "dates already",
    "as.Date(x, origin = c('2020-01-01', '2021-01-01'))": "origin must be one date",
    "as.Date(x, origin = NA)": "origin must be one date",
    "as.Date(a, format = '%Y-%m')": "must have a year, a month and a day",
    "as.Date(a, format = '%Y-%d')": "must have a year, a month and a day",
    "as.Date(a, format = '%d/%m')": "must have a year, a month and a day",
    "as.Date()": "needs its argument x",
    "paste(a, sep = 1)": "sep must be a piece of text",
    "paste(a, sep = c('-', '+'))": "sep must be a piece of text",
    "diff(x, 0)": "must be 1 or more",
    "diff(x, 4, 3)": "must leave some values",
    "seq(1, 12, by = 0)": "Steps of 0 do not lead from 1 to 12",
    "seq(1, 12, by = -1)": "Steps of -1 do not lead from 1 to 12",
    "rep(1:6, 1.5)": "whole numbers of times",
    "rep(1:6, each = 0)": "whole numbers of times",
    "rep(NULL, 2)": "needs its argument x",
    "rank(cbind(x, z))": "One column is needed here, but there are 2",
    "which(x)": "needs a condition",
    "cbind(x, a)": "Numbers are needed here",
    "I(a:b)": "write interaction(a, b)",
    "I(a:3)": "Numbers are needed here",
    "I(x < a)": "numbers on one side and text on the other",
    "I(x < factor(a))": "needs numbers or an ordered factor",
    "(x + z)^1.5": "must be a whole number",
}


@pytest.mark.parametrize("term", REFUSED)
def test_refusal(d, term):
    d["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(d.x, "D")
    with pytest.raises(RStyleError, match=re.escape(REFUSED[term])):
        lm(f"y ~ {term}", d)


def test_a_polynomials_distinct_values_may_all_come_late_in_the_data():
    x = np.r_[np.zeros(1000), 1, 2, 3]
    assert nobs(lm("y ~ poly(x, 3)", {"x": x, "y": np.sin(range(1003))})) == 1003

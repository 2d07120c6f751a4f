"""Text that takes one form or another, according to the result that it describes."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import TukeyHSD, aov, lm, model_tables, report, screen
from rstyle.anova.display.markup import Markdown
from rstyle.datasets import load_dataset


def words(result):
    return " ".join(str(result).split())


def test_a_tiny_p_is_given_as_a_bound_and_any_other_as_a_value(d):
    assert re.search(r"on 1 and 10 df, p = 0\.\d+", words(report(lm("y ~ z", d))))
    sharp = lm("y ~ x", d.assign(y=d.x + d.z / 1e4))
    assert re.search(r"on 1 and 10 df, p < ?2", words(report(sharp)))


def test_a_screen_counts_its_tests_or_says_that_it_made_none(decay):
    tested = words(screen(decay.t, decay[["y"]], calibrate=False))
    assert "of 1 series tested" in tested
    assert "No series" not in tested
    assert "No series could be tested" in words(screen(decay.t, decay[["y"]] * np.nan))


def test_an_aliased_slope_is_said_not_to_be_determined(d):
    text = report(lm("y ~ x + t", d.assign(t=2 * d.x))).to_frame().sentence["t"]
    assert "cannot be compared" in text
    assert "the data do not determine it" in text


def test_tukeys_p_values_are_rounded_to_7_decimals_and_nothing_else_is():
    # TukeyHSD(aov(len ~ factor(dose), ToothGrowth))
    text = str(TukeyHSD(aov("len ~ factor(dose)", load_dataset("ToothGrowth"))))
    assert [line.split() for line in text.strip().splitlines()[-3:]] == [
        ["1-0.5", "9.130", "5.901805", "12.358195", "0.00e+00"],
        ["2-0.5", "15.495", "12.266805", "18.723195", "0.00e+00"],
        ["2-1", "6.365", "3.136805", "9.593195", "4.25e-05"],
    ]


def test_each_slice_of_a_four_way_table_is_headed_by_its_own_levels():
    cells = itertools.product(range(2), *([name.lower() + k for k in "01"] for name in "QKPN"))
    data = pd.DataFrame(cells, columns=list("rQKPN")).assign(y=range(1, 33))
    # model.tables(aov(y ~ N * P * K * Q, data), "means", cterms = "N:P:K:Q")
    text = words(model_tables(aov("y ~ N * P * K * Q", data), "means", cterms="N:P:K:Q"))
    assert re.findall(r", , K = (\w+), Q = (\w+) P N p0 p1 n0 (\d+)", text) == [
        ("k0", "q0", "9"),
        ("k1", "q0", "13"),
        ("k0", "q1", "17"),
        ("k1", "q1", "21"),
    ]


@pytest.mark.parametrize(("name", "start"), [("-y", r"\-y"), ("1. y", r"1\. y")])
def test_markdown_does_not_start_a_list_with_a_users_name(name, start):
    assert Markdown().render([name]) == start


def test_the_two_models_of_a_report_are_items_under_their_heading(d):
    written = report(lm("y ~ x", d), lm("y ~ x + z", d))
    assert re.search(r"^[-*] Reduced: ", written.to_markdown(), re.M)
    indents = {
        line.split()[0]: len(line) - len(line.lstrip())
        for line in str(written).splitlines()
        if line.strip()
    }
    assert indents["Reduced:"] > indents["Is"]


def test_a_screen_states_its_assumptions_only_if_it_tested_something(decay):
    made = screen(decay.t, decay[["y"]])
    assert " ".join(made.assumptions.split()) in words(made)
    empty = screen(decay.t, decay[["y"]] * np.nan)
    assert " ".join(empty.assumptions.split()) not in words(empty)

"""Names, numbers and sentences as plain text."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rstyle.anova import lm, nls, regression_table, report
from rstyle.anova.display import curves, fit_reports, reports
from rstyle.anova.display.abbreviation import abbreviated
from rstyle.anova.display.blocks import Grid, Math, Sentence
from rstyle.anova.display.equations import coefficient_text
from rstyle.anova.display.text import as_text


@pytest.mark.parametrize(
    "expected",
    [  # R's abbreviate(names, 4)
        {"treatmentA": "trtA", "treatmentB": "trtB", "plant height": "plnh", "Statistics": "Stts"},
        {"abcdefx1": "abcdfx1", "abcdefy1": "abcdfy1"},
        {"ABCDE": "ABCDE", "ABCDF": "ABCDF"},
        {"a b": "a b", "a b c d e": "abcde"},
    ],
)
def test_abbreviations(expected):
    assert abbreviated(list(expected)) == list(expected.values())


def test_wide_characters_take_two_columns_and_accents_none():
    grid = Grid(["中文", "e\u0301", "abc"], ["値"], [["1", "22", "333"]])
    assert as_text([grid]).split("\n") == ["      値", "中文   1", "e\u0301     22", "abc  333"]


@given(st.integers(0, 40))
def test_short_notation_is_never_broken_across_lines(before):
    assert "p = 0.05" in as_text([Sentence(["a " * before, Math("p = 0.05", "")])])


def test_notation_too_long_for_a_line_is_wrapped():
    lines = as_text([Sentence([Math("1 + " * 20 + "1", "")])]).split("\n")
    assert len(lines) == 2
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *((0.0, "0"), (-0.0, "0"), (math.inf, "inf"), (math.nan, "nan")),
        *((1234.5678, "1234.57"), (0.012345, "0.012"), (1.2345e-7, "1.23e-07"), (2e9, "2.00e+09")),
    ],
)
def test_coefficient_to_two_digits(value, text):
    assert coefficient_text(value, 2) == text


@pytest.mark.parametrize(
    ("share", "text"), [(0.5, "50.0%"), (0.9994, "99.9%"), (0.999987, "99.999%"), (1, "100.0%")]
)
def test_only_the_whole_is_called_100_percent(share, text):
    assert fit_reports.percentage(share) == text


def test_a_narrow_interval_gets_the_figures_to_tell_its_ends_apart():
    narrow = fit_reports.Estimate(1000.1234, 1000.1034, 1000.1434, 0.9)
    assert fit_reports.amount(narrow) == "1000.123 (90% CI 1000.103 to 1000.143)"
    below = fit_reports.Estimate(-1000.1234, -1000.1434, -1000.1034, 0.9)
    assert fit_reports.amount(below) == "-1000.123 (90% CI -1000.143 to -1000.103)"


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (0.0123456, "= 0.01235"),
        (0.04999996, "= 0.04999996"),
        (0.05000123, "= 0.050001"),
        (0.05, "= 0.05"),
        (1e-30, "< 2.2e-16"),
    ],
)
def test_p_has_four_figures_unless_they_would_meet_alpha(p, text):
    assert reports.p_text(p, 0.05) == text


def test_only_a_third_difference_is_set_off_with_commas(d):
    sentences = report(lm("y ~ x * z * w", d)).to_frame().sentence
    assert sentences["x:z:w"].startswith(
        "The difference in the slope of y against x, where z is 1 higher, is "
    )
    assert sentences["x:z"].startswith("When w = 0, the slope of y against x is ")


def test_a_figure_that_one_fit_lacks_is_left_blank(decay):
    line, curve = lm("y ~ t", decay), nls("y ~ A * exp(-k * t)", decay, {"A": 10, "k": 0.002})
    share = decay.y.corr(decay.t) ** 2
    assert re.search(rf"^R squared +{share:.3f} *$", str(regression_table(line, curve)), re.M)


CONSTANT, COUNTS, SHARES = (1, 0, math.nan), (0.1, 1, math.nan), (0.2, 2, 1234.5)


@pytest.mark.parametrize(
    ("laws", "ending"),
    [
        ([], "takes the weights at their word."),
        ([CONSTANT], "takes the noise as constant."),
        ([COUNTS], "variance in proportion to 0.1 + fit/max(fit)."),
        ([SHARES], "variance in proportion to 0.2^2 + (fit/1234)^2."),
        ([COUNTS, SHARES], "the 2 laws that suit the residuals: noise that grows with the signal."),
        ([CONSTANT, COUNTS], "suit the residuals: constant noise, and noise that grows."),
    ],
)
def test_the_noise_that_a_calibrated_p_assumes_is_stated(laws, ending):
    assert curves.assumptions(laws, False, False).endswith(ending)


def test_flagged_series_that_are_not_listed_are_counted():
    def text(flagged):
        return as_text(curves.strongest(["a", "b"], {"q": [0.01, 0.02]}, [False, True], flagged))

    assert "and 1,200 more" in text(1202)
    assert "more" not in text(2)
    assert re.search(r"^a +0.01\nb \* 0.02\n\* Its half-way point", text(2), re.M)

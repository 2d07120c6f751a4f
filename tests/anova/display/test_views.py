"""Number formatting, and the HTML, LaTeX and Markdown views."""

import html
import math
import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from rstyle.anova import (
    Anova,
    TukeyHSD,
    anova,
    aov,
    drop1,
    equations,
    lm,
    nls,
    report,
    screen,
    summary,
)
from rstyle.anova.display.numbers import format_p_values, zap_small
from rstyle.formulae.number_text import format_numbers

HOSTILE = "<b>&_%$"


@pytest.mark.parametrize(
    ("values", "digits", "expected"),
    [  # R's format(values, digits = digits), without its padding
        ([1, 10, 100], 7, "1 10 100"),
        ([0.1, 0.25, None], 7, "0.10 0.25 NA"),
        ([100000], 7, "1e+05"),
        ([123456], 3, "123456"),
        ([99999], 3, "99999"),
        ([0.0001], 7, "1e-04"),
        ([0.00012], 7, "0.00012"),
        ([1234.5678, -0.001], 4, "1234.568 -0.001"),
        ([1e-10, 1], 4, "1e-10 1e+00"),
        ([9.9996], 4, "10"),
        ([1.5e100, 2], 7, "1.5e+100 2.0e+00"),
        ([-0.0, math.inf, math.nan], 7, "0 Inf NaN"),
    ],
)
def test_format_numbers(values, digits, expected):
    assert format_numbers(values, digits) == expected.split()


def test_format_p_values():
    assert format_p_values([0.1, 0.0001, 1e-27], 4) == ["1e-01", "1e-04", "<2e-16"]
    assert format_p_values([1e-20, 1.234e-7, 0.5], 4) == ["< 2.2e-16", "1.234e-07", "0.5"]


def test_zap_small():
    assert zap_small([100.12345678, 1e-9, None], 7) == [100.12346, 0, None]


@pytest.fixture
def results(d):
    data = d.assign(a=d.a.replace("q", "q" + HOSTILE)).rename(columns={"a": HOSTILE, "x": "|*x*\\"})
    g, x = f"`{HOSTILE}`", "`|*x*\\\\`"
    small, large = lm(f"y ~ {x}", data), lm(f"y ~ {x} + {g}", data)
    curve = nls(f"y ~ h + k * (w > 1) * ({g} == 'p')", data, {"h": 1, "k": 1})
    screening = screen(d.x, {HOSTILE: 9 * d.x / (1 + d.x) + np.sin(d.x) / 50})
    by_group = aov(f"y ~ {g}", data)
    return [
        *(large, summary(large), anova(large), anova(small, large), Anova(large), drop1(large)),
        *(by_group, summary(by_group), TukeyHSD(by_group), equations(large), curve, summary(curve)),
        *(screening, screening[HOSTILE], report(small, large)),
    ]


def test_users_text_stays_text_in_html(results):
    for result in results[:-1]:
        page = ElementTree.fromstring(result._repr_html_())
        assert {node.tag for node in page.iter()} <= {
            "div",
            "span",
            "strong",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert HOSTILE in "".join(page.itertext())
        assert "color" not in result._repr_html_()


def test_users_text_stays_text_in_latex(results):
    for result in results:
        assert r"\textless{}b\textgreater{}\&\_\%\$" in result.to_latex()
        assert HOSTILE not in result.to_latex()


def test_users_text_stays_text_in_markdown(results):
    for result in results:
        text = result.to_markdown()
        assert "<b>" not in text
        assert HOSTILE in html.unescape(re.sub(r"</?span>|\\", "", text))
        rows = [line for line in text.splitlines() if line.startswith("|")]
        assert all(re.fullmatch(r"\|(( ([^|\\]|\\.)* )\|)+", row) for row in rows)


def test_views_show_rs_digits(samara):
    table = anova(lm("Velocity ~ Load + TreeF", samara), lm("Velocity ~ Load * TreeF", samara))
    assert "| 2 | 29 | 0.16549 | 2 | 0.037949 | 3.325 | 0.05011 | . |" in table.to_markdown()
    assert r"2 & 29 & 0.16549 & 2 & 0.037949 & 3.325 & 0.05011 & . \\" in table.to_latex()
    assert ">0.05011</td>" in table._repr_html_()
    assert repr(table) == str(table)


def test_report_shows_as_markdown_with_mathematics(results):
    assert results[-1]._repr_html_() is None
    assert r"\frac{" in results[-1]._repr_markdown_()

"""What the command and the package say when they are asked for the wrong thing."""

import io
import sys

import pytest

import rstyle
from rstyle.cli import main
from rstyle.messages import for_command


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("stdin", [None, Terminal()])
def test_only_a_dash_needs_a_table_piped_in(stdin, monkeypatch, capsys, tmp_path, d):
    monkeypatch.setattr(sys, "stdin", stdin)
    assert main(["anova", "-", "y ~ x"]) == 1
    assert "nothing is piped in" in capsys.readouterr().err
    d.to_csv(tmp_path / "d.csv")
    assert main(["anova", str(tmp_path / "d.csv"), "y ~ x"]) == 0


@pytest.mark.parametrize("count", [2, 3])
def test_reports_are_said_to_differ_from_a_table_of_three_models(count, capsys):
    formulas = ["mpg ~ wt", "mpg ~ wt + hp", "mpg ~ wt * hp"][:count]
    assert main(["anova", "mtcars", *formulas, "--report"]) == 0
    assert ("may differ from the table's" in capsys.readouterr().out) == (count == 3)


def test_a_word_becomes_an_option_only_where_it_names_one():
    message = "Error: weights must be positive, and the weights must be known."
    assert for_command(message, ["weights"]) == message.replace("weights", "--weights", 1)


def test_a_module_of_the_package_is_not_mistaken_for_a_function():
    assert not hasattr(rstyle, "_private")
    with pytest.raises(ImportError, match=r"from rstyle\.datasets import read_csv"):
        _ = rstyle.read_csv

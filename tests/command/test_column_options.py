"""Options that name a column or a separator."""

import pytest

from rstyle.cli import main


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("id,x,y\np,1,2\nq,2,1\nr,3,5\ns,4,4\n")


@pytest.mark.parametrize("column", ["id", "1"])
def test_row_names_are_chosen_by_name_or_by_number(column, capsys):
    assert main(["summary", "t.csv", "y ~ .", "--row-names", column]) == 0
    assert "on 1 and 2 DF" in capsys.readouterr().out


def test_a_separator_is_refused_for_a_workbook(capsys):
    assert main(["summary", "t.xlsx", "y ~ x", "--sep", ";"]) != 0
    assert "--sep is for text files" in capsys.readouterr().err


def test_a_start_needs_a_name_and_a_number(capsys):
    with pytest.raises(SystemExit):
        main(["nls", "t.csv", "y ~ k * x", "--start", "k"])
    assert "such as k=0.5: got 'k'" in capsys.readouterr().err
    assert main(["nls", "t.csv", "y ~ k * x", "--start", "k=0.5"]) == 0
    assert "1.1667" in capsys.readouterr().out  # sum(x y) / sum(x^2) = 35 / 30


def test_series_may_be_named_by_several_columns_in_one_option(tmp_path, capsys):
    rows = [f"{p},{w},{x},{x + (x * x % 5) / 9}" for p in "12" for w in "AB" for x in range(8)]
    (tmp_path / "long.csv").write_text("\n".join(["plate,well,x,y", *rows]))
    assert main(["screen", "long.csv", "--x", "x", "--y", "y", "--by", "plate,well"]) == 0
    assert "of 4 series tested" in capsys.readouterr().out


@pytest.mark.parametrize("options", [(), ("--y", "y", "--by", "id")])
def test_a_screen_with_no_test_suggests_by_only_if_it_was_not_given(tmp_path, options, capsys):
    (tmp_path / "short.csv").write_text("id,x,y\n1,1,2\n1,2,1\n")
    assert main(["screen", "short.csv", "--x", "x", *options]) != 0
    message = " ".join(capsys.readouterr().err.split())
    assert "No series could be tested" in message
    assert ("give --y and --by" in message) == (not options)

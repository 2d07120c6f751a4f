"""The command line."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import anova, compare_models, lm
from rstyle.cli import main
from rstyle.messages import for_command

LECTURE = "Velocity ~ Load", "Velocity ~ Load + TreeF", "Velocity ~ Load * TreeF"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, d):
    monkeypatch.chdir(tmp_path)
    d.assign(z=d.z.mask(d.index == 12)).to_csv("trial.csv", index=False)
    x, wiggle = d.x, np.sin(5 * d.x) / 50
    plate = pd.DataFrame({"conc": x, "flat": x + wiggle, "=binder": 9 * x / (1 + x) + wiggle})
    plate.to_csv("wide.csv", index=False)
    plate.melt("conc", var_name="well").to_csv("long.csv", index=False)
    return lambda *args: (main(args), *capsys.readouterr())


def test_lecture_table(run, samara):
    assert run("anova", "samara", *LECTURE) == (
        0,
        f"{anova(*(lm(f, samara) for f in LECTURE))}\n",
        "",
    )


def test_formulas_share_their_complete_rows(run):
    status, out, err = run("anova", "trial.csv", "y ~ x", "y ~ x + z")
    assert (status, "0.4914" in out) == (0, True)
    assert err == "Note: 1 row dropped, for missing z. Every model uses the other 11.\n"


def test_summary_with_options(run, tmp_path):
    status, out, _ = run(
        "summary", "trial.csv", "y ~ x", "--weights", "w", "--subset", "x > 1", "--plot", "m.png"
    )
    assert (status, "data = trial, subset = x > 1, weights = w)" in out) == (0, True)
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_report_and_plot(run, tmp_path):
    status, out, _ = run("anova", "samara", *LECTURE[1:], "--report", "--plot", "fits.pdf")
    assert (status, "borderline" in out, (tmp_path / "fits.pdf").exists()) == (0, True, True)


@pytest.mark.parametrize("weights", ["1/x", "1/conc"])
def test_compare(run, weights):
    data = pd.read_csv("wide.csv")
    expected = compare_models(data.conc, data.flat, weights=1 / data.conc, lower={"c": 0})
    options = (
        "--x",
        "conc",
        "--y",
        "flat",
        "--weights",
        weights,
        "--lower",
        "c=0",
        "--plot",
        "c.svg",
    )
    assert run("compare", "wide.csv", *options)[:2] == (0, f"{expected}\n")


def test_screen_wide_and_long(run):
    assert run("screen", "wide.csv", "--x", "conc", "--out", "a.csv", "--plot", "s.png")[0] == 0
    assert (
        run("screen", "long.csv", "--x", "conc", "--y", "value", "--by", "well", "--out", "b.csv")[
            0
        ]
        == 0
    )
    wide, long = pd.read_csv("a.csv"), pd.read_csv("b.csv")
    assert wide[["series", "significant"]].values.tolist() == [["flat", False], ["'=binder", True]]
    assert wide["F"].tolist() == approx(long["F"].tolist())


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("anova", "absent.csv", "y ~ x"), "Cannot read absent.csv"),
        (("anova", "samara", "Velocity ~ Laod"), 'Did you mean "Load"'),
        (("anova", "samara", "Velocity ~ Load", "Velocity ~ TreeF"), "not nested"),
        (("anova", "samara", "Velocity ~ Load", "--report"), "two formulas"),
        (("summary", "samara", "Velocity ~ args"), 'no column "args"'),
        (("summary", "samara", "Velocity ~ np.load('x')"), "no function"),
        (("summary", "samara", "Velocity ~ Load", "--plot", "a.docx"), "must end in"),
        (("summary", "samara", "Velocity ~ Load", "--plot", "no/a.png"), "no folder"),
        (("compare", "wide.csv", "--x", "cnoc", "--y", "flat"), 'Did you mean "conc"'),
        (
            (
                "compare",
                "wide.csv",
                "--x",
                "conc",
                "--y",
                "flat",
                "--full",
                "y ~ Path(a + b + c * x)",
            ),
            "no function",
        ),
        (("screen", "long.csv", "--x", "conc", "--y", "value"), "--y and --by together"),
        (("screen", "wide.csv", "--x", "conc", "--out", "wide.csv"), "would be overwritten"),
    ],
)
def test_bad_input_gives_one_message(run, args, message):
    status, out, err = run(*args)
    assert (status, out, err.count("Error: ")) == (1, "", 1)
    assert message in err


def test_help_has_examples(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    assert "rstyle anova samara" in capsys.readouterr().out


def test_file_wins_over_a_classic_table_but_not_over_the_lectures(run, tmp_path):
    assert "on 48 degrees" in run("summary", "cars", "dist ~ speed")[1]
    for name in ("cars", "fat"):
        (tmp_path / name).write_text("speed,dist\n1,2\n2,5\n3,5\n4,9\n")
    assert "on 2 degrees" in run("summary", "cars", "dist ~ speed")[1]
    assert "on 16 degrees" in run("summary", "fat", "Percent.Fat ~ Age")[1]


def test_subset_may_start_with_a_minus(run):
    assert "on 14 degrees" in run("summary", "fat", "Percent.Fat ~ Age", "--subset", "-c(1,2)")[1]


def test_workbook_and_standard_input(run, d, monkeypatch):
    with pd.ExcelWriter("book.xlsx") as book:
        d.head(5).to_excel(book, sheet_name="Pilot", index=False)
        d.to_excel(book, sheet_name="Main", index=False)
    expected = (0, f"{anova(lm('y ~ x', d))}\n", "")
    assert run("anova", "book.xlsx", "y ~ x", "--sheet", "Main") == expected
    assert "choose one with --sheet." in run("anova", "book.xlsx", "y ~ x")[2]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(d.to_string().encode())))
    assert run("anova", "-", "y ~ x") == expected


def test_readers_options_and_their_names(run, tmp_path):
    (tmp_path / "bare.txt").write_text("1 2\n2 -99\n3 5\n4 9\n5 9\n")
    assert "say --no-header." in run("summary", "bare.txt", "V2 ~ V1")[2]
    assert (
        "on 2 degrees"
        in run("summary", "bare.txt", "V2 ~ V1", "--no-header", "--na-strings", "-99")[1]
    )
    assert "--skip must be" in run("summary", "bare.txt", "V2 ~ V1", "--skip", "-1")[2]
    assert "--sep does not apply" in run("summary", "cars", "dist ~ speed", "--sep", ";")[2]
    assert 'mean "mtcars"' in run("summary", "mtcar", "mpg ~ wt")[2]


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ('Give start={"k": 0.1, "a": 2}.', "Give --start k=0.1 --start a=2."),
        ('It has "skip=2". Say skip=3.', 'It has "skip=2". Say --skip 3.'),
        ("Lost. Centre it, or pass a smaller tol=, such as tol=1e-12.", "Lost. Centre it."),
        ("No predictor. Name a column with x=.", "No predictor."),
    ],
)
def test_messages_name_the_commands_options(message, reworded):
    assert for_command(message, ["start", "skip"]) == reworded


def test_table_is_printed_though_the_plot_fails(run, tmp_path):
    (tmp_path / "taken.png").mkdir()
    status, out, err = run("anova", "cars", "dist ~ speed", "--plot", "taken.png")
    assert (status, "Residuals" in out, "plot was not saved" in err) == (1, True, True)


def test_ctrl_c_is_quiet(run, monkeypatch):
    def interrupt(args):
        raise KeyboardInterrupt

    monkeypatch.setattr("rstyle.reading.read_data", interrupt)
    assert run("anova", "cars", "dist ~ speed") == (130, "", "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe differently")
def test_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "rstyle", "anova", "cars", "dist ~ speed"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_alpha_is_refused_where_it_would_do_nothing(run):
    status, out, err = run("anova", "samara", *LECTURE, "--alpha", "0.01")
    assert (status, out, "Add --report" in err) == (1, "", True)
    assert "alpha = 0.01" in run("anova", "samara", *LECTURE, "--alpha", "0.01", "--report")[1]


def test_a_split_plot_gets_its_strata(run, tmp_path):
    # R: summary(aov(Y ~ N * V + Error(B/V), MASS::oats)) has F 1.485 for V and 37.686 for N.
    status, out, _ = run(
        "anova", "oats", "Y ~ N * V + Error(B/V)", "--plot", str(tmp_path / "a.png")
    )
    assert (tmp_path / "a.png").stat().st_size
    assert (status, "Error: B:V" in out, "1.485" in out, "37.686" in out) == (0, True, True, True)
    status, _, err = run("summary", "oats", "Y ~ N * V + Error(B/V)")
    assert (status, "Only rstyle anova fits" in err, "aov(" in err) == (1, True, False)


def test_strata_say_how_many_rows_were_dropped(run):
    status, _, err = run("anova", "oats", 'ifelse(B == "I", NA, Y) ~ N * V + Error(B/V)')
    assert (status, err) == (0, "Note: 12 rows dropped, for missing values.\n")

"""The LaTeX view compiles with no package, and stays on the page."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import lm, summary
from rstyle.anova.display.latex import escape, tabulars

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compiled(folder, fragment):
    """pdflatex's log."""
    document = rf"\documentclass{{article}}\begin{{document}}{fragment}\end{{document}}"
    (folder / "t.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
    return done.stdout


@pytest.mark.parametrize(
    ("text", "spelt"),
    [
        ("α≥2", r"$\alpha$$\geq$2"),
        ("m²", r"m\textsuperscript{2}"),
        ("é≠í", r"\'{e}$\neq$\'{\i}"),
        ("a---b", "a-{}-{}-b"),
        ("℃", r"\textdegree{}C"),
    ],
)
def test_spelling(text, spelt):
    assert escape(text) == spelt


@needs_pdflatex
def test_every_script_compiles(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x2300), 0x4E2D, 0xD55C, 0xFF05, 0x1F600]
    cells = [escape("a" + "".join(map(chr, codes[at : at + 4]))) for at in range(0, len(codes), 4)]
    log = compiled(tmp_path, tabulars(["", "x"], [[cell, "1"] for cell in cells], "lr"))
    assert "Output written" in log


@needs_pdflatex
def test_long_summary_stays_on_its_pages(tmp_path):
    d = pd.DataFrame({"g": [f"α≥{j % 120}" for j in range(240)], "y": np.sin(np.arange(240))})
    fragment = summary(lm("y ~ g", d)).to_latex()
    assert fragment.count(r"g$\alpha$") == 119
    assert r"Overfull \vbox" not in compiled(tmp_path, fragment)


def test_wide_table_keeps_every_cell_and_repeats_its_labels():
    names = [f"column{j}" for j in range(30)]
    parts = tabulars(["", *names], [["label", *names]], "l" + "r" * 30).split("\n\n")
    assert len(parts) > 1
    assert [n for part in parts for n in re.findall(r"column\d+", part.split("label")[1])] == names

"""What a Python user tries in the first ten minutes."""

import subprocess
import sys

import pytest

import rstyle
from rstyle.anova import anova, lm


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_version_and_module_command():
    assert python("-m", "rstyle", "--version").stdout.split() == ["rstyle", rstyle.__version__]


def test_modules_are_attributes():
    assert python("-c", "import rstyle; print(rstyle.anova.lm.__name__)").stdout.strip() == "lm"


def test_import_from_the_top_gives_the_right_line():
    with pytest.raises(ImportError, match=r"from rstyle\.anova import lm"):
        from rstyle import lm  # noqa: F401
    with pytest.raises(ImportError, match=r"from rstyle\.datasets import read_csv"):
        from rstyle import read_csv  # noqa: F401
    assert not hasattr(rstyle, "nonsense")


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("params", "coef"), ("coef_", "coef"), ("rsquared", "r_squared"), ("fit", "already")],
)
def test_other_libraries_spellings_give_ours(d, theirs, ours):
    with pytest.raises(AttributeError, match=ours):
        getattr(lm("y ~ x", d), theirs)


def test_a_table_is_not_a_data_frame(d):
    with pytest.raises(AttributeError, match=r"to_frame\(\)\.loc"):
        _ = anova(lm("y ~ x", d)).loc

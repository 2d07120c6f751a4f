"""Every example in the docstrings, the README, the manual and the notebooks runs."""

import doctest
import inspect
import json
import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import rstyle.anova
import rstyle.datasets
from rstyle.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PUBLIC = {
    name: getattr(module, name)
    for module in (rstyle.anova, rstyle.datasets)
    for name in module.__all__
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_examples(text, names, title):
    test = doctest.DocTestParser().get_doctest(text, names, title, title, 0)
    return doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(
        test
    )


@pytest.mark.parametrize("name", PUBLIC)
def test_public_name_has_a_working_example_and_is_in_the_reference(name):
    text = inspect.getdoc(PUBLIC[name])
    if inspect.isfunction(PUBLIC[name]):
        parameters = inspect.signature(PUBLIC[name]).parameters
        for section in ("Returns", "See Also", "Examples", *(["Parameters"] if parameters else [])):
            assert f"\n{section}\n---" in text
        described = text.partition("\nParameters\n")[2].partition("\nReturns\n")[0]
        heads = " ".join(
            line.partition(" : ")[0] for line in described.split("\n") if line[:1] != " "
        )
        assert set(parameters) <= set(re.findall(r"\w+", heads))
    result = run_examples(text, {}, name)  # as if pasted into a fresh Python
    assert result.attempted
    assert not result.failed
    assert re.search(rf"`{name}[`(]", (ROOT / "docs" / "reference.md").read_text(encoding="utf-8"))


def test_every_function_is_in_the_table_for_r_users():
    text = (ROOT / "docs" / "from-r.md").read_text(encoding="utf-8")
    functions = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]
    missing = [name for name in functions if not re.search(rf"[`(:=]{name}[`(]", text)]
    assert missing == ["load_fat", "load_samara"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, capsys):
    text = page.read_text(encoding="utf-8")
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.S))
    # The pages show blank lines as they are, where doctest wants a marker.
    examples = re.sub(r"\n\n(?=[^>\n]|>[^>])", "\n<BLANKLINE>\n", examples)
    assert not run_examples(examples, {}, page.name).failed
    for command, output in re.findall(r"```console\n\$ rstyle (.*?)\n(.*?)```", text, re.S):
        capsys.readouterr()
        assert main(shlex.split(command)) == 0
        assert capsys.readouterr().out.split() == output.split()
    for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text):
        assert (page.parent / target).exists()


def test_readme_shows_the_real_output(capsys):
    text = PAGES[0].read_text(encoding="utf-8")
    command, output = re.search(r"&& rstyle (.*?)\n```\n\n```text\n(.*?)```", text, re.S).groups()
    assert main(shlex.split(command)) == 0
    assert capsys.readouterr().out.split() == output.split()


def test_notebooks_run_and_show_the_lecture():
    shown = []
    assert len(NOTEBOOKS) == 9
    for path in NOTEBOOKS:
        notebook = nbformat.read(path, 4)
        assert "Exercises" in notebook.cells[-1].source
        for cell in NotebookClient(notebook).execute().cells:
            outputs = cell.get("outputs", [])
            shown += [output.get("data", {}).get("text/plain", "").strip() for output in outputs]
            figures = sum("image/png" in output.get("data", {}) for output in outputs)
            calls = re.findall(r"^(?:\w*plot\w*|plt.show)\(", cell.source, re.M)
            assert figures == len(calls), cell.source
            assert not any(output.get("name") == "stderr" for output in outputs), cell.source
    recorded = json.loads((ROOT / "tests" / "answers_from_r.json").read_text(encoding="utf-8"))
    lecture = [case["answer"]["text"].strip() for case in recorded["groups"][0]["questions"]]
    assert len(lecture) == 9
    assert [text for text in lecture if text not in shown] == []

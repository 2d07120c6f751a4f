"""Large designs are worked on by cells, in memory that does not grow with the design's width."""

import numpy as np
import pandas as pd
import pytest

from rstyle.anova.models.linear import factorise
from rstyle.formulae.caller import Caller
from rstyle.formulae.model import Model, read_frame
from rstyle.formulae.window import MOST_ENTRIES


def design_of(terms, rows, **levels):
    rng = np.random.default_rng(rows)
    data = {name: pd.Categorical(rng.integers(count, size=rows)) for name, count in levels.items()}
    data |= dict(zip("yxz", rng.normal(size=(3, rows))))
    return Model.of(*read_frame(f"y ~ {terms}", data, Caller()), None).design


def test_a_window_has_many_more_rows_than_its_cells_shrink_to():
    design = design_of("g + h + x + z", 330_000, g=70, h=70)
    first, *others = design.windows()
    assert others
    assert 10 * (70 * 70 * 4) < first.length <= MOST_ENTRIES / 4


@pytest.mark.parametrize(
    ("terms", "rows", "levels", "left"),
    [
        ("x + z", 5_000, {}, 4),
        ("g * x", 5_000, {"g": 5}, 5 * 3),
        ("g + h + x", 600, {"g": 16, "h": 16}, 600),
    ],
)
def test_each_cell_shrinks_to_a_row_for_each_product_unless_it_has_fewer(
    terms, rows, levels, left, monkeypatch
):
    design, y = design_of(terms, rows, **levels), np.sin(range(rows))
    monkeypatch.setattr(factorise, "triangle_of_blocks", lambda blocks, width: np.vstack([*blocks]))
    shrunk, whole = factorise.triangle_of(design, y, None), np.column_stack([design.matrix(), y])
    assert len(shrunk) == left
    np.testing.assert_allclose(shrunk.T @ shrunk, whole.T @ whole, atol=1e-8)


@pytest.mark.parametrize(
    ("terms", "rows", "levels", "is_narrowed"),
    [
        ("g + x", 10_000, {"g": 40}, True),
        ("g + x", 200, {"g": 40}, False),
        ("g + x", 900, {"g": 200}, False),
        ("g + x + z", 20_000, {"g": 2}, False),
    ],
)
def test_images_keep_their_lengths_and_are_narrowed_where_cells_are_large_and_many(
    terms, rows, levels, is_narrowed
):
    design = design_of(terms, rows, **levels)
    mixing = np.random.default_rng(1).normal(size=(design.width, design.width))
    expected = np.linalg.norm(design.matrix() @ mixing, axis=1)
    (window,) = design.windows()
    for places, image in window.images(lambda block: block @ mixing):
        np.testing.assert_allclose(np.linalg.norm(image, axis=1), expected[places])
        assert image.shape[1] == (len(design.products) if is_narrowed else design.width)


def test_only_small_layouts_are_kept_for_the_next_fit():
    def is_kept(**levels):
        first, second = (design_of("g + h + x", rows, **levels) for rows in (500, 600))
        return first.layout is second.layout

    assert is_kept(g=3, h=4)
    assert not is_kept(g=20, h=20)


def test_every_possible_cell_is_coded_only_if_there_are_few():
    assert len(design_of("g + h", 500, g=3, h=4).layout.every_coding) == 12
    assert design_of("g + h", 500, g=20, h=20).layout.every_coding is None

"""Which models are nested in which, as a diagram with the larger models at the top."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...formulae.errors import RStyleError, plural
from ..inference.nesting import is_special_case
from ..models.linear.fit import LinearModel
from . import canvas

_MOST_MODELS = 32


def draw_nesting(fits: Sequence[LinearModel], ax: Any) -> Figure:
    if len(fits) > _MOST_MODELS:
        raise RStyleError(f"A diagram can show {_MOST_MODELS} models, but there are {len(fits)}.")
    fits = sorted(fits, key=lambda fit: fit.rank)
    within = np.array([[a is b or is_special_case(a, b) for b in fits] for a in fits])
    # Models that contain each other are one model, written in two ways, and share a box.
    same = within & within.T
    boxes = [at for at in range(len(fits)) if same[at].argmax() == at]
    below = (within & ~same)[np.ix_(boxes, boxes)]
    nearest = below & ~(below @ below)
    layer = np.zeros(len(boxes), int)
    for at in range(len(boxes)):
        layer[at] = 1 + layer[below[:, at]].max(initial=-1)
    across = np.zeros(len(boxes))
    for height in range(layer.max() + 1):
        here = np.flatnonzero(layer == height)
        pull = [across[nearest[:, at]].mean() if height else 0 for at in here]
        across[here[np.argsort(pull, kind="stable")]] = (np.arange(len(here)) + 0.5) / len(here)

    size = (2.7 * np.bincount(layer).max(), 1.35 * (layer.max() + 1) + 0.3)
    figure, (axes,) = canvas.panels(1, ax, size)
    axes.set(xlim=(0, 1), ylim=(-0.5, layer.max() + 0.5))
    axes.set_axis_off()
    paper = figure.get_facecolor()
    texts = []
    for at, first in enumerate(boxes):
        names = "\n= ".join(fits[j].formula for j in np.flatnonzero(same[first]))
        words = f"{canvas.wrapped(names, 28)}\n{plural(fits[first].rank, 'coefficient')}"
        frame = {"boxstyle": "round,pad=0.45", "facecolor": paper, "edgecolor": canvas.BLUE}
        texts.append(
            axes.text(
                across[at],
                layer[at],
                words,
                ha="center",
                va="center",
                bbox=frame,
                fontsize=9,
                parse_math=False,
            )
        )
    for small, large in np.argwhere(nearest):
        bend = 0.25 * (layer[large] - layer[small] > 1)  # round any box in between
        arrow = {
            "arrowstyle": "-|>",
            "color": canvas.GREY,
            "shrinkA": 3,
            "shrinkB": 3,
            "patchA": texts[small].get_bbox_patch(),
            "patchB": texts[large].get_bbox_patch(),
            "connectionstyle": f"arc3,rad={bend}",
        }
        axes.annotate(
            "",
            (across[large], layer[large]),
            (across[small], layer[small]),
            arrowprops=arrow,
            zorder=4,
        )
    canvas.label(axes, "An arrow leads to a model that contains this one", width=60)
    return figure

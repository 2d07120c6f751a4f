"""Projections on the space that some terms of `Error()` span, without its model matrix.

When the groups are nested, the space is that of the finest groups, and projecting is taking their
means. Crossed groups and slopes add a few columns within each cluster of rows that the groups
connect, such as a subject. Clusters of one size are factorised together.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....formulae import limits
from ....formulae.arrays import Floats, Ints
from ....formulae.errors import DataError, listing
from ..groups import Groups
from .units import ErrorTerm

_TOLERANCE = 1e-9
_MOST_ENTRIES = limits.MATRIX_ENTRIES // 5


class Space:
    def __init__(self, terms: Sequence[ErrorTerm]) -> None:
        needed: list[ErrorTerm] = []
        for term in terms:
            if not any(_spans(other, term) for other in needed):
                needed = [*(other for other in needed if not _spans(term, other)), term]
        plain = [term for term in needed if term.numbers is None]
        finest = max(plain, key=lambda term: term.groups.count, default=None)
        self.groups = None if finest is None else finest.groups
        self.rank = 0 if finest is None else finest.groups.count
        self.bases: list[tuple[Ints, Floats]] = []  # clusters by rows, and by rows by columns
        if others := [term for term in needed if term is not finest]:
            self._add(others, _clusters([term.groups for term in needed]))

    def _add(self, terms: Sequence[ErrorTerm], clusters: Groups) -> None:
        columns = _columns_within(terms, clusters)
        beyond = columns if self.groups is None else columns - self.groups.means(columns)
        starts = np.cumsum(clusters.sizes) - clusters.sizes
        for size in np.unique(clusters.sizes):
            rows = clusters.order[starts[clusters.sizes == size, None] + np.arange(size)]
            lengths = np.linalg.norm(columns[rows], axis=1, keepdims=True)
            scaled = beyond[rows] / np.where(lengths, lengths, 1)
            basis, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
            self.rank += int((sizes > _TOLERANCE).sum())
            self.bases.append((rows, basis * (sizes > _TOLERANCE)[:, None, :]))

    def project(self, columns: Floats) -> Floats:
        result = np.zeros_like(columns) if self.groups is None else self.groups.means(columns)
        for rows, basis in self.bases:
            result[rows] += basis @ (basis.transpose(0, 2, 1) @ columns[rows])
        return result


def _spans(larger: ErrorTerm, smaller: ErrorTerm) -> bool:
    if larger.numbers is None or smaller.numbers is None:
        are_alike = larger.numbers is smaller.numbers
    else:
        are_alike = np.array_equal(larger.numbers, smaller.numbers)
    return are_alike and larger.groups.lies_within(smaller.groups)


def _clusters(groupings: Sequence[Groups]) -> Groups:
    """The smallest groups that split none of these."""
    from scipy.sparse import coo_array, csgraph

    # Each row is linked to the first row of each of its groups.
    length = len(groupings[0].codes)
    firsts = np.concatenate([groups.firsts[groups.codes] for groups in groupings])
    rows = np.tile(np.arange(length), len(groupings))
    links = coo_array((np.ones(len(rows)), (rows, firsts)), shape=(length, length))
    return Groups.by(csgraph.connected_components(links, directed=False)[1])


def _columns_within(terms: Sequence[ErrorTerm], clusters: Groups) -> Floats:
    """The terms' columns. Clusters share them, since no group lies in two."""
    length = len(clusters.codes)
    places = [Groups.by(clusters.codes[term.groups.firsts]).places for term in terms]
    numbers = [np.ones((length, 1)) if term.numbers is None else term.numbers for term in terms]
    widths = [(int(own.max()) + 1) * values.shape[1] for own, values in zip(places, numbers)]
    if sum(widths) > limits.DESIGN_COLUMNS or sum(widths) * length > _MOST_ENTRIES:
        raise DataError(
            f"In Error(), {listing(term.label for term in terms)} cuts across the other groups, "
            f"with {sum(widths):,} columns for {length:,} rows, which is too many.",
            "If one kind of group lies within another, write Error(outer/inner).",
        )
    columns, start = np.zeros((length, sum(widths)), order="F"), 0
    for term, own, values, width in zip(terms, places, numbers, widths):
        first = start + own[term.groups.codes] * values.shape[1]
        columns[np.arange(length)[:, None], first[:, None] + np.arange(values.shape[1])] = values
        start += width
    return columns

"""The reference grid: the values at which a model's variables are held, or over which they vary.

A column that makes groups takes each of its levels, and any other is at its mean. Means, Tukey's
tests, equations and plots all get their rows from here. A row of weight 0 counts nowhere.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.frame import NewData
from ...formulae.model import Model
from ...formulae.syntax import Node
from ...formulae.values import Factor, Matrix, Numbers, Value, as_factor, as_floats, as_labelled
from ..models.capabilities import FittedModel, HasDesign
from .frequencies import Frequencies, Weighting


class Family(NamedTuple):
    """Variables that are nested in each other, so that only some combinations have a meaning."""

    places: dict[str, Ints]  # of each combination, among each variable's settings
    weights: Floats


class ReferenceGrid:
    def __init__(
        self,
        fit: FittedModel,
        at: Mapping[str, Value] | None = None,
        whole: Mapping[str, Value] | None = None,
        nested_by_formula: bool = False,
    ) -> None:
        """`at` gives other settings for some columns. `whole` has expressions, such as cut(x, 3),
        that are to be set themselves and not through the columns that they are made from.
        With `nested_by_formula`, a/b nests b in a even where its labels repeat in each level."""
        self.fit, self._whole, self._nested_by_formula = fit, whole or {}, nested_by_formula
        known = {**fit.frame.columns, **self._whole}
        used = dict.fromkeys(label for node in fit.explanatory for label in self.sources(node))
        counted = fit.frame.counted
        everyone = isinstance(counted, slice)
        self.data = {k: known[k] if everyone else known[k].take(counted) for k in used}
        self.groups = {k: _occupied(v) for k, v in self.data.items() if self._makes_groups(k)}
        self.settings = {
            label: value.take(_first_rows(self.groups[label]))
            if label in self.groups
            else _mean(value)
            for label, value in self.data.items()
        } | dict(at or {})

    def sources(self, node: Node) -> Iterator[str]:
        """The grid's variables from which an expression is made."""
        if node.label in self._whole or node.label in self.fit.frame.columns:
            yield node.label
        else:
            for child in node.children:
                yield from self.sources(child)

    def _makes_groups(self, label: str) -> bool:
        """Whether the fit can be asked about a column only at the values that it has seen."""
        value = self.data[label]
        if not isinstance(value, Numbers) or value.kind == "logical":
            return not isinstance(value, Matrix)
        return any(
            len(pd.unique(value.values)) <= len(self.fit.factors[node.label].levels)
            for node in self.fit.explanatory
            if node.label in self.fit.factors and label in self.sources(node)
        )

    def labels(self, label: str) -> list[str]:
        """A variable's settings, as text."""
        return [str(each) for each in as_labelled(self.settings[label]).labels()]

    def typical(self, label: str) -> Value:
        """One value for a variable: its mean, or its commonest level."""
        if label not in self.groups:
            return self.settings[label]
        codes = self.groups[label].codes
        commonest = np.bincount(codes[codes >= 0]).argmax()
        return self.data[label].take(np.flatnonzero(codes == commonest)[:1])

    def occupied(self, labels: Sequence[str]) -> dict[str, Ints]:
        """The combinations of some grouping variables' settings in the data, the last fastest."""
        if not labels:
            return {}
        places = []
        for label in labels:
            codes = self.groups[label].with_levels(self.labels(label)).codes
            places.append(codes.astype(np.intp))
        table = pd.DataFrame(np.column_stack(places)).drop_duplicates().to_numpy()
        table = table[(table >= 0).all(axis=1)]
        return dict(zip(labels, table[np.lexsort(table.T[::-1])].T))

    def new_data(self, given: Mapping[str, Value], length: int) -> NewData:
        """Rows with the given columns, and every other variable at its typical value."""
        same = np.zeros(length, np.intp)
        held = {k: self.typical(k).take(same) for k in self.settings if k not in given}
        return NewData.of_columns({**held, **given}, length, self.fit.frame.memory)

    def combinations(self, chosen: Sequence[str]) -> dict[str, Ints]:
        """Every combination of some variables' settings, the first fastest."""
        shape = [len(self.settings[label]) for label in chosen]
        return dict(
            zip(chosen, np.indices(shape[::-1]).reshape(len(shape), math.prod(shape))[::-1])
        )

    @cached_property
    def term_variables(self) -> list[set[str]]:
        """The grid's variables in each term of the model."""
        if not isinstance(self.fit, HasDesign):
            return []
        terms = self.fit.model.terms
        return [{k for v in term for k in self.sources(terms.variables[v])} for term in terms.terms]

    @cached_property
    def nesting(self) -> list[tuple[str, str]]:
        """Each outer factor, with a factor that is nested in it."""
        return [pair for pair in permutations(self.groups, 2) if self._nests(*pair)]

    def _nests(self, outer: str, inner: str) -> bool:
        if self._nested_by_formula:
            with_outer, with_inner = (
                {at for at, used in enumerate(self.term_variables) if label in used}
                for label in (outer, inner)
            )
            if with_inner and with_inner < with_outer:
                return True
        return _is_nested(self.groups[outer], self.groups[inner])

    @cached_property
    def families(self) -> list[Family]:
        relatives = {label: {label} for label in self.settings}
        for a, b in self.nesting:
            relatives |= dict.fromkeys(joined := relatives[a] | relatives[b], joined)
        distinct = dict.fromkeys(frozenset(labels) for labels in relatives.values())
        return [self._family([k for k in self.settings if k in labels]) for labels in distinct]

    def _family(self, labels: list[str]) -> Family:
        if len(labels) == 1:
            count = len(self.settings[labels[0]])
            return Family({labels[0]: np.arange(count)}, np.ones(count))
        # Outer groups count equally, and so do the groups within each of them.
        depth = {label: sum(inner == label for _, inner in self.nesting) for label in labels}
        places = self.occupied(sorted(labels, key=lambda k: (depth[k], len(self.groups[k].levels))))
        table = pd.DataFrame(np.column_stack(list(places.values())))
        weights = np.ones(len(table))
        for inner in range(1, len(labels)):
            weights /= table.groupby(list(range(inner)))[inner].transform("nunique").to_numpy()
        return Family(places, weights)

    def mean_rows(
        self, model: Model, chosen: Sequence[str], weighting: Weighting = "equal"
    ) -> tuple[Floats, Floats]:
        """The design row and the offset of each of `combinations(chosen)`, averaged over the rest.

        A combination that nesting rules out gets NaN. Each term is averaged over just the
        variables that it uses, so the whole grid, which can be vast, is never made.
        """
        parts = [[part.variable for part in term.parts] for term in model.design.terms]
        spans = [*model.design.term_columns, range(model.design.width, model.design.width + 1)]
        columns_of: dict[tuple[int, ...], list[int]] = {}
        for variables, span in zip([*parts, model.terms.offsets], spans):
            uses = {k for v in variables for k in self.sources(model.terms.variables[v])}
            key = tuple(at for at, f in enumerate(self.families) if uses & f.places.keys())
            columns_of.setdefault(key, []).extend(span)
        crossed = [_crossed([self.families[at] for at in key]) for key in columns_of]
        table = self._design_rows(model, crossed)
        targets = self.combinations(chosen)
        count = math.prod(len(self.settings[label]) for label in chosen)
        means, start = np.empty((count, table.shape[1])), 0
        averages = any(len(v) > 1 for label, v in self.settings.items() if label not in chosen)
        for (places, weights), columns in zip(crossed, columns_of.values()):
            shares = np.tile(weights, (count, 1))
            if weighting != "equal" and averages:
                shares[:] = self._frequencies.shares(weighting, targets, places)
            for label in places.keys() & targets.keys():
                shares *= targets[label][:, None] == places[label]
            with np.errstate(invalid="ignore"):
                shares /= shares.sum(axis=1, keepdims=True)
            means[:, columns] = shares @ table[start : start + len(weights), columns]
            start += len(weights)
        means[np.isnan(means).any(axis=1)] = np.nan
        return means[:, :-1], means[:, -1]

    @cached_property
    def _frequencies(self) -> Frequencies:
        """Of each variable that the data hold at its settings: not a covariate that `at` sets."""
        places = {}
        for label, settings in self.settings.items():
            if label in self.groups:
                places[label] = self.groups[label].with_levels(self.labels(label)).codes
            elif isinstance(settings, Numbers) and len(settings) > 1:
                found = pd.Index(settings.values).get_indexer(pd.Index(as_floats(self.data[label])))
                if (found >= 0).all():
                    places[label] = found
        frame = self.fit.frame
        weights = np.ones(len(frame)) if frame.weights is None else frame.weights[frame.counted]
        return Frequencies.of(places, weights)

    def _design_rows(self, model: Model, stacked: Collection[Family]) -> Floats:
        """The design, with the offset as a last column, for each family's rows in turn."""
        length = sum(len(weights) for _, weights in stacked)
        columns = {
            label: settings.take(
                np.concatenate(
                    [places.get(label, np.zeros(len(w), np.intp)) for places, w in stacked]
                )
            )
            for label, settings in self.settings.items()
        }
        rows, design, offset = model.on(self.new_data(columns, length))
        table = np.full((length, design.width + 1), np.nan)
        for stretch, block in design.blocks():
            table[rows[stretch], :-1] = block
        table[rows, -1] = 0 if offset is None else offset
        return table


def _crossed(families: Sequence[Family]) -> Family:
    places: dict[str, Ints] = {}
    weights = np.ones(1)
    for family in families:
        places = {label: np.tile(at, len(family.weights)) for label, at in places.items()}
        places |= {label: np.repeat(at, len(weights)) for label, at in family.places.items()}
        weights = np.outer(family.weights, weights).ravel()
    return Family(places, weights)


def _occupied(value: Value) -> Factor:
    factor = as_factor(value)
    return factor.with_levels(factor.used_levels())


def _first_rows(factor: Factor) -> Ints:
    """A row of each level."""
    rows = np.zeros(len(factor.levels) + 1, np.intp)
    rows[factor.codes] = np.arange(len(factor))
    return rows[:-1]


def _mean(value: Value) -> Value:
    assert not isinstance(value, Factor)
    mean = replace(value, values=np.nanmean(value.values, axis=0, keepdims=True))
    return Numbers(mean.values) if isinstance(mean, Numbers) and mean.kind == "integer" else mean


def _is_nested(outer: Factor, inner: Factor) -> bool:
    """Whether each level of the inner factor occurs with only one level of the outer."""
    if len(inner.levels) < len(outer.levels):
        return False
    owner = np.zeros(len(inner.levels) + 1, outer.codes.dtype)
    owner[inner.codes] = outer.codes
    return len(outer.levels) > 1 and bool((owner[inner.codes] == outer.codes).all())

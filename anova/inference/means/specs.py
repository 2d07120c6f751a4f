"""What `emmeans` is asked for: the variables in "~ a | b", and the grid that `at` sets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ....formulae import limits
from ....formulae.columns import to_value
from ....formulae.errors import DataError, FormulaError, RStyleError, quoted, suggestion
from ....formulae.parser import parse
from ....formulae.syntax import Brackets, Chain, Name, Node, Number, backticked
from ....formulae.terms import name_key
from ....formulae.values import Factor, Matrix, Numbers, Value, as_labelled, match_levels
from ...models.capabilities import HasDesign
from ..grid import ReferenceGrid

Names: TypeAlias = str | Sequence[str]


def read_specs(specs: object, by: object) -> tuple[list[str], list[str]]:
    """The variables whose means are wanted, and those that split them into groups, as typed."""
    groups = [] if by is None else names_in(by, "by")
    if not (isinstance(specs, str) and "~" in specs):
        return [name for name in names_in(specs, "specs") if name != "1"], groups
    left, _, right = specs.partition("~")
    if left.strip():
        raise FormulaError(
            f'specs takes nothing before the "~": got "{specs}".',
            f'For comparisons, write pairs(emmeans(m, "~{right}")).',
        )
    tree = parse(right.strip())
    if not (isinstance(tree, Chain) and tree.operators == ("|",)):
        return list(_variables(tree)), groups
    if groups:
        raise RStyleError('Name the groups after the "|" or in by=, but not in both.')
    return list(_variables(tree.operands[0])), list(_variables(tree.operands[1]))


def as_list(given: Any) -> list[Any]:
    return list(given) if is_list_like(given) else [given]


def names_in(given: object, argument: str) -> list[str]:
    names = as_list(given)
    if not all(isinstance(name, str) for name in names):
        raise RStyleError(f'{argument} must name variables, as in "group": got {given!r}.')
    return names


def _variables(node: Node) -> Iterator[str]:
    if isinstance(node, Brackets) or (isinstance(node, Chain) and set(node.operators) <= {*"+*:"}):
        for child in node.children:
            yield from _variables(child)
    elif not (isinstance(node, Number) and node.value == 1):
        yield node.label


def plain_name(label: str) -> str:
    """A variable as tables name it: without backticks."""
    return node.name if "`" in label and isinstance(node := parse(label), Name) else label


def variable_named(name: str, labels: Sequence[str], owner: str = "The model") -> str:
    """The label that a user's name stands for, matched as names in formulas are."""
    for spelling in (name, backticked(name)):
        if spelling in labels:
            return spelling
    alike = [k for k in labels if name_key(plain_name(k)) == name_key(name.strip("`"))]
    if len(alike) == 1:
        return alike[0]
    names = list(map(plain_name, labels))
    has = f"It has {quoted(names)}.{suggestion(name, names)}" if names else ""
    raise FormulaError(f'{owner} has no predictor "{name}".', has)


def grid_for(fit: HasDesign, named: Sequence[str], at: object) -> ReferenceGrid:
    """A factor such as cut(x, 3) is a variable in its own right if the user names it so."""
    if at is not None and not (isinstance(at, Mapping) and all(isinstance(k, str) for k in at)):
        raise RStyleError(f'at must be a dict, as in at={{"x": [1, 2]}}: got {at!r}.')
    typed = {name.replace(" ", "") for name in (*named, *(at or ()))}
    whole = {
        label: factor
        for label, factor in fit.factors.items()
        if label.replace(" ", "") in typed and label not in fit.frame.columns
    }
    grid = ReferenceGrid(fit, whole=whole, nested_by_formula=True)
    asked = {name_key(name.strip("`")) for name in named} - set(map(name_key, at or ()))
    for label in grid.settings.keys() - grid.groups.keys():
        if name_key(plain_name(label)) in asked:
            _refuse_if_only_cut(grid, label)
        if (kept := _own_values(grid, label)) is not None:
            grid.settings[label] = kept
    for name, given in (at or {}).items():
        label = variable_named(name, list(grid.settings))
        grid.settings[label] = _setting(grid, label, given)
    return grid


def _refuse_if_only_cut(grid: ReferenceGrid, label: str) -> None:
    """A mean for each of its values would repeat a few means, and inflate any adjustment."""
    uses = [node.label for node in grid.fit.explanatory if label in grid.sources(node)]
    if all(use in grid.fit.factors for use in uses):
        raise FormulaError(
            f"The model knows {plain_name(label)} only through the groups of {uses[0]}.",
            f'Name those, as in "~ {uses[0]}".',
        )


def _own_values(grid: ReferenceGrid, label: str) -> Value | None:
    """As in R, a number with two values keeps them, and so does one that is cut into groups."""
    value, fit = grid.data[label], grid.fit
    if not isinstance(value, Numbers):
        return None
    is_cut = any(
        not isinstance(fit.frame.variables[node.label], Numbers) and label in grid.sources(node)
        for node in fit.explanatory
        if node.label in fit.factors
    )
    most = limits.FACTOR_LEVELS if is_cut else 2
    if len(set(value.values[:100].tolist())) > most or len(pd.unique(value.values)) > most:
        return None
    distinct = value.take(np.unique(value.values, return_index=True)[1])
    return distinct.take(~distinct.missing())


def _setting(grid: ReferenceGrid, label: str, given: object) -> Value:
    name, usual = plain_name(label), grid.settings[label]
    value = to_value(as_list(given), f"at[{name!r}]")
    if isinstance(value, Matrix) or isinstance(usual, Matrix):
        raise DataError(f"at can only set a single column to a list of values: not so {name}.")
    if not len(value) or value.missing().any():
        raise DataError(f"at needs one or more values for {name}, with none missing.")
    if len(set(as_labelled(value).labels())) < len(value):
        raise DataError(f"at has the same value of {name} twice.")
    if label in grid.groups:
        levels = grid.labels(label)
        try:
            return usual.take(match_levels(value, levels, name).codes.astype(np.intp))
        except DataError as error:
            raise DataError(error.cause.replace("In the new data", "In at"), error.cure) from None
    assert isinstance(usual, Numbers)
    if (
        isinstance(value, Factor)
        or value.is_moment != usual.is_moment
        or np.isinf(value.values).any()
    ):
        kind = "dates or times, from pd.to_datetime()," if usual.is_moment else "finite numbers"
        raise DataError(f"at must give {kind} for {name}: got {given!r}.")
    return value

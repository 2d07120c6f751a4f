"""The one rule for labelled input: it is matched by label, or refused.

A pandas Series or DataFrame has labels. Anything else has none, and goes by position.
"""

from __future__ import annotations

from typing import TypeVar, cast

import pandas as pd

from .arrays import Ints
from .errors import DataError, listing, plural
from .inputs import Labels

_Given = TypeVar("_Given")

_BY_POSITION = "If its values are in the right order already, drop the labels with .to_numpy()."


def lined_up(given: _Given, labels: Labels | None, name: str, owner: str = "the data") -> _Given:
    """`given` with a row for each of `labels`, in their order. Unlabelled input is left alone."""
    if labels is None or not isinstance(given, pd.Series | pd.DataFrame):
        return given
    places = match_labels(given.index, labels, name, owner)
    return cast("_Given", given if places is None else given.take(places))


def match_labels(
    given: Labels, wanted: Labels, name: str, owner: str = "the data", cure: str = ""
) -> Ints | None:
    """Where each wanted label stands among the given ones; None if they are the same already.

    `name` is what has the given labels, and `owner` what has the wanted ones. Spare labels are
    passed over, so a column of a whole table serves for a filtered one.
    """
    if given.nlevels != wanted.nlevels:
        given, wanted = given.to_flat_index(), wanted.to_flat_index()
    elif given.nlevels > 1 and None not in given.names and set(given.names) == set(wanted.names):
        given = cast("pd.MultiIndex", given).reorder_levels(wanted.names)
    if given is wanted or given.equals(wanted):
        return None
    same_source = cure or f"Take {name} and {owner} from the same table, in the same order."
    for labels, holder in ((given, name), (wanted, owner)):
        if not labels.is_unique:
            repeated = labels[labels.duplicated()].unique()
            raise DataError(
                f"{name} cannot be matched to {owner} by label: their labels differ, and "
                f"{holder} repeats {listing(repeated, 3)}.",
                same_source,
            )
    places = given.get_indexer(wanted)
    if len(lacking := wanted[places < 0]):
        counts = "" if len(given) == len(wanted) else f" {_counts(given, wanted, name, owner)}"
        raise DataError(
            f"{name} cannot be matched to {owner} by label: it has nothing labelled "
            f"{listing(lacking, 5, 'or')}.{counts}",
            same_source if cure or counts else f"{same_source} {_BY_POSITION}",
        )
    if len(given) > len(wanted) and is_numbered(wanted):
        # After reset_index(), row 0 of a filtered table is not row 0 of the whole one.
        raise DataError(_counts(given, wanted, name, owner), same_source)
    return places


def is_numbered(labels: Labels, starts: tuple[int, ...] = (0, 1)) -> bool:
    """Whether the labels only count the rows, from one of `starts`."""
    if labels.dtype.kind not in "iu" or not len(labels) or labels[0] not in starts:
        return False
    return labels.equals(pd.RangeIndex(labels[0], labels[0] + len(labels)))


def is_default(labels: Labels) -> bool:
    """Whether pandas made the labels up, because none were given."""
    return isinstance(labels, pd.RangeIndex) and is_numbered(labels, (0,))


def first_number(labels: Labels | None) -> int:
    """Where the numbers of unlabelled new rows start: at 0 if these do, as pandas' do."""
    counts_from_0 = labels is not None and labels.dtype.kind in "iu" and labels.min() == 0
    return 0 if counts_from_0 else 1


def _counts(given: Labels, wanted: Labels, name: str, owner: str) -> str:
    return f"{name} has {plural(len(given), 'value')}, but {owner} has {len(wanted):,}."

"""Names for what users pass, for signatures, editors and `help`.

polars and Arrow are optional, so their types are described by what they can do.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

if TYPE_CHECKING:
    Series: TypeAlias = pd.Series[Any]
    Labels: TypeAlias = pd.Index[Any]
else:  # pandas' classes take no type argument at run time
    Series, Labels = pd.Series, pd.Index


class ForeignTable(Protocol):
    """A polars DataFrame or LazyFrame, or an Arrow table."""

    @property
    def schema(self) -> Any: ...


class ArrayLike(Protocol):
    """A column of any library: a numpy array, a pandas or polars Series, an Arrow array."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...

    def __getitem__(self, key: Any, /) -> Any: ...


Vector: TypeAlias = Series | NDArray[Any] | Sequence[Any] | ArrayLike
"""One value for each row. A pandas Series is matched by label, and anything else by position."""

Data: TypeAlias = pd.DataFrame | Mapping[str, object] | ForeignTable | NDArray[np.void]
"""A pandas, polars or Arrow table, a dict of columns, or a numpy record array.

A dict's values are vectors or single values. mypy infers `object` for a dict that mixes them.
"""

NewRows: TypeAlias = Data | Series
"""Rows to predict for: a table, or one row of a DataFrame."""

Subset: TypeAlias = str | Vector
"""R code such as "x > 3" or "-c(7, 18)", or a mask of True and False."""

Weights: TypeAlias = str | Vector
"""R code such as "1/x^2", or one precision for each row."""

ContrastChoice: TypeAlias = str | pd.DataFrame | Vector
"""A name such as "contr.sum", or a matrix with a row for each level."""

Contrasts: TypeAlias = Mapping[str, ContrastChoice]
"""The coding of each factor that is not to have R's default."""

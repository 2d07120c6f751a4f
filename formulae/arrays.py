"""Names for the array types used throughout rstyle, and the sort that groups rows."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = Ints | Mask | slice


def order_by_code(codes: Ints, count: int) -> Ints:
    """The rows code by code, and otherwise as they stand. No code is above `count`."""
    # numpy sorts small integer types by radix, in linear time.
    return codes.astype(np.min_scalar_type(count)).argsort(kind="stable")

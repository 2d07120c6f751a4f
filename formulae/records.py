"""`@record`: a dataclass for our own use, which is never changed and equals only itself.

The type checker keeps it unchanged. A frozen dataclass does so when the program runs, but is
slower to define and to make, so that is for what users can reach.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, eq_default=False)
def record(cls: type[_Class]) -> type[_Class]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass spends time on writing one
    cls.__repr__ = _spelt_out  # type: ignore[method-assign]
    return dataclass(cls, eq=False, repr=False)


def _spelt_out(self: Any) -> str:
    parts = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self))
    return f"{type(self).__name__}({', '.join(parts)})"

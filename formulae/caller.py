"""The variables of whoever called rstyle, which a formula may name, as in R."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any

_COMPREHENSIONS = {"<listcomp>", "<genexpr>", "<dictcomp>", "<setcomp>"}


class Caller:
    def __init__(self, *namespaces: Mapping[str, Any]) -> None:
        self.namespaces = namespaces

    @classmethod
    def capture(cls) -> Caller:
        """The variables of the nearest code that is not rstyle's own."""
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__", "").startswith("rstyle."):
            frame = frame.f_back
        namespaces: list[Mapping[str, Any]] = []
        while frame:
            if frame.f_locals is not frame.f_globals:
                namespaces.append(dict(frame.f_locals))
            if frame.f_code.co_name not in _COMPREHENSIONS or frame.f_back is None:
                return cls(*namespaces, frame.f_globals)
            frame = frame.f_back
        return cls()

    def get(self, name: str) -> Any:
        """The variable, or None. `np.pi` is looked up as attribute `pi` of variable `np`."""
        first, *attributes = name.split(".")
        found = next((space[first] for space in self.namespaces if first in space), None)
        for attribute in attributes:
            found = None if attribute.startswith("_") else getattr(found, attribute, None)
        return found

    def name_of(self, thing: object, default: str) -> str:
        """The variable that holds `thing`, leaving aside a notebook's `_`, `_3` and the like."""
        for space in self.namespaces:
            for name, value in space.items():
                if value is thing and name.isidentifier() and name[0] != "_":
                    return name
        return default

    def with_fallback(self, earlier: Caller) -> Caller:
        """These names and those of an earlier caller, with local ones ahead of global ones."""
        mine, theirs = self.namespaces, earlier.namespaces
        return Caller(*mine[:-1], *theirs[:-1], *mine[-1:], *theirs[-1:])

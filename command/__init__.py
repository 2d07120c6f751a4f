"""R's linear-model workflow in Python. Import from `rstyle.anova` and `rstyle.datasets`."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

__version__ = "0.2.0"

_MODULES = ("anova", "datasets")

if TYPE_CHECKING:
    from rstyle import anova as anova
    from rstyle import datasets as datasets
else:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return import_module(f"rstyle.{name}")
        for module in _MODULES if name[0] != "_" and not find_spec(f"rstyle.{name}") else ():
            if name in import_module(f"rstyle.{module}").__all__:
                # Python would replace an AttributeError's message with one of its own.
                raise ImportError(f"Write: from rstyle.{module} import {name}")
        raise AttributeError(f"module 'rstyle' has no attribute {name!r}")

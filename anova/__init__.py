"""R's linear-model workflow. Its public names, listed in `__init__.pyi`, load when first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

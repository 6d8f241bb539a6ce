"""Sentence similarity for scikit-learn.

The public names are listed in `__init__.pyi`. Each loads on first use, so importing the package
is instant and needs no extra.
"""

import lazy_loader

__version__ = "0.3.0"

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    # Saved models find their classes by calling this, so it needs a path of its own.
    return _load(name)

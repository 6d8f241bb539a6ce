"""What keeps saved files readable: a format version, and classes stored by public name."""

import copyreg
from abc import ABCMeta
from typing import Any

import sklearn_sts

FORMAT_VERSION = 3


def check_format_version(version: int, what: str) -> None:
    """Refuse what a later release wrote, before any of it can be misread."""
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{what} was saved in format version {version}, but this release of sklearn_sts "
            f"reads up to version {FORMAT_VERSION}. Upgrade sklearn_sts to open it."
        )


class PickledByPublicName(ABCMeta):
    """The type of classes that pickles name by their public path, so that their files can move.

    Setting `__module__` would do the same, but would hide the source from `inspect` and IPython.
    """


def _reduce_class(cls: type) -> Any:
    name = cls.__name__
    if cls.__module__.startswith("sklearn_sts.") and getattr(sklearn_sts, name, None) is cls:
        return vars(sklearn_sts)["__getattr__"], (name,)
    return cls.__qualname__  # Any other class is stored in the usual way.


copyreg.pickle(PickledByPublicName, _reduce_class)

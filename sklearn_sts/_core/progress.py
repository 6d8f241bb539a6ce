"""Progress bars that stay out of sight on short work, and out of logs."""

import sys
from collections.abc import Iterable
from typing import Any

_SECONDS_BEFORE_SHOWING = 2


def progress_bar(
    description: str, iterable: Iterable[Any] | None = None, *, show: bool = True, **options: Any
) -> Any:
    """Return a tqdm bar on standard error, if that is a terminal. Give `unit` in the singular."""
    from tqdm import tqdm

    # tqdm reads TQDM_DISABLE only where `disable` is not passed at all.
    if not show or sys.stderr is None or not sys.stderr.isatty():
        options["disable"] = True
    if "unit" in options and options["unit"] != "B":
        options["unit"] = f" {options['unit']}s"
    return tqdm(
        iterable,
        desc=description,
        delay=_SECONDS_BEFORE_SHOWING,
        mininterval=0.5,
        leave=False,
        **options,
    )

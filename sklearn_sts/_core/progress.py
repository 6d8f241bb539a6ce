"""Progress bars that stay out of sight on short work."""

from collections.abc import Iterable
from typing import Any

_SECONDS_BEFORE_SHOWING = 2


def progress_bar(
    description: str, iterable: Iterable[Any] | None = None, *, show: bool = True, **options: Any
) -> Any:
    """Return a tqdm bar on standard error."""
    from tqdm import tqdm

    return tqdm(
        iterable,
        desc=description,
        disable=not show,
        delay=_SECONDS_BEFORE_SHOWING,
        mininterval=0.5,
        leave=False,
        **options,
    )

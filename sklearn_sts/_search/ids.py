"""The user's own names for the rows of an index."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _as_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a collection; put {values!r:.40} in a list.")
    return [value.item() if isinstance(value, np.number | np.str_) else value for value in values]


def check_ids(ids: Any, n_texts: int, taken: list[Hashable]) -> list[Hashable]:
    """Accept one new id for each text."""
    import pandas as pd

    if isinstance(ids, set | frozenset):
        raise TypeError("ids must be in the order of the texts, which a set is not.")
    ids = _as_list(ids, "ids")
    if len(ids) != n_texts:
        raise ValueError(f"Got {len(ids)} ids for {n_texts} texts.")
    if (is_missing := pd.Series(ids, dtype=object).isna()).any():
        raise ValueError(f"ids is missing at row {is_missing.argmax()}.")
    counts = Counter(taken + ids)
    if len(counts) < len(taken) + len(ids):
        raise ValueError(f"The id {counts.most_common(1)[0][0]!r} would name more than one text.")
    return ids


def as_mask(chosen: Any, name: str, ids: list[Hashable] | None, n_rows: int) -> NDArray[np.bool_]:
    """Accept one truth value for each row, or else ids, which without `ids` are positions."""
    if getattr(chosen, "dtype", None) is np.dtype(bool) and np.shape(chosen) == (n_rows,):
        return np.asarray(chosen)
    chosen = _as_list(chosen, name)
    if chosen and all(isinstance(value, bool | np.bool_) for value in chosen):
        if len(chosen) != n_rows:
            raise ValueError(f"{name} has {len(chosen)} truth values for {n_rows} texts.")
        return np.array(chosen)
    wanted, names = set(chosen), range(n_rows) if ids is None else ids
    mask = np.fromiter(map(wanted.__contains__, names), bool, n_rows)
    if mask.sum() < len(wanted):
        unknown = next(iter(wanted.difference(names)))
        kind = "position" if ids is None else "id"
        raise ValueError(f"{name} holds {unknown!r}, but no text of the index has that {kind}.")
    return mask

"""The user's own names for the rows of an index."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._index.snapshot import Snapshot


def _as_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a collection; put {values!r:.40} in a list.")
    return [value.item() if isinstance(value, np.number | np.str_) else value for value in values]


def check_ids(ids: Any, n_texts: int, taken: set[Hashable]) -> list[Hashable]:
    """Accept one new id for each text."""
    import pandas as pd

    if isinstance(ids, set | frozenset):
        raise TypeError("ids must be in the order of the texts, which a set is not.")
    ids = _as_list(ids, "ids")
    if len(ids) != n_texts:
        raise ValueError(f"Got {len(ids)} ids for {n_texts} texts.")
    if (is_missing := pd.Series(ids, dtype=object).isna()).any():
        raise ValueError(f"ids is missing at row {is_missing.argmax()}.")
    counts = Counter([*ids, *taken.intersection(ids)])
    if len(counts) < counts.total():
        raise ValueError(f"The id {counts.most_common(1)[0][0]!r} would name more than one text.")
    return ids


def _in_order(truths: Any, labels: Any, name: str, names: Sequence[Any]) -> NDArray[np.bool_]:
    """Read a pandas Series by its labels if those are the ids, and else by position if it can."""
    if labels.tolist() == list(names):
        return truths
    if set(labels) != set(names):
        if labels.is_monotonic_increasing:  # Its frame has not been sorted or shuffled.
            return truths
    elif set(names) != set(range(len(names))):  # Such labels could as well be positions.
        return truths[labels.get_indexer(names)]
    raise ValueError(
        f"{name} is a Series whose labels are in another order than the index's texts. If its "
        f"values are in their order, pass {name}.to_numpy(); or else pass the chosen texts' ids."
    )


def as_mask(chosen: Any, name: str, snapshot: Snapshot) -> NDArray[np.bool_]:
    """Accept one truth value for each text, or else ids, which without any are positions."""
    n_rows, labels = len(snapshot.texts), getattr(chosen, "index", None)
    names = range(n_rows) if snapshot.ids is None else snapshot.listed("ids")
    is_mask = getattr(chosen, "dtype", None) is np.dtype(bool) and np.ndim(chosen) == 1
    if not is_mask:
        chosen = _as_list(chosen, name)
        is_mask = any(isinstance(value, bool | np.bool_) for value in chosen)
    if is_mask:
        if (truths := np.array(chosen)).dtype != bool:
            raise ValueError(f"{name} mixes truth values with other values, or with missing ones.")
        if len(truths) != n_rows:
            raise ValueError(f"{name} has {len(truths)} truth values for {n_rows} texts.")
        return _in_order(truths, labels, name, names) if hasattr(labels, "is_unique") else truths
    wanted = set(chosen)
    if wanted <= {0, 1} and len(wanted) < len(chosen) >= min(n_rows, 3):
        raise ValueError(
            f"{name} repeats 0 and 1, which could be truth values or rows. Pass True and False, "
            "or name each row once."
        )
    mask = np.fromiter(map(wanted.__contains__, names), bool, n_rows)
    if mask.sum() < len(wanted):
        unknown = next(iter(wanted.difference(names)))
        kind = "position" if snapshot.ids is None else "id"
        raise ValueError(f"{name} holds {unknown!r}, but no text of the index has that {kind}.")
    return mask

"""Cutting rows into batches."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# As a multiple of a text's own length.
_MOST_PADDED_LENGTH = 1.2


def spans(start: int, stop: int, step: int) -> list[slice]:
    """Cut a range into slices of `step` rows."""
    return [slice(first, min(first + step, stop)) for first in range(start, stop, step)]


def equal_length_batches(lengths: ArrayLike, tokens_per_batch: int) -> list[NDArray[np.intp]]:
    """Group row numbers by length, longest first, in batches of about `tokens_per_batch`."""
    sizes = np.asarray(lengths)
    order = np.argsort(-sizes, kind="stable")
    batches: list[NDArray[np.intp]] = []
    for rows in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1) if len(order) else []:
        n_batches = 1 + len(rows) * int(sizes[rows[0]]) // tokens_per_batch
        batches += np.array_split(rows, min(n_batches, len(rows)))
    return batches


def similar_length_batches(lengths: ArrayLike, tokens_per_batch: int) -> list[NDArray[np.intp]]:
    """Do the same for a model that pads. A few rows of each length would make tiny batches."""
    steps = np.ceil(np.log(np.maximum(lengths, 1)) / np.log(_MOST_PADDED_LENGTH))
    return equal_length_batches(np.ceil(_MOST_PADDED_LENGTH**steps), tokens_per_batch)


def distinct(texts: list[str]) -> tuple[list[str], NDArray[np.intp]]:
    """Return the distinct texts in order, and each text's place among them."""
    places: dict[str, int] = {}
    inverse = [places.setdefault(text, len(places)) for text in texts]
    return list(places), np.array(inverse, dtype=np.intp)

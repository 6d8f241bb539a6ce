"""Taking out text that most rows share, such as a footer, so that it does not make them alike."""

import functools
import itertools
from typing import Any

import numpy as np

from sklearn_sts._core.threads import text_chunks
from sklearn_sts._text.hashing import Hashes, combine
from sklearn_sts._text.reader import read
from sklearn_sts._text.splitting import SIGN

# Shorter runs, such as "how do I", are just the language.
_WORDS_PER_RUN = 4
# In fewer rows, shared text is as likely to be what makes them duplicates.
_FEWEST_ROWS = 5
# Enough to tell whether a run is in half of the rows.
_SAMPLE_SIZE = 500


def _runs(texts: list[str]) -> tuple[Any, ...]:
    """Return the joined texts, and each run's hash, row, start, and end after any signs."""
    reading = read(texts)
    words = np.flatnonzero(reading.kinds != SIGN)
    rows, starts = reading.offsets.searchsorted(words, "right") - 1, reading.starts[words]
    text_ends = np.cumsum([len(text) + 1 for text in texts]) - 1
    ends = np.minimum(np.append(starts[1:], len(reading.joined)), text_ends[rows])
    firsts = np.flatnonzero(rows[: 1 - _WORDS_PER_RUN] == rows[_WORDS_PER_RUN - 1 :])
    places = firsts + np.arange(_WORDS_PER_RUN)[:, None]
    hashes = functools.reduce(combine, reading.hashes[words[places]])
    return reading.joined, hashes, rows[firsts], starts[firsts], ends[places[-1]]


def shared_runs(texts: list[str]) -> Hashes:
    """Return the runs of words that more than half of the distinct texts hold."""
    sample = texts[:: 1 + len(texts) // _SAMPLE_SIZE]
    _, hashes, rows, _, _ = _runs(sample if len(texts) >= _FEWEST_ROWS else [""])
    held = np.unique(np.column_stack([hashes, rows.astype(np.uint64)]), axis=0)
    runs, counts = np.unique(held[:, 0], return_counts=True)
    return runs[counts > len(sample) / 2]


def without_runs(texts: list[str], runs: Hashes) -> list[str]:
    """Return what is left of each text, or all of it if it holds nothing else."""
    left: list[str] = []
    for chunk in text_chunks(texts):
        joined, hashes, _, starts, ends = _runs(texts[chunk])
        is_shared, n_open = np.isin(hashes, runs), np.zeros(len(joined), np.int8)
        n_open[starts[is_shared]] += 1
        n_open[ends[is_shared]] -= 1
        kept = itertools.compress(joined, (n_open.cumsum() == 0).tolist())
        left += "".join(kept).split("\0")[:-1]
    return [rest.strip() or text for rest, text in zip(left, texts, strict=True)]

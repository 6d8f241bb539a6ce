"""Token frequencies from each kind of source, and the weights that follow from them."""

import functools
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.paths import FileVersion
from sklearn_sts._vectors.everyday import DIGITS_OF_WORD
from sklearn_sts._vectors.lookup import CONTINUATION, EVERYDAY_WORDPIECE, WORDS, Tokens
from sklearn_sts._vectors.pooling import UNKNOWN_BUCKETS, frequency_buckets
from sklearn_sts._vectors.word_vectors import WordVectors

DEFAULT_A = 1e-3  # As in Arora, Liang and Ma (2017).

_WORD_AND_COUNT = re.compile(r'"?(.+?)"?\s*[\s,;]\s*"?(\d+\.?\d*(?:[eE][-+]?\d+)?)"?')
# "1,200" and, as spreadsheets that use semicolons write it, "1.200" or "1 200".
_GROUPED_DIGITS = re.compile(r'([\s,;]"?\d+,\d+|;"?[1-9]\d{0,2}([.\s]\d{3})+)"?$')
# The mean sentence length that Ethayarajh (2018) assumes.
_USIF_SENTENCE_LENGTH = 11


class Frequencies(NamedTuple):
    """Probabilities by frequency bucket, and those of the source's own vocabulary."""

    by_bucket: NDArray[np.float64]
    of_vocabulary: NDArray[np.float64]

    @classmethod
    def from_counts(cls, counts: NDArray[Any]) -> "Frequencies":
        by_bucket = counts / (counts.sum() or 1)
        return cls(by_bucket, by_bucket[by_bucket > 0])


def count_buckets(
    tokens: Tokens, n_rows: int, text_counts: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Count tokens by frequency bucket, each text `text_counts` times."""
    repeats = None if text_counts is None else np.repeat(text_counts, np.diff(tokens.offsets))
    return np.bincount(frequency_buckets(tokens.ids, n_rows), repeats, n_rows + UNKNOWN_BUCKETS)


def read_word_counts(path: Any) -> dict[str, float]:
    """Read lines of a word and its count, with an optional header line."""
    counts: dict[str, float] = {}
    may_be_header = True
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, start=1):
            if not (line := line.strip()):
                continue
            match = _WORD_AND_COUNT.fullmatch(line) if len(line) < 1000 else None
            if match and not _GROUPED_DIGITS.search(line):
                counts[match[1]] = counts.get(match[1], 0) + float(match[2])
            elif not may_be_header or re.search(r"\d", line):
                raise ValueError(
                    f"{path}, line {number}: expected a word and then its count, such as "
                    f"'cat 1200', got {line[:60]!r}."
                )
            may_be_header = False
    if not counts:
        raise ValueError(f"{path} holds no word counts.")
    return counts


def _from_mapping(counts: Mapping[str, float], vectors: WordVectors) -> Frequencies:
    words = list(counts.keys())
    values = np.array([count for _, count in counts.items()], dtype=np.float64)
    for word, value in zip(words, values.tolist(), strict=True):
        if not isinstance(word, str) or not 0 <= value < np.inf:
            raise ValueError(
                f"frequencies must map words to counts of 0 or more, got {word!r}: {value}."
            )
    if not values.any():
        raise ValueError("frequencies holds no positive count.")
    tokens = vectors.lookup.resolve([[word] for word in words])
    by_bucket = count_buckets(tokens, len(vectors), values)
    if vectors.arrays.scheme != WORDS:
        if vectors.counts is not None and vectors.counts.any():
            # A list of words says nothing of punctuation or most pieces; the table does.
            own = np.pad(vectors.counts, (0, UNKNOWN_BUCKETS)) / vectors.counts.sum()
            by_bucket = np.where(by_bucket > 0, by_bucket, own * by_bucket.sum())
        return Frequencies.from_counts(by_bucket)
    return Frequencies(by_bucket / values.sum(), values[values > 0] / values.sum())


@functools.lru_cache(maxsize=2)
def _from_file(file: FileVersion, vectors: WordVectors) -> Frequencies:
    return _from_mapping(read_word_counts(file.path), vectors)


@functools.lru_cache(maxsize=2)
def _english(vectors: WordVectors) -> Frequencies:
    builtin = WordVectors.load("builtin")
    assert builtin.counts is not None
    counts = {
        word: count
        for word, count in zip(builtin.words, builtin.counts, strict=True)
        if not word.startswith(CONTINUATION) and " " not in word
    }
    if builtin.arrays.scheme == EVERYDAY_WORDPIECE:
        # There "2" counts for "two" as well, but other tables have a row for each.
        for word, digits in DIGITS_OF_WORD.items():
            if digits in counts:
                counts[word] = counts[digits] = counts[digits] / 2
    return _from_mapping(counts, vectors)


def fixed_frequencies(source: Any, vectors: WordVectors) -> Frequencies:
    """Resolve every source but the training texts: "auto", a file or a mapping."""
    if isinstance(source, str) and source == "auto":
        if vectors.counts is None:
            return _english(vectors)
        return Frequencies.from_counts(np.pad(vectors.counts, (0, UNKNOWN_BUCKETS)))
    if isinstance(source, str | os.PathLike) and os.path.isfile(os.path.expanduser(source)):
        return _from_file(FileVersion.of(source), vectors)
    if hasattr(source, "items"):
        return _from_mapping(source, vectors)
    raise ValueError(
        "frequencies must be 'auto', 'corpus', an existing file or a mapping from words to "
        f"counts, got {source!r:.200}."
    )


def sif_weights(frequencies: Frequencies, a: float) -> NDArray[np.float64]:
    """Return the weights of Arora, Liang and Ma (2017)."""
    return a / (a + frequencies.by_bucket)


def default_weights(vectors: WordVectors) -> NDArray[np.float32]:
    """Return the weights that `SIFTransformer` gives a table by default."""
    return sif_weights(fixed_frequencies("auto", vectors), DEFAULT_A).astype(np.float32)


def usif_weights(frequencies: Frequencies) -> NDArray[np.float64]:
    """Return the weights of Ethayarajh (2018), which need no parameter."""
    size = len(frequencies.of_vocabulary)
    threshold = 1 - (1 - 1 / max(size, 1)) ** _USIF_SENTENCE_LENGTH
    n_frequent = np.count_nonzero(frequencies.of_vocabulary > threshold)
    if n_frequent in (0, size):
        raise ValueError(
            f"weighting='usif' cannot be used: the frequencies of these {size} words are too "
            "few or too even. Pass richer frequencies, or use weighting='sif'."
        )
    a = (1 - n_frequent / size) / (n_frequent / 2)
    return np.asarray(
        a / (np.maximum(frequencies.by_bucket, frequencies.of_vocabulary.min()) + a / 2)
    )

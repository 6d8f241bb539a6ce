"""Cutting pairs into chunks of bounded work, and refusing texts that have no such bound."""

import numpy as np

from sklearn_sts._text.folding import fold
from sklearn_sts._text.words import split

# A short book has this many. Aligning two such texts takes about half a second.
MAX_DISTINCT_WORDS = 5000
# Over a million words. Counting the distinct words of more would delay the refusal.
MAX_CHARACTERS = 10_000_000

# Work is counted in characters read. This much keeps a chunk's arrays in the processor's cache.
_WORK_PER_CHUNK = 100_000
# Even a pair of empty texts has a row to write.
_WORK_PER_PAIR = 12
# Aligning grows with the product of the lengths. At this rate a pair at the word limit fills a
# chunk even at one character a word. Ctrl-C acts between chunks, so it never waits for long.
_PRODUCT_PER_WORK = MAX_DISTINCT_WORDS**2 // _WORK_PER_CHUNK


def check_word_limit(texts: list[str]) -> None:
    """Name the first of the interleaved texts that is too long to align word by word."""
    for index, text in enumerate(texts):
        count, limit, what = len(text), MAX_CHARACTERS, "characters"
        if MAX_DISTINCT_WORDS < len(text) <= MAX_CHARACTERS:
            hashes = split(fold([text], strip_accents=False), 1).hashes
            count, limit, what = len(np.unique(hashes)), MAX_DISTINCT_WORDS, "distinct words"
        if count > limit:
            raise ValueError(
                f"The text at row {index // 2}, column {index % 2} has {count:,} {what}, and the "
                f"limit is {limit:,} for features that compare every word with every other. "
                "Split it, or use PairCosine, which takes any length."
            )


def pair_chunks(texts: list[str], *, limit_words: bool) -> list[slice]:
    """Return slices of the rows of interleaved pairs: at least one, and one for a chunk itself."""
    n_pairs = len(texts) // 2
    if n_pairs == 0 or (n_pairs == 1 and len(texts[0]) + len(texts[1]) <= MAX_DISTINCT_WORDS):
        return [slice(0, n_pairs)]
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    if limit_words and lengths.max() > MAX_DISTINCT_WORDS:
        check_word_limit(texts)
    first, second = lengths[::2], lengths[1::2]
    work = _WORK_PER_PAIR + first + second + first * second // _PRODUCT_PER_WORK
    work_before = np.concatenate([[0], np.cumsum(work)])
    chunks, start = [], 0
    while start < n_pairs:
        fitting = np.searchsorted(work_before, work_before[start] + _WORK_PER_CHUNK, "right") - 1
        stop = max(int(fitting), start + 1)
        chunks.append(slice(start, stop))
        start = stop
    return chunks

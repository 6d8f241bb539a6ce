"""Choosing a corpus's texts, and the entries that a table needs for them."""

import collections
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sklearn_sts._core.threads import text_chunks
from sklearn_sts._core.validation import check_choice, check_flat_texts
from sklearn_sts._text.folding import fold
from sklearn_sts._text.splitting import JOIN_NOTHING
from sklearn_sts._text.words import split
from sklearn_sts._vectors.lookup import (
    ACCENT_STRIPPING_SCHEMES,
    ACCENTED_WORDPIECE,
    COMPILED_SCHEMES,
    CONTINUATION,
    MAX_WORDPIECE_LENGTH,
    WORDPIECE,
    WORDS,
)
from sklearn_sts._vectors.schemes import closest_compiled_scheme
from sklearn_sts._vectors.word_vectors import WordVectors

# A rarer word has too few texts to learn a vector from.
_MIN_COUNT = 3
# A subword table this large already has pieces for any word.
_ENTRIES_THAT_SUFFICE = 5000
# Otherwise a share of the new entries goes to common beginnings and endings of words.
_AFFIX_LENGTHS = range(2, 7)
_SHARE_OF_AFFIXES = 0.2


def sample_texts(corpus: Any, max_texts: int, rng: np.random.Generator) -> list[str]:
    """Return distinct, non-blank texts: all of them, or an even sample taken in one pass."""
    if hasattr(corpus, "__len__") or not isinstance(corpus, Iterable):
        corpus = check_flat_texts(corpus, "corpus")
    sample: list[str] = []
    for row, text in enumerate(corpus):
        if not isinstance(text, str):
            raise ValueError(f"Expected text at row {row} of corpus, got {text!r:.60}.")
        if row < max_texts:
            sample.append(text)
        elif (place := rng.integers(row + 1)) < max_texts:
            sample[place] = text
    return list(dict.fromkeys(filter(None, map(str.strip, sample))))


def _most_common(counts: collections.Counter[str], limit: int) -> list[str]:
    return [word for word, count in counts.most_common(limit) if count >= _MIN_COUNT]


def _new_entries(texts: list[str], known: Sequence[str], scheme: str, limit: int) -> list[str]:
    """Return frequent words that are not `known` and, if few are, pieces for all other words."""
    counts: collections.Counter[str] = collections.Counter()
    for rows in text_chunks(texts):
        codes = fold(texts[rows], strip_accents=scheme in ACCENT_STRIPPING_SCHEMES)
        counts.update(split(codes, len(texts[rows]), JOIN_NOTHING).strings())
    for word in [*known, *(word for word in counts if len(word) > MAX_WORDPIECE_LENGTH)]:
        del counts[word]
    if len(known) >= _ENTRIES_THAT_SUFFICE or scheme == WORDS:
        return _most_common(counts, limit)
    characters = sorted(set("".join(counts)))
    affixes = collections.Counter(
        affix
        for word in counts
        for length in _AFFIX_LENGTHS
        if length < len(word)
        for affix in (word[:length], CONTINUATION + word[-length:])
    )
    pieces = _most_common(affixes, int(_SHARE_OF_AFFIXES * limit))
    continued = (CONTINUATION + character for character in characters)
    wanted = itertools.chain(
        known, characters, continued, _most_common(counts, limit - len(pieces)), pieces
    )
    return list(dict.fromkeys(wanted))[len(set(known)) :]


def choose_entries(
    texts: list[str], start: WordVectors | None, words: list[str], limit: int, scheme: str | None
) -> tuple[list[str], str]:
    """Return the entries of `start`, then `words`, then the corpus's own; and how to tokenise."""
    if scheme is not None:
        check_choice(scheme, "tokenization", COMPILED_SCHEMES)
    entries = list(dict.fromkeys(words))
    if start is None:
        is_ascii = entries and "".join(entries).isascii()
        scheme = scheme or (WORDPIECE if is_ascii else ACCENTED_WORDPIECE)
    else:
        entries = [*start.words, *(word for word in entries if word not in start)]
        scheme = scheme or start.arrays.scheme
        if scheme not in COMPILED_SCHEMES:
            scheme = closest_compiled_scheme(scheme) or scheme
        if scheme not in COMPILED_SCHEMES:
            if len(entries) > len(start):
                raise ValueError(
                    "start has a tokeniser of its own, so words cannot be added to it."
                )
            return entries, scheme
    return entries + _new_entries(texts, entries, scheme, limit), scheme

"""Telling a misspelling of an English word from another word."""

import functools
import itertools
import lzma
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from sklearn_sts._core.batching import spans
from sklearn_sts._core.paths import BUNDLED

WORD_LISTS = BUNDLED / "spelling.txt.xz"

# Strings of one or two letters are initials, units and codes more often than they are slips.
_SHORTEST = 3
# The lengths from which a word stays recognisable after two edits, and after three. At the first,
# the two edits may only move letters.
_LENGTH_FOR_TWO_EDITS, _LENGTH_FOR_THREE_EDITS = 4, 9
_MAX_EDITS = 3
# Prefixes coin words that no dictionary lists, such as "unverify" and "prefund".
_PREFIXES = ("un", "non", "de", "dis", "mis", "anti", "re", "pre", "sub", "co", "up", "in", "out")
_TOKENS_PER_BLOCK = 512


class WordLists(NamedTuple):
    """English words in lower case, as `resources/build_spelling.py` writes them."""

    common: frozenset[str]
    rare: frozenset[str]  # Names and abbreviations too.
    also_names: frozenset[str]  # Common words such as "mark" and "rose".
    american: dict[str, str]  # By British spelling.


@functools.cache
def word_lists() -> WordLists:
    sections = lzma.decompress(WORD_LISTS.read_bytes()).decode().split("\n\n")
    common, rare, also_names = (frozenset(section.split()) for section in sections[:3])
    return WordLists(common, rare, also_names, dict(map(str.split, sections[3].split("\n"))))


def is_word(token: str) -> bool:
    lists, stem = word_lists(), token.removesuffix("'s")
    return stem in lists.common or stem in lists.rare


def is_non_word(token: str) -> bool:
    """Tell whether a token is made of English letters, yet is in no list."""
    is_letters = token.isascii() and token.replace("'", "").isalpha()
    return is_letters and len(token) >= _SHORTEST and not is_word(token)


def _allowed_edits(word: str) -> int:
    if len(word) == 1:
        return 0
    return 1 + (len(word) >= _LENGTH_FOR_TWO_EDITS) + (len(word) >= _LENGTH_FOR_THREE_EDITS)


def _is_coined_from(token: str, word: str) -> bool:
    """Tell whether `token` is `word` with a prefix added, or with one prefix for another."""
    stems = {word.removeprefix(prefix) for prefix in _PREFIXES} & word_lists().common
    return any(token == prefix + stem for stem in stems for prefix in _PREFIXES)


@functools.cache
def _words_of_length(length: int) -> list[str]:
    """Return the words that a non-word may stand for. Among long ones, rare words count too."""
    lists = word_lists()
    rare = lists.rare if length >= _LENGTH_FOR_THREE_EDITS else ()
    return [word for word in itertools.chain(lists.common, rare) if len(word) == length]


def _has_word_within(token: str, n_edits: int) -> bool:
    return any(
        process.extractOne(
            token, _words_of_length(length), scorer=OSA.distance, score_cutoff=n_edits
        )
        for length in range(len(token) - n_edits, len(token) + n_edits + 1)
    )


@functools.lru_cache(maxsize=1 << 16)
def is_misspelling(token: str, word: str) -> bool:
    """Tell whether `token` is a non-word, `word` is near it, and no other word is nearer."""
    if word not in word_lists().common or not is_non_word(token):
        return False
    n_edits = OSA.distance(token, word)
    if n_edits > _allowed_edits(word) or _is_coined_from(token, word):
        return False
    if n_edits == 1 or (n_edits == 2 and sorted(token) == sorted(word)):
        return True
    # "unabel" is two edits from "enable", but it stands for "unable".
    return len(word) > _LENGTH_FOR_TWO_EDITS and not _has_word_within(token, n_edits - 1)


def near_spellings(tokens: Iterable[str]) -> dict[str, set[str]]:
    """Link, both ways, each non-word among distinct `tokens` to the words that it may stand for."""
    common = word_lists().common
    words, non_words = defaultdict(list), defaultdict(list)
    for token in tokens:
        if token in common:
            words[len(token)].append(token)
        elif is_non_word(token):
            non_words[len(token)].append(token)
    near = defaultdict(set)
    for length, suspects in non_words.items():
        lengths = range(length - _MAX_EDITS, length + _MAX_EDITS + 1)
        choices = [word for other in lengths for word in words.get(other, ())]
        allowed = np.array([_allowed_edits(word) for word in choices], dtype=np.uint8)
        for block in spans(0, len(suspects), _TOKENS_PER_BLOCK):
            distances = process.cdist(
                suspects[block],
                choices,
                scorer=OSA.distance,
                score_cutoff=_MAX_EDITS,
                dtype=np.uint8,
            )
            for row, column in np.argwhere(distances <= allowed).tolist():
                suspect, word = suspects[block.start + row], choices[column]
                near[suspect].add(word)
                near[word].add(suspect)
    return dict(near)

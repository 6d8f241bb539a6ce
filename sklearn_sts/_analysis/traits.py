"""What each distinct word is: its part of speech, lemma, senses and digits."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import subroutine
from sklearn_sts._text import lexicon
from sklearn_sts._text.folding import END, POINT_MASK, PUNCTUATION, Codes, is_digit
from sklearn_sts._text.hashing import (
    SEED,
    Hashes,
    build_hash_map,
    extend,
    extend_over,
    find,
    hash_words,
)
from sklearn_sts._wordnet.database import Dictionary
from sklearn_sts._wordnet.morphology import N_POS, N_RULES, NOUN, VERB, base_forms

# Tags beyond WordNet's four parts of speech.
OTHER, MARK, UNTAGGED = N_POS, N_POS + 1, -1
# Roles.
CONTENT, FUNCTION, AUXILIARY, NEGATION, NUMBER, PUNCTUATION_MARK = range(6)

_APOSTROPHE, _HYPHEN, _PERIOD, _LETTER_S = map(ord, "'-.s")


class Traits(NamedTuple):
    """One value per distinct word; -1 where WordNet has none, and `number` 0 for other words."""

    tag: NDArray[np.int8]
    role: NDArray[np.int8]
    lemma: Hashes
    number: Hashes
    entry: NDArray[np.int32]
    first_sense: NDArray[np.int32]


class ClosedClasses(NamedTuple):
    """The role and numeric value of each closed-class word, by hash."""

    table: Hashes
    role: NDArray[np.int8]
    number: Hashes


@functools.cache
def closed_classes() -> ClosedClasses:
    roles = (
        dict.fromkeys(lexicon.FUNCTION_WORDS, FUNCTION)
        | dict.fromkeys(lexicon.AUXILIARIES, AUXILIARY)
        | dict.fromkeys(lexicon.NEGATIONS, NEGATION)
        | dict.fromkeys(lexicon.NUMBER_WORDS, NUMBER)
    )
    numbers = hash_words(
        [str(lexicon.NUMBER_WORDS.get(word)) for word in roles], strip_accents=False
    )
    numbers[[role != NUMBER for role in roles.values()]] = 0
    table = build_hash_map(hash_words(list(roles), strip_accents=False))
    return ClosedClasses(table, np.array(list(roles.values()), dtype=np.int8), numbers)


@subroutine
def _digits(codes: Codes, start: int, end: int) -> np.uint64:
    """Hash a word's digits, with their sign and point, so that "5mg" is "5"; 0 if it has none."""
    state, has_digit = SEED, False
    for at in range(start, end):
        point = codes[at] & POINT_MASK
        if is_digit(codes[at]):
            state, has_digit = extend(state, point), True
        elif is_digit(codes[at + 1]) and (has_digit or point == _HYPHEN or point == _PERIOD):
            state = extend(state, _HYPHEN if point == _HYPHEN else _PERIOD)
    return state if has_digit else np.uint64(0)


@subroutine
def find_traits(
    spellings: Codes,
    given_tags: NDArray[np.int8],
    first_tokens: NDArray[np.int64],
    closed: ClosedClasses,
    dictionary: Dictionary,
) -> tuple[NDArray[Any], ...]:
    """Return the fields of `Traits`. An untagged word gets its most frequent part of speech."""
    n_words = len(first_tokens)
    tags = np.empty(n_words, dtype=np.int8)
    roles = np.empty(n_words, dtype=np.int8)
    lemmas = np.empty(n_words, dtype=np.uint64)
    numbers = np.empty(n_words, dtype=np.uint64)
    entries = np.empty(n_words, dtype=np.int32)
    first_senses = np.empty(n_words, dtype=np.int32)
    forms = np.empty(N_RULES + len(dictionary.irregular.items), dtype=np.int64)
    next_start = n_words * 0  # A literal 0 would compile each subroutine twice.
    for word in range(n_words):
        start = end = next_start
        while spellings[end] != END:
            end += 1
        next_start = end + 1
        lemma = extend_over(SEED, spellings, start, end)
        listed = find(closed.table, lemma)
        number = closed.number[listed] if listed >= 0 else _digits(spellings, start, end)
        role = closed.role[listed] if listed >= 0 else NUMBER if number else CONTENT
        if role == CONTENT and (start == end or spellings[end - 1] >= PUNCTUATION):
            role = PUNCTUATION_MARK
        is_possessive = end - start > 2 and spellings[end - 2] & POINT_MASK == _APOSTROPHE
        if role == CONTENT and is_possessive and spellings[end - 1] == _LETTER_S:
            end -= 2
            lemma = extend_over(SEED, spellings, start, end)

        tag = int(given_tags[first_tokens[word]])
        if tag == UNTAGGED and role != CONTENT:
            tag = VERB if role == AUXILIARY else MARK if role == PUNCTUATION_MARK else OTHER
        best, first = base_forms(dictionary, spellings, start, end, tag, forms)
        if best >= 0:
            tag, lemma = best % N_POS, dictionary.hashes[best // N_POS]
        tags[word] = NOUN if tag == UNTAGGED else tag
        roles[word], numbers[word], entries[word] = role, number, best
        lemmas[word] = number if listed >= 0 and number else lemma
        senses = dictionary.senses
        first_senses[word] = senses.items[senses.offsets[first]] if first >= 0 else -1
    return tags, roles, lemmas, numbers, entries, first_senses

"""Differences that make two close texts something other than duplicates."""

import re

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.analyzer import LEXICON, Analyzer
from sklearn_sts._analysis.traits import NEGATION
from sklearn_sts._core.threads import map_chunks, text_chunks
from sklearn_sts._features.mismatch import LexicalMismatch
from sklearn_sts._text.folding import fold_strings
from sklearn_sts._text.hashing import Hashes
from sklearn_sts._text.lexicon import CALENDAR_WORDS, FUNCTION_WORDS, NEGATING_PREFIXES
from sklearn_sts._wordnet.database import builtin_wordnet

# What the table of vectors hardly tells apart: units, currencies, comparisons and dates.
_PARTICULARS = re.compile(
    rf"(?<=\d) ?([^\W\d]{{1,3}}\b|%)|([$€£¥<>≤≥]|\b(?:{'|'.join(CALENDAR_WORDS)})\b)"
)
_WORD = re.compile(r"\w{3,}")
# Deleting a word from a long text can move another's first use.
_MAX_REORDERING = 0.03


def _keys(texts: list[str]) -> Hashes:
    bags, traits, *_ = Analyzer(LEXICON, builtin_wordnet()).analyse(texts)
    starts, ends = bags.sequence_offsets[:-1], bags.sequence_offsets[1:]

    def totals(values: NDArray[np.generic]) -> Hashes:
        return np.cumsum(np.concatenate([[0], values], dtype=np.uint64, casting="unsafe"))

    numbers = traits.number[bags.sequence]
    seen = totals(numbers > 0)
    ranks = seen[1:] - np.repeat(seen[starts], ends - starts)
    mixed = (numbers ^ (numbers >> np.uint64(29))) * (2 * ranks + 1)
    sums = totals(mixed * mixed + (traits.role[bags.sequence] == NEGATION))
    return np.asarray(2 * (sums[ends] - sums[starts]) + 1)


def number_and_negation_keys(texts: list[str]) -> Hashes:
    """Return a hash, never 0, of each text's numbers in order and of its count of negations."""
    return np.concatenate(map_chunks(lambda rows: _keys(texts[rows]), text_chunks(texts)))


def _particulars(folded: str) -> list[str]:
    return [
        unit or other for unit, other in _PARTICULARS.findall(folded) if unit not in FUNCTION_WORDS
    ]


def _negates(words: set[str], others: set[str]) -> bool:
    return any(prefix + word in others for word in words for prefix in NEGATING_PREFIXES)


def _words_agree(first: str, second: str) -> bool:
    a, b = set(_WORD.findall(first)), set(_WORD.findall(second))
    is_negated = _negates(a, b - a) or _negates(b, a - b)
    return not is_negated and _particulars(first) == _particulars(second)


def agree(pairs: list[tuple[str, str]]) -> NDArray[np.bool_]:
    """Tell which pairs have no antonyms, swapped words, or other units or dates."""
    mismatch = LexicalMismatch().set_output(transform="default")
    columns = dict(zip(mismatch.get_feature_names_out(), mismatch.transform(pairs).T, strict=True))
    words_agree = list(map(_words_agree, *map(fold_strings, zip(*pairs, strict=True))))
    return np.asarray(
        (columns["antonyms"] == 0) & (columns["word_order"] <= _MAX_REORDERING) & words_agree
    )

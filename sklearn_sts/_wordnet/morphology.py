"""Undoing inflection by WordNet's rules, in the order that NLTK applies them."""

from typing import Any

import numpy as np

from sklearn_sts._core.jit import subroutine
from sklearn_sts._text.folding import Codes
from sklearn_sts._text.hashing import SEED, extend, extend_over, find
from sklearn_sts._wordnet.database import Dictionary

NOUN, VERB, ADJECTIVE, ADVERB = range(4)
N_POS = 4

_ENDINGS = {
    NOUN: "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    VERB: "s> ies>y es>e es> ed>e ed> ing>e ing>",
    ADJECTIVE: "er> est> er>e est>e",
}
_LONGEST = 4
# A row holds a part of speech, the length of an ending, that ending and its replacement.
_RULES = np.array(
    [
        [pos, len(old), *map(ord, old.ljust(_LONGEST, "\0") + new.ljust(_LONGEST, "\0"))]
        for pos, rules in _ENDINGS.items()
        for old, new in (rule.split(">") for rule in rules.split())
    ],
    dtype=np.int64,
)
_FIRST_RULES = np.searchsorted(_RULES[:, 0], np.arange(N_POS + 1))


@subroutine
def _consider(
    dictionary: Dictionary, word: Any, pos: int, first: int, best: int
) -> tuple[int, int]:
    entry = word * N_POS + pos
    if word < 0 or dictionary.senses.offsets[entry] == dictionary.senses.offsets[entry + 1]:
        return first, best
    is_best = best < 0 or dictionary.counts[entry] > dictionary.counts[best]
    return (entry if first < 0 else first), (entry if is_best else best)


@subroutine
def base_forms(
    dictionary: Dictionary, codes: Codes, start: int, end: int, word: int, pos: int
) -> tuple[int, int]:
    """Return the entries of a word's first and of its most frequent base form, or -1.

    `word` is the dictionary's row for `codes[start:end]`, or -1.
    """
    first, best = _consider(dictionary, word, pos, -1, -1)
    irregular, entry = dictionary.irregular, word * N_POS + pos
    if word >= 0 and irregular.offsets[entry] < irregular.offsets[entry + 1]:
        for item in range(irregular.offsets[entry], irregular.offsets[entry + 1]):
            first, best = _consider(dictionary, np.int64(irregular.items[item]), pos, first, best)
        return first, best
    for rule in range(_FIRST_RULES[pos], _FIRST_RULES[pos + 1]):
        stem_end = end - _RULES[rule, 1]
        applies = stem_end >= start
        at = end - 1
        while applies and at >= stem_end:
            applies = codes[at] == _RULES[rule, 2 + at - stem_end]
            at -= 1
        if applies:
            state = extend_over(SEED, codes, start, stem_end)
            for at in range(2 + _LONGEST, 2 + 2 * _LONGEST):
                if _RULES[rule, at]:
                    state = extend(state, _RULES[rule, at])
            first, best = _consider(dictionary, find(dictionary.table, state), pos, first, best)
    return first, best

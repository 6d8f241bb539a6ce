"""Undoing inflection by WordNet's rules, in the order that NLTK applies them."""

import numpy as np

from sklearn_sts._core.jit import subroutine
from sklearn_sts._text.folding import Codes, Places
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
N_RULES = len(_RULES)
_FIRST_RULES = np.searchsorted(_RULES[:, 0], np.arange(N_POS + 1))


@subroutine
def base_forms(
    dictionary: Dictionary, codes: Codes, start: int, end: int, tag: int, forms: Places
) -> tuple[int, int]:
    """Return a word's most frequent entry, and its first one of that part of speech; or -1.

    A negative `tag` allows any part of speech. `forms` is room for the word's candidates.
    """
    senses, irregular, counts = dictionary.senses.offsets, dictionary.irregular, dictionary.counts
    word = forms[0] = find(dictionary.table, extend_over(SEED, codes, start, end))
    best = first_of_best = -1
    for pos in range(max(tag, 0), N_POS if tag < 0 else min(tag + 1, N_POS)):
        entry, n_forms = word * N_POS + pos, 1
        if word >= 0:
            for item in range(irregular.offsets[entry], irregular.offsets[entry + 1]):
                forms[n_forms] = irregular.items[item]
                n_forms += 1
        for rule in range(_FIRST_RULES[pos], _FIRST_RULES[pos + 1] if n_forms == 1 else 0):
            stem_end, at = end - _RULES[rule, 1], end - 1
            while at >= stem_end >= start and codes[at] == _RULES[rule, 2 + at - stem_end]:
                at -= 1
            if at < stem_end:
                state = extend_over(SEED, codes, start, stem_end)
                for at in range(2 + _LONGEST, 2 + 2 * _LONGEST):
                    if _RULES[rule, at]:
                        state = extend(state, _RULES[rule, at])
                forms[n_forms] = find(dictionary.table, state)
                n_forms += 1
        first = -1
        for form in range(n_forms):
            entry = forms[form] * N_POS + pos
            if entry >= 0 and senses[entry] < senses[entry + 1]:
                first = entry if first < 0 else first
                if best < 0 or counts[entry] > counts[best]:
                    best, first_of_best = entry, first
    return best, first_of_best

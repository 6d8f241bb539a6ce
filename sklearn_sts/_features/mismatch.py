"""Small differences in wording that change the meaning."""

import numpy as np

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.bags import Bags
from sklearn_sts._analysis.traits import CONTENT, NEGATION, PUNCTUATION_MARK, Traits
from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._features.base import Columns, WordFeature, store_sides
from sklearn_sts._text.hashing import Hashes, combine, empty_table, find, find_or_add
from sklearn_sts._wordnet.database import Lists
from sklearn_sts._wordnet.morphology import N_POS

_SYMMETRIC = ["number_conflict", "number_share", "negation", "antonyms", "word_order"]
_BY_SIDE = ["missing_numbers", "missing_bigrams", "missing_trigrams"]
_N_SYMMETRIC, _N_BY_SIDE = len(_SYMMETRIC), len(_BY_SIDE)


@subroutine
def _missing_ngrams(bags: Bags, traits: Traits, text: int, size: int, table: Hashes) -> float:
    """Return the share of a text's runs of `size` lemmas that the other text lacks."""
    n_missing = n_runs = 0
    for slot in range(len(table)):
        table[slot] = 0
    for source in (text ^ 1, text):
        older = previous = np.uint64(0)
        for token in range(bags.sequence_offsets[source], bags.sequence_offsets[source + 1]):
            word = bags.sequence[token]
            if traits.role[word] == PUNCTUATION_MARK:
                continue
            run = combine(combine(older, previous) if size == 3 else previous, traits.lemma[word])
            older, previous = previous, traits.lemma[word]
            if source != text:
                find_or_add(table, run, 0)
            else:
                n_missing += find(table, run) < 0
                n_runs += 1
    return n_missing / max(n_runs, 1)


@subroutine
def _are_antonyms(antonyms: Lists, first_entry: int, second_entry: int) -> bool:
    word, found = first_entry // N_POS, False
    for item in range(antonyms.offsets[word], antonyms.offsets[word + 1]):
        found |= antonyms.items[item] == second_entry // N_POS
    return found


@kernel
def _mismatches(
    bags: Bags, traits: Traits, antonyms: Lists, table: Hashes, directional: bool
) -> Columns:
    n_pairs = (len(bags.offsets) - 1) // 2
    out = np.zeros((n_pairs, _N_SYMMETRIC + 2 * _N_BY_SIDE))
    partners = np.full(len(bags.words), -1)
    sides = np.zeros((2, _N_BY_SIDE))
    for pair in range(n_pairs):
        n_numbers = n_words = negations = n_opposed = n_steps = n_steps_back = 0
        start, middle, end = (
            bags.offsets[2 * pair],
            bags.offsets[2 * pair + 1],
            bags.offsets[2 * pair + 2],
        )
        for side in range(2):
            own, other = (
                ((start, middle), (middle, end)) if side == 0 else ((middle, end), (start, middle))
            )
            own_numbers = lone_numbers = 0
            previous = -1
            for i in range(own[0], own[1]):
                word, has_number = bags.words[i], False
                for j in range(other[1] - 1, other[0] - 1, -1):
                    if traits.lemma[bags.words[j]] == traits.lemma[word]:
                        partners[i] = j
                    has_number |= traits.number[bags.words[j]] == traits.number[word]
                own_numbers += traits.number[word] != 0
                lone_numbers += traits.number[word] != 0 and not has_number
                n_words += traits.role[word] != PUNCTUATION_MARK
                negations += (1 - 2 * side) * bags.counts[i] * (traits.role[word] == NEGATION)
                if partners[i] >= 0 and traits.role[word] == CONTENT:
                    n_steps += previous >= 0
                    n_steps_back += partners[i] < previous
                    previous = partners[i]
            n_numbers += own_numbers
            sides[side, 0] = lone_numbers / max(own_numbers, 1)
            text, slots = 2 * pair + side, 8
            while slots < 3 * (
                bags.sequence_offsets[(text ^ 1) + 1] - bags.sequence_offsets[text ^ 1]
            ):
                slots *= 2
            for size in range(2, 4):
                sides[side, size - 1] = _missing_ngrams(bags, traits, text, size, table[:slots])
        for i in range(start, middle):
            first = traits.entry[bags.words[i]]
            for j in range(middle, end if partners[i] < 0 and first >= 0 else middle):
                second = traits.entry[bags.words[j]]
                n_opposed += (
                    partners[j] < 0 and second >= 0 and _are_antonyms(antonyms, first, second)
                )
        out[pair, 0] = sides[0, 0] * sides[1, 0] > 0
        out[pair, 1] = n_numbers / max(n_words, 1)
        out[pair, 2] = negations != 0
        out[pair, 3] = n_opposed > 0
        out[pair, 4] = n_steps_back / max(n_steps, 1)
        store_sides(sides, directional, out, pair, _N_SYMMETRIC)
    return out


class LexicalMismatch(WordFeature):
    """Differences in numbers, negation, antonyms and word order, each from 0 to 1.

    - ``number_conflict``: 1 if each text has a number that the other lacks.
      "5", "five" and "5mg" hold the same number.
    - ``number_share``: the share of the words that are numbers.
    - ``negation``: 1 if the texts differ in how many negations they have.
    - ``antonyms``: 1 if two unshared words are WordNet antonyms.
    - ``word_order``: how often shared words come in the opposite order.
    - ``missing_numbers``, ``missing_bigrams``, ``missing_trigrams``: the share of one text's
      that the other lacks, as ``_min`` and ``_max`` over the two texts.

    Parameters
    ----------
    directional : bool, default=False
        Give the ``missing_`` columns as ``_first`` and ``_second``.
    tagger, wordnet
        As in `UnigramOverlap`.

    Examples
    --------
    >>> from sklearn_sts import LexicalMismatch
    >>> mismatch = LexicalMismatch().set_output(transform="pandas")
    >>> row = mismatch.fit_transform([("5 mg is safe", "50 mg is not safe")]).iloc[0]
    >>> row[["number_conflict", "negation", "antonyms"]].tolist()
    [1.0, 1.0, 0.0]
    """

    def _names(self) -> list[str]:
        return _SYMMETRIC + self._side_names(_BY_SIDE)

    def _measure(self, analysis: Analysis) -> Columns:
        bags, antonyms = analysis.bags, analysis.wordnet.dictionary.antonyms
        table = empty_table(2 * len(bags.sequence) + 4)
        return _mismatches(bags, analysis.traits, antonyms, table, bool(self.directional))

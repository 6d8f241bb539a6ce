"""Small differences in wording that change the meaning."""

from dataclasses import dataclass

import numpy as np

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.bags import Bags, place_in_text
from sklearn_sts._analysis.traits import CONTENT, NEGATION, PUNCTUATION_MARK, Traits
from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._core.paths import StrPath
from sklearn_sts._features.base import Columns
from sklearn_sts._features.number_forms import respell_numbers
from sklearn_sts._features.word_feature import WordFeature, side_names, store_sides
from sklearn_sts._text.folding import Places
from sklearn_sts._text.hashing import Hashes, cleared_map, combine, find, find_or_add, room_for_maps
from sklearn_sts._wordnet.database import Lists
from sklearn_sts._wordnet.morphology import N_POS

_SYMMETRIC = ["number_conflict", "number_share", "negation", "antonyms", "word_order"]
_NUMBER_CONFLICT, _NUMBER_SHARE, _NEGATION, _ANTONYMS, _WORD_ORDER = range(len(_SYMMETRIC))
_BY_SIDE = ["missing_numbers", "missing_bigrams", "missing_trigrams"]
_MISSING_NUMBERS, _MISSING_BIGRAMS, _MISSING_TRIGRAMS = range(len(_BY_SIDE))
_N_SYMMETRIC, _N_BY_SIDE = len(_SYMMETRIC), len(_BY_SIDE)


@subroutine
def _missing_ngrams(
    bags: Bags, traits: Traits, text: int, other: int, size: int, room: Hashes
) -> float:
    """Return the share of a text's runs of `size` lemmas that the other text lacks."""
    seen = cleared_map(room, bags.sequence_offsets[other + 1] - bags.sequence_offsets[other])
    n_missing = n_runs = 0
    for source in (other, text):
        older = previous = np.uint64(0)
        for token in range(bags.sequence_offsets[source], bags.sequence_offsets[source + 1]):
            word = bags.sequence[token]
            if traits.role[word] == PUNCTUATION_MARK:
                continue
            run = combine(combine(older, previous) if size == 3 else previous, traits.lemma[word])
            older, previous = previous, traits.lemma[word]
            if source == other:
                find_or_add(seen, run, 0)
            else:
                n_missing += find(seen, run) < 0
                n_runs += 1
    return n_missing / max(n_runs, 1)


@subroutine
def _count_numbers(bags: Bags, traits: Traits, text: int, other: int) -> tuple[int, int]:
    """Return how many of a text's distinct words hold a number, and one that the other lacks."""
    n_numbers = n_missing = 0
    for place in range(bags.offsets[text], bags.offsets[text + 1]):
        number = traits.number[bags.words[place]]
        if number != 0:
            n_numbers += 1
            n_missing += place_in_text(bags, other, traits.number, number) < 0
    return n_numbers, n_missing


@subroutine
def _count_negations(bags: Bags, traits: Traits, text: int) -> int:
    n_negations = 0
    for place in range(bags.offsets[text], bags.offsets[text + 1]):
        if traits.role[bags.words[place]] == NEGATION:
            n_negations += bags.counts[place]
    return n_negations


@subroutine
def _count_steps(bags: Bags, traits: Traits, text: int, partners: Places) -> tuple[int, int]:
    """Follow a text's shared content words in the other text; count all steps, and those back."""
    n_steps = n_steps_back = 0
    previous = -1
    for place in range(bags.offsets[text], bags.offsets[text + 1]):
        if partners[place] >= 0 and traits.role[bags.words[place]] == CONTENT:
            n_steps += previous >= 0
            n_steps_back += partners[place] < previous
            previous = partners[place]
    return n_steps, n_steps_back


@subroutine
def _has_antonyms(bags: Bags, traits: Traits, antonyms: Lists, pair: int, partners: Places) -> bool:
    """Tell whether an unshared word of the first text has an unshared antonym in the second."""
    found = False
    for place in range(bags.offsets[2 * pair], bags.offsets[2 * pair + 1]):
        entry = traits.entry[bags.words[place]]
        if partners[place] >= 0 or entry < 0:
            continue
        row = entry // N_POS
        for item in range(antonyms.offsets[row], antonyms.offsets[row + 1]):
            for rival in range(bags.offsets[2 * pair + 1], bags.offsets[2 * pair + 2]):
                rival_row = traits.entry[bags.words[rival]] // N_POS
                found |= partners[rival] < 0 and rival_row == antonyms.items[item]
    return found


@kernel
def _mismatches(bags: Bags, traits: Traits, antonyms: Lists, directional: bool) -> Columns:
    n_pairs = (len(bags.offsets) - 1) // 2
    out = np.zeros((n_pairs, _N_SYMMETRIC + 2 * _N_BY_SIDE))
    partners = np.empty(len(bags.words), np.int64)  # Where each lemma is in the other text.
    sides = np.zeros((2, _N_BY_SIDE))
    room = room_for_maps(len(bags.sequence))
    for pair in range(n_pairs):
        n_numbers = n_words = n_steps = n_steps_back = 0
        for side in range(2):
            text, other = 2 * pair + side, 2 * pair + 1 - side
            for place in range(bags.offsets[text], bags.offsets[text + 1]):
                word = bags.words[place]
                partners[place] = place_in_text(bags, other, traits.lemma, traits.lemma[word])
                n_words += traits.role[word] != PUNCTUATION_MARK
            steps, steps_back = _count_steps(bags, traits, text, partners)
            n_steps += steps
            n_steps_back += steps_back
            numbers, missing_numbers = _count_numbers(bags, traits, text, other)
            n_numbers += numbers
            sides[side, _MISSING_NUMBERS] = missing_numbers / max(numbers, 1)
            for column, size in ((_MISSING_BIGRAMS, 2), (_MISSING_TRIGRAMS, 3)):
                sides[side, column] = _missing_ngrams(bags, traits, text, other, size, room)
        first_negations = _count_negations(bags, traits, 2 * pair)
        second_negations = _count_negations(bags, traits, 2 * pair + 1)
        out[pair, _NUMBER_CONFLICT] = sides[0, _MISSING_NUMBERS] * sides[1, _MISSING_NUMBERS] > 0
        out[pair, _NUMBER_SHARE] = n_numbers / max(n_words, 1)
        out[pair, _NEGATION] = first_negations != second_negations
        out[pair, _ANTONYMS] = _has_antonyms(bags, traits, antonyms, pair, partners)
        out[pair, _WORD_ORDER] = n_steps_back / max(n_steps, 1)
        store_sides(sides, directional, out, pair)
    return out


@dataclass(eq=False, repr=False, kw_only=True)
class LexicalMismatch(WordFeature):
    """Differences in numbers, negation, antonyms and word order, each from 0 to 1.

    - ``number_conflict``: 1 if each text has a number that the other lacks.
      "25", "twenty-five" and "25mg" hold the same number, as do "2024-03-04" and "4 March 2024".
    - ``number_share``: the share of the words that are numbers.
    - ``negation``: 1 if the texts differ in how many negations they have.
    - ``antonyms``: 1 if two unshared words are WordNet antonyms.
    - ``word_order``: how often shared words come in the opposite order.
    - ``missing_numbers``, ``missing_bigrams``, ``missing_trigrams``: the share of one text's
      that the other lacks, as ``_min`` and ``_max`` over the two texts.

    A text may have up to 5,000 distinct words.

    Parameters
    ----------
    directional : bool, default=False
        Give the ``missing_`` columns as ``_first`` and ``_second``.
    tagger : str, default="lexicon"
        "lexicon" gives each word its most frequent part of speech and needs no download.
        Otherwise, the name or path of a spaCy pipeline such as "en_core_web_sm".
    wordnet : str or path, default="builtin"
        WordNet 3.0, or a folder of WordNet database files on NLTK's data path.

    Attributes
    ----------
    n_features_in_ : int
        Always 2, the texts of a pair.
    feature_names_in_ : ndarray of shape (2,)
        The column names, if `fit` was given a frame.

    See Also
    --------
    UnigramOverlap : What the texts share, where this is how they differ.

    Examples
    --------
    >>> from sklearn_sts import LexicalMismatch
    >>> mismatch = LexicalMismatch().set_output(transform="pandas")
    >>> row = mismatch.fit_transform([("5 mg is safe", "50 mg is not safe")]).iloc[0]
    >>> row[["number_conflict", "negation", "antonyms"]].tolist()
    [1.0, 1.0, 0.0]
    """

    wordnet: StrPath = "builtin"

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        return _SYMMETRIC + side_names(_BY_SIDE, self.directional)

    def measure(self, texts: list[str]) -> Columns:
        """Return one row for each pair in a chunk of interleaved texts."""
        analysis = self._analyzer.analyse_once(texts)
        columns = self._measure(analysis)
        rows, respelt = respell_numbers(texts, analysis.phrases)
        if rows:
            columns[rows] = self._measure(self._analyzer.analyse(respelt))
        return columns

    def _measure(self, analysis: Analysis) -> Columns:
        bags, antonyms = analysis.bags, analysis.wordnet.dictionary.antonyms
        return _mismatches(bags, analysis.traits, antonyms, bool(self.directional))

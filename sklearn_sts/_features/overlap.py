"""Shared words and synonyms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.bags import Bags, place_in_text
from sklearn_sts._analysis.traits import CONTENT, PUNCTUATION_MARK, Traits
from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._core.paths import StrPath
from sklearn_sts._features.base import Columns
from sklearn_sts._features.word_feature import WordFeature
from sklearn_sts._wordnet.database import Lists


@subroutine
def _stamp_synsets(
    bags: Bags, traits: Traits, senses: Lists, text: int, stamps: NDArray[np.int32]
) -> None:
    """Stamp the synsets of a text's content words with its number, counted from 1."""
    for place in range(bags.offsets[text], bags.offsets[text + 1]):
        entry = traits.entry[bags.words[place]]
        if entry >= 0 and traits.role[bags.words[place]] == CONTENT:
            for sense in range(senses.offsets[entry], senses.offsets[entry + 1]):
                stamps[senses.items[sense]] = text + 1


@kernel
def _overlaps(
    bags: Bags, traits: Traits, senses: Lists, n_synsets: int, synonyms: bool, directional: bool
) -> Columns:
    """Return the share of each text's words, or each pair's, that the other text has."""
    n_pairs = (len(bags.offsets) - 1) // 2
    shares = np.zeros((n_pairs, 2 if directional else 1))
    stamps = np.zeros(n_synsets, np.int32)
    for pair in range(n_pairs):
        found_in_pair = words_in_pair = 0
        for side in range(2):
            text, other = 2 * pair + side, 2 * pair + 1 - side
            if synonyms:
                _stamp_synsets(bags, traits, senses, other, stamps)
            n_found = n_words = 0
            for place in range(bags.offsets[text], bags.offsets[text + 1]):
                word = bags.words[place]
                if traits.role[word] == PUNCTUATION_MARK:
                    continue
                found = place_in_text(bags, other, traits.lemma, traits.lemma[word]) >= 0
                entry = traits.entry[word]
                if not found and entry >= 0 and traits.role[word] == CONTENT:
                    for sense in range(senses.offsets[entry], senses.offsets[entry + 1]):
                        found |= stamps[senses.items[sense]] == other + 1
                n_found += found * bags.counts[place]
                n_words += bags.counts[place]
            if directional:
                shares[pair, side] = n_found / max(n_words, 1)
            found_in_pair += n_found
            words_in_pair += n_words
        if not directional:
            shares[pair, 0] = found_in_pair / max(words_in_pair, 1)
    return shares


@dataclass(eq=False, repr=False, kw_only=True)
class UnigramOverlap(WordFeature):
    """The share of a pair's words that the other text has too, from 0 to 1.

    Two words match if they have the same lemma or share a WordNet synset. Punctuation is
    ignored. A text may have up to 5,000 distinct words.

    Parameters
    ----------
    synonyms : bool, default=True
        Accept WordNet synonyms.
    directional : bool, default=False
        Give one column for each text's words, in place of one symmetric column.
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
    WordAlignment : Gives credit for related words too.
    VectorAlignment : Matches words by their vectors.

    Examples
    --------
    >>> from sklearn_sts import UnigramOverlap
    >>> UnigramOverlap().fit_transform([("The cars stopped.", "The automobile left.")]).round(2)
    array([[0.67]])
    """

    synonyms: bool = True
    wordnet: StrPath = "builtin"

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        return ["overlap_first", "overlap_second"] if self.directional else ["overlap"]

    def _measure(self, analysis: Analysis) -> Columns:
        wordnet, options = analysis.wordnet, (bool(self.synonyms), bool(self.directional))
        senses, n_synsets = wordnet.dictionary.senses, len(wordnet.arrays["synset_pos"])
        return _overlaps(analysis.bags, analysis.traits, senses, n_synsets, *options)

"""Shared words and synonyms."""

import numpy as np

from sklearn_sts._analysis.analyzer import LEXICON, Analysis
from sklearn_sts._analysis.bags import Bags
from sklearn_sts._analysis.traits import CONTENT, PUNCTUATION_MARK, Traits
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.paths import StrPath
from sklearn_sts._features.base import Columns, WordFeature
from sklearn_sts._wordnet.database import Lists

_FILTER_SIZE = 1024


@kernel
def _overlaps(
    bags: Bags, traits: Traits, senses: Lists, synonyms: bool, directional: bool
) -> Columns:
    """Return the share of each text's words, or each pair's, that the other text has."""
    n_texts = len(bags.offsets) - 1
    shares = np.zeros((n_texts // 2, 1 + directional))
    n_found = n_words = 0
    # Stamping the other text's synsets rules out most words without a search.
    stamps = np.zeros(_FILTER_SIZE, dtype=np.int64)
    for text in range(n_texts):
        first, last = bags.offsets[text ^ 1], bags.offsets[(text ^ 1) + 1]
        for place in range(first, last if synonyms else first):
            entry = traits.entry[bags.words[place]]
            if entry >= 0:
                for sense in range(senses.offsets[entry], senses.offsets[entry + 1]):
                    stamps[senses.items[sense] % _FILTER_SIZE] = text + 1
        for place in range(bags.offsets[text], bags.offsets[text + 1]):
            word = bags.words[place]
            if traits.role[word] == PUNCTUATION_MARK:
                continue
            found = False
            for other in range(first, last):
                found |= traits.lemma[bags.words[other]] == traits.lemma[word]
            entry = traits.entry[word]
            if not found and entry >= 0 and traits.role[word] == CONTENT:
                for sense in range(senses.offsets[entry], senses.offsets[entry + 1]):
                    synset = senses.items[sense]
                    for other in range(
                        first, last if stamps[synset % _FILTER_SIZE] > text else first
                    ):
                        rival = traits.entry[bags.words[other]]
                        if rival >= 0 and traits.role[bags.words[other]] == CONTENT:
                            for item in range(senses.offsets[rival], senses.offsets[rival + 1]):
                                found |= senses.items[item] == synset
            n_found += found * bags.counts[place]
            n_words += bags.counts[place]
        if directional or text % 2:
            shares[text // 2, text % 2 * directional] = n_found / max(n_words, 1)
            n_found = n_words = 0
    return shares


class UnigramOverlap(WordFeature):
    """The share of a pair's words that the other text has too, from 0 to 1.

    Two words match if they have the same lemma or share a WordNet synset. Punctuation is
    ignored.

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

    Examples
    --------
    >>> from sklearn_sts import UnigramOverlap
    >>> UnigramOverlap().fit_transform([("The cars stopped.", "The automobile left.")]).round(2)
    array([[0.67]])
    """

    def __init__(
        self,
        *,
        synonyms: bool = True,
        directional: bool = False,
        tagger: str = LEXICON,
        wordnet: StrPath = "builtin",
    ) -> None:
        super().__init__(directional=directional, tagger=tagger, wordnet=wordnet)
        self.synonyms = synonyms

    def _names(self) -> list[str]:
        return ["overlap_first", "overlap_second"] if self.directional else ["overlap"]

    def _measure(self, analysis: Analysis) -> Columns:
        senses = analysis.wordnet.dictionary.senses
        return _overlaps(
            analysis.bags, analysis.traits, senses, bool(self.synonyms), bool(self.directional)
        )

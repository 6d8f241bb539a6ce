"""An analysis as plain strings, for features that are written in Python."""

import itertools
from typing import NamedTuple

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.traits import MARK, OTHER
from sklearn_sts._wordnet.morphology import ADJECTIVE, ADVERB, N_POS, NOUN, VERB

_TAG_NAMES = {
    NOUN: "NOUN",
    VERB: "VERB",
    ADJECTIVE: "ADJ",
    ADVERB: "ADV",
    MARK: "PUNCT",
    OTHER: "OTHER",
}


class AnalysedText(NamedTuple):
    """One text with its words, and a lemma and a tag for each.

    Attributes
    ----------
    text : str
        The text as it was given.
    words : list of str
        Its words and punctuation marks, in order and in lower case.
    lemmas : list of str
        Each word's base form in WordNet, or the word itself if it has none.
    tags : list of str
        Each word's part of speech: "NOUN", "VERB", "ADJ", "ADV", "PUNCT" or "OTHER".

    See Also
    --------
    PairFeature.analyse : Makes these from pairs of texts.

    Examples
    --------
    >>> from sklearn_sts import UnigramOverlap
    >>> [(first, second)] = UnigramOverlap().analyse([("The geese ate.", "Ducks swim")])
    >>> first.lemmas, first.tags
    (['the', 'goose', 'eat', '.'], ['OTHER', 'NOUN', 'VERB', 'PUNCT'])
    """

    text: str
    words: list[str]
    lemmas: list[str]
    tags: list[str]


def readable(texts: list[str], analysis: Analysis) -> list[AnalysedText]:
    """Spell out the analysis of `texts`."""
    words = analysis.strings()
    lemmas = [
        analysis.wordnet.words[entry // N_POS] if entry >= 0 else word
        for word, entry in zip(words, analysis.traits.entry.tolist(), strict=True)
    ]
    tags = [_TAG_NAMES[tag] for tag in analysis.traits.tag.tolist()]
    bounds = itertools.pairwise(analysis.bags.sequence_offsets.tolist())
    views = []
    for text, (start, end) in zip(texts, bounds, strict=True):
        sequence = analysis.bags.sequence[start:end].tolist()
        fields = ([values[word] for word in sequence] for values in (words, lemmas, tags))
        views.append(AnalysedText(text, *fields))
    return views

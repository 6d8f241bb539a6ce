"""How words and the cosine make one score, which means much the same in any corpus."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sklearn_sts._index.encoding import unit_vectors
from sklearn_sts._text.terms import Vocabulary
from sklearn_sts._vectors.word_vectors import WordVectors

# The `min_score` that the manual gives.
MIN_SCORE, _CLEAR_OF_CHANCE = 0.15, 0.15
# A right answer does not score more in a larger corpus, so the bar must stop rising.
_MOST_CHANCES = 10_000
_PHRASE, _SENTENCE, _PAGE = 6, 25, 100  # Lengths.
_LEAST_COSINE_WEIGHT = 0.05
# Vectors hardly tell one number or code from the next, so each counts as this many unknown words.
_CODE_DISTRUST = 3
_SENTENCE_UNRELATED_AND_TRANSLATED = [
    "The children are playing in the garden.",
    "Prices rose again last month.",
    "Die Kinder spielen im Garten.",
    "Los niños juegan en el jardín.",
    "孩子们在花园里玩。",
]


class Corpus(NamedTuple):
    """What a corpus is like. Blank passages do not count, and lengths are in terms."""

    n_passages: int
    mean_length: float
    has_names: bool


class Scoring(NamedTuple):
    """An index is saved with these, so that it keeps its scores when the defaults change."""

    saturation: float = 1.0  # BM25's k1.
    length_share: float = 0.6  # BM25's b.
    # Among three titles, a word that they all hold is still no common word. So a corpus is counted
    # with some more passages, of which half hold each function word, and none any other word.
    n_imagined_passages: int = 30
    # For a query whose words the encoder all knows. It reads a sentence better than a page.
    cosine_weight: float = 0.45
    sentence_cosine_weight: float = 0.55
    # See `chance`. examples/search_scores.py fits these two.
    chance_growth: float = 0.06
    short_text_growth: float = 0.3
    is_multilingual: bool = False

    def most_cosine_weight(self, corpus: Corpus) -> float:
        weights = [self.sentence_cosine_weight, self.cosine_weight]
        length = _PAGE if corpus.has_names else corpus.mean_length
        return 1 if self.is_multilingual else float(np.interp(length, [_SENTENCE, _PAGE], weights))

    def chance(self, corpus: Corpus) -> float:
        """Return what an off-topic query seldom exceeds: more, among many texts or short ones."""
        shortness = 0 if corpus.has_names else 1 / max(corpus.mean_length, _PHRASE)
        growth = self.chance_growth + self.short_text_growth * shortness
        return float(max(MIN_SCORE, 1 - min(corpus.n_passages, _MOST_CHANCES) ** -growth))

    def levelled(self, scores: Any, corpus: Corpus) -> Any:
        """Move the score of chance to `MIN_SCORE`. The order stays, as do scores well above it."""
        chance = self.chance(corpus)
        clear = chance + _CLEAR_OF_CHANCE
        return np.interp(scores, [0, chance, clear, 1], [0, MIN_SCORE, clear, 1])


def knows_languages(encoder: Any) -> bool:
    """Tell whether a Hub model puts a translation much nearer than an unrelated sentence."""
    if not hasattr(encoder, "encode_query"):
        return False
    vectors = unit_vectors(encoder, _SENTENCE_UNRELATED_AND_TRANSLATED, "encode_query")
    distances = 1 - vectors[1:] @ vectors[0]
    return bool(distances[1:].min() < distances[0] / 2)


def cosine_weights(
    encoder: Any,
    most: float,
    is_multilingual: bool,
    vocabulary: Vocabulary,
    weights: sparse.csr_array,
) -> Any:
    """Trust an encoder only as far as it knows each query's rarer terms."""
    table, is_code = getattr(encoder, "vectors_", None), vocabulary.has_digit()
    is_known = ~is_code
    if isinstance(table, WordVectors):
        rows, offsets = table.lookup.tokenize(vocabulary.strings())
        is_known &= np.diff(offsets) == 1
        is_known[is_known] = rows[offsets[:-1][is_known]] < len(table)
    elif not is_multilingual:
        return np.full(weights.shape[0], most)
    totals = weights @ np.where(is_code, _CODE_DISTRUST, 1)
    share = (weights @ is_known) / np.maximum(totals, 1e-30)
    # A query of punctuation alone has nothing else to go by.
    return np.where(totals > 0, np.maximum(most * share, _LEAST_COSINE_WEIGHT), 1.0)

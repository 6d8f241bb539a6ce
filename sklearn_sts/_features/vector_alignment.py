"""Soft word alignment on word vectors."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.bags import Bags
from sklearn_sts._analysis.traits import PUNCTUATION_MARK
from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._core.validation import check_pairs
from sklearn_sts._features.base import Columns, FeatureWithWeights
from sklearn_sts._features.chunks import check_word_limit
from sklearn_sts._features.word_feature import WordFeature, side_names, store_sides
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.pooling import Floats, Pooler, normalize_rows, row_dot
from sklearn_sts._vectors.word_vectors import WordVectors

# The built-in table's first coordinates vary most. A dozen tell kinds of text apart, and are few
# enough not to drown the twenty other columns in a kernel's distances.
_N_TOPICS = 12
_SYMMETRIC = ["word_cosine", "unshared_cosine", *(f"topic{index}" for index in range(_N_TOPICS))]
_WORD_COSINE, _UNSHARED_COSINE, _FIRST_TOPIC = range(3)
_BY_SIDE = [
    "aligned",
    "aligned_key_words",
    "aligned_all_words",
    "identical",
    "close",
    "related",
    "unaligned_total",
    "unaligned_worst",
    "content",
]
(
    _ALIGNED,
    _ALIGNED_KEY_WORDS,
    _ALIGNED_ALL_WORDS,
    _IDENTICAL,
    _CLOSE,
    _RELATED,
    _UNALIGNED_TOTAL,
    _UNALIGNED_WORST,
    _CONTENT,
) = range(len(_BY_SIDE))
_N_SYMMETRIC, _N_BY_SIDE = len(_SYMMETRIC), len(_BY_SIDE)

# Cosines of the same word but for rounding, of near synonyms, and of words on one subject.
_IDENTICAL_COSINE, _CLOSE_COSINE, _RELATED_COSINE = 0.99, 0.6, 0.3
# About the weight of a short sentence, which puts its `content` at mid-scale.
_TYPICAL_WEIGHT = 4
# Added to a divisor that is 0 for a text without words.
_TINY = 1e-9


class Alignment(NamedTuple):
    """The words of one pair, the weight of each, and the cosine of every word with every other."""

    first: list[str]
    second: list[str]
    first_weights: NDArray[np.float64]
    second_weights: NDArray[np.float64]
    similarities: NDArray[np.float64]

    def links(self) -> list[tuple[str | None, str | None, float]]:
        """Pair the related words that are each other's nearest; None stands opposite the rest."""
        links: list[tuple[str | None, str | None, float]] = [(a, None, 0.0) for a in self.first]
        left_over = dict(enumerate(self.second))
        if self.similarities.size:
            nearest_in_first = self.similarities.argmax(axis=0)
            for row, column in enumerate(self.similarities.argmax(axis=1).tolist()):
                cosine = float(self.similarities[row, column])
                if nearest_in_first[column] == row and cosine > _RELATED_COSINE:
                    links[row] = self.first[row], left_over.pop(column), cosine
        return links + [(None, word, 0.0) for word in left_over.values()]


@subroutine
def _cosine(two_rows: Floats, if_zero: float) -> float:
    a, b = len(two_rows) - 2, len(two_rows) - 1  # Each literal would compile `row_dot` again.
    norms = np.sqrt(np.float64(row_dot(two_rows, a, a)) * row_dot(two_rows, b, b))
    return min(1.0, max(-1.0, row_dot(two_rows, a, b) / norms)) if norms > 0 else if_zero


@subroutine
def _saturate(value: float) -> float:
    """Map values from 0 up to values from 0 to 1."""
    return value / (1 + value)


@subroutine
def _summarize(
    bags: Bags, weights: Floats, best: Floats, text: int, out: Columns, side: int
) -> None:
    total = squares = n_words = _TINY
    aligned = key_words = all_words = identical = close = related = unaligned = worst = 0.0
    for place in range(bags.offsets[text], bags.offsets[text + 1]):
        weight, match = weights[bags.words[place]], min(best[place], 1.0)
        if weight > 0:
            total += weight
            squares += weight**2
            n_words += 1
            aligned += weight * match
            key_words += weight**2 * match
            all_words += match
            identical += weight * (match > _IDENTICAL_COSINE)
            close += weight * (match > _CLOSE_COSINE)
            related += weight * (match > _RELATED_COSINE)
            unaligned += weight * (1 - match)
            worst = max(worst, weight * (1 - match))
    out[side, _ALIGNED] = aligned / total
    out[side, _ALIGNED_KEY_WORDS] = key_words / squares
    out[side, _ALIGNED_ALL_WORDS] = all_words / n_words
    out[side, _IDENTICAL] = identical / total
    out[side, _CLOSE] = close / total
    out[side, _RELATED] = related / total
    out[side, _UNALIGNED_TOTAL] = _saturate(unaligned)
    out[side, _UNALIGNED_WORST] = _saturate(worst)
    out[side, _CONTENT] = _saturate(total / _TYPICAL_WEIGHT)


@subroutine
def _find_best(bags: Bags, units: Floats, weights: Floats, pair: int, best: Floats) -> None:
    """Raise each word's `best` to its highest cosine with a word of the other text."""
    for i in range(bags.offsets[2 * pair], bags.offsets[2 * pair + 1]):
        if weights[bags.words[i]] > 0:
            for j in range(bags.offsets[2 * pair + 1], bags.offsets[2 * pair + 2]):
                if weights[bags.words[j]] > 0:
                    cosine = row_dot(units, np.int64(bags.words[i]), np.int64(bags.words[j]))  # type: ignore[arg-type]
                    best[i], best[j] = max(best[i], cosine), max(best[j], cosine)


@subroutine
def _add_word(sums: Floats, side: int, weight: np.float32, units: Floats, word: int) -> None:
    # Unsigned rows spare numba its check for negative indices, so that the loop vectorises.
    for j in range(units.shape[1]):
        sums[np.uint64(side), j] += weight * units[np.uint64(word), j]


@kernel
def _align(bags: Bags, units: Floats, weights: Floats, directional: bool) -> Columns:
    n_pairs, n_features = (len(bags.offsets) - 1) // 2, units.shape[1]
    out = np.zeros((n_pairs, _N_SYMMETRIC + 2 * _N_BY_SIDE))
    best = np.zeros(len(bags.words), dtype=np.float32)
    sums = np.empty((2, n_features), dtype=np.float32)
    unshared_sums = np.empty((2, n_features), dtype=np.float32)
    sides = np.empty((2, _N_BY_SIDE))
    for pair in range(n_pairs):
        _find_best(bags, units, weights, pair, best)
        for side in range(2):
            text = 2 * pair + side
            for j in range(n_features):
                sums[side, j] = unshared_sums[side, j] = 0
            for place in range(bags.offsets[text], bags.offsets[text + 1]):
                word = bags.words[place]
                weight = weights[word] * np.float32(bags.counts[place])
                _add_word(sums, side, weight, units, word)
                if weight > 0 and best[place] <= _IDENTICAL_COSINE:
                    _add_word(unshared_sums, side, weight, units, word)
            length = max(np.sqrt(row_dot(sums, side, side)), _TINY)
            for j in range(min(_N_TOPICS, n_features)):
                out[pair, _FIRST_TOPIC + j] += sums[side, j] / length / 2
            _summarize(bags, weights, best, text, sides, side)
        out[pair, _WORD_COSINE] = _cosine(sums, 0.0)
        # Where a text has no unshared words, the cosine of all the words stands in.
        out[pair, _UNSHARED_COSINE] = _cosine(unshared_sums, out[pair, _WORD_COSINE])
        store_sides(sides, directional, out, pair)
    return out


@dataclass(eq=False, repr=False)
class VectorAlignment(WordFeature, FeatureWithWeights):
    """Align each word with its nearest word in the other text, and sum up how well that went.

    A word's weight is the length of its SIF-weighted vector. These columns lie between -1 and 1:

    - ``word_cosine``: between the sums of the texts' words.
    - ``unshared_cosine``: between the sums of the words that they do not share.
    - ``topic0`` to ``topic11``: the first coordinates of the texts' mean direction, which let a
      model judge one kind of text more strictly than another.

    The others lie between 0 and 1, and come as ``_min`` and ``_max`` over the two texts:

    - ``aligned``, ``aligned_key_words``, ``aligned_all_words``: the mean best cosine, by
      weight, by squared weight, and unweighted.
    - ``identical``, ``close``, ``related``: the share of the weight whose best cosine is
      over 0.99, 0.6 and 0.3.
    - ``unaligned_total``, ``unaligned_worst``: the weight left unmatched, in all and by the
      worst word.
    - ``content``: the text's total weight.

    A text may have up to 5,000 distinct words.

    Parameters
    ----------
    vectors : str, path or WordVectors, default="builtin"
        Anything that `WordVectors.load` accepts.
    directional : bool, default=False
        Give ``_first`` and ``_second`` in place of ``_min`` and ``_max``.
    tagger : str, default="lexicon"
        "lexicon" gives each word its most frequent part of speech and needs no download.
        Otherwise, the name or path of a spaCy pipeline such as "en_core_web_sm".

    Attributes
    ----------
    vectors_ : WordVectors
        The table, which is saved with the model.
    weights_ : ndarray
        The SIF weight of each entry of the table, then those for unknown words.
    n_features_in_ : int
        Always 2, the texts of a pair.
    feature_names_in_ : ndarray of shape (2,)
        The column names, if `fit` was given a frame.

    See Also
    --------
    WordAlignment : Matches words through WordNet.
    sklearn_sts.plotting.AlignmentDisplay : Draws what `align` returns.

    Examples
    --------
    >>> from sklearn_sts import VectorAlignment
    >>> pairs = [("A cat sleeps.", "A kitten is napping.")]
    >>> VectorAlignment().fit_transform(pairs).shape
    (1, 32)
    """

    vectors: Any = "builtin"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Load the word vectors. Nothing is learned from the pairs `X` or from `y`."""
        super().fit(X, y)
        self.vectors_ = WordVectors.load(self.vectors)
        self.weights_ = default_weights(self.vectors_)
        return self

    @functools.cached_property
    def _pool(self) -> Pooler:
        return self.vectors_.pooler(self.weights_)

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        return _SYMMETRIC + side_names(_BY_SIDE, self.directional)

    def _units_and_weights(self, analysis: Analysis) -> tuple[Floats, Floats]:
        self._check_fitted("weights_")
        pieces = self.vectors_.lookup.tokenize(analysis.strings())
        vectors = self._pool(pieces)
        typical_norm = self.vectors_.typical_value * vectors.shape[1] ** 0.5 or 1.0
        # Each vector is a mean of pieces, and a word weighs as much as their sum.
        weights = np.sqrt(np.vecdot(vectors, vectors)) * np.diff(pieces.offsets) / typical_norm
        weights[analysis.traits.role == PUNCTUATION_MARK] = 0
        normalize_rows(vectors)
        return vectors, weights.astype(np.float32)

    def _measure(self, analysis: Analysis) -> Columns:
        return _align(analysis.bags, *self._units_and_weights(analysis), bool(self.directional))

    def align(self, first: str, second: str) -> Alignment:
        """Compare every word of one text with every word of another.

        Parameters
        ----------
        first, second : str
            The two texts.

        Returns
        -------
        Alignment
            A named tuple of the distinct words, `first` and `second`, their `first_weights`
            and `second_weights`, and the matrix of `similarities`.
        """
        texts = check_pairs([(first, second)])
        check_word_limit(texts)
        analysis = self._analyzer.analyse_once(texts)
        units, weights = (array.astype(np.float64) for array in self._units_and_weights(analysis))
        a, b = (
            words[weights[words] > 0]
            for words in np.split(analysis.bags.words, analysis.bags.offsets[1:2])
        )
        strings = analysis.strings()
        return Alignment(
            [strings[word] for word in a],
            [strings[word] for word in b],
            weights[a],
            weights[b],
            np.clip(units[a] @ units[b].T, -1, 1),
        )

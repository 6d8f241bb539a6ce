"""Soft word alignment on word vectors."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.bags import Bags
from sklearn_sts._analysis.traits import PUNCTUATION_MARK
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.validation import check_pairs
from sklearn_sts._features.base import Columns, FeatureWithWeights
from sklearn_sts._features.chunks import check_word_limit
from sklearn_sts._features.word_feature import WordFeature, side_names
from sklearn_sts._text.folding import Places
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.lookup import Tokens, offsets_of
from sklearn_sts._vectors.pooling import Floats, Pooler, normalize_rows, row_dot
from sklearn_sts._vectors.word_vectors import WordVectors

# The built-in table's first coordinates vary most. A dozen tell kinds of text apart, and are few
# enough not to drown the twenty other columns in a kernel's distances.
_N_TOPICS = 12
_SYMMETRIC = ["word_cosine", "unshared_cosine", *(f"topic{index}" for index in range(_N_TOPICS))]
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


@kernel
def _best_cosines(bags: Bags, units: Floats, weights: Floats) -> Floats:
    """Return each word's highest cosine with a word of the other text, or 0 if that is more."""
    best = np.zeros(len(bags.words), dtype=np.float32)
    for text in range(0, len(bags.offsets) - 1, 2):
        for i in range(bags.offsets[text], bags.offsets[text + 1]):
            for j in range(bags.offsets[text + 1], bags.offsets[text + 2]):
                a, b = np.int64(bags.words[i]), np.int64(bags.words[j])
                if weights[a] > 0 and weights[b] > 0:
                    cosine = row_dot(units, a, b)  # type: ignore[arg-type]
                    best[i], best[j] = max(best[i], cosine), max(best[j], cosine)
    return best


def _by_text(offsets: Places, weights: Floats, best: NDArray[np.float64]) -> Columns:
    """Return the values of `_BY_SIDE` for each text, given those of its distinct words."""
    n_texts = len(offsets) - 1
    texts = np.repeat(np.arange(n_texts), np.diff(offsets))
    add_up = functools.partial(np.bincount, texts, minlength=n_texts)
    total, unaligned, worst = add_up(weights) + _TINY, weights * (1 - best), np.zeros(n_texts)
    np.maximum.at(worst, texts, unaligned)
    means = [add_up(w * best) / (add_up(w) + _TINY) for w in (weights, weights**2, weights > 0)]
    levels = _IDENTICAL_COSINE, _CLOSE_COSINE, _RELATED_COSINE
    shares = [add_up(weights * (best > level)) / total for level in levels]
    amounts = [value / (1 + value) for value in (add_up(unaligned), worst, total / _TYPICAL_WEIGHT)]
    return np.array(means + shares + amounts).T


def _directions(bags: Bags, pool: Pooler, counts: NDArray[Any]) -> Floats:
    """Return the unit vectors of pairs, (n, 2, d), with each distinct word taken `counts` times."""
    vectors = pool(Tokens(np.repeat(bags.words, counts), offsets_of(counts)[bags.offsets]))
    normalize_rows(vectors)
    return vectors.reshape(-1, 2, vectors.shape[1])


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
        bags, (units, weights) = analysis.bags, self._units_and_weights(analysis)
        best = np.minimum(_best_cosines(bags, units, weights), 1, dtype=np.float64)
        whole, unshared = (
            _directions(bags, Pooler(units, weights), counts)
            for counts in (bags.counts, bags.counts * (best <= _IDENTICAL_COSINE))
        )
        cosines = np.array([np.vecdot(*pairs.swapaxes(0, 1)) for pairs in (whole, unshared)])
        # Where a text has no unshared words, the cosine of all the words stands in.
        cosines[1] = np.where(np.vecdot(unshared, unshared).all(axis=1), *cosines[::-1])
        topics = np.zeros((len(whole), _N_TOPICS))
        topics[:, : units.shape[1]] = whole[:, :, :_N_TOPICS].mean(axis=1)
        values = _by_text(bags.offsets, weights[bags.words], best)
        a, b = values[::2], values[1::2]
        sides = np.dstack([a, b] if self.directional else [np.minimum(a, b), np.maximum(a, b)])
        return np.hstack([cosines.T.clip(-1, 1), topics, sides.reshape(-1, 2 * len(_BY_SIDE))])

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

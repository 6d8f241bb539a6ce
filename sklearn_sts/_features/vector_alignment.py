"""Soft word alignment on word vectors."""

import functools
import unicodedata
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from sklearn_sts._analysis.analyzer import LEXICON, Analysis, Analyzer
from sklearn_sts._analysis.bags import Bags
from sklearn_sts._analysis.traits import PUNCTUATION_MARK
from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.validation import check_pairs
from sklearn_sts._features.base import Columns, WordFeature, store_sides
from sklearn_sts._text.folding import to_string
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.pooling import Floats, Pooler
from sklearn_sts._vectors.word_vectors import WordVectors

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
_N_SYMMETRIC, _N_BY_SIDE = len(_SYMMETRIC), len(_BY_SIDE)
_IDENTICAL, _CLOSE, _RELATED = 0.99, 0.6, 0.3


class Alignment(NamedTuple):
    """The words of one pair, the weight of each, and the cosine of every word with every other."""

    first: list[str]
    second: list[str]
    first_weights: NDArray[np.float64]
    second_weights: NDArray[np.float64]
    similarities: NDArray[np.float64]

    def links(self) -> list[tuple[str | None, str | None, float]]:
        """Pair the related words that are each other's nearest; None stands opposite the rest."""
        partners = {}
        if self.similarities.size:
            nearest_in_first = self.similarities.argmax(axis=0)
            partners = {
                row: column
                for row, column in enumerate(self.similarities.argmax(axis=1).tolist())
                if nearest_in_first[column] == row and self.similarities[row, column] > _RELATED
            }
        links: list[tuple[str | None, str | None, float]] = [
            (word, self.second[partners[row]], float(self.similarities[row, partners[row]]))
            if row in partners
            else (word, None, 0.0)
            for row, word in enumerate(self.first)
        ]
        taken = set(partners.values())
        return links + [
            (None, word, 0.0) for column, word in enumerate(self.second) if column not in taken
        ]


@subroutine
def _dot(vectors: Floats, a: int, b: int) -> np.float32:
    total = np.float32(0)
    for j in range(vectors.shape[1]):
        total += vectors[np.uint64(a), j] * vectors[np.uint64(b), j]
    return total


@subroutine
def _cosine(vectors: Floats, a: int, b: int, if_zero: float) -> float:
    norms = np.sqrt(np.float64(_dot(vectors, a, a)) * _dot(vectors, b, b))
    return min(1.0, max(-1.0, _dot(vectors, a, b) / norms)) if norms > 0 else if_zero


@kernel
def _normalize(
    vectors: Floats, piece_offsets: NDArray[np.int64], roles: NDArray[np.int8], typical_norm: float
) -> Floats:
    """Scale each word's mean of pieces to length 1, and return the relative length of their sum."""
    weights = np.empty(len(vectors), dtype=np.float32)
    for word in range(len(vectors)):
        norm = np.sqrt(_dot(vectors, word, word))
        scale = np.float32(1 / norm if norm > 0 else 0)
        for j in range(vectors.shape[1]):
            vectors[word, j] *= scale
        n_pieces = piece_offsets[word + 1] - piece_offsets[word]
        weights[word] = 0 if roles[word] == PUNCTUATION_MARK else norm * n_pieces / typical_norm
    return weights


@subroutine
def _summarize(
    bags: Bags, weights: Floats, best: Floats, text: int, out: Columns, side: int
) -> None:
    weight_sum = square_sum = count_sum = 1e-9
    for column in range(_N_BY_SIDE):
        out[side, column] = 0
    for place in range(bags.offsets[text], bags.offsets[text + 1]):
        weight, match = weights[bags.words[place]], min(best[place], 1.0)
        if weight > 0:
            weight_sum, square_sum, count_sum = (
                weight_sum + weight,
                square_sum + weight**2,
                count_sum + 1,
            )
            out[side, 0] += weight * match
            out[side, 1] += weight**2 * match
            out[side, 2] += match
            out[side, 3] += weight * (match > _IDENTICAL)
            out[side, 4] += weight * (match > _CLOSE)
            out[side, 5] += weight * (match > _RELATED)
            out[side, 6] += weight * (1 - match)
            out[side, 7] = max(out[side, 7], weight * (1 - match))
    out[side, 0] /= weight_sum
    out[side, 1] /= square_sum
    out[side, 2] /= count_sum
    out[side, 8] = weight_sum / 4
    for column in range(3, 6):
        out[side, column] /= weight_sum
    for column in range(6, _N_BY_SIDE):
        out[side, column] /= 1 + out[side, column]


@kernel
def _align(bags: Bags, units: Floats, weights: Floats, directional: bool) -> Columns:
    out = np.zeros(((len(bags.offsets) - 1) // 2, _N_SYMMETRIC + 2 * _N_BY_SIDE))
    best = np.zeros(len(bags.words), dtype=np.float32)
    sums = np.empty((4, units.shape[1]), dtype=np.float32)
    sides = np.empty((2, _N_BY_SIDE))
    for pair in range(len(out)):
        start, middle, end = (
            bags.offsets[2 * pair],
            bags.offsets[2 * pair + 1],
            bags.offsets[2 * pair + 2],
        )
        for i in range(start, middle):
            for j in range(middle, end if weights[bags.words[i]] > 0 else middle):
                if weights[bags.words[j]] > 0:
                    similarity = _dot(units, bags.words[i], bags.words[j])
                    best[i], best[j] = max(best[i], similarity), max(best[j], similarity)
        for row in range(4):
            for j in range(units.shape[1]):
                sums[row, j] = 0
        for place in range(start, end):
            word, side = np.uint64(bags.words[place]), np.uint64(place >= middle)
            weight = weights[word] * np.float32(bags.counts[place])
            unshared = weight * np.float32(best[place] <= _IDENTICAL)
            for j in range(units.shape[1]):
                sums[side, j] += weight * units[word, j]
            for j in range(units.shape[1] if unshared else 0):
                sums[side + np.uint64(2), j] += unshared * units[word, j]
        for column in range(2):  # With no unshared words, the first cosine stands for both.
            out[pair, column] = _cosine(sums, 2 * column, 2 * column + 1, out[pair, 0])
        for text in range(2):
            scale = 0.5 / max(np.sqrt(_dot(sums, text, text)), 1e-9)
            for j in range(min(_N_TOPICS, units.shape[1])):
                out[pair, 2 + j] += scale * sums[text, j]
            _summarize(bags, weights, best, 2 * pair + text, sides, text)
        store_sides(sides, directional, out, pair, _N_SYMMETRIC)
    return out


class VectorAlignment(WordFeature):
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

    Parameters
    ----------
    vectors : str, path or WordVectors, default="builtin"
        Anything that `WordVectors.load` accepts.
    directional : bool, default=False
        Give ``_first`` and ``_second`` in place of ``_min`` and ``_max``.
    tagger, wordnet
        As in `UnigramOverlap`.

    Examples
    --------
    >>> from sklearn_sts import VectorAlignment
    >>> pairs = [("A cat sleeps.", "A kitten is napping.")]
    >>> VectorAlignment().fit_transform(pairs).shape
    (1, 32)
    """

    def __init__(
        self,
        vectors: Any = "builtin",
        *,
        directional: bool = False,
        tagger: str = LEXICON,
        wordnet: StrPath = "builtin",
    ) -> None:
        super().__init__(directional=directional, tagger=tagger, wordnet=wordnet)
        self.vectors = vectors

    def _fit(self, texts: list[str]) -> None:
        self.vectors_ = WordVectors.load(self.vectors)
        self.weights_ = default_weights(self.vectors_)

    @property
    def _analyzer(self) -> Analyzer:
        self._check_fitted("weights_")
        return self._fitted_analyzer

    @functools.cached_property
    def _pool(self) -> Pooler:
        return self.vectors_._pooler(self.weights_)

    def _names(self) -> list[str]:
        return _SYMMETRIC + self._side_names(_BY_SIDE)

    def _units_and_weights(self, analysis: Analysis) -> tuple[Floats, Floats]:
        n_words = len(analysis.traits.role)
        pieces = self.vectors_._lookup.tokenize_joined(to_string(analysis.spellings), n_words)
        vectors = self._pool(pieces)
        typical_norm = self.vectors_._typical_value * vectors.shape[1] ** 0.5 or 1.0
        return vectors, _normalize(vectors, pieces.offsets, analysis.traits.role, typical_norm)

    def _measure(self, analysis: Analysis) -> Columns:
        return _align(analysis.bags, *self._units_and_weights(analysis), bool(self.directional))

    def align(self, first: str, second: str) -> Alignment:
        """Compare every word of one text with every word of another.

        Returns
        -------
        Alignment
            A named tuple of the distinct words, `first` and `second`, their `first_weights`
            and `second_weights`, and the matrix of `similarities`.
        """
        analysis = self._analyzer.analyse(check_pairs([(first, second)]))
        units, weights = (array.astype(np.float64) for array in self._units_and_weights(analysis))
        a, b = (
            words[weights[words] > 0]
            for words in np.split(analysis.bags.words, analysis.bags.offsets[1:2])
        )
        strings = [unicodedata.normalize("NFC", word) for word in analysis.strings()]
        return Alignment(
            [strings[word] for word in a],
            [strings[word] for word in b],
            weights[a],
            weights[b],
            np.clip(units[a] @ units[b].T, -1, 1),
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = True
        return tags

"""Comparing how many words of each part of speech two texts have."""

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.traits import MARK
from sklearn_sts._features.base import Columns
from sklearn_sts._features.word_feature import WordFeature
from sklearn_sts._wordnet.morphology import ADJECTIVE, ADVERB, NOUN, VERB

_CLASSES = {"adjectives": ADJECTIVE, "adverbs": ADVERB, "nouns": NOUN, "verbs": VERB}
_NAMES = ["tokens", *_CLASSES]
_N_TAGS = MARK + 1


def _counts(analysis: Analysis) -> NDArray[np.float64]:
    """Return the counts of `_NAMES` in the first texts, and in the second."""
    bags = analysis.bags
    sizes = np.diff(bags.sequence_offsets)
    cells = np.repeat(np.arange(len(sizes)) * _N_TAGS, sizes) + analysis.traits.tag[bags.sequence]
    by_tag = np.bincount(cells, minlength=len(sizes) * _N_TAGS).reshape(-1, _N_TAGS)
    counts = np.column_stack([sizes, by_tag[:, list(_CLASSES.values())]]).astype(np.float64)
    return counts.reshape(-1, 2, len(_NAMES)).swapaxes(0, 1)


class POSDifference(WordFeature):
    """``|a - b| / (a + b)`` for the counts of tokens, adjectives, adverbs, nouns and verbs.

    Each of the five columns lies between 0 and 1, and is 0 if both counts are 0.

    Parameters
    ----------
    directional : bool, default=False
        Keep the sign of ``a - b``, so that columns lie between -1 and 1.
    tagger : str, default="lexicon"
        "lexicon" gives each word its most frequent part of speech and needs no download.
        Otherwise, the name or path of a spaCy pipeline such as "en_core_web_sm".

    Attributes
    ----------
    n_features_in_ : int
        Always 2, the texts of a pair.
    feature_names_in_ : ndarray of shape (2,)
        The column names, if `fit` was given a frame.

    See Also
    --------
    MinMaxRatio : The same counts, as ratios.

    Examples
    --------
    >>> from sklearn_sts import POSDifference
    >>> POSDifference().fit_transform([("the big dog", "the dog")])
    array([[0.2, 1. , 0. , 0. , 0. ]])
    """

    limits_words = False

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        return [f"difference_{name}" for name in _NAMES]

    def _measure(self, analysis: Analysis) -> Columns:
        first, second = _counts(analysis)
        signed = (first - second) / np.maximum(first + second, 1)
        return np.asarray(signed if self.directional else np.abs(signed))


class MinMaxRatio(WordFeature):
    """The smaller over the larger count of tokens, adjectives, adverbs, nouns and verbs.

    Each of the five columns lies between 0 and 1, and is 1 if both counts are 0.

    Parameters
    ----------
    directional : bool, default=False
        Give ten columns: each text's count over the larger of the two.
    tagger : str, default="lexicon"
        "lexicon" gives each word its most frequent part of speech and needs no download.
        Otherwise, the name or path of a spaCy pipeline such as "en_core_web_sm".

    Attributes
    ----------
    n_features_in_ : int
        Always 2, the texts of a pair.
    feature_names_in_ : ndarray of shape (2,)
        The column names, if `fit` was given a frame.

    See Also
    --------
    POSDifference : The same counts, as differences.

    Examples
    --------
    >>> from sklearn_sts import MinMaxRatio
    >>> MinMaxRatio().fit_transform([("the big old dog", "the dog")])
    array([[0.5, 0. , 1. , 1. , 1. ]])
    """

    limits_words = False

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        sides = ["_first", "_second"] if self.directional else [""]
        return [f"ratio_{name}{side}" for side in sides for name in _NAMES]

    def _measure(self, analysis: Analysis) -> Columns:
        counts = _counts(analysis)
        larger = counts.max(axis=0)
        first, second = np.where(larger > 0, counts / np.maximum(larger, 1), 1)
        return np.hstack([first, second]) if self.directional else np.minimum(first, second)

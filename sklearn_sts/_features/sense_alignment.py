"""Aligning words through their first WordNet senses."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.analyzer import Analysis
from sklearn_sts._analysis.bags import Bags
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.paths import StrPath
from sklearn_sts._features.base import Columns
from sklearn_sts._features.word_feature import WordFeature
from sklearn_sts._wordnet.database import Hierarchy, WordNet, load_information_content
from sklearn_sts._wordnet.similarity import synset_similarity


@kernel
def mean_best_similarity(
    bags: Bags, senses: NDArray[np.int32], hierarchy: Hierarchy, content: NDArray[np.float32]
) -> NDArray[np.float64]:
    """Return, for each text, the mean over its senses of the best match in the other text."""
    best = np.full(len(bags.words), -1.0)
    means = np.zeros(len(bags.offsets) - 1)
    for text in range(0, len(means), 2):
        for i in range(bags.offsets[text], bags.offsets[text + 1]):
            for j in range(bags.offsets[text + 1], bags.offsets[text + 2]):
                a, b = senses[bags.words[i]], senses[bags.words[j]]
                if a >= 0 and b >= 0:
                    similarity = synset_similarity(hierarchy, content, a, b)
                    best[i], best[j] = max(best[i], similarity), max(best[j], similarity)
    for text in range(len(means)):
        n_matched = 0
        for i in range(bags.offsets[text], bags.offsets[text + 1]):
            if best[i] >= 0:
                means[text] += best[i] * bags.counts[i]
                n_matched += bags.counts[i]
        means[text] /= max(n_matched, 1)
    return means


@dataclass(eq=False, repr=False, kw_only=True)
class _SenseAlignment(WordFeature):
    _name: ClassVar[str]

    wordnet: StrPath = "builtin"

    @abstractmethod
    def _content(self, wordnet: WordNet) -> NDArray[np.float32]:
        """Return the information content for Resnik similarity, or nothing for path similarity."""

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        return [f"{self._name}_first", f"{self._name}_second"] if self.directional else [self._name]

    def _measure(self, analysis: Analysis) -> Columns:
        wordnet = analysis.wordnet
        content = self._content(wordnet).view()
        content.flags.writeable = False  # One type, so that the kernel compiles once.
        means = mean_best_similarity(
            analysis.bags, analysis.traits.first_sense, wordnet.hierarchy, content
        )
        sides = means.reshape(-1, 2)
        return sides if self.directional else sides.mean(axis=1, keepdims=True)


class WordAlignment(_SenseAlignment):
    """How well each word's best match scores by WordNet path similarity, from 0 to 1.

    Each noun, verb, adjective and adverb stands for its first sense. The value is the mean
    of the two texts' mean best matches, or 0 if WordNet knows no word of a text.
    A text may have up to 5,000 distinct words.

    Parameters
    ----------
    directional : bool, default=False
        Give one column for each text's words, in place of their mean.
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
    ResnikSimilarity : Scores the matches by information content.
    VectorAlignment : Matches words by their vectors.

    Examples
    --------
    >>> from sklearn_sts import WordAlignment
    >>> WordAlignment().fit_transform([("the dog", "a cat")])
    array([[0.2]])
    """

    _name = "path_alignment"

    def _content(self, wordnet: WordNet) -> NDArray[np.float32]:
        return np.empty(0, dtype=np.float32)


@dataclass(eq=False, repr=False, kw_only=True)
class ResnikSimilarity(_SenseAlignment):
    """How well each word's best match scores by Resnik similarity, in nats.

    Each noun and verb stands for its first sense; nouns meet only nouns, and verbs only verbs.
    The value is the mean of the two texts' mean best matches. Ancestors that the corpus never
    counted are passed over, so values lie between 0 and the largest information content (under
    15 for Brown). A text may have up to 5,000 distinct words.

    Parameters
    ----------
    ic : str or path, default="brown"
        The built-in Brown counts, an information-content file on NLTK's data path, or the
        name of one in NLTK's ``wordnet_ic`` corpus, such as "ic-semcor.dat".
    directional : bool, default=False
        Give one column for each text's words, in place of their mean.
    tagger : str, default="lexicon"
        "lexicon" gives each word its most frequent part of speech and needs no download.
        Otherwise, the name or path of a spaCy pipeline such as "en_core_web_sm".
    wordnet : str or path, default="builtin"
        WordNet 3.0, or a folder of WordNet database files on NLTK's data path.

    Attributes
    ----------
    ic_ : ndarray of shape (n_synsets,) or None
        The information content, which is saved with the model; None for the built-in one.
    n_features_in_ : int
        Always 2, the texts of a pair.
    feature_names_in_ : ndarray of shape (2,)
        The column names, if `fit` was given a frame.

    See Also
    --------
    WordAlignment : Scores the matches by path length.

    Examples
    --------
    >>> from sklearn_sts import ResnikSimilarity
    >>> ResnikSimilarity().fit_transform([("the dog", "a cat")]).round(2)
    array([[7.91]])
    """

    _name = "resnik"

    ic: Any = "brown"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Load the information content. Nothing is learned from the pairs `X` or from `y`."""
        super().fit(X, y)
        is_builtin = self.ic == "brown" and self.wordnet_ is None
        self.ic_ = None if is_builtin else load_information_content(self.ic, self._analyzer.wordnet)
        return self

    def _content(self, wordnet: WordNet) -> NDArray[np.float32]:
        stored = getattr(self, "ic_", None)
        return load_information_content(self.ic, wordnet) if stored is None else stored

"""A collection of texts, encoded once and queried many times."""

import functools
import importlib.util
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_scalar

from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.validation import check_choice, check_flat_texts, check_not_empty
from sklearn_sts._search.corpus import (
    Corpus,
    check_texts_or_missing,
    default_encoder,
    fitted_encoder,
)
from sklearn_sts._search.duplicates import DuplicateGroup, Settings, group_duplicates
from sklearn_sts._search.nearest import ApproximateIndex, exact_nearest
from sklearn_sts._search.reranking import pair_scores
from sklearn_sts._search.tiles import is_filled, unit_vectors

# Past this number of comparisons, an exact pass takes minutes on two cores.
_MAX_EXACT_COMPARISONS = 3e10
_N_PROBES = 64
_CANDIDATES_PER_RESULT = 5


class Match(NamedTuple):
    """A row of the corpus, by position, and its score."""

    row: int
    score: float


class SimilarityIndex(Estimator):
    """Encode a corpus once, then search it or find duplicates in it.

    Parameters
    ----------
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, of which a clone is fitted on the corpus;
        or the Hub name or folder of a model. None is ``SIFTransformer(n_components=0)``, whose
        cosines do not depend on the corpus.
    algorithm : {"auto", "exact", "approximate"}, default="auto"
        How near vectors are found. "approximate" uses faiss (extra ``scale``). "auto" does so only
        if it is installed and an exact pass would take minutes.
    verbose : bool, default=True
        Show a progress bar on long work.

    Attributes
    ----------
    texts_ : list of str
        The corpus.
    vectors_ : array of shape (n, d)
        Its vectors, of length 1; zero for a blank text.
    encoder_ : transformer
        The fitted encoder.

    See Also
    --------
    search : Searches a corpus in one call.
    find_duplicates : Groups duplicates in one call.

    Examples
    --------
    >>> from sklearn_sts import SimilarityIndex
    >>> index = SimilarityIndex().fit(["Stocks fell.", "A cat sleeps.", "a cat sleeps"])
    >>> index.search("The share price dropped.", k=1)[0].row
    0
    >>> index.find_duplicates()[0].duplicates
    [2]
    """

    def __init__(
        self, encoder: Any = None, *, algorithm: str = "auto", verbose: bool = True
    ) -> None:
        self.encoder = encoder
        self.algorithm = algorithm
        self.verbose = verbose

    def _defaults(self) -> dict[str, Any]:
        return {"encoder": default_encoder()}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Encode a corpus.

        Parameters
        ----------
        X : sequence of str of shape (n,)
            The texts.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted index.
        """
        check_choice(self.algorithm, "algorithm", ["auto", "exact", "approximate"])
        texts = list(check_flat_texts(X, "The corpus"))
        check_not_empty(len(texts))
        self._forget_fit()
        self.texts_, self.encoder_ = texts, fitted_encoder(self.encoder, texts)
        self.vectors_ = unit_vectors(self.encoder_, texts)
        if self.algorithm == "approximate" and sparse.issparse(self.vectors_):
            raise ValueError("algorithm='approximate' needs an encoder with dense output.")
        return self

    @functools.cached_property
    def _usable(self) -> NDArray[np.bool_]:
        return np.asarray(is_filled(self.vectors_))

    @functools.cached_property
    def _approximate(self) -> ApproximateIndex:
        return ApproximateIndex(self.vectors_, self._usable)

    def _is_exact(self, n_queries: int) -> bool:
        if self.algorithm != "auto":
            return self.algorithm == "exact"
        is_small = n_queries * len(self.texts_) <= _MAX_EXACT_COMPARISONS
        return is_small or sparse.issparse(self.vectors_) or not importlib.util.find_spec("faiss")

    def search(self, queries: Any, k: int = 10, *, reranker: Any = None) -> Any:
        """Find the nearest texts to each query. Blank texts match nothing.

        Parameters
        ----------
        queries : str, or sequence of str
            One query or several.
        k : int, default=10
            The most matches per query.
        reranker : fitted pair model or callable, default=None
            Scores (query, text) for the ``5 * k`` nearest texts, and orders them. A classifier
            gives its probability of a match. A callable, such as `similarity`, takes two lists of
            texts.

        Returns
        -------
        list of Match, or one such list per query
            Named tuples of `row` and `score`, best first. Without `reranker`, scores are cosines.
        """
        self._check_fitted("vectors_")
        check_scalar(k, "k", Integral, min_val=1)
        if isinstance(queries, str):
            return self.search([queries], k, reranker=reranker)[0]
        texts = check_flat_texts(queries, "queries")
        if not texts:
            return []
        vectors = unit_vectors(self.encoder_, texts)
        n_candidates = min(
            len(self.texts_), int(k) * (1 if reranker is None else _CANDIDATES_PER_RESULT)
        )
        if self._is_exact(len(texts)):
            rows, cosines = exact_nearest(
                vectors, self.vectors_, self._usable, n_candidates, self.verbose
            )
        else:
            rows, cosines = self._approximate.nearest(
                vectors, n_candidates, _N_PROBES, self.verbose
            )
        rows[~is_filled(vectors)] = -1
        scores = np.clip(cosines, -1, 1).astype(np.float64)
        if reranker is not None and (is_found := rows >= 0).any():
            pairs = [
                (texts[query], self.texts_[row])
                for query, row in zip(is_found.nonzero()[0], rows[is_found], strict=True)
            ]
            scores[is_found] = pair_scores(reranker, pairs)
            order = np.argsort(-scores, axis=1, kind="stable")
            rows, scores = np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)
        return [
            [Match(*match) for match in zip(*result, strict=True) if match[0] >= 0][:k]
            for result in zip(rows.tolist(), scores.tolist(), strict=True)
        ]

    def find_duplicates(
        self,
        texts: Any = None,
        *,
        threshold: float | None = None,
        strict: bool | None = None,
        reranker: Any = None,
        min_score: float | None = None,
    ) -> list[DuplicateGroup]:
        """Group the corpus's own duplicates, or match other texts against it.

        Parameters
        ----------
        texts : sequence of str, default=None
            Texts to look for in the corpus. None looks within the corpus.
        threshold : float, default=None
            The least cosine of a duplicate and its representative, above 0 and up to 1. None sets
            no limit under the strict rule, and is 0.5 for a reranker's candidates and otherwise
            0.95.
        strict : bool, default=None
            True merges two texts only if each difference is harmless: case, spacing, closing
            punctuation, a contraction, the form of a number, a misspelling, a filler, a close
            synonym or the order of whole sentences. False goes by cosine, leaving out text that
            most rows share. None is True, unless there is a `reranker`.
        reranker : fitted pair model or callable, default=None
            Decides which of each text's ten nearest earlier texts it repeats, and gives the scores.
            A callable, such as `similarity`, takes two lists of texts. With ``strict=True``, it can
            only turn down what the rule accepts.
        min_score : float, default=None
            The least score that `reranker` accepts. None is a classifier's own `predict`, 4 for
            `similarity`, and 80% of a regressor's `score_range_`.

        Returns
        -------
        list of DuplicateGroup
            A `representative` is a row of the corpus; `duplicates` are rows of `texts`, if given.
        """
        self._check_fitted("vectors_")
        settings = Settings(threshold, strict, reranker, min_score, self.algorithm, self.verbose)
        others = None if texts is None else check_texts_or_missing(texts, "texts")
        return group_duplicates(Corpus(self.texts_, self.encoder_, self.vectors_), others, settings)

"""A collection of texts, encoded once and queried many times."""

import functools
import importlib.util
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_scalar

from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.groups import fit_encoder
from sklearn_sts._core.validation import check_choice, check_flat_texts, check_not_empty
from sklearn_sts._encoders.sif import SIFTransformer
from sklearn_sts._search.duplicates import (
    Collection,
    DuplicateGroup,
    Rules,
    duplicates_across,
    duplicates_within,
)
from sklearn_sts._search.leaders import Leaders, Side, exact_leaders, leaders_among
from sklearn_sts._search.nearest import ApproximateIndex, exact_nearest
from sklearn_sts._search.reranking import least_score, pair_scores
from sklearn_sts._search.tiles import is_filled, unit_vectors

DEFAULT_THRESHOLD = 0.95

# Past these numbers of comparisons, an exact pass takes minutes on two cores.
_MAX_EXACT_FOR_SEARCH = 3e10
_MAX_EXACT_FOR_DUPLICATES = 1e12
# Duplicates lie much closer than the tenth-nearest text does, so fewer clusters need a visit.
_PROBES_FOR_SEARCH, _PROBES_FOR_DUPLICATES = 64, 4
_NEIGHBOURS_FOR_DUPLICATES = 16
_CANDIDATES_PER_RESULT = 5


class Match(NamedTuple):
    """A row of the corpus, by position, and its score."""

    row: int
    score: float


class SimilarityIndex(Estimator):
    """Encode a corpus once, then search it or find duplicates in it.

    Parameters
    ----------
    encoder : transformer, default=None
        Any transformer of flat texts, dense or sparse; a clone is fitted on the corpus. None is
        ``SIFTransformer(n_components=0)``, whose cosines do not depend on the corpus.
    algorithm : {"auto", "exact", "approximate"}, default="auto"
        "approximate" uses faiss (extra ``scale``). "auto" does so only if it is installed and
        an exact pass would take minutes: past a million texts, for duplicates.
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
        return {"encoder": SIFTransformer(n_components=0)}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Encode a corpus of shape (n,)."""
        check_choice(self.algorithm, "algorithm", ["auto", "exact", "approximate"])
        texts = list(check_flat_texts(X, "The corpus"))
        check_not_empty(len(texts))
        self._forget_fit()
        self.texts_, self.encoder_ = texts, fit_encoder(self._sub_estimator("encoder"), texts)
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

    def _is_exact(self, n_queries: int, limit: float) -> bool:
        if self.algorithm != "auto":
            return self.algorithm == "exact"
        is_small = n_queries * len(self.texts_) <= limit
        return is_small or sparse.issparse(self.vectors_) or not importlib.util.find_spec("faiss")

    def search(self, queries: Any, k: int = 10, *, reranker: Any = None) -> Any:
        """Find the nearest texts to each query. Blank texts match nothing.

        Parameters
        ----------
        queries : str, or sequence of str
            One query or several.
        k : int, default=10
            The most matches per query.
        reranker : fitted pair model, default=None
            Scores (query, text) for the ``5 * k`` nearest texts, and orders them: by `predict`,
            or by the probability of a classifier's second class.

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
        if self._is_exact(len(texts), _MAX_EXACT_FOR_SEARCH):
            rows, cosines = exact_nearest(
                vectors, self.vectors_, self._usable, n_candidates, self.verbose
            )
        else:
            rows, cosines = self._approximate.nearest(
                vectors, n_candidates, _PROBES_FOR_SEARCH, self.verbose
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
        threshold: float = DEFAULT_THRESHOLD,
        strict: bool = True,
        reranker: Any = None,
        min_score: float | None = None,
    ) -> list[DuplicateGroup]:
        """Group the corpus's own duplicates, or match other texts against it.

        Parameters
        ----------
        texts : sequence of str, default=None
            Texts to look for in the corpus. None looks within the corpus.
        threshold, strict, reranker, min_score
            As in `find_duplicates`.

        Returns
        -------
        list of DuplicateGroup
            A `representative` is a row of the corpus; `duplicates` are rows of `texts`, if given.
        """
        self._check_fitted("vectors_")
        check_scalar(
            threshold,
            "threshold (a cosine)",
            Real,
            min_val=0,
            max_val=1,
            include_boundaries="right",
        )
        rules = Rules(float(threshold), strict, reranker, least_score(reranker, min_score))
        corpus = Collection(self.texts_, self.vectors_)
        if texts is None:
            return duplicates_within(corpus, rules, self._leaders)
        texts = check_flat_texts(texts, "texts")
        if not texts:
            return []
        others = Collection(texts, unit_vectors(self.encoder_, texts))
        return duplicates_across(others, corpus, rules, self._leaders)

    def _leaders(self, queries: Side, base: Side | None, threshold: float) -> Leaders:
        is_part = base is None and queries.vectors is not self.vectors_
        if is_part or self._is_exact(len(queries.keys), _MAX_EXACT_FOR_DUPLICATES):
            return exact_leaders(queries, base, threshold, self.verbose)
        # Copies of one text would crowd all others out of each list of neighbours.
        index = ApproximateIndex(self.vectors_, (base or queries).keys > 0)
        nearest = index.nearest(
            queries.vectors, _NEIGHBOURS_FOR_DUPLICATES, _PROBES_FOR_DUPLICATES, self.verbose
        )
        return leaders_among(nearest, queries.keys, None if base is None else base.keys, threshold)

"""A collection of texts, encoded once and queried many times."""

import functools
from collections.abc import Hashable
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_scalar

from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.validation import check_flat_texts, check_not_empty
from sklearn_sts._duplicates.groups import DuplicateGroup, Settings, group_duplicates
from sklearn_sts._duplicates.leaders import ROUNDING
from sklearn_sts._encoders.context import ContextEncoder
from sklearn_sts._index.bm25 import WordIndex
from sklearn_sts._index.corpus import (
    Corpus,
    check_texts_or_missing,
    fit_and_encode_documents,
    fitted_encoder,
)
from sklearn_sts._index.nearest import Nearest, nearest_rows
from sklearn_sts._index.passages import cut_into_passages
from sklearn_sts._index.ranking import best_passages, cosine_weights
from sklearn_sts._index.reranking import pair_scores
from sklearn_sts._index.tiles import is_filled, is_text, unit_vectors
from sklearn_sts._search.ids import as_mask, check_ids

_CANDIDATES_PER_RESULT = 5


class Match(NamedTuple):
    """A row of the corpus and its score. The row is a position, or an id if the index has ids."""

    row: Any
    score: float


class SimilarityIndex(Estimator):
    """Encode a corpus once, then search it, change it or find duplicates in it.

    A text's score for a query is a weighted mean of two parts: BM25 on words and their near
    spellings, as a share of what the query would score against itself, and the cosine of their
    vectors. It lies between 0 and 1, and needs no language setting. A text of over 3,000
    characters gets the score of its best passage.

    Parameters
    ----------
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, of which a clone is fitted on the corpus;
        or the Hub name or folder of a model. Its ``encode_query`` and ``encode_document`` are
        used if it has them. None is ``ContextEncoder(spelling=0)`` for search, and
        `SIFTransformer` for duplicates.
    lexical_weight : float or "auto", default="auto"
        The weight of words and spelling, from 0 to 1; the cosine has the rest. "auto" is 0.6,
        and up to 0.95 for a query whose words are not in the encoder's table, such as a code or
        another language. 0 gives the pure cosine of whole texts, from -1 to 1.
    verbose : bool, default=True
        Show a progress bar on long work.

    Attributes
    ----------
    texts_ : list of str
        The corpus.
    ids_ : list or None
        Each text's id, if `fit` was given ids.
    passages_ : list of str
        The texts, with each long one cut into several.
    passage_rows_ : ndarray of int, of shape (n_passages,)
        The position in `texts_` of each passage's text.
    vectors_ : array of shape (n_passages, d)
        The passages' vectors, of length 1; zero for a blank one.
    encoder_ : transformer
        The fitted encoder.

    See Also
    --------
    search : Searches a corpus in one call.
    fuzzy_join : Joins two frames on similar texts.
    find_duplicates : Groups duplicates in one call.

    Examples
    --------
    >>> from sklearn_sts import SimilarityIndex
    >>> index = SimilarityIndex().fit(["Stocks fell.", "A cat sleeps."], ids=["news", "pets"])
    >>> index.search("The share price dropped.", k=1)[0].row
    'news'
    >>> index.add(["a cat sleeps"], ids=["copy"]).find_duplicates()[0].duplicates
    ['copy']
    """

    def __init__(
        self,
        encoder: Any = None,
        *,
        lexical_weight: float | str = "auto",
        verbose: bool = True,
    ) -> None:
        self.encoder = encoder
        self.lexical_weight = lexical_weight
        self.verbose = verbose

    def _defaults(self) -> dict[str, Any]:
        return {"encoder": ContextEncoder(spelling=0)}

    def _upgrade_from_v1(self, state: dict[str, Any]) -> dict[str, Any]:
        state = {**state, "lexical_weight": 0}
        del state["algorithm"]
        if "texts_" not in state:
            return state
        texts, encoder = state["texts_"], state["encoder_"]
        return state | {
            "ids_": None,
            "passages_": texts,
            "passage_rows_": np.arange(len(texts)),
            # Its own vectors may come from a reading of the texts that queries no longer get.
            "vectors_": unit_vectors(encoder, texts, "encode_document"),
            "_lexical_weight": 0,
            "_encoder_for_duplicates": encoder,
        }

    def fit(self, X: Any, y: Any = None, *, ids: Any = None) -> Self:
        """Encode a corpus.

        Parameters
        ----------
        X : sequence of str of shape (n,)
            The texts.
        y : None, default=None
            Ignored.
        ids : sequence of shape (n,), default=None
            A distinct string, number or tuple for each text, by which results then name it. With
            None, they give positions.

        Returns
        -------
        self
            The fitted index.
        """
        if self.lexical_weight != "auto":
            name = 'lexical_weight, if not "auto",'
            check_scalar(self.lexical_weight, name, Real, min_val=0, max_val=1)
        texts = list(check_flat_texts(X, "The corpus"))
        check_not_empty(len(texts))
        ids = None if ids is None else check_ids(ids, len(texts), taken=[])
        self._forget_fit()
        self._lexical_weight = self.lexical_weight
        passages, rows = self._cut(texts)
        encoder = self._defaults()["encoder"] if self.encoder is None else self.encoder
        self.encoder_, vectors = fit_and_encode_documents(encoder, passages)
        # The thresholds of `find_duplicates` are chosen for its own default encoder.
        is_default = self.encoder is None
        self._encoder_for_duplicates = fitted_encoder(None, texts) if is_default else self.encoder_
        return self._hold(texts, ids, passages, rows, vectors)

    def _cut(self, texts: list[str]) -> tuple[list[str], NDArray[np.int64]]:
        """Return the passages of some texts, and the row of each."""
        is_whole = self._lexical_weight == 0
        return (texts, np.arange(len(texts))) if is_whole else cut_into_passages(texts)

    def _hold(
        self,
        texts: list[str],
        ids: list[Hashable] | None,
        passages: list[str],
        passage_rows: NDArray[np.int64],
        vectors: Any,
    ) -> Self:
        """Replace the corpus, and forget what was derived from the last one."""
        for name in filter(self._is_runtime_state, list(vars(self))):
            delattr(self, name)
        self.texts_, self.ids_ = texts, ids
        self.passages_, self.passage_rows_, self.vectors_ = passages, passage_rows, vectors
        return self

    def add(self, texts: Any, *, ids: Any = None) -> Self:
        """Append texts, and encode only those.

        Results are then those of a new fit, except that an encoder which learns from its corpus
        keeps what it learned. The next search counts all the words again, so add in batches.

        Parameters
        ----------
        texts : sequence of str of shape (n,)
            The new texts.
        ids : sequence of shape (n,), default=None
            Their ids. Give them if, and only if, `fit` was given ids.

        Returns
        -------
        self
            The index.
        """
        self._check_fitted("vectors_")
        texts = list(check_flat_texts(texts, "texts"))
        if (ids is None) != (self.ids_ is None):
            has = "has no ids" if self.ids_ is None else "has ids"
            raise ValueError(f"This index {has}; give ids to both fit and add, or to neither.")
        if self.ids_ is not None:
            ids = self.ids_ + check_ids(ids, len(texts), taken=self.ids_)
        if not texts:
            return self
        passages, rows = self._cut(texts)
        vectors = unit_vectors(self.encoder_, passages, "encode_document")
        both = [self.vectors_, vectors]
        return self._hold(
            self.texts_ + texts,
            ids,
            self.passages_ + passages,
            np.append(self.passage_rows_, len(self.texts_) + rows),
            sparse.vstack(both, format="csr") if sparse.issparse(vectors) else np.vstack(both),
        )

    def remove(self, ids: Any) -> Self:
        """Take texts out. Results are then those of an index that never held them.

        Parameters
        ----------
        ids : sequence
            The texts' ids, or one truth value for each text. In an index without ids, give
            positions; later texts then move up.

        Returns
        -------
        self
            The index.
        """
        self._check_fitted("vectors_")
        stays = ~as_mask(ids, "ids", self.ids_, len(self.texts_))
        rows, passages = np.flatnonzero(stays), np.flatnonzero(stays[self.passage_rows_])
        return self._hold(
            [self.texts_[row] for row in rows],
            None if self.ids_ is None else [self.ids_[row] for row in rows],
            [self.passages_[passage] for passage in passages],
            np.searchsorted(rows, self.passage_rows_[passages]),
            self.vectors_[passages],
        )

    # Built by the first search, so that looking for duplicates does not pay for it.
    @functools.cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self.passages_)

    @functools.cached_property
    def _usable(self) -> NDArray[np.bool_]:
        if self._lexical_weight == 0:
            return np.asarray(is_filled(self.vectors_))
        return is_text(self.passages_)

    def _by_cosine(self, texts: list[str], k: int, usable: NDArray[np.bool_]) -> Nearest:
        vectors = unit_vectors(self.encoder_, texts, "encode_query")
        passages, cosines = nearest_rows(vectors, self.vectors_, usable, k, self.verbose)
        passages[~is_filled(vectors)] = -1
        return passages, np.clip(cosines, -1, 1)

    def _by_words_and_cosine(self, texts: list[str], k: int, usable: NDArray[np.bool_]) -> Nearest:
        queries = self._words.read(texts)
        if isinstance(self._lexical_weight, str):
            weights = cosine_weights(self.encoder_, queries)
        else:
            weights = np.full(len(texts), 1.0 - self._lexical_weight)
        passages, scores = best_passages(
            queries,
            unit_vectors(self.encoder_, texts, "encode_query"),
            weights.astype(np.float32),
            words=self._words,
            vectors=self.vectors_,
            rows=self.passage_rows_,
            usable=usable,
            k=k,
            verbose=self.verbose,
        )
        passages[~is_text(texts)] = -1
        return passages, np.clip(scores, 0, 1)

    def _name(self, row: int) -> Any:
        return row if self.ids_ is None else self.ids_[row]

    def search(
        self,
        queries: Any,
        k: int = 10,
        *,
        min_score: float | None = None,
        among: Any = None,
        reranker: Any = None,
    ) -> Any:
        """Find the texts that match each query best. Blank texts match nothing.

        Parameters
        ----------
        queries : str, or sequence of str
            One query or several. A query's results do not depend on the others.
        k : int, default=10
            The most matches per query.
        min_score : float, default=None
            Leave out matches that score less. With a `reranker`, it applies to that one's scores.
        among : sequence, default=None
            Search only these texts: their ids, their positions if the index has no ids, or one
            truth value for each text. Their scores stay the same. None searches all.
        reranker : fitted pair model or callable, default=None
            Scores (query, passage) for the best ``5 * k`` texts, and orders them. A classifier
            gives its probability of a match. A callable, such as `similarity`, takes two lists of
            texts.

        Returns
        -------
        list of Match, or one such list per query
            Named tuples of `row` and `score`, best first.
        """
        self._check_fitted("vectors_")
        check_scalar(k, "k", Integral, min_val=1)
        if min_score is not None:
            check_scalar(min_score, "min_score", Real)
        if isinstance(queries, str):
            return self.search([queries], k, min_score=min_score, among=among, reranker=reranker)[0]
        texts, usable = check_flat_texts(queries, "queries"), self._usable
        if among is not None:
            is_chosen = as_mask(among, "among", self.ids_, len(self.texts_))
            usable = usable & is_chosen[self.passage_rows_]
        if not texts or not usable.any():
            return [[] for _ in texts]
        n_candidates = int(k) * (1 if reranker is None else _CANDIDATES_PER_RESULT)
        find = self._by_cosine if self._lexical_weight == 0 else self._by_words_and_cosine
        passages, scores = find(texts, min(n_candidates, len(self.texts_)), usable)
        if reranker is not None:
            passages, scores = self._reranked(reranker, texts, passages)
        rows = np.where(passages < 0, -1, self.passage_rows_[passages])
        if min_score is not None:
            rows[scores < min_score - ROUNDING] = -1
        return [
            [Match(self._name(row), score) for row, score in zip(*result, strict=True) if row >= 0]
            for result in zip(rows[:, :k].tolist(), scores[:, :k].tolist(), strict=True)
        ]

    def _reranked(self, reranker: Any, texts: list[str], passages: NDArray[np.int64]) -> Any:
        is_found, scores = passages >= 0, np.full(passages.shape, -np.inf)
        pairs = [
            (texts[query], self.passages_[passage])
            for query, passage in zip(is_found.nonzero()[0], passages[is_found], strict=True)
        ]
        scores[is_found] = pair_scores(reranker, pairs)
        order = np.argsort(-scores, axis=1, kind="stable")
        return np.take_along_axis(passages, order, 1), np.take_along_axis(scores, order, 1)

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
            A `representative` is a row of the corpus; `duplicates` are positions in `texts`, if
            given. Rows of the corpus are ids, if it has them.
        """
        self._check_fitted("vectors_")
        settings = Settings(threshold, strict, reranker, min_score, self.verbose)
        others = None if texts is None else check_texts_or_missing(texts, "texts")
        encoder = self._encoder_for_duplicates
        # Duplicates are compared whole, and with no difference between query and document.
        vectors_serve = (
            encoder is self.encoder_
            and len(self.passages_) == len(self.texts_)
            and not hasattr(encoder, "encode_document")
        )
        corpus = Corpus(self.texts_, encoder, self.vectors_ if vectors_serve else None)
        return [
            DuplicateGroup(
                self._name(representative),
                list(map(self._name, duplicates)) if others is None else duplicates,
                scores,
            )
            for representative, duplicates, scores in group_duplicates(corpus, others, settings)
        ]

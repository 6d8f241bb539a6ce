"""A corpus ready for search. It never changes, so any number of threads can search it."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._encoders.context import ContextEncoder
from sklearn_sts._index.bm25 import WordIndex
from sklearn_sts._index.encoding import (
    fit_and_encode_documents,
    is_filled,
    is_text,
    stacked,
    unit_vectors,
)
from sklearn_sts._index.locks import lock_of
from sklearn_sts._index.nearest import ROUNDING, Nearest, nearest_rows
from sklearn_sts._index.passages import cut_into_passages, is_long
from sklearn_sts._index.ranking import best_passages, cosine_weights
from sklearn_sts._index.reranking import pair_scores

_CANDIDATES_PER_RESULT = 5
# How many texts each passage of a long query gives its score to.
_TEXTS_PER_QUERY_PASSAGE = 100


class Match(NamedTuple):
    """A row of the corpus and its score. The row is a position, or an id if the index has ids."""

    row: Any
    score: float


def default_encoder() -> ContextEncoder:
    """Return the encoder for meaning alone, as spelling has its own share of the score."""
    return ContextEncoder(spelling=0)


def _cut(texts: list[str], lexical_weight: float | str) -> tuple[list[str], NDArray[np.int64]]:
    return (texts, np.arange(len(texts))) if lexical_weight == 0 else cut_into_passages(texts)


@dataclasses.dataclass(frozen=True, eq=False)
class Snapshot:
    """The fitted attributes of `SimilarityIndex`, which describes them."""

    texts: list[str]
    ids: list[Hashable] | None
    passages: list[str]
    passage_rows: NDArray[np.int64]
    vectors: Any
    encoder: Any
    lexical_weight: float | str
    is_default_encoder: bool

    @classmethod
    def of(cls, texts: list[str], encoder: Any, weight: Any = "auto", ids: Any = None) -> Self:
        passages, rows = _cut(texts, weight)
        chosen = default_encoder() if encoder is None else encoder
        fitted, vectors = fit_and_encode_documents(chosen, passages)
        return cls(texts, ids, passages, rows, vectors, fitted, weight, encoder is None)

    def adding(self, texts: list[str], ids: Any) -> Self:
        passages, rows = _cut(texts, self.lexical_weight)
        vectors = unit_vectors(self.encoder, passages, "encode_document")
        return dataclasses.replace(
            self,
            texts=self.texts + texts,
            ids=None if self.ids is None else self.ids + ids,
            passages=self.passages + passages,
            passage_rows=np.append(self.passage_rows, len(self.texts) + rows),
            vectors=stacked([self.vectors, vectors]),
        )

    def keeping(self, stays: NDArray[np.bool_]) -> Self:
        rows, passages = np.flatnonzero(stays), np.flatnonzero(stays[self.passage_rows])
        return dataclasses.replace(
            self,
            texts=[self.texts[row] for row in rows],
            ids=None if self.ids is None else [self.ids[row] for row in rows],
            passages=[self.passages[passage] for passage in passages],
            passage_rows=np.searchsorted(rows, self.passage_rows[passages]),
            vectors=self.vectors[passages],
        )

    def name(self, row: int) -> Any:
        return row if self.ids is None else self.ids[row]

    # Built by the first search, so that looking for duplicates does not pay for it.
    @functools.cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self.passages)

    @functools.cached_property
    def _usable(self) -> Any:
        return is_filled(self.vectors) if self.lexical_weight == 0 else is_text(self.passages)

    def _best(self, texts: list[str], k: int, usable: NDArray[np.bool_], verbose: bool) -> Nearest:
        """Return each query's best passages, of different texts, and their scores."""
        k, vectors = min(k, len(self.texts)), unit_vectors(self.encoder, texts, "encode_query")
        if self.lexical_weight == 0:
            passages, cosines = nearest_rows(vectors, self.vectors, usable, k, verbose)
            passages[~is_filled(vectors)] = -1
            return passages, np.clip(cosines, -1, 1)
        with lock_of(self):  # Requests that come together would each build their own.
            words = self._words
        queries = words.read(texts)
        weights = cosine_weights(self.encoder, queries, self.lexical_weight).astype(np.float32)
        passages, scores = best_passages(
            queries, vectors, weights, self.vectors, self.passage_rows, usable, k, verbose
        )
        passages[~is_text(texts)] = -1
        return passages, np.clip(scores, 0, 1)

    def _best_for_long(self, text: str, k: int, usable: NDArray[np.bool_]) -> Any:
        """Score each text for the whole query and, on average, its passages; keep the higher.

        No one passage holds all of a long query, not even in the text that equals it.
        """
        asked = [passage for passage in cut_into_passages([text])[0] if passage.strip()]
        found, scores = self._best([*asked, text], max(k, _TEXTS_PER_QUERY_PASSAGE), usable, False)
        passage_of = {}
        means, whole = defaultdict[int, float](float), defaultdict[int, float](float)
        for query, rank in np.argwhere(found >= 0).tolist():
            row = self.passage_rows[found[query, rank]]
            passage_of[row] = found[query, rank]
            if query < len(asked):
                means[row] += float(scores[query, rank]) / len(asked)
            else:
                whole[row] = scores[query, rank]
        best = sorted(passage_of, key=lambda row: -max(means[row], whole[row]))[:k]
        return [passage_of[row] for row in best], [max(means[row], whole[row]) for row in best]

    def search(
        self,
        texts: list[str],
        k: int,
        min_score: float | None = None,
        is_chosen: NDArray[np.bool_] | None = None,
        reranker: Any = None,
        verbose: bool = True,
    ) -> list[list[Match]]:
        """Return each query's matches among the chosen texts, as `SimilarityIndex.search` does."""
        usable = self._usable if is_chosen is None else self._usable & is_chosen[self.passage_rows]
        if not texts or not usable.any():
            return [[] for _ in texts]
        n_candidates = k * (1 if reranker is None else _CANDIDATES_PER_RESULT)
        passages, scores = self._best(texts, n_candidates, usable, verbose)
        for query, text in enumerate(texts if self.lexical_weight != 0 else []):
            if is_long(text) and (n_found := np.count_nonzero(passages[query] >= 0)):
                best = self._best_for_long(text, int(n_found), usable)
                passages[query, :n_found], scores[query, :n_found] = best
        if reranker is not None:
            passages, scores = self._reranked(reranker, texts, passages)
        rows = np.where(passages < 0, -1, self.passage_rows[passages])
        if min_score is not None:
            rows[scores < min_score - ROUNDING] = -1
        return [
            [Match(self.name(row), score) for row, score in zip(*result, strict=True) if row >= 0]
            for result in zip(rows[:, :k].tolist(), scores[:, :k].tolist(), strict=True)
        ]

    def _reranked(self, reranker: Any, texts: list[str], passages: NDArray[np.int64]) -> Any:
        is_found, scores = passages >= 0, np.full(passages.shape, -np.inf)
        pairs = [
            (texts[query], self.passages[passage])
            for query, passage in zip(is_found.nonzero()[0], passages[is_found], strict=True)
        ]
        scores[is_found] = pair_scores(reranker, pairs)
        order = np.argsort(-scores, axis=1, kind="stable")
        return np.take_along_axis(passages, order, 1), np.take_along_axis(scores, order, 1)

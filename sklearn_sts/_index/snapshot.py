"""A corpus ready for search. It never changes, so any number of threads can search it."""

import dataclasses
import functools
from collections import namedtuple
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._encoders.context import ContextEncoder
from sklearn_sts._index.bm25 import WordIndex
from sklearn_sts._index.encoding import fit_and_encode_documents, is_filled, is_text, unit_vectors
from sklearn_sts._index.locks import lock_of
from sklearn_sts._index.nearest import ROUNDING, Nearest, nearest_rows
from sklearn_sts._index.passages import cut, cut_into_passages, is_long
from sklearn_sts._index.ranking import best_passages
from sklearn_sts._index.reranking import pair_scores
from sklearn_sts._index.scoring import Scoring, cosine_weights, knows_languages

_CANDIDATES_PER_RESULT = 5
# How many texts each passage of a long query gives its score to.
_TEXTS_PER_QUERY_PASSAGE = 100


class Match(namedtuple("Match", "row score")):
    """A row of the corpus and its score. The row is a position, or an id if the index has ids.

    The passage that was found is ``text[match.start : match.end]``.
    """

    start: int
    end: int


def default_encoder() -> ContextEncoder:
    """Return the encoder for meaning alone, as spelling has its own share of the score."""
    return ContextEncoder(spelling=0)


def as_objects(values: list[Any] | None) -> Any:
    return None if values is None else np.fromiter(values, object, len(values))


def _cut(texts: list[str], lexical_weight: float | str) -> tuple[list[str], NDArray[np.int64]]:
    return (texts, np.arange(len(texts))) if lexical_weight == 0 else cut_into_passages(texts)


@dataclasses.dataclass(frozen=True, eq=False)
class Snapshot:
    """The fitted attributes of `SimilarityIndex`, which describes them, with arrays for lists."""

    texts: NDArray[np.object_]
    ids: Any
    passages: NDArray[np.object_]
    passage_rows: NDArray[np.int64]
    vectors: Any
    encoder: Any
    lexical_weight: float | str
    scoring: Scoring
    is_default_encoder: bool
    is_builtin_encoder: bool  # That of an older file is the default, but no longer built in.
    earlier_words: WordIndex | None = None

    @classmethod
    def of(cls, texts: list[str], encoder: Any, weight: Any = "auto", ids: Any = None) -> Self:
        passages, rows = _cut(texts, weight)
        chosen = default_encoder() if encoder is None else encoder
        fitted, vectors = fit_and_encode_documents(chosen, passages)
        scoring = Scoring(is_multilingual=weight == "auto" and knows_languages(fitted))
        columns = as_objects(texts), as_objects(ids), as_objects(passages), rows, vectors
        return cls(*columns, fitted, weight, scoring, encoder is None, encoder is None)

    def adding(self, texts: list[str], ids: Any) -> Self:
        """Write the new rows in the room after these, which no search of these will look at."""
        passages, rows = _cut(texts, self.lexical_weight)
        vectors = unit_vectors(self.encoder, passages, "encode_document")
        # Only one snapshot can have the room, and the set of ids, so they are handed on.
        room, taken = vars(self).pop("_room", {}), vars(self).pop("id_set", None)

        def longer(name: str, more: Any) -> Any:
            if sparse.issparse(old := getattr(self, name)):
                return sparse.vstack([old, more], format="csr")
            size = len(old) + len(more)
            if len(room.get(name, ())) < size:
                room[name] = np.empty((size + size // 2, *old.shape[1:]), old.dtype)
                room[name][: len(old)] = old
            room[name][len(old) : size] = more
            return room[name][:size]

        grown = dataclasses.replace(
            self,
            texts=longer("texts", as_objects(texts)),
            ids=None if ids is None else longer("ids", as_objects(ids)),
            passages=longer("passages", as_objects(passages)),
            passage_rows=longer("passage_rows", len(self.texts) + rows),
            vectors=longer("vectors", vectors),
            earlier_words=vars(self).get("_words", self.earlier_words),
        )
        is_usable = is_filled(vectors) if self.lexical_weight == 0 else is_text(passages)
        vars(grown).update(_room=room, _usable=longer("_usable", is_usable))
        if taken is not None:
            taken.update(ids)
            vars(grown)["id_set"] = taken
        return grown

    def keeping(self, stays: NDArray[np.bool_]) -> Self:
        passages = np.flatnonzero(stays[self.passage_rows])
        return dataclasses.replace(
            self,
            texts=self.texts[stays],
            ids=None if self.ids is None else self.ids[stays],
            passages=self.passages[passages],
            passage_rows=np.cumsum(stays)[self.passage_rows[passages]] - 1,
            vectors=self.vectors[passages],
            earlier_words=None,
        )

    def listed(self, name: str) -> Any:
        """Return the texts, the ids or the passages as a list, which is made only once."""
        lists, values = vars(self).setdefault("_lists", {}), getattr(self, name)
        if name not in lists:
            lists[name] = None if values is None else values.tolist()
        return lists[name]

    def name(self, row: int) -> Any:
        return row if self.ids is None else self.ids[row]

    @functools.cached_property
    def id_set(self) -> set[Any]:
        return set(self.ids)

    # Built by the first search, so that looking for duplicates does not pay for it.
    @functools.cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self.passages, self.scoring, self.earlier_words)

    @functools.cached_property
    def _usable(self) -> Any:
        is_pure = self.lexical_weight == 0
        return is_filled(self.vectors) if is_pure else is_text(self.passages.tolist())

    def _best(self, texts: list[str], k: int, usable: NDArray[np.bool_], verbose: bool) -> Nearest:
        """Return each query's best passages, of different texts, and their scores."""
        k, vectors = min(k, len(self.texts)), unit_vectors(self.encoder, texts, "encode_query")
        if self.lexical_weight == 0:
            passages, cosines = nearest_rows(vectors, self.vectors, usable, k, verbose)
            passages[~is_filled(vectors)] = -1
            return passages, np.clip(cosines, -1, 1)
        with lock_of(self):  # Requests that come together would each build their own.
            words = self._words
        vocabulary, term_weights, blocks = words.read(texts)
        if isinstance(self.lexical_weight, str):
            trust = self.scoring.most_cosine_weight(words.corpus), self.scoring.is_multilingual
            weights = cosine_weights(self.encoder, *trust, vocabulary, term_weights)
        else:
            weights = np.full(len(texts), 1 - self.lexical_weight)
        queries = vectors, weights.astype(np.float32), blocks, self.scoring.is_multilingual
        passages, scores = best_passages(
            *queries, self.vectors, self.passage_rows, usable, k, verbose
        )
        passages[~is_text(texts)] = -1
        return passages, np.clip(scores, 0, 1)

    def _best_for_long(self, text: str, k: int, usable: NDArray[np.bool_]) -> Nearest:
        """Score each text for the whole query and, on average, its passages; keep the higher.

        No one passage holds all of a long query, not even in the text that equals it.
        """
        asked = [*filter(str.strip, cut(text)), text]
        found, scores = self._best(asked, max(k, _TEXTS_PER_QUERY_PASSAGE), usable, False)
        is_whole = np.nonzero(found >= 0)[0] == len(asked) - 1
        found, scores = found[found >= 0], scores[found >= 0]
        order = np.argsort(-scores)
        rows, firsts = np.unique(self.passage_rows[found[order]], return_index=True)
        places = rows.searchsorted(self.passage_rows[found])
        means = np.bincount(places, scores * ~is_whole) / (len(asked) - 1)
        totals = np.maximum(means, np.bincount(places, scores * is_whole))
        best = np.argsort(-totals, kind="stable")[:k]
        return found[order][firsts][best], totals[best].astype(np.float32)

    def _match(self, passage: int, score: float) -> Match:
        row, text = int(self.passage_rows[passage]), self.passages[passage]
        match = Match(self.name(row), score)
        match.start, match.end = 0, len(text)
        if len(text) < len(self.texts[row]):
            start = sum(map(len, self.passages[self.passage_rows.searchsorted(row) : passage]))
            match.end = start + len(text.rstrip())
            match.start = match.end - len(text.strip())
        return match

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
        if self.lexical_weight == "auto":
            scores = self.scoring.levelled(scores, self._words.corpus)
        if reranker is not None:
            passages, scores = self._reranked(reranker, texts, passages)
        if min_score is not None:
            passages[scores < min_score - ROUNDING] = -1
        return [
            [self._match(at, score) for at, score in zip(*result, strict=True) if at >= 0]
            for result in zip(passages[:, :k].tolist(), scores[:, :k].tolist(), strict=True)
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

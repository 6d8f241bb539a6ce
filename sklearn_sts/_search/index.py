"""A collection of texts, encoded once and queried many times."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import check_scalar

from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.validation import check_not_empty
from sklearn_sts._duplicates.groups import DuplicateGroup, Finder
from sklearn_sts._index.encoding import builtin_checksum, check_texts_or_missing, unit_vectors
from sklearn_sts._index.locks import lock_of
from sklearn_sts._index.reranking import check_min_score
from sklearn_sts._index.scoring import Scoring
from sklearn_sts._index.snapshot import Snapshot, as_objects, default_encoder
from sklearn_sts._search.ids import as_mask, check_ids

_FORMAT_2_SCORING = Scoring(1.5, 0.75, 0, 0.4, 0.4, chance_growth=0, short_text_growth=0)
_LISTS = "texts", "ids", "passages"


@dataclass(eq=False, repr=False)
class SimilarityIndex(Estimator):
    """Encode a corpus once, then search it, change it or find duplicates in it.

    A text's score for a query is a weighted mean of two parts: BM25 on words and their near
    spellings, as a share of what the query would score against itself, and the cosine of their
    vectors. It lies between 0 and 1, and needs no language setting. A text of over 3,000
    characters gets the score of its best passage.

    Threads can share an index. A search sees the corpus as it was before or after any `fit`, `add`
    or `remove`, never in between, and one of those that fails or is interrupted changes nothing.

    Parameters
    ----------
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, of which a clone is fitted on the corpus;
        or the Hub name or folder of a model. Its ``encode_query`` and ``encode_document`` are
        used if it has them. None is ``ContextEncoder(spelling=0)`` for search, and
        `SIFTransformer` for duplicates.
    lexical_weight : float or "auto", default="auto"
        The weight of words and spelling, from 0 to 1; the cosine has the rest. "auto" is about
        0.5, more for a code or a word that the encoder lacks, and allows for chance matches. 0
        gives the pure cosine of whole texts, from -1 to 1.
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

    # A method reads `_snapshot` once, and a change replaces it in one step, under a lock.
    texts_ = property(lambda self: self._snapshot.listed("texts"))
    ids_ = property(lambda self: self._snapshot.listed("ids"))
    passages_ = property(lambda self: self._snapshot.listed("passages"))
    passage_rows_ = property(lambda self: self._snapshot.passage_rows)
    vectors_ = property(lambda self: self._snapshot.vectors)
    encoder_ = property(lambda self: self._snapshot.encoder)

    encoder: Any = None
    _: KW_ONLY
    lexical_weight: float | str = "auto"
    verbose: bool = True

    def _defaults(self) -> dict[str, Any]:
        return {"encoder": default_encoder()}

    def __sklearn_is_fitted__(self) -> bool:
        return "_snapshot" in vars(self)

    def _fitted(self) -> Snapshot:
        self._check_fitted("_snapshot")
        return self._snapshot

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if (snapshot := state.pop("_snapshot", None)) is None:
            return state
        is_builtin = snapshot.is_builtin_encoder
        state |= {f"{name}_": snapshot.listed(name) for name in _LISTS}
        return state | {
            "passage_rows_": snapshot.passage_rows,
            "vectors_": snapshot.vectors,
            "encoder_": None if is_builtin else snapshot.encoder,
            "_checksum": builtin_checksum() if is_builtin else None,
            "_lexical_weight": snapshot.lexical_weight,
            "_scoring": snapshot.scoring._asdict(),
            "_encoder_for_duplicates": None if snapshot.is_default_encoder else snapshot.encoder,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "texts_" not in vars(self):
            return
        take = self.__dict__.pop
        texts, ids, passages = (as_objects(take(f"{name}_")) for name in _LISTS)
        vectors, encoder = take("vectors_"), take("encoder_")
        if checksum := take("_checksum", None):
            encoder = default_encoder().fit([""])
            if checksum != builtin_checksum() and len(passages):
                vectors = unit_vectors(encoder, passages.tolist())
        columns = texts, ids, passages, take("passage_rows_"), vectors
        scoring = take("_lexical_weight"), Scoring(**take("_scoring", _FORMAT_2_SCORING._asdict()))
        is_default = take("_encoder_for_duplicates") is not encoder
        self._snapshot = Snapshot(*columns, encoder, *scoring, is_default, bool(checksum))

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
            The texts. Blank and missing ones match nothing.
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
        texts = list(check_texts_or_missing(X, "The corpus"))
        check_not_empty(len(texts))
        ids = None if ids is None else check_ids(ids, len(texts), taken=set())
        with lock_of(self):
            self._snapshot = Snapshot.of(texts, self.encoder, self.lexical_weight, ids)
        return self

    def add(self, texts: Any, *, ids: Any = None) -> Self:
        """Append texts, at a cost that is on average in proportion to their size.

        Results are then those of a new fit, except that an encoder which learns from its corpus
        keeps what it learned.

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
        texts = list(check_texts_or_missing(texts, "texts"))
        with lock_of(self):
            snapshot = self._fitted()
            if (ids is None) != (snapshot.ids is None):
                has = "has no ids" if snapshot.ids is None else "has ids"
                raise ValueError(f"This index {has}; give ids to both fit and add, or to neither.")
            if snapshot.ids is not None:
                ids = check_ids(ids, len(texts), taken=snapshot.id_set)
            self._snapshot = snapshot.adding(texts, ids) if texts else snapshot
        return self

    def remove(self, ids: Any) -> Self:
        """Take texts out. Results are then those of an index that never held them.

        The next search counts all the words again, so remove in batches.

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
        with lock_of(self):
            snapshot = self._fitted()
            self._snapshot = snapshot.keeping(~as_mask(ids, "ids", snapshot))
        return self

    def search(
        self,
        queries: Any,
        k: int = 10,
        *,
        min_score: float | None = None,
        among: Any = None,
        reranker: Any = None,
    ) -> Any:
        """Find the texts that match each query best. Blank and missing texts match nothing.

        Parameters
        ----------
        queries : str, or sequence of str
            One query or several. A query's results do not depend on the others.
        k : int, default=10
            The most matches per query.
        min_score : float, default=None
            Leave out matches that score less; 0.15 turns off-topic queries away. With a `reranker`,
            it applies to that one's scores.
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
            Named tuples of `row` and `score`, best first. Their attributes `start` and `end` give
            the place of the best passage in its text.
        """
        snapshot, is_one = self._fitted(), isinstance(queries, str)
        check_scalar(k, "k", Integral, min_val=1)
        check_min_score(min_score, reranker)
        texts = [queries] if is_one else check_texts_or_missing(queries, "queries")
        is_chosen = None if among is None else as_mask(among, "among", snapshot)
        found = snapshot.search(texts, int(k), min_score, is_chosen, reranker, self.verbose)
        return found[0] if is_one else found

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
            no limit on copies, and is 0.3 for a reranker's candidates and otherwise 0.95.
        strict : bool, default=None
            True finds only copies: texts that differ in nothing but the way of typing, such as
            spacing, closing punctuation, the case of ordinary words, a contraction, the form of a
            number or a sure misspelling. False also goes by cosine, leaving out text that most rows
            share. None is True, unless there is a `reranker`.
        reranker : fitted pair model or callable, default=None
            Decides which of each text's ten nearest earlier texts it repeats, and gives the scores.
            A callable, such as `similarity`, takes two lists of texts. With ``strict=True``, it can
            only turn copies down.
        min_score : float, default=None
            The least score that `reranker` accepts. None is a classifier's own `predict`, 4 for
            `similarity`, and 80% of a regressor's `score_range_`.

        Returns
        -------
        list of DuplicateGroup
            A `representative` is a row of the corpus; `duplicates` are positions in `texts`, if
            given. Rows of the corpus are ids, if it has them.
        """
        snapshot = self._fitted()
        others = None if texts is None else check_texts_or_missing(texts, "texts")
        # The thresholds of `find_duplicates` are chosen for its own default encoder.
        finder = Finder(
            snapshot.listed("texts"), threshold, strict, reranker, min_score, verbose=self.verbose
        )
        if not snapshot.is_default_encoder:
            # Duplicates are compared whole, and with no difference between query and document.
            are_whole = len(snapshot.passages) == len(snapshot.texts)
            finder.encoder, finder.is_fitted = snapshot.encoder, True
            if are_whole and not hasattr(snapshot.encoder, "encode_document"):
                finder.vectors = snapshot.vectors
        name = snapshot.name
        return [
            DuplicateGroup(name(first), list(map(name, rows)) if others is None else rows, scores)
            for first, rows, scores in finder.groups(others)
        ]

"""Search and de-duplication in one call."""

from typing import Any

from sklearn_sts._core.validation import check_flat_texts
from sklearn_sts._search.duplicates import DuplicateGroup
from sklearn_sts._search.index import DEFAULT_THRESHOLD, SimilarityIndex


def search(
    queries: Any,
    corpus: Any,
    k: int = 10,
    *,
    encoder: Any = None,
    reranker: Any = None,
    algorithm: str = "auto",
) -> Any:
    """Find the texts of a corpus that are nearest to each query.

    To query the same corpus again, use `SimilarityIndex`.

    Parameters
    ----------
    queries, k, reranker
        As in `SimilarityIndex.search`.
    corpus : sequence of str
        The texts to search.
    encoder, algorithm
        As in `SimilarityIndex`.

    Returns
    -------
    list of Match, or one such list per query
        Named tuples of `row` and `score`, best first.

    Examples
    --------
    >>> from sklearn_sts import search
    >>> [match.row for match in search("a sleepy kitten", ["Stocks fell.", "A cat sleeps."])]
    [1, 0]
    """
    # A blank text matches nothing, just as an empty corpus must.
    texts = check_flat_texts(corpus, "corpus") or [""]
    return (
        SimilarityIndex(encoder, algorithm=algorithm)
        .fit(texts)
        .search(queries, k, reranker=reranker)
    )


def find_duplicates(
    texts: Any,
    reference: Any = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    strict: bool = True,
    encoder: Any = None,
    reranker: Any = None,
    min_score: float | None = None,
    algorithm: str = "auto",
) -> list[DuplicateGroup]:
    """Find texts that say the same as an earlier text, or as one in another collection.

    The defaults favour precision. Every duplicate is close to its own representative, so there
    are no chains. Blank texts match nothing; texts that differ only in case or spacing always do.

    Parameters
    ----------
    texts : sequence of str
        The collection.
    reference : sequence of str, default=None
        Look for each text here, and not among the other texts.
    threshold : float, default=0.95
        The least cosine, from 0 to 1. The default was chosen for the built-in vectors.
    strict : bool, default=True
        Keep apart texts that differ in a number, unit, date or negation, that hold antonyms, or
        whose shared words come in another order.
    encoder, algorithm
        As in `SimilarityIndex`.
    reranker : fitted pair model, default=None
        Must also accept each pair, and supplies the scores. Lower `threshold` to give it more say.
    min_score : float, default=None
        The least score that `reranker` accepts. None is a probability of 0.5 for a classifier's
        second class, and 80% of a regressor's `score_range_`.

    Returns
    -------
    list of DuplicateGroup
        Named tuples of `representative` (a position in `reference`, if given), `duplicates`
        (positions in `texts`) and their `scores`. Deleting all `duplicates` leaves one of each.

    Examples
    --------
    >>> from sklearn_sts import find_duplicates
    >>> find_duplicates(["Take 5 mg daily.", "Take 50 mg daily.", "take 5 mg  daily."])
    [DuplicateGroup(representative=0, duplicates=[2], scores=[1.0])]
    """
    texts = check_flat_texts(texts, "texts")
    corpus = texts if reference is None else check_flat_texts(reference, "reference")
    index = SimilarityIndex(encoder, algorithm=algorithm).fit(corpus or [""])
    return index.find_duplicates(
        None if reference is None else texts,
        threshold=threshold,
        strict=strict,
        reranker=reranker,
        min_score=min_score,
    )

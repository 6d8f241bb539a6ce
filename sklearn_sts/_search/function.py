"""Search in one call."""

from typing import Any

from sklearn_sts._index.encoding import check_texts_or_missing
from sklearn_sts._search.index import SimilarityIndex


def search(
    queries: Any,
    corpus: Any,
    k: int = 10,
    *,
    min_score: float | None = None,
    encoder: Any = None,
    lexical_weight: float | str = "auto",
    reranker: Any = None,
) -> Any:
    """Find the texts of a corpus that match each query best, by words, spelling and meaning.

    A score is a weighted mean of BM25 on words and their near spellings, and the cosine of the
    texts' vectors. It lies between 0 and 1, and needs no language setting. A long text gets the
    score of its best passage.

    Parameters
    ----------
    queries : str, or sequence of str
        One query or several. A query's results do not depend on the others.
    corpus : sequence of str
        The texts to search. Blank and missing ones match nothing.
    k : int, default=10
        The most matches per query.
    min_score : float, default=None
        Leave out matches that score less; 0.15 turns off-topic queries away. With a `reranker`,
        it applies to that one's scores.
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, of which a clone is fitted on the corpus;
        or the Hub name or folder of a model. None is ``ContextEncoder(spelling=0)``.
    lexical_weight : float or "auto", default="auto"
        The weight of words and spelling, from 0 to 1; the cosine has the rest. "auto" is about
        0.5, more for a code or a word that the encoder lacks, and allows for chance matches. 0
        gives the pure cosine of whole texts, from -1 to 1.
    reranker : fitted pair model or callable, default=None
        Scores (query, passage) for the best ``5 * k`` texts, and orders them. A classifier gives
        its probability of a match. A callable, such as `similarity`, takes two lists of texts.

    Returns
    -------
    list of Match, or one such list per query
        Named tuples of `row`, a position in `corpus`, and `score`, best first. Their attributes
        `start` and `end` give the place of the best passage in its text.

    See Also
    --------
    SimilarityIndex : Encodes a corpus once, for many queries.
    fuzzy_join : Joins two frames on similar texts.
    find_duplicates : Groups texts that say the same.

    Examples
    --------
    >>> from sklearn_sts import search
    >>> [match.row for match in search("a sleepy kitten", ["Stocks fell.", "A cat sleeps."])]
    [1, 0]
    """
    # A blank text matches nothing, just as an empty corpus must.
    texts = check_texts_or_missing(corpus, "corpus") or [""]
    index = SimilarityIndex(encoder, lexical_weight=lexical_weight)
    return index.fit(texts).search(queries, k, min_score=min_score, reranker=reranker)

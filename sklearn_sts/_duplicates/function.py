"""De-duplication in one call."""

from typing import Any

from sklearn_sts._duplicates.groups import DuplicateGroup, Finder
from sklearn_sts._index.encoding import check_texts_or_missing


def find_duplicates(
    texts: Any,
    reference: Any = None,
    *,
    threshold: float | None = None,
    strict: bool | None = None,
    encoder: Any = None,
    reranker: Any = None,
    min_score: float | None = None,
) -> list[DuplicateGroup]:
    """Find texts that repeat an earlier text, or one in another collection.

    By default, it finds copies and makes no guess. For texts that say the same in other words, pass
    ``reranker=similarity``. Every duplicate matches its own representative, so there are no chains.

    Parameters
    ----------
    texts : sequence of str
        The collection. Blank and missing texts match nothing.
    reference : sequence of str, default=None
        Look for each text here, and not among the other texts.
    threshold : float, default=None
        The least cosine of a duplicate and its representative, above 0 and up to 1. None sets no
        limit on copies, and is 0.3 for a reranker's candidates and otherwise 0.95.
    strict : bool, default=None
        True finds only copies: texts that differ in nothing but the way of typing, such as spacing,
        closing punctuation, the case of ordinary words, a contraction, the form of a number or a
        sure misspelling. False also goes by cosine, leaving out text that most rows share. None is
        True, unless there is a `reranker`.
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, of which a clone is fitted on the corpus;
        or the Hub name or folder of a model. It gives the cosines, on which the search for copies
        does not depend. None is ``SIFTransformer(n_components=0)``.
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
        Named tuples of `representative` (a position in `reference`, if given), `duplicates`
        (positions in `texts`) and their `scores`, which are cosines or the reranker's. Deleting
        all `duplicates` leaves one of each.

    See Also
    --------
    SimilarityIndex : Keeps a collection's vectors, for search and repeated calls.
    ParaphraseClassifier : Learns a reranker from labelled pairs.

    Examples
    --------
    >>> from sklearn_sts import find_duplicates
    >>> find_duplicates(["Take 5 mg daily.", "Take 50 mg daily.", "take 5 mg  daily."])
    [DuplicateGroup(representative=0, duplicates=[2], scores=[1.0])]
    """
    texts = check_texts_or_missing(texts, "texts")
    known = texts if reference is None else check_texts_or_missing(reference, "reference")
    finder = Finder(known, threshold, strict, reranker, min_score, encoder)
    return finder.groups(None if reference is None else texts)

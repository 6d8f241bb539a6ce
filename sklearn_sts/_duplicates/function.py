"""De-duplication in one call."""

from typing import Any

from sklearn_sts._duplicates.groups import Corpus, DuplicateGroup, Settings, group_duplicates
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
    """Find texts that say the same as an earlier text, or as one in another collection.

    By default, any difference that is not known to be harmless keeps two texts apart. For free
    paraphrases, pass a `reranker` or ``strict=False``. Every duplicate matches its own
    representative, so there are no chains.

    Parameters
    ----------
    texts : sequence of str
        The collection. Blank and missing texts match nothing.
    reference : sequence of str, default=None
        Look for each text here, and not among the other texts.
    threshold : float, default=None
        The least cosine of a duplicate and its representative, above 0 and up to 1. None sets no
        limit under the strict rule, and is 0.5 for a reranker's candidates and otherwise 0.95.
    strict : bool, default=None
        True merges two texts only if each difference is harmless: case, spacing, closing
        punctuation, a contraction, the form of a number, a misspelling, a filler, a close synonym
        or the order of whole sentences. False goes by cosine, leaving out text that most rows
        share. None is True, unless there is a `reranker`.
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, of which a clone is fitted on the corpus;
        or the Hub name or folder of a model. It gives the cosines, which the strict rule itself
        does not use. None is ``SIFTransformer(n_components=0)``.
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
    settings = Settings(threshold, strict, reranker, min_score)
    texts = check_texts_or_missing(texts, "texts")
    known = texts if reference is None else check_texts_or_missing(reference, "reference")
    return group_duplicates(Corpus(known, encoder), None if reference is None else texts, settings)

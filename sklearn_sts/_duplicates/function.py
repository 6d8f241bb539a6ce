"""De-duplication in one call."""

from typing import Any

from sklearn_sts._duplicates.groups import DuplicateGroup, Finder
from sklearn_sts._duplicates.records import group_rows
from sklearn_sts._index.encoding import check_texts_or_missing
from sklearn_sts._records.cells import Strings, as_strings, frame_library


def _columns(frame: Any, name: str, names: list[Any]) -> list[Strings]:
    """Return a frame's columns of some names, or else its one column."""
    if not frame_library(frame):
        columns = {None: check_texts_or_missing(frame, name)}
    elif len(set(frame.columns)) < max(len(frame.columns), 1):
        raise ValueError(
            f"{name} needs columns, with distinct names; it has {list(frame.columns)}."
        )
    else:
        columns = {label: frame[label] for label in frame.columns}
    labels = list(columns) if len(columns) == len(names) == 1 else names
    if missing := [label for label in labels if label not in columns]:
        raise ValueError(f"{name} must be a frame with the columns of texts; it lacks {missing}.")
    return [as_strings(columns[label], f"Column {label!r} of {name}") for label in labels]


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
    """Find texts or records that repeat an earlier one, or one in another collection.

    By default, it finds copies and makes no guess. For texts that say the same in other words, pass
    ``reranker=similarity``. For records that are the same thing, pass a frame and ``strict=False``.

    Parameters
    ----------
    texts : sequence of str, or pandas or polars DataFrame
        The collection. Blank and missing texts match nothing. Rows are copies if each cell is.
    reference : sequence of str, or DataFrame, default=None
        Look for each text here, and not among the others. Several columns go by their names.
    threshold : float, default=None
        The least cosine of a duplicate and its representative, above 0 and up to 1. None sets no
        limit on copies, and is 0.3 for a reranker's candidates and otherwise 0.95.
    strict : bool, default=None
        True finds only copies: texts that differ in nothing but the way of typing, such as spacing,
        closing punctuation, the case of ordinary words, a contraction, the form of a number or a
        sure misspelling. False compares the rows of a frame as `fuzzy_join` does; texts, and rows
        with a `threshold` or `encoder`, go by cosine. None is True, unless there is a `reranker`.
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
        `similarity`, and 80% of a regressor's `score_range_`. Between records, it is the least
        confidence, and None is 0.5.

    Returns
    -------
    list of DuplicateGroup
        Named tuples of `representative` (a position in `reference`, if given), `duplicates`
        (positions in `texts`) and their `scores`, which are cosines, confidences or the reranker's.
        Deleting all `duplicates` leaves one of each.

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
    options: Any = {"threshold": threshold, "strict": strict, "encoder": encoder}
    options |= {"reranker": reranker, "min_score": min_score}
    if frame_library(texts):
        names = list(texts.columns)
        others = None if reference is None else _columns(reference, "reference", names)
        return group_rows(_columns(texts, "texts", names), others, **options)
    texts = check_texts_or_missing(texts, "texts")
    known = texts if reference is None else check_texts_or_missing(reference, "reference")
    return Finder(known, **options).groups(None if reference is None else texts)

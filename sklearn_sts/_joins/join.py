"""Joining two frames on similar texts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklearn_sts._core.batching import distinct
from sklearn_sts._index.reranking import accepted_scores, check_min_score
from sklearn_sts._index.snapshot import Match, Snapshot

_SCORE_COLUMN, SUFFIX = "match_score", "_right"
# How many rows a reranker judges for each key, and how many a key may fall back on.
_N_CANDIDATES = 10


def _judged(
    reranker: Any,
    min_score: float | None,
    keys: list[str],
    known: list[str],
    found: list[list[Match]],
) -> list[list[Match]]:
    """Return the candidates that the reranker accepts, with its scores, best first."""
    pairs = [(key, known[row]) for key, near in zip(keys, found, strict=True) for row, _ in near]
    verdicts = iter(accepted_scores(reranker, pairs, min_score).tolist())
    judged = ([Match(row, next(verdicts)) for row, _ in near] for near in found)
    return [
        sorted((match for match in near if match.score > -np.inf), key=lambda match: -match.score)
        for near in judged
    ]


def _one_to_one(candidates: list[list[Match]]) -> list[Match | None]:
    """Pair rows from the highest score down, as long as both are free."""
    chosen: list[Match | None] = [None] * len(candidates)
    offers = [(left, match) for left, near in enumerate(candidates) for match in near]
    taken = set()
    for left, match in sorted(offers, key=lambda offer: -offer[1].score):
        if chosen[left] is None and match.row not in taken:
            chosen[left] = match
            taken.add(match.row)
    return chosen


def match_keys(
    left: list[str],
    right: list[str],
    *,
    min_score: float | None,
    one_to_one: bool,
    encoder: Any,
    reranker: Any,
) -> list[Match | None]:
    """Return the match in `right` of each text of `left`, or None."""
    check_min_score(min_score, reranker)
    if not any(map(str.strip, right)):
        return [None] * len(left)
    keys, places = distinct(left)
    k = _N_CANDIDATES if one_to_one or reranker is not None else 1
    index = Snapshot.of(right, encoder)
    if reranker is None:
        found = index.search(keys, k, min_score)
    else:
        found = _judged(reranker, min_score, keys, right, index.search(keys, k))
    candidates = [found[place] for place in places]
    if one_to_one:
        return _one_to_one(candidates)
    return [near[0] if near else None for near in candidates]


def _as_key(cell: Any) -> str:
    # pandas reads 1998 as 1998.0 if its column has gaps.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def _keys(frame: Any, columns: list[Any], side: str) -> list[str]:
    """Join the cells that each row has in some columns."""
    for column in columns:
        if (count := list(frame.columns).count(column)) != 1:
            raise ValueError(
                f"{side} has {count} columns named {column!r}; it has {list(frame.columns)!r:.400}."
            )
    rows = zip(*(frame[column].to_list() for column in columns), strict=True)
    return [" ".join(_as_key(cell) for cell in row if pd.isna(cell) is not True) for row in rows]


def added_names(left: Iterable[Any], right: Iterable[Any]) -> list[Any]:
    """Name the right table's columns and the score, so that none hides another."""
    used, names = set(left), []
    for name in [*right, _SCORE_COLUMN]:
        while name in used:
            name = f"{name}{SUFFIX}"
        used.add(name)
        names.append(name)
    return names


def _join_pandas(left: Any, right: Any, rows: list[int | None], scores: NDArray[Any]) -> Any:
    names = added_names(left.columns, right.columns)
    added = right.reset_index(drop=True).set_axis(names[:-1], axis=1)
    if None in rows:  # A gap would turn whole numbers into floats, and round long ids.
        for name in added.select_dtypes(["integer", "bool"], exclude="timedelta"):
            added[name] = added[name].convert_dtypes()
    added = added.reindex([-1 if row is None else row for row in rows])
    added[names[-1]] = scores
    return pd.concat([left, added.set_axis(left.index)], axis=1)


def _join_polars(left: Any, right: Any, rows: list[int | None], scores: NDArray[Any]) -> Any:
    import polars as pl

    positions = pl.Series(rows, dtype=pl.UInt32)
    columns = [column.gather(positions) for column in right] + [pl.Series(scores, nan_to_null=True)]
    return left.with_columns(
        map(pl.Series.alias, columns, added_names(left.columns, right.columns))
    )


def _library(frame: Any) -> str:
    classes = [kind for kind in type(frame).__mro__ if kind.__name__ == "DataFrame"]
    return classes[-1].__module__.partition(".")[0] if classes else ""


def fuzzy_join(
    left: Any,
    right: Any,
    on: Any,
    *,
    right_on: Any = None,
    min_score: float | None = None,
    one_to_one: bool = False,
    encoder: Any = None,
    reranker: Any = None,
) -> Any:
    """Add to each row of a frame the row of another whose text matches it best.

    Parameters
    ----------
    left, right : pandas or polars DataFrame
        Two frames of the same library.
    on : column name, or list of them
        The key. Several columns are read as one text, without their missing cells. A row with no
        key at all is kept, and matches nothing.
    right_on : column name, or list of them, default=None
        The key of `right`, if it differs from `on`.
    min_score : float, default=None
        The least score of a match, from 0 to 1 or on the scale of `reranker`. None gives every row
        its best match, however poor. With a `reranker`, None is a classifier's own `predict`, 4
        for `similarity`, and 80% of a regressor's `score_range_`.
    one_to_one : bool, default=False
        Use each row of `right` at most once. The highest scores choose first, and a row whose ten
        best matches are all taken gets none.
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, of which a clone is fitted on the keys of
        `right`; or the Hub name or folder of a model. None is ``ContextEncoder(spelling=0)``.
    reranker : fitted pair model or callable, default=None
        Judges (left key, right key) for each row's ten best matches, and gives the scores. A
        callable, such as `similarity`, takes two lists of texts.

    Returns
    -------
    DataFrame
        The rows of `left`, in order and with their index, then the columns of `right` and
        ``match_score``, which are missing where nothing matched. A name that is taken gets
        ``_right``.

    See Also
    --------
    SimilarityIndex : Gives the scores, and several matches for each text.
    find_duplicates : Finds texts that say the same.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_sts import fuzzy_join
    >>> orders = pd.DataFrame({"firm": ["Acme Corp.", "Initech", "Globx Industries"]})
    >>> firms = pd.DataFrame({"firm": ["Globex Industries", "ACME Corporation"], "id": [1, 2]})
    >>> fuzzy_join(orders, firms, "firm", min_score=0.3)["id"].tolist()
    [2, <NA>, 1]
    """
    join = {"pandas": _join_pandas, "polars": _join_polars}.get(_library(left))
    if join is None or _library(right) != _library(left):
        raise TypeError(
            "left and right must both be pandas DataFrames or both polars DataFrames, got "
            f"{type(left)} and {type(right)}."
        )
    on, right_on = (
        list(columns) if isinstance(columns, list | tuple) else [columns]
        for columns in (on, on if right_on is None else right_on)
    )
    if not on or not right_on:
        raise ValueError("Name at least one column to join on.")
    matches = match_keys(
        _keys(left, on, "left"),
        _keys(right, right_on, "right"),
        min_score=min_score,
        one_to_one=one_to_one,
        encoder=encoder,
        reranker=reranker,
    )
    rows = [None if match is None else match.row for match in matches]
    return join(
        left, right, rows, np.array([match.score if match else np.nan for match in matches])
    )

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


def _keys(frame: Any, on: Any, side: str) -> list[str]:
    """Join the cells that each row has in one column or several."""
    names = list(frame.columns)
    # Under columns of several levels, a tuple is one name.
    is_one = not pd.api.types.is_list_like(on) or (isinstance(on, tuple) and on in names)
    columns = [on] if is_one else list(on)
    if not columns:
        raise ValueError("Name at least one column to join on.")
    for column in columns:
        if (count := names.count(column)) != 1:
            raise ValueError(f"{side} has {count} columns named {column!r}; it has {names!r:.400}.")
    rows = zip(*(frame[column].to_list() for column in columns), strict=True)
    return [" ".join(_as_key(cell) for cell in row if pd.isna(cell) is not True) for row in rows]


def added_names(left: Iterable[Any], right: Iterable[Any], score: Any = _SCORE_COLUMN) -> list[Any]:
    """Name the right table's columns and the score, so that none hides another."""
    used, names = set(left), []
    for name in [*right, score]:
        while name in used:
            is_nested = isinstance(name, tuple)
            name = (f"{name[0]}{SUFFIX}", *name[1:]) if is_nested else f"{name}{SUFFIX}"
        used.add(name)
        names.append(name)
    return names


def _with_room_for_gaps(column: Any) -> Any:
    """Return a column in a type with a gap of its own; floats would round long ids."""
    if isinstance(column.dtype, pd.SparseDtype) and column.dtype.subtype.kind in "iub":
        column = column.sparse.to_dense()
    return column.convert_dtypes() if column.dtype.kind in "iub" else column


def _join_pandas(left: Any, right: Any, rows: list[int | None], scores: NDArray[Any]) -> Any:
    n_levels = left.columns.nlevels
    if right.columns.nlevels != n_levels:
        raise ValueError("The columns of left and right must have the same number of levels.")
    # A named index, such as an id, is data too. It comes last, so that columns keep their names.
    labels = [name for name in right.index.names if name is not None and name not in right.columns]
    columns = [column for _, column in right.items()]
    columns += [pd.Series(right.index.get_level_values(name)) for name in labels]
    labels = [f"{name}{SUFFIX}" if name in left.index.names else name for name in labels]
    padding = [""] * (n_levels - 1)
    *labels, score = [(name, *padding) if padding else name for name in [*labels, _SCORE_COLUMN]]
    if None in rows:
        columns = list(map(_with_room_for_gaps, columns))
    columns = [column.reset_index(drop=True) for column in columns]
    added = pd.concat(columns, axis=1, ignore_index=True)
    added = added.reindex([-1 if row is None else row for row in rows])
    added[len(columns)] = scores
    added.columns = pd.Index(added_names(left.columns, [*right.columns, *labels], score))
    joined = pd.concat([left, added.set_axis(left.index)], axis=1)
    return joined.rename_axis(columns=left.columns.names)


def _join_polars(left: Any, right: Any, rows: list[int | None], scores: NDArray[Any]) -> Any:
    import polars as pl

    positions = pl.Series(rows, dtype=pl.UInt32)
    # Most of polars takes a name such as "*" or "^a$" for a pattern.
    columns = [column.alias("").gather(positions) for column in right]
    columns.append(pl.Series(scores, nan_to_null=True))
    names = added_names(left.columns, right.columns)
    return left.hstack(list(map(pl.Series.alias, columns, names)))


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
        The rows of `left`, in order and with their index, then the columns of `right`, its index
        if that has a name, and ``match_score``. These are missing where nothing matched. A name
        that is taken gets ``_right``.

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
    matches = match_keys(
        _keys(left, on, "left"),
        _keys(right, on if right_on is None else right_on, "right"),
        min_score=min_score,
        one_to_one=one_to_one,
        encoder=encoder,
        reranker=reranker,
    )
    rows = [None if match is None else match.row for match in matches]
    return join(
        left, right, rows, np.array([match.score if match else np.nan for match in matches])
    )

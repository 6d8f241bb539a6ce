"""Joining two frames on keys that are written differently."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from sklearn_sts._joins.matches import Matcher, with_unmatched
from sklearn_sts._records.candidates import Pairs
from sklearn_sts._records.cells import Strings, as_rows, as_strings, frame_library

_SCORE_COLUMN, SUFFIX = "match_score", "_right"


def column_names(frame: Any, on: Any) -> list[Any]:
    """Read one name or several. Under columns of several levels, a tuple is one name."""
    is_one = not pd.api.types.is_list_like(on) or (
        isinstance(on, tuple) and on in list(frame.columns)
    )
    return [] if on is None else [on] if is_one else list(on)


def key_rows(columns: list[Strings], exact: list[Strings], n_others: int) -> Strings:
    """Return a side's rows. If the other side has more or fewer columns, each is one text."""
    if not columns:
        raise ValueError("Name at least one column to join on.")
    if len(columns) != n_others:
        texts = [" ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]
        columns = [np.array(texts, object)]
    return as_rows(columns, exact)


def frame_keys(frame: Any, side: str, on: Any, exact: Any, n_others: int) -> Strings:
    names = list(frame.columns)

    def cells(name: Any) -> Strings:
        if (count := names.count(name)) != 1:
            raise ValueError(f"{side} has {count} columns named {name!r}; it has {names!r:.400}.")
        return as_strings(frame[name], f"Column {name!r} of {side}")

    compared, equal = (list(map(cells, column_names(frame, some))) for some in (on, exact))
    return key_rows(compared, equal, n_others)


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


def join_pandas(left: Any, right: Any, matches: Pairs, has_gaps: bool = False) -> Any:
    firsts, rows, scores = with_unmatched(matches, len(left))
    left = left.iloc[firsts]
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
    if has_gaps or -1 in rows:
        columns = list(map(_with_room_for_gaps, columns))
    columns = [column.reset_index(drop=True) for column in columns]
    added = pd.concat(columns, axis=1, ignore_index=True).reindex(rows)
    added[len(columns)] = scores
    added.columns = pd.Index(added_names(left.columns, [*right.columns, *labels], score))
    joined = pd.concat([left, added.set_axis(left.index)], axis=1)
    return joined.rename_axis(columns=left.columns.names)


def _join_polars(left: Any, right: Any, matches: Pairs) -> Any:
    import polars as pl

    firsts, rows, scores = with_unmatched(matches, len(left))
    positions = pl.Series(rows).replace(-1, None)
    # Most of polars takes a name such as "*" or "^a$" for a pattern.
    columns = [column.alias("").gather(firsts) for column in left]
    columns += [column.alias("").gather(positions) for column in right]
    columns.append(pl.Series(scores, nan_to_null=True))
    names = [*left.columns, *added_names(left.columns, right.columns)]
    return pl.DataFrame(list(map(pl.Series.alias, columns, names)))


def fuzzy_join(
    left: Any,
    right: Any,
    on: Any,
    *,
    right_on: Any = None,
    exact: Any = None,
    k: int = 1,
    min_score: float | None = None,
    one_to_one: bool = False,
    encoder: Any = None,
    reranker: Any = None,
) -> Any:
    """Add to each row of a frame the row of another that is the same thing, if there is one.

    Parameters
    ----------
    left, right : pandas or polars DataFrame
        Two frames of the same library.
    on : column name, or list of them
        The columns to compare, each as text, codes, numbers or dates. A missing cell is no
        evidence either way. A row with no key at all is kept, and matches nothing.
    right_on : column name, or list of them, default=None
        Their counterparts in `right`, if those have other names. If there are more or fewer, the
        columns of each side are read as one text.
    exact : column name, or list of them, default=None
        Columns of both frames that must be equal, and not missing, in a match.
    k : int, default=1
        The most rows to give for each row of `left`, best first.
    min_score : float, default=None
        The least confidence of a match, from 0 to 1. None is 0.5, or with `k` above 1, lists every
        candidate that was found. 0 gives every row its best match, however poor. With a `reranker`
        it is on that scale, and None is a classifier's own `predict`, 4 for `similarity`, and 80%
        of a regressor's `score_range_`.
    one_to_one : bool, default=False
        Use each row of `right` at most once. The highest scores choose first.
    encoder : transformer or str, default=None
        Also match rows by their cosine, as across languages. It is any transformer of flat texts,
        dense or sparse, of which a clone is fitted on the keys of `right`; or the Hub name or
        folder of a model.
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
    find_duplicates : Groups the records of one frame.
    search : Finds the texts that answer a query.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_sts import fuzzy_join
    >>> orders = pd.DataFrame({"firm": ["Acme Corp.", "Initech", "Globx Industries"]})
    >>> firms = pd.DataFrame({"firm": ["Globex Industries", "ACME Corporation"], "id": [1, 2]})
    >>> fuzzy_join(orders, firms, "firm")["id"].tolist()
    [2, <NA>, 1]
    """
    join: Any = {"pandas": join_pandas, "polars": _join_polars}.get(frame_library(left))
    if join is None or frame_library(right) != frame_library(left):
        raise TypeError(
            "left and right must both be pandas DataFrames or both polars DataFrames, got "
            f"{type(left)} and {type(right)}."
        )
    matcher, on = Matcher(k, min_score, one_to_one, encoder, reranker), column_names(left, on)
    right_on = on if right_on is None else column_names(right, right_on)
    left_keys = frame_keys(left, "left", on, exact, len(right_on))
    return join(
        left, right, matcher.match(left_keys, frame_keys(right, "right", right_on, exact, len(on)))
    )

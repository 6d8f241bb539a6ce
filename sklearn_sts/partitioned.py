"""Models over Dask collections. Needs the ``scale`` extra."""

import copy
import functools
import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from sklearn_sts._core.batching import spans
from sklearn_sts._core.extras import require
from sklearn_sts._core.validation import check_not_empty, check_texts
from sklearn_sts._duplicates.forms import Forms, forms_of
from sklearn_sts._duplicates.groups import DuplicateGroup, Finder
from sklearn_sts._encoders.sif import SIFTransformer
from sklearn_sts._index.encoding import check_texts_or_missing
from sklearn_sts._joins.join import column_names, frame_keys, join_pandas
from sklearn_sts._joins.matches import Matcher
from sklearn_sts._records.candidates import NO_PAIRS
from sklearn_sts._records.cells import frame_library
from sklearn_sts._records.confidence import Claims, sample_of
from sklearn_sts._records.records import Records

__all__ = ["find_duplicates", "fit", "fuzzy_join", "predict", "transform"]

# Merging as a tree spares any one worker from holding every partition's summary.
_TOTALS_PER_MERGE = 16
# Every partition sends rows to every shard, so more shards would swamp the scheduler with tasks.
_MOST_SHARDS = 128
# How Python prints a tuple, list or array of strings.
_PRINTED_GROUP = re.compile(r"""[(\[](?=['"].*['"],?\s+['"]).*['"][)\]]""", re.DOTALL)


def _shared(model: Any) -> Any:
    """Make the model one task, so that each worker receives it once.

    A scattered model would be lost with its worker, and unknown to Dask's other schedulers.
    """
    return require("dask").delayed(copy.copy(model), traverse=False)


def _on_partition(number: int, function: Callable[..., Any], partition: Any, *args: Any) -> Any:
    """Call a function on a partition's rows, and say where a row that it refuses is."""
    try:
        return function(partition if hasattr(partition, "head") else list(partition), *args)
    except ValueError as error:
        if type(error) is not ValueError:
            raise
        raise ValueError(f"In partition {number}, whose rows count from 0: {error}") from error


def _each(collection: Any, function: Callable[..., Any], *args: Any) -> list[Any]:
    """Return a lazy call of `function` on each partition."""
    call, partitions = require("dask").delayed(_on_partition), collection.to_delayed()
    return [call(number, function, rows, *args) for number, rows in enumerate(partitions)]


def _head(rows: Any) -> Any:
    return rows.head(1) if hasattr(rows, "head") else rows[:1]


def _first_row(collection: Any) -> Any:
    """Compute partitions up to the first that has a row; return it, or else no rows."""
    for head in _each(collection, _head):
        if len(row := head.compute()):
            break
    cells: Any = np.asarray(row, dtype=object).ravel() if hasattr(row, "head") else []
    if len(cells) == 1 and isinstance(cells[0], str) and _PRINTED_GROUP.fullmatch(cells[0]):
        raise ValueError(
            f"Dask has turned each group of texts into one string, such as {cells[0]:.60}. "
            "Give each text of a group its own column, or use a Bag."
        )
    return row


def _on_texts(rows: Any, method: Callable[..., Any], encoder: SIFTransformer) -> Any:
    return method(encoder, check_texts(rows).flat)


def _merged(merge: Callable[..., Any], totals: list[Any]) -> Any:
    delayed = require("dask").delayed
    while len(totals) > 1:
        groups = spans(0, len(totals), _TOTALS_PER_MERGE)
        totals = [delayed(functools.reduce)(merge, totals[group]) for group in groups]
    return totals[0]


def _total(
    method: Callable[..., Any], merge: Callable[..., Any], encoder: SIFTransformer, collection: Any
) -> Any:
    return _merged(merge, _each(collection, _on_texts, method, _shared(encoder))).compute()


def fit(encoder: SIFTransformer, collection: Any) -> SIFTransformer:
    """Fit on every partition at once, with the result of ``encoder.fit`` on all the texts.

    Parameters
    ----------
    encoder : SIFTransformer
        The settings to use. It is left as it is.
    collection : Dask Series, DataFrame or Bag
        Texts, or groups of texts.

    Returns
    -------
    SIFTransformer
        A fitted clone.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> from sklearn_sts import SIFTransformer
    >>> texts = dd.from_dict({"text": ["A cat sleeps.", "Stocks fell."]}, npartitions=2)
    >>> fit(SIFTransformer(), texts).n_features_out_
    256
    """
    if not isinstance(encoder, SIFTransformer):
        raise TypeError(f"Only SIFTransformer can be fitted by partition, got {encoder!r}.")
    first_rows = _first_row(collection)
    check_not_empty(len(first_rows))
    fitted: SIFTransformer = clone(encoder)
    return fitted.fit_partitions(first_rows, functools.partial(_total, collection=collection))


def _call(rows: Any, model: Any, method: str, empty: Any = None) -> Any:
    if len(rows) == 0 and empty is not None:  # Most of scikit-learn's own steps refuse no rows.
        return empty
    with config_context(transform_output="default"):
        result = getattr(model, method)(rows)
    return sparse.csr_matrix(result) if sparse.issparse(result) else np.asarray(result)


def transform(encoder: Any, collection: Any) -> Any:
    """Transform every partition, lazily, with the result of ``encoder.transform`` on all rows.

    Only the first partition is read at once, to learn the shape of the result.

    Parameters
    ----------
    encoder : fitted transformer
        An encoder, a pair feature, or a pipeline or union of them. Each worker receives it once.
    collection : Dask Series, DataFrame or Bag
        Texts, or groups of texts such as pairs.

    Returns
    -------
    dask.array.Array of shape (n, d) or (n, k, d)
        One chunk per partition. The chunks are sparse if the transformer's output is.

    See Also
    --------
    predict : The same for scores and labels.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> from sklearn_sts import SIFTransformer
    >>> texts = dd.from_dict({"text": ["A cat sleeps.", "Stocks fell."]}, npartitions=2)
    >>> transform(fit(SIFTransformer(), texts), texts).compute().shape
    (2, 256)
    """
    return predict(encoder, collection, method="transform")


def predict(model: Any, collection: Any, *, method: str = "predict") -> Any:
    """Predict on every partition, lazily, with the result of ``model.predict`` on all rows.

    Only the first partition is read at once, to learn the shape of the result.

    Parameters
    ----------
    model : fitted estimator
        A pair model, a Story Cloze classifier or a pipeline. Each worker receives it once.
    collection : Dask DataFrame, Series or Bag
        Rows as the model takes them, such as the two text columns of a frame.
    method : str, default="predict"
        The model's method to call, such as "predict_proba" or "decision_function".

    Returns
    -------
    dask.array.Array of shape (n,) or (n, n_classes)
        One chunk per partition.

    See Also
    --------
    transform : The same for vectors and features.

    Examples
    --------
    >>> import dask.bag
    >>> from sklearn_sts import PairCosine, SIFTransformer
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")]
    >>> model = PairCosine(SIFTransformer()).fit(pairs)
    >>> with dask.config.set(scheduler="threads"):
    ...     predict(model, dask.bag.from_sequence(pairs)).compute() > 0.5
    array([ True, False])
    """
    check_is_fitted(model)
    array = require("dask.array")
    # One row shows the shape and type of the result, and any mistake in the columns, at once.
    empty = _call(_first_row(collection), model, method)[:0]
    chunks = _each(collection, _call, _shared(model), method, empty)
    shape = np.nan, *empty.shape[1:]
    return array.concatenate([array.from_delayed(chunk, shape, meta=empty) for chunk in chunks])


def _deal(rows: Any, n_shards: int) -> list[Any]:
    """Return each shard's rows, texts and forms from one partition, and then its length."""
    texts = check_texts_or_missing(rows, "texts")
    forms = forms_of(texts)
    fields = np.arange(len(texts)), np.array(texts, dtype=object), *forms
    shards = np.where(forms.respelt, forms.respelt % n_shards, n_shards)  # Blanks go to none.
    return [*([field[shards == at] for field in fields] for at in range(n_shards)), len(texts)]


def _group_shard(hands: list[Any], lengths: list[int]) -> list[DuplicateGroup]:
    rows, texts, *forms = map(np.concatenate, zip(*hands, strict=True))
    rows += np.repeat(np.cumsum(lengths) - lengths, [len(hand[0]) for hand in hands])
    groups = Finder(texts.tolist(), verbose=False).groups(None, Forms(*forms).settled())
    return [
        DuplicateGroup(int(rows[at]), rows[copies].tolist(), scores)
        for at, copies, scores in groups
    ]


def find_duplicates(collection: Any) -> list[DuplicateGroup]:
    """Find duplicates across partitions, with the result of `find_duplicates` on all the texts.

    It finds copies, as the default does. Texts are dealt among the workers by the hash of their
    form, so none has to hold more than its share.

    Parameters
    ----------
    collection : Dask Series, one-column DataFrame or Bag
        The texts. Blank and missing ones match nothing.

    Returns
    -------
    list of DuplicateGroup
        Named tuples of `representative`, `duplicates` and their `scores`. Rows are positions in
        the whole collection.

    See Also
    --------
    sklearn_sts.find_duplicates : The same in one process, with other rules too.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> texts = ["A cat sleeps.", "Stocks fell.", "a cat sleeps"]
    >>> find_duplicates(dd.from_dict({"text": texts}, npartitions=2))[0].duplicates
    [2]
    """
    dask, n_shards = require("dask"), min(collection.npartitions, _MOST_SHARDS)
    dealt = _each(collection, _deal, n_shards)
    lengths = dask.delayed(list)([hands[-1] for hands in dealt])
    group = dask.delayed(_group_shard)
    shards = [group([hands[shard] for hands in dealt], lengths) for shard in range(n_shards)]
    return sorted(itertools.chain(*dask.compute(*shards)))


def _offers(keys: Any, right: Any, sample: Any, matcher: Matcher) -> Any:
    return matcher.offers(Records(right, sample, keys), matcher.k)


def _joined(rows: Any, right: Any, offers: Any, claims: Claims, matcher: Matcher) -> Any:
    return join_pandas(
        rows, right, offers.rows(matcher.accepted(offers.scored(claims)), matcher.k), True
    )


def fuzzy_join(
    left: Any,
    right: Any,
    on: Any,
    *,
    right_on: Any = None,
    exact: Any = None,
    k: int = 1,
    min_score: float | None = None,
) -> Any:
    """Join a Dask frame to one in memory, lazily, with the result of `fuzzy_join` on all rows.

    Each partition indexes `right` anew, so partitions should have at least as many rows as it has.

    Parameters
    ----------
    left : Dask DataFrame
        The rows to find partners for.
    right : pandas DataFrame
        The rows to find them in. Each worker receives it once.
    on, right_on, exact, k, min_score
        As in `sklearn_sts.fuzzy_join`.

    Returns
    -------
    Dask DataFrame
        The joined partitions. Integers and truth values from `right` have types that allow gaps.

    See Also
    --------
    sklearn_sts.fuzzy_join : The same in one process, with other options too.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> import pandas as pd
    >>> orders = dd.from_dict({"firm": ["Initech", "Acme Corp."]}, npartitions=2)
    >>> firms = pd.DataFrame({"firm": ["ACME Corporation"], "id": [7]})
    >>> fuzzy_join(orders, firms, "firm")["id"].compute().tolist()
    [<NA>, 7]
    """
    if frame_library(right) != "pandas" or not frame_library(left).startswith("dask"):
        raise TypeError(
            f"Expected a Dask and a pandas DataFrame, got {type(left)} and {type(right)}."
        )
    frames, delayed = require("dask.dataframe"), require("dask").delayed
    matcher, empty, on = Matcher(k, min_score), frames.utils.make_meta(left), column_names(left, on)
    right_on = on if right_on is None else column_names(right, right_on)
    read = functools.partial(frame_keys, side="left", on=on, exact=exact, n_others=len(right_on))
    read(empty)  # A wrong name shows at once.
    known, whole = _shared(frame_keys(right, "right", right_on, exact, len(on))), _shared(right)
    keys = _each(left, read)
    sample = _merged(lambda *two: sample_of(np.vstack(two)), list(map(delayed(sample_of), keys)))
    offers = [delayed(_offers)(some, known, sample, matcher) for some in keys]
    claims = _merged(Claims.strongest, [some.candidates.claims().strongest() for some in offers])
    pairs = zip(left.to_delayed(), offers, strict=True)
    joined = [delayed(_joined)(rows, whole, some, claims, matcher) for rows, some in pairs]
    return frames.from_delayed(joined, join_pandas(empty, right, NO_PAIRS, True), verify_meta=False)

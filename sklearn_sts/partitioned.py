"""Models over Dask collections. Needs the ``scale`` extra."""

import copy
import functools
import itertools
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
from sklearn_sts._duplicates import shards
from sklearn_sts._duplicates.groups import DuplicateGroup
from sklearn_sts._encoders.sif import SIFTransformer
from sklearn_sts._index.encoding import check_texts_or_missing

__all__ = ["find_duplicates", "fit", "predict", "transform"]

# Merging as a tree spares any one worker from holding every partition's summary.
_PARTS_PER_MERGE = 16


def _shared(model: Any) -> Any:
    """Make the model one piece of the graph, so that each worker receives it once."""
    try:
        client = require("dask.distributed").get_client()
    except ValueError:  # No cluster: Dask's local scheduler.
        return require("dask").delayed(copy.copy(model), traverse=False)
    return client.scatter([model], hash=False)[0]


def _head(partition: Any) -> Any:
    return partition.head(1) if hasattr(partition, "head") else list(itertools.islice(partition, 1))


def _first_row(collection: Any) -> Any:
    """Compute partitions up to the first that has a row; return it, or else no rows."""
    for partition in collection.to_delayed():
        if len(row := require("dask").delayed(_head)(partition).compute()):
            break
    return row


def _on_texts(method: Callable[..., Any], encoder: SIFTransformer, partition: Any) -> Any:
    return method(encoder, check_texts(partition).flat)


def _total(
    method: Callable[..., Any], merge: Callable[..., Any], encoder: SIFTransformer, collection: Any
) -> Any:
    delayed, shared = require("dask").delayed, _shared(encoder)
    parts = [delayed(_on_texts)(method, shared, part) for part in collection.to_delayed()]
    while len(parts) > 1:
        groups = spans(0, len(parts), _PARTS_PER_MERGE)
        parts = [delayed(functools.reduce)(merge, parts[group]) for group in groups]
    return parts[0].compute()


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


def _call(model: Any, method: str, rows: Any) -> Any:
    with config_context(transform_output="default"):
        result = getattr(model, method)(rows)
    return sparse.csr_matrix(result) if sparse.issparse(result) else np.asarray(result)


def _call_on_partition(model: Any, method: str, partition: Any, number: int, empty: Any) -> Any:
    rows = partition if hasattr(partition, "head") else list(partition)
    if len(rows) == 0:  # Most of scikit-learn's own steps refuse no rows.
        return empty
    try:
        return _call(model, method, rows)
    except ValueError as error:
        error.add_note(f"This was in partition {number}, whose rows count from 0.")
        raise


def _apply(model: Any, method: str, collection: Any) -> Any:
    check_is_fitted(model)
    array, delayed = require("dask.array"), require("dask").delayed
    # One row shows the shape and type of the result, and any mistake in the columns, at once.
    empty = _call(model, method, _first_row(collection))[:0]
    shared, shape = _shared(model), (np.nan, *empty.shape[1:])
    chunks = [
        delayed(_call_on_partition)(shared, method, partition, number, empty)
        for number, partition in enumerate(collection.to_delayed())
    ]
    return array.concatenate([array.from_delayed(chunk, shape, meta=empty) for chunk in chunks])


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
    return _apply(encoder, "transform", collection)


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
    return _apply(model, method, collection)


def find_duplicates(collection: Any) -> list[DuplicateGroup]:
    """Find duplicates across partitions, with the result of `find_duplicates` on all the texts.

    It applies the default, strict rule. The workers rule out each text that resembles no other,
    and one of them groups the rest, which must fit in its memory.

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
    delayed = require("dask").delayed
    parts = [delayed(check_texts_or_missing)(part, "texts") for part in collection.to_delayed()]
    firsts = delayed(np.cumsum)([0, *map(delayed(len), parts)])
    split = [delayed(shards.split)(texts, firsts[number]) for number, texts in enumerate(parts)]
    suspects = [
        delayed(shards.suspects)([pieces[shard] for pieces in split])
        for shard in range(shards.N_SHARDS)
    ]
    rows = delayed(np.unique)(delayed(np.concatenate)(suspects))
    chosen = [delayed(shards.pick)(texts, firsts[at], rows) for at, texts in enumerate(parts)]
    return list(delayed(shards.group)(chosen, rows).compute())

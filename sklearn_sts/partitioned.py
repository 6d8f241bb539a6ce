"""Fitting and applying `SIFTransformer` over Dask collections. Needs the ``scale`` extra."""

import copy
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from sklearn_sts._core.extras import require
from sklearn_sts._core.groups import encode_flat
from sklearn_sts._core.validation import check_not_empty, check_texts
from sklearn_sts._encoders.common_components import Moments
from sklearn_sts._encoders.sif import SIFTransformer

__all__ = ["fit", "transform"]

_PARTS_PER_MERGE = 16


def _shared(encoder: Any) -> Any:
    """Make the encoder one piece of the graph, so that each worker receives its table once."""
    try:
        client = require("dask.distributed").get_client()
    except ValueError:  # No cluster: Dask's local scheduler.
        return require("dask").delayed(copy.copy(encoder), traverse=False)
    return client.scatter(encoder, hash=False)


def _on_texts(method: Callable[..., Any], encoder: SIFTransformer, partition: Any) -> Any:
    return method(encoder, check_texts(partition).flat)


def _total(
    method: Callable[..., Any], merge: Callable[..., Any], encoder: SIFTransformer, collection: Any
) -> Any:
    delayed, shared = require("dask").delayed, _shared(encoder)
    parts = [delayed(_on_texts)(method, shared, part) for part in collection.to_delayed()]
    while len(parts) > 1:
        starts = range(0, len(parts), _PARTS_PER_MERGE)
        parts = [
            delayed(functools.reduce)(merge, parts[start : start + _PARTS_PER_MERGE])
            for start in starts
        ]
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
    first_rows = (
        collection.head(1, npartitions=-1)
        if hasattr(collection, "head")
        else collection.take(1, npartitions=-1)
    )
    check_not_empty(len(first_rows))
    fitted: SIFTransformer = clone(encoder)
    fitted._start_fit(first_rows)
    fitted._load_resources()
    fitted._update_weights(lambda: _total(SIFTransformer._count, operator.add, fitted, collection))
    fitted._update_components(
        lambda: _total(SIFTransformer._moments, Moments.merge, fitted, collection)
    )
    return fitted


def _encode(encoder: Any, partition: Any, shape: tuple[int, ...]) -> Any:
    texts = check_texts(partition)
    if texts.flat and texts.width > 1 and len(shape) == 1:
        raise ValueError("A Bag or Series must hold single texts; put groups in a DataFrame.")
    return encode_flat(encoder, texts.flat).reshape(-1, *shape)


def transform(encoder: Any, collection: Any) -> Any:
    """Encode every partition, lazily.

    Parameters
    ----------
    encoder : fitted encoder
        Any of this package's.
    collection : Dask Series, DataFrame or Bag
        Texts or, in a DataFrame, groups of texts.

    Returns
    -------
    dask.array.Array of shape (n, d) or (n, k, d)
        One chunk per partition.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> from sklearn_sts import SIFTransformer
    >>> texts = dd.from_dict({"text": ["A cat sleeps.", "Stocks fell."]}, npartitions=2)
    >>> transform(fit(SIFTransformer(), texts), texts).compute().shape
    (2, 256)
    """
    encoder._check_fitted("n_features_out_")
    array, delayed, shared = require("dask.array"), require("dask").delayed, _shared(encoder)
    width = len(collection.columns) if getattr(collection, "ndim", 1) == 2 else 1
    shape = (width, encoder.n_features_out_) if width > 1 else (encoder.n_features_out_,)
    chunks = (delayed(_encode)(shared, part, shape) for part in collection.to_delayed())
    return array.concatenate(
        [array.from_delayed(chunk, (np.nan, *shape), np.float32) for chunk in chunks]
    )

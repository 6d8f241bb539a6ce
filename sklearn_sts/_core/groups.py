"""Groups of sentence vectors: as (n, k, d) arrays, and as frames whose names number the texts."""

import inspect
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator

# As `Encoder` names the columns of groups, with any prefix that a union has added.
_TEXT_NUMBER = re.compile(r"(?:^|__)text(\d+)_")


def refuse_column_transformer(encoder: Any, width: int) -> None:
    """Explain what to do if a `ColumnTransformer` is about to reject three dimensions.

    Its own error names no remedy, and only the call stack shows that it is the caller.
    """
    from sklearn.compose import ColumnTransformer

    frame = inspect.currentframe()
    while frame is not None:
        caller = frame.f_locals.get("self") if "self" in frame.f_code.co_varnames else None
        if isinstance(caller, ColumnTransformer):
            name = type(encoder).__name__
            raise ValueError(
                f"ColumnTransformer gave {name} {width} text columns, but cannot take the "
                f"(n, {width}, d) vectors of groups. To lay the vectors side by side, use "
                f'{name}().set_output(transform="pandas"), or one entry for each column. '
                f"To compare two columns, use PairCosine({name}())."
            )
        if isinstance(caller, BaseEstimator) and caller is not encoder:
            return  # A pipeline, say, whose next step takes groups.
        frame = frame.f_back


def as_vector_groups(X: Any) -> NDArray[Any] | None:
    """Return encoder output as (n, k, d) without copying an array, or None if X is not that."""
    if hasattr(X, "columns"):
        matches = [_TEXT_NUMBER.search(str(name)) for name in X.columns]
        numbers = [int(match[1]) for match in matches if match]
        if not numbers or len(numbers) != len(matches):
            return None
        values = X.to_numpy()
        if values.dtype.kind != "f":
            return None
        sizes = np.bincount(numbers)
        if (sizes != sizes[0]).any():
            raise ValueError(f"Each text needs the same number of columns, got {sizes.tolist()}.")
        return np.asarray(values[:, np.argsort(numbers, kind="stable")]).reshape(
            -1, len(sizes), sizes[0]
        )
    if isinstance(X, list | tuple):
        if not X or np.ndim(np.asarray(X[0], dtype=object)) != 2:
            return None
        X = np.asarray(X)
    is_groups = isinstance(X, np.ndarray) and X.ndim == 3 and X.dtype.kind in "fiu"
    return X if is_groups else None


def check_finite_rows(values: NDArray[Any], first_row: int = 0) -> None:
    """Name the first row that holds NaN or infinity."""
    finite = np.isfinite(values).all(axis=tuple(range(1, values.ndim)))
    if not finite.all():
        raise ValueError(f"The vectors of row {first_row + finite.argmin()} hold NaN or infinity.")


def fit_encoder(encoder: Any, texts: list[str]) -> Any:
    """Fit any transformer of flat texts, frozen ones included."""
    with config_context(transform_output="default"):
        encoder.fit(texts, None)
    return encoder


def encode_flat(encoder: Any, texts: list[str], *, dense: bool = False) -> Any:
    """Return a fitted transformer's vectors as an array, or as a CSR array if they are sparse."""
    with config_context(transform_output="default"):
        vectors = encoder.transform(texts)
    if sparse.issparse(vectors):
        return vectors.toarray() if dense else sparse.csr_array(vectors)
    return np.asarray(vectors)

"""Groups of sentence vectors: as (n, k, d) arrays, and as frames with the slot in each name."""

import importlib
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context

_SLOT = re.compile(r"(?:^|__)text(\d+)_")


def slot_names(names: list[str], width: int) -> list[str]:
    """Name the columns of `width` vectors laid side by side."""
    if width == 1:
        return names
    return [f"text{slot}_{name}" for slot in range(width) for name in names]


def to_frame(library: str, values: NDArray[Any], names: list[str], like: Any) -> Any:
    """Wrap values in a pandas or polars frame, with the index of `like` if it has one."""
    values = values.reshape(len(values), len(names))
    module = importlib.import_module(library)
    if library == "polars":
        return module.DataFrame(values, schema=names, orient="row")
    index = like.index if isinstance(like, module.DataFrame | module.Series) else None
    return module.DataFrame(values, index=index, columns=names, copy=False)


def as_vector_groups(X: Any) -> NDArray[Any] | None:
    """Return encoder output as (n, k, d) without copying an array, or None if X is not that."""
    if hasattr(X, "columns"):
        matches = [_SLOT.search(str(name)) for name in X.columns]
        slots = [int(match[1]) for match in matches if match]
        if not slots or len(slots) != len(matches):
            return None
        values = X.to_numpy()
        if values.dtype.kind != "f":
            return None
        sizes = np.bincount(slots)
        if (sizes != sizes[0]).any():
            raise ValueError(f"Each text needs the same number of columns, got {sizes.tolist()}.")
        return np.asarray(values[:, np.argsort(slots, kind="stable")]).reshape(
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

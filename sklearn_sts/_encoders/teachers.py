"""The teacher's vectors, centred and brought into the student's space."""

import os
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from sklearn_sts._core.batching import spans
from sklearn_sts._core.groups import check_finite_rows, encode_flat, fit_encoder
from sklearn_sts._encoders.pretrained import unfitted_encoder
from sklearn_sts._vectors.pooling import Floats

Encode: TypeAlias = Callable[[list[str]], Any]

# Together these bound a block of the teacher's vectors at 512 MB.
_TEXTS_PER_BLOCK = 16_384
_MAX_DIMENSIONS = 8192


def as_function(teacher: Any, texts: list[str]) -> Encode:
    """Accept a model's name, a transformer (fitted here if need be) or a function."""
    if isinstance(teacher, str | os.PathLike):
        teacher = unfitted_encoder(teacher)
    if not hasattr(teacher, "transform"):
        if not callable(function := getattr(teacher, "encode", teacher)):
            raise TypeError(
                f"teacher must be an encoder, a model's name or a function, got {teacher!r:.80}."
            )
        return function  # type: ignore[no-any-return]
    try:
        check_is_fitted(teacher)
    except NotFittedError:
        teacher = fit_encoder(clone(teacher), texts)
    return lambda block: encode_flat(teacher, block, dense=True)


def best_rotation(products: NDArray[np.float64]) -> Floats:
    """Return the rotation that brings the teacher nearest to the vectors of `products_with`."""
    left, _, right = np.linalg.svd(products, full_matrices=False)
    return np.asarray(left @ right, dtype=np.float32)


class Spool:
    """A teacher's unit vectors, kept in a temporary file, and read back centred."""

    def __init__(self, encode: Encode, texts: list[str], file: IO[bytes], bar: Any) -> None:
        self._blocks = spans(0, len(texts), _TEXTS_PER_BLOCK)
        self._file = file
        total = 0.0
        for rows in self._blocks:
            vectors = np.asarray(encode(texts[rows]), dtype=np.float32)
            if (
                vectors.ndim != 2
                or len(vectors) != len(texts[rows])
                or vectors.shape[1] > _MAX_DIMENSIONS
            ):
                raise ValueError(
                    f"The teacher must give one vector of at most {_MAX_DIMENSIONS} values "
                    f"per text, but gave shape {vectors.shape} for {len(texts[rows])} texts."
                )
            check_finite_rows(vectors, rows.start)
            vectors = normalize(vectors)
            total += vectors.sum(axis=0, dtype=np.float64)
            file.write(vectors.astype(np.float16).tobytes())
            bar.update(len(vectors))
        self._mean = np.asarray(total / len(texts), dtype=np.float32)

    def __iter__(self) -> Iterator[tuple[slice, Floats]]:
        self._file.seek(0)
        for rows in self._blocks:
            content = self._file.read(2 * (rows.stop - rows.start) * len(self._mean))
            yield rows, np.frombuffer(content, np.float16).reshape(-1, len(self._mean)) - self._mean

    def principal_directions(self, n_features: int) -> Floats:
        """Return the projection that keeps the most variance."""
        gram = sum((block.T @ block).astype(np.float64) for _, block in self)
        return np.linalg.eigh(gram)[1][:, ::-1][:, :n_features].astype(np.float32)

    def products_with(self, others: Callable[[slice], Floats]) -> NDArray[np.float64]:
        """Sum the outer products with other vectors of the same texts."""
        return np.asarray(
            sum((block.T @ normalize(others(rows))).astype(np.float64) for rows, block in self)
        )

    def projected(self, projection: Floats) -> NDArray[np.float16]:
        """Return unit vectors in the student's space."""
        out = np.empty((self._blocks[-1].stop, projection.shape[1]), dtype=np.float16)
        for rows, block in self:
            out[rows] = normalize(block @ projection)
        return out

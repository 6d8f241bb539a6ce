"""The arrays behind a table of word vectors, and their file format."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.tensor_files import read_tensors, write_tensors
from sklearn_sts._core.validation import check_flat_texts, check_numbers
from sklearn_sts._vectors.lookup import WORDS

_INT8_MAX = 127


class VectorArrays(NamedTuple):
    """Vector i is `rows[i] * scales[i]`, for the i-th NUL-closed word of the UTF-8 `vocabulary`."""

    vocabulary: NDArray[np.uint8]
    rows: NDArray[Any]
    scales: NDArray[np.float32]
    counts: NDArray[np.float64] | None
    scheme: str

    def save(self, path: StrPath) -> None:
        arrays = {
            key: value for key, value in self._asdict().items() if isinstance(value, np.ndarray)
        }
        write_tensors(arrays, path, scheme=self.scheme)

    @classmethod
    def open(cls, path: Path) -> "VectorArrays":
        arrays, metadata = read_tensors(path)
        if "scheme" not in metadata or not {"vocabulary", "rows", "scales"} <= arrays.keys():
            raise ValueError(
                f"{path} was not written by WordVectors.save. For a model2vec model, "
                "pass its folder."
            )
        vocabulary, rows, scales = arrays["vocabulary"], arrays["rows"], arrays["scales"]
        table = cls(vocabulary, rows, scales, arrays.get("counts"), metadata["scheme"])
        n_words = len(vocabulary) - np.count_nonzero(vocabulary)
        sizes = {len(array) for name, array in arrays.items() if name != "vocabulary"}
        if table.rows.ndim != 2 or sizes != {n_words}:
            raise ValueError(f"{path} is damaged: its words and vectors differ in number.")
        return table


def make_table(
    words: Iterable[str], matrix: ArrayLike, counts: ArrayLike | None = None, scheme: str = WORDS
) -> VectorArrays:
    """Check the parts of a table. A float32 `matrix` is taken over, not copied."""
    words = check_flat_texts(words, "words")
    rows = np.ascontiguousarray(matrix, dtype=np.float32)
    if rows.ndim != 2 or len(rows) != len(words) or rows.size == 0:
        raise ValueError(
            f"matrix must have one non-empty row for each of the {len(words)} words, "
            f"got shape {rows.shape}."
        )
    finite = np.isfinite(rows.sum(axis=1, dtype=np.float64))
    if not finite.all():
        row = int(finite.argmin())
        raise ValueError(f"The vector of {words[row]!r} (row {row}) holds NaN or infinity.")
    if counts is not None:
        counts = check_numbers(counts, "counts", len(words)).copy()
        if (counts < 0).any():
            raise ValueError(f"counts is negative at row {counts.argmin()}.")
    joined = "".join(word.replace("\0", "\ufffd") + "\0" for word in words)
    vocabulary = np.frombuffer(joined.encode(errors="replace"), dtype=np.uint8)
    return VectorArrays(vocabulary, rows, np.ones(len(rows), dtype=np.float32), counts, scheme)


def quantized(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return each row in 8 bits, and the scale that brings it back."""
    scales = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-30)) / _INT8_MAX
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales

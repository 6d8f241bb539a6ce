"""A sparse matrix in the form that kernels take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._vectors.pooling import Floats


class SparseRows(NamedTuple):
    """Row r has the entries `offsets[r]:offsets[r + 1]` of `columns` and `values`."""

    offsets: NDArray[np.uint64]
    columns: NDArray[np.uint32]
    values: Floats

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "SparseRows":
        matrix.sort_indices()  # SciPy might do so later, which would reorder the shared values.
        # With fixed types, a kernel is compiled once; unsigned ones spare a check on each index.
        return cls(
            matrix.indptr.astype(np.uint64),
            matrix.indices.astype(np.uint32),
            matrix.data.astype(np.float32, copy=False),
        )

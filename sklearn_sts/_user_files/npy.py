"""Writing a .npy file that may not fit in memory."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklearn_sts._core.paths import StrPath, atomic_path


def write_float32(path: StrPath, blocks: Iterable[ArrayLike], row_shape: tuple[int, ...]) -> None:
    """Stream blocks of rows to the file. NumPy's header leaves room for any row count."""
    header: dict[str, Any] = {"descr": "<f4", "fortran_order": False, "shape": (0, *row_shape)}
    with atomic_path(path) as draft, draft.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        n_rows = 0
        for block in blocks:
            rows = np.asarray(block, dtype="<f4")
            file.write(rows.tobytes())
            n_rows += len(rows)
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, {**header, "shape": (n_rows, *row_shape)})

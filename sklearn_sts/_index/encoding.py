"""From the user's texts and `encoder=` to unit vectors."""

import functools
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context

from sklearn_sts._context.model_files import CONTEXT_FILE, VECTORS_FILE
from sklearn_sts._core.batching import spans
from sklearn_sts._core.groups import check_finite_rows, encode_flat, fit_encoder
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.validation import check_flat_texts
from sklearn_sts._encoders.pretrained import unfitted_encoder

_TEXTS_PER_BLOCK = 32_768


@functools.cache
def builtin_checksum() -> list[int]:
    return [zlib.crc32((BUNDLED / name).read_bytes()) for name in (VECTORS_FILE, CONTEXT_FILE)]


def check_texts_or_missing(texts: Any, name: str) -> list[str]:
    """Accept one text per row, and make each missing one blank."""
    texts = list(texts) if isinstance(texts, Iterator) else texts
    try:
        return check_flat_texts(texts, name)
    except ValueError:
        import pandas as pd

        if isinstance(texts, str | bytes):
            raise
        cells = np.array(texts, dtype=object)
        cells[pd.isna(cells)] = ""
    return check_flat_texts(cells, name)


def is_text(texts: list[str]) -> NDArray[np.bool_]:
    """Tell which texts are not blank."""
    return np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts))


def is_filled(vectors: Any) -> Any:
    """Tell which rows are not all zero."""
    return abs(vectors).sum(axis=1) > 0 if sparse.issparse(vectors) else vectors.any(axis=1)


def _as_unit_rows(vectors: Any, texts: list[str], first_row: int = 0) -> Any:
    """Return an encoder's output as float32 rows of length 1; a blank text gets zeros."""
    is_sparse = sparse.issparse(vectors)
    vectors = (sparse.csr_array if is_sparse else np.asarray)(vectors, dtype=np.float32)
    squares = (vectors * vectors).sum(axis=1) if is_sparse else np.vecdot(vectors, vectors)
    check_finite_rows(squares, first_row)
    has_length = is_text(texts) & (squares > 0)
    scales = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=has_length)[:, None]
    return (vectors * scales).tocsr() if is_sparse else np.multiply(vectors, scales, order="C")


def unit_vectors(encoder: Any, texts: list[str], method: str = "") -> Any:
    """Encode texts as unit rows, by a `method` such as "encode_query" if the encoder has it."""
    encode = getattr(encoder, method, functools.partial(encode_flat, encoder))
    blocks, out = [], None
    for rows in spans(0, len(texts), _TEXTS_PER_BLOCK):
        vectors = _as_unit_rows(encode(texts[rows]), texts[rows], rows.start)
        if sparse.issparse(vectors):
            blocks.append(vectors)
        else:
            out = np.empty((len(texts), vectors.shape[1]), np.float32) if out is None else out
            out[rows] = vectors
    return sparse.vstack(blocks, format="csr") if blocks else out


def fit_and_encode_documents(encoder: Any, texts: list[str]) -> tuple[Any, Any]:
    """Return the fitted encoder and the texts' unit vectors, in one pass if it can do that."""
    encoder = unfitted_encoder(encoder)
    if hasattr(encoder, "encode_document") or not hasattr(encoder, "fit_transform"):
        return encoder, unit_vectors(fit_encoder(encoder, texts), texts, "encode_document")
    with config_context(transform_output="default"):
        return encoder, _as_unit_rows(encoder.fit_transform(texts, None), texts)

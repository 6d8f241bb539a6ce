"""What de-duplication needs of a collection: its texts, and vectors for those that it asks for."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from sklearn_sts._core.groups import fit_encoder
from sklearn_sts._core.validation import check_flat_texts
from sklearn_sts._encoders.pretrained import PretrainedEncoder
from sklearn_sts._encoders.sif import SIFTransformer
from sklearn_sts._index.tiles import as_unit_rows, unit_vectors


class Corpus(NamedTuple):
    """Texts, an encoder fitted on them and, if they are at hand, their unit vectors."""

    texts: list[str]
    encoder: Any
    vectors: Any = None


def default_encoder() -> SIFTransformer:
    """Return an encoder whose cosines do not depend on the corpus."""
    return SIFTransformer(n_components=0)


def _unfitted(encoder: Any) -> Any:
    if isinstance(encoder, str | os.PathLike):
        return PretrainedEncoder(encoder)
    return default_encoder() if encoder is None else clone(encoder)


def fitted_encoder(encoder: Any, texts: list[str]) -> Any:
    """Fit what `encoder=` stands for: a transformer, a Hub name or folder, or None."""
    return fit_encoder(_unfitted(encoder), texts)


def fit_and_encode_documents(encoder: Any, texts: list[str]) -> tuple[Any, Any]:
    """Return the fitted encoder and the texts' unit vectors, in one pass if it can do that."""
    encoder = _unfitted(encoder)
    if hasattr(encoder, "encode_document") or not hasattr(encoder, "fit_transform"):
        return encoder, unit_vectors(fit_encoder(encoder, texts), texts, "encode_document")
    with config_context(transform_output="default"):
        return encoder, as_unit_rows(encoder.fit_transform(texts, None), texts)


def check_texts_or_missing(texts: Any, name: str) -> list[str]:
    """Accept one text per row, and make each missing one blank."""
    import pandas as pd

    cells = np.array(list(texts) if isinstance(texts, Iterator) else texts, dtype=object)
    if cells.ndim == 0:  # Not a collection, which the usual check explains.
        return check_flat_texts(texts, name)
    cells[pd.isna(cells)] = ""
    return check_flat_texts(cells, name)

"""What de-duplication needs of a collection: its texts, and vectors for those that it asks for."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from sklearn_sts._core.groups import fit_encoder
from sklearn_sts._core.validation import check_flat_texts
from sklearn_sts._encoders.pretrained import PretrainedEncoder
from sklearn_sts._encoders.sif import SIFTransformer


class Corpus(NamedTuple):
    """Texts, an encoder fitted on them and, if they are at hand, their unit vectors."""

    texts: list[str]
    encoder: Any
    vectors: Any = None


def default_encoder() -> SIFTransformer:
    """Return an encoder whose cosines do not depend on the corpus."""
    return SIFTransformer(n_components=0)


def fitted_encoder(encoder: Any, texts: list[str]) -> Any:
    """Fit what `encoder=` stands for: a transformer, a Hub name or folder, or None."""
    if isinstance(encoder, str | os.PathLike):
        encoder = PretrainedEncoder(encoder)
    return fit_encoder(default_encoder() if encoder is None else clone(encoder), texts)


def check_texts_or_missing(texts: Any, name: str) -> list[str]:
    """Accept one text per row, and make each missing one blank."""
    import pandas as pd

    cells = np.array(list(texts) if isinstance(texts, Iterator) else texts, dtype=object)
    if cells.ndim == 0:  # Not a collection, which the usual check explains.
        return check_flat_texts(texts, name)
    cells[pd.isna(cells)] = ""
    return check_flat_texts(cells, name)

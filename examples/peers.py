"""Other libraries' static models, loaded without a download where that is possible."""

import functools
from pathlib import Path
from typing import Any

from common import CACHE


@functools.cache
def load_wordllama() -> Any:
    """Return WordLlama's 256-dimensional model, which comes inside its package."""
    import wordllama

    return wordllama.WordLlama.load(
        cache_dir=Path(wordllama.__file__).parent, disable_download=True
    )


@functools.cache
def load_model2vec(name: str | None = None) -> Any:
    """Return a Hub model or, by default, model2vec's own 256-dimensional distillation of MiniLM."""
    from model2vec import StaticModel

    folder = CACHE / "model2vec-all-MiniLM-L6-v2"
    if name is None and not folder.exists():
        from model2vec.distill import distill

        distill(
            "sentence-transformers/all-MiniLM-L6-v2", pca_dims=256, quantize_to="float32"
        ).save_pretrained(folder)
    return StaticModel.from_pretrained(name or folder)

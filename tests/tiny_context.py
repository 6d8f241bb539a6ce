"""A contextual model with random weights over the toy vectors, for small saved files."""

import functools
import tempfile
from pathlib import Path

import numpy as np
from samples import toy_vectors

from sklearn_sts._context.comparison import N_OUTPUTS
from sklearn_sts._context.partners import N_FACTS
from sklearn_sts._core.tensor_files import write_tensors
from sklearn_sts._encoders.context_training import packed

NARROW, WIDTH, N_TEXT_FACTS = 6, 4, 24


def _random(shapes):
    rng = np.random.RandomState(0)
    return {name: rng.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes.items()}


def _blocks(n_blocks, width, prefix=""):
    shapes = {
        "taps": (3, width),
        "from_mean": (width, width),
        "expand": (width, 5),
        "contract": (5, width),
    }
    return {prefix + name: (n_blocks, *shape) for name, shape in shapes.items()}


@functools.cache
def _folder():
    return tempfile.TemporaryDirectory()


@functools.cache
def tiny_model():
    """Return the model's folder."""
    folder, vectors = Path(_folder().name), toy_vectors()
    n_rows, wide = len(vectors) + 1, vectors.n_features
    vectors.save(folder / "vectors.safetensors")
    encoder = _random(
        {
            "narrow": (n_rows, NARROW),
            **_blocks(2, NARROW),
            "wide": (5, wide),
            "gate": (NARROW,),
            "correct": (NARROW, 7),
            "from_wide": (wide, wide),
            "from_corrections": (7, wide),
        }
    )
    encoder = packed(encoder) | {"wide_entries": np.arange(2, 7, dtype=np.int32)}
    encoder["mark_places"] = (np.arange(n_rows) % wide).astype(np.int16)
    encoder["mark_sizes"] = np.full(n_rows, 0.1, np.float32)
    write_tensors(encoder, folder / "context.safetensors")
    comparison = _random(
        {
            "from_states": (NARROW, WIDTH),
            "kind_rows": (3, WIDTH),
            **_blocks(1, WIDTH, "before_"),
            "compare": (3 * WIDTH + N_FACTS, WIDTH),
            **_blocks(1, WIDTH, "after_"),
            "evidence": (WIDTH, 3),
            "hidden": (12, 5),
            "hidden_bias": (5,),
            "verdicts": (5, N_OUTPUTS),
            "from_wide": (wide, WIDTH),
            "query": (WIDTH, WIDTH),
            "from_blends": (2 * WIDTH, WIDTH),
            "from_vectors": (2 * wide, 5),
            "from_facts": (N_TEXT_FACTS, 5),
            "straight": (N_TEXT_FACTS, N_OUTPUTS),
        }
    )
    comparison["lemmas"] = np.arange(n_rows, dtype=np.int32)
    comparison["opposites"] = np.full((n_rows, 1), -1, np.int32)
    comparison["kinds"] = (np.arange(n_rows) % 3).astype(np.int16)
    write_tensors(comparison, folder / "comparison.safetensors")
    return str(folder)

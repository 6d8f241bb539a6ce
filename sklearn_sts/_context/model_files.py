"""The folder that holds a contextual model: the table, and the weights of each network."""

import functools
from pathlib import Path

import numpy as np

from sklearn_sts._context.network import Network, Weights
from sklearn_sts._core.paths import BUNDLED, FileVersion, StrPath
from sklearn_sts._core.tensor_files import read_tensors
from sklearn_sts._vectors.word_vectors import WordVectors

VECTORS_FILE = "vectors.safetensors"
CONTEXT_FILE = "context.safetensors"
COMPARISON_FILE = "comparison.safetensors"
MINILM_COMPARISON_FILE = "comparison-minilm.safetensors"


def _locate(model: StrPath, name: str) -> FileVersion:
    path = (BUNDLED if model == "builtin" else Path(model).expanduser()) / name
    if not path.is_file():
        raise FileNotFoundError(
            f"model must be 'builtin' or a folder that holds {name}, got {str(model)!r}. "
            "For a model from the Hugging Face Hub, use PretrainedEncoder."
        )
    return FileVersion.of(path)


@functools.lru_cache(maxsize=4)
def _open_weights(file: FileVersion) -> Weights:
    # Half precision halves the files, but NumPy multiplies it slowly.
    arrays = read_tensors(file.path)[0].items()
    return {
        name: array.astype(np.float32) if array.dtype == np.float16 else array
        for name, array in arrays
    }


@functools.lru_cache(maxsize=2)
def _open_network(vectors: FileVersion, weights: FileVersion) -> Network:
    return Network(WordVectors.load(vectors.path), _open_weights(weights))


def load_network(model: StrPath) -> Network:
    """Return the encoder's network, which all the fits of a search share."""
    return _open_network(_locate(model, VECTORS_FILE), _locate(model, CONTEXT_FILE))


def load_comparison(model: StrPath) -> Weights:
    """Return the weights of the network that compares two texts."""
    if model == "minilm":
        return _open_weights(_locate("builtin", MINILM_COMPARISON_FILE))
    return _open_weights(_locate(model, COMPARISON_FILE))

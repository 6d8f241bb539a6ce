"""Writing a fitted estimator without pickle, for `sklearn_sts/_predictors/model_file.py`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import FeatureUnion

from sklearn_sts import WordVectors
from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import read_tensors, write_tensors
from sklearn_sts._predictors.model_file import checksum
from sklearn_sts._predictors.similarity import MODEL_FILE

# A smaller array could equal a shipped one by chance, and costs little to store.
MIN_BYTES_TO_SHARE = 10_000


class Description:
    """Describes values as the JSON that `read_model` restores, and collects what it refers to."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.fitted_with: dict[str, int] = {}
        self.shipped = {
            path: read_tensors(path)[0]
            for path in sorted(BUNDLED.glob("*.safetensors"))
            if path != MODEL_FILE
        }

    def refer_to(self, path: Path) -> str:
        self.fitted_with[path.name] = checksum(path)
        return path.name

    def of_vectors(self, vectors: WordVectors) -> dict[str, Any]:
        for path in self.shipped:
            try:
                is_same = WordVectors.load(path) == vectors
            except ValueError:  # The file holds something other than word vectors.
                continue
            if is_same:
                return {"kind": "shipped vectors", "file": self.refer_to(path)}
        raise ValueError(f"A shipped model can hold only shipped vectors, got {vectors!r}.")

    def of_array(self, array: np.ndarray) -> dict[str, Any]:
        if array.dtype.kind not in "fiu" or array.ndim == 0 or array.size == 0:
            items = self.of(array.tolist())
            return {
                "kind": "listed array",
                "items": items,
                "dtype": array.dtype.str,
                "shape": array.shape,
            }
        if array.nbytes >= MIN_BYTES_TO_SHARE:
            for path, arrays in self.shipped.items():
                for name, shipped in arrays.items():
                    if shipped.dtype == array.dtype and np.array_equal(shipped, array):
                        return {"kind": "shipped array", "file": self.refer_to(path), "name": name}
        name = f"array{len(self.arrays)}"
        self.arrays[name] = array
        return {"kind": "array", "name": name}

    def of(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if type(value) is list:
            return [self.of(item) for item in value]
        if type(value) is tuple:
            return {"kind": "tuple", "items": self.of(list(value))}
        if type(value) is dict:
            return {"kind": "dict", "items": [self.of(list(item)) for item in value.items()]}
        if isinstance(value, np.ndarray):
            return self.of_array(value)
        if isinstance(value, WordVectors):
            return self.of_vectors(value)
        if type(value) is FeatureUnion:  # Only ever a parameter: its members are what is fitted.
            return {"kind": "union", "params": self.of(value.get_params(deep=False))}
        if isinstance(value, Estimator):
            return {
                "kind": "estimator",
                "module": type(value).__module__,
                "name": type(value).__name__,
                "state": self.of(value.__getstate__()),
            }
        raise TypeError(f"A shipped model cannot hold a {type(value).__name__}.")


def write_model(model: Estimator, path: Path) -> None:
    """Write a fitted estimator, with all those inside it, for `read_model`."""
    description = Description()
    tree = json.dumps(description.of(model))
    fitted_with = json.dumps(description.fitted_with)
    write_tensors(description.arrays, path, model=tree, fitted_with=fitted_with)

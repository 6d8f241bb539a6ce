"""Opening a fitted estimator that ships with the package, without pickle.

The file is safetensors. Its metadata holds the estimator as a tree of JSON, in which an object
with a "kind" stands for each value that JSON lacks. What another shipped file holds already is
referred to, and that file's checksum is recorded. `resources/model_writer.py` writes it.
"""

import functools
import importlib
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import FeatureUnion

from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import read_tensors
from sklearn_sts._vectors.word_vectors import WordVectors


def checksum(path: Path) -> int:
    """Return a file's CRC-32, which is quick and only has to notice a replaced file."""
    value = 0
    with path.open("rb") as file:
        for block in iter(functools.partial(file.read, 1 << 20), b""):
            value = zlib.crc32(block, value)
    return value


def _estimator(module: str, name: str, state: dict[str, Any]) -> Estimator:
    is_ours = module.split(".")[0] == "sklearn_sts"
    found = getattr(importlib.import_module(module), name) if is_ours else None
    if not (isinstance(found, type) and issubclass(found, Estimator)):
        raise ValueError(f"{module}.{name} is not an estimator of sklearn_sts.")
    estimator = found.__new__(found)
    estimator.__setstate__(state)
    return estimator


def read_model(path: Path) -> Any:
    """Return the estimator in a file, if the files that it was fitted with are unchanged."""
    arrays, metadata = read_tensors(path)
    for name, expected in json.loads(metadata["fitted_with"]).items():
        if checksum(BUNDLED / name) != expected:
            raise ValueError(
                f"{path.name} was fitted with another {name}. Reinstall sklearn_sts or, in a "
                "checkout, run: python -m resources.build_similarity"
            )

    def restore(node: dict[str, Any]) -> Any:
        match node["kind"]:
            case "tuple":
                return tuple(node["items"])
            case "dict":
                return dict(node["items"])
            case "array":
                return np.array(arrays[node["name"]])
            case "listed array":
                return np.array(node["items"], dtype=node["dtype"]).reshape(node["shape"])
            case "shipped array":
                return read_tensors(BUNDLED / node["file"])[0][node["name"]]
            case "shipped vectors":
                return WordVectors.load(BUNDLED / node["file"])
            case "union":
                return FeatureUnion(**node["params"])
            case "estimator":
                return _estimator(node["module"], node["name"], node["state"])
        raise ValueError(f"{path} holds a value of an unknown kind, {node['kind']!r}.")

    return json.loads(metadata["model"], object_hook=restore)

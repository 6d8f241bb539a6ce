"""A small instance of every public estimator, and data that it takes."""

from typing import Any, NamedTuple

import numpy as np
from conftest import need, need_hub
from samples import TEXTS, cloze_items, scored_pairs, toy_vectors
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_union
from tiny_context import tiny_model
from tiny_transformer import tiny_transformer

import sklearn_sts

NAMES = [
    name
    for name in sklearn_sts.__all__
    if isinstance(found := getattr(sklearn_sts, name), type)
    and issubclass(found, BaseEstimator)
    and hasattr(found, "fit")
]
NUMERIC = ["NystroemClassifier", "NystroemRegressor"]
HUB = {"PretrainedEncoder": "onnxruntime", "CrossEncoderScore": "sentence_transformers"}
STATIC_FEATURES = ["vectoralignment", "lexicalmismatch", "unigramoverlap", "spellingoverlap"]


class Case(NamedTuple):
    estimator: Any
    X: np.ndarray
    y: np.ndarray | None
    grid: dict


def check_needs(name):
    if name in HUB:
        need_hub(HUB[name])
    if "batch_size" in getattr(sklearn_sts, name)().get_params(deep=False) and name not in HUB:
        need("torch", "skorch")
    if name.startswith("Transformer"):
        need("transformers")


def make_case(name):
    check_needs(name)
    estimator, vectors = getattr(sklearn_sts, name)(), toy_vectors()
    accepted = estimator.get_params(deep=False)
    small = {
        "vectors": vectors,
        "hidden_size": 8,
        "n_channels": 4,
        "max_epochs": 2,
        "cv": 2,
        "precision": "float32",
        "encoder": sklearn_sts.SIFTransformer(vectors),
    }
    estimator.set_params(**{key: value for key, value in small.items() if key in accepted})
    if name.startswith("Transformer"):
        estimator.set_params(model=tiny_transformer(), truncate=True, device="cpu")
    if name.startswith("Context"):
        estimator.set_params(model=tiny_model())
    if "extra_features" in accepted:  # The default features, without the built-in networks' 35 MB.
        defaults = [estimator.get_params()[f"features__{part}"] for part in STATIC_FEATURES]
        estimator.set_params(
            features=make_union(*defaults, sklearn_sts.ContextAlignment(tiny_model()))
        )
    grids = {
        "spelling": [0, 0.5],
        "a": [1e-3, 0.1],
        "learning_rate": [1e-3, 1e-2],
        "directional": [False, True],
        "gamma": [0.1, 1],
        "encoder": [small["encoder"], sklearn_sts.SIFTransformer(vectors, a=1)],
        "prompt": [None, "query: "],
    }
    grid = next({key: values} for key, values in grids.items() if key in accepted)
    X, y = scored_pairs(24 if name in HUB else 60)
    if name in (
        "ParaphraseClassifier",
        "InferSentEncoder",
        "NystroemClassifier",
        "TransformerClassifier",
    ):
        y = (y > 1).astype(int)
    if name in NUMERIC:
        X = np.random.RandomState(0).normal(size=(len(y), 3)) + y[:, None]
    elif "Cloze" in name:
        X, y = cloze_items(60)
    elif name == "SimilarityIndex":
        X, y = np.array(TEXTS[::6], dtype=object), None
    return Case(estimator, X, y, grid)


def output(estimator, X):
    """The richest numbers that an estimator gives, one row per input row."""
    if hasattr(estimator, "search"):
        return np.array([[match.score for match in found] for found in estimator.search(X, k=3)])
    methods = ("predict_proba", "predict", "transform")
    return np.asarray(
        next(getattr(estimator, name) for name in methods if hasattr(estimator, name))(X)
    )

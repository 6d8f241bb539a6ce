"""From the --model and --vectors options to estimators."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator

import sklearn_sts
from sklearn_sts._core.paths import atomic_path

_SAVED_ENDINGS = {".joblib", ".pkl", ".pickle", ".model"}
_OWN_MODELS = ("builtin", "minilm")


def load(path: str) -> Any:
    """Open a saved estimator."""
    try:
        saved = joblib.load(Path(path).expanduser())
    except OSError:
        raise
    except Exception as error:  # Unpickling another kind of file can raise anything.
        raise ValueError(f"Cannot open {path} as a joblib model: {error!r}") from None
    if not hasattr(saved, "fit"):
        raise ValueError(f"{path} holds a {type(saved).__name__}, not a model.")
    return saved


def save(estimator: Any, path: str) -> None:
    with atomic_path(path) as draft:
        joblib.dump(estimator, draft)


def _is_saved(model: str) -> bool:
    return Path(model).expanduser().is_file() or Path(model).suffix.lower() in _SAVED_ENDINGS


def is_for_similarity(model: str) -> bool:
    """Tell our own pair networks, and cross-encoders, from saved models and encoders."""
    if model in _OWN_MODELS or _is_saved(model):
        return model in _OWN_MODELS
    from sklearn_sts._features.cross_encoder import has_scoring_head
    from sklearn_sts._hub.model_folder import SETTINGS, full_name, model_folder

    return has_scoring_head(model_folder(full_name(model, "sentence-transformers", None), SETTINGS))


def resolve(model: str | None, vectors: str | None) -> Any:
    """Return the fitted estimator that the options name, or None if they name none."""
    if model is not None and vectors is not None:
        raise ValueError("Give --model or --vectors, not both.")
    if model is None and vectors is None:
        return None
    if model is None:
        # With no component to remove, the result does not depend on the rows seen so far.
        return sklearn_sts.SIFTransformer(vectors, n_components=0).fit([""])
    if _is_saved(model):
        return load(model)
    if model in _OWN_MODELS:
        raise ValueError(f"--model {model} scores pairs, so only score, fit and evaluate take it.")
    return sklearn_sts.PretrainedEncoder(model).fit([""])


def as_encoder(estimator: Any) -> Any:
    """Return a fitted encoder that is never fitted again; None stands for the built-in one."""
    estimator = resolve(None, "builtin") if estimator is None else estimator
    if hasattr(estimator, "predict") or not hasattr(estimator, "transform"):
        raise ValueError(
            f"This needs an encoder of single texts, but --model is a {type(estimator).__name__}."
        )
    return FrozenEstimator(estimator)


def encoder_and_reranker(
    model: str | None, vectors: str | None, reranker: str | None
) -> tuple[Any, Any]:
    """Return the estimators that the options name; None leaves the library its default."""
    encoder = resolve(model, vectors)
    if reranker in ("similarity", *_OWN_MODELS):
        size = "builtin" if reranker == "similarity" else reranker
        judge: Any = functools.partial(sklearn_sts.similarity, model=size)
    else:
        judge = reranker and load(reranker)
    return None if encoder is None else as_encoder(encoder), judge


class Scorer(NamedTuple):
    """A function from pairs to columns, and each column's name and Arrow type."""

    score: Callable[[NDArray[Any]], list[NDArray[Any]]]
    columns: dict[str, str]
    classes: NDArray[Any] | None = None


def _label_scorer(model: Any) -> Scorer:
    classes = model.classes_
    columns = {"prediction": {"i": "int64", "f": "double"}.get(classes.dtype.kind, "string")}
    if not hasattr(model, "predict_proba"):
        return Scorer(lambda pairs: [model.predict(pairs)], columns, classes)
    # Of two classes, the second one's probability says it all.
    shown = slice(1 if len(classes) == 2 else 0, None)
    columns |= {f"probability_{label}": "double" for label in classes[shown]}

    def classify(pairs: NDArray[Any]) -> list[NDArray[Any]]:
        probabilities = model.predict_proba(pairs)
        # This saves a second pass, but another model may have a tuned threshold.
        if type(model) is sklearn_sts.ParaphraseClassifier:
            labels = classes[probabilities.argmax(axis=1)]
        else:
            labels = model.predict(pairs)
        return [labels, *probabilities.T[shown]]

    return Scorer(classify, columns, classes)


def scorer_of(model: str | None, vectors: str | None, n_columns: int) -> Scorer:
    """Score pairs with `similarity`, a saved pair model or an encoder's cosine."""
    if n_columns == 3 and not (model and _is_saved(model)):
        raise ValueError("Choose 2 text columns, not 3. Only a grader from fit takes the question.")
    if vectors is None and is_for_similarity(size := model or "builtin"):
        return Scorer(
            lambda pairs: [np.asarray(sklearn_sts.similarity(*pairs.T, model=size))],
            {"similarity": "double"},
        )
    estimator = resolve(model, vectors)
    if n_columns < 3 == getattr(estimator, "n_features_in_", 2):
        raise ValueError("This grader needs -c for the reference, the answer and the question.")
    if is_classifier(estimator):
        return _label_scorer(estimator)
    name = "similarity"
    if not hasattr(estimator, "predict"):
        name, estimator = "cosine", sklearn_sts.PairCosine(as_encoder(estimator)).fit([("", "")])
    return Scorer(lambda pairs: [estimator.predict(pairs)], {name: "double"})

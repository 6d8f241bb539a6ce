"""What `sklearn-sts evaluate` reports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, roc_auc_score

import sklearn_sts


def of_scores(gold: NDArray[Any], predicted: NDArray[Any]) -> dict[str, float]:
    if gold.dtype.kind != "f":
        raise ValueError(
            "These labels are words: give a --model that was fitted on such labels, or use 0 and 1."
        )
    results = {
        "pearson": sklearn_sts.metrics.pearson(gold, predicted),
        "spearman": sklearn_sts.metrics.spearman(gold, predicted),
    }
    if set(gold) == {0, 1}:
        results["roc_auc"] = roc_auc_score(gold, predicted)
    return results


def _as_classes(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    """Spell a file's labels as the model does."""

    def key(label: Any) -> Any:
        return str(label).casefold() if isinstance(label, str | bool) else label

    known = {key(label): label for label in classes.tolist()}
    for label in labels.tolist():
        if key(label) not in known:
            raise ValueError(
                f"The model knows the labels {classes.tolist()}, but the file has {label!r}."
            )
    return np.array([known[key(label)] for label in labels.tolist()], dtype=classes.dtype)


def of_labels(
    gold: NDArray[Any],
    predicted: NDArray[Any],
    probabilities: Sequence[NDArray[Any]],
    classes: NDArray[Any],
) -> dict[str, float]:
    """Measure a classifier. `probabilities` has a column per class, or only the second of two."""
    gold = _as_classes(gold, classes)
    results = {"accuracy": float(np.mean(predicted == gold))}
    if len(classes) == 2:
        classes = classes[1:]
        is_gold, is_predicted = gold == classes[0], predicted == classes[0]
        results[f"f1_{classes[0]}"] = f1_score(is_gold, is_predicted, zero_division=0)
    else:
        results["f1_macro"] = f1_score(gold, predicted, average="macro", zero_division=0)
    # Each class against the rest, where the file has both.
    areas = [
        roc_auc_score(gold == label, column)
        for label, column in zip(classes, probabilities, strict=False)
        if 0 < np.sum(gold == label) < len(gold)
    ]
    if areas:
        results["roc_auc"] = float(np.mean(areas))
    return results

"""Fine-tune a transformer on one benchmark's training split, and print its test row.

The Story Cloze rows train on the validation items. Request those files at
https://cs.rochester.edu/nlp/rocstories/. On a CPU, each row takes minutes to hours.
"""

import argparse
import json
import time
from typing import Any, NamedTuple

import numpy as np
from common import print_header, print_row
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

from sklearn_sts import (
    ParaphraseClassifier,
    SimilarityRegressor,
    TransformerClassifier,
    TransformerClozeClassifier,
    TransformerRegressor,
    datasets,
    metrics,
)

Split = tuple[np.ndarray, np.ndarray]


class Task(NamedTuple):
    """`dev` is None where the benchmark has no split of its own to choose on."""

    name: str
    kind: type
    train: Split
    dev: Split | None
    test: Split


def splits(fetch: Any, *names: str) -> list[Split]:
    return [fetch(name, return_X_y=True) for name in names]


def load_task(row: str, cloze_files: list[str] | None) -> Task:
    if row == "stsb":
        parts = splits(datasets.fetch_stsbenchmark, "train", "dev", "test")
        return Task("STS Benchmark", TransformerRegressor, *parts)
    if row == "semeval2017":
        parts = splits(datasets.fetch_semeval2017, "train", "dev", "test")
        return Task("SemEval-2017", TransformerRegressor, *parts)
    if row == "mrpc":
        train, test = splits(datasets.fetch_mrpc, "train", "test")
        return Task("MRPC", TransformerClassifier, train, None, test)
    train, test = ((part.data, part.target) for part in map(datasets.load_story_cloze, cloze_files))
    if row == "cloze":
        return Task("Story Cloze", TransformerClozeClassifier, train, None, test)
    for items, _ in (train, test):
        items[:, :4] = ""
    return Task("Story Cloze, the endings alone", TransformerClozeClassifier, train, None, test)


def with_dev(task: Task) -> Task:
    """Hold a fifth of the training rows out, if the task has no development split."""
    if task.dev is not None:
        return task
    X, dev_X, y, dev_y = train_test_split(*task.train, test_size=0.2, random_state=0)
    return task._replace(train=(X, y), dev=(dev_X, dev_y))


def joined(task: Task, feature: Any) -> Any:
    kind = SimilarityRegressor if task.kind is TransformerRegressor else ParaphraseClassifier
    return kind(extra_features=feature)


def report(task: Task, description: str, model: Any, split: str, seconds: float) -> None:
    X, gold = getattr(task, split)
    is_scored = task.kind is TransformerRegressor
    metric, measure = (metrics.pearson, "Pearson") if is_scored else (accuracy_score, "accuracy")
    predicted = model.predict(X)
    low, high = metrics.bootstrap_interval(gold, predicted, metric=metric)
    print_row(
        f"{task.name}, {split} {measure}",
        description,
        f"{metric(gold, predicted):.4f}",
        f"{low:.3f} to {high:.3f}",
        f"{seconds:.0f} s",
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("row", choices=["stsb", "semeval2017", "mrpc", "cloze", "cloze-endings"])
    parser.add_argument("--cloze-files", nargs=2, metavar=("VALIDATION", "TEST"))
    parser.add_argument(
        "--options", type=json.loads, default={}, help='parameters, such as {"max_epochs": 2}'
    )
    parser.add_argument(
        "--split", choices=["dev", "test"], default="test", help="score dev to choose options"
    )
    parser.add_argument(
        "--join",
        choices=["dev", "folds"],
        help="add a row that joins the transformer's score to the default pair model, fitted on "
        "the development pairs, or on out-of-fold scores (cv more fits)",
    )
    parser.add_argument("--rows", type=int, help="use only this many rows of each split")
    arguments = parser.parse_args()
    if arguments.row.startswith("cloze") and (arguments.join or not arguments.cloze_files):
        parser.error("the Story Cloze rows need --cloze-files, and take no --join")
    if arguments.join == arguments.split:
        parser.error("--join dev trains on the development pairs, so it cannot score them")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    task = load_task(arguments.row, arguments.cloze_files)
    if "dev" in (arguments.split, arguments.join):
        task = with_dev(task)
    if arguments.rows:
        for name in ("train", "dev", "test"):
            if (split := getattr(task, name)) is not None:
                task = task._replace(**{name: tuple(part[: arguments.rows] for part in split)})
    transformer = task.kind(**arguments.options)
    name = f"`{' '.join(repr(transformer).split())}`"
    print_header("Task", "Model", "Result", "95% interval", "Training time")
    start = time.perf_counter()
    transformer.fit(*task.train)
    seconds = time.perf_counter() - start
    report(task, f"{name} on {len(task.train[1]):,} rows", transformer, arguments.split, seconds)
    if arguments.join:
        start = time.perf_counter()
        if arguments.join == "dev":
            model = joined(task, FrozenEstimator(transformer)).fit(*task.dev)
            how = f"that model's score, on {len(task.dev[1]):,} development pairs"
        else:
            model, how = joined(task, transformer).fit(*task.train), "its out-of-fold score"
        description = f"`{type(model).__name__}` with {how}"
        report(task, description, model, arguments.split, time.perf_counter() - start)


if __name__ == "__main__":
    main()

"""Fit the supervised defaults on whole training sets. By default it scores validation rows."""

import argparse
import re
from typing import Any

import numpy as np
from common import print_header, print_row, slashed
from learning_curves import load_task, scores_of
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import accuracy_score

from sklearn_sts import ParaphraseClassifier, SimilarityRegressor, datasets, metrics


def benchmark(model: Any, train: Any, scored: Any) -> str:
    metric = accuracy_score if isinstance(model, ParaphraseClassifier) else metrics.pearson
    gold, predicted = scored[1], model.fit(*train).predict(scored[0])
    interval = slashed(metrics.bootstrap_interval(gold, predicted, metric=metric), 3)
    return f"{metric(gold, predicted):.3f} ({interval.replace('/', 'to')})"


def negated(text: str) -> str:
    for old, new in [(r"\bnot ", ""), (r"\bno ", "a "), (r"\b(is|are|was|were|will) ", r"\1 not ")]:
        if re.search(old, text):
            return re.sub(old, new, text, count=1)
    return f"It is not true that {text}"


def cheats(reference: str, question: str) -> dict[str, str]:
    keywords = [word for word in reference.split() if word.lower() not in ENGLISH_STOP_WORDS]
    return {
        "The question": question,
        "Keywords": " ".join(keywords),
        "Negated": negated(reference),
        "Unrelated": "My aunt baked a cake on Sunday.",
    }


def grade(models: list[str], test: bool) -> None:
    """Print the ROC AUC on unseen questions, and the share of each cheat that is marked correct."""
    task = load_task("beetle", test)
    asked = sorted({(reference, question) for reference, _, question in task.scored})
    rows = [(a, answer, q) for a, q in asked for answer in cheats(a, q).values()]
    print_header("Grader", "ROC AUC", *cheats("", ""))
    for model in models:
        for width, how in [(3, "with"), (2, "without")]:
            grader = ParaphraseClassifier(model=model, directional=True)
            grader.fit(task.X[:, :width], task.y)
            result = task.measure(scores_of(grader, task.scored[:, :width]))
            passed = grader.predict([row[:width] for row in rows]).reshape(len(asked), -1)
            shares = (f"{share:.0%}" for share in np.mean(passed, axis=0))
            print_row(f'`"{model}"`, {how} the question', f"{result:.3f}", *shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["builtin", "minilm"])
    parser.add_argument("--test", action="store_true", help="score the test rows; do this last")
    arguments = parser.parse_args()
    scored = "test" if arguments.test else "dev"
    stsb, semeval = (
        {split: fetch(split, return_X_y=True) for split in ("train", "dev", scored)}
        for fetch in (datasets.fetch_stsbenchmark, datasets.fetch_semeval2017)
    )
    mrpc = load_task("MRPC", arguments.test)
    jobs = {
        "STS Benchmark train; Pearson": (SimilarityRegressor, stsb["train"], stsb[scored]),
        "SemEval-2017 train; Pearson": (SimilarityRegressor, semeval["train"], semeval[scored]),
        "MRPC train; accuracy": (ParaphraseClassifier, mrpc[:2], mrpc[2:]),
    }
    if arguments.test:  # The networks have not learned from these labels.
        jobs["STS Benchmark dev; Pearson"] = SimilarityRegressor, stsb["dev"], stsb["test"]
    print_header("Fitted on; measure", *(f'`"{model}"`' for model in arguments.models))
    for name, (kind, *splits) in jobs.items():
        print_row(name, *(benchmark(kind(model=model), *splits) for model in arguments.models))
    grade(arguments.models, arguments.test)


if __name__ == "__main__":
    main()

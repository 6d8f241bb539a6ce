"""Measures on real data for everyday jobs. README.md here gives the folder's layout and sources.

Each measure takes a function from pairs of texts to scores, and a split: "valid" or "test".
"""

import functools
import gzip
import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from sklearn_sts import datasets, metrics

Scorer = Callable[[list[tuple[str, str]]], np.ndarray]

FOLDER = Path(os.environ.get("SKLEARN_STS_EVERYDAY", datasets.get_data_home() / "everyday"))
# The last rows of PAWS's training split are kept out of every model, to choose by.
PAWS_HELD_OUT = 1000


@functools.cache
def read(name: str) -> pd.DataFrame:
    with gzip.open(FOLDER / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return pd.DataFrame(map(json.loads, file))


def rows_of(name: str, split: str) -> pd.DataFrame:
    """Return a set's test rows or, to choose by, all its other rows."""
    rows = read(name)
    return rows[rows.split.str.startswith("test") == (split == "test")]


def pairs_of(first: pd.Series, second: pd.Series) -> list[tuple[str, str]]:
    return list(zip(first, second, strict=True))


def medical_questions(score: Scorer, split: str) -> float:
    rows = rows_of("medical-questions", split)
    return roc_auc_score(rows.label, score(pairs_of(rows.text1, rows.text2)))


def beetle(score: Scorer, split: str) -> float:
    answers = rows_of("beetle", split)
    rows = answers.explode("references")
    scores = pd.Series(score(pairs_of(rows.references, rows.answer)), rows.index)
    return roc_auc_score(answers.grade == "correct", scores.groupby(level=0).max())


def amazon_google(score: Scorer, split: str) -> float:
    rows = rows_of("amazon-google", split)
    titles = pairs_of(rows.left.str["title"], rows.right.str["title"])
    # Equal titles must tie. Left to rounding error, their order moves the result by a point.
    return average_precision_score(rows.label, np.round(score(titles), 5))


def wikiqa(score: Scorer, split: str) -> float:
    rows = rows_of("wikiqa", split)
    rows = rows[rows.groupby("question").label.transform("any")]
    rows = rows.assign(score=score(pairs_of(rows.question, rows.sentence)))
    by_question = rows.groupby("question")
    return np.mean([average_precision_score(some.label, some.score) for _, some in by_question])


def paws(score: Scorer, split: str) -> float:
    rows = rows_of("paws", split)
    if split != "test":
        rows = rows[-PAWS_HELD_OUT:]
    return roc_auc_score(rows.label, score(pairs_of(rows.text1, rows.text2)))


def stsb_translated(score: Scorer, split: str) -> float:
    rows = rows_of("stsb-translated", split)
    return np.mean(
        [
            metrics.spearman(some.label, score(pairs_of(some.text1, some.text2)))
            for language, some in rows.groupby("language")
            if language != "en"
        ]
    )


def sugarcrepe(score: Scorer, split: str) -> float:
    rows = rows_of("sugarcrepe", split)
    return np.mean(
        score(pairs_of(rows.text, rows.same)) > score(pairs_of(rows.text, rows.different))
    )


def banking77(encode: Callable[[list[str]], np.ndarray], split: str) -> float:
    """Return how often the nearest training text has the right intent. It needs an encoder."""
    known, asked = rows_of("banking77", "valid"), rows_of("banking77", "test")
    if split != "test":
        known, asked = train_test_split(known, test_size=0.3, random_state=0)
    vectors = normalize(encode([*known.text, *asked.text]))
    cosines = safe_sparse_dot(vectors[len(known) :], vectors[: len(known)].T, dense_output=True)
    return np.mean(known.intent.to_numpy()[cosines.argmax(axis=1)] == asked.intent.to_numpy())


# Their mean is the "pair mean"; with `banking77`, it is the "encoder mean".
PAIR_JOBS = {
    "medical-questions": medical_questions,
    "beetle": beetle,
    "amazon-google": amazon_google,
    "wikiqa": wikiqa,
}

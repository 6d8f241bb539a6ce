"""Score the cosines of `SpellingOverlap` beside scikit-learn's character TF-IDF.

The data is the ``everyday`` folder in SKLEARN_STS_DATA, without its test rows. Each figure is
x 100: average precision for product titles, ROC AUC for questions and answers, and the mean
Spearman correlation over ten languages.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from common import print_header, print_row
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, roc_auc_score

from sklearn_sts import PairCosine, SpellingOverlap, datasets, metrics

Scorer = Callable[[np.ndarray], np.ndarray]


def load(name: str) -> pd.DataFrame:
    rows = pd.read_json(datasets.get_data_home() / "everyday" / f"{name}.jsonl.gz", lines=True)
    return rows[~rows["split"].str.startswith("test")]


def titles(score: Scorer) -> float:
    rows = load("amazon-google")
    pairs = np.column_stack([rows[side].str.get("title") for side in ("left", "right")])
    return average_precision_score(rows["label"], score(pairs))


def questions(score: Scorer) -> float:
    rows = load("medical-questions")
    return roc_auc_score(rows["label"], score(rows[["text1", "text2"]].to_numpy()))


def answers(score: Scorer) -> float:
    rows = load("beetle")
    each = rows.explode("references")
    scores = pd.Series(score(each[["references", "answer"]].to_numpy()), each.index)
    return roc_auc_score(rows["grade"] == "correct", scores.groupby(level=0).max())


def languages(score: Scorer) -> float:
    by_language = load("stsb-translated").query("language != 'en'").groupby("language")
    return np.mean(
        [
            metrics.spearman(rows["label"], score(rows[["text1", "text2"]].to_numpy()))
            for _, rows in by_language
        ]
    )


def characters(pairs: np.ndarray) -> np.ndarray:
    encoder = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4))
    return PairCosine(encoder).fit(pairs).predict(pairs)


def spelling(column: str, fitted_on: Any = None) -> Scorer:
    def score(pairs: np.ndarray) -> np.ndarray:
        feature = SpellingOverlap().fit(pairs if fitted_on is None else fitted_on)
        return feature.set_output(transform="pandas").transform(pairs)[column].to_numpy()

    return score


def main() -> None:
    english, _ = datasets.fetch_stsbenchmark("train", return_X_y=True)
    scorers = {
        "Character TF-IDF, fitted on the texts": characters,
        "`ngram_cosine`, fitted on the texts": spelling("ngram_cosine"),
        "`ngram_cosine`, fitted on STS-B train": spelling("ngram_cosine", english),
        "`plain_ngram_cosine`": spelling("plain_ngram_cosine"),
    }
    print_header("Cosine", "amazon-google", "medical-questions", "beetle", "stsb-translated")
    for name, score in scorers.items():
        jobs = (titles, questions, answers, languages)
        print_row(name, *(f"{100 * job(score):.1f}" for job in jobs))


if __name__ == "__main__":
    main()

"""Reproduce the SemEval-2017 tables of anantm95/Semantic-Textual-Similarity, and go past them.

Cells are validation / test. As published, validation figures come from fitting on train, and
test figures from fitting the chosen settings on train and validation together.
"""

import argparse
import collections
import difflib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from common import CACHE, NOT_MEASURED, print_header, print_row, slashed
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR

from sklearn_sts import (
    CNNRegressor,
    InferSentEncoder,
    MinMaxRatio,
    PairCosine,
    POSDifference,
    PretrainedEncoder,
    ResnikSimilarity,
    SimilarityRegressor,
    UnigramOverlap,
    WordAlignment,
    datasets,
    metrics,
)

# Pearson, Ave 5 and Ave 0, each for validation and test.
PUBLISHED = {
    "simple": "0.428 / 0.633; 3.274 / 4.088; 0.532 / 0.623",
    "baseline": "0.6114 / 0.6989; 3.994 / 4.347; 0.668 / 0.861",
    "ic": "0.6226 / 0.7097",
    "cnn": "0.6615 / 0.6460; 4.030 / 3.767; 0.569 / 0.561",
    "infersent": "0.7220 / 0.8104; 4.076 / 4.427; 0.258 / 0.516",
    "winner": "test 0.8547 (the task's winner)",
}
SVR_GRID = [{"svr__kernel": ["linear"], "svr__C": [0.1]}, {"svr__C": [0.3, 1]}]
SEEDS = range(3)
Row = tuple[str, str, list[Any], Any]


class Precomputed(RegressorMixin, BaseEstimator):
    """Predicts its one input column, a share, on the scale of 0 to 5."""

    def fit(self, X: np.ndarray, y: Any = None) -> "Precomputed":
        self.scale_ = 5
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.scale_ * X[:, 0]


def count_sequence_ratio(pairs: np.ndarray) -> np.ndarray:
    """The published "simple baseline", which matches two sequences of counts and is no cosine."""
    ratios = []
    for pair in pairs:
        first, second = (
            collections.Counter(word.strip("?.,") for word in text.split()) for text in pair
        )
        counts = [second[word] for word in first]
        ratios.append(
            difflib.SequenceMatcher(None, list(first.values()), counts).ratio()
            if any(counts)
            else 0
        )
    return np.array(ratios)[:, None]


def measures(model: Any, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
    predicted = np.minimum(model.predict(X), 5)
    near_zero = predicted[np.abs(predicted) < 1]
    return {
        "pearson": metrics.pearson(y, predicted),
        "ave5": metrics.mean_prediction_at(y, predicted, gold=5),
        "ave0": metrics.mean_prediction_at(y, predicted, gold=0),
        # The published code averages the predictions near 0, and never looks at the gold score.
        "ave0_published": near_zero.mean() if len(near_zero) else np.nan,
    }


def evaluate(model: Any, grid: Any) -> list[tuple[float, float]]:
    """Tune on the published split; return each measure for validation and test."""
    train, dev, test = (
        datasets.fetch_semeval2017(split, return_X_y=True) for split in ("train", "dev", "test")
    )
    split = PredefinedSplit([-1] * len(train[1]) + [0] * len(dev[1]))
    search = GridSearchCV(
        model, grid, scoring=measures, refit="pearson", cv=split, error_score="raise"
    )
    search.fit(*map(np.concatenate, zip(train, dev, strict=True)))
    return [
        (search.cv_results_[f"mean_test_{name}"][search.best_index_], value)
        for name, value in measures(search, *test).items()
    ]


def svr(*more: Any, tagger: str = "lexicon") -> Pipeline:
    features = [
        kind(tagger=tagger) for kind in (UnigramOverlap, WordAlignment, POSDifference, MinMaxRatio)
    ]
    return make_pipeline(make_union(*features, *more), StandardScaler(), SVR(cache_size=1000))


def feature_rows(arguments: Any) -> Iterator[Row]:
    yield (
        "Simple baseline, published method",
        "simple",
        [make_pipeline(FunctionTransformer(count_sequence_ratio), Precomputed())],
        {},
    )
    words = HashingVectorizer(binary=True, analyzer=str.split, alternate_sign=False)
    yield "Bag-of-words cosine", "", [make_pipeline(PairCosine(words), Precomputed())], {}
    for tagger in ("lexicon", "en_core_web_sm"):
        yield f"Feature SVR, {tagger} tagger", "baseline", [svr(tagger=tagger)], SVR_GRID
        yield (
            f"Feature SVR + Resnik, {tagger} tagger",
            "ic",
            [svr(ResnikSimilarity(tagger=tagger), tagger=tagger)],
            SVR_GRID,
        )


def cnn_rows(arguments: Any) -> Iterator[Row]:
    vectors, label = (
        (arguments.word2vec, "GoogleNews")
        if arguments.word2vec
        else (arguments.glove, "GloVe stand-in")
    )
    shared = {
        "vectors": vectors,
        "optimizer": "adagrad",
        "batch_size": 256,
        "patience": 2,
        "verbose": False,
    }
    counts = make_union(UnigramOverlap(), POSDifference(), MinMaxRatio())
    first = {
        "architecture": "stacked",
        "n_channels": 5,
        "dropout": 0.2,
        "loss": "squared_error",
        "learning_rate": 0.005,
        "max_epochs": 30,
    }
    second = {
        "architecture": "separate",
        "features": counts,
        "dropout": 0.4,
        "learning_rate": 0.03,
        "max_epochs": 8,
        "cv": 2,
    }

    def seeded(**options: Any) -> list[CNNRegressor]:
        return [CNNRegressor(**options, random_state=seed) for seed in SEEDS]

    yield f"CNN version 1 alone ({label})", "", seeded(**shared, **first), {}
    yield f"CNN version 2 alone ({label})", "", seeded(**shared, **second), {}
    # The published second stage: the CNN's score as one more feature of a default RBF SVR.
    yield (
        f"Baseline + CNN version 2 ({label})",
        "cnn",
        [svr(ResnikSimilarity(), cnn) for cnn in seeded(**shared, **second)],
        {},
    )
    yield "`CNNRegressor()`", "cnn", seeded(verbose=False), {}


def encoder_rows(arguments: Any) -> Iterator[Row]:
    def with_cosine(encoder: Any) -> list[Pipeline]:
        return [svr(ResnikSimilarity(), PairCosine(encoder))]

    published = arguments.infersent and with_cosine(
        InferSentEncoder(arguments.infersent, arguments.glove)
    )
    yield "Baseline + InferSent, published weights", "infersent", published, SVR_GRID
    sick, snli = (
        datasets.fetch_sick("train"),
        [datasets.fetch_snli(split) for split in ("dev", "test")],
    )
    pairs = np.concatenate([sick.data, *(part.data for part in snli)])
    labels = np.concatenate([sick.entailment, *(part.target for part in snli)])
    trained = InferSentEncoder(hidden_size=128, max_epochs=3, verbose=False).fit(pairs, labels)
    yield (
        "Baseline + InferSent trained on 24,000 SNLI and SICK pairs (stand-in)",
        "infersent",
        with_cosine(FrozenEstimator(trained)),
        SVR_GRID[1:],
    )
    yield (
        "Baseline + all-MiniLM-L6-v2 (stand-in)",
        "infersent",
        with_cosine(PretrainedEncoder(cache_dir=CACHE)),
        SVR_GRID[1:],
    )


def default_rows(arguments: Any) -> Iterator[Row]:
    yield "`SimilarityRegressor()`", "winner", [SimilarityRegressor()], {}


def transformer_rows(arguments: Any) -> Iterator[Row]:
    names = ["all-MiniLM-L6-v2", "paraphrase-mpnet-base-v2"]
    cosines = make_union(
        *(
            PairCosine(PretrainedEncoder(f"sentence-transformers/{name}", cache_dir=CACHE))
            for name in names
        )
    )
    yield (
        f"`SimilarityRegressor` + cosines of {' and '.join(names)}",
        "winner",
        [SimilarityRegressor(extra_features=cosines)],
        {},
    )


SECTIONS: dict[str, Callable[[Any], Iterator[Row]]] = {
    "features": feature_rows,
    "cnn": cnn_rows,
    "encoders": encoder_rows,
    "default": default_rows,
    "transformers": transformer_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument(
        "--glove", default="en_core_web_lg", help="glove.840B.300d.txt, or a spaCy pipeline"
    )
    parser.add_argument("--word2vec", help="GoogleNews-vectors-negative300.bin")
    parser.add_argument("--infersent", help="infersent1.pkl; also give --glove the GloVe file")
    arguments = parser.parse_args()

    print_header(
        "Model",
        "Pearson",
        "Ave 5",
        "Ave 0",
        "Ave 0 as published",
        "Published: Pearson; Ave 5; Ave 0",
    )
    for section in arguments.only:
        for name, published, models, grid in SECTIONS[section](arguments):
            cells = [NOT_MEASURED, "", "", ""]
            if models:
                runs = np.array([evaluate(model, grid) for model in models])
                cells = [
                    slashed(values, 3 if place else 4)
                    for place, values in enumerate(runs.mean(axis=0))
                ]
                if len(runs) > 1:
                    cells[0] += f" (± {slashed(runs[:, 0].std(axis=0, ddof=1), 3)})"
            print_row(name, *cells, PUBLISHED.get(published, ""))


if __name__ == "__main__":
    main()

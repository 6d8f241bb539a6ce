"""Score the supervised defaults on STS Benchmark and MRPC, each on its own splits."""

import argparse
from typing import Any

from common import print_header, print_row, slashed
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_union

from sklearn_sts import (
    CrossEncoderScore,
    LexicalMismatch,
    ParaphraseClassifier,
    SimilarityRegressor,
    SpellingOverlap,
    UnigramOverlap,
    VectorAlignment,
    datasets,
    metrics,
    similarity,
)


def report(
    name: str, measure: str, gold: Any, predicted: Any, metric: Any = metrics.pearson
) -> None:
    interval = metrics.bootstrap_interval(gold, predicted, metric=metric)
    print_row(
        name, measure, f"{metric(gold, predicted):.4f}", slashed(interval, 3).replace("/", "to")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cross-encoder", action="store_true", help="add the slow transformer row")
    arguments = parser.parse_args()

    train, dev, (pairs, gold) = (
        datasets.fetch_stsbenchmark(split, return_X_y=True) for split in ("train", "dev", "test")
    )
    measure = "STS-B test, Pearson"
    print_header("Model, and what it was fitted on", "Measure", "Result", "95% interval")
    report(
        "`SimilarityRegressor()`, STS-B train",
        measure,
        gold,
        SimilarityRegressor().fit(*train).predict(pairs),
    )
    static = make_union(VectorAlignment(), LexicalMismatch(), UnigramOverlap(), SpellingOverlap())
    fast = SimilarityRegressor(static).fit(*train)
    report("The same on the static features alone", measure, gold, fast.predict(pairs))
    report("`similarity`, as shipped", measure, gold, similarity(*pairs.T))
    if arguments.cross_encoder:
        # The cross-encoder learned from train, so its scores there would mislead the regressor.
        feature = CrossEncoderScore("cross-encoder/stsb-roberta-base", directional=True)
        model = SimilarityRegressor(extra_features=feature).fit(*dev)
        report(
            "`SimilarityRegressor` + stsb-roberta-base, STS-B dev",
            measure,
            gold,
            model.predict(pairs),
        )
    train, (pairs, gold) = (
        datasets.fetch_mrpc(split, return_X_y=True) for split in ("train", "test")
    )
    report(
        "`ParaphraseClassifier()`, MRPC train",
        "MRPC test, accuracy",
        gold,
        ParaphraseClassifier().fit(*train).predict(pairs),
        accuracy_score,
    )


if __name__ == "__main__":
    main()

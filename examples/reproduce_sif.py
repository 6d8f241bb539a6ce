"""Reproduce the STS14 and STS15 tables of Arora, Liang and Ma (2017) and of tiddler/SIF_reproduce.

Each cell is 100 x Pearson's r. As published, the component is fitted on each subset's own
unlabelled sentences, and a year's average is the plain mean over its subsets.
"""

import argparse
import functools
import re
from typing import Any

import numpy as np
import spacy
from common import NOT_MEASURED, PSL_STAND_IN, development_sets, print_header, print_row, slashed
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline

from sklearn_sts import PairCosine, SIFTransformer, datasets, metrics

A_VALUES = [1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 1e-1]
COLUMNS = ["avg-GloVe", "GloVe+WR", "avg-PSL", "PSL+WR"]
# For each of COLUMNS: the paper's figure, then the reproduction's.
PUBLISHED = {
    (2014, "deft-forum"): [27.1, 39.2, 41.2, 45.9, 37.2, 46.8, 51.4, 49.1],
    (2014, "deft-news"): [68.0, 68.1, 69.4, 69.5, 67.0, 71.7, 72.6, 71.3],
    (2014, "headlines"): [59.5, 63.9, 64.7, 67.2, 65.3, 69.1, 70.1, 71.7],
    (2014, "images"): [61.0, 72.5, 82.6, 82.5, 62.0, 80.1, 84.8, 85.2],
    (2014, "OnWN"): [58.4, 76.3, 82.8, 85.3, 61.1, 80.2, 84.5, 87.0],
    (2014, "tweet-news"): [51.2, 68.4, 70.1, 75.2, 64.7, 76.9, 77.5, 79.0],
    (2014, "average"): [54.2, 64.7, 68.5, 70.9, 59.5, 70.8, 73.5, 73.8],
    (2015, "answers-forums"): [30.5, 55.6, 63.9, 72.0, 38.8, 64.7, 70.1, 72.4],
    (2015, "answers-students"): [63.0, 65.8, 70.4, 68.0, 69.2, 74.1, 75.9, 72.6],
    (2015, "belief"): [40.5, 57.2, 71.8, 74.5, 53.2, 71.3, 75.3, 75.1],
    (2015, "headlines"): [61.8, 69.5, 70.7, 74.8, 69.0, 73.9, 75.9, 77.2],
    (2015, "images"): [67.5, 75.7, 81.5, 81.9, 69.9, 81.7, 84.1, 83.6],
    (2015, "average"): [52.7, 64.8, 71.7, 74.2, 60.0, 73.2, 76.3, 76.2],
}


@functools.cache
def tagger() -> Any:
    return spacy.load("en_core_web_sm", exclude=["parser", "ner"])


def paper_tokens(text: str) -> list[str]:
    """Return every token in lower case, as in the authors' ready-tokenised files."""
    hashless = re.sub(r"#(?=\w)", "", text.lower())
    return [token.text for token in tagger().tokenizer(hashless) if not token.is_space]


@functools.cache
def reproduction_tokens(text: str) -> list[str]:
    """Return lemmas without punctuation or stop words; unlike `SpacyTokenizer`, "not" goes too."""
    return [
        token.lemma_
        for token in tagger()(text)
        if not (token.is_punct or token.is_space or token.is_stop)
    ]


def published_pipelines(vectors: Any, weighted: bool) -> list[Pipeline]:
    """Return the method under the paper's preprocessing, and under the reproduction's."""
    options = (
        {"frequencies": datasets.fetch_word_counts(), "n_components": 1}
        if weighted
        else {"weighting": "uniform", "n_components": 0}
    )
    return [
        make_pipeline(
            SIFTransformer(
                vectors, tokenizer=tokenizer, unknown="skip", normalize=False, **options
            ),
            PairCosine(),
        )
        for tokenizer in (paper_tokens, reproduction_tokens)
    ]


def by_subset(pipeline: Pipeline) -> dict[tuple[int, str], float]:
    results = {}
    for year in (2014, 2015):
        subsets = {
            name: datasets.fetch_sts(year, name, return_X_y=True)
            for name in datasets.sts_subsets(year)
        }
        scores = {
            (year, name): 100 * pipeline.fit(X).score(X, y) for name, (X, y) in subsets.items()
        }
        results |= {**scores, (year, "average"): np.mean(list(scores.values()))}
    return results


def tune_a(name: str, pipeline: Pipeline) -> None:
    search = GridSearchCV(
        pipeline,
        {"siftransformer__a": A_VALUES},
        scoring=metrics.pearson_scorer,
        cv=KFold(3, shuffle=True, random_state=0),
    )
    search.fit(*development_sets()["stsb"])
    tested = by_subset(search.best_estimator_)
    scores = (f"{100 * score:.1f}" for score in search.cv_results_["mean_test_score"])
    print_row(
        name,
        *scores,
        search.best_params_["siftransformer__a"],
        slashed((tested[year, "average"] for year in (2014, 2015)), 1),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--glove", default="en_core_web_lg", help="glove.840B.300d.txt, or a spaCy pipeline"
    )
    parser.add_argument(
        "--psl",
        help="paragram_300_sl999.txt; by default, what resources/build_psl_stand_in.py has built",
    )
    arguments = parser.parse_args()
    psl = arguments.psl or (PSL_STAND_IN if PSL_STAND_IN.exists() else None)

    ours = [
        [by_subset(pipeline) for pipeline in published_pipelines(vectors, weighted)]
        if vectors
        else None
        for vectors in (arguments.glove, psl)
        for weighted in (False, True)
    ]
    default = make_pipeline(SIFTransformer(), PairCosine())
    builtin = by_subset(default)
    print(f"GloVe: {arguments.glove}. PSL: {arguments.psl or ('stand-in' if psl else 'absent')}.")
    print("Cells: paper / reproduction preprocessing (published).")
    print_header("Subset", *COLUMNS, "Built-in")
    for (year, name), figures in PUBLISHED.items():
        cells = (
            (slashed((result[year, name] for result in results), 1) if results else NOT_MEASURED)
            + f" ({slashed(published, 1)})"
            for results, published in zip(ours, np.reshape(figures, (4, 2)), strict=True)
        )
        print_row(f"STS{year % 100} {name}", *cells, f"{builtin[year, name]:.1f}")

    print_header(
        "Development pairs", *(f"a={a:g}" for a in A_VALUES), "Best", "STS14 / STS15 with it"
    )
    tune_a("GloVe+WR", published_pipelines(arguments.glove, weighted=True)[0])
    tune_a("Built-in", default)


if __name__ == "__main__":
    main()

"""Reproduce Kobayashi's Story Cloze ranker with stand-in encoders, and go past it.

Request the three files at https://cs.rochester.edu/nlp/rocstories/. Cells are accuracy, with a
95% bootstrap interval. Where validation labels choose the epoch, that column is optimistic.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
from common import CACHE, NOT_MEASURED, print_header, print_row
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, ShuffleSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from sklearn_sts import (
    CNNClozeClassifier,
    ContextEncoder,
    CosineClozeClassifier,
    PretrainedEncoder,
    RNNClozeClassifier,
    SIFTransformer,
    SkipThoughtEncoder,
    TransformerClozeClassifier,
    datasets,
    metrics,
)

PUBLISHED_SETTINGS = {
    "hidden_size": 512,
    "nt": 20,
    "margin": 1,
    "dropout": 0.2,
    "regression_weight": 0,
    "standardize": False,
    "optimizer": "rmsprop",
    "learning_rate": 1e-4,
    "batch_size": 128,
    "max_epochs": 40,
    "patience": None,
}
SIF, CONTEXT = "`SIFTransformer`", "`ContextEncoder(spelling=0)`"
SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
STORIES_FOR_SENTIMENT = 3000
STORIES_FOR_ENTAILMENT = 128
STORIES_FOR_GRID = 10_000
MOOD_WEIGHT = 0.6


class Splits(NamedTuple):
    """Texts or vectors of the stories, the validation items and the test items."""

    train: np.ndarray
    valid: np.ndarray
    test: np.ndarray

    def map(self, function: Any) -> "Splits":
        return Splits(*map(function, self))

    def beside(self, other: "Splits") -> "Splits":
        return Splits(*map(np.dstack, zip(self, other, strict=True)))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def flat(vectors: np.ndarray) -> np.ndarray:
    return vectors.reshape(-1, vectors.shape[-1])


def encode(encoder: Any, texts: Splits) -> Splits:
    return texts.map(encoder.fit(texts.train).transform)


def estimate_mood(cheap: Splits, sentiment: np.ndarray) -> Splits:
    """Predict a slow sentiment model's main directions from vectors that every story has."""
    ridge = Ridge().fit(
        flat(cheap.train[: len(sentiment)]), PCA(16, random_state=0).fit_transform(flat(sentiment))
    )
    return cheap.map(lambda part: ridge.predict(flat(part)).reshape(*part.shape[:2], -1))


class Report:
    """Prints rows, given each item's lead of the second ending over the first."""

    def __init__(self, valid_answers: np.ndarray, test_answers: np.ndarray) -> None:
        self.answers = valid_answers, test_answers

    def row(self, name: str, leads: Any, published: str = "") -> None:
        cells = []
        for answers, lead in zip(self.answers, leads, strict=True):
            low, high = metrics.bootstrap_interval(
                answers, lead > 0, metric=lambda a, b: np.mean(a == b)
            )
            cells.append(f"{np.mean((lead > 0) == answers):.3f} ({low:.3f} to {high:.3f})")
        print_row(name, *cells, published)

    def fit(self, name: str, model: Any, vectors: Splits, published: str = "") -> list[np.ndarray]:
        """Train on the stories, and print the row of the best validation epoch."""
        if isinstance(model, CosineClozeClassifier):
            model.fit(vectors.train)
        else:
            model.fit(vectors.train, X_val=vectors.valid, y_val=self.answers[0])
        leads = [model.decision_function(items) / model.temperature_ for items in vectors[1:]]
        self.row(name, leads, published)
        return leads


def encoders(skip_thoughts: str | None) -> dict[str, Any]:
    chosen = {
        SIF: SIFTransformer(),
        CONTEXT: ContextEncoder(spelling=0),
        "small skip-thoughts trained on the stories (stand-in)": SkipThoughtEncoder(
            hidden_size=128, max_epochs=1
        ),
        "the same untrained (control)": SkipThoughtEncoder(hidden_size=128, max_epochs=0),
    }
    if skip_thoughts:
        chosen["published skip-thoughts"] = SkipThoughtEncoder(skip_thoughts, allow_pickle=True)
    return chosen


def search_grid(vectors: Splits, answers: np.ndarray) -> None:
    """Train the published loss on stories alone; the validation labels only choose."""
    grid, model = (
        {"nt": [0, 6, 20], "margin": [1, 10]},
        RNNClozeClassifier(hidden_size=64, regression_weight=0, max_epochs=2),
    )
    search = GridSearchCV(
        model,
        grid,
        scoring=metrics.cloze_scorer(vectors.valid, answers),
        cv=ShuffleSplit(1, test_size=1, random_state=0),
        refit=False,
    )
    results = search.fit(vectors.train[:STORIES_FOR_GRID]).cv_results_
    print_header("nt", "Margin", "Validation (`SIFTransformer`, small network)")
    for parameters, score in zip(results["params"], results["mean_test_score"], strict=True):
        print_row(parameters["nt"], parameters["margin"], f"{score:.3f}")


def fit_on_items(report: Report, name: str, features: list[np.ndarray]) -> None:
    """A binary classifier on the difference between the two endings' features."""
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    held_out = cross_val_predict(model, features[0], report.answers[0], method="decision_function")
    report.row(
        name, [held_out, model.fit(features[0], report.answers[0]).decision_function(features[1])]
    )


def entailment_ranker(stories: np.ndarray) -> TransformerClozeClassifier:
    """Fit only the head of an entailment model, to tell each story's ending from another's."""
    stories = stories[:STORIES_FOR_ENTAILMENT]
    items = np.column_stack([stories, np.roll(stories[:, 4], 1)])
    return TransformerClozeClassifier(max_epochs=0).fit(items, np.zeros(len(items), int))


def with_mood(vectors: Splits, sif: Splits, sentiment: Splits) -> Splits:
    mood = estimate_mood(vectors.beside(sif), sentiment.train)
    return vectors.beside(mood.map(lambda part: MOOD_WEIGHT * part))


def published_row(report: Report, name: str, vectors: Splits) -> None:
    """Train the published network at its settings, and print the mean of three seeds."""
    accuracies = []
    for seed in range(3):
        model = RNNClozeClassifier(**PUBLISHED_SETTINGS, random_state=seed)
        model.fit(vectors.train, X_val=vectors.valid, y_val=report.answers[0])
        accuracies.append(list(map(model.score, vectors[1:], report.answers)))
    cells = [f"{np.mean(split):.3f} (± {np.std(split):.3f})" for split in np.transpose(accuracies)]
    print_row(f"Published network and settings, {name}", *cells, "0.682 / 0.665")


def go_further(report: Report, texts: Splits, sif: Splits, context: Splits) -> None:
    few = texts._replace(train=texts.train[:STORIES_FOR_SENTIMENT])
    sentiment = encode(PretrainedEncoder(SENTIMENT_MODEL, cache_dir=CACHE), few).map(unit)
    minilm = encode(PretrainedEncoder(cache_dir=CACHE), texts)
    stand_in = with_mood(minilm, sif, sentiment).map(lambda part: 2 * part)
    published_row(report, "MiniLM + mood (stand-in)", stand_in)
    cheap = context.beside(sif)
    main = report.fit(
        "RNN, `ContextEncoder` + mood",
        RNNClozeClassifier(hidden_size=128),
        with_mood(context, sif, sentiment),
    )
    other = report.fit(
        "RNN, DistilBERT SST-2 on 3,000 stories",
        RNNClozeClassifier(hidden_size=64, max_epochs=5),
        sentiment,
    )
    report.row("The last two together", np.add(main, other))
    ranker = entailment_ranker(texts.train)
    entailment = [ranker.decision_function(items) for items in texts[1:]]
    report.row("`TransformerClozeClassifier(max_epochs=0)` on 128 stories", entailment)
    report.row("Both RNNs and that transformer together", np.sum([main, other, entailment], axis=0))

    def lead(items: np.ndarray) -> np.ndarray:
        return items[:, 5] - items[:, 4]

    def agreement(items: np.ndarray) -> np.ndarray:
        return (lead(items) * (items[:, 3] + items[:, :4].mean(axis=1))).sum(axis=1)

    polarity = PCA(1, random_state=0).fit(flat(sentiment.train))
    endings, everything = [], []
    for split, ranker_lead in zip((1, 2), main, strict=True):
        moods = polarity.transform(flat(sentiment[split])).reshape(-1, 6)
        endings.append(np.hstack([lead(sentiment[split]), lead(cheap[split])]))
        everything.append(
            np.column_stack(
                [
                    endings[-1],
                    lead(moods)[:, None] * moods[:, :4],
                    agreement(context[split]),
                    agreement(sif[split]),
                    ranker_lead / 2,
                ]
            )
        )
    print_header("Trained on the validation items", "Validation (5-fold)", "Test", "Published")
    fit_on_items(report, "Logistic regression on endings, context and the RNN's score", everything)
    fit_on_items(report, "Control: the endings alone", endings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("stories", "validation", "test"):
        parser.add_argument(name)
    parser.add_argument(
        "--skip-thoughts",
        metavar="FOLDER",
        help="the published files; their tables are unpickled, so trust your copy",
    )
    parser.add_argument("--quick", action="store_true", help="3,000 stories, and no slow rows")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="just the encoders with this in their name"
    )
    arguments = parser.parse_args()
    valid, test = map(datasets.load_story_cloze, (arguments.validation, arguments.test))
    stories = datasets.load_rocstories(arguments.stories).data[: 3000 if arguments.quick else None]
    texts, report = Splits(stories, valid.data, test.data), Report(valid.target, test.target)
    vectors = {
        name: encode(encoder, texts)
        for name, encoder in encoders(arguments.skip_thoughts).items()
        if arguments.only in name
    }
    print_header(f"Trained on {len(stories):,} stories alone", "Validation", "Test", "Published")
    print_row("DSSM", NOT_MEASURED, NOT_MEASURED, "test 0.585")
    for name, encoded in vectors.items():
        report.fit(f"Cosine, {name}", CosineClozeClassifier(), encoded, "test 0.552")
        report.fit(f"RNN, {name}", RNNClozeClassifier(hidden_size=128), encoded)
    if arguments.only:
        return
    sif = vectors[SIF]
    report.fit(
        "RNN with in-batch softmax, `SIFTransformer`",
        RNNClozeClassifier(hidden_size=128, loss="softmax"),
        sif,
    )
    report.fit("CNN, `SIFTransformer`", CNNClozeClassifier(hidden_size=128), sif)
    for encoder in (SIFTransformer(), ContextEncoder(), ContextEncoder(spelling=0)):
        pipeline = make_pipeline(encoder, RNNClozeClassifier()).fit(stories)
        report.row(
            f"`make_pipeline({encoder}, RNNClozeClassifier())`, no labels at all",
            map(pipeline.decision_function, texts[1:]),
        )
    name = "published skip-thoughts"
    if arguments.skip_thoughts:
        published_row(report, name, vectors[name])
    else:
        cells = NOT_MEASURED, NOT_MEASURED, "0.682 / 0.665"
        print_row(f"Published network and settings, {name}", *cells)
    if not arguments.quick:
        go_further(report, texts, sif, vectors[CONTEXT])
    search_grid(sif, valid.target)


if __name__ == "__main__":
    main()

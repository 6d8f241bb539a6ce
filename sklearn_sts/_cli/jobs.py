"""What each subcommand does, but for `search`, `join` and `dedupe`, which have their own files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier

import sklearn_sts
from sklearn_sts._cli import measures, models
from sklearn_sts._cli.inputs import (
    Input,
    blocks_with_progress,
    options_prefixed,
    read_labelled,
    report,
    report_columns,
    texts_to_encode,
)
from sklearn_sts._cli.outputs import SCORE_DECIMALS, Output, rounded
from sklearn_sts._core.batching import spans
from sklearn_sts._core.groups import encode_flat
from sklearn_sts._user_files.npy import write_float32
from sklearn_sts._user_files.rows import Column, Row
from sklearn_sts._user_files.stories import ITEM_COLUMNS, read_answers
from sklearn_sts._user_files.writer import Block

_VECTOR_DECIMALS = 6
# As Python floats, this many vectors take some tens of megabytes.
_VECTORS_PER_BLOCK = 2000


def score(source: Input, output: Output, model: str | None, vectors: str | None) -> None:
    with source.open(2) as frame:
        places = source.pair_places(frame)
        scorer = models.scorer_of(model, vectors, len(source.columns))

        def scored(rows: list[Row]) -> Block:
            columns = map(rounded, scorer.score(frame.texts(rows, places)))
            return zip(rows, zip(*columns, strict=True), strict=True)

        output.write(frame, scorer.columns, map(scored, blocks_with_progress(frame, "Scoring")))
        report_columns(frame, places)


def fit(
    source: Input,
    target: Column | None,
    skip_unlabelled: bool,
    model: str | None,
    vectors: str | None,
    save: str,
    task: str,
    directional: bool,
    fine_tune: bool,
    epochs: int | None,
) -> None:
    has_questions = len(source.columns) == 3
    options: dict[str, Any] = {"directional": directional or has_questions}
    if fine_tune:
        if has_questions:
            raise ValueError("--fine-tune takes two columns of text, and no question.")
        if vectors is not None:
            raise ValueError("--fine-tune uses no --vectors; name its base with --model.")
        given = {"model": model, "max_epochs": epochs}
        options |= {name: value for name, value in given.items() if value is not None}
        kinds: Any = sklearn_sts.TransformerRegressor, sklearn_sts.TransformerClassifier
    else:
        if epochs is not None:
            raise ValueError("--epochs applies only with --fine-tune.")
        options["vectors"] = vectors or "builtin"
        if models.is_for_similarity(model or "builtin"):
            options["model"] = model or "builtin"
        else:
            encoder = models.as_encoder(models.resolve(model, None))
            options["extra_features"] = sklearn_sts.PairCosine(encoder)
        kinds = sklearn_sts.SimilarityRegressor, sklearn_sts.ParaphraseClassifier
    regressor, classifier = kinds
    pairs, y = read_labelled(source, target, skip_unlabelled)
    are_numbers = y.dtype.kind == "f"
    if task == "scores" or (task == "auto" and are_numbers and set(y) != {0, 1}):
        estimator = regressor(**options).fit(pairs, y)
    else:
        labels = y.astype(np.int64) if are_numbers and (y == y.round()).all() else y
        estimator = classifier(**options).fit(pairs, labels)
    models.save(estimator, save)
    report(f"Fitted a {type(estimator).__name__} on {len(y):,} pairs, and saved it as {save}.")


def evaluate(
    source: Input,
    target: Column | None,
    skip_unlabelled: bool,
    model: str | None,
    vectors: str | None,
) -> None:
    pairs, y = read_labelled(source, target, skip_unlabelled)
    scorer = models.scorer_of(model, vectors, len(source.columns))
    predicted, *probabilities = scorer.score(pairs)
    if scorer.classes is None:
        results = measures.of_scores(y, predicted)
    else:
        results = measures.of_labels(y, predicted, probabilities, scorer.classes)
    print(f"pairs\t{len(y)}")
    for name, value in results.items():
        print(f"{name}\t{value:.{SCORE_DECIMALS}f}")


def embed(source: Input, output: Output, model: str | None, vectors: str | None) -> None:
    with source.open() as frame:
        places = source.record_places(frame)
        encoder = models.as_encoder(models.resolve(model, vectors))
        width = encode_flat(encoder, ["a"]).shape[1]

        def encoded() -> Iterator[tuple[list[Row], NDArray[Any]]]:
            for block in blocks_with_progress(frame, "Encoding"):
                for span in spans(0, len(block), _VECTORS_PER_BLOCK):
                    texts = texts_to_encode(frame, block[span], places)
                    yield block[span], encode_flat(encoder, texts, dense=True)

        if output.path.lower().endswith(".npy"):
            write_float32(output.path, (values for _, values in encoded()), (width,))
        else:
            blocks = (
                zip(rows, rounded(values, _VECTOR_DECIMALS), strict=True)
                for rows, values in encoded()
            )
            output.write(frame, {f"v{index}": "float" for index in range(width)}, blocks)
        report_columns(frame, places)


def cloze(
    source: Input,
    output: Output,
    model: str | None,
    vectors: str | None,
    stories: str | None,
    stories_encoding: str | None,
    save: str | None,
) -> None:
    source = source._replace(columns=source.columns or ITEM_COLUMNS)
    with source.open(len(ITEM_COLUMNS)) as frame:
        places, rows = frame.text_places(source.columns, len(ITEM_COLUMNS)), frame.rows()
    items, answers = frame.texts(rows, places), read_answers(frame, rows)
    chooser = models.resolve(model, vectors)
    if stories is not None:
        with options_prefixed("stories", "encoding"):
            training = sklearn_sts.datasets.load_rocstories(stories, encoding=stories_encoding).data
        encoder = None if chooser is None else models.as_encoder(chooser)
        chooser = sklearn_sts.RNNClozeClassifier(encoder).fit(training)
    elif chooser is None or not is_classifier(chooser):
        chooser = sklearn_sts.CosineClozeClassifier(models.as_encoder(chooser)).fit(items)
    if save is not None:
        models.save(chooser, save)
    chosen = chooser.predict(items)
    endings = ([place + 1] for place in chosen.tolist())
    output.write(frame, {"chosen_ending": "int64"}, [zip(rows, endings, strict=True)])
    report_columns(frame, places)
    if answers is not None:
        report(f"Accuracy: {np.mean(chosen == answers):.4f} on {len(rows):,} items.")

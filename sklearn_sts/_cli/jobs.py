"""What each subcommand does."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier

import sklearn_sts
from sklearn_sts._cli import models
from sklearn_sts._cli.inputs import (
    Input,
    blocks_with_progress,
    extended,
    grouped_texts,
    printable,
    report,
    write_array,
    write_rows,
)
from sklearn_sts._core.groups import encode_flat
from sklearn_sts._user_files.headers import Column
from sklearn_sts._user_files.stories import ITEM_COLUMNS, read_answers

_VECTOR_DECIMALS = 6
_VECTORS_PER_BLOCK = 2000


def score(source: Input, output: str, raw: bool, model: str | None, vectors: str | None) -> None:
    with source.open(2) as (table, places):
        scorer = models.as_scorer(models.resolve(model, vectors))
        blocks = (
            extended(
                table,
                rows,
                zip(*map(printable, scorer.score(grouped_texts(table, rows, places))), strict=True),
            )
            for rows in blocks_with_progress(table)
        )
        write_rows(table, blocks, scorer.columns, output, raw)


def fit(
    source: Input,
    target: Column | None,
    skip_unlabelled: bool,
    model: str | None,
    vectors: str | None,
    output: str,
    task: str,
    directional: bool,
) -> None:
    pairs, y = source.read_labelled(target, skip_unlabelled)
    options: dict[str, Any] = {"vectors": vectors or "builtin", "directional": directional}
    if model is not None:
        options["extra_features"] = sklearn_sts.PairCosine(
            models.as_encoder(models.resolve(model, None))
        )
    are_numbers = y.dtype.kind == "f"
    if task == "scores" or (task == "auto" and are_numbers and set(y) != {0, 1}):
        estimator: Any = sklearn_sts.SimilarityRegressor(**options).fit(pairs, y)
    else:
        labels = y.astype(np.int64) if are_numbers and not (y % 1).any() else y
        estimator = sklearn_sts.ParaphraseClassifier(**options).fit(pairs, labels)
    models.save(estimator, output)
    report(f"Fitted a {type(estimator).__name__} on {len(y):,} pairs, and saved it as {output}.")


def _as_classes(y: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    def key(label: Any) -> Any:
        return label.casefold() if isinstance(label, str) else label

    known = {key(label): label for label in classes.tolist()}
    if unknown := set(map(key, y.tolist())) - known.keys():
        raise ValueError(
            f"The model knows the labels {classes.tolist()}, but the file has {unknown.pop()!r}."
        )
    return np.array([known[key(label)] for label in y.tolist()])


def evaluate(
    source: Input,
    target: Column | None,
    skip_unlabelled: bool,
    model: str | None,
    vectors: str | None,
) -> None:
    from sklearn.metrics import f1_score, roc_auc_score

    pairs, y = source.read_labelled(target, skip_unlabelled)
    scorer, metrics = models.as_scorer(models.resolve(model, vectors)), sklearn_sts.metrics
    predicted, *probabilities = scorer.score(pairs)
    if scorer.classes is not None:
        y, positive = _as_classes(y, scorer.classes), scorer.classes[-1]
        results = {
            "accuracy": np.mean(predicted == y),
            f"f1_{positive}": f1_score(y == positive, predicted == positive, zero_division=0),
        }
        if probabilities and len(set(y)) > 1:
            results["roc_auc"] = roc_auc_score(y == positive, probabilities[0])
    elif y.dtype.kind == "f":
        results = {
            "pearson": metrics.pearson(y, predicted),
            "spearman": metrics.spearman(y, predicted),
        }
        if set(y) == {0, 1}:
            results["roc_auc"] = roc_auc_score(y, predicted)
    else:
        raise ValueError(
            "These labels are words: give a --model that was fitted on such labels, or use 0 and 1."
        )
    print(
        f"pairs\t{len(y)}", *(f"{name}\t{value:.4f}" for name, value in results.items()), sep="\n"
    )


def embed(source: Input, output: str, raw: bool, model: str | None, vectors: str | None) -> None:
    with source.open(1) as (table, places):
        encoder = models.as_encoder(models.resolve(model, vectors))
        width = encode_flat(encoder, ["a"]).shape[1]

        def encoded() -> Iterator[tuple[Any, NDArray[Any]]]:
            for block in blocks_with_progress(table):
                for start in range(0, len(block), _VECTORS_PER_BLOCK):
                    rows = block[start : start + _VECTORS_PER_BLOCK]
                    yield rows, encode_flat(encoder, table.texts(rows, places), dense=True)

        if output.lower().endswith(".npy"):
            write_array(output, (values for _, values in encoded()), width)
        else:
            blocks = (
                extended(table, rows, printable(values, _VECTOR_DECIMALS))
                for rows, values in encoded()
            )
            write_rows(table, blocks, {f"v{index}": "float" for index in range(width)}, output, raw)


def search(
    source: Input,
    output: str,
    raw: bool,
    model: str | None,
    vectors: str | None,
    query: Sequence[str],
    queries: str | None,
    query_column: Column | None,
    k: int,
    reranker: str | None,
) -> None:
    if not query and queries is None:
        raise ValueError("Give a --query, or a file of --queries.")
    table, rows, corpus = source.read_texts()
    asked = [*query, *(source.beside(queries, query_column).read_texts()[2] if queries else [])]
    encoder = models.as_encoder(models.resolve(model, vectors))
    results = sklearn_sts.search(
        asked, corpus, k, encoder=encoder, reranker=reranker and models.load(reranker)
    )
    blocks = (
        extended(
            table,
            [rows[match.row] for match in matches],
            [(text, rank, round(match.score, 4)) for rank, match in enumerate(matches, 1)],
        )
        for text, matches in zip(asked, results, strict=True)
    )
    write_rows(table, blocks, {"query": "string", "rank": "int64", "score": "double"}, output, raw)


def dedupe(
    source: Input,
    output: str,
    raw: bool,
    model: str | None,
    vectors: str | None,
    drop: bool,
    against: str | None,
    against_column: Column | None,
    reranker: str | None,
    **rules: Any,
) -> None:
    table, rows, texts = source.read_texts()
    originals, reference = (
        source.beside(against, against_column).read_texts()[1:] if against else (rows, None)
    )
    groups = sklearn_sts.find_duplicates(
        texts,
        reference,
        encoder=models.as_encoder(models.resolve(model, vectors)),
        reranker=reranker and models.load(reranker),
        **{name: value for name, value in rules.items() if value is not None},
    )
    marks = {
        row: (originals[group.representative][0], round(value, 4))
        for group in groups
        for row, value in zip(group.duplicates, group.scores, strict=True)
    }
    if drop:
        write_rows(
            table,
            [[cells for row, (_, cells) in enumerate(rows) if row not in marks]],
            {},
            output,
            raw,
        )
    else:
        marked = extended(table, rows, (marks.get(row, (None, None)) for row in range(len(rows))))
        write_rows(
            table,
            [marked],
            {"duplicate_of_line": "int64", "duplicate_score": "double"},
            output,
            raw,
        )
    report(
        f"{'Dropped' if drop else 'Marked'} {len(marks):,} duplicate(s) among {len(rows):,} rows."
    )


def cloze(
    source: Input,
    output: str,
    raw: bool,
    model: str | None,
    vectors: str | None,
    stories: str | None,
    save: str | None,
) -> None:
    with source._replace(columns=source.columns or ITEM_COLUMNS).open(len(ITEM_COLUMNS)) as (
        table,
        places,
    ):
        rows = table.rows()
    items, answers = grouped_texts(table, rows, places), read_answers(table, rows)
    chooser = models.resolve(model, vectors)
    if stories is not None:
        training = sklearn_sts.datasets.load_rocstories(stories, encoding=source.encoding).data
        chooser = sklearn_sts.RNNClozeClassifier(chooser and models.as_encoder(chooser)).fit(
            training
        )
    elif chooser is None or not is_classifier(chooser):
        chooser = sklearn_sts.CosineClozeClassifier(models.as_encoder(chooser)).fit(items)
    if save is not None:
        models.save(chooser, save)
    chosen = chooser.predict(items)
    write_rows(
        table,
        [extended(table, rows, (chosen[:, None] + 1).tolist())],
        {"chosen_ending": "int64"},
        output,
        raw,
    )
    if answers is not None:
        report(f"Accuracy: {np.mean(chosen == answers):.4f} on {len(rows):,} items.")

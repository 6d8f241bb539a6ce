"""The job that matches the rows of a file with queries."""

from collections.abc import Sequence
from typing import Any

import sklearn_sts
from sklearn_sts._cli import models
from sklearn_sts._cli.inputs import (
    Input,
    cell_texts,
    options_prefixed,
    report,
    report_columns,
)
from sklearn_sts._cli.outputs import SCORE_DECIMALS, Output
from sklearn_sts._user_files.reader import Frame
from sklearn_sts._user_files.rows import Row
from sklearn_sts._user_files.sources import STANDARD_STREAM, Source


def _keys(rows: Sequence[Row], places: Sequence[int]) -> list[str]:
    """Join the cells that each row has in some columns."""
    return [" ".join(filter(None, cells)) for cells in cell_texts(rows, places)]


def _read_texts(source: Input) -> tuple[Frame, list[Row], list[str]]:
    with source.open() as frame:
        places, rows = source.record_places(frame), frame.rows()
    report_columns(frame, places)
    return frame, rows, _keys(rows, places)


def _open_index(path: str, source: Input) -> tuple[Any, Frame, dict[Any, Row]]:
    """Return a saved index, and the row to write for each of its texts: FILE's, or else its own."""
    index = models.load(path)
    if not isinstance(index, sklearn_sts.SimilarityIndex) or not hasattr(index, "texts_"):
        raise ValueError(f"{path} holds no index; make one with 'search FILE --save'.")
    ids = range(len(index.texts_)) if index.ids_ is None else index.ids_
    if source.path == STANDARD_STREAM:
        rows = [
            Row(at, list(cells)) for at, cells in enumerate(zip(ids, index.texts_, strict=True), 1)
        ]
        frame = Frame(path, Source("csv", iter(rows), ["id", "text"], ","), None, ())
    else:
        frame, rows, texts = _read_texts(source)
        if texts != index.texts_:
            raise ValueError(
                f"{path} holds other texts than {frame.name}. Choose the columns that it was "
                "made from, or make it again with --save."
            )
    return index, frame, dict(zip(ids, rows, strict=True))


def _build_index(encoder: Any, source: Input) -> tuple[Any, Frame, dict[Any, Row]]:
    frame, rows, texts = _read_texts(source)
    if not rows:
        raise frame.error("it has no rows to search.")
    by_number = {row.number: row for row in rows}
    return sklearn_sts.SimilarityIndex(encoder).fit(texts, ids=by_number), frame, by_number


def search(
    source: Input,
    output: Output,
    model: str | None,
    vectors: str | None,
    query: Sequence[str],
    second: Input | None,
    k: int,
    min_score: float | None,
    reranker: str | None,
    passage: bool,
    save: str | None,
    index: str | None,
) -> None:
    is_asked = bool(query) or second is not None
    if not is_asked and save is None:
        raise ValueError("Give a --query, a file of --queries, or a file to --save the index in.")
    if index is not None and (model, vectors, save) != (None, None, None):
        raise ValueError("An --index is already built; leave out --model, --vectors and --save.")
    queries = list(query)
    if second is not None:
        with options_prefixed("query"):
            queries += _read_texts(second)[2]
    encoder, judge = models.encoder_and_reranker(model, vectors, reranker)
    fitted, frame, rows = _open_index(index, source) if index else _build_index(encoder, source)
    if save is not None:
        models.save(fitted, save)
        report(f"Saved an index of {len(rows):,} rows as {save}.")
    if not is_asked:
        return
    results = fitted.search(queries, k, min_score=min_score, reranker=judge)
    added = {"query": "string", "rank": "int64", "score": "double"}
    added |= {"start": "int64", "end": "int64", "passage": "string"} if passage else {}
    texts, found = dict(zip(rows, fitted.texts_, strict=True)), []
    for text, matches in zip(queries, results, strict=True):
        for rank, match in enumerate(matches, start=1):
            span = match.start, match.end, texts[match.row][match.start : match.end]
            cells = text, rank, round(match.score, SCORE_DECIMALS), *span
            found.append((rows[match.row], cells[: len(added)]))
    output.write(frame, added, [found])

"""The job that matches the rows of one file with the rows of another."""

from collections.abc import Sequence
from typing import Any

from sklearn_sts._cli import models
from sklearn_sts._cli.inputs import (
    Input,
    cell_texts,
    open_counterpart,
    report,
    report_columns,
)
from sklearn_sts._cli.outputs import SCORE_DECIMALS, Output
from sklearn_sts._joins.join import SUFFIX, added_names, match_keys
from sklearn_sts._user_files.reader import Frame
from sklearn_sts._user_files.rows import Row
from sklearn_sts._user_files.writer import cells_to_add


def _keys(rows: Sequence[Row], places: Sequence[int]) -> list[str]:
    """Join the cells that each row has in some columns."""
    return [" ".join(filter(None, cells)) for cells in cell_texts(rows, places)]


def _added_columns(left: Frame, right: Frame) -> dict[str, Any]:
    """Name the right frame's columns and the score, and give their Arrow types."""
    names = right.header or [f"column{place + 1}{SUFFIX}" for place in range(right.width)]
    types = right.source.schema.types if right.source.schema else ["string"] * right.width
    return dict(zip(added_names(left.header or [], names), [*types, "double"], strict=True))


def join(
    source: Input,
    second: Input,
    output: Output,
    model: str | None,
    vectors: str | None,
    min_score: float | None,
    one_to_one: bool,
    reranker: str | None,
) -> None:
    with source.open() as left:
        places, rows = source.record_places(left), left.rows(keep_blank=True)
    report_columns(left, places)
    with open_counterpart(second, "right", left, places) as (right, columns):
        right_places, right_rows = right.text_places(columns, len(columns) or 1), right.rows()
    report_columns(right, right_places)
    encoder, judge = models.encoder_and_reranker(model, vectors, reranker)
    matches = match_keys(
        _keys(rows, places),
        _keys(right_rows, right_places),
        min_score=min_score,
        one_to_one=one_to_one,
        encoder=encoder,
        reranker=judge,
    )
    cells, no_match = cells_to_add(right, right_rows, output.path), [None] * (right.width + 1)
    added = (
        [*cells[match.row], round(match.score, SCORE_DECIMALS)] if match else no_match
        for match in matches
    )
    output.write(left, _added_columns(left, right), [zip(rows, added, strict=True)])
    report(f"Matched {len(rows) - matches.count(None):,} of {len(rows):,} rows.")
    if min_score is None and reranker is None:
        report("Each row got its best match, however poor. To set a limit, use --min-score.")

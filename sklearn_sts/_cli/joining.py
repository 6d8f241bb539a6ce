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
from sklearn_sts._joins.join import SUFFIX, added_names, key_rows
from sklearn_sts._joins.matches import Matcher, with_unmatched
from sklearn_sts._records.cells import Strings, as_strings
from sklearn_sts._user_files.reader import Frame
from sklearn_sts._user_files.rows import Column, Row
from sklearn_sts._user_files.writer import cells_to_add


def key_columns(frame: Frame, rows: Sequence[Row], places: Sequence[int]) -> list[Strings]:
    """Return some columns as text, with numbers written as those of pandas are."""
    return [
        as_strings(
            [
                row.cells[place] if isinstance(row.cells[place], float | bytes) else text
                for row, (text,) in zip(rows, cell_texts(rows, [place]), strict=True)
            ],
            f"{frame.name}: column {frame.column_name(place)}, counted from 0,",
        )
        for place in places
    ]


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
    reranker: str | None,
    exact: Sequence[Column],
    **options: Any,
) -> None:
    with source.open() as left:
        places, rows = source.record_places(left), left.rows(keep_blank=True)
    report_columns(left, places)
    with open_counterpart(second, "right", left, places) as (right, columns):
        right_places, right_rows = right.text_places(columns, len(columns) or 1), right.rows()
    report_columns(right, right_places)

    def keys(frame: Frame, rows: list[Row], compared: list[int], n_others: int) -> Strings:
        equal = frame.text_places(exact, len(exact)) if exact else []
        columns, blocks = (key_columns(frame, rows, some) for some in (compared, equal))
        return key_rows(columns, blocks, n_others)

    encoder, judge = models.encoder_and_reranker(model, vectors, reranker)
    matches = Matcher(encoder=encoder, reranker=judge, **options).match(
        keys(left, rows, places, len(right_places)),
        keys(right, right_rows, right_places, len(places)),
    )
    cells, no_match = cells_to_add(right, right_rows, output.path), [None] * (right.width + 1)
    written = (
        (rows[row], [*cells[match], round(score, SCORE_DECIMALS)] if match >= 0 else no_match)
        for row, match, score in zip(
            *(field.tolist() for field in with_unmatched(matches, len(rows))), strict=True
        )
    )
    output.write(left, _added_columns(left, right), [written])
    report(f"Matched {len(set(matches.firsts.tolist())):,} of {len(rows):,} rows.")

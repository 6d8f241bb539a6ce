"""The job that finds the duplicates among the rows of a file."""

from collections.abc import Sequence

import numpy as np

from sklearn_sts._cli import models
from sklearn_sts._cli.inputs import (
    Input,
    cell_texts,
    open_counterpart,
    report,
    report_columns,
)
from sklearn_sts._cli.outputs import SCORE_DECIMALS, Output
from sklearn_sts._duplicates.records import group_rows
from sklearn_sts._records.cells import Strings
from sklearn_sts._user_files.reader import Frame
from sklearn_sts._user_files.rows import Column, Row


def _columns(rows: list[Row], places: Sequence[int]) -> list[Strings]:
    return list(np.array(cell_texts(rows, places), object).reshape(len(rows), len(places)).T)


def _places_to_compare(frame: Frame, columns: Sequence[Column]) -> list[int]:
    """Return the columns given, or else all. A guess could make different rows look the same."""
    chosen = columns or range(frame.width)
    return frame.text_places(chosen, len(chosen))


def _read_reference(
    source: Input, frame: Frame, places: Sequence[int]
) -> tuple[list[Row], list[Strings]]:
    """Read the --against file's counterparts of some columns of `frame`."""
    with open_counterpart(source, "against", frame, places) as (other, columns):
        other_places = _places_to_compare(other, columns)
        rows = other.rows()
    if len(other_places) != len(places):
        raise ValueError(
            f"Cannot compare {len(places)} column(s) of {frame.name} with {len(other_places)} of "
            f"{other.name}. Choose as many of each, with --column and --against-column."
        )
    report_columns(other, other_places)
    return rows, _columns(rows, other_places)


def dedupe(
    source: Input,
    output: Output,
    model: str | None,
    vectors: str | None,
    drop: bool,
    second: Input | None,
    threshold: float | None,
    strict: bool | None,
    reranker: str | None,
) -> None:
    with source.open() as frame:
        places, rows = _places_to_compare(frame, source.columns), frame.rows(keep_blank=True)
    originals, reference = _read_reference(second, frame, places) if second else (rows, None)
    encoder, judge = models.encoder_and_reranker(model, vectors, reranker)
    groups = group_rows(
        _columns(rows, places),
        reference,
        are_texts=frame.source.format == "lines",
        strict=strict,
        threshold=threshold,
        encoder=encoder,
        reranker=judge,
    )
    marks = {
        duplicate: (originals[original].number, round(value, SCORE_DECIMALS))
        for original, duplicates, scores in groups
        for duplicate, value in zip(duplicates, scores, strict=True)
    }
    if drop:
        kept = ((row, ()) for index, row in enumerate(rows) if index not in marks)
        output.write(frame, {}, [kept])
    else:
        marked = ((row, marks.get(index, (None, None))) for index, row in enumerate(rows))
        output.write(frame, {"duplicate_of_line": "int64", "duplicate_score": "double"}, [marked])
    report_columns(frame, places)
    if len(places) > 1 and not source.columns:
        report("Whole rows were compared. To compare only some columns, choose them with -c.")
    done = "Dropped" if drop else "Marked"
    report(f"{done} {len(marks):,} duplicate(s) among {len(rows):,} rows.")

"""The job that finds the duplicates among the rows of a file."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from sklearn_sts._cli import models
from sklearn_sts._cli.inputs import (
    Input,
    as_record,
    cell_texts,
    open_counterpart,
    report,
    report_columns,
)
from sklearn_sts._cli.outputs import SCORE_DECIMALS, Output
from sklearn_sts._duplicates.forms import forms_of
from sklearn_sts._duplicates.groups import Finder
from sklearn_sts._text.hashing import combine
from sklearn_sts._user_files.reader import Frame
from sklearn_sts._user_files.rows import Column, Row

Cells: TypeAlias = Sequence[Sequence[str]]


def find_duplicate_rows(
    rows: Cells, reference: Cells | None, **options: Any
) -> dict[int, tuple[int, float]]:
    """Map each duplicate's index to its original's (in `reference`, if given) and their score."""
    texts, known = ([as_record(cells, " | ") for cells in side] for side in (rows, reference or []))
    forms: Any = None
    if rows and len(rows[0]) > 1:
        # Rows are copies only if each of their cells is.
        columns = zip(*(reference or []), *rows, strict=True)
        by_cell = np.array([forms_of(list(cells), are_cells=True).settled() for cells in columns])
        forms = functools.reduce(combine, by_cell)
    corpus, others = (texts, None) if reference is None else (known, texts)
    return {
        duplicate: (group.representative, score)
        for group in Finder(corpus, **options).groups(others, forms)
        for duplicate, score in zip(group.duplicates, group.scores, strict=True)
    }


def _places_to_compare(frame: Frame, columns: Sequence[Column]) -> list[int]:
    """Return the columns given, or else all. A guess could make different rows look the same."""
    chosen = columns or range(frame.width)
    return frame.text_places(chosen, len(chosen))


def _read_reference(source: Input, frame: Frame, places: Sequence[int]) -> tuple[list[Row], Cells]:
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
    return rows, cell_texts(rows, other_places)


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
    found = find_duplicate_rows(
        cell_texts(rows, places),
        reference,
        strict=reranker is None if strict is None else strict,
        threshold=threshold,
        encoder=encoder,
        reranker=judge,
    )
    marks = {
        duplicate: (originals[original].number, round(value, SCORE_DECIMALS))
        for duplicate, (original, value) in found.items()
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

"""Finding duplicates among rows of several cells."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from sklearn_sts._cli.inputs import as_record
from sklearn_sts._duplicates.forms import forms_of
from sklearn_sts._duplicates.groups import Finder
from sklearn_sts._text.hashing import combine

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

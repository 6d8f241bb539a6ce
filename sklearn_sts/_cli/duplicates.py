"""Finding duplicates among rows of several cells."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import sklearn_sts
from sklearn_sts._cli.inputs import as_record

Cells: TypeAlias = Sequence[Sequence[str]]

# With a mere space, a text in one column would equal the same text in the next.
_BETWEEN_CELLS = " | "


def _first_of_kind(texts: list[str], options: dict[str, Any]) -> dict[str, str]:
    """Map each distinct text to the one that it repeats, or else to itself."""
    first = {text: text for text in texts}
    for group in sklearn_sts.find_duplicates(texts, **options):
        first |= {texts[row]: texts[group.representative] for row in group.duplicates}
    return first


def find_duplicate_rows(
    rows: Cells, reference: Cells | None, *, strict: bool, **options: Any
) -> dict[int, tuple[int, float]]:
    """Map each duplicate's index to its original's (in `reference`, if given) and their score."""
    texts = [as_record(cells, _BETWEEN_CELLS) for cells in rows]
    known = None if reference is None else [as_record(cells, _BETWEEN_CELLS) for cells in reference]
    found = {
        duplicate: (group.representative, score)
        for group in sklearn_sts.find_duplicates(texts, known, strict=strict, **options)
        for duplicate, score in zip(group.duplicates, group.scores, strict=True)
    }
    if not strict or not found or len(rows[0]) == 1:
        return found
    # Sentences may change places within a text, but not between columns: each must match alone.
    originals = rows if reference is None else reference
    differences = [
        (duplicate, cell.strip(), original_cell.strip())
        for duplicate, (original, _) in found.items()
        for cell, original_cell in zip(rows[duplicate], originals[original], strict=True)
        if cell != original_cell
    ]
    cells = list(dict.fromkeys(cell for _, *pair in differences for cell in pair))
    first = _first_of_kind(cells, {**options, "reranker": None})
    for duplicate, cell, original_cell in differences:
        if first[cell] != first[original_cell]:
            found.pop(duplicate, None)
    return found

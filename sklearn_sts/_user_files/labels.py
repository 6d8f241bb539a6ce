"""A column of scores or labels, as people type them."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._user_files.reader import Table
from sklearn_sts._user_files.rows import Row, is_blank, is_missing, is_number

_MAY_BE_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")


def _numbers(table: Table, cells: dict[int, Any]) -> dict[int, float]:
    commas = {number: cell for number, cell in cells.items() if "," in str(cell)}
    are_decimal = table.source.delimiter == ";" or not all(
        map(_MAY_BE_THOUSANDS.fullmatch, commas.values())
    )
    if commas and not are_decimal:
        number = min(commas)
        raise table.error(
            f"{table.where(number)} has {commas[number]!r}, where the comma may mark decimals or "
            "thousands. Write the numbers with a decimal point."
        )
    values = {
        number: float(
            cell.replace(",", ".").replace("\u2212", "-") if isinstance(cell, str) else cell
        )
        for number, cell in cells.items()
    }
    for number, value in values.items():
        if math.isinf(value):
            raise table.error(f"{table.where(number)} has the score {value}.")
    return values


def read_labels(table: Table, rows: Sequence[Row], place: int) -> NDArray[Any]:
    """Return floats with NaN for blanks or, for a column of words, strings with None."""
    cells = {row.number: row.cells[place] for row in rows if not is_blank(row.cells[place])}
    words = [
        number for number, cell in cells.items() if not is_number(cell) or isinstance(cell, bool)
    ]
    if not words:
        values = _numbers(table, cells)
        return np.array([values.get(row.number, np.nan) for row in rows])
    if len(words) < len(cells):
        raise table.error(
            f"{table.where(words[0])} has the label {cells[words[0]]!r:.40}, but other rows have "
            "numbers. Use numbers throughout, and leave unlabelled rows blank."
        )
    first_spellings: dict[str, str] = {}
    labels = {
        number: first_spellings.setdefault(str(cell).strip().casefold(), str(cell).strip())
        for number, cell in cells.items()
    }
    return np.array([labels.get(row.number) for row in rows], dtype=object)


def is_unlabelled(labels: NDArray[Any]) -> NDArray[np.bool_]:
    """Find the blanks in what `read_labels` returned."""
    return np.array([is_missing(label) for label in labels.tolist()], dtype=bool)


def lacks_text(pairs: NDArray[Any]) -> NDArray[np.bool_]:
    """Find the pairs with a blank side, which a row of totals has."""
    return np.array([not (a.strip() and b.strip()) for a, b in pairs.tolist()], dtype=bool)

"""A column of scores or labels, as people type them."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._user_files.reader import Frame, naming
from sklearn_sts._user_files.rows import Row, as_text, is_missing, is_number

_MAY_BE_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")


def _numbers(frame: Frame, first_rows: dict[str, int]) -> dict[str, float]:
    commas = [text for text in first_rows if "," in text]
    if commas and frame.source.delimiter != ";" and all(map(_MAY_BE_THOUSANDS.fullmatch, commas)):
        raise frame.error(
            f"{frame.where(first_rows[commas[0]])} has {commas[0]!r}, where the comma may mark "
            "decimals or thousands. Write the numbers with a decimal point."
        )
    values = {text: float(text.replace(",", ".").replace("\u2212", "-")) for text in first_rows}
    for text, value in values.items():
        if math.isinf(value):
            raise frame.error(f"{frame.where(first_rows[text])} has the score {value}.")
    return values


def read_labels(frame: Frame, rows: Sequence[Row], place: int) -> NDArray[Any]:
    """Return floats with NaN for blanks or, for a column of words, strings with None."""
    cells = (row.cells[place] for row in rows)
    with naming(frame.name):
        texts = ["" if cell != cell else as_text(cell).strip() for cell in cells]
    # Labels repeat, so each distinct one is judged once.
    first_rows: dict[str, int] = {}
    for row, text in zip(rows, texts, strict=True):
        first_rows.setdefault(text, row.number)
    first_rows.pop("", None)
    words = [text for text in first_rows if not is_number(text)]
    if not words:
        values = _numbers(frame, first_rows)
        return np.array([values.get(text, np.nan) for text in texts])
    if len(words) < len(first_rows):
        raise frame.error(
            f"{frame.where(first_rows[words[0]])} has the label {words[0]!r:.40}, but other rows "
            "have numbers. Use numbers throughout, and leave unlabelled rows blank."
        )
    first_spellings: dict[str, str] = {}
    labels = {word: first_spellings.setdefault(word.casefold(), word) for word in words}
    return np.array([labels.get(text) for text in texts], dtype=object)


def is_unlabelled(labels: NDArray[Any]) -> NDArray[np.bool_]:
    """Find the blanks in what `read_labels` returned."""
    return np.array([is_missing(label) for label in labels.tolist()], dtype=bool)


def lacks_text(pairs: NDArray[Any]) -> NDArray[np.bool_]:
    """Find the pairs with a blank side, which a row of totals has."""
    return np.array(
        [not (a.strip() and b.strip()) for a, b in zip(*pairs.T, strict=True)], dtype=bool
    )

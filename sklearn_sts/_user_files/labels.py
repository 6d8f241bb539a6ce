"""Texts with their scores or labels, as people type them."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.batching import distinct
from sklearn_sts._user_files.reader import Frame, naming
from sklearn_sts._user_files.rows import as_text, is_number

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


def parse_labels(frame: Frame, numbers: Sequence[int], cells: list[Any]) -> NDArray[Any]:
    """Return floats with NaN for blanks or, for a column of words, strings with None."""
    with naming(frame.name):
        if set(map(type, cells)) != {str}:
            cells = ["" if cell != cell else as_text(cell) for cell in cells]
    # Labels repeat, so each distinct one is judged once.
    spellings, places = distinct(cells)
    firsts = np.searchsorted(np.maximum.accumulate(places), np.arange(len(spellings)))
    texts = [text.strip() for text in spellings]
    first_rows: dict[str, int] = {}
    for text, first in zip(texts, firsts.tolist(), strict=True):
        first_rows.setdefault(text, numbers[first])
    first_rows.pop("", None)
    words = [text for text in first_rows if not is_number(text)]
    if not words:
        values = _numbers(frame, first_rows)
        return np.array([values.get(text, np.nan) for text in texts])[places]
    if len(words) < len(first_rows):
        raise frame.error(
            f"{frame.where(first_rows[words[0]])} has the label {words[0]!r:.40}, but other rows "
            "have numbers. Use numbers throughout, and leave unlabelled rows blank."
        )
    first_spellings: dict[str, str] = {}
    labels = {word: first_spellings.setdefault(word.casefold(), word) for word in words}
    return np.array([labels.get(text) for text in texts], dtype=object)[places]


def read_columns(
    frame: Frame, places: Sequence[int], target: int | None
) -> tuple[list[int], NDArray[Any], Any]:
    """Return the number, the texts and the label, if there is a `target`, of every row."""
    numbers, cells = frame.columns([*places] if target is None else [*places, target])
    texts = frame.as_texts(numbers, cells[:, : len(places)].copy(), places)
    return (
        numbers,
        texts,
        None if target is None else parse_labels(frame, numbers, cells[:, -1].tolist()),
    )


def lacks_text(texts: NDArray[Any]) -> NDArray[np.bool_]:
    """Find the pairs with a blank side, which a row of totals has."""
    filled = np.fromiter(map(bool, map(str.strip, texts[:, :2].flat)), bool)
    return ~(filled[::2] & filled[1::2])

"""Telling a header from data. Each needs evidence; without any, the reader asks."""

import re
import statistics
from collections.abc import Sequence
from typing import Any

from sklearn_sts._user_files.columns import is_usual_name, plain_name
from sklearn_sts._user_files.rows import Row, filled, filled_column, is_blank, is_number

_MAX_TITLE_ROWS = 20
_MAX_WORDS_IN_NAME = 3
# A name as programs spell it: "iban", "due_on", "dueOn".
_KEY = re.compile(r"\s*[a-z][\w.-]*\s*")
_SENTENCE_ENDS = tuple(".!?。！？؟।")


def _is_figure(cell: Any) -> bool:
    """Tell whether a cell is a number, a date, a price or the like."""
    if is_number(cell) or not isinstance(cell, str):
        return True
    return not any(map(str.isalpha, cell)) and any(map(str.isdigit, cell))


def _is_sentence(cell: Any) -> bool:
    return isinstance(cell, str) and cell.rstrip().endswith(_SENTENCE_ENDS)


def _kind(cell: Any) -> str:
    """Give cells that are alike one key: figures, sentences by their last mark, equal words."""
    if _is_figure(cell):
        return "0"
    return str(cell.rstrip()[-1] if _is_sentence(cell) else cell.strip())


def _has_word_above_figures(row: Row, below: Sequence[Row]) -> bool:
    for place, cell in enumerate(row.cells):
        if not is_blank(cell) and not _is_figure(cell):
            column = filled_column(below, place)
            if cell not in column and sum(map(_is_figure, column)) > len(column) / 2:
                return True
    return False


def _has_key_above_values(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether an evident key, such as "name" or "due_on", heads a column that holds none."""
    columns = (
        filled_column(below, place)
        for place, cell in enumerate(row.cells)
        if _KEY.fullmatch(str(cell)) and (is_usual_name(cell) or "_" in cell)
    )
    return any(
        column and not any(_KEY.fullmatch(str(cell)) for cell in column) for column in columns
    )


def _usual_fill(rows: Sequence[Row]) -> int:
    return statistics.median_low(len(filled(row.cells)) for row in rows) if rows else 0


def _reach(row: Row) -> int:
    return max((place for place, cell in enumerate(row.cells) if not is_blank(cell)), default=0)


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row is half empty, and stops short of the frame's last column."""
    is_sparse = bool(below) and 2 * len(filled(row.cells)) <= _usual_fill(below)
    return is_sparse and _reach(row) < statistics.median_low(map(_reach, below))


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    cells = filled(row.cells)
    if any(map(_is_figure, cells)) or _is_title(row, below):
        return False
    usual_names = [cell for cell in cells if is_usual_name(cell) and not _is_sentence(cell)]
    if len(usual_names) >= min(2, len(cells)):
        return True
    are_short = all(len(cell.split()) <= _MAX_WORDS_IN_NAME for cell in cells)
    differs = _has_word_above_figures(row, below) or _has_key_above_values(row, below)
    return are_short and not any(map(_is_sentence, cells)) and differs


def find_header(sample: Sequence[Row], names: Sequence[str] = ()) -> int | None:
    """Return the place of the row that holds `names` or, without names, of an evident header."""
    fullest_above = 0
    for place, row in enumerate(sample[:_MAX_TITLE_ROWS]):
        if names:
            if set(map(plain_name, names)) <= set(map(plain_name, row.cells)):
                return place
            continue
        # A row that is as full as those of the frame is data, and must not be passed over.
        n_filled, below = len(filled(row.cells)), sample[place + 1 :]
        only_titles_above = n_filled > fullest_above and (
            place == 0 or _usual_fill(below) > fullest_above
        )
        if only_titles_above and _is_header(row, below):
            return place
        fullest_above = max(fullest_above, n_filled)
    return None


def first_full_row(sample: Sequence[Row]) -> int:
    """Return the place of the first row that is no title."""
    rows = enumerate(sample[:_MAX_TITLE_ROWS])
    return next((place for place, row in rows if not _is_title(row, sample[place + 1 :])), 0)


def is_data(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row is evidently like those below it, as a header would not be."""
    if not below:
        return True
    return not _has_word_above_figures(row, below) and any(
        _kind(cell) in map(_kind, filled_column(below, place))
        for place, cell in enumerate(row.cells)
        if not is_blank(cell)
    )

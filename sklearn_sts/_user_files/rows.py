"""A row of a user's file, and the kinds of cell in it."""

import dataclasses
import datetime
import json
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

# A name, or a position from 0.
Column: TypeAlias = str | int

_NUMBER = re.compile(r"\s*[-+\u2212]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
_MAX_NUMBER_LENGTH = 100


class Stored(NamedTuple):
    """Rows in Arrow's arrays. Python's values would lose a category's order, or nanoseconds."""

    columns: list[Any]
    first_number: int


class Row(NamedTuple):
    """A line or row number from 1, its cells and, in a text file, how they were spelled there."""

    number: int
    cells: list[Any]
    spelling: str | None = None
    stored: Stored | None = None


class ErrorValue(str):
    """A workbook's error, such as #N/A, as opposed to a text that reads the same."""


@dataclasses.dataclass
class UnsavedFormula:
    """A workbook's formula that no spreadsheet has calculated. It has no value to read as text."""

    address: str


def is_number(cell: Any) -> bool:
    """Tell whether a cell is a number, with a decimal point or comma."""
    if isinstance(cell, str):
        return len(cell) < _MAX_NUMBER_LENGTH and bool(_NUMBER.fullmatch(cell))
    return isinstance(cell, int | float)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_missing(cell: Any) -> bool:
    """Tell whether a cell is a null, NaN or an error."""
    return cell is None or cell != cell or isinstance(cell, ErrorValue)


def filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if not is_blank(cell)]


def filled_column(rows: Sequence[Row], place: int) -> list[Any]:
    return filled(row.cells[place] for row in rows if place < len(row.cells))


def as_json(value: Any) -> str:
    """Spell a value in JSON, which has no NaN and no infinity: they become null and text."""
    try:
        return _STRICT_JSON.encode(value)
    except ValueError:
        lenient = json.dumps(value, default=as_text)
        return as_json(
            json.loads(lenient, parse_constant=lambda name: None if name == "NaN" else name)
        )


def as_text(cell: Any) -> str:
    """Spell any cell for a format that holds only text."""
    if type(cell) is str:
        return cell
    if isinstance(cell, UnsavedFormula):
        raise ValueError(
            f"cell {cell.address} is a formula with no saved value. Open the workbook in a "
            "spreadsheet program and save it, which calculates its formulas."
        )
    if isinstance(cell, list | dict):
        return as_json(cell)
    if isinstance(cell, datetime.timedelta) and cell.days > 0:
        hours, rest = str(cell).split()[-1].split(":", 1)
        return f"{24 * cell.days + int(hours)}:{rest}"
    return "" if cell is None else str(cell)


_STRICT_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text)


def take_rows(rows: Iterator[Row], max_rows: int, max_characters: int) -> list[Row]:
    """Take the next rows, until either limit is reached."""
    taken, size = [], 0
    for row in rows:
        taken.append(row)
        size += len(row.spelling) if row.spelling else sum(map(operator.length_hint, row.cells))
        if len(taken) == max_rows or size > max_characters:
            break
    return taken

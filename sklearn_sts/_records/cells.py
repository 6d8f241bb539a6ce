"""Reading a column's cells by its kind: text, codes, numbers or dates."""

import datetime
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklearn_sts._text.quantities import DATE, read_quantities

Strings: TypeAlias = NDArray[np.object_]

TEXT, CODE, NUMBER = "text", "code", "number"
KINDS = TEXT, CODE, NUMBER, DATE
# The index of candidates numbers the records of both frames in 26 bits.
MAX_ROWS = 30_000_000
# A column is of a kind if this share of its cells is. The rest may be "n/a" or the like.
_SHARE_OF_KIND = 0.8
# A code, such as a phone number, a postcode or an e-mail address, holds no word by itself.
_is_code = re.compile(r"(?=.*[\d@])(?!(.* )?[a-zA-Z]{3,}[.,]?( |$))[ -~]{1,60}$").match
_MARKS = dict.fromkeys(point for point in range(1, 128) if not chr(point).isalnum())
_YEAR_LAST = re.compile(r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b", re.MULTILINE)
# The reader counts days from here.
_DAY_ZERO = np.datetime64("0000-12-31")


def _as_text(cell: Any) -> str:
    if isinstance(cell, float | np.floating):
        # pandas reads 1998 as 1998.0 if its column has gaps, and a float32 1.1 as 1.100000023.
        value = float(cell)
        is_short = len(str(value)) > 15 and abs(value) < 1e7 and float(np.float32(value)) == value
        return np.format_float_positional(np.float32(cell) if is_short else cell, trim="-")
    return str(cell).removesuffix(" 00:00:00" if isinstance(cell, datetime.datetime) else "")


def as_strings(column: Any, name: str) -> Strings:
    """Write a column's cells as text, and the missing ones as nothing."""
    if isinstance(getattr(column, "dtype", None), pd.StringDtype):
        return np.asarray(column.to_numpy(object, na_value=""))
    cells = np.fromiter(column.to_list() if hasattr(column, "to_list") else column, object)
    cells[pd.isna(cells)] = ""
    if pd.api.types.infer_dtype(cells) == "string":
        return cells
    for row, cell in enumerate(cells):
        if isinstance(cell, bytes | bytearray):
            raise ValueError(f"{name} holds bytes at row {row}: {cell!r:.40}. Decode them first.")
    return np.fromiter(map(_as_text, cells), object)


def as_rows(columns: Sequence[Strings], exact: Sequence[Strings] = ()) -> Strings:
    """Put columns side by side, after the name of each row's block: blank if `exact` has a gap."""
    if len(columns[0]) > MAX_ROWS:
        raise ValueError(f"A frame may have {MAX_ROWS:,} rows, and one has {len(columns[0]):,}.")
    blocks = np.full(len(columns[0]), "=", object)
    for cells in exact:
        blocks = np.where((blocks == "") | (cells == ""), "", blocks + "\1" + cells)
    return np.array([blocks, *columns], object).T


def frame_library(frame: Any) -> str:
    """Return "pandas" or "polars" for their frames, and nothing for what is no frame."""
    classes = [kind for kind in type(frame).__mro__ if kind.__name__ == "DataFrame"]
    return classes[-1].__module__.partition(".")[0] if classes else ""


def _quantity(text: str) -> tuple[str, float]:
    """Return the unit and the value of a cell that holds one quantity and no more."""
    found = read_quantities(text) if len(text) < 40 else ()
    is_whole = len(found) == 1 and found[0][:2] == (0, len(text))
    return (found[0][2].unit, found[0][2].value) if is_whole else ("", np.nan)


def _values(texts: list[str], kind: str, examples: list[str]) -> NDArray[np.float64]:
    """Read numbers, or dates as days. "03/04/2024" is in April if any example has its day first."""
    is_day_first = any(int(date[0]) > 12 for date in _YEAR_LAST.findall("\n".join(examples)))

    def year_first(date: re.Match[str]) -> str:
        first, second, year = map(int, date.groups())
        is_day = first > 12 or (is_day_first and second <= 12)
        return f"{year}-{second:02}-{first:02}" if is_day else f"{year}-{first:02}-{second:02}"

    if kind == DATE:
        plain = [_YEAR_LAST.sub(year_first, text) for text in texts]
        dates = pd.to_datetime(plain, errors="coerce", utc=True, format="ISO8601")
        values = (dates.tz_localize(None).to_numpy("M8[s]") - _DAY_ZERO) / np.timedelta64(1, "D")
    else:
        values = np.array(pd.to_numeric(texts, errors="coerce"), float)
    for cell in np.flatnonzero(np.isnan(values)):  # pandas is quicker, but knows fewer forms.
        unit, value = _quantity(texts[cell])
        values[cell] = value if (unit == DATE) == (kind == DATE) else np.nan
    return np.where(np.abs(values) < 1e15, values, np.nan)  # A float would round a longer id.


def kind_of(examples: list[str]) -> str:
    """Tell a column's kind from some of its filled cells."""
    enough = _SHARE_OF_KIND * len(examples)
    if sum(bool(re.search(r"[\d@]", text)) for text in examples) < max(enough, 1):
        return TEXT
    is_long = np.array([len(text) >= len("1/1/2000") for text in examples])
    is_date = is_long & ~np.isnan(_values(examples, DATE, examples))
    if is_date.sum() >= enough and not all(map(str.isdecimal, examples)):
        return DATE
    if np.isfinite(_values(examples, NUMBER, examples)).sum() >= enough:
        return NUMBER if len({_quantity(text)[0] for text in examples} - {""}) <= 1 else TEXT
    return CODE if sum(map(bool, map(_is_code, examples))) >= enough else TEXT


def read_values(texts: list[str], kind: str, examples: list[str]) -> tuple[Strings, Any]:
    """Write each code, number or date in one form, and return their values too."""
    joined = "\0".join([*texts, ""])
    if joined.count("\0") > len(texts):
        return read_values([text.replace("\0", "") for text in texts], kind, examples)
    forms = np.array(joined.casefold().translate(_MARKS).split("\0")[:-1], object)
    if kind == CODE:
        return forms, np.full(len(texts), np.nan)
    values = _values(list(map(str.strip, texts)), kind, examples) + 0  # -0 is 0.
    is_read = ~np.isnan(values)
    if kind == NUMBER:
        forms[is_read] = [f"{value:.15g}" for value in values[is_read].tolist()]
    else:
        seconds = np.round(values[is_read] * 86_400).astype("m8[s]")
        forms[is_read] = np.datetime_as_string(_DAY_ZERO + seconds, "auto")
    return forms, values

"""Excel workbooks. calamine reads values quickly, and only openpyxl reads number formats."""

import contextlib
import datetime
import decimal
import functools
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sklearn_sts._core.extras import require
from sklearn_sts._user_files.rows import ErrorValue, Row, UnsavedFormula, as_text

# A workbook keeps 15 digits.
_EXACT_INTEGERS_BELOW = 10**15
_FIRST_YEAR = 1900
_MAX_NAME_LENGTH = 31
_ERRORS_VALID_AS_FORMULAS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
# A formula with no value or, unless its result is text, an empty one.
_NO_VALUE = re.compile(
    rb'<(\w+:|)c (?:[^>]*(t="str"))?+[^>]*>\s*<\1f\b[^>]*(?:/>|>[^<]*</\1f>)\s*'
    rb"(?(2)</\1c>|(?:</\1c>|<\1v ?/>|<\1v></))"
)
_USUAL_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class Formatted(NamedTuple):
    """A number or date, and how its workbook shows it."""

    value: Any
    number_format: str

    def __str__(self) -> str:
        """Keep leading zeros and percent signs, but never round."""
        if type(self.value) is int and re.fullmatch("0+", self.number_format):
            return f"{self.value:0{len(self.number_format)}}"
        if type(self.value) in (int, float) and re.fullmatch(r"0(\.0+)?%", self.number_format):
            return f"{decimal.Decimal(str(self.value)).scaleb(2):f}%"
        return as_text(self.value)


class Layout(NamedTuple):
    """By row number and place: the number formats, and each formula's address."""

    number_formats: dict[tuple[int, int], str]
    formulas: dict[tuple[int, int], str]


def _read_layout(sheet: Any) -> Layout:
    layout = Layout({}, {})
    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        for place, cell in enumerate(cells):
            if cell.data_type == "f":
                layout.formulas[number, place] = f"{sheet.title}!{cell.coordinate}"
            if cell.value is not None and cell.number_format != "General":
                layout.number_formats[number, place] = cell.number_format
    return layout


def _stand_ins(content: bytes) -> list[Any]:
    """Return what calamine gives for those of a workbook's formulas that were never calculated."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {
            name: archive.read(name) for name in archive.namelist() if name.startswith("xl/work")
        }
    sheets = [xml for xml in files.values() if b"</f>" in xml or b":f>" in xml]
    if sheets and b'fullCalcOnLoad="1"' in files.get("xl/workbook.xml", b""):
        return ["", 0]  # XlsxWriter saves 0, and asks the next program to calculate.
    return [""] if any(map(_NO_VALUE.search, sheets)) else []


def _open(content: bytes) -> Any:
    return require("python_calamine").CalamineWorkbook.from_filelike(io.BytesIO(content))


def count_sheets(path: Path) -> int:
    """Return how many sheets a file has; 0 if it is no workbook."""
    try:
        return len(_open(path.read_bytes()).sheet_names)
    except require("python_calamine").CalamineError:
        return 0


class Sheet:
    """One sheet of a workbook: the one named, or else the only one that is filled."""

    def __init__(self, content: bytes, name: str | None) -> None:
        calamine = require("python_calamine")
        try:
            book = _open(content)
            sheets = {
                found: book.get_sheet_by_name(found, load_merged_cells=False)
                for found in book.sheet_names
                if name in (None, found)
            }
        except calamine.CalamineError as error:
            raise ValueError(f"it is not a workbook that can be opened ({error}).") from None
        choices = [found for found in sheets if sheets[found].start] or list(sheets)[:1]
        if len(choices) != 1:
            raise ValueError(
                f"its sheets are {book.sheet_names}. Choose one with --sheet (sheet= in Python)."
            )
        self.name: str = choices[0]
        self._content, self._sheet = content, sheets[self.name]

    def rows(self) -> Iterator[Row]:
        """Yield the rows from A1 on, so that positions are those that the user sees."""
        error_type = require("python_calamine").CellError

        def convert(cell: Any) -> Any:
            # Workbooks store every number as a float.
            if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_INTEGERS_BELOW:
                return int(cell)
            return ErrorValue(cell.value) if isinstance(cell, error_type) else cell

        rows = self._sheet.to_python(skip_empty_area=False, preserve_errors=True)
        stand_ins = _stand_ins(self._content)
        for (number, place), address in self.layout.formulas.items() if stand_ins else ():
            # Such a cell may lie past the last row or column that has a value.
            rows += ([] for _ in range(number - len(rows)))
            rows[number - 1] += [""] * (place + 1 - len(rows[number - 1]))
            if rows[number - 1][place] in stand_ins:
                rows[number - 1][place] = UnsavedFormula(address)
        width = max(map(len, rows), default=0)
        for number, cells in enumerate(rows, start=1):
            cells += [""] * (width - len(cells))
            yield Row(number, [cell if type(cell) is str else convert(cell) for cell in cells])

    @functools.cached_property
    def layout(self) -> Layout:
        """What calamine does not read. It is slow, and seldom needed but to write the rows back."""
        openpyxl = require("openpyxl")
        try:
            # openpyxl warns of each feature that it would drop if it saved the file.
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True)
                with contextlib.closing(book):
                    return _read_layout(book[self.name])
        except Exception as error:  # It is stricter than calamine, and raises many kinds.
            raise ValueError(
                f"Its number formats and formulas could not be read ({error!r})."
            ) from None


def _is_storable(value: Any) -> bool:
    """Tell whether a workbook can hold a value as it is, and not only as text."""
    if isinstance(value, int):
        return abs(value) < _EXACT_INTEGERS_BELOW
    if isinstance(value, tuple(_USUAL_FORMATS)):
        has_zone = getattr(value, "tzinfo", None) is not None
        return not has_zone and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR
    return isinstance(value, float)


def _usual_format(value: Any) -> str | None:
    return next((code for kind, code in _USUAL_FORMATS.items() if isinstance(value, kind)), None)


def _write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> int:
    # xlsxwriter stores an error only as a formula's result.
    if isinstance(value, ErrorValue) and value in _ERRORS_VALID_AS_FORMULAS:
        return int(sheet.write_formula(row, column, f"={value}", style, str(value)))
    if _is_storable(value) or value in (None, ""):
        return int(sheet.write(row, column, value, style))
    return int(sheet.write_string(row, column, as_text(value), style))


def write_sheet(path: Path, name: str | None, rows: Iterable[Sequence[Any]]) -> None:
    """Write a workbook of one sheet, with temporary files beside `path`. Text stays text."""
    xlsxwriter = require("xlsxwriter")
    options = {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": path.parent}
    content = io.BytesIO()  # On a full disk, xlsxwriter would leave its own file open.
    try:
        with xlsxwriter.Workbook(content, options) as book:
            sheet = book.add_worksheet(name and name[:_MAX_NAME_LENGTH])
            style_of = functools.cache(lambda code: code and book.add_format({"num_format": code}))
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    value, code = cell if type(cell) is Formatted else (cell, _usual_format(cell))
                    if _write_cell(sheet, row, column, value, style_of(code)):
                        raise ValueError(
                            f"Output row {row + 1} does not fit in a workbook, which holds "
                            "1,048,576 rows, 16,384 columns and 32,767 characters per cell. "
                            "Write CSV or Parquet."
                        )
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # The OSError that it wraps.
    path.write_bytes(content.getbuffer())

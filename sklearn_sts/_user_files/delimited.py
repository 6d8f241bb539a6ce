"""Splitting CSV and tab-separated lines into cells, without losing or merging a row."""

import collections
import csv
import itertools
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._user_files.columns import is_usual_name
from sklearn_sts._user_files.headers import find_header
from sklearn_sts._user_files.rows import Row

MAX_LINE_LENGTH = 10_000_000

# In order of preference: prose holds commas more often than tabs or semicolons.
_DELIMITERS = "\t;,|"
_MAX_LINES_PER_TAB_ROW = 1000
_LINES_PER_RUN = 1000


def _reader(lines: Iterable[str], delimiter: str, **options: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    return csv.reader(lines, delimiter=delimiter, strict=True, **options)


def _is_padded(sample: Sequence[str], delimiter: str) -> bool:
    """Tell whether the file puts a space after every separator, so that it is no part of a cell."""
    first = next((line.rstrip() for line in sample if delimiter in line), "")
    return delimiter != "\t" and 0 < first.count(delimiter) == first.count(f"{delimiter} ")


def _sample_rows(sample: Sequence[str], delimiter: str) -> tuple[list[Row], bool]:
    """Return the filled rows of the first lines, and whether their quoting is sound."""
    rows: list[Row] = []
    reader = _reader(sample, delimiter, skipinitialspace=_is_padded(sample, delimiter))
    try:
        rows.extend(Row(0, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error:
        ends_inside_cell = bool(rows) and reader.line_num == len(sample)
        if not ends_inside_cell:
            split = (line.rstrip("\r\n").split(delimiter) for line in sample if line.strip())
            return [Row(0, cells) for cells in split], False
    return rows, True


def usual_width(rows: Sequence[Row]) -> int:
    return max(statistics.multimode(len(row.cells) for row in rows), default=0)


def guess_delimiter(sample: Sequence[str], names: Sequence[str], *, expected: bool) -> str | None:
    """Return the separator of the first lines, or None if each line is one cell.

    Unless a frame is `expected`, only a header or tabs make one: prose has commas too.
    """
    frames = {mark: _sample_rows(sample, mark) for mark in _DELIMITERS}
    headers = {}
    for mark, (rows, _) in frames.items():
        place = find_header(rows, names)
        if place is None or len(rows[place].cells) == 1:
            continue
        if expected or usual_width(rows[place + 1 :] or rows) > 1:
            headers[mark] = rows[place].cells
    if headers:
        return max(
            headers, key=lambda mark: (sum(map(is_usual_name, headers[mark])), len(headers[mark]))
        )
    if usual_width(frames["\t"][0]) > 1:
        return "\t"
    if not expected:
        return None

    def regularity(mark: str) -> float:
        rows, is_sound = frames[mark]
        width = usual_width(rows)
        share = statistics.fmean(len(row.cells) == width for row in rows) if width > 1 else 0
        return share if is_sound else share / 2

    best = max(_DELIMITERS, key=regularity)
    return best if regularity(best) else ","


def is_column_of_lines(sample: Sequence[str], names: Sequence[str], delimiter: str) -> bool:
    """Tell whether a lone name heads lines that hold the separator unquoted, as typed lists do."""
    rows, _ = _sample_rows(sample, delimiter)
    return (
        any(len(row.cells) > 1 for row in rows)
        and len(rows[0].cells) == 1
        and find_header(rows[:1], names) == 0
        and find_header(rows, names) in (0, None)
    )


class Splitter:
    """Splits the sampled lines and all that follow, by rows or by runs of regular lines."""

    def __init__(self, sample: Sequence[str], rest: Iterator[str], delimiter: str) -> None:
        rows, is_sound = _sample_rows(sample, delimiter)
        self._delimiter, self._is_tab, self._width = delimiter, delimiter == "\t", usual_width(rows)
        self._quote = '"' if is_sound or not self._is_tab else None
        self._is_padded = _is_padded(sample, delimiter)
        self._ahead, self._rest, self._number = collections.deque(sample), rest, 1
        self._taken: list[str] = []

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        """Give the parser one more line of the current row."""
        if self._is_tab and len(self._taken) == _MAX_LINES_PER_TAB_ROW:
            raise StopIteration
        self._taken.append(self._ahead.popleft() if self._ahead else next(self._rest))
        return self._taken[-1]

    def _is_one_row(self, cells: list[str], lines: list[str]) -> bool:
        """Tab files come with and without quoting, so quotes count only in a sound row."""
        widths = {line.count("\t") + 1 for line in lines if line.strip()}
        if len(lines) == 1:
            return len(cells) in {self._width, *widths}
        return len(cells) == self._width and widths != {self._width}

    def rows(self) -> Iterator[Row]:
        options = {"quotechar": self._quote, "skipinitialspace": self._is_padded}
        reader = _reader(self, self._delimiter, **options)
        while True:
            lines = self._taken = []
            try:
                if (cells := next(reader, None)) is None:
                    return
            except csv.Error as error:
                if not self._is_tab:
                    raise ValueError(
                        f"line {self._number} has a quote that is not closed, or not doubled "
                        f"inside a cell ({error})."
                    ) from None
                cells = []
            if self._is_tab and '"' in lines[0] and not (cells and self._is_one_row(cells, lines)):
                self._ahead.extendleft(reversed(lines[1:]))
                cells, lines = lines[0].rstrip("\r\n").split("\t"), lines[:1]
            self._number += len(lines)
            yield Row(self._number - len(lines), cells, "".join(lines).rstrip("\r\n"))

    def runs(self, width: int) -> Iterator[tuple[range, NDArray[Any]]]:
        """Yield line numbers and cells for as long as each line is one filled row of this width.

        NumPy's parser is four times as fast as `rows`, but passes over blank lines and bad quotes.
        """
        ends = re.escape(self._delimiter) + r"\r\n"
        # This finds each quote that opens a cell, and captures the one that closes it on its line.
        quoted = re.compile(rf'"(?<![^{ends}]")(?:(?:[^"\r\n]++|"")*+(")(?![^{ends}]))?')
        options: Any = {"delimiter": self._delimiter, "quotechar": self._quote, "comments": None}
        while not self._is_padded:
            self._ahead += itertools.islice(self._rest, max(_LINES_PER_RUN - len(self._ahead), 0))
            text = "".join(self._ahead)
            if self._delimiter not in text or (self._quote and "" in quoted.findall(text)):
                return
            try:
                cells = np.loadtxt(self._ahead, object, ndmin=2, **options)
            except ValueError:
                return
            if cells.shape != (len(self._ahead), width) or not all(map(str.strip, cells[:, 0])):
                return
            self._ahead.clear()
            self._number += len(cells)
            yield range(self._number - len(cells), self._number), cells

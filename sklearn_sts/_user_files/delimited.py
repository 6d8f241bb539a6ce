"""Splitting CSV and tab-separated lines into cells, without losing or merging a row."""

import collections
import contextlib
import csv
import itertools
import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sklearn_sts._user_files.columns import is_usual_name
from sklearn_sts._user_files.headers import find_header
from sklearn_sts._user_files.rows import Row

MAX_LINE_LENGTH = 10_000_000

# In order of preference: prose holds commas more often than tabs or semicolons.
_DELIMITERS = "\t;,|"
_MAX_LINES_PER_CELL = 1000


def _reader(lines: Iterable[str], delimiter: str, is_padded: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=is_padded)


def _is_padded(sample: Sequence[str], delimiter: str) -> bool:
    """Tell whether the file puts a space after every separator, so that it is no part of a cell."""
    first = next((line.rstrip() for line in sample if delimiter in line), "")
    return delimiter != "\t" and 0 < first.count(delimiter) == first.count(f"{delimiter} ")


def _quoted_rows(lines: Iterable[str], delimiter: str, is_padded: bool) -> Iterator[Row]:
    to_parse, to_keep = itertools.tee(lines)
    reader, number = _reader(to_parse, delimiter, is_padded), 1
    try:
        for cells in reader:
            spelling = next(to_keep)
            if reader.line_num > number:  # A quoted cell holds line breaks.
                spelling += "".join(itertools.islice(to_keep, reader.line_num - number))
            yield Row(number, cells, spelling.rstrip("\r\n"))
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {number} has a quote that is not closed, or not doubled inside a cell ({error})."
        ) from None


def _split_tabs(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def _tab_rows(lines: Iterator[str], width: int, may_be_quoted: bool) -> Iterator[Row]:
    """Tab files come with and without quoting, so quotes count only where they make a sound row."""
    ahead: collections.deque[str] = collections.deque()

    def look_ahead() -> Iterator[str]:
        yield from list(ahead)
        for line in itertools.islice(lines, _MAX_LINES_PER_CELL - len(ahead)):
            ahead.append(line)
            yield line

    number = 1
    while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
        cells, own_lines = _split_tabs(line), [line]
        if may_be_quoted and '"' in line:
            with contextlib.suppress(csv.Error):
                reader = _reader(itertools.chain([line], look_ahead()), "\t")
                unquoted = next(reader)
                spanned = [line, *itertools.islice(ahead, reader.line_num - 1)]
                widths = {len(_split_tabs(each)) for each in spanned if each.strip()}
                merges_rows = len(spanned) > 1 and widths == {width}
                keeps_cells = len(spanned) == 1 and len(unquoted) == len(cells)
                if keeps_cells or (len(unquoted) == width and not merges_rows):
                    cells, own_lines = unquoted, spanned
        yield Row(number, cells, "".join(own_lines).rstrip("\r\n"))
        number += len(own_lines)
        for _ in own_lines[1:]:
            ahead.popleft()


def _sample_rows(sample: Sequence[str], delimiter: str) -> tuple[list[Row], bool]:
    """Return the filled rows of the first lines, and whether their quoting is sound."""
    rows: list[Row] = []
    reader = _reader(sample, delimiter, _is_padded(sample, delimiter))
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


def delimited_rows(sample: Sequence[str], rest: Iterator[str], delimiter: str) -> Iterator[Row]:
    """Split the sampled lines and all that follow."""
    lines = itertools.chain(sample, rest)
    if delimiter != "\t":
        return _quoted_rows(lines, delimiter, _is_padded(sample, delimiter))
    rows, is_sound = _sample_rows(sample, delimiter)
    return _tab_rows(lines, usual_width(rows), is_sound)

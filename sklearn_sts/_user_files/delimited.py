"""Splitting CSV and tab-separated lines into cells, without losing or merging a row."""

import collections
import contextlib
import csv
import itertools
import statistics
from collections.abc import Iterable, Iterator, Sequence

from sklearn_sts._user_files.headers import Row, find_header, usual_names

MAX_LINE_LENGTH = 10_000_000

_DELIMITERS = "\t;,|"
_MAX_LINES_PER_CELL = 1000


def _reader(lines: Iterable[str], delimiter: str) -> "csv.Reader":  # type: ignore[name-defined]
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")


def _quoted_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader, number = _reader(lines, delimiter), 1
    try:
        for cells in reader:
            yield number, cells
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

    def from_here() -> Iterator[str]:
        for place in range(_MAX_LINES_PER_CELL):
            if place == len(ahead):
                ahead.extend(itertools.islice(lines, 1))
            yield from itertools.islice(ahead, place, place + 1)

    number = 1
    while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
        cells, n_lines = _split_tabs(line), 1
        if may_be_quoted and '"' in line:
            with contextlib.suppress(csv.Error):
                reader = _reader(itertools.chain([line], from_here()), "\t")
                quoted = next(reader)
                spanned = [line, *itertools.islice(ahead, reader.line_num - 1)]
                widths = {len(_split_tabs(part)) for part in spanned if part.strip()}
                merges_rows = len(spanned) > 1 and widths == {width}
                keeps_cells = len(spanned) == 1 and len(quoted) == len(cells)
                if keeps_cells or (len(quoted) == width and not merges_rows):
                    cells, n_lines = quoted, len(spanned)
        yield number, cells
        number += n_lines
        for _ in range(n_lines - 1):
            ahead.popleft()


def _sample_rows(sample: Sequence[str], delimiter: str) -> tuple[list[Row], bool]:
    """Return the filled rows of the first lines, and whether their quoting is sound."""
    rows: list[Row] = []
    reader = _reader(sample, delimiter)
    try:
        rows.extend((0, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error:
        if reader.line_num < len(sample) or not rows:  # Otherwise the sample ends inside a cell.
            return [
                (0, line.rstrip("\r\n").split(delimiter)) for line in sample if line.strip()
            ], False
    return rows, True


def _usual_width(rows: Sequence[Row]) -> int:
    return max(statistics.multimode(len(cells) for _, cells in rows), default=1)


def guess_delimiter(sample: Sequence[str], names: Sequence[str], *, expected: bool) -> str | None:
    """Return the separator of the first lines. Unless one is `expected`, prose has none."""
    tables = {mark: _sample_rows(sample, mark) for mark in _DELIMITERS}

    def header_size(mark: str) -> tuple[int, int]:
        rows = tables[mark][0]
        cells = [] if (place := find_header(rows, names)) is None else rows[place][1]
        return (len(usual_names(cells)), len(cells)) if len(cells) > 1 else (0, 0)

    if any(header_size(best := max(_DELIMITERS, key=header_size))):
        return best

    def regularity(mark: str) -> float:
        rows, is_sound = tables[mark]
        width = _usual_width(rows)
        share = statistics.fmean(len(cells) == width for _, cells in rows) if width > 1 else 0
        return share if is_sound else share / 2

    if _usual_width(tables["\t"][0]) > 1:
        return "\t"
    best = max(_DELIMITERS, key=regularity)
    return best if expected and regularity(best) else None


def delimited_rows(sample: Sequence[str], rest: Iterator[str], delimiter: str) -> Iterator[Row]:
    """Split the sampled lines and all that follow."""
    lines = itertools.chain(sample, rest)
    if delimiter != "\t":
        return _quoted_rows(lines, delimiter)
    rows, is_sound = _sample_rows(sample, delimiter)
    return _tab_rows(lines, _usual_width(rows), is_sound)

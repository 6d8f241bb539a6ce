"""The one reader behind `read_pairs`, the story loaders and the command."""

import contextlib
import gzip
import itertools
import statistics
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from sklearn_sts._core.paths import StrPath
from sklearn_sts._user_files import headers
from sklearn_sts._user_files.headers import Column, Row, is_blank, plain_name
from sklearn_sts._user_files.sources import (
    FORMATS,
    SAMPLE_SIZE,
    STANDARD_STREAM,
    Source,
    open_source,
)

_ROWS_PER_BLOCK = 20_000
_CHARACTERS_PER_BLOCK = 8_000_000
_ROWS_PER_SIZE_CHECK = 50


class TableError(ValueError):
    """A fault in a file, with a message that already names the file."""


@contextlib.contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except TableError:
        raise
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TableError(f"{file}: {error}") from None


class Table:
    """A header, if there is one, and rows that can be read once. Empty rows are passed over."""

    def __init__(
        self, name: str, source: Source, header: bool | None, columns: Sequence[Column]
    ) -> None:
        self.name, self.source = name, source
        self.n_empty_rows = 0
        self._rows = self._filled_rows()
        self._sample = list(itertools.islice(self._rows, SAMPLE_SIZE))
        self.header = source.names
        if self.header is None and header is not False and self._sample:
            self._take_header(bool(header), [name for name in columns if isinstance(name, str)])
        widths = statistics.multimode(len(cells) for _, cells in self._sample)
        self.width = len(self.header) if self.header else max(widths, default=0)
        # As in STS Benchmark, where some lines end in notes.
        self._may_be_ragged = source.format == "tsv" and not self.header and bool(columns)

    def _filled_rows(self) -> Iterator[Row]:
        for row in self.source.rows:
            first = row[1][0] if row[1] else None
            if not is_blank(first) or not all(map(is_blank, row[1])) or self.source.names:
                yield row
            else:
                self.n_empty_rows += 1

    def _take_header(self, is_certain: bool, names: list[str]) -> None:
        if self.source.format == "lines" and not (is_certain or names):
            return
        place = headers.find_header(self._sample, names)
        if place is None and (is_certain or names):
            place = headers.find_header(self._sample) or 0
        if place is not None:
            self.header = [str(cell).strip() for cell in self._sample[place][1]]
            self._sample = self._sample[place + 1 :]
        elif headers.may_start_with_header(self._sample):
            number, cells = self._sample[0]
            raise ValueError(
                f"{self.where(number)}, {cells!r:.80}, may be a header or may be data. Say "
                "which, with --header or --no-header (header=True or False in Python)."
            )

    def where(self, number: int) -> str:
        """Name a row as its file counts it."""
        return f"{'row' if self.source.format in ('xlsx', 'parquet') else 'line'} {number}"

    def error(self, message: str) -> TableError:
        return TableError(f"{self.name}: {message}")

    def _describe_columns(self) -> str:
        return (
            f"its columns are {self.header!r:.400}"
            if self.header
            else f"it has {self.width} column(s) and no header"
        )

    def place(self, column: Column) -> int:
        """Return the place of a column given by name, or by position from 0."""
        if isinstance(column, str):
            names = self.header or []
            places = [place for place, name in enumerate(names) if name == column] or [
                place for place, name in enumerate(names) if plain_name(name) == plain_name(column)
            ]
        else:
            places = [column] if 0 <= column < self.width else []
        if len(places) != 1:
            problem = "more than one column is" if places else "no column is"
            which = f"named {column!r}" if isinstance(column, str) else "at that position"
            raise self.error(f"{problem} {which}; {self._describe_columns()}.")
        return places[0]

    def text_places(self, columns: Sequence[Column], count: int) -> list[int]:
        """Return the places of `count` text columns: those given, or else the evident ones."""
        if not self.width:
            raise self.error("it is empty.")
        if self.width < count and not columns:
            raise self.error(f"{count} columns of text are needed, but {self._describe_columns()}.")
        if columns and len(columns) != count:
            raise ValueError(f"Choose {count} text column(s), not {len(columns)}.")
        places = list(map(self.place, columns)) or headers.guess_text_columns(
            self.header, self._sample, self.width, count
        )
        if places is None:
            raise self.error(
                f"cannot tell which {count} column(s) hold the texts; {self._describe_columns()}. "
                "Choose them with --column (columns= in Python)."
            )
        return places

    def target_places(self, column: Column | None, texts: Sequence[int]) -> list[int]:
        """Return the place of the given label column, or of every column that could be it."""
        if column is not None:
            return [self.place(column)]
        return headers.guess_target_columns(self.header, self._sample, self.width, texts)

    def _fitted(self, row: Row) -> Row:
        number, cells = row
        if len(cells) > self.width and all(map(is_blank, cells[self.width :])):
            return number, cells[: self.width]
        if len(cells) > self.width and self._may_be_ragged:
            return row
        may_choose = self.source.format == "tsv" and not self.header and len(cells) > self.width
        raise ValueError(
            f"{self.where(number)} has {len(cells)} cell(s), where {self.width} are expected. "
            f"Look for a stray or missing {self.source.delimiter!r}, quote or line break"
            f"{', or choose the columns to allow extra cells' if may_choose else ''}."
        )

    def blocks(self) -> Iterator[list[Row]]:
        """Yield the rows below the header, a bounded amount at a time."""
        rows, block, size = itertools.chain(self._sample, self._rows), [], 0
        with _naming(self.name):
            while some := list(itertools.islice(rows, _ROWS_PER_SIZE_CHECK)):
                block += [row if len(row[1]) == self.width else self._fitted(row) for row in some]
                size += len(some) * len(str(some[0][1]))
                if len(block) >= _ROWS_PER_BLOCK or size > _CHARACTERS_PER_BLOCK:
                    yield block
                    block, size = [], 0
        if block:
            yield block

    def rows(self) -> list[Row]:
        """Read all the rows below the header."""
        return list(itertools.chain.from_iterable(self.blocks()))

    def _text(self, cell: Any, number: int, place: int) -> str:
        if cell is None or cell != cell or isinstance(cell, list | dict | bytes):
            column = repr(self.header[place]) if self.header else place + 1
            raise self.error(f"{self.where(number)} has {cell!r:.40} in column {column}, not text.")
        return str(cell)

    def texts(self, rows: Sequence[Row], places: Sequence[int]) -> list[str]:
        """Return the texts in some columns, row by row."""
        return [
            cell if type(cell := cells[place]) is str else self._text(cell, number, place)
            for number, cells in rows
            for place in places
        ]


@contextlib.contextmanager
def open_table(
    path: StrPath,
    columns: Sequence[Column] = (),
    *,
    n_columns: int = 1,
    header: bool | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Iterator[Table]:
    """Open a table that should have `columns`, and at least `n_columns` in all."""
    if format not in (None, *FORMATS.values()):
        raise ValueError(f"format must be one of {sorted(set(FORMATS.values()))}, got {format!r}.")
    name = "standard input" if path == STANDARD_STREAM else str(path)
    names = [column for column in columns if isinstance(column, str)]
    n_columns = max([n_columns, *(column + 1 for column in columns if not isinstance(column, str))])
    with contextlib.ExitStack() as stack:
        with _naming(name):
            opened = open_source(
                path,
                format=format,
                encoding=encoding,
                sheet=sheet,
                names=names,
                n_columns=n_columns,
            )
            table = Table(name, stack.enter_context(opened), header, columns)
        yield table

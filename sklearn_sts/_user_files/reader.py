"""The one reader behind `read_pairs`, the story loaders and the command."""

import contextlib
import gzip
import itertools
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.paths import StrPath
from sklearn_sts._user_files import headers
from sklearn_sts._user_files.columns import guess_target_columns, guess_text_columns, plain_name
from sklearn_sts._user_files.delimited import usual_width
from sklearn_sts._user_files.rows import Column, Row, as_text, is_blank, is_missing, take_rows
from sklearn_sts._user_files.sources import STANDARD_STREAM, Source, open_source, take_sample

# Enough to keep every thread busy, in some tens of megabytes.
_ROWS_PER_BLOCK = 20_000
_CHARACTERS_PER_BLOCK = 8_000_000
_ROWS_BETWEEN_RUNS = 1000
_ROW_WORDS = {"xlsx": "row", "parquet": "row", "json": "record"}


class FrameError(ValueError):
    """A fault in a file, with a message that already names the file."""


@contextlib.contextmanager
def naming(file: str) -> Iterator[None]:
    """Put a file's name before the errors of a block."""
    try:
        yield
    except FrameError:
        raise
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise FrameError(f"{file}: {error}") from None


def _is_empty(row: Row) -> bool:
    return all(map(is_blank, row.cells))


def _cells_in(rows: Sequence[Row], places: Sequence[int]) -> NDArray[Any]:
    cells = [row.cells[place] for row in rows for place in places]
    return np.fromiter(cells, object, len(cells)).reshape(len(rows), len(places))


class Frame:
    """A header, if there is one, and rows that can be read once."""

    def __init__(
        self,
        name: str,
        source: Source,
        header: bool | None,
        columns: Sequence[Column],
        likely_names: Sequence[str] = (),
    ) -> None:
        self.name, self.source = name, source
        self.header = source.names
        self.header_row: Row | None = None
        self.n_title_rows = self.n_empty_rows = 0
        self._first_rows = take_sample(source.rows)
        self._sample = [row for row in self._first_rows if not _is_empty(row)]
        while not self._sample and (more := take_sample(source.rows)):
            self._first_rows += more
            self._sample = [row for row in more if not _is_empty(row)]
        if self.header is None and header is not False and self._sample:
            names = [column for column in columns if isinstance(column, str)]
            is_certain = bool(header or names or source.starts_with_header)
            place = self._find_header(is_certain, names, likely_names)
            if place is not None:
                self._take_header(place)
        self.width = len(self.header) if self.header else usual_width(self._sample)
        # As in STS Benchmark, where some lines end in notes.
        self._may_be_ragged = source.format == "tsv" and not self.header and bool(columns)

    def _find_header(self, is_certain: bool, names: list[str], likely: Sequence[str]) -> int | None:
        if self.source.format == "lines" and not names:
            return 0 if is_certain else None
        place = headers.find_header(self._sample, names)
        if place is None and names:  # The error for the unknown name can then list the real ones.
            place = headers.find_header(self._sample)
        if place is not None:
            return place
        place = headers.first_full_row(self._sample)
        row = self._sample[place]
        if is_certain or headers.find_header([row], likely) == 0:
            return place
        if headers.is_data(row, self._sample[place + 1 :]):
            return None
        raise ValueError(
            f"{self.where(row.number)}, {row.cells!r:.80}, may be a header or may be data. Say "
            "which, with --header or --no-header (header=True or False in Python)."
        )

    def _take_header(self, place: int) -> None:
        self.header_row, self._sample = self._sample[place], self._sample[place + 1 :]
        self.header = [as_text(cell).strip() for cell in self.header_row.cells]
        n_rows_above = self._first_rows.index(self.header_row)
        self._first_rows = self._first_rows[n_rows_above + 1 :]
        self.n_title_rows, self.n_empty_rows = place, n_rows_above - place

    def where(self, number: int) -> str:
        """Name a row as its file counts it."""
        return f"{_ROW_WORDS.get(self.source.format, 'line')} {number}"

    def column_name(self, place: int) -> str:
        """Name a column for a message: by its header, or else by its position from 1."""
        return repr(self.header[place]) if self.header and self.header[place] else str(place + 1)

    def error(self, message: str) -> FrameError:
        return FrameError(f"{self.name}: {message}")

    def describe_columns(self) -> str:
        if self.header:
            return f"its columns are {self.header!r:.400}"
        return f"it has {self.width} column(s) and no header"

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
            raise self.error(f"{problem} {which}; {self.describe_columns()}.")
        return places[0]

    def text_places(self, columns: Sequence[Column], count: int) -> list[int]:
        """Return the places of `count` text columns: those given, or else the evident ones."""
        if not self.width:
            raise self.error("it is empty.")
        if columns:
            if len(columns) != count:
                raise ValueError(f"Choose {count} text column(s), not {len(columns)}.")
            return [self.place(column) for column in columns]
        if self.width < count:
            raise self.error(f"{count} columns of text are needed, but {self.describe_columns()}.")
        places = guess_text_columns(self.header, self._sample, self.width, count)
        if places is None:
            raise self.error(
                f"cannot tell which {count} column(s) hold the texts; {self.describe_columns()}. "
                "Choose them with --column (columns= in Python)."
            )
        return places

    def target_places(self, column: Column | None, texts: Sequence[int]) -> list[int]:
        """Return the place of the given label column, or of every column that could be it."""
        if column is not None:
            return [self.place(column)]
        return guess_target_columns(self.header, self._sample, self.width, texts)

    def _fit_to_width(self, row: Row) -> Row:
        number, cells = row[:2]
        is_long = len(cells) > self.width
        if is_long and all(map(is_blank, cells[self.width :])):
            return Row(number, cells[: self.width])
        if is_long and self._may_be_ragged:
            return row
        may_choose = is_long and self.source.format == "tsv" and not self.header
        raise ValueError(
            f"{self.where(number)} has {len(cells)} cell(s), where {self.width} are expected. "
            f"Look for a stray or missing {self.source.delimiter!r}, quote or line break"
            f"{', or choose the columns to allow extra cells' if may_choose else ''}."
        )

    def _data_rows(self, rows: Iterable[Row], keep_blank: bool = False) -> Iterator[Row]:
        for row in rows:
            has_width = len(row.cells) == self.width
            if self.source.names or not _is_empty(row):
                yield row if has_width else self._fit_to_width(row)
            elif keep_blank and has_width:
                yield row
            elif keep_blank and self.width == 1:
                yield Row(row.number, [""], "")
            else:
                self.n_empty_rows += 1

    def blocks(self) -> Iterator[list[Row]]:
        """Yield the rows below the header, a bounded amount at a time."""
        rows = self._data_rows(itertools.chain(self._first_rows, self.source.rows))
        with naming(self.name):
            while block := take_rows(rows, _ROWS_PER_BLOCK, _CHARACTERS_PER_BLOCK):
                yield block

    def rows(self, *, keep_blank: bool = False) -> list[Row]:
        """Read them all. Empty lines are passed over, as are blank rows unless `keep_blank`."""
        rows = itertools.chain(self._first_rows, self.source.rows)
        with naming(self.name):
            return list(self._data_rows(rows, keep_blank))

    def columns(self, places: Sequence[int]) -> tuple[list[int], NDArray[Any]]:
        """Read the number of every row below the header, and its cells in some columns."""
        numbers, blocks, splitter = [], [], self.source.splitter
        later = iter(lambda: list(itertools.islice(self.source.rows, _ROWS_BETWEEN_RUNS)), [])
        with naming(self.name):
            for sample in itertools.chain([self._first_rows], later):
                rows = list(self._data_rows(sample))
                numbers += [row.number for row in rows]
                blocks.append(_cells_in(rows, places))
                for run, cells in splitter.runs(self.width) if splitter else ():
                    numbers += run
                    blocks.append(cells[:, places])
        return numbers, np.concatenate(blocks)

    def as_texts(self, numbers: Sequence[int], cells: NDArray[Any], places: Sequence[int]) -> Any:
        """Return the cells of these rows and columns as text, and refuse any that is missing."""
        if self.source.splitter or set(map(type, cells.flat)) <= {str}:
            return cells
        with naming(self.name):
            for (row, column), cell in np.ndenumerate(cells):
                if is_missing(cell) or isinstance(cell, list | dict | bytes):
                    where, name = self.where(numbers[row]), self.column_name(places[column])
                    raise ValueError(f"{where} has {cell!r:.40} in column {name}, not text.")
                cells[row, column] = as_text(cell)
        return cells

    def texts(self, rows: Sequence[Row], places: Sequence[int]) -> NDArray[Any]:
        """Return the texts in some columns, with shape (rows, places)."""
        return self.as_texts([row.number for row in rows], _cells_in(rows, places), places)


@contextlib.contextmanager
def open_frame(
    path: StrPath,
    columns: Sequence[Column] = (),
    *,
    n_columns: int = 1,
    header: bool | None = None,
    likely_names: Sequence[str] = (),
    **options: str | None,
) -> Iterator[Frame]:
    """Open a frame that should have `columns`, and at least `n_columns` in all.

    A first row that holds `likely_names`, such as those of another file's columns, is a header.
    The `options` are those of `open_source`.
    """
    name = "standard input" if path == STANDARD_STREAM else str(path)
    names = [column for column in columns if isinstance(column, str)]
    positions = [column for column in columns if not isinstance(column, str)]
    n_columns = max(n_columns, max(positions, default=0) + 1)
    with contextlib.ExitStack() as stack:
        with naming(name):
            source = stack.enter_context(open_source(path, names, n_columns, **options))
            frame = Frame(name, source, header, columns, likely_names)
        yield frame

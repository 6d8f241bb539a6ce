"""Opening each kind of file as raw rows."""

import contextlib
import functools
import gzip
import io
import itertools
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.validation import check_choice
from sklearn_sts._user_files import delimited, json_records, parquet
from sklearn_sts._user_files.rows import Row, take_rows
from sklearn_sts._user_files.workbooks import Sheet

STANDARD_STREAM = "-"
FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".txt": "lines",
}

# The layout of a file is judged from this much of its start.
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 5_000_000
# A JSON array often stands on one line.
_MAX_JSON_LINE_LENGTH = 500_000_000
# Bytes that do not decode are kept as these, so that the error can name their line.
_UNDECODED = re.compile("[\udc80-\udcff]")


class Source(NamedTuple):
    """Rows as they stand in a file. `names` is set where the format itself names its columns."""

    format: str
    rows: Iterator[Row]
    names: list[str] | None = None
    delimiter: str | None = None
    schema: Any = None
    sheet: Sheet | None = None
    starts_with_header: bool = False
    splitter: delimited.Splitter | None = None


def format_of(path: StrPath) -> str | None:
    """Name the format that a file's ending stands for."""
    return FORMATS.get(Path(str(path).lower().removesuffix(".gz")).suffix)


def take_sample(rows: Iterator[Row]) -> list[Row]:
    return take_rows(rows, _SAMPLE_ROWS, _SAMPLE_CHARACTERS)


def _lines(stream: io.TextIOWrapper, limit: int) -> Iterator[str]:
    for number, line in enumerate(iter(functools.partial(stream.readline, limit), ""), start=1):
        if len(line) == limit:
            raise ValueError(f"line {number} is past the limit of {limit:,} characters.")
        if "\0" in line or (not line.isascii() and _UNDECODED.search(line)):
            raise ValueError(
                f"line {number} is not {stream.encoding} text, or holds a NUL character. Save the "
                "file as UTF-8, or name its encoding, as in --encoding cp1252 (or encoding=)."
            )
        yield line.removeprefix("\ufeff")


def _json_source(lines: Iterator[str], is_array: bool) -> Source:
    if is_array:
        records = json_records.array_records("".join(lines))
        first = list(records)
    else:
        records = json_records.line_records(lines)
        first = take_sample(records)
    keys = list(dict.fromkeys(key for row in first for key in row.cells[0]))
    rows = json_records.spread(itertools.chain(first, records), keys)
    return Source("json" if is_array else "jsonl", rows, keys)


def _line_source(lines: Iterator[str]) -> Source:
    numbered = enumerate((line.rstrip("\r\n") for line in lines), start=1)
    return Source("lines", (Row(number, [line], line) for number, line in numbered))


def _text_source(
    rest: Iterator[str], format: str | None, names: Sequence[str], n_columns: int
) -> Source:
    if format == "lines":
        return _line_source(rest)
    sample = [str(row.spelling) for row in take_sample(Row(0, [], line) for line in rest)]
    lines, start = itertools.chain(sample, rest), "".join(sample).lstrip()
    if format in ("json", "jsonl") or (format is None and re.match(r'(\[\s*)?{\s*"', start)):
        return _json_source(lines, is_array=start.startswith("["))
    # A tab file of one column has no tabs, and its commas are prose.
    expected = format == "csv" or n_columns > 1
    delimiter = delimited.guess_delimiter(sample, names, expected=expected)
    if delimiter is None and format is None:
        return _line_source(lines)
    delimiter = delimiter or "\t"
    if n_columns == 1 and delimited.is_column_of_lines(sample, names, delimiter):
        return _line_source(lines)._replace(starts_with_header=True)
    splitter = delimited.Splitter(sample, rest, delimiter)
    format = "tsv" if delimiter == "\t" else "csv"
    return Source(format, splitter.rows(), delimiter=delimiter, splitter=splitter)


@contextlib.contextmanager
def _open_bytes(path: StrPath) -> Iterator[Any]:
    if path == STANDARD_STREAM:
        stream = io.BufferedReader(sys.stdin.buffer)  # type: ignore[type-var]
        try:
            yield stream
        finally:
            stream.detach()
    else:
        opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
        with opener(Path(path).expanduser(), "rb") as file:
            yield file


@contextlib.contextmanager
def open_source(
    path: StrPath,
    names: Sequence[str],
    n_columns: int,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Iterator[Source]:
    """Open a file, or standard input for "-", that should hold `names` and `n_columns` columns."""
    check_choice(format, "format", [None, *sorted(set(FORMATS.values()))])
    # Spreadsheets save frames as .txt too, so that ending leaves the question open.
    if format is None and format_of(path) != "lines":
        format = format_of(path)
    with _open_bytes(path) as stream:
        if format == "parquet":
            is_seekable = path != STANDARD_STREAM and stream.seekable()
            # Reading ahead would keep the whole file in memory.
            file = require("pyarrow.parquet").ParquetFile(
                stream if is_seekable else io.BytesIO(stream.read()), pre_buffer=False
            )
            schema = file.schema_arrow
            yield Source("parquet", parquet.read_rows(file), schema.names, schema=schema)
        elif format == "xlsx":
            chosen = Sheet(stream.read(), sheet)
            yield Source("xlsx", chosen.rows(), sheet=chosen)
        else:
            # This tells UTF-8, UTF-16 and UTF-32 apart by their first bytes, in any text.
            encoding = encoding or json.detect_encoding(stream.peek(4))
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            limit = _MAX_JSON_LINE_LENGTH if format == "json" else delimited.MAX_LINE_LENGTH
            try:
                yield _text_source(_lines(text, limit), format, names, n_columns)
            finally:
                text.detach()

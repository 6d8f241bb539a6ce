"""The raw rows of each kind of file."""

import contextlib
import gzip
import io
import itertools
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import StrPath
from sklearn_sts._user_files.delimited import MAX_LINE_LENGTH, delimited_rows, guess_delimiter
from sklearn_sts._user_files.headers import Row

STANDARD_STREAM = "-"
FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".txt": "lines",
}
SAMPLE_SIZE = 1000

_SAMPLE_CHARACTERS = 5_000_000
# Bytes that do not decode are kept as these, so that the error can name their line.
_UNDECODED = re.compile("[\udc80-\udcff]")


class Source(NamedTuple):
    """Rows as they stand in a file. `names` is set where the format itself names its columns."""

    format: str
    rows: Iterator[Row]
    names: list[str] | None = None
    delimiter: str | None = None
    schema: Any = None


def format_of(path: StrPath) -> str | None:
    """Name the format that a file's ending stands for."""
    return FORMATS.get(Path(str(path).lower().removesuffix(".gz")).suffix)


def _lines(stream: IO[str], encoding: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_LENGTH), ""), start=1):
        if len(line) == MAX_LINE_LENGTH:
            raise ValueError(f"line {number} is past the limit of {MAX_LINE_LENGTH:,} characters.")
        if "\0" in line or (not line.isascii() and _UNDECODED.search(line)):
            raise ValueError(
                f"line {number} is not {encoding} text, or holds a NUL character. Save the file "
                "as UTF-8, or give its encoding, such as cp1252 or utf-16."
            )
        yield line.removeprefix("\ufeff")


def _sample(lines: Iterator[str]) -> list[str]:
    sample, size = [], 0
    for line in itertools.islice(lines, SAMPLE_SIZE):
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    return sample


def _json_records(lines: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ValueError(f"line {number} is not one JSON object, as JSON Lines needs.")
            yield number, record


def _json_source(lines: Iterator[str]) -> Source:
    records = _json_records(lines)
    sample = list(itertools.islice(records, SAMPLE_SIZE))
    keys = dict.fromkeys(key for _, record in sample for key in record)

    def rows() -> Iterator[Row]:
        for number, record in itertools.chain(sample, records):
            if new := record.keys() - keys.keys():
                raise ValueError(
                    f"line {number} has the key {min(new)!r}, which none of the first "
                    f"{SAMPLE_SIZE} records has. Add it to the first record."
                )
            yield number, [record.get(key) for key in keys]

    return Source("jsonl", rows(), list(keys))


def _text_source(
    lines: Iterator[str], format: str | None, names: Sequence[str], n_columns: int
) -> Source:
    sample = _sample(lines)
    if format == "jsonl" or (format is None and "".join(sample).lstrip().startswith('{"')):
        return _json_source(itertools.chain(sample, lines))
    is_table = format in ("csv", "tsv") or n_columns > 1
    delimiter = None
    if is_table or names or format is None:
        delimiter = guess_delimiter(sample, names, expected=is_table)
    if delimiter is None and not is_table:
        numbered = enumerate(itertools.chain(sample, lines), start=1)
        return Source("lines", ((number, [line.rstrip("\r\n")]) for number, line in numbered))
    delimiter = delimiter or ("\t" if format == "tsv" else ",")
    rows = delimited_rows(sample, lines, delimiter)
    return Source("tsv" if delimiter == "\t" else "csv", rows, delimiter=delimiter)


def _parquet_source(stream: IO[bytes]) -> Source:
    file = require("pyarrow.parquet").ParquetFile(stream)
    records = (
        list(cells)
        for batch in file.iter_batches(batch_size=8192)
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True)
    )
    return Source(
        "parquet", enumerate(records, start=1), file.schema_arrow.names, schema=file.schema_arrow
    )


def _sheet_source(stream: IO[bytes], sheet: str | None) -> Source:
    calamine = require("python_calamine")
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
        filled = [name for name in sheets if sheets[name].start]
        if sheet not in book.sheet_names and (sheet is not None or len(filled) > 1):
            raise ValueError(f"choose a sheet: it has {filled}.")
        chosen = sheets[sheet or [*filled, *sheets][0]]
    except calamine.CalamineError as error:
        raise ValueError(f"it is not a workbook that can be opened ({error}).") from None
    # Workbooks store every number as a float.
    rows = (
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]
        for cells in chosen.to_python()
    )
    return Source("xlsx", enumerate(rows, start=1 + (chosen.start or [0])[0]))


@contextlib.contextmanager
def open_source(
    path: StrPath,
    *,
    format: str | None,
    encoding: str,
    sheet: str | None,
    names: Sequence[str],
    n_columns: int,
) -> Iterator[Source]:
    """Open a file, or standard input for "-", that should hold `names` and `n_columns` columns."""
    with contextlib.ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == STANDARD_STREAM else None
        if stream is None:
            opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
            stream = stack.enter_context(opener(Path(path).expanduser(), "rb"))
        format = format or format_of(path)
        if format in ("parquet", "xlsx"):
            stream = stream if stream.seekable() else io.BytesIO(stream.read())
            yield _parquet_source(stream) if format == "parquet" else _sheet_source(stream, sheet)
        else:
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            stack.callback(text.detach)
            yield _text_source(_lines(text, encoding), format, names, n_columns)

"""Writing rows in each format: whole or not at all, and with text that stays text."""

import contextlib
import csv
import datetime
import gzip
import io
import itertools
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeAlias

from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import atomic_path
from sklearn_sts._user_files.headers import is_number
from sklearn_sts._user_files.sources import FORMATS, STANDARD_STREAM, Source, format_of

Blocks: TypeAlias = Iterable[list[list[Any]]]

# A leading space or line break does not stop every spreadsheet from seeing a formula.
_FORMULA_MARKS = frozenset("=+-@")
_RISKY_STARTS = _FORMULA_MARKS | frozenset(" \t\r\n")


def _as_text(cell: Any) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def _defused(cell: str) -> str:
    is_formula = cell.lstrip()[:1] in _FORMULA_MARKS and not is_number(cell)
    return f"'{cell}" if is_formula else cell


def _write_delimited(stream: IO[str], blocks: Blocks, delimiter: str, raw: bool) -> None:
    for block in blocks:
        rows = (
            [
                (cell if raw or cell[:1] not in _RISKY_STARTS else _defused(cell))
                if type(cell) is str
                else _as_text(cell)
                for cell in cells
            ]
            for cells in block
        )
        # Before Python 3.13, csv quotes a lone CR only if the line terminator holds one.
        needs_cr = any("\r" in cell for cells in block for cell in cells if type(cell) is str)
        csv.writer(
            stream, delimiter=delimiter, lineterminator="\r\n" if needs_cr else "\n"
        ).writerows(rows)


def _write_json(stream: IO[str], names: Sequence[str], blocks: Blocks) -> None:
    for cells in itertools.chain.from_iterable(blocks):
        record = dict(zip(names, cells, strict=True))
        stream.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")


def _write_sheet(path: Path, blocks: Blocks) -> None:
    options = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with require("xlsxwriter").Workbook(path, options) as book:
        sheet = book.add_worksheet()
        formats = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for row, cells in enumerate(itertools.chain.from_iterable(blocks)):
            for column, cell in enumerate(cells):
                # A workbook would round an integer of more than 15 digits.
                is_exact = isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 1e15)
                if is_exact or type(cell) in formats or cell in (None, ""):
                    failed = sheet.write(row, column, cell, formats.get(type(cell)))
                else:
                    failed = sheet.write_string(row, column, _as_text(cell))
                if failed:
                    raise ValueError(
                        f"Output row {row + 1} does not fit in a workbook, which holds 1,048,576 "
                        "rows and 32,767 characters per cell. Write CSV or Parquet."
                    )


def _write_parquet(path: Path, names: Sequence[str], blocks: Blocks, types: Sequence[Any]) -> None:
    arrow = require("pyarrow")
    schema = arrow.schema(zip(names, types, strict=True))
    with require("pyarrow.parquet").ParquetWriter(path, schema) as writer:
        for block in filter(None, blocks):
            columns = [
                [cell if cell is None else _as_text(cell) for cell in cells]
                if kind == arrow.string()
                else cells
                for cells, kind in zip(zip(*block, strict=True), schema.types, strict=True)
            ]
            writer.write_table(arrow.table(columns, schema=schema))


@contextlib.contextmanager
def _text_stream(path: str) -> Iterator[IO[str]]:
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    if path == STANDARD_STREAM:
        stream = io.TextIOWrapper(sys.stdout.buffer, **options)
        try:
            yield stream
        finally:
            stream.detach()
    else:
        opener: Any = gzip.open if path.lower().endswith(".gz") else open
        with atomic_path(path) as temporary, opener(temporary, "wt", **options) as stream:
            yield stream


def _distinct_names(names: Iterable[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for name in names:
        choices = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        distinct[next(choice for choice in choices if choice not in distinct)] = None
    return list(distinct)


def _same_width(blocks: Blocks, width: int) -> Blocks:
    for block in blocks:
        if any(len(cells) != width for cells in block):
            raise ValueError("The input's rows differ in length, so write CSV or TSV.")
        yield block


def write_table(
    path: str,
    blocks: Blocks,
    *,
    kept: Sequence[str],
    added: dict[str, str],
    like: Source,
    has_header: bool,
    raw: bool,
) -> None:
    """Write the `kept` columns of a source, then the `added` ones, given with their Arrow types.

    The format is that of the file's ending, or else that of the source. Unless `raw`, a CSV or
    TSV cell that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    names = _distinct_names([*kept, *added])
    headed = itertools.chain([[names]], blocks) if has_header else blocks
    format = format_of(path)
    if format is None and Path(path).suffix.lower() in (".xls", ".ods", ".json"):
        raise ValueError(f"Cannot write {path}; use one of the endings {', '.join(FORMATS)}.")
    if format == "xlsx":
        with atomic_path(path) as temporary:
            _write_sheet(temporary, headed)
    elif format == "parquet":
        types = like.schema.types if like.schema and kept else ["string"] * len(kept)
        with atomic_path(path) as temporary:
            _write_parquet(
                temporary, names, _same_width(blocks, len(names)), [*types, *added.values()]
            )
    else:
        with _text_stream(path) as stream:
            if (format or like.format) == "jsonl":
                _write_json(stream, names, _same_width(blocks, len(names)))
            elif format in (None, "lines") and like.format == "lines" and not added:
                stream.writelines(f"{cells[0]}\n" for block in headed for cells in block)
            else:
                own = like.delimiter if like.format == "csv" else None
                delimiter = {"csv": own or ",", "tsv": "\t"}.get(format or "", own or "\t")
                _write_delimited(stream, headed, delimiter, raw)

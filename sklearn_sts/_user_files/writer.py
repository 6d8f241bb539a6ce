"""Writing a user's rows back as they were, with cells added."""

import collections
import contextlib
import gzip
import io
import itertools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeAlias

from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import atomic_path, check_writable
from sklearn_sts._user_files import parquet, workbooks
from sklearn_sts._user_files.formulas import SUSPECT_STARTS, could_run
from sklearn_sts._user_files.reader import Frame, naming
from sklearn_sts._user_files.rows import Row, UnsavedFormula, as_json, as_text
from sklearn_sts._user_files.sources import FORMATS, STANDARD_STREAM, format_of

# Rows of the input, each with the cells to add to it.
Block: TypeAlias = Iterable[tuple[Row, Sequence[Any]]]

_ESCAPED = "cell(s) that a spreadsheet would run got an apostrophe, which --raw leaves out"
_HALVED = r"cell(s) hold half a character, such as a cut emoji, and have an escape like \ud83d"
_FLATTENED = "formula(s) became their last saved value, or a blank if they had none"
_TEXTUAL = str | list | dict
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_frame_path(path: str) -> None:
    """Refuse a file that cannot be written, or not without losing more than one frame."""
    check_writable(path)
    target, format = Path(path).expanduser(), format_of(path)
    is_packed = format in ("xlsx", "parquet") and path.lower().endswith(".gz")
    if is_packed or target.suffix.lower() in (".xls", ".xlsm", ".xlsb", ".ods"):
        raise ValueError(f"Cannot write {path}; use one of the endings {', '.join(FORMATS)}.")
    if format == "xlsx" and target.is_file() and workbooks.count_sheets(target) > 1:
        raise ValueError(f"{path} has several sheets, which would be lost; choose another name.")


@contextlib.contextmanager
def _text_stream(path: str) -> Iterator[IO[str]]:
    # In JSON, the backslash escape of half a character is its right spelling.
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    if path == STANDARD_STREAM:
        stream = io.TextIOWrapper(sys.stdout.buffer, **options)
        try:
            yield stream
        finally:
            stream.detach()
    else:
        opener: Any = gzip.open if path.lower().endswith(".gz") else open
        with atomic_path(path) as draft, opener(draft, "wt", **options) as stream:
            yield stream


def _distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    used, distinct = set(taken), []
    for name in names:
        choices = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        distinct.append(next(choice for choice in choices if choice not in used))
        used.add(distinct[-1])
    return distinct


def _quoted(text: str, delimiter: str) -> str:
    if delimiter in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _without_formulas(row: Row) -> Row:
    return Row(row.number, [None if type(cell) is UnsavedFormula else cell for cell in row.cells])


def cells_to_add(frame: Frame, rows: Sequence[Row], path: str) -> list[list[Any]]:
    """Return the cells of a second frame's rows, in the form in which to write them to `path`."""
    if frame.source.schema and format_of(path) == "parquet":
        return [[row] * frame.width for row in rows]
    with naming(frame.name):
        formats = frame.source.sheet.layout.number_formats if frame.source.sheet else {}

    def shown(cell: Any, number_format: str | None) -> Any:
        # A workbook's 00123 and 15% become text, so as to stay that.
        text = str(workbooks.Formatted(cell, number_format or ""))
        return cell if not number_format or text == str(cell) else text

    return [
        [shown(row.cells[place], formats.get((row.number, place))) for place in range(frame.width)]
        for row in map(_without_formulas, rows)
    ]


class FrameWriter:
    """Writes a frame's own columns, then the `added` ones, which are given with their Arrow types.

    Unless `raw`, a CSV or TSV cell that a spreadsheet would run gets an apostrophe in front.
    """

    def __init__(self, frame: Frame, added: dict[str, str], *, raw: bool) -> None:
        self._frame, self._source, self._raw = frame, frame.source, raw
        own_names = frame.header or [f"column{place + 1}" for place in range(frame.width)]
        self._added_names = _distinct_names(added, taken=own_names)
        self._added_types = list(added.values())
        self._keys = _distinct_names([*own_names, *self._added_names])
        self._number_formats: dict[tuple[int, int], str] = {}
        self._notes: list[str] = []
        self._change_counts: collections.Counter[str] = collections.Counter()
        self._first_changed_row: dict[str, int] = {}

    def write(self, path: str, blocks: Iterable[Block]) -> list[str]:
        """Write in the format of the file's ending, or else of the frame. Say what was not kept."""
        format, source = format_of(path), self._source
        if source.sheet is not None:
            self._take_layout(source.sheet)
            blocks = (((_without_formulas(row), added) for row, added in block) for block in blocks)
        rows = itertools.chain.from_iterable(blocks)
        if format == "parquet":
            with atomic_path(path) as draft, draft.open("wb") as file:
                self._write_parquet(file, blocks)
        elif format == "xlsx":
            with atomic_path(path) as draft:
                cells = (self._cells(row, added) for row, added in self._with_header(rows))
                workbooks.write_sheet(draft, source.sheet.name if source.sheet else None, cells)
        else:
            with _text_stream(path) as stream:
                stream.writelines(self._lines(format or source.format, rows))
        return self._notes + [
            f"{count:,} {change}; the first is in "
            f"{self._frame.where(self._first_changed_row[change])}."
            for change, count in self._change_counts.items()
        ]

    def _count(self, change: str, row_number: int) -> None:
        self._change_counts[change] += 1
        self._first_changed_row.setdefault(change, row_number)

    def _take_layout(self, sheet: workbooks.Sheet) -> None:
        self._notes.append(
            f"Wrote the values of sheet {sheet.name!r}, without its styles, links or comments."
        )
        try:
            self._number_formats, formulas = sheet.layout
        except ValueError as error:
            self._notes.append(str(error))
            return
        for number, _ in formulas:
            self._count(_FLATTENED, number)

    def _with_header(self, rows: Block) -> Block:
        frame = self._frame
        if frame.header:
            yield frame.header_row or Row(1, frame.header), self._added_names
        yield from rows

    def _cells(self, row: Row, added: Sequence[Any]) -> Sequence[Any]:
        """Join the cells. The notes that end some tab-separated lines stay at the end."""
        cells, width = row.cells, self._frame.width
        if self._number_formats:
            codes = [self._number_formats.get((row.number, place)) for place in range(width)]
            cells = [
                workbooks.Formatted(cell, code) if code and not isinstance(cell, str) else cell
                for cell, code in zip(cells, codes, strict=True)
            ]
        return self._encodable([*cells[:width], *added, *cells[width:]], row)

    def _encodable(self, cells: Sequence[Any], row: Row) -> Sequence[Any]:
        for place, cell in enumerate(cells):
            text = as_text(cell) if isinstance(cell, _TEXTUAL) else ""
            if not text.isascii() and _SURROGATE.search(text):
                cells = [*cells[:place], _encodable(text), *cells[place + 1 :]]
                self._count(_HALVED, row.number)
        return cells

    def _check_width(self, row: Row) -> None:
        if len(row.cells) != self._frame.width:
            where = self._frame.where(row.number)
            raise self._frame.error(f"{where} has more cells than the others; write CSV or TSV.")

    def _lines(self, format: str, rows: Block) -> Iterator[str]:
        source = self._source
        if format == "jsonl":
            yield from (f"{self._record(*row)}\n" for row in rows)
        elif format == "json":
            yield "["
            for place, (row, added) in enumerate(rows):
                yield f"{',' if place else ''}\n  {self._record(row, added)}"
            yield "\n]\n"
        elif format == source.format == "lines" and not self._added_names:
            yield from (f"{row.spelling}\n" for row, _ in self._with_header(rows))
        else:
            is_csv = format == "csv" or (format == "lines" and source.format == "csv")
            own = source.delimiter if source.format == "csv" else None
            delimiter = (own or ",") if is_csv else "\t"
            for row, added in self._with_header(rows):
                yield f"{self._delimited(row, added, delimiter)}\n"

    def _record(self, row: Row, added: Sequence[Any]) -> str:
        if row.spelling is None or self._source.format not in ("json", "jsonl"):
            self._check_width(row)
            return as_json(dict(zip(self._keys, [*row.cells, *added], strict=True)))
        if not added:
            return row.spelling
        opened = row.spelling.removesuffix("}").rstrip()
        more = as_json(dict(zip(self._added_names, added, strict=True))).removeprefix("{")
        return f"{opened}{'' if opened == '{' else ', '}{more}"

    def _could_run(self, cell: Any) -> bool:
        is_suspect = isinstance(cell, str) and cell[:1] in SUSPECT_STARTS
        return is_suspect and not self._raw and could_run(cell)

    def _delimited(self, row: Row, added: Sequence[Any], delimiter: str) -> str:
        has_spelling = row.spelling is not None and delimiter == self._source.delimiter
        if not has_spelling or any(map(self._could_run, row.cells)):
            cells, own = self._cells(row, added), None
        else:
            cells, own = list(added), str(row.spelling)
        texts = []
        for cell in cells:
            if self._could_run(cell):
                cell = f"'{cell}"
                self._count(_ESCAPED, row.number)
            texts.append(_quoted(as_text(cell), delimiter))
        if own is None:
            return delimiter.join(texts) or '""'  # Readers would skip an empty line.
        own, *notes = own.rsplit(delimiter, len(row.cells) - self._frame.width)
        return delimiter.join([own, *texts, *notes])

    def _write_parquet(self, file: IO[bytes], blocks: Iterable[Block]) -> None:
        arrow, source = require("pyarrow"), self._source
        if source.format in ("json", "jsonl", "xlsx"):
            self._notes.append("Stored the input's own columns as text, whatever their types.")
        own = source.schema or [arrow.field("", "string")] * self._frame.width
        fields = [*own, *(arrow.field("", kind) for kind in self._added_types)]
        schema = arrow.schema(
            [
                field.with_name(_encodable(key))
                for field, key in zip(fields, self._keys, strict=True)
            ],
            metadata=getattr(source.schema, "metadata", None),
        )
        indexes = [*range(len(own)), *range(len(self._added_types))]
        with require("pyarrow.parquet").ParquetWriter(file, schema) as writer:
            for block in blocks:
                rows, cells = [], []
                for row, added in block:
                    self._check_width(row)
                    rows.append(row)
                    cells.append(
                        self._encodable(added, row) if row.stored else self._cells(row, added)
                    )
                if rows:
                    by_column = [rows] * len(source.schema or ()) + list(zip(*cells, strict=True))
                    columns = map(parquet.as_column, by_column, schema.types, indexes)
                    writer.write_table(arrow.table(list(columns), schema=schema))

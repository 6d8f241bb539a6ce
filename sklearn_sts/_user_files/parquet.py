"""Parquet files. Cells are read as Python values, but copied as Arrow holds them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from sklearn_sts._core.extras import require
from sklearn_sts._user_files.rows import Row, Stored, as_text

_ROWS_PER_BATCH = 1024


def read_rows(file: Any) -> Iterator[Row]:
    """Yield the rows of a `pyarrow.parquet.ParquetFile`."""
    first = 1
    for batch in file.iter_batches(batch_size=_ROWS_PER_BATCH):
        stored = Stored(columns := batch.columns, first)
        # Python's times of day end at microseconds.
        readable = (each.cast("string") if each.type == "time64[ns]" else each for each in columns)
        for number, cells in enumerate(zip(*(a.to_pylist() for a in readable), strict=True), first):
            yield Row(number, list(cells), None, stored)
        first += len(batch)


def as_column(cells: Sequence[Any], kind: Any, index: int) -> Any:
    """Return an Arrow array of Python values, or of column `index` of Parquet rows and None."""
    arrow = require("pyarrow")
    sources = {id(row.stored): row.stored for row in cells if type(row) is Row and row.stored}
    if not sources:
        if kind == "string":
            cells = [None if cell is None else as_text(cell) for cell in cells]
        return arrow.array(cells, kind)
    chunks = [source.columns[index] for source in sources.values()]
    starts = zip(sources.items(), itertools.accumulate(map(len, chunks), initial=0), strict=False)
    shifts = {key: start - source.first_number for (key, source), start in starts}
    places = [row and row.number + shifts[id(row.stored)] for row in cells]
    joined = arrow.concat_arrays(chunks)
    try:
        return joined.take(places)
    except arrow.ArrowNotImplementedError:  # As for string_view.
        return arrow.array([None if at is None else joined[at].as_py() for at in places], kind)

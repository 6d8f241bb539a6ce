"""Parquet files. Cells are read as Python values, but copied as Arrow holds them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from sklearn_sts._core.extras import require
from sklearn_sts._user_files.rows import Row, Stored, as_text

_ROWS_PER_BATCH = 1024


def read_rows(file: Any) -> Iterator[Row]:
    """Yield the rows of a `pyarrow.parquet.ParquetFile`."""
    numbers = itertools.count(1)
    for batch in file.iter_batches(batch_size=_ROWS_PER_BATCH):
        columns = batch.columns
        # Python's times of day end at microseconds.
        readable = (each.cast("string") if each.type == "time64[ns]" else each for each in columns)
        for place, cells in enumerate(zip(*(each.to_pylist() for each in readable), strict=True)):
            yield Row(next(numbers), list(cells), None, Stored(columns, place))


def as_column(cells: Sequence[Any], kind: Any, index: int) -> Any:
    """Return an Arrow array of Python values, or of column `index` of `Stored` rows and None."""
    arrow = require("pyarrow")
    sources = {id(cell.columns): cell.columns[index] for cell in cells if type(cell) is Stored}
    if not sources:
        if kind == "string":
            cells = [None if cell is None else as_text(cell) for cell in cells]
        return arrow.array(cells, kind)
    starts = dict(
        zip(sources, itertools.accumulate(map(len, sources.values()), initial=0), strict=False)
    )
    places = [cell and starts[id(cell.columns)] + cell.place for cell in cells]
    joined = arrow.concat_arrays(list(sources.values()))
    try:
        return joined.take(places)
    except arrow.ArrowNotImplementedError:  # As for string_view.
        return arrow.array([None if at is None else joined[at].as_py() for at in places], kind)

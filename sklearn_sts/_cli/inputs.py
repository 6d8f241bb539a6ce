"""A command's input and output files."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.paths import atomic_path
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._user_files.headers import Column, Row
from sklearn_sts._user_files.labels import read_labels
from sklearn_sts._user_files.reader import Table, open_table
from sklearn_sts._user_files.writer import Blocks, write_table

_DECIMALS = 4


def report(message: str) -> None:
    print(message, file=sys.stderr)


class Input(NamedTuple):
    """The options that say how to read a file."""

    path: str
    columns: Sequence[Column] = ()
    header: bool | None = None
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None

    @contextlib.contextmanager
    def open(self, n_texts: int, target: Column | None = None) -> Iterator[tuple[Table, list[int]]]:
        """Yield the table, and the places of its text columns."""
        wanted = [*self.columns, *([] if target is None else [target])]
        with open_table(
            self.path,
            wanted,
            n_columns=n_texts,
            header=self.header,
            format=self.format,
            encoding=self.encoding,
            sheet=self.sheet,
        ) as table:
            yield table, table.text_places(self.columns, n_texts)
            if table.n_empty_rows:
                report(f"{table.name}: passed over {table.n_empty_rows:,} empty row(s).")

    def beside(self, path: str, column: Column | None) -> "Input":
        """Describe a second file of texts."""
        return Input(path, [] if column is None else [column], encoding=self.encoding)

    def read_texts(self) -> tuple[Table, list[Row], list[str]]:
        with self.open(1) as (table, places):
            rows = table.rows()
            return table, rows, table.texts(rows, places)

    def read_labelled(
        self, target: Column | None, skip_unlabelled: bool
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return pairs and their scores or labels."""
        with self.open(2, target) as (table, places):
            targets, rows = table.target_places(target, places), table.rows()
        if len(targets) != 1:
            raise table.error(
                "cannot tell which column holds the scores or labels. Choose it with --target."
            )
        labels = read_labels(table, rows, targets[0])
        is_blank = np.isnan(labels) if labels.dtype.kind == "f" else np.equal(labels, None)  # type: ignore[call-overload]
        if is_blank.any() and not skip_unlabelled:
            raise table.error(
                f"{table.where(rows[is_blank.argmax()][0])} has no score or label. Fill it in, "
                "or leave such rows out with --skip-unlabelled."
            )
        if is_blank.any():
            report(f"Left out {is_blank.sum():,} unlabelled row(s).")
        if is_blank.all():
            raise table.error("it has no labelled rows.")
        return grouped_texts(table, rows, places)[~is_blank], labels[~is_blank]


def grouped_texts(table: Table, rows: Sequence[Row], places: Sequence[int]) -> NDArray[Any]:
    return np.array(table.texts(rows, places), dtype=object).reshape(-1, len(places))


def blocks_with_progress(table: Table) -> Iterator[list[Row]]:
    with progress_bar("Working", unit="row", unit_scale=True) as bar:
        for block in table.blocks():
            yield block
            bar.update(len(block))


def printable(values: NDArray[Any], decimals: int = _DECIMALS) -> list[Any]:
    return (
        values.astype(np.float64).round(decimals) if values.dtype.kind == "f" else values
    ).tolist()  # type: ignore[no-any-return]


def extended(table: Table, rows: Sequence[Row], added: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """Add cells to rows. The notes that end some tab-separated lines stay at the end."""
    width = table.width
    return [
        [*cells[:width], *more, *cells[width:]]
        for (_, cells), more in zip(rows, added, strict=True)
    ]


def write_rows(table: Table, blocks: Blocks, added: dict[str, str], output: str, raw: bool) -> None:
    """Write rows that hold a table's own columns, then the `added` ones."""
    kept = table.header or [f"column{place + 1}" for place in range(table.width)]
    write_table(
        output,
        blocks,
        kept=kept,
        added=added,
        like=table.source,
        has_header=bool(table.header),
        raw=raw,
    )


def write_array(path: str, blocks: Iterable[NDArray[Any]], n_columns: int) -> None:
    """Stream rows to a .npy file, whose header leaves room for any row count."""
    header: dict[str, Any] = {"descr": "<f4", "fortran_order": False, "shape": (0, n_columns)}
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        n_rows = sum(file.write(block.astype("<f4").tobytes()) for block in blocks) // (
            4 * n_columns
        )
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, {**header, "shape": (n_rows, n_columns)})

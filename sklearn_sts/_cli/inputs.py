"""Reading a command's files, and saying how they were read."""

import contextlib
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import NDArray

from sklearn_sts._core.progress import progress_bar
from sklearn_sts._user_files.labels import lacks_text, read_columns
from sklearn_sts._user_files.reader import Frame, FrameError, open_frame
from sklearn_sts._user_files.rows import Column, Row, as_text, is_missing


def report(message: str) -> None:
    print(message, file=sys.stderr)


class Input(NamedTuple):
    """The options that say how to read a file."""

    path: str
    columns: Sequence[Column] = ()
    header: bool | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @contextlib.contextmanager
    def open(
        self, n_columns: int = 1, target: Column | None = None, **more: Any
    ) -> Iterator[Frame]:
        """Yield the frame, and afterwards say which of its rows were passed over."""
        wanted = self if target is None else self._replace(columns=[*self.columns, target])
        with open_frame(**wanted._asdict(), n_columns=n_columns, **more) as frame:
            yield frame
        if frame.n_title_rows:
            report(f"{frame.name}: passed over {frame.n_title_rows:,} row(s) above the header.")
        if frame.n_empty_rows:
            report(f"{frame.name}: passed over {frame.n_empty_rows:,} empty row(s).")

    def record_places(self, frame: Frame) -> list[int]:
        """Return the places of the columns given, or else of the one evident column of text."""
        return frame.text_places(self.columns, len(self.columns) or 1)

    def pair_places(self, frame: Frame) -> list[int]:
        """Return the places of a pair's texts and, if a third column is given, of its question."""
        return frame.text_places(self.columns, 3 if len(self.columns) == 3 else 2)


@contextlib.contextmanager
def options_prefixed(prefix: str, names: str = "column|header|encoding|sheet") -> Iterator[None]:
    """Make an error about a second file advise that file's options, such as --query-column."""
    try:
        yield
    except FrameError as error:
        options = rf"--(no-)?({names})\b"
        raise FrameError(re.sub(options, rf"--\1{prefix}-\2", str(error))) from None


@contextlib.contextmanager
def open_counterpart(
    source: Input, prefix: str, frame: Frame, places: Sequence[int]
) -> Iterator[tuple[Frame, Sequence[Column]]]:
    """Yield a second frame, and its columns to compare: those given, or those named as `places`."""
    names = [frame.header[place] for place in places] if frame.header else []
    with options_prefixed(prefix), source.open(likely_names=names) as other:
        yield other, source.columns or (names if other.header and other.width > 1 else ())


def report_columns(frame: Frame, places: Sequence[int], target: int | None = None) -> None:
    """Say which columns a run used."""
    used = f"column{'s' if len(places) > 1 else ''} {', '.join(map(frame.column_name, places))}"
    if target is not None:
        used += f", with scores or labels from {frame.column_name(target)}"
    if frame.source.format == "lines" and not frame.header:
        report(f"{frame.name}: used each line as one text.")
    else:
        report(f"{frame.name}: used {used}{'' if frame.header else '; it has no header'}.")


def cell_texts(rows: Sequence[Row], places: Sequence[int]) -> list[list[str]]:
    """Return some cells of each row as text; a missing one is empty."""
    chosen = ([row.cells[place] for place in places] for row in rows)
    return [["" if is_missing(cell) else as_text(cell) for cell in cells] for cells in chosen]


def as_record(cells: Sequence[str], separator: str = " ") -> str:
    """Join cells into one text, which is empty if they are all blank."""
    return separator.join(cells) if any(map(str.strip, cells)) else ""


def texts_to_encode(frame: Frame, rows: Sequence[Row], places: Sequence[int]) -> list[str]:
    """Return each row's text. A record may lack some cells, but a lone text may not be null."""
    if len(places) == 1:
        return list(frame.texts(rows, places)[:, 0])
    return [as_record(cells) for cells in cell_texts(rows, places)]


def read_labelled(
    source: Input, target: Column | None, skip_incomplete: bool
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return pairs, and their scores or labels."""
    with source.open(2, target) as frame:
        places = source.pair_places(frame)
        targets = frame.target_places(target, places)
        if len(targets) != 1:
            raise frame.error(
                f"cannot tell which column holds the scores or labels; {frame.describe_columns()}. "
                "Choose it with --target."
            )
        numbers, pairs, labels = read_columns(frame, places, targets[0])
        unlabelled = pd.isna(labels)
        incomplete = unlabelled | lacks_text(pairs)
        if incomplete.any():
            first = incomplete.argmax()
            where = frame.where(numbers[first])
            if not skip_incomplete:
                fault = "no score or label" if unlabelled[first] else "a label, but a blank text"
                raise frame.error(
                    f"{where} has {fault}. Fill it in, or leave such rows out with "
                    "--skip-unlabelled."
                )
            report(
                f"Left out {incomplete.sum():,} row(s) with a blank label or text; "
                f"the first is {where}."
            )
        if incomplete.all():
            raise frame.error("it has no labelled rows.")
        report_columns(frame, places, targets[0])
    return pairs[~incomplete], labels[~incomplete]


def blocks_with_progress(frame: Frame, description: str) -> Iterator[list[Row]]:
    with progress_bar(description, unit="row") as bar:
        for block in frame.blocks():
            yield block
            bar.update(len(block))

"""Reading a user's own file of pairs."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sklearn_sts._core.paths import StrPath
from sklearn_sts._user_files.labels import lacks_text, read_columns
from sklearn_sts._user_files.reader import open_frame


def read_pairs(
    path: StrPath,
    columns: Sequence[str | int] | None = None,
    target: str | int | None = None,
    *,
    header: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    return_X_y: bool = False,
) -> Any:
    """Read text pairs, and their scores or labels if there are any.

    The separator and the header are found for you. Empty rows, and title rows above the header,
    are counted and passed over; every other row is kept, or is an error that names its line.

    Parameters
    ----------
    path : path
        A CSV, TSV, JSON, JSON Lines, Parquet or xlsx file. Text files may be gzipped.
    columns : sequence of str or int, default=None
        The two text columns, by name or by position from 0. None takes the evident ones. For a
        grader, name three: the reference, the answer and the question.
    target : str or int, default=None
        The column of scores or labels. None takes the evident one, if there is one.
    header : bool, default=None
        Whether the file has a header. None decides, and raises an error when in doubt.
    format : {"csv", "tsv", "json", "jsonl", "parquet", "xlsx"}, default=None
        None goes by the file's ending and content.
    encoding : str, default=None
        That of a text file, such as "cp1252". None reads UTF-8, UTF-16 and UTF-32.
    sheet : str, default=None
        The sheet to read, where a workbook has several.
    return_X_y : bool, default=False
        Return only `data` and `target`.

    Returns
    -------
    Bunch, or the tuple (data, target) if `return_X_y`
        `data` of shape (n, 2) or (n, 3); `target`, which is None if there is no evident label
        column and has NaN (or None, among words) for a blank; each row's `line` in the file; and
        `n_passed_over`, the number of empty and title rows.

    Warns
    -----
    UserWarning
        If a row has a label but a blank text, as a row of totals does.

    See Also
    --------
    load_story_cloze : Read Story Cloze items.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pairs.csv")
    ...     _ = path.write_text("Text 1;Text 2;Score\\nA cat.;A kitten.;3,5\\n")
    ...     read_pairs(path, return_X_y=True)
    (array([['A cat.', 'A kitten.']], dtype=object), array([3.5]))
    """
    chosen = [columns] if isinstance(columns, str) else list([] if columns is None else columns)
    wanted = chosen if target is None else [*chosen, target]
    with open_frame(
        path, wanted, n_columns=2, header=header, format=format, encoding=encoding, sheet=sheet
    ) as frame:
        places = frame.text_places(chosen, 3 if len(chosen) == 3 else 2)
        targets = frame.target_places(target, places)
        lines, data, labels = read_columns(frame, places, targets[0] if len(targets) == 1 else None)
    if labels is not None and (doubtful := lacks_text(data) & pd.notna(labels)).any():
        warnings.warn(
            f"{frame.name}: {doubtful.sum():,} row(s) have a label but a blank text; the "
            f"first is {frame.where(lines[doubtful.argmax()])}.",
            stacklevel=2,
        )
    if return_X_y:
        return data, labels
    n_passed_over = frame.n_title_rows + frame.n_empty_rows
    return Bunch(data=data, target=labels, line=np.array(lines), n_passed_over=n_passed_over)

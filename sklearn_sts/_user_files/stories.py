"""The columns of the official ROCStories and Story Cloze files."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._user_files.columns import places_named
from sklearn_sts._user_files.labels import parse_labels
from sklearn_sts._user_files.reader import Frame
from sklearn_sts._user_files.rows import Row

STORY_COLUMNS = [f"sentence{number}" for number in range(1, 6)]
ITEM_COLUMNS = [f"InputSentence{number}" for number in range(1, 5)]
ITEM_COLUMNS += ["RandomFifthSentenceQuiz1", "RandomFifthSentenceQuiz2"]


def read_answers(frame: Frame, rows: Sequence[Row]) -> NDArray[np.int64] | None:
    """Return each right ending's place from 0, or None if the file gives none."""
    places = places_named(frame.header, "answerrightending")
    if not places:
        return None
    numbers, cells = [row.number for row in rows], [row.cells[places[0]] for row in rows]
    answers = parse_labels(frame, numbers, cells)
    if answers.dtype.kind == "f" and np.isnan(answers).all():
        return None
    for number, cell, answer in zip(numbers, cells, answers, strict=True):
        if answer not in (1, 2):
            raise frame.error(f"{frame.where(number)} has the answer {cell!r}, not 1 or 2.")
    return answers.astype(np.int64) - 1

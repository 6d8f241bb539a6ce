"""Writing a command's results, and never over what it reads."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._cli.inputs import report
from sklearn_sts._core.paths import check_writable
from sklearn_sts._user_files.reader import Frame
from sklearn_sts._user_files.sources import STANDARD_STREAM, format_of
from sklearn_sts._user_files.writer import Block, FrameWriter, check_frame_path

SCORE_DECIMALS = 4


class Output(NamedTuple):
    """The options that say how to write a frame."""

    path: str
    raw: bool

    def write(self, frame: Frame, added: dict[str, str], blocks: Iterable[Block]) -> None:
        """Write rows of the frame with the `added` columns, and say what could not be kept."""
        for note in FrameWriter(frame, added, raw=self.raw).write(self.path, blocks):
            report(f"{frame.name}: {note}")


def rounded(values: NDArray[Any], decimals: int = SCORE_DECIMALS) -> list[Any]:
    if values.dtype.kind == "f":
        values = values.astype(np.float64).round(decimals)
    return list(values.tolist())


def _is_same_file(output: str, other: str) -> bool:
    # `other` may be a model's name, or a stream with no file behind it.
    with contextlib.suppress(OSError, ValueError):
        written = Path(output).expanduser().stat()
        is_stream = other == STANDARD_STREAM
        read = os.fstat(sys.stdin.fileno()) if is_stream else Path(other).expanduser().stat()
        return stat.S_ISREG(written.st_mode) and os.path.samestat(written, read)
    return False


def check_outputs(frame: str | None, model: str | None, inputs: Iterable[str]) -> None:
    """Refuse, before any work, to write a frame or a model where something would be lost."""
    frame = None if frame == STANDARD_STREAM else frame
    for path in inputs:
        for output in filter(None, [frame, model]):
            if _is_same_file(output, path):
                raise ValueError(f"{output} is also an input; write to another file.")
    if frame is not None:
        check_frame_path(frame)
    if model is not None:
        check_writable(model)
        is_the_frame = frame is not None and Path(frame).resolve() == Path(model).resolve()
        if format_of(model) is not None or is_the_frame or model == STANDARD_STREAM:
            raise ValueError(f"{model} names a table; save the model as, say, model.joblib.")

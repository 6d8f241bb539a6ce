"""Where files live, and how they are written."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]

BUNDLED = Path(__file__).parent.parent / "_data"

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


def cache_home() -> Path:
    """Return the folder for files that can be made again."""
    from platformdirs import user_cache_path

    try:
        folder = os.environ.get("SKLEARN_STS_CACHE") or user_cache_path("sklearn_sts")
        return Path(folder).expanduser()
    except RuntimeError:
        raise FileNotFoundError("There is no home folder; set SKLEARN_STS_CACHE.") from None


class FileVersion(NamedTuple):
    """A cache key that changes when the file is edited or replaced."""

    path: Path
    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, path: StrPath) -> "FileVersion":
        path = Path(path).expanduser().absolute()
        status = path.stat()
        return cls(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def check_writable(path: StrPath) -> None:
    """Raise the error that writing `path` would, so that long work need not come first."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; give a file name.")
    if not target.exists():
        if not (folder := target.resolve().parent).is_dir():
            raise FileNotFoundError(f"Cannot write {path}: the folder {folder} does not exist.")
    # Renaming over a file ignores its protection, and os.access ignores it for root.
    elif not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
        raise PermissionError(f"{path} is write-protected; choose another name.")


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a path in a temporary folder, which replaces `path` only if the block succeeds."""
    check_writable(path)
    given = Path(path).expanduser()
    target = given.resolve()
    folder = target.with_name(f".{uuid.uuid4().hex[:12]}")
    try:
        if given.exists() and not given.is_file():
            yield given  # A pipe or device must be written to, never replaced.
            return
        folder.mkdir()
        yield (draft := folder / given.name)
        if target.exists():
            shutil.copymode(target, draft)
        try:
            draft.replace(target)
        except PermissionError as error:  # Windows replaces no file that is open or mapped.
            raise PermissionError(
                f"Cannot replace {path} ({error.strerror}). If it is open in this or another "
                "program, close it or choose another name."
            ) from None
    except OSError as error:
        if error.errno in _NO_ROOM or str(error.filename).startswith(str(folder)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)

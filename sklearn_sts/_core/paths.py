"""Where files live, and how they are written."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]

BUNDLED = Path(__file__).parent.parent / "_data"


def cache_home() -> Path:
    """Return the folder for files that can be made again."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SKLEARN_STS_CACHE") or user_cache_path("sklearn_sts")).expanduser()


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


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block succeeds."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; give a file name.")
    if target.exists() and not target.is_file():
        yield target  # A pipe or device must be written to, never replaced.
        return
    target = target.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)

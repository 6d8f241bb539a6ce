"""A model's files: fetching them, and recording them so that a saved estimator finds the same."""

import functools
import hashlib
import re
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import FileVersion, StrPath, atomic_path, cache_home

# Plain values only: "name", "revision", "checksums" by file and, if embedded, "contents" by file.
Record: TypeAlias = dict[str, Any]

SETTINGS = ("*.json", "*.txt", "*.model")
_HUB_NAME = re.compile(r"[\w-]+(/[\w.-]+)?")


@functools.cache
def _download(name: str, patterns: tuple[str, ...], revision: str | None) -> Path:
    hub = require("huggingface_hub")
    options = {"revision": revision, "allow_patterns": list(patterns)}
    return Path(hub.snapshot_download(name, **options))


def model_folder(model: StrPath, patterns: tuple[str, ...], revision: str | None = None) -> Path:
    """Return a local folder that holds the model's files that match `patterns`."""
    path = Path(model).expanduser()
    if path.is_dir():
        return path.absolute()
    # A mistyped local path must not be sent to the Hub.
    is_local = len(path.parts) > 1 and path.parent.is_dir()
    if not isinstance(model, str) or is_local or not _HUB_NAME.fullmatch(model):
        raise FileNotFoundError(f"{str(model)!r} is neither a model folder nor a Hub name.")
    return _download(model, patterns, revision)


def torch_patterns(model: StrPath, revision: str | None) -> tuple[str, ...]:
    """Return the patterns of a PyTorch model's files, with safetensors weights if it has them."""
    patterns = (*SETTINGS, "*.safetensors")
    has_safetensors = any(model_folder(model, patterns, revision).glob("*.safetensors"))
    return patterns if has_safetensors else (*SETTINGS, "*pytorch_model*.bin")


@functools.lru_cache(maxsize=256)
def _checksum(file: FileVersion) -> str:
    with file.path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def record_model(
    model: StrPath, patterns: tuple[str, ...], revision: str | None, embed: bool
) -> Record:
    """Fetch a model's files, and describe them."""
    folder = model_folder(model, patterns, revision)
    is_local = Path(model).expanduser().is_dir()
    paths = {
        path.relative_to(folder).as_posix(): path
        for pattern in patterns
        for path in sorted(folder.rglob(pattern))
    }
    record: Record = {
        "name": str(folder if is_local else model),
        "revision": None if is_local else folder.name,
        "checksums": {name: _checksum(FileVersion.of(path)) for name, path in paths.items()},
    }
    if embed:
        record["contents"] = {name: np.fromfile(path, np.uint8) for name, path in paths.items()}
    return record


def fingerprint(*records: Record) -> str:
    """Identify the contents of models."""
    checksums = [sorted(record["checksums"].items()) for record in records]
    return hashlib.sha256(repr(checksums).encode()).hexdigest()[:32]


def _unpack(record: Record) -> Path:
    folder = cache_home() / "models" / fingerprint(record)
    for name, content in record["contents"].items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(folder / name) as temporary:
                content.tofile(temporary)
    return folder


def restore_model(record: Record) -> Path:
    """Return the folder of a recorded model, after checking that it has not changed."""
    checksums = record["checksums"]
    if "contents" in record:
        folder = _unpack(record)
    else:
        folder = model_folder(record["name"], tuple(checksums), record["revision"])
    for name, expected in checksums.items():
        if not (folder / name).exists() or _checksum(FileVersion.of(folder / name)) != expected:
            raise ValueError(
                f"{name} of the model {record['name']} is not the file that this estimator was "
                "fitted with. Restore it, or fit again; embed_model=True saves the files too."
            )
    return folder

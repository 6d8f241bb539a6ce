"""Safetensors files: named arrays and text metadata, with no pickle, opened by memory map."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from sklearn_sts._core.paths import FileVersion, StrPath, atomic_path, cache_home
from sklearn_sts._core.persistence import FORMAT_VERSION, check_format_version

Converted = TypeVar("Converted")

_VERSION_KEY = "sklearn_sts_format"
# A file is the length of its header, the header in JSON, and then the arrays.
_LENGTH_BYTES = 8


def is_tensor_file(path: Path) -> bool:
    """Tell by the first bytes: a header's length, then the start of its JSON."""
    with path.open("rb") as file:
        start = file.read(_LENGTH_BYTES + 1)
    # No header is long enough to use the upper four bytes of its length.
    return start[4:] == b"\0\0\0\0{"


def write_tensors(arrays: Mapping[str, NDArray[Any]], path: StrPath, **metadata: str) -> None:
    """Write the file whole or not at all."""
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with atomic_path(path) as temporary:
        temporary.touch()
        usual_mode = temporary.stat().st_mode
        save_file(contiguous, temporary, {**metadata, _VERSION_KEY: str(FORMAT_VERSION)})
        temporary.chmod(usual_mode)  # safetensors leaves it readable by its owner alone.


def _as_numbers(data: NDArray[np.uint8], dtype: str) -> NDArray[Any]:
    """View bytes as a safetensors type, such as "F32" or "I8"."""
    if dtype == "BF16":  # NumPy lacks bfloat16, which is the upper half of a float32.
        return (data.view("<u2").astype(np.uint32) << 16).view(np.float32)
    return data.view(bool if dtype == "BOOL" else f"<{dtype[0].lower()}{int(dtype[1:]) // 8}")


def read_tensors(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    """Return read-only arrays and the metadata. The safetensors package would copy them."""
    try:
        content = np.memmap(path, dtype=np.uint8, mode="r")
        with safe_open(path, "numpy") as file:  # This checks the whole header.
            metadata = file.metadata() or {}
        version = int(metadata.get(_VERSION_KEY, 0))
        header_end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES].tobytes(), "little")
        arrays = {}
        for name, entry in json.loads(content[_LENGTH_BYTES:header_end].tobytes()).items():
            if name != "__metadata__":
                data = np.asarray(content[header_end:][slice(*entry["data_offsets"])])
                arrays[name] = _as_numbers(data, entry["dtype"]).reshape(entry["shape"])
    except (SafetensorError, ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged, cut short or of an unknown kind: {error}") from None
    check_format_version(version, str(path))
    return arrays, metadata


def _short_hash(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def convert_once(
    source: FileVersion,
    convert: Callable[[], Converted],
    save: Callable[[Converted, Path], None],
    load: Callable[[Path], Converted],
) -> Converted:
    """Return what `convert` makes of a source file, from the cache folder after the first time."""
    place, version = _short_hash(source.path), _short_hash(source)
    try:
        cached = cache_home() / "converted" / f"{place}-{version}-{FORMAT_VERSION}.safetensors"
    except FileNotFoundError:
        return convert()
    with contextlib.suppress(OSError, ValueError):
        return load(cached)
    converted = convert()
    # A read-only or full disk costs only the next load's time.
    with contextlib.suppress(OSError, SafetensorError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        for outdated in cached.parent.glob(f"{place}-*"):
            with contextlib.suppress(PermissionError):  # Windows keeps a file that is mapped.
                outdated.unlink()
        save(converted, cached)
        return load(cached)
    return converted

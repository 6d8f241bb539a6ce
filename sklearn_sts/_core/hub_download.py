"""Fetching files from the Hugging Face Hub, or from its cache when the Hub is out of reach."""

import contextlib
import functools
import os
from pathlib import Path

from sklearn_sts._core.extras import require


@functools.cache
def download(
    name: str, patterns: tuple[str, ...], revision: str | None, essential: tuple[str, ...]
) -> Path:
    """Return the cache folder of a Hub repository, with its files that match `patterns`.

    Other libraries fetch fewer files than the patterns match. Offline, what they left will do,
    unless it is known to lack one of the `essential` files.
    """
    hub = require("huggingface_hub")
    try:
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except Exception as error:  # Its class depends on the client's release and HTTP library.
        for cache in (None, os.environ.get("SENTENCE_TRANSFORMERS_HOME")):
            with contextlib.suppress(FileNotFoundError):
                folder = hub.snapshot_download(
                    name,
                    revision=revision,
                    allow_patterns=list(essential),
                    cache_dir=cache,
                    local_files_only=True,
                )
                if any(any(Path(folder).rglob(pattern)) for pattern in patterns):
                    return Path(folder)
        if isinstance(error, OSError | ValueError):
            raise
        raise ConnectionError(f"Cannot fetch {name} from the Hugging Face Hub: {error}") from error

"""Finding, downloading and verifying benchmark files."""

import functools
import io
import os
import sys
import zipfile
from pathlib import Path
from typing import Any

from sklearn_sts._core.paths import StrPath, cache_home


@functools.cache
def registry() -> dict[str, tuple[str, str]]:
    """Map each file's place in the data home to its checksum and address."""
    lines = Path(__file__).with_name("registry.txt").read_text().splitlines()[1:]
    return {name: (checksum, url) for name, checksum, url in map(str.split, lines)}


def get_data_home(data_home: StrPath | None = None) -> Path:
    """Return the folder that holds the benchmark data.

    Parameters
    ----------
    data_home : path, default=None
        The folder. None means ``$SKLEARN_STS_DATA``, or else the user's cache folder.

    Returns
    -------
    pathlib.Path
        The folder, which need not exist yet.

    See Also
    --------
    fetch_sts : One of the functions that fill it.

    Examples
    --------
    >>> get_data_home("benchmarks").name
    'benchmarks'
    """
    return Path(
        data_home or os.environ.get("SKLEARN_STS_DATA") or cache_home() / "data"
    ).expanduser()


def _download(url: str, output_file: str, registry_owner: Any) -> None:
    import pooch

    address, _, member = url.partition("#")
    content = io.BytesIO()
    pooch.HTTPDownloader()(address, content, registry_owner)
    data = zipfile.ZipFile(content).read(member) if member else content.getvalue()
    Path(output_file).write_bytes(data)


def fetch_files(
    names: list[str], terms: str, data_home: StrPath | None, download: bool
) -> list[Path]:
    """Return verified local paths, downloading what is missing after stating the terms."""
    import pooch

    home = get_data_home(data_home)
    missing = [name for name in names if not (home / name).exists()]
    if missing and not download:
        raise FileNotFoundError(
            f"{home / missing[0]} is missing, and download_if_missing is False."
        )
    if missing:
        print(f"Downloading to {home}. {terms}", file=sys.stderr)
    for name in names:
        checksum, url = registry()[name]
        path = home / name
        if name in missing:
            pooch.retrieve(url, checksum, path.name, path.parent, downloader=_download)
        elif pooch.file_hash(str(path)) != checksum:
            # pooch would overwrite it, and it may be the user's own work.
            raise ValueError(
                f"{path} differs from the published file. Move it away to download a new copy."
            )
    return [home / name for name in names]

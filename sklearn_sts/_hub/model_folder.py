"""A model's files: fetching them, and recording them so that a saved estimator finds the same."""

import functools
import hashlib
import re
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from sklearn_sts._core.hub_download import download
from sklearn_sts._core.paths import FileVersion, StrPath, atomic_path, cache_home

# Plain values only: "name", "revision", "checksums" by file and, if embedded, "contents" by file.
Record: TypeAlias = dict[str, Any]

SETTINGS = ("*.json", "*.txt", "*.model", "*.jinja")
# Without one of these a model would still load, but give other numbers.
_ESSENTIAL_SETTINGS = (
    "modules.json",
    "config.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "chat_template.jinja",
)
_HUB_NAME = re.compile(r"[\w.-]+(/[\w.-]+)?")


def model_folder(model: StrPath, patterns: tuple[str, ...], revision: str | None = None) -> Path:
    """Return a local folder that holds the model's files that match `patterns`."""
    path = Path(model).expanduser()
    if path.is_dir():
        return path.absolute()
    # A mistyped local path must not be sent to the Hub.
    is_local = len(path.parts) > 1 and path.parent.is_dir()
    if not isinstance(model, str) or is_local or not _HUB_NAME.fullmatch(model):
        raise FileNotFoundError(f"{str(model)!r} is neither a model folder nor a Hub name.")
    return download(model, patterns, revision, _ESSENTIAL_SETTINGS)


def full_name(model: StrPath, owner: str, revision: str | None) -> StrPath:
    """Complete a Hub name that has no owner, as sentence-transformers does."""
    if not isinstance(model, str) or "/" in model or Path(model).expanduser().is_dir():
        return model
    # A few early models, such as "bert-base-uncased", go by a bare name on the Hub itself.
    for name in (f"{owner}/{model}", model):
        try:
            model_folder(name, SETTINGS, revision)
        except OSError as error:
            cause = error
        else:
            return name
    raise FileNotFoundError(
        f"There is no folder {model!r}, and neither that name nor '{owner}/{model}' could be "
        "fetched from the Hugging Face Hub."
    ) from cause


def torch_patterns(model: StrPath, revision: str | None) -> tuple[str, ...]:
    """Return the patterns of a PyTorch model's files, with safetensors weights if it has them."""
    # Asked for alone, so that a failed download is not mistaken for a cache that will do.
    model_folder(model, ("*.safetensors",), revision)
    folder = model_folder(model, SETTINGS, revision)
    # Each step of a model has a folder, and one format or the other.
    steps = sorted({settings.parent for settings in folder.rglob("*.json")})
    older_weights = [
        (step.relative_to(folder) / "pytorch_model*.bin").as_posix()
        for step in steps
        if not any(step.glob("*.safetensors"))
    ]
    return (*SETTINGS, "*.safetensors", *older_weights)


def check_tokenizer(tokenizer: Any, folder: Path) -> None:
    """Refuse the tokeniser that transformers 5 makes up for a folder that has none."""
    # Beside its special tokens, it has at most a mark for the start of a word.
    if len(tokenizer) <= len({*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()}) + 1:
        raise ValueError(
            f"{folder} has no tokeniser, so every word would be unknown. Save the model's own "
            "beside it, with tokenizer.save_pretrained."
        )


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
    """Write an embedded model's files to the cache folder, once."""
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

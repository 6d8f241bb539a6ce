"""The settings files in the folder of a sentence-transformers model."""

import json
from pathlib import Path
from typing import Any


def read_settings(path: Path) -> Any:
    """Return the contents of a JSON file, or an empty dict if the model has no such file."""
    if not path.exists():
        return {}
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def model_settings(folder: Path) -> dict[str, Any]:
    """Return what applies to the model as a whole, such as its prompts and `truncate_dim`."""
    return dict(read_settings(folder / "config_sentence_transformers.json"))


def model_modules(folder: Path) -> dict[str, Path]:
    """Return the folder of each of the model's steps by class name, such as "Pooling"."""
    return {
        module["type"].rpartition(".")[2]: folder / module["path"]
        for module in read_settings(folder / "modules.json")
    }


def model_architecture(folder: Path) -> str:
    """Return the transformers class that the weights were saved from, or "" if none is named."""
    names = read_settings(folder / "config.json").get("architectures")
    return str(names[0]) if names else ""


def model_prompts(folder: Path) -> dict[str, str]:
    """Return the prompts by name. As in sentence-transformers, two are there even if empty."""
    saved = model_settings(folder).get("prompts") or {}
    return {"query": "", "document": ""} | {name: text or "" for name, text in saved.items()}

"""Choosing the prompt that a model wants before a text."""

from pathlib import Path

from sklearn_sts._core.model_settings import model_settings


def model_prompts(folder: Path) -> dict[str, str]:
    """Return the model's prompts by name.

    As in sentence-transformers, every model has one for "query" and one for "document", which
    are empty unless it says otherwise.
    """
    saved = model_settings(folder).get("prompts") or {}
    return {"query": "", "document": ""} | {name: text or "" for name, text in saved.items()}


def named_prompt(folder: Path, name: str | None) -> str:
    """Return the prompt of that name, or for None the model's default one."""
    name = name or model_settings(folder).get("default_prompt_name")
    if name is None:
        return ""
    prompts = model_prompts(folder)
    if name not in prompts:
        raise ValueError(f"prompt_name must be one of this model's {list(prompts)}, got {name!r}.")
    return prompts[name]

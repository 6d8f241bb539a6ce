"""Late imports of optional dependencies."""

import importlib
from typing import Any

_EXTRA_OF = {
    "spacy": "nlp",
    "nltk": "nlp",
    "torch": "neural",
    "skorch": "neural",
    "onnxruntime": "pretrained",
    "huggingface_hub": "pretrained",
    "sentence_transformers": "transformers",
    "transformers": "transformers",
    "matplotlib": "plot",
    "pyarrow": "io",
    "openpyxl": "io",
    "python_calamine": "io",
    "xlsxwriter": "io",
    "dask": "scale",
}


def require(module: str) -> Any:
    """Import an optional module, or say which extra installs it."""
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != package:
            raise
        extra = _EXTRA_OF[package]
        raise ModuleNotFoundError(
            f"This needs {package}, from the '{extra}' extra: "
            f'run pip install ".[{extra}]" in a clone of sklearn-sts.',
            name=package,
        ) from error

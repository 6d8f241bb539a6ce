"""Two ways to run a sentence-transformers model: ONNX Runtime and PyTorch."""

import functools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.extras import require

Floats = NDArray[np.float32]

_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=1),
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "lasttoken": lambda states: states[:, -1],
}
_DEFAULT_LIMIT = 512


class Backend(NamedTuple):
    """`run` maps texts of equal token length, their ids and a prompt to vectors."""

    run: Callable[[list[str], NDArray[np.int64], str], Floats]
    tokenizer: Any
    max_tokens: int
    tokens_per_batch: int
    uses_one_thread: bool


def _settings(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _modules(folder: Path) -> dict[str, Path]:
    return {
        module["type"].rpartition(".")[2]: folder / module["path"]
        for module in _settings(folder / "modules.json")
    }


def _pooling(folder: Path) -> str | None:
    """Name the model's pooling, or return None if only sentence-transformers can do it."""
    modules = _modules(folder)
    if not modules:
        return "mean"
    if not {"Pooling"} <= modules.keys() <= {"Transformer", "Pooling", "Normalize"}:
        return None
    settings = _settings(modules["Pooling"] / "config.json")
    flags = [
        key.split("_", 2)[2]
        for key, on in settings.items()
        if key.startswith("pooling_mode_") and on
    ]
    mode = settings.get("pooling_mode") or "+".join(flags).removesuffix("_tokens").removesuffix(
        "_token"
    )
    return mode if str(mode) in _POOLINGS and settings.get("include_prompt", True) else None


def suits_onnx(folder: Path) -> bool:
    """Tell whether everything that follows the transformer can be done without PyTorch."""
    return _pooling(folder) is not None and (folder / "tokenizer.json").exists()


def model_prompt(folder: Path, prompt_name: str | None) -> str:
    """Return the named prompt, or else the model's default one."""
    settings = _settings(folder / "config_sentence_transformers.json")
    prompts, name = (
        settings.get("prompts") or {},
        prompt_name or settings.get("default_prompt_name"),
    )
    if name and name not in prompts:
        raise ValueError(f"prompt_name must be one of this model's {list(prompts)}, got {name!r}.")
    return str(prompts[name]) if name else ""


def _plain_tokenizer(definition: str, folder: Path) -> Any:
    from tokenizers import Tokenizer, normalizers

    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if _settings(folder / "sentence_bert_config.json").get("do_lower_case"):
        steps = [normalizers.Lowercase(), *filter(None, [tokenizer.normalizer])]
        tokenizer.normalizer = normalizers.Sequence(steps)
    return tokenizer


@functools.lru_cache(maxsize=2)
def onnx_backend(folder: Path, weights: Path, fingerprint: str) -> Backend:
    """Open an ONNX file. `fingerprint` keeps the cache from serving a replaced model."""
    runtime = require("onnxruntime")
    options = runtime.SessionOptions()
    # Whole batches in parallel beat threads within one, and leave no pool for a fork to lose.
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(
        os.fspath(weights), options, providers=["CPUExecutionProvider"]
    )
    input_names = [given.name for given in session.get_inputs()]
    output_names = [session.get_outputs()[0].name]
    pool, normalizes = _POOLINGS[str(_pooling(folder))], "Normalize" in _modules(folder)

    def run(texts: list[str], ids: NDArray[np.int64], prompt: str) -> Floats:
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, dtype=np.int64)[1],
        }
        vectors = pool(session.run(output_names, {name: inputs[name] for name in input_names})[0])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True) if normalizes else vectors

    max_tokens = _settings(folder / "sentence_bert_config.json").get("max_seq_length") or min(
        _settings(folder / "tokenizer_config.json").get("model_max_length", _DEFAULT_LIMIT),
        _settings(folder / "config.json").get("max_position_embeddings", _DEFAULT_LIMIT),
    )
    tokenizer = _plain_tokenizer((folder / "tokenizer.json").read_text(encoding="utf-8"), folder)
    return Backend(run, tokenizer, int(max_tokens), tokens_per_batch=384, uses_one_thread=True)


@functools.lru_cache(maxsize=2)
def torch_backend(folder: Path, device: str, precision: str, fingerprint: str) -> Backend:
    """Load a model with sentence-transformers."""
    library, torch = require("sentence_transformers"), require("torch")
    with torch.random.fork_rng(devices=[]):
        model = library.SentenceTransformer(os.fspath(folder), device=device).to(
            getattr(torch, precision)
        )

    def run(texts: list[str], ids: NDArray[np.int64], prompt: str) -> Floats:
        vectors = model.encode(texts, prompt=prompt, batch_size=len(texts), show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)

    tokenizer = _plain_tokenizer(model.tokenizer.backend_tokenizer.to_str(), folder)
    tokens_per_batch = 3072 if device == "cpu" else 32_768
    return Backend(
        run, tokenizer, int(model.max_seq_length), tokens_per_batch, uses_one_thread=False
    )

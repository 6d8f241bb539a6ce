"""Two ways to run a sentence-transformers model: ONNX Runtime and PyTorch."""

import copy
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.batching import equal_length_batches, similar_length_batches, spans
from sklearn_sts._core.extras import require
from sklearn_sts._core.model_settings import model_architecture, model_modules, read_settings
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._hub.model_folder import check_tokenizer

Floats: TypeAlias = NDArray[np.float32]
# "query", "document", or None for a text that is neither.
Task: TypeAlias = str | None
# Called with the number of texts in each finished batch.
Progress: TypeAlias = Callable[[int], object]

# A batch holds texts of one length, so there is no padding to leave out.
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=1),
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "lasttoken": lambda states: states[:, -1],
}
# How sentence-transformers named them before version 5.4.
_POOLING_FLAGS = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_lasttoken": "lasttoken",
}
# Settings that change how a text is tokenised, in ways left to sentence-transformers.
_SPECIAL_INPUT_SETTINGS = ("query_length", "document_length", "processing_kwargs")
_BERT_MAX_TOKENS = 512
# sentence-transformers gives a million or infinity as the limit of a model that has none.
_NO_REAL_LIMIT = 1_000_000

# Batches that keep a core busy while their activations stay in its cache.
ONNX_TOKENS_PER_BATCH = 384
CPU_TOKENS_PER_BATCH = 3072
_GPU_TOKENS_PER_BATCH = 32_768
# Where tokens are not counted: sentence-transformers' own default, and more for a mere look-up.
_TRANSFORMER_TEXTS_PER_BATCH = 32
_STATIC_TEXTS_PER_BATCH = 1024


class TokenLimit(NamedTuple):
    """How many tokens a model reads, and a `tokenizers.Tokenizer` that counts them, if any."""

    max_tokens: int
    tokenizer: Any


def _transformer_settings(folder: Path) -> dict[str, Any]:
    return dict(read_settings(folder / "sentence_bert_config.json"))


def _pooling(folder: Path) -> str | None:
    """Name the model's pooling, or return None if only sentence-transformers can do it."""
    modules = model_modules(folder)
    if not modules:
        # The ONNX file of a model with a head, such as BertForMaskedLM, gives the head's output.
        architecture = model_architecture(folder)
        return None if "For" in architecture or "Head" in architecture else "mean"
    if not {"Pooling"} <= modules.keys() <= {"Transformer", "Pooling", "Normalize"}:
        return None
    settings = read_settings(modules["Pooling"] / "config.json")
    flags = [key for key, is_on in settings.items() if key.startswith("pooling_mode_") and is_on]
    mode = _POOLING_FLAGS.get(flags[0]) if len(flags) == 1 else str(settings.get("pooling_mode"))
    return mode if mode in _POOLINGS and settings.get("include_prompt", True) else None


def suits_onnx(folder: Path) -> bool:
    """Tell whether all that comes before and after the transformer can be done without PyTorch."""
    settings = _transformer_settings(folder)
    return (
        _pooling(folder) is not None
        and (folder / "tokenizer.json").exists()
        and not any(settings.get(name) for name in _SPECIAL_INPUT_SETTINGS)
        and "message" not in settings.get("modality_config", {})
    )


def _counting_tokenizer(definition: str) -> Any:
    """Return a tokenizer that neither pads nor cuts."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _in_row_order(vectors: list[Floats], batches: list[NDArray[np.intp]]) -> Floats:
    return np.concatenate(vectors)[np.argsort(np.concatenate(batches))]


class OnnxBackend:
    """Runs the transformer on ONNX Runtime, and pools and normalises with NumPy."""

    def __init__(self, folder: Path, weights: Path, precision: str) -> None:
        from tokenizers import normalizers

        runtime = require("onnxruntime")
        options = runtime.SessionOptions()
        # Whole batches in parallel beat threads within one, and leave no pool for a fork to lose.
        options.intra_op_num_threads = 1
        self._session = runtime.InferenceSession(
            os.fspath(weights), options, providers=["CPUExecutionProvider"]
        )
        self._input_names = [given.name for given in self._session.get_inputs()]
        self._output_name = self._session.get_outputs()[0].name
        self._pool = _POOLINGS[str(_pooling(folder))]
        self._normalizes = "Normalize" in model_modules(folder)
        # A quantised model scales its activations to the range of the whole batch, so a text
        # gets the same vector every time only if it runs alone.
        self._tokens_per_batch = 1 if precision == "int8" else ONNX_TOKENS_PER_BATCH

        settings = _transformer_settings(folder)
        tokenizer = _counting_tokenizer((folder / "tokenizer.json").read_text(encoding="utf-8"))
        if settings.get("do_lower_case"):
            own_steps = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
            tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *own_steps])
        stated_limits = [
            read_settings(folder / "tokenizer_config.json").get("model_max_length"),
            read_settings(folder / "config.json").get("max_position_embeddings"),
        ]
        max_tokens = settings.get("max_seq_length") or min(
            (limit for limit in stated_limits if limit and 0 < limit < _NO_REAL_LIMIT),
            default=_BERT_MAX_TOKENS,
        )
        self.tokenizer = tokenizer
        self._limit, self._cutting = TokenLimit(int(max_tokens), tokenizer), copy.copy(tokenizer)
        self._cutting.enable_truncation(int(max_tokens))

    def has_route(self, task: Task) -> bool:
        """Tell whether the model takes texts of this task."""
        return True

    def token_limit(self, task: Task) -> TokenLimit | None:
        """Return the limit on a text's length, which is the same for every task."""
        return self._limit

    def encode(self, texts: list[str], prompt: str, task: Task, progress: Progress) -> Floats:
        """Return one vector for each text, which is cut at the limit."""
        encodings = self._cutting.encode_batch_fast([prompt + text for text in texts])
        ids = [encoding.ids for encoding in encodings]
        batches = equal_length_batches([len(row) for row in ids], self._tokens_per_batch)

        def encode_batch(rows: NDArray[np.intp]) -> Floats:
            vectors = self._run(np.array([ids[row] for row in rows], dtype=np.int64))
            progress(len(rows))
            return vectors

        return _in_row_order(map_chunks(encode_batch, batches), batches)

    def states(self, ids: NDArray[np.int64]) -> Floats:
        """Return the transformer's output for each token of some rows of equal length."""
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, dtype=np.int64)[1],
        }
        wanted = {name: inputs[name] for name in self._input_names}
        return np.asarray(self._session.run([self._output_name], wanted)[0])

    def _run(self, ids: NDArray[np.int64]) -> Floats:
        vectors = self._pool(self.states(ids))
        if self._normalizes:
            return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


# The fits of a search share one model. `fingerprint` keeps a replaced one from being served.
@functools.lru_cache(maxsize=3)
def load_torch_model(
    class_name: str, folder: Path, device: str, precision: str, fingerprint: str
) -> Any:
    """Open a folder with a class of sentence-transformers, leaving PyTorch's seed as it was."""
    library, torch = require("sentence_transformers"), require("torch")
    with torch.random.fork_rng(devices=[], device_type="cpu"):
        model = getattr(library, class_name)(os.fspath(folder), device=device)
    for step in model.modules():
        if hasattr(step, "auto_model") and getattr(step, "tokenizer", None) is not None:
            check_tokenizer(step.tokenizer, folder)
    return model.to(getattr(torch, precision))


class TorchBackend:
    """Runs any model through sentence-transformers itself."""

    def __init__(self, folder: Path, device: str, precision: str, fingerprint: str) -> None:
        self._model = load_torch_model(
            "SentenceTransformer", folder, device, precision, fingerprint
        )
        self._tokens_per_batch = CPU_TOKENS_PER_BATCH if device == "cpu" else _GPU_TOKENS_PER_BATCH
        self.token_limit = functools.cache(self._token_limit)

    def _input_module(self, task: Task) -> Any:
        """Return the module that tokenises texts of a task, or None if a Router has none."""
        first = self._model[0]
        if not hasattr(first, "sub_modules"):
            return first
        # A Router tries these in turn.
        mappings = getattr(first, "route_mappings", {})
        keys = [(task, "text"), (task, None), (None, "text"), (None, None)]
        for route in [*(mappings.get(key) for key in keys), task, "text", first.default_route]:
            if route in first.sub_modules:
                return first.sub_modules[route][0]
        return None

    def has_route(self, task: Task) -> bool:
        """Tell whether the model takes texts of this task."""
        return self._input_module(task) is not None

    def _token_limit(self, task: Task) -> TokenLimit | None:
        """Return the limit on a text's length, or None if the model reads any text whole."""
        from tokenizers import Tokenizer

        module = self._input_module(task)
        tokenizer = getattr(module, "tokenizer", None)
        if isinstance(tokenizer, Tokenizer):  # A StaticEmbedding cuts only if its tokenizer does.
            max_tokens = (tokenizer.truncation or {}).get("max_length")
        else:
            tokenizer = getattr(tokenizer, "backend_tokenizer", None)
            task_limit = getattr(module, f"{task}_length", None)
            max_tokens = task_limit or getattr(module, "max_seq_length", None)
        if not max_tokens or max_tokens >= _NO_REAL_LIMIT:
            return None
        counter = None if tokenizer is None else _counting_tokenizer(tokenizer.to_str())
        return TokenLimit(int(max_tokens), counter)

    def _batches(self, texts: list[str], prompt: str, task: Task) -> list[NDArray[np.intp]]:
        limit = self.token_limit(task)
        if limit is None or limit.tokenizer is None:
            is_transformer = hasattr(self._input_module(task), "auto_model")
            size = _TRANSFORMER_TEXTS_PER_BATCH if is_transformer else _STATIC_TEXTS_PER_BATCH
            return [np.arange(rows.start, rows.stop) for rows in spans(0, len(texts), size)]
        encodings = limit.tokenizer.encode_batch_fast([prompt + text for text in texts])
        lengths = [min(len(encoding), limit.max_tokens) for encoding in encodings]
        return similar_length_batches(lengths, self._tokens_per_batch)

    def encode(self, texts: list[str], prompt: str, task: Task, progress: Progress) -> Floats:
        """Return one vector for each text, which is cut at the limit."""
        encode = self._model.encode if task is None else getattr(self._model, f"encode_{task}")
        batches, vectors = self._batches(texts, prompt, task), []
        for rows in batches:
            batch = [texts[row] for row in rows]
            vectors.append(
                encode(batch, prompt=prompt, batch_size=len(batch), show_progress_bar=False)
            )
            progress(len(batch))
        return _in_row_order(vectors, batches).astype(np.float32, copy=False)


Backend: TypeAlias = OnnxBackend | TorchBackend


@functools.lru_cache(maxsize=2)
def onnx_backend(folder: Path, weights: Path, precision: str, fingerprint: str) -> OnnxBackend:
    """Open an ONNX file, with the settings and tokenizer in `folder`, once for each model."""
    return OnnxBackend(folder, weights, precision)

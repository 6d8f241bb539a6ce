"""Sentence vectors from a pretrained transformer."""

import functools
import hashlib
import importlib.util
import platform
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.batching import distinct, equal_length_batches
from sklearn_sts._core.devices import usable_device
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._core.validation import Texts, check_choice
from sklearn_sts._encoders.base import Encoder
from sklearn_sts._hub import backends
from sklearn_sts._hub.model_folder import (
    SETTINGS,
    fingerprint,
    model_folder,
    record_model,
    restore_model,
    torch_patterns,
)
from sklearn_sts._hub.vector_cache import cached_vectors
from sklearn_sts._vectors.pooling import Floats

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# Conversions of the same weights, for where a model's own repository has no ONNX file.
_ONNX_COPIES = {DEFAULT_MODEL: "Xenova/all-MiniLM-L6-v2"}
_IS_ARM = platform.machine().lower() in {"arm64", "aarch64"}
_ONNX_FILES = {
    "float32": ["onnx/model.onnx", "model.onnx"],
    "int8": [
        "onnx/model_quantized.onnx",
        "onnx/model_qint8_arm64.onnx" if _IS_ARM else "onnx/model_quint8_avx2.onnx",
        "model_quantized.onnx",
    ],
    "bfloat16": [],
}
_TEXTS_PER_BLOCK = 16_384
# A window's first word may split differently once it stands alone.
_WINDOW_MARGIN = 4


def _cut(text: str, encoding: Any, size: int) -> tuple[list[str], list[int]]:
    """Cut a text into even windows of at most `size` tokens, between words where possible."""
    words, offsets = encoding.word_ids, encoding.offsets
    cuts = [0]
    while (left := len(words) - cuts[-1]) > size:
        ideal = cuts[-1] + left // -(-left // size)
        boundaries = (
            at for at in range(ideal, (cuts[-1] + ideal) // 2, -1) if words[at] != words[at - 1]
        )
        cuts.append(next(boundaries, ideal))
    starts = [0, *(offsets[cut][0] for cut in cuts[1:])]
    windows = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return windows, np.diff([*cuts, len(words)]).tolist()


class PretrainedEncoder(Encoder):
    """Encode texts with a sentence-transformers model; `fit` only fetches it.

    A model with an ONNX file runs on ONNX Runtime (extra ``pretrained``), and any other on
    sentence-transformers (extra ``transformers``). Both follow the model's own pooling,
    normalisation and prompts.

    Parameters
    ----------
    model : str or path, default="sentence-transformers/all-MiniLM-L6-v2"
        A Hugging Face Hub name or a folder.
    precision : {"float32", "int8", "bfloat16"}, default="float32"
        "int8" uses the model's quantised ONNX file, and "bfloat16" PyTorch. Both are faster,
        but a text's vector then varies slightly with the other texts in the call.
    device : str, default="cpu"
        Any other PyTorch device, such as "cuda", selects sentence-transformers.
    prompt : str, default=None
        Text to put before each input, such as "query: ".
    prompt_name : str, default=None
        One of the model's own prompts. With neither, the model's default prompt is used.
    long_texts : {"average", "truncate", "error"}, default="average"
        What to do past the model's length limit. "average" encodes the text in windows and
        takes their mean, weighted by length.
    cache_dir : path, default=None
        A folder in which to keep vectors, so that no text is encoded twice.
    revision : str, default=None
        A Hub branch, tag or commit.
    embed_model : bool, default=False
        Save the model's files with the estimator, in place of its name and version.
    verbose : bool, default=True
        Show a progress bar on long work.

    Attributes
    ----------
    backend_ : {"onnx", "torch"}
        What runs the model.
    n_features_out_ : int
        The length of each vector.

    Examples
    --------
    >>> from sklearn_sts import PretrainedEncoder
    >>> PretrainedEncoder().fit_transform(["A cat sleeps."]).shape
    (1, 384)
    """

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        *,
        precision: str = "float32",
        device: str = "cpu",
        prompt: str | None = None,
        prompt_name: str | None = None,
        long_texts: str = "average",
        cache_dir: StrPath | None = None,
        revision: str | None = None,
        embed_model: bool = False,
        verbose: bool = True,
    ) -> None:
        self.model = model
        self.precision = precision
        self.device = device
        self.prompt = prompt
        self.prompt_name = prompt_name
        self.long_texts = long_texts
        self.cache_dir = cache_dir
        self.revision = revision
        self.embed_model = embed_model
        self.verbose = verbose

    def _fit(self, texts: Texts, y: Any) -> None:
        check_choice(self.precision, "precision", _ONNX_FILES)
        check_choice(self.long_texts, "long_texts", ["average", "truncate", "error"])
        model = DEFAULT_MODEL if self.model == "all-MiniLM-L6-v2" else self.model
        folder = model_folder(model, SETTINGS, self.revision)
        onnx = self._find_onnx(model) if backends.suits_onnx(folder) else None
        if onnx is None and self.precision == "int8":
            raise ValueError(
                f"precision='int8' needs a CPU, onnxruntime and a quantised ONNX file of {model}. "
                "Use 'bfloat16' or 'float32'."
            )
        patterns = SETTINGS if onnx else torch_patterns(model, self.revision)
        self.files_ = [record_model(model, patterns, self.revision, self.embed_model)]
        if onnx:
            owner, self.onnx_file_ = onnx
            self.files_ += [
                record_model(owner, (f"{self.onnx_file_}*",), self.revision, self.embed_model)
            ]
        self.backend_ = "onnx" if onnx else "torch"
        self.prompt_ = (
            backends.model_prompt(folder, self.prompt_name) if self.prompt is None else self.prompt
        )
        self.n_features_out_ = self._run(["a"]).shape[1]

    def _find_onnx(self, model: StrPath) -> tuple[StrPath, str] | None:
        only_torch = importlib.util.find_spec(
            "sentence_transformers"
        ) and not importlib.util.find_spec("onnxruntime")
        if self.device != "cpu" or only_torch:
            return None
        copy = None if self.revision else _ONNX_COPIES.get(str(model))
        for owner in filter(None, [model, copy]):
            for name in _ONNX_FILES[self.precision]:
                if (
                    model_folder(owner, ("config.json", f"{name}*"), self.revision) / name
                ).exists():
                    return owner, name
        return None

    @functools.cached_property
    def _backend(self) -> backends.Backend:
        folders, version = (
            [restore_model(record) for record in self.files_],
            fingerprint(*self.files_),
        )
        if self.backend_ == "onnx":
            return backends.onnx_backend(folders[0], folders[1] / self.onnx_file_, version)
        return backends.torch_backend(
            folders[0], usable_device(self.device), self.precision, version
        )

    def _encode(self, texts: list[str]) -> Floats:
        unique, inverse = distinct(texts)
        out = np.empty((len(unique), self.n_features_out_), dtype=np.float32)
        # Blocks of similar length fill their batches better.
        order = np.argsort([len(text) for text in unique], kind="stable")
        with progress_bar("Encoding", total=len(unique), unit="text", show=self.verbose) as bar:
            for start in range(0, len(unique), _TEXTS_PER_BLOCK):
                rows = order[start : start + _TEXTS_PER_BLOCK]
                # The tokenizers library refuses lone surrogates.
                block = [unique[row].encode(errors="replace").decode() for row in rows]
                if self.long_texts == "error":
                    self._refuse_long(block, rows, inverse)
                encode = functools.partial(self._encode_whole, bar=bar)
                out[rows] = (
                    encode(block)
                    if self.cache_dir is None
                    else cached_vectors(self._cache_file, block, encode)
                )
                bar.update(start + len(rows) - bar.n)
        return out if len(unique) == len(texts) else out[inverse]

    @property
    def _cache_file(self) -> Path:
        settings = (fingerprint(*self.files_), self.precision, self.prompt_, self.long_texts)
        name = hashlib.sha256(repr(settings).encode()).hexdigest()[:24]
        return Path(self.cache_dir or "").expanduser() / f"{name}.sqlite"

    def _too_long(self, texts: list[str]) -> tuple[dict[int, Any], int]:
        """Return the tokens of each text that is past the limit, and that limit."""
        tokenizer = self._backend.tokenizer
        limit = self._backend.max_tokens - len(tokenizer.encode(self.prompt_))
        rows = [row for row, text in enumerate(texts) if len(text) >= limit or not text.isascii()]
        encodings = tokenizer.encode_batch([texts[row] for row in rows], add_special_tokens=False)
        return {
            row: tokens for row, tokens in zip(rows, encodings, strict=True) if len(tokens) > limit
        }, limit

    def _refuse_long(
        self, block: list[str], rows: NDArray[np.intp], inverse: NDArray[np.intp]
    ) -> None:
        long, limit = self._too_long(block)
        for row, tokens in long.items():
            raise ValueError(
                f"Text {np.argmax(inverse == rows[row])} has {len(tokens)} tokens, past the "
                f"model's limit of {limit}. Use long_texts='average' or 'truncate'."
            )

    def _encode_whole(self, texts: list[str], bar: Any) -> Floats:
        long, limit = self._too_long(texts) if self.long_texts == "average" else ({}, 0)
        short = [row for row in range(len(texts)) if row not in long]
        out = np.empty((len(texts), self.n_features_out_), dtype=np.float32)
        if short:
            out[short] = self._run([texts[row] for row in short], bar)
        for row, tokens in long.items():
            windows, sizes = _cut(texts[row], tokens, max(1, limit - _WINDOW_MARGIN))
            vectors = self._run(windows)
            mean = np.average(vectors, axis=0, weights=sizes)
            out[row] = mean * np.linalg.norm(vectors, axis=1).mean() / np.linalg.norm(mean)
            bar.update()
        return out

    def _run(self, texts: list[str], bar: Any = None) -> Floats:
        backend, prompt = self._backend, self.prompt_
        encodings = backend.tokenizer.encode_batch_fast([(prompt + text).strip() for text in texts])
        ids = [encoding.ids for encoding in encodings]
        # Cut as the model's own truncation does: the closing token stays.
        ids = [
            row if len(row) <= backend.max_tokens else row[: backend.max_tokens - 1] + row[-1:]
            for row in ids
        ]
        batches = equal_length_batches([len(row) for row in ids], backend.tokens_per_batch)

        def run(rows: NDArray[np.intp]) -> Floats:
            batch = np.array([ids[row] for row in rows], dtype=np.int64)
            vectors = backend.run([texts[row] for row in rows], batch, prompt)
            if bar is not None:
                bar.update(len(rows))
            return vectors

        vectors = np.concatenate(map_chunks(run, batches, parallel=backend.uses_one_thread))
        return vectors[np.argsort(np.concatenate(batches))]

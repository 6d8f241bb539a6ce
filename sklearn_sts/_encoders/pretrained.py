"""Sentence vectors from a pretrained transformer."""

import functools
import hashlib
import importlib.util
import itertools
import platform
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from sklearn_sts._core.batching import distinct, spans
from sklearn_sts._core.devices import usable_device
from sklearn_sts._core.model_settings import model_prompts, model_settings
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.validation import check_choice, check_flat_texts
from sklearn_sts._encoders.base import Encoder
from sklearn_sts._hub import backends
from sklearn_sts._hub.backends import Floats, Progress, Task, TokenLimit
from sklearn_sts._hub.long_texts import find_long_texts, mean_of_windows, room_for_text
from sklearn_sts._hub.model_folder import (
    SETTINGS,
    fingerprint,
    full_name,
    model_folder,
    record_model,
    restore_model,
    torch_patterns,
)
from sklearn_sts._hub.vector_cache import cached_vectors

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
# Enough texts to fill batches of every length, while their tokens take little memory.
_TEXTS_PER_BLOCK = 16_384


def _encodable(texts: Iterable[str]) -> list[str]:
    # The tokenizers library refuses lone surrogates.
    return [text.encode(errors="replace").decode() for text in texts]


def _no_progress(n_texts: int) -> None:
    pass


@dataclass(eq=False, repr=False)
class PretrainedEncoder(Encoder):
    """Encode texts with a sentence-transformers model; `fit` only fetches it.

    A model with an ONNX file runs on ONNX Runtime (extra ``pretrained``), and any other on
    sentence-transformers (extra ``transformers``). Both follow the model's own pooling,
    normalisation, prompts and ``truncate_dim``.

    Parameters
    ----------
    model : str or path, default="sentence-transformers/all-MiniLM-L6-v2"
        A Hugging Face Hub name or a folder. "sentence-transformers/" may be left out.
    precision : {"float32", "int8", "bfloat16"}, default="float32"
        "int8" uses the model's quantised ONNX file, and "bfloat16" PyTorch. Both are faster
        and less exact.
    device : str, default="cpu"
        Any other PyTorch device, such as "cuda", selects sentence-transformers.
    prompt : str, default=None
        Text to put before each input, such as "query: ". It applies to queries and documents
        alike.
    prompt_name : str, default=None
        One of the model's own prompts, to use in the same way. With neither, `transform` uses
        the model's default prompt, and `encode_query` and `encode_document` their own.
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
    onnx_file_ : str
        The ONNX file's path within its repository. Set only if `backend_` is "onnx".
    files_ : list of dict
        The name, revision and file checksums of the model, and of the source of its ONNX file.
    prompt_ : str
        What `transform` puts before each text.
    n_features_out_ : int
        The length of each vector.

    See Also
    --------
    SIFTransformer : A much faster encoder, which needs no download.
    CrossEncoderScore : A transformer that reads both texts of a pair at once.
    SimilarityIndex : Search with an encoder's vectors.

    Examples
    --------
    >>> from sklearn_sts import PretrainedEncoder
    >>> PretrainedEncoder().fit_transform(["A cat sleeps."]).shape
    (1, 384)
    """

    model: StrPath = DEFAULT_MODEL
    _: KW_ONLY
    precision: str = "float32"
    device: str = "cpu"
    prompt: str | None = None
    prompt_name: str | None = None
    long_texts: str = "average"
    cache_dir: StrPath | None = None
    revision: str | None = None
    embed_model: bool = False
    verbose: bool = True

    def encode_query(self, texts: Any) -> Floats:
        """Encode search queries, with the model's "query" prompt and route if it has them.

        Parameters
        ----------
        texts : list, array or column of str, of shape (n,)
            The queries.

        Returns
        -------
        ndarray of float32, of shape (n, d)
            Vectors to compare with those of `encode_document`.
        """
        self._check_fitted("n_features_out_")
        return self._encode_as("query", check_flat_texts(texts, "texts"))

    def encode_document(self, texts: Any) -> Floats:
        """Encode texts to be searched, with the model's "document" prompt and route if it has them.

        Parameters
        ----------
        texts : list, array or column of str, of shape (n,)
            The documents.

        Returns
        -------
        ndarray of float32, of shape (n, d)
            Vectors to compare with those of `encode_query`.
        """
        self._check_fitted("n_features_out_")
        return self._encode_as("document", check_flat_texts(texts, "texts"))

    def encode_texts(self, texts: list[str]) -> Floats:
        """Compute the vectors for `transform`, with the model's default prompt and route."""
        return self._encode_as(None, texts)

    def fit_texts(self, texts: list[str], y: Any) -> None:
        """Fetch the model for `fit`, and choose what runs it. Nothing is learned from the texts."""
        check_choice(self.precision, "precision", _ONNX_FILES)
        check_choice(self.long_texts, "long_texts", ["average", "truncate", "error"])
        model = full_name(self.model, "sentence-transformers", self.revision)
        folder = model_folder(model, SETTINGS, self.revision)
        settings, prompts = model_settings(folder), model_prompts(folder)
        name = self.prompt_name or settings.get("default_prompt_name")
        if self.prompt is None and name is not None:
            check_choice(name, "prompt_name", prompts)
        self.prompt_ = prompts.get(name or "", "") if self.prompt is None else self.prompt

        record = functools.partial(record_model, revision=self.revision, embed=self.embed_model)
        if backends.suits_onnx(folder) and (onnx := self._find_onnx(model)):
            source, self.onnx_file_ = onnx
            self.backend_ = "onnx"
            # A large ONNX file keeps its weights beside it, under a longer name.
            self.files_ = [record(model, SETTINGS), record(source, (f"{self.onnx_file_}*",))]
        elif self.precision == "int8":
            raise ValueError(
                f"precision='int8' needs a CPU, onnxruntime and a quantised ONNX file of {model}. "
                "Use 'bfloat16' or 'float32'."
            )
        else:
            self.backend_ = "torch"
            self.files_ = [record(model, torch_patterns(model, self.revision))]

        # A Router may have routes for queries and documents only.
        task = None if self._backend.has_route(None) else "document"
        probe = self._backend.encode(["a"], self.prompt_, task, _no_progress)
        self.n_features_out_ = probe[:, : settings.get("truncate_dim")].shape[1]

    def _find_onnx(self, model: StrPath) -> tuple[StrPath, str] | None:
        """Return a repository or folder with an ONNX file of the model, and the file's name."""
        has_torch = importlib.util.find_spec("sentence_transformers") is not None
        has_onnx = importlib.util.find_spec("onnxruntime") is not None
        if self.device != "cpu" or (has_torch and not has_onnx):
            return None
        sources = [model]
        if self.revision is None and model in _ONNX_COPIES:
            sources.append(_ONNX_COPIES[str(model)])
        # Offline, the cache may hold only the PyTorch weights, which serve as well for float32.
        can_do_without = has_torch and self.precision == "float32"
        failures = []
        for source, name in itertools.product(sources, _ONNX_FILES[self.precision]):
            try:
                if (model_folder(source, (f"{name}*",), self.revision) / name).exists():
                    return source, name
            except OSError as error:
                failures.append(error)
        if failures and not can_do_without:
            raise failures[0]
        return None

    @functools.cached_property
    def _folders(self) -> list[Path]:
        return [restore_model(record) for record in self.files_]

    @functools.cached_property
    def _backend(self) -> backends.Backend:
        folder, version = self._folders[0], fingerprint(*self.files_)
        if self.backend_ == "onnx":
            weights = self._folders[1] / self.onnx_file_
            return backends.onnx_backend(folder, weights, self.precision, version)
        device = usable_device(self.device)
        return backends.TorchBackend(folder, device, self.precision, version)

    @functools.cached_property
    def _prompts(self) -> dict[Task, str]:
        is_given = self.prompt is not None or self.prompt_name is not None
        own = {} if is_given else model_prompts(self._folders[0])
        return {None: self.prompt_} | {
            task: own.get(task, self.prompt_) for task in ("query", "document")
        }

    def _encode_as(self, task: Task, texts: list[str]) -> Floats:
        if self.long_texts == "error":  # This comes first, so as not to follow hours of work.
            self._refuse_long_texts(texts, task)
        unique, inverse = distinct(texts)
        out = np.empty((len(unique), self.n_features_out_), dtype=np.float32)
        # Blocks of similar length fill their batches better.
        order = np.argsort([len(text) for text in unique], kind="stable")
        with progress_bar("Encoding", total=len(unique), unit="text", show=self.verbose) as bar:
            encode = functools.partial(self._encode_block, task=task, progress=bar.update)
            for span in spans(0, len(unique), _TEXTS_PER_BLOCK):
                rows = order[span]
                block = _encodable(unique[row] for row in rows)
                if self.cache_dir is None:
                    vectors = encode(block)
                else:
                    vectors = cached_vectors(self._cache_file(task), block, encode)
                out[rows] = vectors[:, : self.n_features_out_]  # The model's truncate_dim.
                bar.update(span.stop - bar.n)  # Count the cached texts too.
        return out if len(unique) == len(texts) else out[inverse]

    def _cache_file(self, task: Task) -> Path:
        """Name a file after all that decides a text's vector."""
        settings = [fingerprint(*self.files_), self.precision, self._prompts[task], self.long_texts]
        if self.precision == "int8":
            settings.append("one text in each batch")
        if self.backend_ == "torch" and task is not None:
            settings.append(task)
        name = hashlib.sha256(repr(tuple(settings)).encode()).hexdigest()[:24]
        return Path(self.cache_dir or "").expanduser() / f"{name}.sqlite"

    def _limit_to_watch(self, task: Task) -> TokenLimit | None:
        """Return the model's limit, unless it has none or texts are simply cut."""
        limit = None if self.long_texts == "truncate" else self._backend.token_limit(task)
        if limit is not None and limit.tokenizer is None:
            raise ValueError(
                f"{self.model} has no fast tokenizer, so long texts cannot be found. "
                "Use long_texts='truncate'."
            )
        return limit

    def _refuse_long_texts(self, texts: list[str], task: Task) -> None:
        limit, prompt = self._limit_to_watch(task), self._prompts[task]
        for span in spans(0, len(texts), _TEXTS_PER_BLOCK):
            if limit and (long := find_long_texts(_encodable(texts[span]), limit, prompt)):
                row = min(long)
                raise ValueError(
                    f"Text {span.start + row} has {len(long[row])} tokens, past the model's limit "
                    f"of {room_for_text(limit, prompt)}. Use long_texts='average' or 'truncate'."
                )

    def _encode_block(self, texts: list[str], task: Task, progress: Progress) -> Floats:
        limit, prompt = self._limit_to_watch(task), self._prompts[task]
        encode = functools.partial(self._backend.encode, prompt=prompt, task=task)
        if limit is None or not (long := find_long_texts(texts, limit, prompt)):
            return encode(texts, progress=progress)
        vectors: dict[int, Floats] = {}
        if short := [row for row in range(len(texts)) if row not in long]:
            encoded = encode([texts[row] for row in short], progress=progress)
            vectors.update(zip(short, encoded, strict=True))
        room = room_for_text(limit, prompt)
        encode_windows = functools.partial(encode, progress=_no_progress)
        for row, tokens in long.items():
            vectors[row] = mean_of_windows(texts[row], tokens, room, encode_windows)
            progress(1)
        return np.array([vectors[row] for row in range(len(texts))], dtype=np.float32)


def unfitted_encoder(encoder: Any) -> Any:
    """Return what `encoder=` stands for: a Hub name's or folder's encoder, or else a clone."""
    return PretrainedEncoder(encoder) if isinstance(encoder, str | PathLike) else clone(encoder)

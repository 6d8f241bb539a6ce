"""A pretrained cross-encoder's score as a feature."""

import functools
import warnings
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from sklearn_sts._core.batching import equal_length_batches
from sklearn_sts._core.devices import usable_device
from sklearn_sts._core.estimator import PairEstimator, name_array
from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.validation import check_choice, check_pairs
from sklearn_sts._hub.model_folder import fingerprint, record_model, restore_model, torch_patterns

_TOKENS_PER_BATCH = 3072
_PAIRS_PER_BLOCK = 16_384


@functools.lru_cache(maxsize=2)
def _load(folder: Path, device: str, precision: str, fingerprint: str) -> Any:
    library, torch = require("sentence_transformers"), require("torch")
    with torch.random.fork_rng(devices=[]):
        return library.CrossEncoder(str(folder), device=device).to(getattr(torch, precision))


class CrossEncoderScore(TransformerMixin, PairEstimator):
    """Score each pair with a transformer that reads both texts at once; `fit` only fetches it.

    There is one column per label of the model, between 0 and 1. Needs the ``transformers``
    extra. A pair past the model's length limit is cut, with a warning that names its row.

    Parameters
    ----------
    model : str or path, default="cross-encoder/stsb-distilroberta-base"
        A Hub name or folder. The default was trained on STS Benchmark, so fit nothing on its
        scores for that set's training or development pairs, or for the yearly STS sets.
    directional : bool, default=False
        Score each pair only as given, which takes half the time of averaging both orders.
    precision : {"float32", "bfloat16"}, default="float32"
        "bfloat16" is faster on recent processors, and good to about two digits.
    device, revision, embed_model, verbose
        As in `PretrainedEncoder`.

    Examples
    --------
    >>> from sklearn_sts import CrossEncoderScore
    >>> CrossEncoderScore().fit_transform([("A cat sleeps.", "A cat is asleep.")]).shape
    (1, 1)
    """

    def __init__(
        self,
        model: StrPath = "cross-encoder/stsb-distilroberta-base",
        *,
        directional: bool = False,
        precision: str = "float32",
        device: str = "cpu",
        revision: str | None = None,
        embed_model: bool = False,
        verbose: bool = True,
    ) -> None:
        self.model = model
        self.directional = directional
        self.precision = precision
        self.device = device
        self.revision = revision
        self.embed_model = embed_model
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fetch the model. Nothing is learned from `X` or `y`."""
        self._pairs_to_fit(X)
        check_choice(self.precision, "precision", ["float32", "bfloat16"])
        require("sentence_transformers")
        patterns = torch_patterns(self.model, self.revision)
        self.files_ = record_model(self.model, patterns, self.revision, self.embed_model)
        self.labels_ = [str(label) for _, label in sorted(self._model.config.id2label.items())]
        return self

    @functools.cached_property
    def _model(self) -> Any:
        folder, device = restore_model(self.files_), usable_device(self.device)
        return _load(folder, device, self.precision, fingerprint(self.files_))

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the model's scores, of shape (n, n_labels)."""
        self._check_fitted("labels_")
        texts = [text.encode(errors="replace").decode() for text in check_pairs(X)]
        pairs = list(zip(texts[::2], texts[1::2], strict=True))
        scores = np.empty((len(pairs), len(self.labels_)))
        with progress_bar("Scoring", total=len(pairs), unit="pair", show=self.verbose) as bar:
            for start in range(0, len(pairs), _PAIRS_PER_BLOCK):
                for rows in self._batches(pairs[start : start + _PAIRS_PER_BLOCK], start):
                    scores[rows] = self._score([pairs[row] for row in rows])
                    bar.update(len(rows))
        return scores

    def _batches(self, pairs: list[tuple[str, str]], first_row: int) -> list[NDArray[np.intp]]:
        lengths = np.array(
            [len(ids) for ids in self._model.tokenizer(pairs, verbose=False)["input_ids"]]
        )
        limit = (
            getattr(self._model, "max_seq_length", None) or self._model.tokenizer.model_max_length
        )
        if len(long := first_row + np.flatnonzero(lengths > limit)):
            warnings.warn(
                f"Rows {long[:10].tolist()} were cut to the model's {limit} tokens.", stacklevel=4
            )
        return [
            first_row + rows
            for rows in equal_length_batches(np.minimum(lengths, limit), _TOKENS_PER_BATCH)
        ]

    def _score(self, pairs: list[tuple[str, str]]) -> NDArray[np.float64]:
        torch = require("torch")
        orders = pairs if self.directional else pairs + [pair[::-1] for pair in pairs]
        logits = self._model.predict(
            orders,
            batch_size=len(pairs),
            activation_fn=torch.nn.Identity(),
            show_progress_bar=False,
            convert_to_tensor=True,
        )
        logits = logits.double().cpu().reshape(-1, len(pairs), len(self.labels_))
        scores = logits.sigmoid() if len(self.labels_) == 1 else logits.softmax(dim=-1)
        return np.asarray(scores.mean(dim=0).numpy())

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output columns."""
        self._check_fitted("labels_")
        several = [f"cross_encoder_{label}" for label in self.labels_]
        return name_array(several if len(several) > 1 else ["cross_encoder"])

"""A pretrained cross-encoder's score as a feature."""

import functools
import warnings
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from sklearn_sts._core.batching import similar_length_batches, spans
from sklearn_sts._core.devices import usable_device
from sklearn_sts._core.estimator import PairEstimator, name_array
from sklearn_sts._core.extras import require
from sklearn_sts._core.model_settings import model_architecture, model_modules, model_settings
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.validation import check_choice
from sklearn_sts._hub.backends import CPU_TOKENS_PER_BATCH, load_torch_model
from sklearn_sts._hub.model_folder import (
    SETTINGS,
    fingerprint,
    full_name,
    model_folder,
    record_model,
    restore_model,
    torch_patterns,
)

# Enough pairs to fill batches of every length, while their tokens take little memory.
_PAIRS_PER_BLOCK = 16_384
# A model's files do not say whether order matters to its task. These families were trained on
# similarity and on duplicate questions, where it does not.
_SYMMETRIC_MODELS = ("cross-encoder/stsb-", "cross-encoder/quora-")
_ROWS_TO_NAME = 10


def has_scoring_head(folder: Path) -> bool:
    """Tell whether the files hold a head; sentence-transformers would make up a random one."""
    architecture = model_architecture(folder)
    if architecture.endswith("ForSequenceClassification"):
        return True
    if model_modules(folder):
        return model_settings(folder).get("model_type") == "CrossEncoder"
    return architecture.endswith("ForCausalLM")  # Scored by its logits for "yes" and "no".


@dataclass(eq=False, repr=False)
class CrossEncoderScore(TransformerMixin, PairEstimator):
    """Score each pair with a transformer that reads both texts at once; `fit` only fetches it.

    There is one column per label of the model, between 0 and 1: the sigmoid of a single output,
    or the softmax of several. Needs the ``transformers`` extra. A pair past the model's length
    limit is cut, with a warning that names its row.

    Parameters
    ----------
    model : str or path, default="cross-encoder/stsb-distilroberta-base"
        A Hugging Face Hub name or a folder. "cross-encoder/" may be left out. The default was
        trained on STS Benchmark, so fit nothing on its scores for that set's training or
        development pairs, or for the yearly STS sets.
    directional : bool or "auto", default="auto"
        True scores each pair as given, which is right for rerankers and entailment models.
        False averages both orders, and takes twice the time. "auto" averages only for the Hub's
        "cross-encoder/stsb-" and "cross-encoder/quora-" models, whose tasks are symmetric.
    precision : {"float32", "bfloat16"}, default="float32"
        "bfloat16" is faster on recent processors, and good to about two digits.
    device : str, default="cpu"
        A PyTorch device, such as "cuda". A machine that lacks it uses the CPU.
    revision : str, default=None
        A Hub branch, tag or commit.
    embed_model : bool, default=False
        Save the model's files with the estimator, in place of its name and version.
    verbose : bool, default=True
        Show a progress bar on long work.

    Attributes
    ----------
    labels_ : list of str
        The model's name for each column.
    directional_ : bool
        Whether pairs are scored only as given.
    files_ : dict
        The model's name, revision and file checksums.
    n_features_in_ : int
        Always 2.
    feature_names_in_ : ndarray of shape (2,)
        The column names seen in `fit`, if `X` had them.

    See Also
    --------
    PretrainedEncoder : A transformer that gives each text a vector, which is far cheaper to search.
    SimilarityRegressor : Takes this feature as `extra_features`.

    Examples
    --------
    >>> from sklearn_sts import CrossEncoderScore
    >>> CrossEncoderScore().fit_transform([("A cat sleeps.", "A cat is asleep.")]).shape
    (1, 1)
    """

    model: StrPath = "cross-encoder/stsb-distilroberta-base"
    _: KW_ONLY
    directional: bool | str = "auto"
    precision: str = "float32"
    device: str = "cpu"
    revision: str | None = None
    embed_model: bool = False
    verbose: bool = True

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fetch the model.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            Pairs, from which nothing is learned.
        y : ignored
            Accepted so that the feature fits in a pipeline.

        Returns
        -------
        self
            The fitted feature.
        """
        self._pairs_to_fit(X)
        check_choice(self.precision, "precision", ["float32", "bfloat16"])
        check_choice(self.directional, "directional", [True, False, "auto"])
        require("sentence_transformers")
        model = full_name(self.model, "cross-encoder", self.revision)
        if not has_scoring_head(model_folder(model, SETTINGS, self.revision)):
            raise ValueError(
                f"{model} is not a cross-encoder: it has no head that scores pairs. For a model "
                "that encodes single texts, use PairCosine(PretrainedEncoder(...))."
            )
        patterns = torch_patterns(model, self.revision)
        self.files_ = record_model(model, patterns, self.revision, self.embed_model)
        if self.directional == "auto":
            self.directional_ = not self.files_["name"].startswith(_SYMMETRIC_MODELS)
        else:
            self.directional_ = bool(self.directional)
        names, columns = self._model.config.id2label, range(self._model.num_labels)
        # The transformer's labels do not describe a separate head that follows it.
        are_own = len(names) == len(columns)
        self.labels_ = [str(names[at]) if are_own else f"LABEL_{at}" for at in columns]
        return self

    def _order_matters(self) -> bool:
        return self.directional_

    def _upgrade_from_v1(self, state: dict[str, Any]) -> dict[str, Any]:
        if "labels_" in state:
            return {**state, "directional_": bool(state["directional"])}
        return state

    @functools.cached_property
    def _model(self) -> Any:
        folder, device = restore_model(self.files_), usable_device(self.device)
        return load_torch_model(
            "CrossEncoder", folder, device, self.precision, fingerprint(self.files_)
        )

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Score each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs. For a reranker the query comes first, and for entailment the premise.

        Returns
        -------
        ndarray of shape (n, n_labels)
            Scores between 0 and 1.
        """
        self._check_fitted("labels_")
        # The tokenizers library refuses lone surrogates.
        texts = [text.encode(errors="replace").decode() for text in self._pairs_to_score(X)]
        pairs = list(zip(texts[::2], texts[1::2], strict=True))
        if self._model.num_labels != len(self.labels_):
            raise ValueError(
                f"This feature was fitted with {len(self.labels_)} columns, but {self.model} gives "
                f"{self._model.num_labels}. Fit it again."
            )
        scores = np.empty((len(pairs), len(self.labels_)))
        steps = [1] if self.directional_ else [1, -1]
        with progress_bar("Scoring", total=len(pairs), unit="pair", show=self.verbose) as bar:
            for span in spans(0, len(pairs), _PAIRS_PER_BLOCK):
                lengths = self._count_tokens(pairs[span], first_row=span.start)
                # BART and T5 need as many "</s>" in every row, so a text with its own runs alone.
                if end := self._model.tokenizer.eos_token:
                    lengths[[end in a + b for a, b in pairs[span]]] = CPU_TOKENS_PER_BATCH
                for batch in similar_length_batches(lengths, CPU_TOKENS_PER_BATCH):
                    rows = span.start + batch
                    by_order = [self._score([pairs[row][::step] for row in rows]) for step in steps]
                    scores[rows] = np.mean(by_order, axis=0)
                    bar.update(len(rows))
        return scores

    def _count_tokens(self, pairs: list[tuple[str, str]], first_row: int) -> NDArray[np.intp]:
        """Return how many tokens the model reads of each pair, and warn of those that it cuts."""
        tokenizer = self._model.tokenizer
        lengths = np.array([len(ids) for ids in tokenizer(pairs, verbose=False)["input_ids"]])
        limit = getattr(self._model, "max_seq_length", None) or tokenizer.model_max_length
        cut_rows = [first_row + row for row, n in enumerate(lengths.tolist()) if n > limit]
        if cut_rows:
            message = f"Rows {cut_rows[:_ROWS_TO_NAME]} were cut to the model's {limit} tokens."
            warnings.warn(message, stacklevel=4)
        return np.minimum(lengths, min(limit, lengths.max()))

    def _score(self, pairs: list[tuple[str, ...]]) -> NDArray[np.float64]:
        logits = self._model.predict(
            pairs,
            batch_size=len(pairs),
            activation_fn=require("torch").nn.Identity(),
            show_progress_bar=False,
            convert_to_tensor=True,
        )
        # In float32, the sigmoids of a reranker's best matches would tie at 1.
        logits = logits.cpu().double().reshape(len(pairs), len(self.labels_))
        scores = logits.sigmoid() if len(self.labels_) == 1 else logits.softmax(dim=1)
        return np.asarray(scores.numpy())

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the column "cross_encoder", or each of several by that and its label."""
        self._check_fitted("labels_")
        if len(self.labels_) == 1:
            return name_array(["cross_encoder"])
        return name_array([f"cross_encoder_{label}" for label in self.labels_])

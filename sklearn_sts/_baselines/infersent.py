"""InferSent: a BiLSTM trained on entailment."""

import pickle
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

from sklearn_sts._baselines.recurrent_base import RecurrentEncoder, treebank_tokens
from sklearn_sts._baselines.sequences import Sequences
from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.validation import Texts, check_choice, check_classes, check_labels
from sklearn_sts._vectors.word_vectors import WordVectors

_BOUNDARIES = {1: ("<s>", "</s>"), 2: ("<p>", "</p>")}
_KEYS = [
    f"enc_lstm.{kind}_{source}_l0{direction}"
    for kind in ("weight", "bias")
    for source in ("ih", "hh")
    for direction in ("", "_reverse")
]


def _read_weights(path: StrPath) -> dict[str, NDArray[np.float32]]:
    torch = require("torch")
    try:
        saved = torch.load(Path(path).expanduser(), map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError):
        raise ValueError(
            f"{path} is not a PyTorch state dict such as infersent1.pkl. A pickled module, "
            "such as infersent.allnli.pickle, is refused because opening it would run code."
        ) from None
    items = saved.items() if isinstance(saved, Mapping) else []
    state = {key.removeprefix("encoder."): value for key, value in items}
    if missing := [key for key in _KEYS if key not in state]:
        raise ValueError(f"{path} does not hold InferSent weights: it lacks {missing[0]}.")
    return {key: state[key].detach().float().numpy() for key in _KEYS}


@dataclass(eq=False, repr=False)
class InferSentEncoder(RecurrentEncoder):
    """Encode texts with a BiLSTM and max pooling (Conneau et al. 2017).

    Given `weights`, `fit` loads them. Otherwise it trains on (premise, hypothesis) pairs
    and their entailment labels. Padding takes no part in the maximum. Needs the ``neural``
    extra and, for published weights, ``nlp``. The loader is tested on files in the published
    layout, but not on the published files themselves. A text may have up to 50,000 characters.

    Parameters
    ----------
    weights : path, default=None
        ``infersent1.pkl``, ``infersent2.pkl`` or a training checkpoint. No pickled code runs.
    vectors : str, path or WordVectors, default="builtin"
        Word vectors. Published version 1 needs ``glove.840B.300d.txt``, and version 2
        ``crawl-300d-2M.vec``.
    version : {1, 2}, default=None
        Which published preprocessing to use. None reads it from the file's name.
    hidden_size : int, default=256
        Units per direction when training; the published models have 2048.
    learning_rate : float, default=1e-3
        The optimiser's step size.
    max_epochs : int, default=8
        The most passes over the data.
    batch_size : int, default=128
        The most rows in a step.
    validation_fraction : float, default=0.05
        The share held out for early stopping, unless that is under ten rows.
    patience, callbacks, precision, device, random_state, verbose
        When to stop, and how to run, as in `RNNClozeClassifier`.

    Attributes
    ----------
    n_features_out_ : int
        Twice the hidden size.
    vectors_ : WordVectors
        The word vectors.
    weights_ : dict of ndarray
        The network's parameters.
    history_ : list of dict
        For each epoch trained, its `train_loss`, its duration `dur` and what callbacks add;
        with validation rows, also `valid_loss` and `valid_accuracy`.

    See Also
    --------
    SkipThoughtEncoder : Learns from running text, with no labels.
    PretrainedEncoder : More recent, and more accurate, sentence encoders.

    Examples
    --------
    >>> from sklearn_sts import InferSentEncoder
    >>> pairs = [("A cat sleeps.", "An animal rests."), ("A cat sleeps.", "A cat runs.")]
    >>> encoder = InferSentEncoder(hidden_size=8).fit(pairs, ["entailment", "contradiction"])
    >>> encoder.transform(["A dog barks."]).shape
    (1, 16)
    """

    weights: StrPath | None = None
    vectors: Any = "builtin"
    _: KW_ONLY
    version: int | None = None
    hidden_size: int = 256
    learning_rate: float = 1e-3
    max_epochs: int = 8
    batch_size: int = 128
    validation_fraction: float = 0.05
    patience: int | None = 2
    callbacks: Any = None
    precision: str = "auto"
    device: str = "cpu"
    random_state: int | np.random.RandomState | None = 0
    verbose: bool = True

    def _make_network(self) -> Any:
        from sklearn_sts._baselines.networks import InferSent

        return InferSent(**self.layout_)

    def _fit(self, texts: Texts, y: Any) -> None:
        if self.weights is None:
            self._learn(texts, y)
        else:
            self._load(self.weights)
        self.n_features_out_ = 2 * self.layout_["hidden_size"]

    def _learn(self, texts: Texts, y: Any) -> None:
        rng = self._start_training()
        check_scalar(self.hidden_size, "hidden_size", Integral, min_val=1)
        if y is None or texts.width != 2:
            raise ValueError(
                "InferSentEncoder needs weights=, or pairs and entailment labels to train on. "
                "To reuse a trained one as a step or an encoder, wrap it in FrozenEstimator."
            )
        classes, labels = check_labels(y, texts.n_rows)
        check_classes(classes, regressor=None, strict=True)
        sequences = self._training_sequences(texts)
        self.layout_ = {
            "n_inputs": self.vectors_.n_features,
            "hidden_size": self.hidden_size,
            "n_classes": len(classes),
        }
        inputs = sequences.inputs(np.arange(len(texts.flat)).reshape(-1, 2))
        train, valid = self._hold_out(inputs.with_targets(labels), rng)
        self._train(train, valid, require("torch").nn.CrossEntropyLoss, rng, classifies=True)
        self.weights_ = {key: self.weights_[key] for key in _KEYS}
        self.layout_["n_classes"] = 0

    def _load(self, path: StrPath) -> None:
        self.weights_ = _read_weights(path)
        version = self.version
        if version is None:
            name = Path(path).name.lower()
            version = next((number for number in _BOUNDARIES if f"infersent{number}" in name), None)
        check_choice(version, "version", _BOUNDARIES)
        self.version_: Any = version
        self.vectors_, self.input_weights_ = WordVectors.load(self.vectors), None
        n_gates, n_inputs = self.weights_[_KEYS[0]].shape
        if self.vectors_.n_features != n_inputs:
            raise ValueError(
                f"These weights take word vectors of {n_inputs} dimensions, but vectors= has "
                f"{self.vectors_.n_features}. Pass the vectors that they were trained with."
            )
        self.layout_ = {"n_inputs": n_inputs, "hidden_size": n_gates // 4, "n_classes": 0}

    def _published_sequences(self, texts: list[str]) -> Sequences:
        # Like the authors' code, this passes over a boundary mark that the vectors lack.
        start, end = (
            [self._exact_rows[mark]] if mark in self._exact_rows else []
            for mark in _BOUNDARIES[self.version_]
        )
        rows = []
        for text in texts:
            tokens = treebank_tokens(text)
            if self.version_ == 2:
                tokens = " ".join(tokens).replace(" n't ", "n 't ").split()
            words = [row for token in tokens for row in self._rows_of(token)]
            rows.append(start + words + end)
        return Sequences.from_rows(rows, [self.vectors_.matrix])

"""Skip-thoughts: GRUs trained to predict the neighbouring sentences."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from sklearn_sts._baselines.recurrent_base import RecurrentEncoder, treebank_tokens
from sklearn_sts._baselines.sequences import Sequences
from sklearn_sts._baselines.skip_thought_files import UNKNOWN_WORD, read_tables, read_weights
from sklearn_sts._core.extras import require
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.validation import Texts, check_choice
from sklearn_sts._neural.batches import Batch, Examples, Rows

_KINDS = {"uni": ["uni"], "bi": ["bi"], "combine": ["uni", "bi"]}


@dataclass(eq=False, repr=False)
class SkipThoughtEncoder(RecurrentEncoder):
    """Encode texts with the last states of GRUs (Kiros et al. 2015).

    Given `weights`, `fit` loads them. Otherwise it trains on running text: flat sentences in
    their order, or rows of consecutive sentences such as stories. Each of "uni" and "bi" has
    length 1. Needs the ``neural`` extra and, for published weights, ``nlp``. The loader is
    tested on files in the published layout, but not on the published files themselves.
    A text may have up to 50,000 characters.

    Parameters
    ----------
    weights : path, default=None
        The folder with ``dictionary.txt``, ``utable.npy``, ``btable.npy``, ``uni_skip.npz``
        and ``bi_skip.npz``.
    vectors : str, path or WordVectors, default="builtin"
        The frozen word vectors to train on. Published weights bring their own.
    kind : {"combine", "uni", "bi"}, default="combine"
        One direction, both, or the two side by side.
    allow_pickle : bool, default=False
        The published tables are pickled, and opening them can run code. Set this only for a
        copy that you trust. They are converted once, to a file in the cache folder.
    hidden_size : int, default=256
        Outputs of "uni" and of "bi" when training; the published models have 2400.
    n_output_words : int, default=2000
        How many frequent words the decoder tells apart when training.
    learning_rate : float, default=2e-3
        The optimiser's step size.
    max_epochs : int, default=3
        The most passes over the data.
    batch_size : int, default=128
        The most rows in a step.
    validation_fraction : float, default=0.02
        The share held out for early stopping, unless that is under ten rows.
    patience, callbacks, precision, device, random_state, verbose
        When to stop, and how to run, as in `RNNClozeClassifier`.

    Attributes
    ----------
    n_features_out_ : int
        The hidden size, or twice that for "combine".
    vectors_ : WordVectors
        The word vectors.
    weights_ : dict of ndarray
        The network's parameters.
    history_ : list of dict
        For each epoch trained, its `train_loss`, its duration `dur` and what callbacks add;
        with validation rows, also `valid_loss`.

    See Also
    --------
    InferSentEncoder : Learns from entailment labels.
    PretrainedEncoder : More recent, and more accurate, sentence encoders.

    Examples
    --------
    >>> from sklearn_sts import SkipThoughtEncoder
    >>> story = ["Ann was hungry.", "She baked bread.", "She ate it all."]
    >>> SkipThoughtEncoder(hidden_size=8).fit_transform(story).shape
    (3, 16)
    """

    weights: StrPath | None = None
    vectors: Any = "builtin"
    _: KW_ONLY
    kind: str = "combine"
    allow_pickle: bool = False
    hidden_size: int = 256
    n_output_words: int = 2000
    learning_rate: float = 2e-3
    max_epochs: int = 3
    batch_size: int = 128
    validation_fraction: float = 0.02
    patience: int | None = 2
    callbacks: Any = None
    precision: str = "auto"
    device: str = "cpu"
    random_state: int | np.random.RandomState | None = 0
    verbose: bool = True

    def _make_network(self) -> Any:
        from sklearn_sts._baselines.networks import SkipThoughts

        layout = dict(self.layout_)
        return SkipThoughts(kinds=layout.pop("parts"), **layout)  # The key that saved models have.

    def _fit(self, texts: Texts, y: Any) -> None:
        check_choice(self.kind, "kind", _KINDS)
        kinds = _KINDS[self.kind]
        if self.weights is None:
            self._learn(texts, kinds)
        else:
            self.weights_, sizes = read_weights(self.weights, kinds)
            self.tables_ = read_tables(self.weights, kinds, sizes["n_inputs"], self.allow_pickle)
            self.vectors_, self.input_weights_ = self.tables_[0], None
            self.layout_: dict[str, Any] = {**sizes, "parts": kinds, "n_output_words": 0}
        self.n_features_out_ = len(kinds) * self.layout_["hidden_size"]

    def _learn(self, texts: Texts, kinds: list[str]) -> None:
        rng = self._start_training()
        from sklearn_sts._baselines.networks import SkipThoughtLoss

        check_scalar(self.n_output_words, "n_output_words", Integral, min_val=2)
        if check_scalar(self.hidden_size, "hidden_size", Integral, min_val=2) % 2:
            raise ValueError(f"hidden_size must be even, got {self.hidden_size}.")
        firsts = np.arange(len(texts.flat) - 1)
        has_next = firsts if texts.width == 1 else firsts[(firsts + 1) % texts.width > 0]
        if len(has_next) == 0:
            raise ValueError(
                "SkipThoughtEncoder needs weights=, or consecutive sentences to train on."
            )
        sequences = self._training_sequences(texts)
        by_frequency = np.argsort(-np.bincount(sequences.ids), kind="stable")
        classes = np.minimum(np.argsort(by_frequency), self.n_output_words - 1)
        self.layout_ = {
            "n_inputs": self.vectors_.n_features,
            "hidden_size": self.hidden_size,
            "parts": kinds,
            "n_output_words": int(classes.max()) + 1,
        }
        neighbours = np.column_stack([firsts, firsts + 1])
        inputs = sequences.inputs(neighbours)

        def batch_of(rows: Rows, rng: np.random.Generator | None) -> Batch:
            ids = sequences.padded_ids(neighbours[rows])
            # An empty sentence is read, and predicted, as one padding token.
            is_target = (ids > 0) | (np.arange(ids.shape[2]) == 0)
            return inputs.of(rows), classes[ids[is_target]]

        train, valid = self._hold_out(Examples(has_next, batch_of, inputs.lengths), rng)
        frequent = require("torch").from_numpy(
            sequences.vectors[by_frequency[: self.n_output_words]]
        )
        self._train(
            train,
            valid,
            SkipThoughtLoss,
            rng,
            network=lambda: self._make_network().set_output_words(frequent),
        )
        self.weights_ = {
            key: value for key, value in self.weights_.items() if key.startswith("encoders.")
        }
        self.layout_["n_output_words"] = 0

    def _published_sequences(self, texts: list[str]) -> Sequences:
        unknown = [self._exact_rows[UNKNOWN_WORD]]
        rows = [
            [row for token in treebank_tokens(text) for row in self._rows_of(token) or unknown]
            for text in texts
        ]
        return Sequences.from_rows(rows, [table.matrix for table in self.tables_])

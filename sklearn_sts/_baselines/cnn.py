"""A convolutional network from text pairs to scores."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin, clone
from sklearn.utils import check_scalar

from sklearn_sts._baselines.sequences import Sequences, check_text_lengths, input_weights
from sklearn_sts._core.estimator import PairEstimator
from sklearn_sts._core.extras import require
from sklearn_sts._core.validation import check_choice, check_flat_texts, check_numbers
from sklearn_sts._features.union import fit_parts, in_v1_order, split_union, transform_parts
from sklearn_sts._neural.base import NeuralEstimator
from sklearn_sts._neural.batches import Inputs, Rows
from sklearn_sts._predictors.out_of_fold import OutOfFoldMixin
from sklearn_sts._vectors.word_vectors import WordVectors

# About 35,000 words, for which one pair takes some 200 MB.
_MAX_CHARACTERS = 200_000


@dataclass(eq=False, repr=False)
class CNNRegressor(RegressorMixin, OutOfFoldMixin, NeuralEstimator, PairEstimator):
    """Score text pairs with convolutions over frozen word vectors. Needs the ``neural`` extra.

    A text may have up to 200,000 characters, and padding takes no part. As a feature in a
    union, its one column is the prediction, and `fit_transform` gives out-of-fold predictions,
    so that the estimator above it never sees in-sample scores.

    Parameters
    ----------
    vectors : str, path or WordVectors, default="builtin"
        Anything that `WordVectors.load` accepts. Each vector is scaled by its SIF weight.
    architecture : {"compare", "separate", "stacked"}, default="compare"
        "stacked" (published version 1) convolves the two texts joined word by word.
        "separate" (version 2) encodes each with shared filters and concatenates the two.
        "compare" gives the head their absolute difference and product, so it is symmetric.
    kernel_sizes : sequence of int, default=(2, 3, 4, 5)
        The filter widths.
    n_channels : int, default=16
        Filters per width.
    features : transformer, default=None
        Pair features, which are standardised and joined before the linear head.
    dropout : float, default=0.1
        The rate after pooling.
    loss : {"huber", "squared_error"}, default="huber"
        Applied to standardised scores.
    cv : int, default=5
        The number of folds in `fit_transform`.
    optimizer : {"adam", "adagrad", "rmsprop"}, default="adam"
        The optimiser. Gradients are clipped to a norm of 5.
    learning_rate : float, default=3e-3
        The optimiser's step size.
    max_epochs : int, default=20
        The most passes over the data.
    batch_size : int, default=128
        The most rows in a step.
    validation_fraction : float, default=0.1
        The share held out for early stopping, unless that is under ten rows.
    patience, callbacks, precision, device, random_state, verbose
        When to stop, and how to run, as in `RNNClozeClassifier`.

    Attributes
    ----------
    vectors_ : WordVectors
        The word vectors.
    score_range_ : (float, float)
        The range of the training scores, inside which predictions stay.
    weights_ : dict of ndarray
        The network's parameters.
    history_ : list of dict
        For each epoch trained, its `train_loss`, its duration `dur` and what callbacks add;
        with validation rows, also `valid_loss`.

    See Also
    --------
    SimilarityRegressor : More accurate on a few thousand pairs, and needs no extra.
    TransformerRegressor : The most accurate, and the slowest.

    Examples
    --------
    >>> from sklearn_sts import CNNRegressor
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 10
    >>> model = CNNRegressor().fit(pairs, [5, 0] * 10)
    >>> near, far = model.predict(pairs[:2])
    >>> bool(near > far), model.embed(["A cat sleeps."]).shape
    (True, (1, 64))
    """

    _column_name = "cnn"

    vectors: Any = "builtin"
    _: KW_ONLY
    architecture: str = "compare"
    kernel_sizes: Sequence[int] = (2, 3, 4, 5)
    n_channels: int = 16
    features: Any = None
    dropout: float = 0.1
    loss: str = "huber"
    cv: int = 5
    optimizer: str = "adam"
    learning_rate: float = 3e-3
    max_epochs: int = 20
    batch_size: int = 128
    validation_fraction: float = 0.1
    patience: int | None = 3
    callbacks: Any = None
    precision: str = "auto"
    device: str = "cpu"
    random_state: int | np.random.RandomState | None = 0
    verbose: bool = True

    def _upgrade_from_v1(self, state: dict[str, Any]) -> dict[str, Any]:
        if "features_" in state:
            state["features_"] = in_v1_order(state["features_"])
        return state

    def _order_matters(self) -> bool:
        is_directional = any(getattr(part, "directional", False) for _, part in self.features_)
        return is_directional or self.layout_["architecture"] != "compare"

    def _make_network(self) -> Any:
        from sklearn_sts._baselines.networks import PairNetwork

        return PairNetwork(**self.layout_)

    def fit(self, X: Any, y: Any) -> Self:
        """Train from scratch.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their scores, on any scale.

        Returns
        -------
        self
            The fitted estimator.
        """
        rng = self._start_training()
        check_choice(self.architecture, "architecture", ["compare", "separate", "stacked"])
        check_choice(self.loss, "loss", ["huber", "squared_error"])
        check_scalar(self.n_channels, "n_channels", Integral, min_val=1)
        check_scalar(min(self.kernel_sizes, default=0), "each of kernel_sizes", Integral, min_val=1)
        texts = self._pairs_to_fit(X)
        check_text_lengths(texts, 2, _MAX_CHARACTERS)
        scores = check_numbers(y, "y", len(texts) // 2)
        self.vectors_ = WordVectors.load(self.vectors)
        self.input_weights_ = input_weights(self.vectors_)
        self.features_ = [] if self.features is None else split_union(clone(self.features))
        columns = np.empty((len(scores), 0))
        if self.features_:
            columns = fit_parts(self.features_, texts, scores)
        spread = columns.std(axis=0)
        self.feature_scaling_ = columns.mean(axis=0), np.where(spread > 1e-12, spread, np.inf)
        self.score_scaling_ = float(scores.mean()), float(scores.std() or 1)
        self.score_range_ = float(scores.min()), float(scores.max())
        self.layout_: dict[str, Any] = {
            "architecture": self.architecture,
            "n_inputs": self.vectors_.n_features,
            "widths": list(self.kernel_sizes),
            "n_channels": self.n_channels,
            "n_features": columns.shape[1],
            "dropout": self.dropout,
        }
        targets = ((scores - self.score_scaling_[0]) / self.score_scaling_[1]).astype(np.float32)
        nn = require("torch").nn
        train, valid = self._hold_out(self._inputs(texts, columns).with_targets(targets), rng)
        self._train(train, valid, nn.HuberLoss if self.loss == "huber" else nn.MSELoss, rng)
        return self

    def _word_inputs(self, texts: list[str], rows: Rows | None = None) -> Inputs:
        sequences = Sequences.from_texts(texts, self.vectors_, self.input_weights_)
        return sequences.inputs(rows, min_length=max(self.layout_["widths"]))

    def _inputs(self, texts: list[str], columns: NDArray[np.float64]) -> Inputs:
        words = self._word_inputs(texts, np.arange(len(texts)).reshape(-1, 2))
        mean, spread = self.feature_scaling_
        features = ((columns - mean) / spread).astype(np.float32)
        return Inputs(words.lengths, lambda rows: {**words.of(rows), "features": features[rows]})

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Score text pairs.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n,)
            The scores, inside the range of the training scores.
        """
        self._check_fitted("weights_")
        texts = self._pairs_to_score(X)
        check_text_lengths(texts, 2, _MAX_CHARACTERS)
        scores = np.empty(len(texts) // 2)
        columns = np.empty((len(scores), 0))
        if self.features_:
            columns = transform_parts(self.features_, texts)

        def prepare(block: slice) -> Inputs:
            return self._inputs(texts[2 * block.start : 2 * block.stop], columns[block])

        self._infer_rows("forward", prepare, scores)
        mean, spread = self.score_scaling_
        return np.clip(scores * spread + mean, *self.score_range_)

    def embed(self, X: Any) -> NDArray[np.float32]:
        """Return the learned vectors of flat texts, one value per filter."""
        self._check_fitted("weights_")
        if self.layout_["architecture"] == "stacked":
            raise ValueError(
                "architecture='stacked' reads both texts at once, so it has no sentence vectors."
            )
        texts = check_flat_texts(X, "X")
        check_text_lengths(texts, 1, _MAX_CHARACTERS)
        n_filters = len(self.layout_["widths"]) * self.layout_["n_channels"]
        vectors = np.empty((len(texts), n_filters), dtype=np.float32)
        return self._infer_rows("embed", lambda block: self._word_inputs(texts[block]), vectors)

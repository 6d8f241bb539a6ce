"""Training a network to rank endings, on stories or on labelled items."""

import functools
from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

from sklearn_sts._cloze.base import CONTEXT, check_answers
from sklearn_sts._cloze.vector_base import VectorClozeClassifier
from sklearn_sts._core.groups import check_finite_rows
from sklearn_sts._core.validation import check_choice, check_not_empty
from sklearn_sts._neural.base import NeuralEstimator, infer
from sklearn_sts._neural.batches import Batch, Examples, Rows
from sklearn_sts._vectors.pooling import Floats

_TINY = np.float32(1e-12)
# Enough to find the scores' spread to about a twentieth.
_ROWS_FOR_TEMPERATURE = 200
# Raw scores differ by tens, which a plain softmax would turn into certainty.
_TYPICAL_LOG_ODDS = 1.5


def _lengths(vectors: NDArray[Any]) -> NDArray[Any]:
    squares = np.einsum("nkd,nkd->nk", vectors, vectors, dtype=np.float32, casting="unsafe")
    return np.asarray(np.maximum(np.sqrt(squares), _TINY)[..., None])


def with_other_ending(stories: NDArray[Any]) -> NDArray[Any]:
    """Return each story's ending, and then the next story's."""
    endings = stories[:, CONTEXT]
    return np.stack([endings, np.roll(endings, -1, axis=0)], axis=1)


def draw_negatives(stories: NDArray[Any], nt: int, rng: np.random.Generator) -> NDArray[Any]:
    """Return each story's ending and a wrong one, by one draw for the whole batch."""
    sentence = int(rng.integers(nt)) if nt > 0 else CONTEXT
    return stories[:, [CONTEXT, sentence]] if sentence < CONTEXT else with_other_ending(stories)


@dataclass(eq=False, repr=False)
class RankerClassifier(VectorClozeClassifier, NeuralEstimator):
    """Trains an `EndingRanker`. A subclass chooses how it reads the context."""

    encoder: Any = None
    _: KW_ONLY
    hidden_size: int = 256
    loss: str = "margin"
    margin: float = 1.0
    nt: int = 8
    regression_weight: float = 0.3
    dropout: float = 0.1
    standardize: bool = True
    warm_start: bool = False
    optimizer: str = "adam"
    learning_rate: float = 1e-3
    max_epochs: int = 4
    batch_size: int = 128
    validation_fraction: float = 0.0
    patience: int | None = 3
    callbacks: Any = None
    precision: str = "auto"
    device: str = "cpu"
    random_state: int | np.random.RandomState | None = 0
    verbose: bool = True

    @abstractmethod
    def _reader(self) -> str | list[int]:
        """Name the recurrent cell, or list the filter widths."""

    def _make_network(self) -> Any:
        from sklearn_sts._cloze.network import EndingRanker

        return EndingRanker(**self.layout_, dropout=self.dropout)

    def fit(self, X: Any, y: Any = None, *, X_val: Any = None, y_val: Any = None) -> Self:
        """Train on unlabelled stories, or on labelled items.

        Parameters
        ----------
        X : texts of shape (n, k), or vectors of shape (n, k, d)
            Stories (k = 5) or, with `y`, four sentences and their candidate endings (k >= 6).
            A memory-mapped array is read batch by batch.
        y : array-like of shape (n,), default=None
            The place of each right ending among the candidates, from 0.
        X_val, y_val : labelled items, default=None
            These choose the best epoch, in place of a held-out share. No gradient comes
            from them. They may be text whenever this estimator does the encoding.

        Returns
        -------
        self
            The fitted estimator.
        """
        from sklearn_sts._cloze.network import RankingLoss

        rng = self._start_training()
        check_choice(self.loss, "loss", ["margin", "softmax"])
        check_scalar(self.nt, "nt", Integral)
        check_scalar(self.regression_weight, "regression_weight", Real, min_val=0)
        check_scalar(self.margin, "margin", Real, min_val=0)
        check_scalar(self.dropout, "dropout", Real, min_val=0, max_val=1, include_boundaries="left")
        check_scalar(self.hidden_size, "hidden_size", Integral, min_val=1)
        continues = self.warm_start and hasattr(self, "weights_")
        rows = self._check_rows(X, CONTEXT + 1) if continues else self._fit_encoder(X)
        check_not_empty(len(rows))
        n_endings = rows.shape[1] - CONTEXT
        if n_endings == 1 and y is not None:
            raise ValueError(
                "Five-sentence stories take no y; labelled items have two or more endings."
            )
        answers = None if n_endings == 1 else check_answers(y, rows)
        self.classes_ = np.arange(max(2, n_endings))
        stories = self._vectors(rows)
        layout = {
            "reader": self._reader(),
            "n_inputs": stories.shape[2],
            "hidden_size": self.hidden_size,
        }
        if continues and layout != self.layout_:
            raise ValueError(
                f"warm_start cannot change the network from {self.layout_} to {layout}."
            )
        self.layout_: dict[str, Any] = layout
        scaling = self._scaling(stories)
        if not continues:
            self.scaling_ = scaling

        train, valid = self._examples(stories, answers), None
        if X_val is not None or y_val is not None:
            items = self._vectors(self._check_rows(X_val, CONTEXT + 2))
            valid = self._examples(items, check_answers(y_val, items, "y_val"))
        else:
            train, valid = self._hold_out(train, rng)
        margin = self.margin if self.loss == "margin" else None
        regression_weight = self.regression_weight if answers is None else 0
        criterion = functools.partial(RankingLoss, margin, regression_weight)
        self._train(train, valid, criterion, rng, classifies=True)
        self.temperature_ = self._temperature(stories[:_ROWS_FOR_TEMPERATURE])
        return self

    def _temperature(self, sample: NDArray[Any]) -> float:
        """Return the divisor that brings a typical lead of one ending to modest odds."""
        is_unlabelled = sample.shape[1] == CONTEXT + 1
        endings = with_other_ending(sample) if is_unlabelled else sample[:, CONTEXT:]
        leads = np.diff(self._scores(np.concatenate([sample[:, :CONTEXT], endings], axis=1)))
        return max(float(np.sqrt(np.mean(leads**2))) / _TYPICAL_LOG_ODDS, 1.0)

    def _scaling(self, stories: NDArray[Any]) -> tuple[Floats, float] | None:
        """Check the vectors, and return the mean and spread of their unit vectors if needed."""
        total, n_filled = np.zeros(stories.shape[2]), 0
        for rows in self._blocks(stories):
            lengths = _lengths(stories[rows])
            check_finite_rows(lengths, rows.start)
            total += (1 / lengths).ravel() @ stories[rows].reshape(-1, len(total))
            n_filled += int(np.count_nonzero(lengths > _TINY))
        mean = total / max(n_filled, 1)
        spread = np.sqrt(max(1 - float(mean @ mean), 1e-6) / len(mean))
        return (mean.astype(np.float32), float(spread)) if self.standardize else None

    def _standardized(self, vectors: NDArray[Any]) -> Floats:
        if self.scaling_ is None:
            return np.array(vectors, dtype=np.float32)
        mean, spread = self.scaling_
        scaled = np.multiply(vectors, 1 / (spread * _lengths(vectors)), dtype=np.float32)
        scaled -= mean / spread
        return np.asarray(scaled)

    def _examples(self, stories: NDArray[Any], answers: NDArray[np.int64] | None) -> Examples:
        def batch_of(rows: Rows, rng: np.random.Generator | None) -> Batch:
            vectors = self._standardized(stories[rows])
            inputs: dict[str, Any] = {"context": vectors[:, :CONTEXT]}
            if answers is not None:
                return {**inputs, "endings": vectors[:, CONTEXT:]}, answers[rows]
            if rng is None:
                inputs["endings"] = with_other_ending(vectors)
            elif self.loss == "margin":
                inputs["endings"] = draw_negatives(vectors, self.nt, rng)
            else:
                own_sentences = range(min(self.nt, CONTEXT))
                inputs["endings"] = vectors[:, [CONTEXT, *own_sentences]]
                inputs["in_batch"] = rows
            return inputs, np.zeros(len(rows), dtype=np.int64)  # The true ending comes first.

        return Examples(np.arange(len(stories)), batch_of)

    def _expected(self, context: NDArray[Any]) -> NDArray[np.float64]:
        inputs = {"context": self._standardized(context)}
        return infer(self._network, "next_vector", inputs).astype(np.float64)

    def _scores(self, items: NDArray[Any]) -> NDArray[np.float64]:
        endings = self._standardized(items[:, CONTEXT:])
        return np.asarray((endings * self._expected(items[:, :CONTEXT])[:, None]).sum(axis=2))

"""Pretrained transformers, fine-tuned on labelled text pairs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import RegressorMixin

from sklearn_sts._core.estimator import PairEstimator
from sklearn_sts._core.validation import check_numbers, check_sample_weight
from sklearn_sts._encoders.fine_tuned_base import FineTunedEstimator
from sklearn_sts._predictors.labels import LabelsMixin
from sklearn_sts._predictors.out_of_fold import OutOfFoldMixin


@dataclass(eq=False, repr=False, kw_only=True)
class _PairTransformer(OutOfFoldMixin, FineTunedEstimator, PairEstimator):
    _column_name = "transformer"

    directional: bool = False
    cv: int = 3

    def _orders(self, texts: list[str]) -> NDArray[np.object_]:
        """Return each pair as it is given or, unless `directional`, in both orders."""
        pairs = np.array(texts, dtype=object).reshape(-1, 2)
        if self.directional:
            return pairs[:, None]
        # Sorted, a pair and its reverse are the same input, down to the last bit of the result.
        pairs.sort(axis=1)
        return np.stack([pairs, pairs[:, ::-1]], axis=1)

    def _fit(
        self, texts: list[str], targets: NDArray[Any], weights: NDArray[np.float64], n_outputs: int
    ) -> Self:
        rng = self._start_training()
        network = self._load_pretrained(rng)
        train, valid = self._hold_out(self._examples(self._orders(texts), targets, weights), rng)
        self._tune(network, n_outputs, train, valid, rng)
        return self

    def _pair_outputs(self, X: Any) -> NDArray[np.float64]:
        self._check_fitted("weights_")
        return self._outputs(self._orders(self._pairs_to_score(X)))


class TransformerRegressor(RegressorMixin, _PairTransformer):
    """Learn similarity scores on any scale by fine-tuning a transformer that reads both texts.

    This is the most accurate pair model, and the slowest. A saved one holds its weights,
    tokeniser and configuration, and loads offline. As a feature in a union, `fit_transform`
    gives out-of-fold predictions. Needs the ``neural`` and ``transformers`` extras.

    Parameters
    ----------
    model : str or path, default="cross-encoder/nli-deberta-v3-xsmall"
        The Hub name or folder of any encoder, such as BERT, RoBERTa or DeBERTa. Training starts
        from its classification head, if it has one. The default was trained on entailment only.
    truncate : bool, default=False
        Drop the end of the longer text where a row passes the model's limit, which is 512
        tokens for the default model. Otherwise such a row is an error.
    n_frozen_layers : int, default=0
        How many of the lowest layers stay as they are, as the embeddings always do. A frozen
        layer takes about a third of the time of a trained one.
    revision : str, default=None
        A branch, tag or commit on the Hub. None is the latest.
    learning_rate : float, default=5e-5
        The peak step size, reached after a tenth of the training and then lowered to zero.
    max_epochs : int, default=3
        The most passes over the data.
    batch_size : int, default=16
        The most rows in a step.
    validation_fraction : float, default=0.0
        The share held out for early stopping, unless that is under ten rows.
    patience : int or None, default=2
        Stop after this many epochs without a better validation result; None never stops.
        Either way the best weights are restored.
    callbacks : list of skorch callbacks, default=None
        Copies of these join the net.
    precision : {"auto", "float32", "bfloat16"}, default="auto"
        "auto" trains in bfloat16 where the hardware has it, and predicts in float32.
        "bfloat16" predicts in it too: faster, and good to about two digits.
    device : str, default="auto"
        A PyTorch device, or "auto" for a GPU if there is one. A saved model falls back to
        the CPU where its device is missing.
    random_state : int, RandomState or None, default=0
        Seeds initialisation, dropout and shuffling. PyTorch's own generator is left alone.
    verbose : bool, default=True
        Show a progress bar on long work.
    directional : bool, default=False
        Tell the two texts apart, as for a reference and an answer. Otherwise both orders
        are averaged, which makes the result symmetric and prediction half as fast.
    cv : int, default=3
        The number of folds in `fit_transform`.

    Attributes
    ----------
    score_range_ : (float, float)
        The range of the training scores, inside which predictions stay.
    config_ : dict
        The model's configuration.
    tokenizer_ : dict
        The tokeniser's definition, with the length limit as "max_tokens".
    weights_ : dict of ndarray
        The network's parameters.
    history_ : list of dict
        For each epoch trained, its `train_loss`, its duration `dur` and what callbacks add;
        with validation rows, also `valid_loss`.

    See Also
    --------
    SimilarityRegressor : Far faster, and needs no download.
    TransformerClassifier : The same for labels.
    CrossEncoderScore : A transformer's score with no training.

    Examples
    --------
    >>> from sklearn_sts import TransformerRegressor
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 4
    >>> model = TransformerRegressor(max_epochs=1).fit(pairs, [5, 0] * 4)
    >>> model.predict([("He left.", "He went away."), ("He left.", "Tea is hot.")]) > 2.5
    array([ True, False])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fine-tune a fresh copy of the model on scored pairs.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their scores, on any scale.
        sample_weight : array-like of shape (n,), default=None
            Each row's weight in the loss. A row of weight 0 has no effect.

        Returns
        -------
        self
            The fitted estimator.
        """
        texts = self._pairs_to_fit(X)
        scores = check_numbers(y, "y", len(texts) // 2)
        weights = check_sample_weight(sample_weight, len(scores))
        counted = scores[weights > 0]
        self.score_range_ = float(counted.min()), float(counted.max())
        self.score_scaling_ = mean, spread = float(counted.mean()), float(counted.std() or 1)
        targets = np.where(weights > 0, (scores - mean) / spread, 0).astype(np.float32)
        return self._fit(texts, targets, weights, n_outputs=1)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Score text pairs.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n,)
            The scores, inside `score_range_`.
        """
        standardized = self._pair_outputs(X)[:, 0]
        mean, spread = self.score_scaling_
        return np.clip(standardized * spread + mean, *self.score_range_)


class TransformerClassifier(LabelsMixin, _PairTransformer):
    """Learn two or more labels of text pairs by fine-tuning a transformer that reads both texts.

    A saved model holds its weights, tokeniser and configuration, and loads offline. As a
    feature in a union, `fit_transform` gives out-of-fold probabilities. Needs the ``neural``
    and ``transformers`` extras.

    Parameters
    ----------
    model : str or path, default="cross-encoder/nli-deberta-v3-xsmall"
        The Hub name or folder of any encoder, such as BERT, RoBERTa or DeBERTa. Training starts
        from its classification head, if it has one. The default was trained on entailment only.
    truncate, n_frozen_layers, revision, learning_rate, max_epochs, batch_size, validation_fraction
        What to train and how, as in `TransformerRegressor`.
    patience, callbacks, precision, device, random_state, verbose
        When to stop, and how to run, as there.
    directional : bool, default=False
        Tell the two texts apart, as for a reference and an answer. Otherwise both orders
        are averaged, which makes the result symmetric and prediction half as fast.
    cv : int, default=3
        The number of folds in `fit_transform`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    config_, tokenizer_, weights_, history_
        As in `TransformerRegressor`.

    See Also
    --------
    ParaphraseClassifier : Far faster, and needs no download.
    TransformerRegressor : The same for scores.

    Examples
    --------
    >>> from sklearn_sts import TransformerClassifier
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 4
    >>> model = TransformerClassifier(max_epochs=1).fit(pairs, ["same", "different"] * 4)
    >>> model.predict([("He left.", "He went away."), ("He left.", "Tea is hot.")]).tolist()
    ['same', 'different']
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fine-tune a fresh copy of the model on labelled pairs.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their labels, of any type.
        sample_weight : array-like of shape (n,), default=None
            Each row's weight in the loss. A row of weight 0 has no effect.

        Returns
        -------
        self
            The fitted estimator.
        """
        texts = self._pairs_to_fit(X)
        labels, weights = self._learn_classes(
            y, sample_weight, len(texts) // 2, regressor="TransformerRegressor", strict=True
        )
        targets = np.searchsorted(self.classes_, labels).astype(np.int64)
        return self._fit(texts, targets, weights, n_outputs=len(self.classes_))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Estimate the probability of each label.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n, n_classes)
            In the order of `classes_`. Long training makes them overconfident.
        """
        outputs = self._pair_outputs(X)
        return np.asarray(softmax(outputs, axis=1)) if len(outputs) else outputs

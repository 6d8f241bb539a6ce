"""A pretrained transformer, fine-tuned on labelled Story Cloze items."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._cloze.base import CONTEXT, ClozeClassifier, check_answers, check_text_rows
from sklearn_sts._core.validation import check_not_empty, check_sample_weight
from sklearn_sts._encoders.fine_tuned_base import FineTunedEstimator


def _context_and_each_ending(items: NDArray[np.object_]) -> NDArray[np.object_]:
    """Map items (n, 4 + m) to pairs (n, m, 2)."""
    contexts = np.array([" ".join(item[:CONTEXT]) for item in items], dtype=object)
    return np.stack(np.broadcast_arrays(contexts[:, None], items[:, CONTEXT:]), axis=2)


@dataclass(eq=False, repr=False, kw_only=True)
class TransformerClozeClassifier(ClozeClassifier, FineTunedEstimator):
    """Choose a story's ending by fine-tuning a transformer on labelled items.

    The model reads the context beside each ending in turn, so the order of the endings does
    not matter. A saved model holds its weights, tokeniser and configuration, and loads
    offline. Needs the ``neural`` and ``transformers`` extras.

    Parameters
    ----------
    model : str or path, default="cross-encoder/nli-deberta-v3-xsmall"
        The Hub name or folder of any encoder, such as BERT, RoBERTa or DeBERTa. Training starts
        from its classification head, if it has one. The default was trained on entailment only.
    truncate, n_frozen_layers, revision, learning_rate, max_epochs, batch_size, validation_fraction
        What to train and how, as in `TransformerRegressor`. The default is one epoch.
    patience, callbacks, precision, device, random_state, verbose
        When to stop, and how to run, as there.

    Attributes
    ----------
    classes_ : ndarray
        The possible answers in the training items, from 0.
    config_, tokenizer_, weights_, history_
        As in `TransformerRegressor`.

    See Also
    --------
    RNNClozeClassifier : Far faster, and learns from stories without labels.
    TransformerClassifier : The same for pairs of texts.

    Examples
    --------
    >>> from sklearn_sts import TransformerClozeClassifier
    >>> bread = ["Ann was hungry.", "She found flour.", "She baked bread.", "It smelled good."]
    >>> items = [[*bread, "She hated the smell.", "She ate it."]]
    >>> model = TransformerClozeClassifier().fit(items, [1])
    >>> car = ["Bo had a car.", "It broke down.", "He called a garage.", "They came."]
    >>> model.predict([[*car, "They mended the car.", "Bo never had a car."]])
    array([0])
    """

    _averages_pairs = False

    max_epochs: int = 1

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Fine-tune a fresh copy of the model on labelled items.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 4 + m)
            Four sentences and two or more endings a row.
        y : array-like of shape (n,)
            The place of each right ending among the candidates, from 0.
        sample_weight : array-like of shape (n,), default=None
            Each row's weight in the loss. A row of weight 0 has no effect.
        X_val, y_val : labelled items, default=None
            These choose the best epoch, in place of a held-out share.

        Returns
        -------
        self
            The fitted estimator.
        """
        items = check_text_rows(X, CONTEXT + 2)
        check_not_empty(len(items))
        answers, weights = check_answers(y, items), check_sample_weight(sample_weight, len(items))
        rng = self._start_training()
        self._forget_fit()
        network = self._load_pretrained(rng)
        examples = self._examples(_context_and_each_ending(items), answers, weights)
        if X_val is None and y_val is None:
            train, valid = self._hold_out(examples, rng)
        else:
            held = check_text_rows(X_val, CONTEXT + 2)
            held_answers = check_answers(y_val, held, "y_val")
            train = examples
            valid = self._examples(_context_and_each_ending(held), held_answers, np.ones(len(held)))
        self.classes_ = np.arange(items.shape[1] - CONTEXT)
        self.temperature_ = 1.0  # The scores were trained as log odds.
        self._tune(network, 1, train, valid, rng)
        return self

    def _score_rows(self, items: NDArray[np.object_]) -> NDArray[np.float64]:
        return self._outputs(_context_and_each_ending(items))

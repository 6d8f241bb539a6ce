"""The untrained Story Cloze baseline."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._cloze.base import CONTEXT
from sklearn_sts._cloze.vector_base import VectorClozeClassifier
from sklearn_sts._core.validation import check_choice
from sklearn_sts._features.cosine import pair_cosines


class CosineClozeClassifier(VectorClozeClassifier):
    """Choose the ending whose vector is nearest to the context's. Only the encoder is fitted.

    Parameters
    ----------
    encoder : transformer or str, default=None
        Any transformer of flat texts, or a Hub name or folder, for when the input is text; None
        is `SIFTransformer`. Leave it at None after an encoder in a Pipeline.
    context : {"mean", "last"}, default="mean"
        Compare with the mean of the four sentence vectors, or with the last alone.

    Attributes
    ----------
    encoder_ : transformer or None
        The fitted encoder, or None if the input was vectors.
    classes_ : ndarray
        The possible answers, from 0.

    See Also
    --------
    RNNClozeClassifier : Learns from unlabelled stories.

    Examples
    --------
    >>> from sklearn_sts import CosineClozeClassifier
    >>> context = ["Ann was hungry.", "She found flour.", "She baked bread.", "It smelled good."]
    >>> items = [[*context, "The car broke down.", "She ate the bread."]]
    >>> CosineClozeClassifier().fit(items).predict(items)
    array([1])
    """

    def __init__(self, encoder: Any = None, *, context: str = "mean") -> None:
        self.encoder = encoder
        self.context = context

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the encoder, if the input is text.

        Parameters
        ----------
        X : texts of shape (n, k), or vectors of shape (n, k, d)
            Stories (k = 5) or items (k >= 6).
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        check_choice(self.context, "context", ["mean", "last"])
        self._fit_encoder(X)
        # Cosines differ by tenths, which a plain softmax would flatten to about one half.
        self.temperature_ = 0.1
        return self

    def _expected(self, context: NDArray[Any]) -> NDArray[np.float64]:
        sentences = context if self.context == "mean" else context[:, -1:]
        return np.asarray(sentences.mean(axis=1, dtype=np.float64))

    def _scores(self, items: NDArray[Any]) -> NDArray[np.float64]:
        expected = self._expected(items[:, :CONTEXT])
        endings = items[:, CONTEXT:].swapaxes(0, 1)
        return np.column_stack(
            [pair_cosines(np.stack([expected, ending], axis=1)) for ending in endings]
        )

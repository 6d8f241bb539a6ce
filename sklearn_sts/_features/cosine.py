"""The cosine between the two texts of each pair."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from sklearn_sts._core.batching import spans
from sklearn_sts._core.estimator import PairEstimator, name_array
from sklearn_sts._core.groups import as_vector_groups, check_finite_rows, encode_flat, fit_encoder
from sklearn_sts._core.validation import check_numbers, check_pairs, check_sample_weight
from sklearn_sts._encoders.pretrained import unfitted_encoder
from sklearn_sts.metrics import pearson

# Enough to keep an encoder's threads busy, while a block's vectors take tens of megabytes.
_TEXTS_PER_BLOCK = 32_768
# Past these, a squared length in float32 loses digits or overflows.
_LEAST_SQUARE, _MOST_SQUARE = 1e-30, 1e30


def _cosines(dots: NDArray[Any], first_squares: Any, second_squares: Any) -> NDArray[np.float64]:
    norms = np.sqrt(first_squares * second_squares)
    cosines = np.clip(dots / np.where(norms, norms, 1), -1, 1)
    return np.where(np.isfinite(norms), cosines, np.nan)


@np.errstate(all="ignore")
def pair_cosines(pairs: NDArray[Any]) -> NDArray[np.float64]:
    """Return the cosine of each pair of vectors in (n, 2, d); 0 against a zero vector."""
    pairs = np.ascontiguousarray(pairs, np.float32 if pairs.dtype == np.float32 else np.float64)
    squares = np.vecdot(pairs, pairs).astype(np.float64)
    cosines = _cosines(np.vecdot(pairs[:, 0], pairs[:, 1]), *squares.T)
    extreme = ((squares < _LEAST_SQUARE) | (squares > _MOST_SQUARE)).any(axis=1)
    if pairs.dtype == np.float32 and extreme.any():
        cosines[extreme] = pair_cosines(pairs[extreme].astype(np.float64))
    return cosines


def _interleaved_cosines(vectors: Any) -> NDArray[np.float64]:
    if not sparse.issparse(vectors):
        return pair_cosines(vectors.reshape(-1, 2, vectors.shape[1]))
    a, b = vectors[0::2].astype(np.float64), vectors[1::2].astype(np.float64)
    return _cosines((a * b).sum(axis=1), (a * a).sum(axis=1), (b * b).sum(axis=1))


class PairCosine(TransformerMixin, PairEstimator):
    """Score each pair by the cosine of its two vectors, as a last step or as a feature.

    The cosine against a zero vector, such as that of an empty text, is 0.

    Parameters
    ----------
    encoder : transformer or str, default=None
        Any transformer of flat texts, dense or sparse, or a Hub name or folder; a clone is fitted
        on both sides of the pairs. With None, the input is an encoder's output, (n, 2, d).

    Attributes
    ----------
    encoder_ : transformer
        The fitted encoder, if one was given.

    See Also
    --------
    SIFTransformer : The fastest encoder.
    SimilarityRegressor : Learns a score from labelled pairs, and takes this as a feature.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_sts import PairCosine, SIFTransformer
    >>> pairs = [("A cat sleeps.", "A kitten is napping."), ("A cat sleeps.", "Stocks fell.")]
    >>> model = make_pipeline(SIFTransformer(), PairCosine()).fit(pairs)
    >>> near, far = model.predict(pairs)
    >>> bool(near > 0.5 > far)
    True
    """

    def __init__(self, encoder: Any = None) -> None:
        self.encoder = encoder

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the encoder, if there is one.

        Parameters
        ----------
        X : texts of shape (n, 2), or vectors of shape (n, 2, d)
            Pairs of texts if there is an encoder, and otherwise pairs of vectors.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        if self.encoder is None:
            self._forget_fit()
            self._vector_pairs(X)
        else:
            texts = self._pairs_to_fit(X)
            self.encoder_ = fit_encoder(unfitted_encoder(self.encoder), texts)
        return self

    @staticmethod
    def _vector_pairs(X: Any) -> NDArray[Any]:
        pairs = as_vector_groups(X)
        if pairs is None or pairs.shape[1] != 2:
            found = getattr(X if pairs is None else pairs, "shape", type(X).__name__)
            raise ValueError(
                f"PairCosine() takes pairs of vectors shaped (n, 2, d), got {found}. For pairs "
                "of texts, put an encoder before it or use PairCosine(encoder=SIFTransformer())."
            )
        return pairs

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return the cosine of each pair.

        Parameters
        ----------
        X : texts of shape (n, 2), or vectors of shape (n, 2, d)
            Pairs of texts if there is an encoder, and otherwise pairs of vectors.

        Returns
        -------
        ndarray of shape (n,)
            Cosines, from -1 to 1.
        """
        if self.encoder is None:
            cosines = pair_cosines(self._vector_pairs(X))
        else:
            self._check_fitted("encoder_")
            texts = check_pairs(X)
            cosines = np.empty(len(texts) // 2)
            for rows in spans(0, len(cosines), _TEXTS_PER_BLOCK // 2):
                vectors = encode_flat(self.encoder_, texts[2 * rows.start : 2 * rows.stop])
                cosines[rows] = _interleaved_cosines(vectors)
        check_finite_rows(cosines)
        return cosines

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return the cosines, for scorers that rank, such as ROC AUC (from scikit-learn 1.9)."""
        return self.predict(X)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the cosines as one column, of shape (n, 1)."""
        return self.predict(X)[:, None]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return Pearson's r between the cosines and the gold scores.

        Parameters
        ----------
        X : texts of shape (n, 2), or vectors of shape (n, 2, d)
            Pairs of texts if there is an encoder, and otherwise pairs of vectors.
        y : array-like of shape (n,)
            The gold scores.
        sample_weight : array-like of shape (n,), default=None
            How much each pair counts. None counts all alike.

        Returns
        -------
        float
            The correlation.
        """
        cosines = self.predict(X)
        if sample_weight is None:
            return pearson(y, cosines)
        weights = check_sample_weight(sample_weight, len(cosines))
        both = np.array([check_numbers(y, "y", len(cosines)), cosines])
        if not np.ptp(both[:, weights > 0], axis=1).all():  # No weights help a constant.
            return pearson(*both[:, weights > 0])
        covariance = np.cov(both, aweights=weights, ddof=0)
        return float(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output column."""
        return name_array(["cosine"])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.string = self.encoder is not None
        tags.input_tags.three_d_array = self.encoder is None
        return tags

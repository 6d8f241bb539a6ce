"""What all encoders share: flat or grouped input, and array or frame output."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from sklearn_sts._core.estimator import Estimator, name_array
from sklearn_sts._core.groups import slot_names, to_frame
from sklearn_sts._core.validation import Texts, check_choice, check_not_empty, check_texts
from sklearn_sts._vectors.pooling import Floats


# scikit-learn's own output wrapper cannot take three dimensions, so it is switched off.
class Encoder(TransformerMixin, Estimator, ABC, auto_wrap_output_keys=None):
    """Maps texts (n,) to vectors (n, d), and groups (n, k) to (n, k, d)."""

    _output_library: str | None = None
    n_features_out_: int

    @abstractmethod
    def _fit(self, texts: Texts, y: Any) -> None:
        """Learn from the texts, and set `n_features_out_`."""

    @abstractmethod
    def _encode(self, texts: list[str]) -> Floats:
        """Return one row per text."""

    def _fit_encode(self, texts: Texts, y: Any) -> Floats:
        self._fit(texts, y)
        return self._encode(texts.flat)

    def _start_fit(self, X: Any) -> Texts:
        texts = check_texts(X)
        check_not_empty(texts.n_rows)
        self._forget_fit()
        self._group_size = texts.width
        return texts

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit on texts of shape (n,), or on all the texts of groups of shape (n, k)."""
        self._fit(self._start_fit(X), y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, then return the vectors of the same texts."""
        texts = self._start_fit(X)
        return self._shape_output(self._fit_encode(texts, y), texts.width, X)

    def transform(self, X: Any) -> Any:
        """Encode texts.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n,) or (n, k)
            Texts, or groups of texts such as pairs; k may differ from that in `fit`.

        Returns
        -------
        ndarray of float32, of shape (n, d) or (n, k, d)
            The vectors. Under pandas or polars output, groups have k * d columns.
        """
        self._check_fitted("n_features_out_")
        flat, width = check_texts(X)
        if not flat:
            return self._shape_output(np.empty((0, self.n_features_out_), np.float32), width, X)
        return self._shape_output(self._encode(flat), width, X)

    def _names(self, width: int) -> list[str]:
        prefix = type(self).__name__.lower()
        return slot_names([f"{prefix}{index}" for index in range(self.n_features_out_)], width)

    def _shape_output(self, vectors: Floats, width: int, X: Any) -> Any:
        if width > 1:
            vectors = vectors.reshape(-1, width, vectors.shape[1])
        library = self._output_library or get_config()["transform_output"]
        return (
            vectors if library == "default" else to_frame(library, vectors, self._names(width), X)
        )

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output columns, for as many texts per row as in `input_features` or `fit`."""
        self._check_fitted("n_features_out_")
        width = self._group_size if input_features is None else len(input_features)
        return name_array(self._names(width))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose "default", "pandas" or "polars" output."""
        if transform is not None:
            check_choice(transform, "transform", ["default", "pandas", "polars"])
            self._output_library = transform
        return self

    def __sklearn_clone__(self) -> Self:
        copy: Self = super().__sklearn_clone__()
        return copy.set_output(transform=self._output_library)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_out_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

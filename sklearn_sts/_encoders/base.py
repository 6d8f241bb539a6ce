"""What all encoders share: flat or grouped input, and array or frame output."""

import importlib
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from sklearn_sts._core.estimator import Estimator, name_array
from sklearn_sts._core.groups import refuse_column_transformer
from sklearn_sts._core.validation import Texts, check_choice, check_not_empty, check_texts
from sklearn_sts._vectors.pooling import Floats


# scikit-learn's own output wrapper cannot take three dimensions, so it is switched off.
class Encoder(TransformerMixin, Estimator, auto_wrap_output_keys=None):
    """Base class for estimators that map texts to vectors.

    Write `encode_texts`, and `fit_texts` if there is anything to learn. Both get a plain list
    of strings. The base class checks the input, accepts lists, arrays and frames, maps groups
    of shape (n, k) to vectors of shape (n, k, d), names the columns and supports `set_output`.

    As in all of scikit-learn, ``__init__`` only stores its parameters, and the names of
    learned attributes end in an underscore. A `functools.cached_property` is not saved with
    the model and is forgotten at each fit, which suits handles and caches.

    Attributes
    ----------
    n_features_out_ : int
        The length of each vector.

    See Also
    --------
    SIFTransformer : The fastest encoder.
    PairCosine : Compares pairs of texts by any encoder's vectors.

    Examples
    --------
    >>> class LetterCounts(Encoder):
    ...     def fit_texts(self, texts, y):
    ...         self.letters_ = sorted(set("".join(texts)))
    ...
    ...     def encode_texts(self, texts):
    ...         return [[text.count(letter) for letter in self.letters_] for text in texts]
    >>> LetterCounts().fit_transform(["baa", "cab"])
    array([[2., 1., 0.],
           [1., 1., 1.]], dtype=float32)
    """

    _output_library: str | None = None
    n_features_out_: int

    def fit_texts(self, texts: list[str], y: Any) -> None:
        """Learn from the training texts; `fit` calls this. By default it does nothing.

        Parameters
        ----------
        texts : list of str
            One text or more. Groups are flattened row by row.
        y : array-like of shape (n,) or None
            The target that was passed to `fit`, with one value for each text or group.
        """

    def encode_texts(self, texts: list[str]) -> ArrayLike:
        """Compute the vectors; `transform` calls this, and a subclass must write it.

        Parameters
        ----------
        texts : list of str
            One text or more, which may be empty strings.

        Returns
        -------
        array-like of shape (len(texts), d)
            Dense vectors, each of which depends on its own text alone.
        """
        raise NotImplementedError(f"{type(self).__name__} must define encode_texts(texts).")

    def _fit(self, texts: Texts, y: Any) -> None:
        """Learn, and set `n_features_out_`. An encoder that learns from pairs overrides this."""
        self.fit_texts(texts.flat, y)
        if not self.__sklearn_is_fitted__():
            self.n_features_out_ = self._encode(texts.flat[:1]).shape[1]

    def _encode(self, texts: list[str]) -> Floats:
        vectors = np.asarray(self.encode_texts(texts), dtype=np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise ValueError(
                f"{type(self).__name__}.encode_texts must return one row for each text, but "
                f"gave shape {vectors.shape} for {len(texts)} texts."
            )
        if vectors.shape[1] != getattr(self, "n_features_out_", vectors.shape[1]):
            raise ValueError(
                f"{type(self).__name__}.encode_texts gave {vectors.shape[1]} values for each "
                f"text, but {self.n_features_out_} in fit."
            )
        return vectors

    def _fit_encode(self, texts: Texts, y: Any) -> Floats:
        """Fit and encode. An encoder overrides this if it can do both in one pass."""
        self._fit(texts, y)
        return self._encode(texts.flat)

    def _start_fit(self, X: Any) -> Texts:
        texts = check_texts(X)
        check_not_empty(texts.n_rows)
        self._forget_fit()
        self._group_size = texts.width
        return texts

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the encoder.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n,) or (n, k)
            Texts, or groups of texts such as pairs.
        y : array-like of shape (n,), default=None
            Ignored, except by encoders that learn from labels.

        Returns
        -------
        self
            The fitted encoder.
        """
        self._fit(self._start_fit(X), y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit the encoder as `fit` does, and encode the same texts as `transform` does."""
        texts = self._start_fit(X)
        if texts.width > 1 and self._library() == "default":
            refuse_column_transformer(self, texts.width)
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
        name = type(self).__name__.lower()
        prefixes = [name] if width == 1 else [f"text{number}_{name}" for number in range(width)]
        return [f"{prefix}{index}" for prefix in prefixes for index in range(self.n_features_out_)]

    def _library(self) -> str:
        return self._output_library or get_config()["transform_output"]

    def _shape_output(self, vectors: Floats, width: int, X: Any) -> Any:
        library = self._library()
        if library == "default":
            return vectors if width == 1 else vectors.reshape(-1, width, vectors.shape[1])
        module, names = importlib.import_module(library), self._names(width)
        rows = vectors.reshape(-1, len(names))
        if library == "polars":
            return module.DataFrame(rows, schema=names, orient="row")
        index = X.index if isinstance(X, module.DataFrame | module.Series) else None
        return module.DataFrame(rows, index=index, columns=names, copy=False)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output columns.

        Parameters
        ----------
        input_features : sequence of str, default=None
            Only its length counts, as the number of texts in a row. None means as in `fit`.

        Returns
        -------
        ndarray of str
            The names. Those of groups start with ``text0_``, ``text1_`` and so on.
        """
        self._check_fitted("n_features_out_")
        width = self._group_size if input_features is None else len(input_features)
        return name_array(self._names(width))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make the output an array ("default") or a "pandas" or "polars" frame; None keeps it."""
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

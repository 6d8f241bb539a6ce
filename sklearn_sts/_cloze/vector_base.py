"""What the Story Cloze classifiers on sentence vectors share: text or vectors in, by blocks."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_sts._cloze.base import CONTEXT, ClozeClassifier, check_text_rows, check_width
from sklearn_sts._core.batching import spans
from sklearn_sts._core.groups import as_vector_groups, check_finite_rows, encode_flat, fit_encoder
from sklearn_sts._core.validation import check_not_empty
from sklearn_sts._encoders.pretrained import unfitted_encoder
from sklearn_sts._encoders.sif import SIFTransformer

# 8 MB of float32: cheap to copy, and enough texts for an encoder to share among its threads.
_VALUES_PER_BLOCK = 2_000_000


class VectorClozeClassifier(ClozeClassifier):
    """Takes (n, k, d) vectors, or (n, k) texts that its own encoder turns into those."""

    encoder: Any

    @abstractmethod
    def _expected(self, context: NDArray[Any]) -> NDArray[np.float64]:
        """Return the vector that each context's vectors point to."""

    @abstractmethod
    def _scores(self, items: NDArray[Any]) -> NDArray[np.float64]:
        """Return the score of each ending, of shape (n, m), given the items' vectors."""

    def _defaults(self) -> dict[str, Any]:
        return {"encoder": SIFTransformer()}

    def _fit_encoder(self, X: Any) -> NDArray[Any]:
        """Start a fit: fit the encoder if X is text, and return the checked rows."""
        self._forget_fit()
        rows = as_vector_groups(X)
        if rows is None:
            rows = check_text_rows(X, CONTEXT + 1)
            check_not_empty(len(rows))
            encoder = SIFTransformer() if self.encoder is None else unfitted_encoder(self.encoder)
            self.encoder_ = fit_encoder(encoder, rows.ravel().tolist())
        elif self.encoder is None:
            check_not_empty(len(check_width(rows, CONTEXT + 1)))
            self.encoder_ = None
        else:
            raise ValueError(
                f"With encoder=, X must be text, but it is vectors of shape {rows.shape}."
            )
        self.n_dimensions_ = self._vectors(rows[:1]).shape[2]
        self.classes_ = np.arange(max(2, rows.shape[1] - CONTEXT))
        return rows

    def _check_rows(self, X: Any, min_width: int) -> NDArray[Any]:
        groups = as_vector_groups(X)
        if groups is None:
            if self.encoder_ is None:
                raise ValueError(
                    "This model was fitted on vectors, so it needs vectors of shape (n, k, d). "
                    "To pass text, give it encoder= in place of an encoder before it."
                )
            return check_text_rows(X, min_width)
        if groups.shape[2] != self.n_dimensions_:
            raise ValueError(
                f"Expected vectors of {self.n_dimensions_} dimensions, got {groups.shape[2]}."
            )
        return check_width(groups, min_width)

    def _vectors(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Encode checked rows, unless they are vectors already."""
        if rows.ndim == 3:
            return rows
        vectors = encode_flat(self.encoder_, rows.ravel().tolist(), dense=True)
        return np.asarray(vectors.reshape(*rows.shape, -1))

    def _blocks(self, rows: NDArray[Any]) -> list[slice]:
        return spans(0, len(rows), 1 + _VALUES_PER_BLOCK // (rows.shape[1] * self.n_dimensions_))

    def _by_block(
        self, function: Callable[[NDArray[Any]], NDArray[Any]], rows: NDArray[Any], n_columns: int
    ) -> NDArray[np.float64]:
        """Apply a function of vectors to checked rows, holding one block's vectors at a time."""
        out = np.empty((len(rows), n_columns))
        for block in self._blocks(rows):
            try:
                vectors = self._vectors(rows[block])
            except ValueError as error:
                error.add_note(
                    f"The encoder was given the texts of rows {block.start} to {block.stop - 1} "
                    "as one list."
                )
                raise
            check_finite_rows(vectors, block.start)
            out[block] = function(vectors)
        return out

    def _score_rows(self, items: NDArray[Any]) -> NDArray[np.float64]:
        return self._by_block(self._scores, items, items.shape[1] - CONTEXT)

    def predict_next(self, X: Any) -> NDArray[np.float64]:
        """Return the next-sentence vector that each row's first four texts point to, (n, d)."""
        check_is_fitted(self)
        context = self._check_rows(X, min_width=CONTEXT)[:, :CONTEXT]
        return self._by_block(self._expected, context, self.n_dimensions_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.target_tags.required = False
        return tags

"""The base of every estimator whose rows are pairs of texts."""

from typing import Any

from sklearn.utils.validation import validate_data

from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.validation import check_not_empty, check_pairs


class PairEstimator(Estimator):
    """Checks pairs, and hands them on interleaved: first, second, first, ..."""

    def _pairs_to_fit(self, X: Any) -> list[str]:
        texts = check_pairs(X)
        check_not_empty(len(texts))
        self._forget_fit()
        if hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)
        self.n_features_in_ = 2
        return texts

    def _pairs_to_score(self, X: Any) -> list[str]:
        texts = check_pairs(X)
        # Columns count by position, so their names matter only where a swap changes the result.
        if hasattr(X, "columns") and "feature_names_in_" in vars(self) and self._order_matters():
            validate_data(self, X, skip_check_array=True, reset=False)
        return texts

    def _order_matters(self) -> bool:
        return bool(getattr(self, "directional", False))

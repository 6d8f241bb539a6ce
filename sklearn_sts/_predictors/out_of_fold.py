"""Using a supervised pair model as a feature of another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import TransformerMixin, is_classifier
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.utils.validation import check_is_fitted

from sklearn_sts._core.estimator import name_array
from sklearn_sts._core.validation import check_pairs


class OutOfFoldMixin(TransformerMixin):
    """Gives predictions as columns; in training, from models that did not see the row."""

    _column_name: str
    cv: int
    random_state: int | np.random.RandomState | None

    def get_feature_names_out(self: Any, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns of `transform`."""
        if not is_classifier(self):
            return name_array([self._column_name])
        check_is_fitted(self)
        return name_array([f"{self._column_name}_{label}" for label in self.classes_[1:]])

    def transform(self: Any, X: Any) -> NDArray[np.float64]:
        """Return the predictions as columns.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n, 1) or (n, n_classes - 1)
            A regressor's score, or a classifier's probability of each class but the first.
        """
        if is_classifier(self):
            return np.asarray(self.predict_proba(X)[:, 1:])
        return np.asarray(self.predict(X)[:, None])

    def fit_transform(self: Any, X: Any, y: Any, **fit_params: Any) -> NDArray[np.float64]:
        """Fit on all pairs, and return for each the prediction of a model that did not see it.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their scores or labels.
        **fit_params
            Passed to each of the ``cv + 1`` calls of `fit`.

        Returns
        -------
        ndarray of shape (n, 1) or (n, n_classes - 1)
            The columns of `transform`.
        """
        splitter = StratifiedKFold if is_classifier(self) else KFold
        folds = splitter(self.cv, shuffle=True, random_state=self.random_state)
        self.fit(X, y, **fit_params)
        pairs, y = np.array(check_pairs(X), dtype=object).reshape(-1, 2), np.ravel(y)
        method = "predict_proba" if is_classifier(self) else "predict"
        with config_context(enable_metadata_routing=False):  # These were routed here already.
            held_out = cross_val_predict(self, pairs, y, cv=folds, method=method, params=fit_params)
        if is_classifier(self):
            # A label that only rows of no weight carry is not among the classes.
            return np.asarray(held_out[:, np.isin(np.unique(y), self.classes_[1:])])
        return np.asarray(held_out[:, None])

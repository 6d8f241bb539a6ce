"""What the classifiers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from sklearn_sts._core.validation import check_classes, check_labels, check_sample_weight


class LabelsMixin(ClassifierMixin):
    """A classifier that predicts the most probable of its classes."""

    def _learn_classes(
        self, y: Any, sample_weight: Any, n_rows: int, **rules: Any
    ) -> tuple[NDArray[Any], NDArray[np.float64]]:
        """Set `classes_` from the rows that have any weight; return all labels and weights."""
        classes, places = check_labels(y, n_rows)
        labels, weights = classes[places], check_sample_weight(sample_weight, n_rows)
        self.classes_ = np.unique(labels[weights > 0])
        check_classes(self.classes_, **rules)
        return labels, weights

    def predict(self, X: Any) -> NDArray[Any]:
        """Label each row.

        Parameters
        ----------
        X : array-like
            The n rows, in the form that `fit` takes.

        Returns
        -------
        ndarray of shape (n,)
            The most probable of `classes_`.
        """
        places = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[places])

"""The bases of all estimators: stable pickles, tunable defaults, and pairs as input."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_sts._core.persistence import FORMAT_VERSION, PickledByPublicName, check_format_version
from sklearn_sts._core.validation import check_not_empty, check_pairs


class Estimator(BaseEstimator, metaclass=PickledByPublicName):
    """A text estimator whose `cached_property` values are run-time state, never saved."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _is_runtime_state(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if not self._is_runtime_state(key)}
        return {**state, "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_format_version")
        check_format_version(version, f"This {type(self).__name__}")
        self.__dict__.update(self._upgrade_from_v1(state) if version == 1 else state)

    def _upgrade_from_v1(self, state: dict[str, Any]) -> dict[str, Any]:
        """Return the state that makes today's class predict as a version 1 file did."""
        return state

    def _forget_fit(self) -> None:
        for name in list(vars(self)):
            if name.endswith("_") or self._is_runtime_state(name):
                delattr(self, name)

    def _check_fitted(self, attribute: str) -> None:
        # check_is_fitted builds the tags, which takes longer than encoding a sentence.
        if attribute not in vars(self):
            check_is_fitted(self, attribute)

    def _defaults(self) -> dict[str, Any]:
        """Return the sub-estimators that parameters left at None stand for."""
        return {}

    def _sub_estimator(self, name: str) -> Any:
        """Return an unfitted copy of a sub-estimator, or of its default."""
        given = getattr(self, name)
        return self._defaults()[name] if given is None else clone(given)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters, with those of default sub-estimators if `deep`."""
        params: dict[str, Any] = super().get_params(deep)
        if not deep:
            return params
        for name, default in self._defaults().items():
            if params[name] is None:
                params |= {f"{name}__{key}": value for key, value in default.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters; a nested name also reaches a default sub-estimator."""
        super().set_params(**{key: value for key, value in params.items() if "__" not in key})
        nested = {key: value for key, value in params.items() if "__" in key}
        for name, default in self._defaults().items():
            if getattr(self, name) is None and any(key.startswith(f"{name}__") for key in nested):
                setattr(self, name, default)
        super().set_params(**nested)
        return self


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


def name_array(names: list[str]) -> NDArray[np.object_]:
    """Return feature names in the container that scikit-learn expects."""
    return np.asarray(names, dtype=object)

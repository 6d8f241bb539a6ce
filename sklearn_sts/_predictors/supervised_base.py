"""What the supervised models share: running their features, and explaining a prediction."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline, make_union
from sklearn.utils import Bunch, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_sts._core.estimator import PairEstimator
from sklearn_sts._features.base import Columns
from sklearn_sts._features.context_alignment import ContextAlignment
from sklearn_sts._features.cosine import PairCosine
from sklearn_sts._features.mismatch import LexicalMismatch
from sklearn_sts._features.overlap import UnigramOverlap
from sklearn_sts._features.spelling import SpellingOverlap
from sklearn_sts._features.union import Parts, fit_parts, in_v1_order, split_union, transform_parts
from sklearn_sts._features.vector_alignment import Alignment, VectorAlignment
from sklearn_sts._predictors.anchors import (
    MIN_ROWS,
    Targets,
    anchor_rows,
    label_targets,
    score_targets,
)
from sklearn_sts._predictors.explanation import Scorer, explain_pair
from sklearn_sts._predictors.nystroem import NystroemClassifier, NystroemRegressor

_OWN_FINALS = (NystroemRegressor, NystroemClassifier)


def _fit_weighted(final: Any, columns: Columns, y: NDArray[Any], weights: Any) -> Any:
    """Give the weights to the steps that requested them, or else to the last step."""
    is_routed = get_config()["enable_metadata_routing"]
    if is_routed and get_routing_for_object(final).consumes("fit", ["sample_weight"]):
        return final.fit(columns, y, sample_weight=weights)
    prefix, last = "", final
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        prefix += f"{name}__"
    with config_context(enable_metadata_routing=False):
        return final.fit(columns, y, **{f"{prefix}sample_weight": weights})


def _takes_nan(final: Any) -> bool:
    # A pipeline may impute, and its tags do not say so; its steps make their own checks.
    return isinstance(final, Pipeline) or get_tags(final).input_tags.allow_nan


@dataclass(eq=False, repr=False)
class PairPredictor(PairEstimator, ABC):
    """Fits pair features, and a final estimator on their columns."""

    features: Any = None
    final_estimator: Any = None
    _: KW_ONLY
    extra_features: Any = None
    vectors: Any = "builtin"
    directional: bool = False

    @abstractmethod
    def predict(self, X: Any) -> NDArray[Any]:
        """Return one prediction per pair."""

    def _defaults(self) -> dict[str, Any]:
        # `vectors` and `directional` are left to `_apply_settings`: a nested parameter turns these
        # defaults into the user's own features, which would keep the values of that moment.
        static = VectorAlignment(), LexicalMismatch(), UnigramOverlap(), SpellingOverlap()
        return {"features": make_union(*static, ContextAlignment())}

    def _apply_settings(self, feature: Any) -> None:
        """Pass `directional` and `vectors` on, at any depth; a frozen estimator lists neither."""
        params = feature.get_params()
        for key, value in params.items():
            path, _, name = key.rpartition("__")
            if name == "directional" and self.directional:
                feature.set_params(**{key: True})
            is_aligner = isinstance(params.get(path, feature), VectorAlignment)
            if name == "vectors" and is_aligner and isinstance(value, str) and value == "builtin":
                feature.set_params(**{key: self.vectors})

    def _unfitted_features(self) -> Parts:
        features = split_union(self._sub_estimator("features"))
        if self.extra_features is not None:
            extras = split_union(self._sub_estimator("extra_features"))
            features += [(f"extra_{name}".rstrip("_"), feature) for name, feature in extras]
        for _, feature in features:
            self._apply_settings(feature)
        return features

    def _fit(self, texts: list[str], y: NDArray[Any], final: Any, weights: Any) -> None:
        """Fit on the rows of positive weight; `weights` is None or already checked."""
        n_rows = len(y)
        if weights is not None:
            rows = np.flatnonzero(weights)
            texts = [texts[2 * row + side] for row in rows.tolist() for side in (0, 1)]
            y, weights = y[rows], weights[rows]
        self.features_ = self._unfitted_features()
        try:
            columns = fit_parts(self.features_, texts, y, allow_nan=_takes_nan(final))
        except ValueError as error:
            if len(y) < n_rows:
                error.add_note("Rows are numbered without those of weight 0.")
            raise
        if type(final) in _OWN_FINALS and (targets := self._anchor_targets(columns, y)):
            made, made_y = anchor_rows(texts, targets)
            columns = np.vstack([columns, transform_parts(self.features_, made)])
            y = np.concatenate([y, np.array(made_y, dtype=y.dtype)])
            if weights is not None:
                weights = np.concatenate([weights, np.full(len(made_y), weights.mean())])
        self.final_estimator_ = (
            final.fit(columns, y) if weights is None else _fit_weighted(final, columns, y, weights)
        )

    def _anchor_targets(self, columns: Columns, y: NDArray[Any]) -> Targets | None:
        """Return the targets of the made-up rows, if the features can tell those rows apart."""
        named = dict(zip(self._column_names(columns.shape[1]), columns.T, strict=True))
        likeness, conflict = (
            named.get(f"contextalignment__{key}") for key in ("cosine", "conflict")
        )
        if likeness is None or conflict is None or len(y) < MIN_ROWS:
            return None
        if is_classifier(self):
            return label_targets(y, likeness, conflict)
        return score_targets(y, likeness, self.directional)

    def _column_names(self, n_columns: int) -> list[str]:
        try:
            return [
                f"{name}__{column}" if name else column
                for name, feature in self.features_
                for column in feature.get_feature_names_out()
            ]
        except AttributeError:  # A transformer that does not name its columns.
            return [f"x{index}" for index in range(n_columns)]

    def _final_output(self, X: Any, method: str) -> NDArray[Any]:
        """Return what a method of the final estimator makes of the pairs' columns."""
        self._check_fitted("final_estimator_")
        texts, final = self._pairs_to_score(X), self.final_estimator_
        if not texts:
            return np.empty(0)
        if type(final) in _OWN_FINALS:  # Known to be thread-safe.
            return transform_parts(self.features_, texts, finish=getattr(final, method))
        columns = transform_parts(self.features_, texts, allow_nan=_takes_nan(final))
        return np.asarray(getattr(final, method)(columns))

    def _order_matters(self) -> bool:
        # Of the features that have no such setting, only a cosine is known to be symmetric.
        return any(
            getattr(
                feature,
                "directional_",
                getattr(feature, "directional", not isinstance(feature, PairCosine)),
            )
            for _, feature in self.features_
        )

    def _upgrade_from_v1(self, state: dict[str, Any]) -> dict[str, Any]:
        if "features_" in state:
            state["features_"] = in_v1_order(state["features_"])
        return state

    def explain(self, first: str, second: str) -> Bunch:
        """Say what the prediction for one pair rests on.

        Parameters
        ----------
        first, second : str
            The two texts; for a grader, the reference and the answer.

        Returns
        -------
        Bunch
            - ``summary``: all of it in a few lines, to print.
            - ``prediction``: what `predict` gives.
            - ``matched``: the pairs of key words that mean about the same.
            - ``missing``, ``added``: the key words that only the first, or only the second, has.
            - ``conflicts``: (kind, words of the first, words of the second), where the kind is
              "negation", "opposites", "numbers" or "order".
            - ``effects``: each difference, with how much the score (for a classifier, the
              predicted label's probability) moved for it. This is found by undoing the
              difference and predicting again, so the effects need not add up.
            - ``features``: each column's value, by name.
            - ``alignment``: (word of the first, word of the second, cosine) for the words that
              are each other's nearest, with None opposite a word left over.
        """
        pair = [(first, second)]
        [prediction] = self.predict(pair).tolist()
        [values] = transform_parts(self.features_, [first, second], allow_nan=True).tolist()
        heading, score = self._explained_output(pair)
        alignment = self.align(first, second)
        return Bunch(
            **explain_pair((first, second), alignment, score, heading),
            prediction=prediction,
            features=dict(zip(self._column_names(len(values)), values, strict=True)),
            alignment=alignment.links(),
        )

    @abstractmethod
    def _explained_output(self, pair: list[tuple[str, str]]) -> tuple[str, Scorer]:
        """Return the pair's prediction in words, and the function whose value `explain` follows."""

    def align(self, first: str, second: str) -> Alignment:
        """Compare every word of one text with every word of another, as `VectorAlignment` does."""
        self._check_fitted("final_estimator_")
        aligners = (
            feature for _, feature in self.features_ if isinstance(feature, VectorAlignment)
        )
        aligner = next(aligners, None) or VectorAlignment(self.vectors).fit([(first, second)])
        return aligner.align(first, second)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "final_estimator_")

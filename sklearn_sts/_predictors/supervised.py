"""Supervised similarity: pair features under a final estimator."""

import functools
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.pipeline import Pipeline, make_union
from sklearn.utils import Bunch, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_sts._core.pair_estimator import PairEstimator
from sklearn_sts._core.validation import (
    check_classes,
    check_labels,
    check_numbers,
    check_sample_weight,
)
from sklearn_sts._features.base import Columns
from sklearn_sts._features.context_alignment import ContextAlignment
from sklearn_sts._features.cosine import PairCosine
from sklearn_sts._features.mismatch import LexicalMismatch
from sklearn_sts._features.overlap import UnigramOverlap
from sklearn_sts._features.spelling import SpellingOverlap
from sklearn_sts._features.union import (
    Parts,
    fit_parts,
    in_v1_order,
    part_names,
    split_union,
    transform_parts,
)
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


class _PairPredictor(PairEstimator, ABC):
    def __init__(
        self,
        features: Any = None,
        final_estimator: Any = None,
        *,
        extra_features: Any = None,
        vectors: Any = "builtin",
        directional: bool = False,
    ) -> None:
        self.features = features
        self.final_estimator = final_estimator
        self.extra_features = extra_features
        self.vectors = vectors
        self.directional = directional

    @abstractmethod
    def predict(self, X: Any) -> NDArray[Any]:
        """Return one prediction per pair."""

    def _defaults(self) -> dict[str, Any]:
        # `vectors` and `directional` are left to `_apply_settings`: a nested parameter turns these
        # defaults into the user's own features, which would keep the values of that moment.
        static = VectorAlignment(), LexicalMismatch(), UnigramOverlap(), SpellingOverlap()
        return {"features": make_union(*static, ContextAlignment())}

    def _apply_settings(self, part: Any) -> None:
        """Pass `directional` and `vectors` on, at any depth; a frozen estimator lists neither."""
        params = part.get_params()
        for key, value in params.items():
            path, _, name = key.rpartition("__")
            if name == "directional" and self.directional:
                part.set_params(**{key: True})
            is_aligner = isinstance(params.get(path, part), VectorAlignment)
            if name == "vectors" and is_aligner and isinstance(value, str) and value == "builtin":
                part.set_params(**{key: self.vectors})

    def _unfitted_parts(self) -> Parts:
        parts = split_union(self._sub_estimator("features"))
        if self.extra_features is not None:
            extras = split_union(self._sub_estimator("extra_features"))
            parts += [(f"extra_{name}".rstrip("_"), part) for name, part in extras]
        for _, part in parts:
            self._apply_settings(part)
        return parts

    def _fit(self, texts: list[str], y: NDArray[Any], final: Any, weights: Any) -> None:
        """Fit on the rows of positive weight; `weights` is None or already checked."""
        n_rows = len(y)
        if weights is not None:
            rows = np.flatnonzero(weights)
            texts = [texts[2 * row + side] for row in rows.tolist() for side in (0, 1)]
            y, weights = y[rows], weights[rows]
        self.features_ = self._unfitted_parts()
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
            return part_names(self.features_)
        except AttributeError:  # A transformer that does not name its columns.
            return [f"x{index}" for index in range(n_columns)]

    @functools.cached_property
    def _allows_nan(self) -> bool:
        return _takes_nan(self.final_estimator_)

    def _columns(self, X: Any) -> Columns:
        self._check_fitted("final_estimator_")
        return transform_parts(self.features_, self._pairs_to_score(X), allow_nan=self._allows_nan)

    def _final_output(self, X: Any, method: str) -> NDArray[Any]:
        """Return what a method of the final estimator makes of the pairs' columns."""
        self._check_fitted("final_estimator_")
        texts, final = self._pairs_to_score(X), self.final_estimator_
        if not texts:
            return np.empty(0)
        if type(final) in _OWN_FINALS:  # Known to be thread-safe.
            return transform_parts(self.features_, texts, finish=getattr(final, method))
        columns = transform_parts(self.features_, texts, allow_nan=self._allows_nan)
        return np.asarray(getattr(final, method)(columns))

    def _order_matters(self) -> bool:
        # Of the features that have no such setting, only a cosine is known to be symmetric.
        return any(
            getattr(
                part, "directional_", getattr(part, "directional", not isinstance(part, PairCosine))
            )
            for _, part in self.features_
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
        values, [prediction] = self._columns(pair)[0].tolist(), self.predict(pair).tolist()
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
        aligners = (part for _, part in self.features_ if isinstance(part, VectorAlignment))
        aligner = next(aligners, None) or VectorAlignment(self.vectors).fit([(first, second)])
        return aligner.align(first, second)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "final_estimator_")


class SimilarityRegressor(RegressorMixin, _PairPredictor):
    """Learn similarity scores on any scale from labelled text pairs.

    Parameters
    ----------
    features : transformer, default=None
        Maps pairs to columns. None is a union of `VectorAlignment`, `LexicalMismatch`,
        `UnigramOverlap`, `SpellingOverlap` and `ContextAlignment`.
    final_estimator : regressor, default=None
        Maps the columns to scores. None is ``NystroemRegressor(gamma=0.5, n_landmarks=1000)``.
    extra_features : transformer, default=None
        Columns to add after those of `features`, such as ``PairCosine(PretrainedEncoder())``.
    vectors : str, path or WordVectors, default="builtin"
        The word vectors of every `VectorAlignment` among the features that has none of its own.
    directional : bool, default=False
        Tell the two texts apart, as for a reference and an answer, by setting `directional` on
        every feature that is not frozen. Otherwise the default features are symmetric.
    score_range : (float, float), default=None
        Predictions stay inside it. None is the range of the training scores.

    Attributes
    ----------
    features_ : list of (str, transformer)
        The fitted features.
    final_estimator_ : regressor
        The fitted final estimator.
    score_range_ : (float, float)
        The range in use.

    See Also
    --------
    ParaphraseClassifier : Learns labels in place of scores.
    similarity : A model of this kind that is already fitted.

    Examples
    --------
    >>> from sklearn_sts import SimilarityRegressor
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 10
    >>> model = SimilarityRegressor().fit(pairs, [5, 0] * 10)
    >>> model.predict(pairs[:2]).round()
    array([5., 0.])
    """

    def __init__(
        self,
        features: Any = None,
        final_estimator: Any = None,
        *,
        extra_features: Any = None,
        vectors: Any = "builtin",
        directional: bool = False,
        score_range: tuple[float, float] | None = None,
    ) -> None:
        super().__init__(
            features,
            final_estimator,
            extra_features=extra_features,
            vectors=vectors,
            directional=directional,
        )
        self.score_range = score_range

    def _defaults(self) -> dict[str, Any]:
        # With this many columns, a narrower kernel on more landmarks does better on validation.
        final = NystroemRegressor(gamma=0.5, n_landmarks=1000)
        return {**super()._defaults(), "final_estimator": final}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the features, then the final estimator on their columns.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their scores, on any scale.
        sample_weight : array-like of shape (n,), default=None
            How much each pair counts in the final estimator. A pair of weight 0 is left out.

        Returns
        -------
        self
            The fitted model.
        """
        texts = self._pairs_to_fit(X)
        scores = check_numbers(y, "y", len(texts) // 2)
        weights = check_sample_weight(sample_weight, len(scores))
        counted = scores[weights > 0]
        limits = (counted.min(), counted.max()) if self.score_range is None else self.score_range
        low, high = check_numbers(limits, "score_range", 2).tolist()
        if (outside := ((scores < low) | (scores > high)) & (weights > 0)).any():
            row = outside.argmax()
            raise ValueError(
                f"y is {scores[row]} at row {row}, outside score_range={self.score_range}."
            )
        self.score_range_ = low, high
        final = self._sub_estimator("final_estimator")
        self._fit(texts, scores, final, None if sample_weight is None else weights)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Score each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n,)
            Scores within `score_range_`.
        """
        scores = self._final_output(X, "predict")
        low, high = self.score_range_
        return np.asarray(np.minimum(np.maximum(scores, low), high))  # np.clip is slow to call.

    def _explained_output(self, pair: list[tuple[str, str]]) -> tuple[str, Scorer]:
        low, high = self.score_range_
        return f"Score: {self.predict(pair)[0]:.1f}, from {low:g} to {high:g}", self.predict


class ParaphraseClassifier(ClassifierMixin, _PairPredictor):
    """Learn labels of text pairs, such as "same" and "different", with calibrated probabilities.

    There may be any number of classes.

    Parameters
    ----------
    features : transformer, default=None
        Maps pairs to columns. None is a union of `VectorAlignment`, `LexicalMismatch`,
        `UnigramOverlap`, `SpellingOverlap` and `ContextAlignment`.
    final_estimator : classifier, default=None
        Maps the columns to labels. None is `NystroemClassifier`. One without `predict_proba`
        is wrapped in `CalibratedClassifierCV`.
    extra_features : transformer, default=None
        Columns to add after those of `features`, such as ``PairCosine(PretrainedEncoder())``.
    vectors : str, path or WordVectors, default="builtin"
        The word vectors of every `VectorAlignment` among the features that has none of its own.
    directional : bool, default=False
        Tell the two texts apart, as for a reference and an answer, by setting `directional` on
        every feature that is not frozen. Otherwise the default features are symmetric.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    features_ : list of (str, transformer)
        The fitted features.
    final_estimator_ : classifier
        The fitted final estimator.

    See Also
    --------
    SimilarityRegressor : Learns scores in place of labels.

    Examples
    --------
    >>> from sklearn_sts import ParaphraseClassifier
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 10
    >>> model = ParaphraseClassifier().fit(pairs, ["same", "different"] * 10)
    >>> model.predict([("Shares dropped.", "A dog barks.")]).tolist()
    ['different']
    """

    def _defaults(self) -> dict[str, Any]:
        return {**super()._defaults(), "final_estimator": NystroemClassifier()}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the features, then the final estimator on their columns.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their labels, of two or more classes.
        sample_weight : array-like of shape (n,), default=None
            How much each pair counts in the final estimator. A pair of weight 0 is left out.

        Returns
        -------
        self
            The fitted model.
        """
        texts = self._pairs_to_fit(X)
        classes, places = check_labels(y, len(texts) // 2)
        labels, weights = classes[places], check_sample_weight(sample_weight, len(places))
        self.classes_ = np.unique(labels[weights > 0])
        check_classes(self.classes_)
        final = self._sub_estimator("final_estimator")
        if not hasattr(final, "predict_proba"):
            from sklearn.calibration import CalibratedClassifierCV

            final = CalibratedClassifierCV(final, ensemble=False)
        self._fit(texts, labels, final, None if sample_weight is None else weights)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Estimate how probable each label is for each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n, n_classes)
            Probabilities, in the order of `classes_`.
        """
        return self._final_output(X, "predict_proba").reshape(-1, len(self.classes_))

    def predict(self, X: Any) -> NDArray[Any]:
        """Label each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n,)
            The most probable of `classes_`.
        """
        probabilities = self.predict_proba(X)
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def _explained_output(self, pair: list[tuple[str, str]]) -> tuple[str, Scorer]:
        [probabilities] = self.predict_proba(pair)
        best = probabilities.argmax()
        heading = f"Label: {self.classes_[best]}, with probability {probabilities[best]:.2f}"
        return heading, lambda pairs: self.predict_proba(pairs)[:, best]

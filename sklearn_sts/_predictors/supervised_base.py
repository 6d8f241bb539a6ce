"""What the supervised models share: running their features, and explaining a prediction."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.pipeline import Pipeline, make_union
from sklearn.utils import Bunch, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import validate_data

from sklearn_sts._core.batching import distinct
from sklearn_sts._core.estimator import PairEstimator
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.validation import check_not_empty, check_texts
from sklearn_sts._features.base import Columns
from sklearn_sts._features.context_alignment import ContextAlignment
from sklearn_sts._features.cosine import PairCosine
from sklearn_sts._features.mismatch import LexicalMismatch
from sklearn_sts._features.overlap import UnigramOverlap
from sklearn_sts._features.spelling import SpellingOverlap
from sklearn_sts._features.union import Parts, fit_parts, in_v1_order, split_union, transform_parts
from sklearn_sts._features.vector_alignment import Alignment, VectorAlignment
from sklearn_sts._predictors.explanation import Scorer, explain_pair, summary
from sklearn_sts._predictors.first_guess import blend_weights, first_guess
from sklearn_sts._predictors.kernel_ridge import N_FOLDS, Guess, NystroemRidge
from sklearn_sts._predictors.nystroem import NystroemClassifier, NystroemRegressor
from sklearn_sts._predictors.rules import (
    ANSWER_COLUMNS,
    REASONS,
    Findings,
    apply_rules,
    check_answers,
    copies_and_blanks,
    rules_borne_out,
    without_question,
)
from sklearn_sts._predictors.words import learn_words, score_words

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
    model: StrPath = "builtin"
    vectors: Any = "builtin"
    directional: bool = False

    # A model with another final estimator, or from an earlier release, has learned none of these.
    direction_, rules_, word_weights_ = 0, cast(Sequence[str], ()), None

    @abstractmethod
    def predict(self, X: Any) -> NDArray[Any]:
        """Return one prediction per pair."""

    def _defaults(self) -> dict[str, Any]:
        # The settings are left to `_apply_settings`: a nested parameter turns these defaults
        # into the user's own features, which would keep the values of that moment.
        static = VectorAlignment(), LexicalMismatch(), UnigramOverlap(), SpellingOverlap()
        return {"features": make_union(*static, ContextAlignment())}

    def _apply_settings(self, feature: Any) -> None:
        """Pass `directional`, `model` and `vectors` on, at any depth but to nothing frozen."""
        params = feature.get_params()
        for key, value in params.items():
            path, _, name = key.rpartition("__")
            if name == "directional" and self.directional:
                feature.set_params(**{key: True})
            kind = {"vectors": VectorAlignment, "model": ContextAlignment}.get(name, ())
            if isinstance(params.get(path, feature), kind) and str(value) == "builtin":
                feature.set_params(**{key: getattr(self, name)})

    def _unfitted_features(self) -> Parts:
        features = split_union(self._sub_estimator("features"))
        if self.extra_features is not None:
            extras = split_union(self._sub_estimator("extra_features"))
            features += [(f"extra_{name}".rstrip("_"), feature) for name, feature in extras]
        for _, feature in features:
            self._apply_settings(feature)
        return features

    def _read(self, X: Any) -> tuple[list[str], list[str], int]:
        """Return interleaved pairs, each one's question or else a blank, and the width of `X`."""
        flat, width = check_texts(X)
        if width == 3 and self.directional:
            rows = zip(flat[::3], flat[1::3], flat[2::3], strict=True)
            texts = [text for row in rows for text in (row[0], without_question(*row))]
            return texts, flat[2::3], 3
        if flat and width != 2:
            raise ValueError(
                f"Expected pairs of texts shaped (n, 2), got {width} per row. Pass [(first, "
                "second), ...] or, with directional=True, [(reference, answer, question), ...]."
            )
        return flat, [""] * (len(flat) // 2), 2

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the features, then the final estimator on their columns.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2) or (n, 3)
            The pairs; for a grader, the reference, the answer and, if you have it, the question.
        y : array-like of shape (n,)
            Their scores on any scale or, for the classifier, their labels.
        sample_weight : array-like of shape (n,), default=None
            How much each pair counts in the final estimator. A pair of weight 0 is left out.

        Returns
        -------
        self
            The fitted model.
        """
        texts, questions, width = self._read(X)
        check_not_empty(n_rows := len(questions))
        self._forget_fit()
        if hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)
        self.n_features_in_ = width
        final, y, weights = self._prepare(y, sample_weight, n_rows)
        rows = np.flatnonzero(weights).tolist()
        texts = [texts[2 * row + side] for row in rows for side in (0, 1)]
        questions, y, weights = [questions[row] for row in rows], y[rows], weights[rows]
        self.features_ = self._unfitted_features()
        try:
            columns = fit_parts(self.features_, texts, y, allow_nan=_takes_nan(final))
        except ValueError as error:
            if len(y) < n_rows:
                error.add_note("Rows are numbered without those of weight 0.")
            raise
        if type(final) in _OWN_FINALS:
            self._fit_own(final, texts, questions, columns, y, weights)
        elif sample_weight is None:
            final.fit(columns, y)
        else:
            _fit_weighted(final, columns, y, weights)
        self.final_estimator_ = final
        return self

    @abstractmethod
    def _prepare(self, y: Any, weights: Any, n_rows: int) -> tuple[Any, NDArray[Any], Columns]:
        """Return the unfitted final estimator, and the checked targets and weights."""

    @abstractmethod
    def _shares(self, y: NDArray[Any], agreement: Columns) -> tuple[Columns, int]:
        """Return the targets on a scale of 0 to 1, and which of the final outputs gives that."""

    def _fit_own(
        self,
        final: NystroemRidge,
        texts: list[str],
        questions: list[str],
        columns: Columns,
        y: NDArray[Any],
        weights: Columns,
    ) -> None:
        """Start from a guess, and add the rules and the words, if the labels are of similarity."""
        findings, wider = self._examine(texts, questions, columns)
        names = [name.rpartition("__")[2] for name in self._column_names(texts[:2])]
        names += ANSWER_COLUMNS if self.directional else []
        shares, output = self._shares(y, wider @ blend_weights(names))
        self.direction_, known = first_guess(
            names, wider, shares, weights, y.dtype.kind in "biuf", self.directional
        )
        # Answers to one question resemble each other, so they are held out together.
        topics = questions if any(questions) else texts[::2]
        groups = distinct([" ".join(text.split()) for text in topics])[1]
        is_grouped = self.directional and groups.max() >= 2 * N_FOLDS
        folds = (groups if is_grouped else np.arange(len(y))) % N_FOLDS
        if not self.direction_:
            final._fit_from(None, columns, y, weights, folds)
            return
        shares = self._oriented(shares)
        self.rules_ = rules_borne_out(findings, shares)
        self.word_weights_, words = learn_words(
            texts, wider, shares, weights, folds, self.directional
        )
        start, signs, least = np.column_stack([known, [0, self.direction_, 0]])
        guess = Guess(start, signs, least, output)
        final._fit_from(guess, np.column_stack([wider, words]), y, weights, folds)

    def _examine(
        self, texts: list[str], questions: list[str], columns: Columns
    ) -> tuple[Findings, Columns]:
        findings = copies_and_blanks(texts)
        if self.directional:
            faults, more = check_answers(texts, questions)
            findings, columns = findings | faults, np.column_stack([columns, more])
        return findings, columns

    def _oriented(self, shares: Columns) -> Columns:
        """Turn a share of the user's scale into one that rises with agreement, or back."""
        return 1 - shares if self.direction_ < 0 else shares

    def _column_names(self, pair: list[str]) -> list[str]:
        names = []
        for name, feature in self.features_:
            try:
                own = feature.get_feature_names_out()
            except AttributeError:  # A transformer that does not name its columns.
                width = transform_parts([(name, feature)], pair, allow_nan=True).shape[1]
                own = [f"x{index}" for index in range(width)]
            names += [f"{name}__{column}" if name else column for column in own]
        return names

    def _final_output(self, X: Any, method: str) -> NDArray[Any]:
        """Return what a method of the final estimator, and then the rules, make of the pairs."""
        self._check_fitted("final_estimator_")
        (texts, questions, width), final = self._read(X), self.final_estimator_
        if hasattr(X, "columns") and "feature_names_in_" in vars(self) and self._order_matters():
            validate_data(self, X, skip_check_array=True, reset=False)
        if not texts:
            return np.empty(0)
        if width < self.n_features_in_:
            message = "This grader was fitted with questions. Without them, it credits their words."
            warnings.warn(message, stacklevel=3)
        if type(final) not in _OWN_FINALS:
            columns = transform_parts(self.features_, texts, allow_nan=_takes_nan(final))
            return np.asarray(getattr(final, method)(columns))

        def finish(columns: Columns, rows: slice) -> Columns:
            if self.word_weights_ is None:
                return np.asarray(final._outputs(columns))
            chunk = texts[2 * rows.start : 2 * rows.stop]
            findings, columns = self._examine(chunk, questions[rows], columns)
            words = score_words(chunk, self.word_weights_, self.directional)
            return self._with_rules(final._outputs(np.column_stack([columns, words])), findings)

        return transform_parts(self.features_, texts, finish=finish)

    @abstractmethod
    def _with_rules(self, outputs: Columns, findings: Findings) -> Columns:
        """Pass the final estimator's outputs through `_ruled`."""

    def _ruled(self, shares: Columns, findings: Findings) -> Columns:
        return self._oriented(apply_rules(self._oriented(shares), findings, self.rules_))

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

    def explain(self, first: str, second: str, question: str = "") -> Bunch:
        """Say what the prediction for one pair rests on.

        Parameters
        ----------
        first, second : str
            The two texts; for a grader, the reference and the answer.
        question : str, default=""
            For a grader, what was asked.

        Returns
        -------
        Bunch
            - ``summary``: all of it in a few lines, to print.
            - ``prediction``: what `predict` gives.
            - ``matched``: the pairs of key words that mean about the same.
            - ``missing``, ``added``: the key words that only the first, or only the second, has.
            - ``conflicts``: (kind, words of the first, words of the second), where the kind is
              "negation", "opposites", "numbers" or "order".
            - ``effects``: each difference, with what it cost the score (for a classifier, the
              probability of the label that means most alike). This is found by undoing the
              difference and predicting again, so the effects need not add up.
            - ``reasons``: the rules that set the prediction, such as that for mere keywords.
            - ``features``: each column's value, by name.
            - ``alignment``: (word of the first, word of the second, cosine) for the words that
              are each other's nearest, with None opposite a word left over.
        """
        asked = [question] if question or getattr(self, "n_features_in_", 2) == 3 else []
        row = [first, second, *asked]
        [prediction], texts = self.predict([row]).tolist(), self._read([row])[0]
        columns = transform_parts(self.features_, texts, allow_nan=True)
        heading, score, direction = self._explained_output(row)
        alignment = self.align(*texts)
        found = explain_pair(texts, asked, alignment, score, direction)
        findings = self._examine(texts, [question], columns)[0]
        findings["blank"] &= texts[1] == second  # Cutting out the question can leave a blank.
        found["reasons"] = [REASONS[name] for name in self.rules_ if findings[name][0]]
        return Bunch(
            **found,
            summary=summary(heading, found),
            prediction=prediction,
            features=dict(zip(self._column_names(texts), columns[0].tolist(), strict=True)),
            alignment=alignment.links(),
        )

    @abstractmethod
    def _explained_output(self, row: list[str]) -> tuple[str, Scorer, int]:
        """Return the prediction in words, the value that `explain` follows, and its direction."""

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

"""What every Story Cloze classifier shares: its inputs, and everything that follows from scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_sts._cloze.negatives import CONTEXT
from sklearn_sts._core.batching import spans
from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.groups import as_vector_groups, check_finite_rows, encode_flat, fit_encoder
from sklearn_sts._core.validation import check_not_empty, check_numbers, check_texts
from sklearn_sts._encoders.sif import SIFTransformer

_VALUES_PER_BLOCK = 2_000_000


def row_blocks(groups: NDArray[Any]) -> list[slice]:
    """Cut (n, k, d) vectors into blocks of rows that are cheap to copy."""
    step = 1 + _VALUES_PER_BLOCK // (groups.shape[1] * groups.shape[2])
    return spans(0, len(groups), step)


def check_answers(y: Any, items: NDArray[Any], name: str = "y") -> NDArray[np.int64]:
    """Accept the place of each item's right ending, counted from 0."""
    answers, n_endings = check_numbers(y, name, len(items)), items.shape[1] - CONTEXT
    if (is_wrong := ~np.isin(answers, np.arange(n_endings))).any():
        row = is_wrong.argmax()
        raise ValueError(
            f"{name} is {answers[row]:g} at row {row}, but answers count the {n_endings} endings "
            "from 0. The official files count from 1; load_story_cloze converts them."
        )
    return answers.astype(np.int64)


class ClozeClassifier(ClassifierMixin, Estimator, ABC):
    """Scores the candidate endings that follow four context sentences in each row."""

    encoder: Any
    temperature_: float

    @abstractmethod
    def _expected(self, context: NDArray[Any]) -> NDArray[np.float64]:
        """Return the vector that each context points to."""

    @abstractmethod
    def _scores(self, items: NDArray[Any]) -> NDArray[np.float64]:
        """Return the score of each ending, of shape (n, m)."""

    def _defaults(self) -> dict[str, Any]:
        return {"encoder": SIFTransformer()}

    def _training_data(
        self, X: Any, y: Any, *, refit: bool = True
    ) -> tuple[NDArray[Any], NDArray[np.int64] | None]:
        if refit:
            self._forget_fit()
            self.encoder_ = None
            if (groups := as_vector_groups(X)) is None:
                texts = check_texts(X)
                check_not_empty(texts.n_rows)
                self._check_width(texts.width, CONTEXT + 1)
                self.encoder_ = fit_encoder(self._sub_estimator("encoder"), texts.flat)
                X = np.array(texts.flat, dtype=object).reshape(-1, texts.width)
            elif self.encoder is not None:
                raise ValueError(
                    f"With encoder=, X must be text, but it is vectors of shape {groups.shape}."
                )
        stories = self._vectors(X, min_width=CONTEXT + 1)
        check_not_empty(len(stories))
        if y is not None and stories.shape[1] == CONTEXT + 1:
            raise ValueError(
                "Five-sentence stories take no y; labelled items have two or more endings."
            )
        self.n_dimensions_ = stories.shape[2]
        self.classes_ = np.arange(max(2, stories.shape[1] - CONTEXT))
        return stories, self._training_answers(y, stories)

    def _training_answers(self, y: Any, stories: NDArray[Any]) -> NDArray[np.int64] | None:
        return None if stories.shape[1] == CONTEXT + 1 else check_answers(y, stories)

    @staticmethod
    def _check_width(width: int, min_width: int) -> None:
        if width < min_width:
            raise ValueError(
                f"Each row needs at least {min_width} texts, got {width}: four context "
                "sentences, then one ending for a story or two or more for an item."
            )

    def _vectors(self, X: Any, min_width: int) -> NDArray[Any]:
        groups = as_vector_groups(X)
        if groups is None:
            texts, width = check_texts(X)
            if self.encoder_ is None:
                raise ValueError(
                    "This model was fitted on vectors, so it needs vectors of shape (n, k, d). "
                    "To pass text, give it encoder= in place of an encoder before it."
                )
            if not texts:
                return np.empty((0, max(width, min_width), self.n_dimensions_), dtype=np.float32)
            groups = encode_flat(self.encoder_, texts, dense=True).reshape(
                len(texts) // width, width, -1
            )
        self._check_width(groups.shape[1], min_width)
        if groups.shape[2] != getattr(self, "n_dimensions_", groups.shape[2]):
            raise ValueError(
                f"Expected vectors of {self.n_dimensions_} dimensions, got {groups.shape[2]}."
            )
        return groups

    def _by_block(
        self, function: Callable[[NDArray[Any]], NDArray[Any]], groups: NDArray[Any], n_columns: int
    ) -> NDArray[np.float64]:
        out = np.empty((len(groups), n_columns))
        for rows in row_blocks(groups):
            check_finite_rows(groups[rows], rows.start)
            out[rows] = function(groups[rows])
        return out

    def score_endings(self, X: Any) -> NDArray[np.float64]:
        """Score the m endings in rows of 4 + m texts or vectors; the result is (n, m)."""
        check_is_fitted(self)
        items = self._vectors(X, min_width=CONTEXT + 1)
        return self._by_block(self._scores, items, items.shape[1] - CONTEXT)

    def rank_endings(self, X: Any) -> NDArray[np.intp]:
        """Return the places of each row's endings, best first, of shape (n, m)."""
        return np.argsort(-self.score_endings(X), axis=1, kind="stable")

    def predict_next(self, X: Any) -> NDArray[np.float64]:
        """Return the next-sentence vector that each row's first four texts point to, (n, d)."""
        check_is_fitted(self)
        context = self._vectors(X, min_width=CONTEXT)[:, :CONTEXT]
        return self._by_block(self._expected, context, context.shape[2])

    def _choice_scores(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.score_endings(self._vectors(X, min_width=CONTEXT + 2))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return the second ending's lead over the first or, with more endings, all scores."""
        scores = self._choice_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the softmax of the endings' scores. It ranks well, but is not calibrated."""
        scores = self._choice_scores(X) / self.temperature_
        return np.asarray(softmax(scores, axis=1)) if len(scores) else scores

    def predict(self, X: Any) -> NDArray[np.intp]:
        """Return the place of each row's best ending, from 0."""
        return np.asarray(self._choice_scores(X).argmax(axis=1))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy on labelled items.

        On unlabelled stories, return how often the true ending beats that of another story,
        chosen with a fixed seed.
        """
        check_is_fitted(self)
        items = self._vectors(X, min_width=CONTEXT + 1)
        if items.shape[1] > CONTEXT + 1:
            return float(
                np.average(self.predict(items) == check_answers(y, items), weights=sample_weight)
            )
        if len(items) < 2:
            raise ValueError("Scoring unlabelled stories takes at least two of them.")
        rivals = (
            np.arange(len(items)) + np.random.default_rng(0).integers(1, len(items), len(items))
        ) % len(items)
        leads = [
            self.decision_function(
                np.concatenate([items[rows], items[rivals[rows], CONTEXT:]], axis=1)
            )
            for rows in row_blocks(items)
        ]
        return float(np.average(np.concatenate(leads) < 0, weights=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.target_tags.required = False
        return tags

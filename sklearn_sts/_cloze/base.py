"""What every Story Cloze classifier shares: everything that follows from the endings' scores."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from sklearn_sts._core.batching import spans
from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.validation import check_numbers, check_sample_weight, check_texts

CONTEXT = 4
# Stories are copied this many at a time to give each a rival ending: 60 MB at 4,800 dimensions.
_STORIES_PER_COPY = 512


def check_width(rows: NDArray[Any], min_width: int) -> NDArray[Any]:
    """Refuse rows of fewer than `min_width` texts or vectors."""
    if rows.shape[1] < min_width:
        raise ValueError(
            f"Each row needs at least {min_width} texts, got {rows.shape[1]}: four context "
            "sentences, then one ending for a story or two or more for an item."
        )
    return rows


def check_text_rows(X: Any, min_width: int) -> NDArray[np.object_]:
    """Accept rows of at least `min_width` texts, and return them as an (n, k) array."""
    texts, width = check_texts(X)
    if not texts:
        width = max(width, min_width)
    return check_width(np.array(texts, dtype=object).reshape(-1, width), min_width)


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

    temperature_: float

    @abstractmethod
    def _score_rows(self, items: NDArray[Any]) -> NDArray[np.float64]:
        """Return the score of each ending of checked rows, of shape (n, m)."""

    def _check_rows(self, X: Any, min_width: int) -> NDArray[Any]:
        return check_text_rows(X, min_width)

    def score_endings(self, X: Any) -> NDArray[np.float64]:
        """Score each candidate ending.

        Parameters
        ----------
        X : array-like of shape (n, 4 + m)
            Four sentences and m endings a row, as texts or, if `fit` took those, as vectors.

        Returns
        -------
        ndarray of shape (n, m)
            Higher is better. A score does not depend on the row's other endings.
        """
        return self._choice_scores(X, min_endings=1)

    def rank_endings(self, X: Any) -> NDArray[np.intp]:
        """Return the places of each row's endings, best first, of shape (n, m)."""
        return np.argsort(-self.score_endings(X), axis=1, kind="stable")

    def _choice_scores(self, X: Any, min_endings: int = 2) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self._score_rows(self._check_rows(X, min_width=CONTEXT + min_endings))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return the second ending's lead over the first or, with more endings, all scores."""
        scores = self._choice_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the softmax of the endings' scores. It ranks well, but is not calibrated."""
        scores = self._choice_scores(X) / self.temperature_
        return np.asarray(softmax(scores, axis=1)) if len(scores) else scores

    def predict(self, X: Any) -> NDArray[np.intp]:
        """Choose each item's ending.

        Parameters
        ----------
        X : array-like of shape (n, 4 + m)
            Four sentences and two or more endings a row, as texts or, if `fit` took those,
            as vectors.

        Returns
        -------
        ndarray of shape (n,)
            The place of the best ending among the candidates, from 0.
        """
        return np.asarray(self._choice_scores(X).argmax(axis=1))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the accuracy on labelled items.

        On unlabelled stories, return how often the true ending beats that of another story,
        chosen with a fixed seed.
        """
        check_is_fitted(self)
        items = self._check_rows(X, min_width=CONTEXT + 1)
        if items.shape[1] > CONTEXT + 1:
            is_right = check_answers(y, items) == self._score_rows(items).argmax(axis=1)
        else:
            is_right = self._beats_another_ending(items)
        return float(np.average(is_right, weights=check_sample_weight(sample_weight, len(items))))

    def _beats_another_ending(self, stories: NDArray[Any]) -> NDArray[np.bool_]:
        n_stories = len(stories)
        if n_stories < 2:
            raise ValueError("Scoring unlabelled stories takes at least two of them.")
        shifts = np.random.default_rng(0).integers(1, n_stories, n_stories)
        rivals = (np.arange(n_stories) + shifts) % n_stories
        wins = np.empty(n_stories, dtype=bool)
        for rows in spans(0, n_stories, _STORIES_PER_COPY):
            items = np.concatenate([stories[rows], stories[rivals[rows], CONTEXT:]], axis=1)
            true, rival = self._score_rows(items).T
            wins[rows] = true > rival
        return wins

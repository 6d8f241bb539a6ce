"""Plots in scikit-learn's Display style. Needs the ``plot`` extra.

Each display keeps what it drew in `ax_` and `figure_`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from sklearn_sts._core.extras import require
from sklearn_sts._core.validation import check_numbers
from sklearn_sts._features.vector_alignment import VectorAlignment
from sklearn_sts.metrics import pearson, spearman

__all__ = ["AlignmentDisplay", "PredictionDisplay", "TrainingCurveDisplay", "WordWeightsDisplay"]

# A line of Matplotlib's default type needs this much, so more words would not fit on a poster.
_INCHES_PER_WORD = 0.3
_MAX_WORDS = 200
# Beyond this many points, each grows fainter, so that the crowded regions still show.
_OPAQUE_POINTS = 400


def _find_step(estimator: Any, attribute: str) -> Any:
    check_is_fitted(estimator)
    steps = estimator.steps if isinstance(estimator, Pipeline) else [("", estimator)]
    for _, step in reversed(steps):
        if hasattr(step, attribute):
            return step
    raise TypeError(f"This plot needs an estimator with {attribute}, got {estimator!r}.")


def _label_words(axis: Any, words: Sequence[str], **style: Any) -> None:
    if len(words) > _MAX_WORDS:
        raise ValueError(f"At most {_MAX_WORDS} words can be drawn, got {len(words)}.")
    axis.set_ticks(range(len(words)), words, parse_math=False, **style)


class _Display(ABC):
    @abstractmethod
    def _draw(self, ax: Any, style: dict[str, Any]) -> None:
        """Draw on empty axes."""

    def _inches(self) -> tuple[float, float]:
        return 6.0, 4.0

    def plot(self, ax: Any = None, **style: Any) -> Self:
        """Draw the display.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **style : dict
            Passed on to Matplotlib's drawing call.

        Returns
        -------
        display
            The display, with `ax_` and `figure_`.
        """
        if ax is None:
            _, ax = require("matplotlib.pyplot").subplots(
                figsize=self._inches(), layout="constrained"
            )
        self._draw(ax, style)
        self.ax_, self.figure_ = ax, ax.figure
        return self


class PredictionDisplay(_Display):
    """Predicted against gold scores, with both correlations.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n,)
        Gold and predicted scores.

    Attributes
    ----------
    scatter_ : matplotlib PathCollection
        The points.
    ax_ : matplotlib Axes
        The axes drawn on.
    figure_ : matplotlib Figure
        Their figure.

    See Also
    --------
    sklearn_sts.metrics.pearson : The first correlation in the title.

    Examples
    --------
    >>> PredictionDisplay.from_predictions([0, 2, 5], [0.1, 0.5, 0.8]).ax_.get_xlabel()
    'Gold score'
    """

    def __init__(self, y_true: ArrayLike, y_pred: ArrayLike) -> None:
        self.y_true = check_numbers(y_true, "y_true")
        self.y_pred = check_numbers(y_pred, "y_pred", len(self.y_true))

    @classmethod
    def from_predictions(
        cls, y_true: ArrayLike, y_pred: ArrayLike, *, ax: Any = None, **style: Any
    ) -> Self:
        """Plot scores that are already predicted.

        Parameters
        ----------
        y_true, y_pred : array-like of shape (n,)
            Gold and predicted scores.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **style : dict
            Passed on to Matplotlib's drawing call.

        Returns
        -------
        display
            The display, with `ax_` and `figure_`.
        """
        return cls(y_true, y_pred).plot(ax, **style)

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: ArrayLike, *, ax: Any = None, **style: Any
    ) -> Self:
        """Plot a fitted model's predictions for pairs.

        Parameters
        ----------
        estimator : estimator
            A fitted model with `predict`.
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their gold scores.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **style : dict
            Passed on to Matplotlib's drawing call.

        Returns
        -------
        display
            The display, with `ax_` and `figure_`.
        """
        return cls(y, estimator.predict(X)).plot(ax, **style)

    def _draw(self, ax: Any, style: dict[str, Any]) -> None:
        gold, predicted = self.y_true, self.y_pred
        opacity = float(np.clip(_OPAQUE_POINTS / len(gold), 0.05, 0.8))
        self.scatter_ = ax.scatter(
            gold, predicted, **{"s": 14, "alpha": opacity, "linewidths": 0, **style}
        )
        title = f"Pearson {pearson(gold, predicted):.3f}, Spearman {spearman(gold, predicted):.3f}"
        ax.set(xlabel="Gold score", ylabel="Predicted score", title=title)


class AlignmentDisplay(_Display):
    """A heat map of the cosines between the words of two texts.

    Parameters
    ----------
    first, second : sequence of str
        The words of each text.
    similarities : array-like of shape (len(first), len(second))
        Their cosines.

    Attributes
    ----------
    image_ : matplotlib AxesImage
        The heat map.
    ax_ : matplotlib Axes
        The axes drawn on.
    figure_ : matplotlib Figure
        Their figure.

    See Also
    --------
    sklearn_sts.VectorAlignment : Turns this alignment into features.

    Examples
    --------
    >>> AlignmentDisplay.from_texts("A cat sleeps.", "Kittens nap.").similarities.shape
    (3, 2)
    """

    def __init__(
        self, first: Sequence[str], second: Sequence[str], similarities: ArrayLike
    ) -> None:
        self.first, self.second, self.similarities = first, second, np.asarray(similarities)

    @classmethod
    def from_texts(
        cls, first: str, second: str, *, vectors: Any = "builtin", ax: Any = None, **style: Any
    ) -> Self:
        """Plot two texts under any word vectors.

        Parameters
        ----------
        first, second : str
            The two texts.
        vectors : str, path or WordVectors, default="builtin"
            Anything that `WordVectors.load` accepts.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **style : dict
            Passed on to Matplotlib's drawing call.

        Returns
        -------
        display
            The display, with `ax_` and `figure_`.
        """
        aligner = VectorAlignment(vectors).fit([(first, second)])
        return cls.from_estimator(aligner, first, second, ax=ax, **style)

    @classmethod
    def from_estimator(
        cls, estimator: Any, first: str, second: str, *, ax: Any = None, **style: Any
    ) -> Self:
        """Plot what a fitted `VectorAlignment`, or a supervised model, sees.

        Parameters
        ----------
        estimator : estimator
            A fitted estimator with `align`, or a Pipeline with one.
        first, second : str
            The two texts.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **style : dict
            Passed on to Matplotlib's drawing call.

        Returns
        -------
        display
            The display, with `ax_` and `figure_`.
        """
        alignment = _find_step(estimator, "align").align(first, second)
        return cls(alignment.first, alignment.second, alignment.similarities).plot(ax, **style)

    def _inches(self) -> tuple[float, float]:
        return 3 + _INCHES_PER_WORD * len(self.second), 2 + _INCHES_PER_WORD * len(self.first)

    def _draw(self, ax: Any, style: dict[str, Any]) -> None:
        if not self.similarities.size:
            raise ValueError("Each text needs at least one word.")
        self.image_ = ax.imshow(
            self.similarities, **{"cmap": "Blues", "vmin": 0, "vmax": 1, **style}
        )
        _label_words(ax.xaxis, self.second, rotation=45, ha="right", rotation_mode="anchor")
        _label_words(ax.yaxis, self.first)
        ax.figure.colorbar(self.image_, ax=ax, label="Cosine", shrink=0.8)


class WordWeightsDisplay(_Display):
    """The SIF weight of each token of a text.

    Parameters
    ----------
    words : sequence of str
        The tokens.
    weights : array-like of shape (len(words),)
        Their weights.

    Attributes
    ----------
    bars_ : matplotlib BarContainer
        One bar for each token.
    ax_ : matplotlib Axes
        The axes drawn on.
    figure_ : matplotlib Figure
        Their figure.

    See Also
    --------
    sklearn_sts.SIFTransformer : The encoder that gives these weights.

    Examples
    --------
    >>> from sklearn_sts import SIFTransformer
    >>> encoder = SIFTransformer().fit(["The cat sleeps"])
    >>> WordWeightsDisplay.from_estimator(encoder, "The cat sleeps").words
    ['the', 'cat', 'sleeps']
    """

    def __init__(self, words: Sequence[str], weights: ArrayLike) -> None:
        self.words, self.weights = words, check_numbers(weights, "weights", len(words))

    @classmethod
    def from_estimator(cls, estimator: Any, text: str, *, ax: Any = None, **style: Any) -> Self:
        """Plot a text under a fitted `SIFTransformer`, or a Pipeline with one.

        Parameters
        ----------
        estimator : estimator
            The fitted encoder or Pipeline.
        text : str
            The text whose tokens are drawn.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **style : dict
            Passed on to Matplotlib's drawing call.

        Returns
        -------
        display
            The display, with `ax_` and `figure_`.
        """
        tokens = _find_step(estimator, "token_weights").token_weights(text)
        words = [entry or "(unknown)" for entry, _ in tokens]
        return cls(words, np.array([weight for _, weight in tokens])).plot(ax, **style)

    def _inches(self) -> tuple[float, float]:
        return 5.0, 1 + _INCHES_PER_WORD * len(self.words)

    def _draw(self, ax: Any, style: dict[str, Any]) -> None:
        self.bars_ = ax.barh(range(len(self.words)), self.weights, **style)
        _label_words(ax.yaxis, self.words)
        ax.invert_yaxis()
        ax.set(xlabel="Weight")


class TrainingCurveDisplay(_Display):
    """A network's training and validation results, by epoch.

    Parameters
    ----------
    history : list of dict
        The `history_` of a neural estimator.
    metric : {"loss", "accuracy"}, default="loss"
        What to draw.

    Attributes
    ----------
    lines_ : list of matplotlib Line2D
        The curves.
    ax_ : matplotlib Axes
        The axes drawn on.
    figure_ : matplotlib Figure
        Their figure.

    See Also
    --------
    sklearn_sts.CNNRegressor : One of the estimators that record a history.

    Examples
    --------
    >>> history = [{"train_loss": 0.9, "valid_loss": 1.0}, {"train_loss": 0.5, "valid_loss": 0.7}]
    >>> [line.get_label() for line in TrainingCurveDisplay(history).plot().lines_]
    ['Training', 'Validation']
    """

    def __init__(self, history: Sequence[dict[str, Any]], metric: str = "loss") -> None:
        self.history, self.metric = history, metric

    @classmethod
    def from_estimator(
        cls, estimator: Any, metric: str = "loss", *, ax: Any = None, **style: Any
    ) -> Self:
        """Plot a trained neural estimator, or a Pipeline with one.

        Parameters
        ----------
        estimator : estimator
            The trained estimator or Pipeline.
        metric : {"loss", "accuracy"}, default="loss"
            What to draw.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        **style : dict
            Passed on to Matplotlib's drawing call.

        Returns
        -------
        display
            The display, with `ax_` and `figure_`.
        """
        return cls(_find_step(estimator, "history_").history_, metric).plot(ax, **style)

    def _draw(self, ax: Any, style: dict[str, Any]) -> None:
        keys = {"Training": f"train_{self.metric}", "Validation": f"valid_{self.metric}"}
        curves = {
            label: [epoch[key] for epoch in self.history]
            for label, key in keys.items()
            if self.history and key in self.history[0]
        }
        if not curves:
            raise ValueError(f"This history records no {self.metric!r}.")
        epochs = range(1, len(self.history) + 1)
        self.lines_ = [
            ax.plot(epochs, values, **{"marker": "o", "label": label, **style})[0]
            for label, values in curves.items()
        ]
        ax.set(xlabel="Epoch", ylabel=self.metric.capitalize())
        ax.locator_params(axis="x", integer=True)
        ax.legend()
